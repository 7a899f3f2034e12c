"""Checks on a class with `fit(X, y)` and `predict(X)`, whose classes are 0, 1, 2 and so on."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import numpy as np

from grader.errors import AssignmentError
from grader.figures.data import Axes
from grader.judge.running.proxies import Code
from grader.program import Watched
from grader.rubric.parts import BasicPart
from grader.rubric.properties import shuffled
from grader.rubric.recipes import Recipe
from grader.stock.options import StockOptions
from grader.stock.plots.boundaries import GRID, Predictor, clear_of_boundaries
from grader.values.compare import expect
from grader.values.failure import require
from grader.values.forms import Array, matrix, vector

if TYPE_CHECKING:
    from typing_extensions import Unpack

STEPS = 12  # of the grid, along each axis: few enough for a `predict` written with loops


class Classifier(Protocol):
    """A model in a worker, as `student.Class(...)` gives it."""

    def fit(self, X: Any, y: Any, /) -> object: ...

    def predict(self, X: Any, /, *more: Any) -> Any: ...


Model = TypeVar("Model", bound=Classifier)


def fitted(model: Model, X: Any, y: Any) -> Model:
    """The model after `fit(X, y)`, whatever that returns.

    Example:
        model = fitted(student.KNN(3), X, y)
    """
    model.fit(X, y)
    return model


def predicted_classes(model: Classifier, queries: Array) -> Array:
    """Its predictions, which must be one for each query.

    Example:
        return predicted_classes(fitted(code.KNN(3), X, y), queries)
    """
    return vector(model.predict(queries), "predictions", size=len(queries))


def expect_same_regions(model: Classifier, right: Sequence[Predictor], X: Array) -> None:
    """On a grid over the 2-D points `X`, the model predicts what the `right` predictors do.

    Only places well inside a region count, and only where all of them agree. So give one for each
    way of breaking ties, and for each convention.

    Example:
        model, right = (fitted(code.LDA(), X, y) for code in (student, reference))
        expect_same_regions(model, [right.predict], X)
    """
    across, up = np.linspace(X.min(axis=0), X.max(axis=0), STEPS).T
    spacing = np.ptp(X, axis=0) / STEPS
    grid = np.array(list(product(across, up))).round(max(2, 1 - int(np.log10(spacing.min()))))
    queries = clear_of_boundaries(right, grid, 0.01 * np.ptp(X, axis=0))
    message = "Some points, well inside a region, get another class."
    expect(predicted_classes(model, queries), right[0](queries), message, name="classes")


def grid_predictors(calls: Sequence[Watched]) -> list[Predictor]:
    """A predictor for each watched call to `predict` that gave a 2-D grid more than one class.

    They stand for a model whose settings the student chose, which a check cannot make again.

    Example:
        run = student.draw_regions.run(X, y, watch=["SVM.predict"])
        predictors = grid_predictors(run.calls_to("SVM.predict"))
    """
    predictors: list[Predictor] = []
    for call in calls:
        if call.args and np.ndim(call.args[0]) == 2 and len(call.args[0]) > GRID:
            grid = matrix(call.args[0], "the points that `predict` is given")
            found = vector(call.value, "predictions", size=len(grid))
            if np.ptp(found) > 0:
                predictors.append(partial(_nearest, grid, found))
    return predictors


def plot_and_fit(
    student: Code, plot: str, data: Sequence[Any], train: str, settings: Sequence[Any] = ()
) -> tuple[list[Axes], Any]:
    """What `plot(*data)` draws, and the result of its last call to `train` on that data, or None.

    If `plot` is not written, `train(*data, *settings)` may draw the plot itself.

    Example:
        axes, W = plot_and_fit(student, "plot_boundary", (X, y), "train")
    """
    if not getattr(student, plot).is_written:
        run = getattr(student, train).run(*data, *settings, draws=True)
        if run.axes:
            return run.axes, run.value
    run = getattr(student, plot).run(*data, watch=[train])
    fits = [c for c in run.calls_to(train) if c.args and np.array_equal(c.args[0], data[0])]
    return run.axes, fits[-1].value if fits else None


def follows_labels(
    part: BasicPart,
    target: str,
    recipe: Recipe,
    *,
    points: float,
    settings: Sequence[Any] = (),
    **options: Unpack[StockOptions],
) -> None:
    """It learns from the labels, whatever their order and their numbering.

    A case is `(..., X, y, queries)`, with queries that are clear of ties. The model is made from
    `settings`, and then from what comes before `X`.

    Example:
        follows_labels(part, "KNN.fit", neighbours, points=1)
    """
    owner = _class_of(target)

    def follows_labels(student: Code, *case: Any) -> None:
        """It learns from the labels, in whatever order the examples come."""
        *drawn, X, y, queries = case
        count = int(y.max()) + 1

        def after_fit(X: Array, y: Array) -> Array:
            return predicted_classes(
                fitted(getattr(student, owner)(*settings, *drawn), X, y), queries
            )

        before, after = after_fit(X, y), after_fit(*shuffled(X, y))
        require(np.ptp(before) > 0, "Every point gets the same class.")
        expect(after, before, "The classes depend on the order of the examples.", name="classes")
        renamed = after_fit(X, (y + 1) % count)
        expect(renamed, (before + 1) % count, "The classes do not follow `y`.", name="classes")

    part.holds(target, recipe, points=points, **options)(follows_labels)


def breaks_ties_fairly(
    part: BasicPart, target: str, *, points: float, **options: Unpack[StockOptions]
) -> None:
    """A tied vote of nearest neighbours goes to one of the tied classes.

    The model is made as `Class(k)`, and is fitted to points in the plane of three classes.

    Example:
        breaks_ties_fairly(part, "KNN.predict", points=0.5)
    """
    owner = _class_of(target)

    def breaks_ties_fairly(student: Code) -> None:
        """A tied vote goes to one of the classes that are tied."""
        X = np.outer([1.0, 2, 3, 4, 5, 9, 10], [1, 1])
        for last in range(3):
            y = (last + np.array([1, 2, 0, 1, 2, 1, 1])) % 3
            found = predicted_classes(fitted(getattr(student, owner)(5), X, y), np.zeros((2, 2)))
            message = "A class with one vote beats two with two votes each."
            require(set(found) <= set(y[:2]), message)

    part.holds(target, points=points, **options)(breaks_ties_fairly)


def _class_of(target: str) -> str:
    if "." not in target:
        raise AssignmentError(f'{target} should be a method, as in "Model.predict"')
    return target.partition(".")[0]


def _nearest(grid: Array, found: Array, queries: Array) -> Array:
    return found[[np.hypot(*(grid - query).T).argmin() for query in queries]]
