"""Ways of leaving a check to a person, where a failure need not be the student's mistake."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from grader.values.failure import Failure, defer


@contextmanager
def left_to_a_person(when: object = True) -> Iterator[None]:
    """For demands that right work need not meet. If `when` is true, an unmet one is deferred.

    Example:
        with left_to_a_person():
            require(len(losses) > 50, "It stops early.")
    """
    try:
        yield
    except Failure as failure:
        if when and not (failure.problem.fault or failure.problem.deferred):
            defer(f"{failure.problem.message} That may be no mistake, so a person will mark this.")
        raise


@contextmanager
def prerequisites(what: str) -> Iterator[None]:
    """Try, on a small input, the code that a slow check rests on.

    If it raises or hangs, it has lost its own marks, and this check is left to a person. Any other
    failure is left for the rest of the check to find.

    Example:
        with prerequisites("a `fit` that runs"):
            student.Model().fit(X[:5], y[:5])
    """
    try:
        yield
    except Failure as failure:
        if (fault := failure.problem.fault) and fault.kind != "missing":
            defer(f"This needs {what}, so a person will read it. {fault.message}")


@contextmanager
def may_be_slow() -> Iterator[None]:
    """For work that right code may be slow at: a time-out is left to a person.

    Example:
        with may_be_slow():
            run = student.try_all_settings.run(X, y)
    """
    try:
        yield
    except Failure as failure:
        if (fault := failure.problem.fault) and fault.kind == "timeout":
            defer("This takes too long to finish here, so a person will read it.")
        raise
