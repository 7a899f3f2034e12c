"""Reads a matplotlib figure's axes as a person would: titles, legends and labelled series."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes as MplAxes
from matplotlib.axis import Axis
from matplotlib.category import StrCategoryLocator
from matplotlib.cbook import flatten
from matplotlib.figure import Figure as MplFigure
from matplotlib.legend import Legend
from matplotlib.ticker import FixedLocator, ScalarFormatter

from grader.figures.data import Axes, Series
from grader.figures.marks import Colour, Floats, Shape, colour_of, marks

MAX_AXES = 100
MAX_SERIES = 2000  # in one figure
MAX_POINTS = 100_000  # in one figure
MAX_LEGEND_ENTRIES = 100
MAX_TEXT = 300

#: The handles and labels from which each legend was made.
LegendEntries = dict[Legend, list[tuple[Any, str]]]


def contents(axes: MplAxes) -> list[Artist]:
    """What has been drawn in the axes. A colour bar holds nothing of its own."""
    if hasattr(axes, "_colorbar"):
        return []
    return [*axes.lines, *axes.collections, *axes.patches, *axes.images, *axes.texts, *axes.tables]


def read_axes(figure: MplFigure, entries: LegendEntries) -> list[Axes]:
    groups: list[list[MplAxes]] = []
    for axes in figure.axes[:MAX_AXES]:
        if twins := next((group for group in groups if _are_twins(group[0], axes)), None):
            twins.append(axes)
        else:
            groups.append([axes])
    found = [_read(figure, group, entries) for group in groups if any(map(contents, group))]
    room = MAX_SERIES
    for read in found:
        del read.series[room:]
        room -= len(read.series)
    thin(found, MAX_POINTS)
    return found


def thin(all_axes: list[Axes], budget: int) -> None:
    """Drop evenly spaced points from the longest series, keeping their ends, to fit the budget."""
    everything = sorted((s for axes in all_axes for s in axes.series), key=lambda s: len(s.x))
    for done, series in enumerate(everything):
        share = max(budget // (len(everything) - done), 2)
        if len(series.x) > share:
            kept = np.linspace(0, len(series.x) - 1, share).round().astype(int).tolist()
            series.x, series.y = [series.x[i] for i in kept], [series.y[i] for i in kept]
        budget -= len(series.x)


def _are_twins(a: MplAxes, b: MplAxes) -> bool:
    shared = a.get_shared_x_axes().joined(a, b) or a.get_shared_y_axes().joined(a, b)
    return shared and a.get_position(original=True).bounds == b.get_position(original=True).bounds


def _read(figure: MplFigure, twins: list[MplAxes], entries: LegendEntries) -> Axes:
    children = [child for axes in twins for child in (axes.get_legend(), *axes.artists)]
    legends = [
        legend
        for legend in dict.fromkeys([*children, *figure.legends])
        if isinstance(legend, Legend) and legend.get_visible()
    ]
    labels = _Labels(figure, [entry for legend in legends for entry in entries.get(legend, [])])
    texts = [_sendable(text.get_text()) for legend in legends for text in legend.get_texts()]
    titles = (axes.get_title(side) for axes in twins for side in ("center", "left", "right"))
    # Subplots that share an axis are often labelled once.
    beside_x = twins[0].get_shared_x_axes().get_siblings(twins[0])
    beside_y = twins[0].get_shared_y_axes().get_siblings(twins[0])
    return Axes(
        title=_text(titles, [figure.get_suptitle()]),
        xlabel=_text(
            *(map(MplAxes.get_xlabel, a) for a in (twins, beside_x)), [figure.get_supxlabel()]
        ),
        ylabel=_text(
            *(map(MplAxes.get_ylabel, a) for a in (twins, beside_y)), [figure.get_supylabel()]
        ),
        legend=texts[:MAX_LEGEND_ENTRIES],
        series=list(islice((s for axes in twins for s in _series(axes, labels)), MAX_SERIES)),
    )


def _text(*choices: Iterable[str]) -> str:
    """The texts of the first choice that has any."""
    joined = (" / ".join(dict.fromkeys(filter(None, texts))) for texts in choices)
    return _sendable(next(filter(None, joined), ""))


def _sendable(text: str) -> str:
    return text[:MAX_TEXT].encode(errors="replace").decode()


class _Labels:
    """Finds a mark's legend entry: by its artist, or by colour where the handle is a stand-in."""

    def __init__(self, figure: MplFigure, entries: list[tuple[Any, str]]) -> None:
        self._by_artist: dict[Artist, str] = {}
        self._by_colour: dict[Colour | None, str] = {}
        plotted = {artist for axes in figure.axes for artist in contents(axes)}
        for handle, label in entries:
            for artist in flatten([handle], scalarp=lambda part: not isinstance(part, tuple)):
                if isinstance(artist, Artist) and artist in plotted and not _is_empty(artist):
                    self._by_artist.setdefault(artist, label)
                else:
                    self._by_colour.setdefault(colour_of(artist), label)

    def of(self, mark: Shape) -> str:
        return _sendable(self._by_artist.get(mark.artist, self._by_colour.get(mark.colour, "")))


def _is_empty(artist: Any) -> bool:
    """Whether it was plotted without data, just to get an entry in the legend."""
    points = getattr(artist, "get_xydata", None) or getattr(artist, "get_offsets", None)
    return points is not None and not len(points())


def _series(axes: MplAxes, labels: _Labels) -> Iterator[Series]:
    x_ticks, y_ticks = _numbered_ticks(axes.xaxis), _numbered_ticks(axes.yaxis)
    for mark in marks(axes):
        points = mark.points[np.isfinite(mark.points).all(axis=1)]
        if len(points):
            x = _as_labelled(points[:, 0], x_ticks, mark.spread[0])
            y = _as_labelled(points[:, 1], y_ticks, mark.spread[1])
            yield Series(x, y, mark.joined, mark.colour, labels.of(mark))


def _numbered_ticks(axis: Axis) -> dict[float, float]:
    """The number written at each of an axis's positions, where those are categories."""
    if not isinstance(axis.get_major_locator(), (FixedLocator, StrCategoryLocator)):
        return {}
    places = [float(place) for place in axis.get_majorticklocs()]
    formatter = axis.get_major_formatter()
    if isinstance(formatter, ScalarFormatter) or not np.allclose(np.diff(places), 1):
        return {}
    try:
        return dict(zip(places, map(float, formatter.format_ticks(places)), strict=True))
    except ValueError:
        return {}


def _as_labelled(values: Floats, ticks: dict[float, float], spread: bool) -> list[float]:
    if ticks:
        steps = values - min(ticks)
        nearest = steps.round().clip(0, len(ticks) - 1)
        if np.abs(steps - nearest).max() < (0.5 if spread else 1e-9):
            values = np.array(list(ticks.values()))[nearest.astype(int)]
    return list(values.tolist())
