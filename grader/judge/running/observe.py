"""Putting one check's cases to one session."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Literal

from grader.errors import GraderError
from grader.judge.running.proxies import Code, conform, with_integers
from grader.judge.running.session import Session
from grader.judge.running.table import Outcome, Step
from grader.program import Fault
from grader.rubric.checks import Check
from grader.rubric.recipes import Case
from grader.sandbox.protocol import Call, Repeated, Reply
from grader.values.failure import Failure, Problem


def observe(
    session: Session, check: Check, cases: tuple[Case, ...], reference: Callable[[], Code]
) -> Callable[[], list[Outcome]]:
    """Start the check, and return a function that finishes it. Plain calls run in the meantime."""
    if check.body is not None:
        return lambda: [_run_body(session, check, case, reference) for case in cases]
    session.begin_case(cases[0].seed)
    is_value = session.assignment.targets[check.target].is_value
    calls = _calls(check.target, "get" if is_value else "call", cases)
    replies = session.launch(check.target, calls)
    return lambda: list(map(partial(_outcome, session, check), calls, replies()))


@lru_cache(maxsize=512)
def _calls(target: str, action: Literal["get", "call"], cases: tuple[Case, ...]) -> Repeated:
    return Repeated(Call(target, case.args, action=action) for case in cases)


def _outcome(session: Session, check: Check, call: Call, reply: Reply) -> Outcome:
    steps = [Step(check.target, call, reply)]
    if reply.fault is not None:
        return Outcome(None, Problem(reply.fault.message, fault=reply.fault), steps=steps)
    try:
        value = conform(
            session.assignment.targets[check.target], reply.value, session, check.output
        )
    except Failure as failure:
        return Outcome(None, failure.problem, steps=steps)
    return Outcome(with_integers(value, session), steps=steps)


def _run_body(session: Session, check: Check, case: Case, reference: Callable[[], Code]) -> Outcome:
    assert check.body is not None
    session.begin_case(case.seed)
    extra = {"reference": reference()} if check.needs_reference else {}
    try:
        value = check.body(Code(session), *case.args, **extra)
    except Failure as failure:
        return Outcome(None, failure.problem, None, session.steps, session.figures)
    if check.style == "property" and value is not None:  # `return False` must not pass
        raise GraderError("it returns a value, but a property fails by `expect` or `require`")
    swallowed = swallowed_fault(session.steps)
    return Outcome(with_integers(value, session), None, swallowed, session.steps, session.figures)


def swallowed_fault(steps: Sequence[Step]) -> Fault | None:
    """A check may catch an error only to find the form that the code takes.

    Either the call did not fit the parameters, or it worked when it was tried again in another
    form. No form of a call explains a hang or an undefined name.
    """
    for index, step in enumerate(steps):
        fault = step.reply.fault
        if fault is None or fault.cause == "arguments":
            continue
        was_retried = any(
            (later.target, len(later.call.args), later.reply.fault)
            == (step.target, len(step.call.args), None)
            for later in steps[index + 1 :]
        )
        if not (was_retried and fault.may_be_refusal):
            return fault
    return None
