"""A score on data whose labels the students' code never gets."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.errors import AssignmentError, GraderError
from grader.result import Measure
from grader.rubric.checks import Scored
from grader.rubric.metrics import Metric, labels_in, metric_of, predictions_in
from grader.rubric.parts import BasicPart, require_amounts
from grader.rubric.recipes import Recipe
from grader.rubric.scales import Scale, scale_of
from grader.rubric.targets import Target
from grader.values.failure import Failure, Problem, require


def score(
    part: BasicPart,
    target: str,
    recipe: Recipe,
    metric: str | Callable[[Any, Any], Any],
    *,
    points: float,
    between: Sequence[float] | None = None,
    thresholds: Mapping[float, float] | None = None,
    lower_is_better: bool | None = None,
    settings: Mapping[str, Any] | None = None,
    output: str | None = None,
    title: str = "",
    seconds: float | None = None,
    public: bool = True,
) -> None:
    """Points for the score of the predictions, which also goes on the leaderboard.

    The recipe gives `(*training, test_inputs, test_labels)`, and the labels stay with the judge.

    - `"f"` scores `f(*training, test_inputs)`, or its `output` if it has several.
    - `"f.predict"` scores `f(*training).predict(test_inputs)`, with any method of the model.
    - `"Class.predict"` scores that method of `Class(**settings)`, after `fit(*training)`.

    `metric` is a function `(labels, predictions)` or a name such as "accuracy" or "rmse". The
    points rise evenly `between=(worst, best)`, or in steps, by `thresholds={score: points}`.
    It runs only at grading. With `public=False` the kit also lacks its recipe and its scale.

    Example:
        @recipe()
        def held_out():
            train, test = np.load(hw.data("train.npz")), np.load(hw.hidden("test.npz"))
            return train["X"], train["y"], test["X"], test["y"]

        part.score("classify", held_out, "accuracy", between=(0.7, 0.9), points=5)
    """
    require_amounts(points=points)
    measured = metric_of(metric)
    is_lower = measured.lower_is_better if lower_is_better is None else lower_is_better
    scale = scale_of(points, between, thresholds, is_lower)
    declared, method = _predictor(part, target)
    owner, _, own_method = declared.name.partition(".")
    if settings is not None and not (own_method and isinstance(settings, Mapping)):
        raise AssignmentError("`settings` is a dict of arguments for a class's constructor")
    outputs = list(declared.returns)
    if output not in (outputs if output or len(outputs) > 1 else [None]):
        raise AssignmentError(f"say which output of {declared.name} to score: one of {outputs}")
    output = output or outputs[0]

    def weigh(args: tuple[Any, ...], result: Any) -> Scored:
        if not method:
            result = declared.returns[output](declared.outputs(result)[output], output)
        return _scored(measured, scale, labels_in(args[-1]), _in_order(result, args[-2]))

    def body(student: Any, *args: Any) -> None:
        if len(args) < 2:
            raise GraderError("a score's recipe should end with the test inputs and their labels")
        *training, inputs, labels = args
        _require_apart(inputs, labels := labels_in(labels))
        if own_method:
            model = getattr(student, owner)(**settings or {})
            model.fit(*training)
            result = getattr(model, own_method)(inputs)
        else:
            result = getattr(student, owner)(*training, *([] if method else [inputs]))
        result = result[outputs.index(output)] if len(outputs) > 1 else result
        if method:
            result = _predictions_of(result, method, inputs)
        result = _in_order(result, inputs)
        scored = _scored(measured, scale, labels, result)
        if not scored.is_full:
            raise Failure(Problem(scored.message, actual=predictions_in(result, len(labels))))

    checks = part._assignment.checks
    is_taken = any(c.id == f"{part._question.id}.{declared.name}.{measured.name}" for c in checks)
    body.__name__ = f"{measured.name}_on_{recipe.name}" if is_taken else measured.name
    body.__doc__ = title or f"The {measured.name} on hidden data"
    limit = part._assignment.seconds if seconds is None else seconds
    part.holds(declared.name, recipe, points=points, cases=1, seconds=limit, public=public)(body)
    check = checks[-1]
    check.weigh, check.public, check.shows_attempt = weigh, False, True
    check.is_rounded = not recipe.is_random


def _predictor(part: BasicPart, name: str) -> tuple[Target, str]:
    """The declared target, and the method to call on its result if it returns a model."""
    find = part._assignment.target
    owner, _, method = name.partition(".")
    of_class = None
    with suppress(AssignmentError):
        of_class = find(f"{owner}.{method or 'predict'}")
    if of_class:
        find(f"{owner}.fit")
        return of_class, ""
    if find(owner).is_value:
        raise AssignmentError(f"{owner} is a typed value, and a score needs a function or a class")
    return find(owner), method


def _predictions_of(model: Any, method: str, inputs: Any) -> Any:
    """A handle is callable. Plain data is not, and a method of it would run in the judge."""
    predict: Any = getattr(model, method) if callable(model) else None
    require(callable(predict), f"It should return a model that has a method `{method}`.")
    return predict(inputs)


def _in_order(predictions: Any, inputs: Any) -> Any:
    """Predictions go by their labels if those are the inputs', unless they merely count rows."""
    if not all(hasattr(type(each), "loc") for each in (predictions, inputs)):
        return predictions
    own, wanted = list(predictions.index), list(inputs.index)
    is_reordered = len(own) == len(wanted) == len(set(own)) and set(own) == set(wanted)
    return predictions.loc[wanted] if is_reordered and own != list(range(len(own))) else predictions


def _require_apart(inputs: Any, labels: NDArray[Any]) -> None:
    """It is easy to forget to drop the labels' column."""
    with suppress(ValueError, TypeError, RuntimeError):  # the inputs are not a table
        table = np.asarray(inputs)
        if table.ndim <= 2 and len(table) == len(labels):
            columns = table.reshape(len(table), -1).T
            if any(np.array_equal(column, labels) for column in columns):
                raise GraderError(
                    "the test inputs hold their labels, which would reach the student"
                )


def _scored(metric: Metric, scale: Scale, labels: NDArray[Any], result: Any) -> Scored:
    predictions = predictions_in(result, len(labels))
    value = metric.score(labels, predictions)
    measure = Measure(metric.name, value, scale.lower_is_better)
    told = f"The {metric.name} on hidden data is {value:g}"
    constants = [each for each in metric.of_constants(labels, predictions) if np.isfinite(each)]
    is_constant = (predictions == predictions[0]).all()
    if is_constant or not all(scale.is_better(value, each) for each in constants):
        message = f"{told}. That is no better than one guess for every input, so it earns nothing."
        return Scored(measure, 0.0, False, message)
    earned, (best, most) = scale.points(value), scale.marks[-1]
    message = f"{told}, which earns {earned:g} of {most:g}. {scale}"
    return Scored(measure, earned, not scale.is_better(best, value), message)
