"""Comparison, in order: present, type, shape, finite, values. It never broadcasts."""

from __future__ import annotations

import hashlib
from typing import Any

import numpy as np

from grader.values.failure import Failure, Problem
from grader.values.kind import ATOL, RTOL, Tolerance
from grader.values.kinds import kind_of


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
        parts = kind_of(type(expected)).compare(actual, expected, name, tolerance)
    except Failure as failure:
        return failure.problem
    return next(filter(None, (difference(a, e, tolerance, label) for a, e, label in parts)), None)


def digest(*values: Any) -> bytes:
    """Equal for equal data only: types and shapes count."""
    hasher = hashlib.sha256()
    for value in values:
        hasher.update(type(value).__name__.encode())
        if isinstance(value, np.ndarray):
            hasher.update(digest(value.shape, value.dtype.str, value.tobytes()))
        elif isinstance(value, list | tuple | dict):
            hasher.update(digest(*(value.items() if isinstance(value, dict) else value)))
        else:
            content = value if isinstance(value, bytes) else ascii(value).encode()
            hasher.update(b"%d " % len(content) + content)
    return hasher.digest()
