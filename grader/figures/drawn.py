"""Follows figures as they are made, shown, saved and cleared, and keeps one snapshot of each."""

from __future__ import annotations

import io
import itertools
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import wraps
from typing import Any

import matplotlib as mpl
from matplotlib import pyplot
from matplotlib._pylab_helpers import Gcf
from matplotlib.artist import Artist
from matplotlib.axes import Axes as MplAxes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure as MplFigure
from matplotlib.layout_engine import TightLayoutEngine
from matplotlib.legend import Legend

from grader.figures.axes import LegendEntries, contents, read_axes, thin
from grader.figures.data import Axes, Figure

MAX_FIGURES = 40
MAX_POINTS = 300_000  # over all figures
MAX_PICTURES = 16
MAX_PICTURE_BYTES = 150_000
MAX_PIXELS = 900  # along a picture's longer side

_following = ContextVar("following", default=True)


@dataclass(eq=False)
class _Snapshot:
    source: MplFigure
    order: int
    artists: set[Artist]
    saved_as: object
    figure: Figure


class Drawn:
    """The figures of one call."""

    def __init__(self, pictures: bool) -> None:
        self._pictures_left = MAX_PICTURES if pictures else 0
        self._clock = itertools.count()
        self._begun: dict[MplFigure, int] = {}  # when each was made, or last cleared
        self._snapshots: list[_Snapshot] = []
        self._legends: LegendEntries = {}
        self._tight: set[MplFigure] = set()
        self._clearing = False

    def figures(self, returned: object = None) -> list[Figure]:
        """Every figure drawn so far, in the order in which they were begun."""
        for part in returned if isinstance(returned, (list, tuple)) else [returned]:
            if isinstance(part, (MplFigure, MplAxes)):
                self._follow(_root(part))
        for source in list(self._begun):
            self._snapshot(source)
        figures = [s.figure for s in sorted(self._snapshots, key=lambda s: s.order)]
        thin([axes for figure in figures for axes in figure.axes], MAX_POINTS)
        return figures

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Nothing is shown or written meanwhile, and no figure or setting outlives the block."""
        pyplot.close("all")
        pyplot.switch_backend("agg")
        # Hooks sit beneath pyplot's functions, which a program may have imported by name.
        hooks: list[tuple[object, str, Callable[..., Any]]] = [
            (pyplot._get_backend_mod(), "show", self._on_show),
            (pyplot, "switch_backend", _ignore),
            (FigureCanvasBase, "draw_idle", _ignore),
            (FigureCanvasBase, "start_event_loop", _ignore),
            (MplFigure, "__init__", self._on_change),
            (MplAxes, "add_line", self._on_change),  # the figure may be from an earlier call
            (MplAxes, "add_collection", self._on_change),
            (MplFigure, "show", _ignore),
            (MplFigure, "savefig", self._on_save),
            (MplFigure, "tight_layout", self._on_tight_layout),
            (MplFigure, "clear", self._on_clear),
            (MplAxes, "clear", self._on_clear),
            (Legend, "__init__", self._on_legend),
        ]
        with ExitStack() as stack:
            stack.enter_context(mpl.rc_context({"interactive": False}))
            stack.callback(pyplot.close, "all")
            for hook in hooks:
                stack.enter_context(_hooked(*hook))
            yield

    def _on_change(self, act: Any, part: MplFigure | MplAxes, /, *args: Any, **kwargs: Any) -> Any:
        outcome = act(part, *args, **kwargs)
        self._follow(_root(part))
        return outcome

    def _on_show(self, _: Any, block: bool | None = None) -> None:
        """As with real windows, a call that would block ends the open figures."""
        if block or (block is None and not mpl.is_interactive()):
            for number in pyplot.get_fignums():
                self._snapshot(pyplot.figure(number))
            pyplot.close("all")

    def _on_save(self, _: Any, source: MplFigure, /, fname: object, **options: Any) -> None:
        if options.get("bbox_inches") == "tight":
            self._tight.add(source)
        self._follow(source)
        self._snapshot(source, saved_as=str(fname))

    def _on_tight_layout(self, _: Any, source: MplFigure, /, **options: Any) -> None:
        """Laying out costs as much as drawing, so it waits until there is a picture to draw."""
        self._tight.add(source)

    def _on_clear(self, clear: Any, part: MplFigure | MplAxes, /, *args: Any, **kwargs: Any) -> Any:
        source = _root(part)
        # Figures and axes also clear themselves while being made, and a figure clears its axes.
        if self._clearing or source not in self._begun or part not in (source, *source.axes):
            return clear(part, *args, **kwargs)
        if not isinstance(part, MplAxes) or contents(part):
            self._snapshot(source)
        self._begun[source] = next(self._clock)
        self._clearing = True
        try:
            return clear(part, *args, **kwargs)
        finally:
            self._clearing = False

    def _on_legend(
        self, make: Any, legend: Legend, /, parent: Any, handles: Any, labels: Any, **options: Any
    ) -> None:
        """A legend keeps only copies of its handles, so note which artists they stand for."""
        handles, labels = list(handles), list(labels)
        make(legend, parent, handles, labels, **options)
        self._legends[legend] = list(zip(handles, map(str, labels), strict=False))

    def _follow(self, source: MplFigure) -> None:
        if not _following.get():
            return
        self._begun.setdefault(source, next(self._clock))
        if len(self._begun) > MAX_FIGURES:
            oldest = next(iter(self._begun))
            self._snapshot(oldest)
            del self._begun[oldest]

    def _snapshot(self, source: MplFigure, saved_as: str | None = None) -> None:
        artists = {artist for axes in source.axes for artist in contents(axes)}
        last = next((s for s in reversed(self._snapshots) if s.source is source), None)
        if not artists or (last and artists < last.artists):  # what a partial clearing left
            return
        axes = read_axes(source, self._legends)
        if last and artists >= last.artists:
            if artists == last.artists and axes == last.figure.axes:
                return
            overwritten = saved_as is not None and saved_as == last.saved_as
            if overwritten or _curves(axes) == _curves(last.figure.axes):
                self._snapshots.remove(last)
        order = self._begun.get(source, next(self._clock))
        figure = Figure(axes, self._picture(source))
        self._snapshots.append(_Snapshot(source, order, artists, saved_as, figure))
        if len(self._snapshots) > MAX_FIGURES:  # keep the first and the last ones
            del self._snapshots[MAX_FIGURES // 2]

    def _picture(self, source: MplFigure) -> bytes:
        """A PNG, or nothing where the figure cannot be drawn, as with a label in bad TeX."""
        if not self._pictures_left:
            return b""
        self._pictures_left -= 1
        with suppress(Exception), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if source in self._tight and source.get_layout_engine() is None:
                TightLayoutEngine().execute(source)
            dpi = min(100.0, MAX_PIXELS / max(source.get_size_inches()))
            for scale in (1, 0.5, 0.25):
                png = io.BytesIO()
                source.canvas.print_figure(png, format="png", dpi=dpi * scale)
                if png.tell() <= MAX_PICTURE_BYTES:
                    return png.getvalue()
        return b""


@contextmanager
def unseen() -> Iterator[None]:
    """What is drawn meanwhile is not followed, rendered or left open."""
    following, open_figures = _following.set(False), Gcf.figs.copy()
    Gcf.figs.clear()
    hooks: list[tuple[object, str, Callable[..., Any]]] = [
        (pyplot._get_backend_mod(), "show", lambda *_, **__: pyplot.close("all")),
        (FigureCanvasBase, "draw_idle", _ignore),
        (FigureCanvasBase, "start_event_loop", _ignore),
        (MplFigure, "savefig", _ignore),
        (MplFigure, "tight_layout", _ignore),
    ]
    try:
        with ExitStack() as stack:
            for hook in hooks:
                stack.enter_context(_hooked(*hook))
            yield
    finally:
        Gcf.figs.clear()
        Gcf.figs.update(open_figures)
        _following.reset(following)


def _curves(all_axes: list[Axes]) -> list[tuple[list[float], list[float]]]:
    return [(series.x, series.y) for axes in all_axes for series in axes.series]


def _root(part: Any) -> MplFigure:
    """The whole figure of an axes, which may sit in a subfigure."""
    root: MplFigure = part if isinstance(part, MplFigure) else part.figure.figure
    return root


def _ignore(*args: Any, **kwargs: Any) -> None:
    pass


@contextmanager
def _hooked(owner: object, name: str, hook: Callable[..., Any]) -> Iterator[None]:
    """Send calls of `owner.name` to `hook`, with the original function as first argument."""
    original, own = getattr(owner, name), vars(owner).get(name)

    @wraps(original)
    def replacement(*args: Any, **kwargs: Any) -> Any:
        return hook(original, *args, **kwargs)

    setattr(owner, name, replacement)
    try:
        yield
    finally:
        if own is None:
            delattr(owner, name)
        else:
            setattr(owner, name, own)
