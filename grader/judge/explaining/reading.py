"""Chooses the language of code that is valid in both Python 2 and 3, by trying both."""

from __future__ import annotations

from contextlib import suppress

from grader.judge.explaining.trials import Trials
from grader.judge.running.session import OutOfTime
from grader.judge.running.substitutes import Subject


def fairest_reading(as_written: Trials) -> Trials:
    """Only plain comparisons are asked, since they are quick, and need no follow-through."""
    assignment, files = as_written.assignment, as_written.student.files
    if not (assignment.python2 and files):
        return as_written
    checks = [
        check
        for check in assignment.checks
        if check.style == "comparison" and check.kind == "code" and check.body is None
    ]
    with suppress(OutOfTime):
        trials = [as_written.of(check) for check in checks if not as_written.absence(check.target)]
        if any(trial.was_cut_short for trial in trials):  # a hang is not worth a second wait
            return as_written
        older = Trials(as_written.runner, Subject.submission(files, prefers_python2=True))
        gained = sum(older.of(trial.check.original).passed for trial in trials if trial.failures)
        passed = (trial.check.original for trial in trials if trial.passed)
        if gained and gained > sum(not older.of(check).passed for check in passed):
            return older
    return as_written
