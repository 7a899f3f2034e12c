"""The ways in which loading fails."""

from __future__ import annotations

from grader.program import Fault
from grader.result import Frame

#: The builtin that stands for code with a syntax error. It takes the code's first line.
BROKEN = "__syntax_error__"
#: What the compiler raises for code that it cannot read, or that is too large or too deep.
UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


class Unavailable(Exception):
    """A name is absent or does not parse. A call that reaches broken code raises it too."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.message)
        self.fault = fault


class SetUpFailed(Exception):
    """Carries, as its cause, an error that Python would mistake for an undefined name."""


def syntax_fault(error: BaseException, frame: Frame) -> Fault:
    if isinstance(error, SyntaxError):
        # The parser counts lines from the top of the file, which a notebook does not have.
        text = error.msg if frame.cell is None else error.msg.split(" on line ")[0]
        return Fault("error", f"{type(error).__name__}: {text.split(' (detected at')[0]}", [frame])
    if isinstance(error, ValueError):
        return Fault("error", f"SyntaxError: {error}", [frame])
    return Fault("error", "SyntaxError: this code is too deeply nested to read", [frame])
