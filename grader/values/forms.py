"""The forms that a value may take. Each accepts the usual spellings and returns one of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.values.failure import Failure, Problem, reject, reject_unless_allowed
from grader.values.kind import Remote, type_name_of
from grader.values.kinds import as_array, listed_as

Array = NDArray[np.float64]

#: Takes a value and what to call it; returns it in a standard spelling or raises `Failure`.
Form = Callable[[Any, str], Any]


def scalar(value: Any, name: str = "result") -> float:
    """A number, or an array that holds just one.

    Example:
        loss = scalar(model.loss, "loss")
    """
    if type(value) is float and math.isfinite(value):
        return value
    numbers = _numbers(value, name)
    if numbers.size != 1:
        reject(name, value, f"should be one number, but has shape {numbers.shape}")
    return float(_finite(numbers, name).item())


def flag(value: Any, name: str = "result") -> bool:
    """True or False; 1 and 0 will do.

    Example:
        is_done = flag(model.converged, "converged")
    """
    if type(value) is bool:
        return value
    number = scalar(value, name)
    if number not in (0, 1):
        reject(name, value, "should be True or False")
    return bool(number)


def vector(value: Any, name: str = "result", *, size: int | None = None) -> Array:
    """A row, a column, a 1-D array or a list, as a 1-D array.

    Example:
        w = vector(model.w, "w", size=d)
    """
    numbers = _numbers(value, name)
    if sum(length > 1 for length in numbers.shape) > min(numbers.size, 1):
        reject(name, value, f"should be a vector, but has shape {numbers.shape}")
    if size is not None and numbers.size != size:
        reject(name, value, f"should have {size} entries, but has {numbers.size}")
    return _finite(numbers, name).ravel()


def column(value: Any, name: str = "result", *, size: int | None = None) -> Array:
    """Any vector, as an (n, 1) array.

    Example:
        y = column(student.predict(X), "y", size=len(X))
    """
    return vector(value, name, size=size).reshape(-1, 1)


def matrix(value: Any, name: str = "result", *, shape: tuple[int, ...] | None = None) -> Array:
    """A 2-D array or a list of rows.

    Example:
        W = matrix(model.W, "W", shape=(k, d))
    """
    numbers = _numbers(value, name)
    if shape is not None and numbers.shape != shape:
        reject(name, value, f"should have shape {shape}, but has shape {numbers.shape}")
    if shape is None and numbers.ndim != 2:
        reject(name, value, f"should be a matrix, but has shape {numbers.shape}")
    return _finite(numbers, name)


def text(value: Any, name: str = "result") -> str:
    """A string, in lower case and with single spaces.

    Example:
        require(text(student.KERNEL) == "rbf", "Another kernel fits better.")
    """
    if not isinstance(value, str):
        reject(name, value, f"should be a string, but is {describe(value)}")
    return " ".join(value.casefold().split())


def sequence(value: Any, name: str = "result", *, size: int | None = None) -> list[Any]:
    """A list, a tuple, the rows of an array or a sorted set, as a list.

    Example:
        weights, losses = sequence(student.train(X, y), size=2)
    """
    value = in_order(value) if isinstance(value, set | frozenset) else value
    if listed_as(type(value)) == "torch.Tensor" and value.ndim:
        value = list(value.detach())
    elif (array := as_array(value)) is not None:
        value = array
    if not (isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim)):
        reject(name, value, f"should be a list, but is {describe(value)}")
    if size is not None and len(value) != size:
        reject(name, value, f"should have {size} entries, but has {len(value)}")
    return list(value)


def mapping(value: Any, name: str = "result", *, keys: Any = ()) -> dict[Any, Any]:
    """A dict with at least these keys.

    Example:
        rate = mapping(student.SETTINGS, "SETTINGS", keys=["rate"])["rate"]
    """
    if not isinstance(value, dict):
        reject(name, value, f"should be a dict, but is {describe(value)}")
    for key in keys:
        if key not in value:
            reject(name, value, f"should have the key {key!r}")
    return value


def anything(value: Any, name: str = "result") -> Any:
    """No demands: the solution's value decides what the student's must be.

    Example:
        hw.answers().value("CONFUSION", anything)
    """
    return value


def handle(value: Any, name: str = "result") -> Any:
    """An output that stays in the worker, to be called or passed back. It is never compared.

    Example:
        code.function("forward", {"out": matrix, "cache": handle})
    """
    return value


def describe(value: Any) -> str:
    """A value's kind, as part of a sentence."""
    if value is None:
        return "None"
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    if isinstance(value, list | tuple):
        return f"a {type(value).__name__} of length {len(value)}"
    if listed_as(type(value)) in ("torch.Tensor", "pandas.DataFrame", "pandas.Series"):
        return f"a {type(value).__name__} of shape {tuple(value.shape)}"
    return f"of type {type_name_of(value)}"


