"""None, truth values, strings and numbers."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from grader.result import Shown
from grader.values import forms
from grader.values.failure import reject
from grader.values.kind import Opaque, Part, Tolerance, ValueKind, Write, brief, mismatch
from grader.values.kinds import as_array

_MOST_DIGITS = 250  # in base 16; a longer integer fits in no float, so only its type arrives


class Scalars(ValueKind):
    """Only bytes, complex numbers and integers beyond 64 bits need parts to travel."""

    def parts(self, value: Any) -> Iterable[Any]:
        if isinstance(value, bytes):
            return [np.frombuffer(value, np.uint8)]
        return [value.real, value.imag] if isinstance(value, complex) else [f"{value:x}"]

    def whole(self, type_name: str, parts: list[Any]) -> Any:
        if type_name == "bytes":
            return parts[0].tobytes()
        if type_name == "complex":
            return complex(*map(float, parts))
        if type_name != "int":
            raise TypeError("it has no parts")
        (digits,) = parts
        if len(digits) > _MOST_DIGITS:
            return Opaque("int, with more than 300 digits")
        return int(digits, 16)

    def compare(
        self, actual: Any, expected: Any, name: str, tolerance: Tolerance
    ) -> Iterable[Part]:
        if isinstance(expected, complex | np.complexfloating):
            return complex_parts(actual, expected, name)
        if isinstance(expected, bool | np.bool_):
            actual = forms.flag(actual, name)
        elif isinstance(expected, str) and not isinstance(actual, str):
            reject(name, actual, f"should be a string, but is {forms.describe(actual)}")
        elif isinstance(expected, bytes) and not isinstance(actual, bytes):
            reject(name, actual, f"should be bytes, but is {forms.describe(actual)}")
        elif expected is None and actual is not None:
            reject(name, actual, f"should be None, but is {forms.describe(actual)}")
        elif not isinstance(expected, str | bytes | None):
            is_integer = isinstance(expected, int | np.integer)
            number = forms.scalar(actual, name)
            is_exact = is_integer and type(actual) is int  # a float would drop its last digits
            actual, expected = (actual, int(expected)) if is_exact else (number, float(expected))
            if not tolerance.within(actual, expected, is_integer):
                raise mismatch(name, actual, expected, tolerance.describe(is_integer))
            return ()
        if actual != expected:
            raise mismatch(name, actual, expected)
        return ()

    def show(self, name: str, value: Any, differing: Any) -> Shown:
        return Shown(name, spelling(value))

    def literal(self, value: Any, write: Write) -> str:
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, float | complex) and not np.isfinite(value):
            return f'{type(value).__name__}("{value}")'
        return repr(value)


def complex_parts(actual: Any, expected: Any, name: str) -> list[Part]:
    actual = actual if (array := as_array(actual)) is None else array
    real = getattr(actual, "real", actual)
    imaginary = getattr(actual, "imag", np.zeros(np.shape(expected)))
    return [(real, expected.real, f"{name}.real"), (imaginary, expected.imag, f"{name}.imag")]


def spelling(value: Any) -> str:
    if isinstance(value, float | np.floating):
        return f"{value:.6g}"
    if isinstance(value, np.datetime64 | np.timedelta64):
        return str(value)
    return brief.repr(value.item() if isinstance(value, np.generic) else value)
