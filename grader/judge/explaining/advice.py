"""Remarks that cost nothing."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress

from grader.judge.explaining.trials import Trials
from grader.judge.running.session import OutOfTime
from grader.result import Advice

OVERFLOW = (
    "It overflows, or takes log(0), on very large inputs. That costs no marks here; "
    "`np.logaddexp`, or subtracting the largest logit first, avoids it."
)


def advise(trials: Trials, right: Collection[str]) -> Iterator[Advice]:
    """Overflow is mentioned only for the targets that are otherwise `right`."""
    definitions = trials.outline.definitions
    steps = (step for t in trials.done.values() if not t.replacing for step in t.table.steps)
    for target, place in {(s.target, place): None for s in steps for place in s.reply.changed}:
        if target in definitions and place < len(definitions[target].parameters):
            message = (
                f"It changes its argument `{definitions[target].parameters[place]}` in place, "
                "which the caller may not expect. Work on a copy."
            )
            yield Advice(target, message)
    for target in trials.assignment.overflow_probes:
        in_python = target in definitions and definitions[target].listing.language == "python"
        if target in right and in_python and _overflows(trials, target):
            yield Advice(target, OVERFLOW)


def _overflows(trials: Trials, target: str) -> bool:
    check = next(check for check in trials.assignment.checks if check.target == target)
    case = next(trials.assignment.overflow_probes[target].cases("overflow", lambda: None))
    probe = check.probe([case], body=None, output=None, seconds=trials.assignment.seconds)
    with suppress(OutOfTime):
        for outcome in trials.runner.run(trials.student, probe).outcomes:
            if outcome.fault:
                return outcome.fault.kind == "error"
            return bool(outcome.problem) or outcome.steps[0].reply.overflowed
    return False
