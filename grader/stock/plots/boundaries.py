"""Where a classifier changes its mind, and whether a plot shows that."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import numpy as np

from grader.figures.checks import colour_of, find_boundary, series_of
from grader.figures.data import Axes
from grader.values.failure import defer, require
from grader.values.forms import Array

#: Gives a class for each row.
Predictor = Callable[[Array], Any]

EXACT, NEAR = 0.015, 0.035  # how far an edge may be from a boundary, as a share of the data's range
MOST_STRAYS = 0.1  # of the points on the edges
SAMPLED = 60  # points on the edges, and steps across the data's range
GRID = 400  # more dots or queries than this are a grid
ROUGH = 2.5  # times the allowed distance


def clear_of_boundaries(
    predictors: Sequence[Predictor], queries: Array, margin: float | Array
) -> Array:
    """The queries on which all the predictors agree, as they do within this margin of each.

    Example:
        queries = clear_of_boundaries([reference_model.predict], queries, 0.01)
    """
    if not len(queries):
        return queries
    nudges = margin * np.array(list(product((-1, 1), repeat=queries.shape[1])))
    around = np.vstack([queries, *(queries + nudge for nudge in nudges)])
    found = np.reshape([predict(around) for predict in predictors], (-1, len(queries)))
    return np.asarray(queries[(found == found[0]).all(axis=0)])


def require_line(plots: Sequence[Axes], weights: Any, *, within: float, colour: str = "") -> None:
    """A line, in this colour if one is named, follows the boundary weights . (1, x, y) = 0.

    Example:
        require_line(plots, [b, *w], within=0.05, colour="black")
    """
    line = find_boundary(plots, weights, within=within)
    remark = "" if np.ravel(weights)[2] else ", which is vertical"
    require(line, f"No line follows the decision boundary{remark}.")
    require(line and colour in ("", colour_of(line)), f"The boundary should be {colour}.")


def require_edges_on_boundaries(
    plots: Sequence[Axes], predictors: Sequence[Predictor], points: Array, name: str
) -> bool:
    """In some plot, the lines and the edges of the regions lie on some predictor's boundaries.

    It makes few predictions, so it suits a student's own classifier. It returns False if the plot
    is too rough to be sure of: its grid is coarse, or its regions are painted with dots.

    Example:
        if not require_edges_on_boundaries(run.axes, [model.predict], X, "kNN"):
            defer("A person will look at these boundaries.")
    """
    is_exact, is_near = (
        any(
            _strays(axes, predict, margin * np.ptp(points, axis=0)) < MOST_STRAYS
            for axes in plots
            for predict in predictors
        )
        for margin in (EXACT, NEAR)
    )
    is_painted = any(_dots([axes]) > GRID for axes in plots)
    message = f'No plot shows the boundaries of your "{name}" classifier.'
    require(is_exact or is_near or is_painted, message)
    return is_exact


def require_boundaries_drawn(
    plots: Sequence[Axes],
    predict: Predictor,
    points: Array,
    *,
    within: float,
    may_differ: bool = False,
) -> None:
    """All of the boundaries among the `points` are drawn, to `within` this distance.

    It predicts on a fine grid, so it suits known weights. A rough plot is left to a person, as
    are other lines if the plot `may_differ` by showing another right fit.

    Example:
        require_boundaries_drawn(run.axes, linear_predictor(W), X, within=0.1)
    """
    places = _boundary_points(predict, points)
    require(places.size, "Your classifier gives every point the same class.")
    if _passes_through(plots, places, within):
        return
    is_other_fit = may_differ and any(series.joined for series in series_of(plots))
    is_painted = _dots(plots) > 3 * len(points)
    is_rough = is_painted or _passes_through(plots, places, ROUGH * within)
    require(is_rough or is_other_fit, "The plot does not show your classifier's boundaries.")
    defer("A person will compare these boundaries with those of your classifier.")


def _dots(plots: Sequence[Axes]) -> int:
    return sum(len(series.x) for axes in plots for series in axes.series if not series.joined)


def _strays(axes: Axes, predict: Predictor, margin: Array) -> float:
    """The share of the drawn edges that do not lie between two of the regions."""
    edges = [zip(s.x, s.y, strict=False) for s in axes.series if s.joined]
    points = np.array([point for edge in edges for point in edge]).reshape(-1, 2)
    if not len(points):
        return 1.0
    sample = points[:: len(points) // SAMPLED + 1]
    return len(clear_of_boundaries([predict], sample, margin)) / len(sample)


def _boundary_points(predict: Predictor, points: Array) -> Array:
    """Places where the predicted class changes, within the box around the points."""
    across, up = np.linspace(points.min(axis=0), points.max(axis=0), SAMPLED).T
    grid = np.stack(np.meshgrid(across, up), axis=-1)
    classes = np.reshape(predict(grid.reshape(-1, 2)), grid.shape[:2])
    changes = (classes[1:, 1:] != classes[:-1, 1:]) | (classes[1:, 1:] != classes[1:, :-1])
    return np.asarray(grid[1:, 1:][changes])


def _passes_through(plots: Sequence[Axes], points: Array, within: float) -> bool:
    """Some line, or the edge of some region, comes this close to each of the points."""
    places = points @ [1, 1j]
    for series in series_of(plots):
        if series.joined and len(series.x) == len(series.y) > 1:
            corners = np.add(series.x, np.multiply(series.y, 1j))
            offsets, steps = places[:, None] - corners[:-1], np.diff(corners)
            along = (offsets * steps.conj()).real / (np.abs(steps) ** 2 + 1e-18)
            places = places[~(np.abs(offsets - along.clip(0, 1) * steps) <= within).any(axis=1)]
    return not places.size
