"""Checks on what a figure shows. They take `Axes`, from `student.draw.run(...).axes`."""

from __future__ import annotations

import colorsys
from collections.abc import Sequence
from typing import Any

import numpy as np

from grader.figures.data import Axes, Series
from grader.values.compare import difference
from grader.values.failure import Failure, Problem, require
from grader.values.forms import Array
from grader.values.kind import Tolerance

#: Where each hue ends, in degrees.
HUES = {20: "red", 45: "orange", 70: "yellow", 165: "green", 255: "blue", 330: "purple", 360: "red"}


def series_of(plots: Sequence[Axes]) -> list[Series]:
    """Everything that is drawn; fails if that is nothing.

    Example:
        lines = [series for series in series_of(run.axes) if series.joined]
    """
    drawn = [series for axes in plots for series in axes.series]
    require(drawn, "It draws nothing.")
    return drawn


def find_curve(
    plots: Sequence[Axes], name: str, y: Any, x: Any = None, *, rtol: float = 1e-3
) -> Series:
    """The curve with these heights over a rising `x`, or over a count that starts at 0 or 1.

    It fails if there is none. `name` says in the message what the curve should show.

    Example:
        curve = find_curve(run.axes, "the test error", errors, x=[1, 3, 5])
    """
    y = np.ravel(y).astype(float)
    tolerance = Tolerance(rtol)
    drawn = series_of(plots)
    for series in drawn:
        order = np.argsort(series.x, kind="stable")  # it may be drawn from right to left
        if len(series.x) == len(series.y) and not difference(
            np.take(series.y, order), y, tolerance
        ):
            first = min(max(min(series.x), 0), 1)
            across = first + np.arange(y.size) if x is None else np.ravel(x)
            if problem := difference(np.sort(series.x), across, tolerance, "horizontal axis"):
                problem.message = f"The curve of {name} has the wrong horizontal values."
                raise Failure(problem)
            return series
    swapped = any(difference(series.x, y, tolerance) is None for series in drawn)
    require(not swapped, f"The axes are swapped: {name} belongs on the vertical one.")
    nearest = min(drawn, key=lambda series: _distance(series, y))
    raise Failure(Problem(f"No curve shows {name}.", "curve", np.array(nearest.y), y))


def shows_points(plots: Sequence[Axes], points: Array, colour: str | None = None) -> bool:
    """Each row (x, y) of `points` is marked, in any order, and in this colour if one is named.

    Example:
        require(shows_points(run.axes, X[y == 1], "red"), "Class 1 should be red.")
    """
    marks = [
        np.column_stack([series.x, series.y])
        for series in series_of(plots)
        if len(series.x) == len(series.y) and colour in (None, colour_of(series))
    ]
    if not marks:
        return False
    gaps = np.abs(points[:, None] - np.vstack(marks)[None]).max(axis=2, initial=0)
    return bool((gaps.min(axis=1, initial=np.inf) <= 1e-6 * (1 + np.abs(points).max())).all())


def find_boundary(plots: Sequence[Axes], weights: Any, *, within: float) -> Series | None:
    """A line that stays `within` this distance of the one where weights . (1, x, y) is 0.

    Example:
        require(find_boundary(run.axes, w, within=0.1), "No line follows the boundary.")
    """
    bias, across, up = np.ravel(weights) / np.hypot(*np.ravel(weights)[1:])
    for series in series_of(plots):
        if series.joined and len(series.x) == len(series.y) > 1:
            x, y = np.array(series.x), np.array(series.y)
            has_length = np.hypot(np.ptp(x), np.ptp(y)) > 4 * within
            if has_length and (np.abs(bias + across * x + up * y) <= within).all():
                return series
    return None


def require_labels(plots: Sequence[Axes], *, title: bool = False) -> None:
    """Every plot labels both of its axes, and has a title if that is asked for.

    Example:
        require_labels(student.plot_loss.run(losses).axes, title=True)
    """
    series_of(plots)
    for axes in plots:
        require(axes.xlabel.strip(), "The horizontal axis has no label.")
        require(axes.ylabel.strip(), "The vertical axis has no label.")
        require(axes.title.strip() or not title, "The plot has no title.")


def require_legend(curves: Sequence[Series]) -> None:
    """The legend tells these curves apart.

    Example:
        require_legend([find_curve(axes, "the loss", each) for each in (training, test)])
    """
    labels = {curve.label.strip() for curve in curves} - {""}
    require(len(labels) == len(curves), "The legend should name each curve.")


def colour_of(series: Series) -> str:
    """The everyday name of its colour: navy and `tab:blue` are both "blue".

    Example:
        require(colour_of(curve) == "blue", "The training curve should be blue.")
    """
    hue, saturation, value = colorsys.rgb_to_hsv(*np.clip(np.nan_to_num(series.colour), 0, 1))
    if value < 0.25:
        return "black"
    if saturation < 0.2:
        return "grey"
    return next(name for end, name in HUES.items() if 360 * hue <= end)


def _distance(series: Series, y: Array) -> tuple[int, float]:
    size = min(len(series.y), y.size)
    return abs(len(series.y) - y.size), float(np.abs(series.y[:size] - y[:size]).sum())
