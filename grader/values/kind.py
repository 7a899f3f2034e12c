"""What every kind of value defines."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from msgspec import Struct, convert

from grader.errors import GraderError
from grader.result import Shown
from grader.values.failure import Failure, Problem

RTOL = 1e-4
ATOL = 1e-6
_ROUNDING_ERROR = 0.01  # how far a float may be from the integer that it stands for
_FLOAT32_NOISE = 1e-5
_FLOAT16_NOISE = 1e-2

#: Two values that are still to be compared, the actual one first, and what to call them.
Part = tuple[Any, Any, str]
#: Gives the Python code for a value.
Write = Callable[[Any], str]
#: Gives other numbers in place of an array's, in its shape.
Change = Callable[[Any], Any]
#: Where a worker keeps an object: the number of the call that gave it, and its place in that call.
ObjectKey = tuple[int, int]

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

    def for_precision(self, expected: Any, itemsize: int) -> Tolerance:
        """Short floats lose digits of the numbers that were summed, not of a sum near zero."""
        sizes = np.abs(expected[np.isfinite(expected) & (expected != 0)])
        if itemsize > 4 or not sizes.size:
            return self
        # The percentile keeps a few huge entries, such as a mask's, from setting the scale.
        scale = min(sizes.max(), 30 * np.percentile(sizes, 10))
        share = _FLOAT32_NOISE if itemsize == 4 else _FLOAT16_NOISE
        return Tolerance(self.rtol, max(self.atol, float(f"{share * scale:.0e}")))

    def describe(self, is_integer: bool) -> str:
        if is_integer and self == Tolerance():
            return "exactly"
        return f"within {self.atol:g} + {self.rtol:g} * |expected|"


class ValueKind:
    """A value that is no scalar and no array travels as its `parts`, which are values too."""

    def parts(self, value: Any) -> Iterable[Any]:
        raise NotImplementedError

    def cost(self, parts: list[Any]) -> int:
        """The bytes that the value would take, beyond those of its parts."""
        return 0

    def whole(self, type_name: str, parts: list[Any]) -> Any:
        """The value again. The parts may be forged, and any exception refuses them."""
        raise NotImplementedError

    def compare(
        self, actual: Any, expected: Any, name: str, tolerance: Tolerance
    ) -> Iterable[Part]:
        """Raise `Failure` unless `actual` spells `expected`, but for the parts that it returns."""
        raise GraderError(
            f"`{name}` should be of type {type_name_of(expected)}, which cannot be compared. "
            "Declare it as a `handle`, and compare what it does"
        )

    def show(self, name: str, value: Any, differing: Any) -> Shown:
        return Shown(name, brief.repr(value))

    def literal(self, value: Any, write: Write) -> str:
        """Python code that makes the value, with libraries under their usual short names."""
        return repr(value)

    def as_array(self, value: Any) -> Any:
        """Its entries without their labels, or None if it is nothing like an array."""
        return None

    def renumbered(self, value: Any, change: Change) -> Any:
        """A value like it with other numbers, or None if it holds none."""
        return None


class Opaque(Struct, frozen=True, omit_defaults=True, repr_omit_defaults=True):
    """Stands for a value that is not data. With a `key`, the worker still has it."""

    type_name: str
    key: ObjectKey | None = None
    path: str = ""  # within the result of its call, such as "[1]"


class Remote:
    """What a check holds for an object in a worker."""

    _opaque: Opaque


class Opaques(ValueKind):
    def parts(self, value: Opaque) -> Iterable[Any]:
        return [value.type_name, *(value.key or ())]

    def whole(self, type_name: str, parts: list[Any]) -> Opaque:
        name, *key = parts
        return Opaque(str.__str__(name)[:100], convert(key or None, ObjectKey | None))

    def show(self, name: str, value: Any, differing: Any) -> Shown:
        return Shown(name, f"an object of type {type_name_of(value)}")


def type_name_of(value: Any) -> str:
    value = value._opaque if isinstance(value, Remote) else value
    return value.type_name if isinstance(value, Opaque) else type(value).__name__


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


def doubt(name: str, actual: Any, expected: Any, complaint: str) -> Failure:
    """For a difference that only the handout can call a mistake."""
    message = f"`{name}` has the right values, but {complaint}. A person will say if that matters."
    return Failure(Problem(message, name, actual, expected, deferred=True))


def misshapen(name: str, actual: Any, expected: Any, complaint: str) -> Failure:
    return Failure(Problem(f"`{name}` {complaint}.", name, actual, expected, is_misshapen=True))