def in_order(entries: Iterable[Any]) -> list[Any]:
    """Sorted, whatever their types."""

    def rank(value: Any) -> tuple[int, Any]:
        if isinstance(value, list | tuple | np.ndarray | set | frozenset) and np.iterable(value):
            return 0, list(map(rank, sequence(value)))
        return (1, value) if isinstance(value, Real) else (2, str(value))

    return sorted(entries, key=rank)


def integers_of(raw: Any, formed: Any) -> Any:
    """The integers that a form has turned into the floats `formed`, if it has."""
    if isinstance(raw, float | bool) or not isinstance(formed, float | np.ndarray) or raw is formed:
        return None
    if type(raw) is int and type(formed) is float:
        return raw if float(raw) == formed else None
    numbers = _as_array(raw)
    if numbers is None or numbers.dtype.kind not in "iu":
        return None
    if not np.array_equal(numbers.ravel(), np.ravel(formed)):
        return None
    return numbers.reshape(formed.shape) if isinstance(formed, np.ndarray) else numbers.item()


def is_huge(integers: Any) -> bool:
    """Whether these are integers that a float cannot hold exactly."""
    return bool(integers.dtype.kind in "iu" and np.abs(integers).max(initial=0) > 2**53)


def _numbers(value: Any, name: str) -> Array:
    if type(value) is np.ndarray and value.dtype == np.float64 and value.size:
        return value
    if value is None:
        raise Failure(Problem(f"`{name}` is None. Is a `return` missing?", is_misshapen=True))
    numbers = _as_array(value)
    if numbers is None or numbers.dtype.kind not in "biuf":
        kind = (
            f"holds {value.dtype} values" if type(value) is np.ndarray else f"is {describe(value)}"
        )
        reject(name, value, f"should be real numbers, but {kind}")
    if numbers.size == 0:
        reject_unless_allowed("empty", name, value, "is empty")
    return numbers.astype(np.float64, copy=False)


def _as_array(value: Any) -> NDArray[Any] | None:
    if (array := as_array(value)) is not None:
        if array.dtype != object:
            return np.asarray(array)
        value = array.tolist()
    elif isinstance(value, Remote) or listed_as(type(value)).startswith("scipy"):
        return None
    if isinstance(value, list | tuple | set | frozenset):
        # A list of numbers that mixes floats with (1, 1) arrays is still a list of numbers.
        value = list(map(_entry, sequence(value)))
    try:
        return np.asarray(value, float if type(value) is int else None)
    except (ValueError, OverflowError, TypeError, RuntimeError):
        return None


def _entry(value: Any) -> Any:
    if type(value) is float or (array := as_array(value)) is None:
        return value
    return array.item() if array.size == 1 else array


def _finite(numbers: Array, name: str) -> Array:
    if not np.isfinite(numbers).all():
        found = "NaN" if np.isnan(numbers).any() else "infinity"
        reject_unless_allowed("non-finite", name, numbers, f"contains {found}")
    return numbers
