"""What every kind of value defines."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from msgspec import Struct

from grader.errors import GraderError
from grader.result import Shown
from grader.values.failure import Failure, Problem

RTOL = 1e-4
ATOL = 1e-6
_ROUNDING_ERROR = 0.01  # how far a float may be from the integer that it stands for

#: Two values that are still to be compared, the actual one first, and what to call them.
Part = tuple[Any, Any, str]

brief = reprlib.Repr()
brief.maxstring = brief.maxother = 200
brief.maxlist = brief.maxtuple = brief.maxdict = brief.maxset = 12


class Tolerance(Struct, frozen=True):
    rtol: float = RTOL
    atol: float = ATOL

    def within(self, actual: Any, expected: Any, is_integer: Any = False) -> Any:
        """NaN and infinity match only themselves. The default `rtol` spans no two integers."""
        slack = self.rtol * abs(expected)
        if self.rtol == RTOL and is_integer is not False:
            slack = np.where(is_integer, np.minimum(slack, _ROUNDING_ERROR), slack)
        is_close = (abs(actual - expected) <= self.atol + slack) & (abs(expected) != np.inf)
        return is_close | (actual == expected) | ((actual != actual) & (expected != expected))

    def describe(self, is_integer: bool) -> str:
        if is_integer and self == Tolerance():
            return "exactly"
        return f"within {self.atol:g} + {self.rtol:g} * |expected|"


class ValueKind:
    """A value that is no scalar and no array travels as its `parts`, which are values too."""

    types: tuple[type, ...] = ()

    def parts(self, value: Any) -> Iterable[Any]:
        raise NotImplementedError

    def whole(self, cls: type, parts: list[Any]) -> Any:
        """The value again. The parts may be forged: raise ValueError or TypeError then."""
        return cls(parts)

    def compare(
        self, actual: Any, expected: Any, name: str, tolerance: Tolerance
    ) -> Iterable[Part]:
        """Raise `Failure` unless `actual` spells `expected`, but for the parts that it returns."""
        type_name = getattr(expected, "type_name", type(expected).__name__)
        raise GraderError(f"`{name}` should be of type {type_name}, which cannot be compared")

    def show(self, name: str, value: Any, differing: Any) -> Shown:
        return Shown(name, brief.repr(value))


class Opaque(Struct, frozen=True):
    """Stands for a value that is not data, such as a function or `self`."""

    type_name: str


class Opaques(ValueKind):
    types = (Opaque,)

    def parts(self, value: Opaque) -> Iterable[Any]:
        return [value.type_name]

    def whole(self, cls: type, parts: list[Any]) -> Opaque:
        (type_name,) = parts
        return Opaque(str.__str__(type_name)[:100])

    def show(self, name: str, value: Any, differing: Any) -> Shown:
        return Shown(name, f"an object of type {value.type_name}")


def mismatch(
    name: str, actual: Any, expected: Any, tolerance: str = "", differing: Any = None
) -> Failure:
    message = f"`{name}` is not the expected value."
    if (
        tolerance
        and not np.isfinite(np.asarray(actual, float))[
            np.isfinite(np.asarray(expected, float))
        ].all()
    ):
        message = f"`{name}` contains {'NaN' if np.any(actual != actual) else 'infinity'}."
    return Failure(Problem(message, name, actual, expected, tolerance, differing))
