"""Demands on a scatter plot of labelled examples."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import permutations
from typing import Any

import numpy as np

from grader.figures.checks import shows_points
from grader.figures.data import Axes
from grader.judge.running.proxies import Code, shared
from grader.values.failure import require
from grader.values.forms import Array


@shared
def scatter_plot(student: Code, target: str, X: Array, *rest: Any) -> tuple[list[Axes], list[int]]:
    """What `target(X, *rest)` draws, and the two columns of X that are across and up in it.

    Example:
        plots, features = scatter_plot(student, "plot_examples", X, y)
    """
    plots = getattr(student, target).run(X, *rest, draws=True).axes
    pairs = (list(pair) for pair in permutations(range(X.shape[1]), 2))
    features = next((pair for pair in pairs if shows_points(plots, X[:, pair])), [])
    require(features, "The points are not the examples, in two of their features.")
    return plots, features


def require_class_colours(
    plots: Sequence[Axes], points: Array, labels: Array, colours: Sequence[str]
) -> None:
    """The points with label 0 are marked in the first colour, those with 1 in the next, and so on.

    Example:
        require_class_colours(plots, X[:, features], y, ["red", "blue"])
    """
    for label, colour in enumerate(colours):
        is_shown = shows_points(plots, points[np.ravel(labels) == label], colour)
        require(is_shown, f"Label {label} should be {colour}.")
