"""Scoring predictions against labels. No message here may say anything about the labels."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grader.errors import AssignmentError, GraderError
from grader.values.failure import require
from grader.values.forms import describe

MOST_CLASSES = 100  # that are each tried as a constant guess
DIGITS = 5  # a score is marked as it is shown


class Metric(NamedTuple):
    name: str
    function: Callable[[Any, Any], Any]
    lower_is_better: bool | None

    def score(self, labels: NDArray[Any], predictions: NDArray[Any]) -> float:
        """Fails the check if there is none."""
        if self.name == "log_loss" and predictions.ndim == 2:  # or rows of ones would be perfect
            is_normal = predictions.dtype.kind in "biuf" and np.allclose(
                predictions.sum(1), 1, 1e-3
            )
            require(is_normal, "Each row of the predictions should be probabilities that sum to 1.")
        try:
            score = self._value(labels, predictions)
        except Exception as error:  # its text may quote the labels
            score, reason = math.nan, f"raises {type(error).__name__}"
        else:
            reason = "is not a finite number"
        kind = "text" if predictions.dtype.kind == "U" else predictions.dtype.name
        require(
            math.isfinite(score),
            f"The predictions ({kind}, of shape {predictions.shape}) cannot be scored: "
            f"`{self.name}` {reason}. Are they of the kind that the handout asks for?",
        )
        return score

    def of_constants(self, labels: NDArray[Any], predictions: NDArray[Any]) -> Iterator[float]:
        """The scores of likely guesses that are the same for every input."""
        for guess in _guesses(labels, predictions):
            with suppress(Exception):  # such as a mean, where the metric takes classes
                yield self._value(labels, np.broadcast_to(guess, predictions.shape))

    def _value(self, labels: NDArray[Any], predictions: NDArray[Any]) -> float:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return float(f"{float(self.function(labels.copy(), predictions.copy())):.{DIGITS}g}")


def _from_sklearn(function: str, **options: Any) -> Callable[[Any, Any], Any]:
    def metric(labels: Any, predictions: Any) -> Any:
        if function == "roc_auc_score" and predictions.shape[1:] == (2,):
            predictions = predictions[:, 1]
        return getattr(import_module("sklearn.metrics"), function)(labels, predictions, **options)

    return metric


def _rmse(labels: Any, predictions: Any) -> float:
    return math.sqrt(_from_sklearn("mean_squared_error")(labels, predictions))


NAMED = {
    metric.name: metric
    for metric in (
        Metric("accuracy", _from_sklearn("accuracy_score"), False),
        Metric("balanced_accuracy", _from_sklearn("balanced_accuracy_score"), False),
        Metric("f1", _from_sklearn("f1_score"), False),
        Metric("macro_f1", _from_sklearn("f1_score", average="macro"), False),
        Metric("roc_auc", _from_sklearn("roc_auc_score", multi_class="ovr"), False),
        Metric("r2", _from_sklearn("r2_score"), False),
        Metric("log_loss", _from_sklearn("log_loss"), True),
        Metric("mae", _from_sklearn("mean_absolute_error"), True),
        Metric("mse", _from_sklearn("mean_squared_error"), True),
        Metric("rmse", _rmse, True),
    )
}


def metric_of(metric: str | Callable[[Any, Any], Any]) -> Metric:
    if isinstance(metric, str) and metric in NAMED:
        return NAMED[metric]
    if not callable(metric):
        raise AssignmentError(
            f"the metric {metric!r} should be a function `(labels, predictions)`, "
            f"or one of {', '.join(NAMED)}"
        )
    inner = getattr(metric, "func", metric)  # of a `functools.partial`
    name, lower_is_better = getattr(inner, "__name__", ""), None
    if str(getattr(inner, "__module__", "")).startswith("sklearn.metrics"):
        lower_is_better = name.endswith(("_error", "_loss", "_deviance"))  # its rule for names
        name = name.removesuffix("_score")
    return Metric(name if name.isidentifier() else "score", metric, lower_is_better)


def labels_in(value: Any) -> NDArray[Any]:
    labels = _rows(value)
    if labels is None or len(labels) < 2 or _has_gaps(labels):
        raise GraderError("a score's recipe should end with the labels, none of them missing")
    return labels


def predictions_in(value: Any, count: int) -> NDArray[Any]:
    """Fails the check unless there is one for each of `count` inputs."""
    require(value is not None, "The predictions are None. Is a `return` missing?")
    rows = _rows(value)
    require(rows is not None, f"The result should be predictions, but is {describe(value)}.")
    assert rows is not None
    require(len(rows) == count, f"There should be {count} predictions, but there are {len(rows)}.")
    require(not _has_gaps(rows), "The predictions contain NaN, infinity or a missing value.")
    return rows


def _rows(value: Any) -> NDArray[Any] | None:
    """Numbers or text, one row for each input. A lone row or column is a vector."""
    try:
        rows = np.asarray(value.detach() if hasattr(type(value), "detach") else value)
        if rows.dtype == object:  # as pandas holds text
            entries = rows.ravel().tolist()
            is_text = [isinstance(entry, str) for entry in entries]
            rows = rows if any(is_text) and not all(is_text) else np.array(rows.tolist())
    except (ValueError, TypeError, OverflowError):
        return None
    if not rows.ndim or rows.dtype.kind not in "biufUO":
        return None
    return rows.ravel() if rows.ndim == 2 and 1 in rows.shape else rows


def _has_gaps(rows: NDArray[Any]) -> bool:
    return rows.dtype == object or (rows.dtype.kind == "f" and not np.isfinite(rows).all())


def _guesses(labels: NDArray[Any], predictions: NDArray[Any]) -> Iterator[Any]:
    classes, counts = np.unique(labels, return_counts=True)
    if len(classes) <= MOST_CLASSES:
        yield from classes
        yield counts / counts.sum() if predictions.ndim > labels.ndim else counts[-1] / counts.sum()
    for rows in (labels, predictions):
        if rows.dtype.kind != "U":
            yield from (rows.mean(axis=0), np.median(rows.astype(float), axis=0))
