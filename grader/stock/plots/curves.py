"""Demands on curves whose exact heights are not known, and on what their axes are called."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from grader.figures.checks import find_curve, require_labels, series_of
from grader.figures.data import Axes, Series
from grader.values.failure import defer, require
from grader.values.forms import Array

STEP_WORDS = "iter|epoch|step|update|run"
LOSS_WORDS = r"loss|likeli|nll|entropy|cost|objective|\b(ln|log)\b"

MANY_DOTS = 20  # more than this many make a curve, and are not the data
FINE_CURVE = 50  # points


def find_any_curve(
    plots: Sequence[Axes], name: str, candidates: Sequence[Array], x: Any = None
) -> Series:
    """The curve that shows one of the `candidates`, which say the same in different units.

    Example:
        find_any_curve(run.axes, "the accuracy", [accuracies, 100 * accuracies])
    """
    heights = [series.y[-1] for series in series_of(plots) if series.y] or [0.0]
    nearest = min(candidates, key=lambda y: float(np.abs(np.subtract(heights, y[-1])).min()))
    return find_curve(plots, name, nearest, x)


def require_axis_words(plots: Sequence[Axes], across: str, up: str) -> None:
    """Some plot's labels match these regular expressions, in any case.

    Labels that are absent or swapped fail. Labels in other words are left to a person.

    Example:
        require_axis_words(run.axes, across="epoch|step", up="error|loss")
    """
    plots = [axes for axes in plots if axes.xlabel and axes.ylabel] or plots
    require_labels(plots)

    def matches(first: str, second: str) -> bool:
        return bool(re.search(across, first, re.I) and re.search(up, second, re.I))

    if not any(matches(axes.xlabel, axes.ylabel) for axes in plots):
        is_swapped = all(matches(axes.ylabel, axes.xlabel) for axes in plots)
        require(not is_swapped, "The labels of the two axes are swapped.")
        defer("The axes have labels in words of your own, so a person will read them.")


def require_label_curves(plots: Sequence[Axes], x: Array, labels: Sequence[Any], name: str) -> None:
    """The curves of predicted labels are just these: one for each entry of `labels`, over `x`.

    They may come in any order, among other lines such as a threshold or a mean. Choose an `x` that
    keeps clear of the places where a label changes.

    Example:
        require_label_curves(run.axes, x, [model.predict(x) for model in best], "the best runs")
    """
    wanted = sorted(np.ravel(each).tolist() for each in labels)
    curves = [
        series
        for series in series_of(plots)
        if len(series.x) == len(series.y) and (series.joined or len(series.x) > MANY_DOTS)
    ]
    heights = (np.interp(x, curve.x, curve.y) for curve in curves)
    whole = [h.round().tolist() for h in heights if np.abs(h - h.round()).max() < 0.2]
    drawn = sorted(each for each in whole if np.ptp(each) or each in wanted)
    if drawn != wanted and sum(len(curve.x) < FINE_CURVE for curve in curves) >= len(wanted):
        defer("The curves have too few points to be checked, so a person will read them.")
    require(len(drawn) == len(wanted), f"It should draw {len(wanted)} curves of predicted labels.")
    require(drawn == wanted, f"The curves are not the predictions of {name}.")


def looks_made_up(curve: Series, other: Series) -> bool:
    """Whether a curve looks made up: it decays geometrically, or has its shape for `other` data.

    Example:
        if looks_made_up(loss_curve, loss_curve_for_other_data):
            defer("A person will see what this curve shows.")
    """
    own, others = np.array(curve.y), np.array(other.y)
    with np.errstate(all="ignore"):
        pairs = [(own[:-1], own[1:]), (own, others), (np.log(own), np.log(others))]
    return any(_is_rescaled(*pair) for pair in pairs)


def _is_rescaled(heights: Array, others: Array) -> bool:
    """Whether one stretch and one shift turn these heights into the others."""
    if len(heights) != len(others) or not np.isfinite([heights, others]).all():
        return False
    design = np.vander(heights, 2)
    misses = design @ np.linalg.lstsq(design, others)[0] - others
    return bool(np.abs(misses).max() < 1e-6 * np.ptp(others))
