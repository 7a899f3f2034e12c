"""How a check says that the student's work is wrong."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal, NoReturn

from msgspec import Struct

from grader.program import Cause, Fault

#: What fails a check unless the solution has it too.
Oddity = Literal["non-finite", "empty", "extra keys"]

_allowed: ContextVar[frozenset[Oddity]] = ContextVar("allowed", default=frozenset())


class Problem(Struct):
    """What is wrong in one case. The numbers are data, so that one mistake has one message."""

    message: str
    name: str = ""  # of the value in question; empty when there is none to show
    actual: Any = None
    expected: Any = None
    tolerance: str = ""
    differing: Any = None  # a boolean array in the shape of `expected`
    fault: Fault | None = None  # set when the call gave no value
    deferred: bool = False  # the work may be right, in a form that the check cannot see into
    is_misshapen: bool = False  # the value does not even have the right form
    oddity: Oddity | None = None
    line: int = 0  # where the rubric made the demand that failed


class Failure(Exception):
    """Ends a case with lost marks. Any other exception in a check is the grader's fault.

    Example:
        with contextlib.suppress(Failure):
            return student.predict(X)
    """

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.message)
        self.problem = problem
        frame = sys._getframe()
        while frame.f_back and frame.f_globals.get("__name__") != "rubric":
            frame = frame.f_back
        problem.line = frame.f_lineno if frame.f_back else 0

    @property
    def cause(self) -> Cause | None:
        """Why the student's code raised, where the reason has a name."""
        return self.problem.fault.cause if self.problem.fault else None


def require(condition: object, message: str) -> None:
    """Fail the check with `message` unless `condition` holds.

    Example:
        require((variances > 0).all(), "A variance is not positive.")
    """
    if not condition:
        raise Failure(Problem(message))


def defer(message: str) -> NoReturn:
    """Leave this check to a person: its points are pending, not lost.

    Example:
        defer("It trains in another way, so a person will read it.")
    """
    raise Failure(Problem(message, deferred=True))


def reject(name: str, value: Any, complaint: str) -> NoReturn:
    raise Failure(Problem(f"`{name}` {complaint}.", name, value, is_misshapen=True))


def reject_unless_allowed(oddity: Oddity, name: str, value: Any, complaint: str) -> None:
    if oddity not in allowed():
        raise Failure(
            Problem(f"`{name}` {complaint}.", name, value, is_misshapen=True, oddity=oddity)
        )


def allowed() -> frozenset[Oddity]:
    return _allowed.get()


@contextmanager
def allowing(oddities: frozenset[Oddity]) -> Iterator[None]:
    token = _allowed.set(oddities)
    try:
        yield
    finally:
        _allowed.reset(token)
