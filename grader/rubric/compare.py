"""Comparison, in order: present, type, shape, finite, values. It never broadcasts."""

from __future__ import annotations

from typing import Any

import numpy as np
from msgspec import Struct

from grader.rubric import forms
from grader.rubric.failure import Failure, Problem

RTOL = 1e-4
ATOL = 1e-6


class Tolerance(Struct, frozen=True):
    rtol: float = RTOL
    atol: float = ATOL

    def within(self, actual: Any, expected: Any) -> Any:
        """Written so that NaN is never within."""
        return abs(actual - expected) <= self.atol + self.rtol * abs(expected)

    def __str__(self) -> str:
        return f"within {self.atol:g} + {self.rtol:g} * |expected|"


def expect(
    actual: Any,
    expected: Any,
    message: str = "",
    *,
    name: str = "result",
    rtol: float = RTOL,
    atol: float = ATOL,
) -> None:
    """Fail the check unless `actual` is `expected`, in any spelling of the same form."""
    problem = difference(actual, expected, Tolerance(rtol, atol), name)
    if problem is not None:
        if message and problem.expected is not None:
            problem.message = message
        raise Failure(problem)


def difference(
    actual: Any, expected: Any, tolerance: Tolerance, name: str = "result"
) -> Problem | None:
    """The first way in which `actual` is not `expected`, whose type decides the form."""
    try:
        _compare(actual, expected, tolerance, name)
    except Failure as failure:
        return failure.problem
    return None


def _compare(actual: Any, expected: Any, tolerance: Tolerance, name: str) -> None:
    if type(actual) is type(expected) is float and tolerance.within(actual, expected):
        return
    if isinstance(expected, np.ndarray) and expected.ndim:
        _compare_arrays(actual, expected, tolerance, name)
    elif isinstance(expected, dict):
        found = forms.mapping(actual, name, keys=expected)
        for key, entry in expected.items():
            _compare(found[key], entry, tolerance, str(key))
    elif isinstance(expected, list | tuple):
        entries = forms.sequence(actual, name, size=len(expected))
        for index, entry in enumerate(expected):
            _compare(entries[index], entry, tolerance, f"{name}[{index}]")
    elif isinstance(expected, bool | np.bool_):
        if forms.flag(actual, name) != expected:
            raise _wrong(name, actual, expected)
    elif isinstance(expected, str):
        if forms.text(actual, name) != forms.text(expected):
            raise _wrong(name, actual, expected)
    elif expected is None:
        raise TypeError(f"the expected value of {name} is None, so there is nothing to compare")
    elif not tolerance.within(number := forms.scalar(actual, name), float(expected)):
        raise _wrong(name, number, expected, str(tolerance))


def _compare_arrays(actual: Any, expected: Any, tolerance: Tolerance, name: str) -> None:
    expected = expected.astype(np.float64, copy=False)
    same_layout = (
        type(actual) is np.ndarray and actual.shape == expected.shape and actual.dtype.kind == "f"
    )
    if same_layout and actual.size and tolerance.within(actual, expected).all():
        return
    try:
        if expected.size == max(expected.shape):
            numbers = forms.vector(actual, name, size=expected.size).reshape(expected.shape)
        else:
            numbers = forms.matrix(actual, name, shape=expected.shape)
    except Failure as failure:
        failure.problem.expected = expected
        raise
    within = tolerance.within(numbers, expected)
    if not within.all():
        raise _wrong(name, numbers, expected, str(tolerance), ~within)


def _wrong(
    name: str, actual: Any, expected: Any, tolerance: str = "", differing: Any = None
) -> Failure:
    message = f"`{name}` is not the expected value."
    return Failure(Problem(message, name, actual, expected, tolerance, differing))
