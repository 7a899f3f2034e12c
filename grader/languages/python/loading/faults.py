"""The ways in which loading fails."""

from __future__ import annotations

from collections.abc import Iterator

from grader.program import Cause, Fault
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


class Refused(RuntimeError):
    """The program waits for a person. The message is for the student."""

    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(message)
        self.cause = cause


class Unprovided(OSError):
    """The program wants what a worker does not have. The message is for the student."""

    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(message)
        self.cause = cause


class SetUpFailed(Exception):
    """Carries, as its cause, an error that Python would mistake for an undefined name."""


def chain(error: BaseException | None) -> Iterator[BaseException]:
    """The error, and the few that led to it."""
    for _ in range(8):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def is_our_lack(error: BaseException) -> bool:
    """Whether the code may well have run on the student's own machine."""
    from grader.languages.python.loading.legacy import removals

    if isinstance(error, Unavailable):
        return error.fault.kind == "timeout"
    lacks = (isinstance(each, ImportError | OSError) for each in chain(error))
    return any(lacks) or bool(removals.explain(error))


def explain(error: BaseException) -> str:
    """The message for the student."""
    from grader.languages.python.loading.legacy import removals

    while isinstance(error, SetUpFailed) and error.__cause__:
        error = error.__cause__
    if isinstance(error, Unavailable):
        return error.fault.message
    if isinstance(error, Unprovided | Refused):
        return str(error)
    if isinstance(error, SystemExit):
        return "Your code called `exit()`, which ends the program."
    try:
        text = removals.explain(error) or str(error)
    except Exception:  # the student's own `__str__`
        text = ""
    kind = type(error).__name__
    return f"{kind}: {text}" if text else kind


def syntax_fault(error: BaseException, frame: Frame) -> Fault:
    if isinstance(error, SyntaxError):
        # The parser counts lines from the top of the file, which a notebook does not have.
        text = error.msg if frame.cell is None else error.msg.split(" on line ")[0]
        return Fault("error", f"{type(error).__name__}: {text.split(' (detected at')[0]}", [frame])
    if isinstance(error, ValueError):
        return Fault("error", f"SyntaxError: {error}", [frame])
    return Fault("error", "SyntaxError: this code is too deeply nested to read", [frame])
