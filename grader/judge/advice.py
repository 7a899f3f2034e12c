"""Remarks that cost nothing."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from grader.judge.proxies import conform
from grader.judge.session import OutOfTime
from grader.judge.trials import Trials
from grader.result import Advice
from grader.rubric.failure import Failure
from grader.sandbox.protocol import Call

OVERFLOW = (
    "It overflows, or takes log(0), on very large inputs. That costs no marks here; "
    "`np.logaddexp`, or subtracting the largest logit first, avoids it."
)


def advise(trials: Trials, right: Collection[str]) -> Iterator[Advice]:
    """Overflow is mentioned only for the targets that are otherwise `right`."""
    changed = {
        (step.target, place): None
        for trial in trials.done()
        for outcome in trial.outcomes
        for step in outcome.steps
        for place in step.reply.changed
    }
    for target, place in changed:
        definition = trials.outline.definitions.get(target)
        if definition and 0 <= place < len(definition.parameters):
            message = (
                f"It changes its argument `{definition.parameters[place]}` in place, "
                "which the caller may not expect. Work on a copy."
            )
            yield Advice(target, message)
    for target in trials.assignment.overflow_probes:
        definition = trials.outline.definitions.get(target)
        in_python = definition is not None and definition.listing.language == "python"
        if target in right and in_python and _overflows(trials, target):
            yield Advice(target, OVERFLOW)


def _overflows(trials: Trials, target: str) -> bool:
    assignment, student = trials.assignment, trials.student
    case = next(assignment.overflow_probes[target].cases("overflow", lambda: None))
    student.allow(assignment.seconds)
    try:
        [reply] = student.call(target, [Call(target, case.args)])
        if reply.fault is not None:
            return reply.fault.kind == "error"
        conform(assignment.targets[target], reply.value)
    except OutOfTime:
        return False
    except Failure:
        return True
    return reply.overflowed
