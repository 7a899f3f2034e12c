"""What NumPy has removed: explained to the student, or restored for a Python 2 assignment."""

from __future__ import annotations

import builtins
import math
import re
from typing import Any

import numpy as np

_BUILTIN_ALIASES = ("int", "float", "bool", "complex", "object", "str")
_RENAMED = {
    "Inf": "inf",
    "Infinity": "inf",
    "infty": "inf",
    "PINF": "inf",
    "NaN": "nan",
    "NAN": "nan",
    "float_": "float64",
    "complex_": "complex128",
    "product": "prod",
    "cumproduct": "cumprod",
    "alltrue": "all",
    "sometrue": "any",
    "round_": "round",
    "mat": "asmatrix",
    "row_stack": "vstack",
    "in1d": "isin",
    "trapz": "trapezoid",
    "rank": "ndim",
}
#: Name -> what to write instead, and what it was.
_OTHERS: dict[str, tuple[str, object]] = {
    "asscalar": ("x.item()", lambda array: array.item()),
    "asfarray": ("np.asarray(x, dtype=float)", lambda array: np.asarray(array, dtype=float)),
    "alen": ("len(x)", len),
    "NINF": ("-np.inf", -math.inf),
    "math": ("math", math),
}
_REMOVED = (
    {name: (name, getattr(builtins, name)) for name in _BUILTIN_ALIASES}
    | {old: (f"np.{new}", getattr(np, new)) for old, new in _RENAMED.items()}
    | _OTHERS
)
_MISSING = re.compile(
    r"module 'numpy' has no attribute '(\w+)'|`np\.(\w+)` was removed"
    r"|cannot import name '(\w+)' from 'numpy'"
)
_NOT_A_SCALAR = "only 0-dimensional arrays can be converted"


def explain(error: BaseException) -> str | None:
    """The change and its fix, if an older NumPy may have run the code that raised this."""
    if isinstance(error, (AttributeError, ImportError)) and (found := _MISSING.match(str(error))):
        name = found[1] or found[2] or found[3]
        if name in _REMOVED:
            return f"`np.{name}` was removed from NumPy. Write `{_REMOVED[name][0]}` instead."
    if any(isinstance(e, TypeError) and _NOT_A_SCALAR in str(e) for e in (error, error.__cause__)):
        return (
            f"{str(error).rstrip('.')}. Since NumPy 2.4, an array of one element, such as a 1x1, "
            "no longer counts as a number. If that is what you have, write `x.item()` for it."
        )
    return None


def restore() -> None:
    missing = {name: value for name, (_, value) in _REMOVED.items() if name not in vars(np)}
    vars(np).update(missing)
    np.__all__.extend(name for name in missing if name not in _BUILTIN_ALIASES)


def scalars(value: Any) -> Any:
    """The value, with arrays of one element turned into numbers."""
    if type(value) in (list, tuple):
        return type(value)(map(scalars, value))
    return value.item() if isinstance(value, np.ndarray) and value.size == 1 else value


class _Lenient:
    """An array whose entries can be set from arrays of one element."""

    def __init__(self, array: Any) -> None:
        self._array = array

    def __getitem__(self, index: Any) -> Any:
        return self._array[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        try:
            self._array[index] = value
        except (TypeError, ValueError):
            self._array[index] = scalars(value)


def lenient(container: Any) -> Any:
    return _Lenient(container) if isinstance(container, np.ndarray) else container
