"""Remarks that cost nothing."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress

from grader.judge.explaining.trials import Trials
from grader.judge.running.session import OutOfTime
from grader.judge.running.substitutes import SOLUTION
from grader.result import Advice

OVERFLOW = (
    "It overflows, or takes log(0), on very large inputs. That costs no marks here; "
    "`np.logaddexp`, or subtracting the largest logit first, avoids it."
)


def advise(trials: Trials, right: Collection[str]) -> Iterator[Advice]:
    """Overflow is mentioned only for the targets that are otherwise `right`."""
    definitions = trials.outline.definitions
    for target, place in _changed_unlike_the_solution(trials):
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


def _changed_unlike_the_solution(trials: Trials) -> list[tuple[str, int]]:
    """A target that the solution lets work in place is meant to, on any of its arguments."""
    done = [trial for trial in trials.done.values() if not trial.replacing]
    changed = {each: None for trial in done for each in sorted(trial.table.changed)}
    relevant = (trial.check for trial in done if trial.table.changed)
    meant = {name for check in relevant for name, _ in trials.runner.run(SOLUTION, check).changed}
    return [(name, place) for name, place in changed if name not in meant]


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
