"""How a check says that the student's work is wrong."""

from __future__ import annotations

from typing import Any, NoReturn

from msgspec import Struct

from grader.program import Fault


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


class Failure(Exception):
    """Ends a case with lost marks. Any other exception in a check is the grader's fault."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.message)
        self.problem = problem


def require(condition: object, message: str) -> None:
    """Fail the check with `message` unless `condition` holds."""
    if not condition:
        raise Failure(Problem(message))


def defer(message: str) -> NoReturn:
    """Leave this check to a person: its points are pending, not lost."""
    raise Failure(Problem(message, deferred=True))
