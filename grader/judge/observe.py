"""Running one check on one program."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any, Literal

from msgspec import Struct

from grader.errors import GraderError
from grader.judge.proxies import Code, conform
from grader.judge.session import Session, Step
from grader.result import Picture, Regions
from grader.rubric.checks import Check
from grader.rubric.compare import Tolerance, difference
from grader.rubric.failure import Failure, Problem
from grader.rubric.recipes import Case
from grader.sandbox.protocol import Call, Repeated, Reply


class Outcome(Struct):
    """What came of one case: a problem, or else, for a comparison, the value to compare."""

    value: Any = None
    problem: Problem | None = None
    steps: list[Step] = []
    figures: list[Picture | Regions] = []

    @property
    def has_hung(self) -> bool:
        return bool(self.problem and self.problem.fault and self.problem.fault.kind == "timeout")


def launch(
    session: Session,
    check: Check,
    cases: Sequence[Case],
    seconds: float,
    reference: Callable[[], Code],
) -> Callable[[], list[Outcome]]:
    """Start the check, and return a function that finishes it. Plain calls run in the meantime."""
    session.allow(seconds)
    if check.body is not None or session.setting.stand_ins is not None:
        return lambda: [_run_case(session, check, case, reference) for case in cases]
    session.begin_case(cases[0].seed)
    calls = _calls(check.target, _action(session, check), tuple(cases))
    replies = session.launch(check.target, calls)
    return lambda: list(map(partial(_outcome, session, check), calls, replies()))


def problems(
    check: Check, outcomes: Sequence[Outcome], expected: Sequence[Outcome] | None
) -> list[Problem | None]:
    """What is wrong in each case. A property has nothing `expected`."""
    if expected is None:
        return [outcome.problem for outcome in outcomes]
    return [
        outcome.problem or right.problem or difference(outcome.value, right.value, check.tolerance)
        for outcome, right in zip(outcomes, expected, strict=True)
    ]


def alike(
    ours: Sequence[Outcome], theirs: Sequence[Outcome], tolerance: Tolerance, first: int = 0
) -> bool:
    """Both gave the same values, and went wrong in the same cases and the same way.

    The `first` case is compared by itself, since `theirs` may be computed on demand.
    """
    return _alike(ours[first], theirs[first], tolerance) and all(
        _alike(a, b, tolerance) for a, b in zip(ours, theirs, strict=True)
    )


def has_values(outcomes: Sequence[Outcome]) -> bool:
    return any(outcome.problem is None or outcome.problem.fault is None for outcome in outcomes)


def _alike(ours: Outcome, theirs: Outcome, tolerance: Tolerance) -> bool:
    a, b = ours.problem, theirs.problem
    if a is None or b is None:
        return a is b and _same(ours.value, theirs.value, tolerance)
    if a.fault is not None and b.fault is not None:
        return a.fault.kind == b.fault.kind  # the wording depends on how the code is written
    return a.message == b.message and _same(a.actual, b.actual, tolerance)


def _same(ours: Any, theirs: Any, tolerance: Tolerance) -> bool:
    if theirs is None:
        return ours is None
    try:
        return difference(ours, theirs, tolerance) is None
    except TypeError:  # a mistaken value need not be anything that can be compared
        return False


@lru_cache(maxsize=512)
def _calls(target: str, action: Literal["get", "call"], cases: tuple[Case, ...]) -> Repeated:
    return Repeated(Call(target, case.args, action=action) for case in cases)


def _action(session: Session, check: Check) -> Literal["get", "call"]:
    return "get" if session.assignment.targets[check.target].is_value else "call"


def _outcome(session: Session, check: Check, call: Call, reply: Reply) -> Outcome:
    steps = [Step(check.target, call, reply)]
    if reply.fault is not None:
        return Outcome(None, Problem(reply.fault.message, fault=reply.fault), steps)
    try:
        value = conform(session.assignment.targets[check.target], reply.value, check.output)
    except Failure as failure:
        return Outcome(None, failure.problem, steps)
    return Outcome(value, None, steps)


def _run_case(session: Session, check: Check, case: Case, reference: Callable[[], Code]) -> Outcome:
    session.begin_case(case.seed)
    if check.body is None:
        call = Call(check.target, case.args, action=_action(session, check))
        return _outcome(session, check, call, session.call(check.target, [call])[0])
    extra = {"reference": reference()} if check.needs_reference else {}
    try:
        value = check.body(Code(session), *case.args, **extra)
    except Failure as failure:
        return Outcome(None, failure.problem, session.steps, session.figures)
    if check.style == "property" and value is not None:  # `return False` must not pass
        raise GraderError("it returns a value, but a property fails by `expect` or `require`")
    return Outcome(value, None, session.steps, session.figures)
