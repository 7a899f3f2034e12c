"""How the author's own functions and objects reach a worker.

They go as pickles, and only ever in that direction: nothing from a worker is unpickled.
"""

from __future__ import annotations

import io
import sys
from collections.abc import Callable
from functools import partial
from types import FunctionType, MethodType
from typing import Any

_VERDICTS = {"expect", "require", "defer", "Failure"}


class Unsendable(Exception):
    """The message completes "The value ..."."""


class Shipped:
    """A function that runs in the worker when it is passed to one."""

    function: Callable[..., Any]


class Callback:
    """Something callable that stays in the judge when it is passed to a worker."""

    def __deepcopy__(self, memo: object) -> Callback:
        return self


def stays_in_judge(value: object) -> bool:
    """The author's own function does, so that it keeps its secrets and its side effects."""
    if isinstance(value, partial):
        return stays_in_judge(value.func)
    if isinstance(value, MethodType):
        return True
    if isinstance(value, FunctionType):
        return value.__module__ not in sys.modules or "<" in value.__qualname__
    return isinstance(value, Callback)


def pickled(value: object, summary: Callable[[Any], bytes | None] = lambda part: None) -> bytes:
    """`summary` may give bytes to stand for a part, which makes it a fingerprint only."""
    import cloudpickle

    def reduce(pickler: Any, part: Any) -> Any:
        if isinstance(part, Shipped):
            return partial, (part.function,)
        if (short := summary(part)) is not None:
            return bytes, (short,)
        is_named = isinstance(part, FunctionType | type)
        if str((part if is_named else type(part)).__module__).startswith("grader."):
            if not is_named:  # such as the assignment, which holds the solution
                raise Unsendable(f"uses the grader's own {type(part).__name__}")
            if part.__name__ in _VERDICTS:
                raise Unsendable(f"uses `{part.__name__}`, though only the judge gives verdicts")
        return cloudpickle.Pickler.reducer_override(pickler, part)

    buffer = io.BytesIO()
    try:
        type("Shipper", (cloudpickle.Pickler,), {"reducer_override": reduce})(buffer).dump(value)
    except (Unsendable, MemoryError):
        raise
    except Exception as error:
        raise Unsendable(f"is of type {type(value).__name__} ({error})") from error
    return buffer.getvalue()
