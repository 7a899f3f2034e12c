"""Comparison, in order: present, type, shape, finite, values. It never broadcasts."""

from __future__ import annotations

import hashlib
from contextlib import suppress
from typing import Any

import numpy as np

from grader.values.failure import Failure, Problem
from grader.values.kind import ATOL, RTOL, Opaque, Remote, Tolerance
from grader.values.kinds import kind_of, listed_as
from grader.values.shipping import Unsendable, pickled


def expect(
    actual: Any,
    expected: Any,
    message: str = "",
    *,
    name: str = "result",
    rtol: float = RTOL,
    atol: float = ATOL,
) -> None:
    """Fail the check unless `actual` is `expected`, in any spelling of the same form.

    Example:
        expect(student.softmax(x).sum(), 1, "The probabilities do not sum to 1.", name="sum")
    """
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
        if isinstance(value, np.ndarray) and value.dtype.kind in "biufcUSMm":
            hasher.update(digest(value.shape, value.dtype.str, value.tobytes()))
        elif isinstance(value, list | tuple | dict):
            hasher.update(digest(*(value.items() if isinstance(value, dict) else value)))
        else:
            content = _content(value)
            hasher.update(b"%d " % len(content) + content)
    return hasher.digest()


def _content(value: Any) -> bytes:
    if isinstance(value, bytes):
        return value
    if isinstance(value, Opaque):
        return ascii(value.type_name).encode()
    if isinstance(value, set | frozenset):
        return b"".join(sorted(map(digest, value)))
    if isinstance(value, str | int | float | complex | np.generic | Remote | None):
        return ascii(value).encode()
    if listed_as(type(value)):
        return digest(*kind_of(type(value)).parts(value))
    with suppress(Unsendable):  # a tensor's pickle holds its address
        return pickled(value, lambda v: digest(v) if listed_as(type(v)) == "torch.Tensor" else None)
    return ascii(value).encode()
