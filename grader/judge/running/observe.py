"""Putting one check's cases to one session."""

from __future__ import annotations

import random
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache, partial
from typing import Any, Literal

import numpy as np

from grader.errors import GraderError
from grader.judge.running.exchange import as_data
from grader.judge.running.outputs import conform, held_outputs, with_integers
from grader.judge.running.proxies import Code
from grader.judge.running.session import Session
from grader.judge.running.table import Outcome, Step
from grader.program import Fault
from grader.rubric.checks import Check
from grader.rubric.recipes import Case
from grader.sandbox.protocol import Call, Repeated, Reply
from grader.values.containers import mapped
from grader.values.failure import Failure, Problem
from grader.values.forms import describe, handle
from grader.values.kinds import listed_as


def observe(
    session: Session, check: Check, cases: tuple[Case, ...], reference: Callable[[], Code]
) -> Callable[[], list[Outcome]]:
    """Start the check, and return a function that finishes it. Plain calls run in the meantime."""
    if check.body is not None:
        return lambda: [_run_body(session, check, case, reference) for case in cases]
    session.begin_case(cases[0].seed)
    target = session.assignment.targets[check.target]
    calls = _calls(target.name, "get" if target.is_value else "call", held_outputs(target), cases)
    replies = session.launch(check.target, calls)
    return lambda: list(map(partial(_outcome, session, check), calls, replies()))


@lru_cache(maxsize=512)
def _calls(
    name: str, action: Literal["get", "call"], held: tuple[bool, ...], cases: tuple[Case, ...]
) -> Repeated:
    return Repeated(Call(name, case.args, action=action, target=name, held=held) for case in cases)


def _outcome(session: Session, check: Check, call: Call, reply: Reply) -> Outcome:
    steps = [Step(check.target, call, reply)]
    if reply.fault is not None:
        return Outcome(None, Problem(reply.fault.message, fault=reply.fault), steps=steps)
    target = session.assignment.targets[check.target]
    try:
        value = conform(target, reply.value, session, check.output)
    except Failure as failure:
        return Outcome(None, failure.problem, steps=steps)
    if call.held:
        value = {name: each for name, each in value.items() if target.returns[name] is not handle}
        if not value:
            raise GraderError("a handle is never compared. Use `compares`, and call it")
    return Outcome(with_integers(value, session), steps=steps)


def _run_body(session: Session, check: Check, case: Case, reference: Callable[[], Code]) -> Outcome:
    assert check.body is not None
    session.begin_case(case.seed)
    session.target = check.target
    extra = {"reference": reference()} if check.needs_reference else {}
    had_torch = _seed_body(case.seed)
    try:
        value = as_data(check.body(Code(session), *_fresh(case.args), **extra))
    except Failure as failure:
        failure.problem.actual = as_data(failure.problem.actual)
        return Outcome(None, failure.problem, None, session.steps, session.figures)
    except (AttributeError, TypeError) as error:
        if session.is_staff or not (problem := _unusable_result(error, session.steps)):
            raise
        return Outcome(None, problem, None, session.steps, session.figures)
    if not had_torch and "torch" in sys.modules:  # it has drawn from an unseeded generator
        return _run_body(session, check, case, reference)
    if check.style == "property" and value is not None:  # `return False` must not pass
        raise GraderError("it returns a value, but a property fails by `expect` or `require`")
    swallowed = swallowed_fault(session.steps)
    return Outcome(with_integers(value, session), None, swallowed, session.steps, session.figures)


def _seed_body(seed: int) -> bool:
    """A body draws the same numbers for each program. Says whether PyTorch is seeded too."""
    random.seed(seed + 2)  # the recipe and the program have the two seeds before
    np.random.seed((seed + 2) % 2**32)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed + 2)
    return torch is not None


def _fresh(args: tuple[Any, ...]) -> tuple[Any, ...]:
    """A body may train a model of the case's, or fill in a `.grad`, and the case is used again."""

    def as_leaf(part: Any, path: str) -> Any:
        is_computed = listed_as(type(part)) == "torch.Tensor" and not part.is_leaf
        return part.detach().requires_grad_() if is_computed else part

    is_plain = all(type(arg) in (np.ndarray, int, float, bool, str) for arg in args)
    if not is_plain:
        with suppress(TypeError):  # such as an open file, which the body is left to look after
            return deepcopy(mapped(args, as_leaf))  # type: ignore[no-any-return]
    return args


def _unusable_result(error: Exception, steps: Sequence[Step]) -> Problem | None:
    """The check took a result for an object, as the solution's is, and it is plain data."""
    for step in reversed(steps):
        value = step.reply.value
        for output in value if type(value) is tuple else [value]:
            if isinstance(error, AttributeError) and error.name and type(error.obj) is type(output):
                lack = f"has no `{error.name}`"
            elif str(error) == f"'{type(output).__name__}' object is not callable":
                lack = "cannot be called"
            else:
                continue
            message = f"What `{step.call.name}` gives is {describe(output)}, which {lack}."
            return Problem(message, is_misshapen=True)
    return None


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
