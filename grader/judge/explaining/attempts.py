"""Telling an attempt from nonsense (law 5).

An attempt gives results of the right shape that depend on the data it is given. Dependence is
tried: a call is repeated with each argument changed in turn, on the solution too.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from operator import length_hint
from typing import Any

import numpy as np
from msgspec.structs import replace

from grader.judge.explaining.calls import parameters_of
from grader.judge.explaining.diagnosis import Diagnoses
from grader.judge.explaining.trials import Trial, Trials
from grader.judge.marking.facts import NonAttempt
from grader.judge.running.exchange import replay
from grader.judge.running.proxies import Code, declared_value
from grader.judge.running.runner import NOTHING
from grader.judge.running.substitutes import SOLUTION, Replacing, Subject, digest_of
from grader.judge.running.table import Outcome, Step, Table, is_same
from grader.rubric.recipes import Case
from grader.rubric.targets import Target
from grader.sandbox.protocol import Call
from grader.values.compare import digest
from grader.values.failure import Problem
from grader.values.forms import handle
from grader.values.kind import Tolerance
from grader.values.kinds import as_array, renumbered, size_of

MOST_PROBED_CALLS = 3
_REPLAYED = ("name", "args", "kwargs", "action", "on", "target", "number", "held")

#: Which call of an object's history, and which of its arguments.
Slot = tuple[int, int]
#: An argument, and an output that changes with it.
Response = tuple[Slot, str]


class Attempts:
    def __init__(self, trials: Trials, diagnoses: Diagnoses) -> None:
        self._trials = trials
        self._diagnoses = diagnoses
        self._found: dict[tuple[str, bytes], NonAttempt | None] = {}

    def non_attempt(self, name: str, replacing: Replacing = NOTHING) -> NonAttempt | None:
        """Why this target is no attempt, or None if it is one."""
        slot = name, digest_of(replacing)
        if slot not in self._found:
            self._found[slot] = self._judge(self._trials.assignment.targets[name], replacing)
        return self._found[slot]

    def _judge(self, target: Target, replacing: Replacing) -> NonAttempt | None:
        name = target.name
        if self._trials.absence(name):
            return NonAttempt(name, "missing", "is not implemented")
        trials = [] if target.is_value else self._trials.decisive(name, replacing)
        if all(trial.passed and trial.expected for trial in trials):
            return None
        compared = [trial for trial in trials if trial.expected]
        explained = list(filter(None, map(self._diagnoses.of, compared)))
        if any(diagnosis.mistake or diagnosis.credit for diagnosis in explained):
            return None
        steps = [step for trial in trials for step in trial.table.steps if step.target == name]
        faults = [fault for trial in trials for fault in trial.table.faults]
        if faults and all(step.reply.fault for step in steps):
            if all(fault.kind == "missing" for fault in faults):
                return NonAttempt(name, "missing", "is not implemented")
            return NonAttempt(name, "broken", "does not run to its end", faults[0])
        varied = [trial for trial in compared if _varies(trial.expected)]
        if varied and not any(_varies(trial.table) for trial in compared):
            return NonAttempt(name, "nonsense", "gives no usable result that depends on its input")
        if explained or any(trial.passed for trial in varied):
            return None
        # A method is tried with its object's whole history, which may be a slow fit.
        is_probed = target.kind != "figure" and (compared or "." not in name)
        probed = self._independence(target, trials, steps) if is_probed else None
        returned = [p for trial in varied for p in _form_problems(trial) if not (p and p.fault)]
        is_misshapen = 2 * sum(bool(p and p.is_misshapen) for p in returned) > len(returned)
        if is_misshapen and not (probed and probed.kind == "nonsense"):
            return NonAttempt(name, "misshapen", "gives results of the wrong shape")
        return probed

    def _independence(
        self, target: Target, trials: list[Trial], steps: list[Step]
    ) -> NonAttempt | None:
        """Some output must respond to all that it does in the solution, and each to something."""
        name, trial = target.name, trials[0]
        own: set[Response] = set()
        expected: set[Response] = set()
        for step in islice(_distinct(steps[:50]), MOST_PROBED_CALLS):
            history = (*step.history, step.call)
            found = self._responses(self._trials.student, trial, history, trial.replacing)
            if found is None:  # it hangs, or gives one call two results
                is_wrong = not all(each.passed for each in trials)
                return (
                    NonAttempt(name, "doubtful", "could not be tried on other data")
                    if is_wrong
                    else None
                )
            own |= found
            if len(own) < len(_compared(target, step.call)) * len(dict(_changed(history))):
                expected |= self._responses(SOLUTION, trial, history, NOTHING) or set()
            constant = {output for _, output in expected} - {output for _, output in own}
            partly = {output for _, output in expected - own}
            if not constant and (not partly or partly < {output for _, output in own}):
                return None
        if not expected:
            return None
        slots = {slot for slot, _ in expected}
        ignored = sorted(slots - {slot for slot, _ in own})
        if not ignored:
            return NonAttempt(name, "doubtful", f"gives a `{min(partly)}` that ignores its data")
        names = " or ".join(self._parameter(history, slot) for slot in ignored)
        is_idle = 2 * len(ignored) >= len(slots) and partly >= {output for _, output in own}
        reason = f"gives the same result when {names} changes"
        return NonAttempt(name, "nonsense" if is_idle else "doubtful", reason)

    def _responses(
        self, program: Subject, trial: Trial, history: tuple[Call, ...], replacing: Replacing
    ) -> set[Response] | None:
        """The solution must respond plainly, and the student's code may respond in any digit."""
        if not (changed := dict(_changed(history))):
            return set()
        cases = [Case({}, _as_data(calls), 0) for calls in (history, history, *changed.values())]
        seconds = min(trial.check.seconds, 1 + 10 * trial.table.seconds)
        probe = trial.check.probe(
            cases, style="comparison", body=_replay, needs_reference=False, seconds=seconds
        )
        table = self._trials.runner.run(program, probe, replacing)
        if not table or any(fault.ends_worker for fault in table.faults):
            return None
        names = _compared(self._trials.assignment.targets[trial.check.target], history[-1])
        first, again, *others = (_outputs(outcome, names) for outcome in table.outcomes)
        tolerance = trial.check.tolerance if program is SOLUTION else Tolerance(0, 0)

        def altered(outputs: list[Any]) -> list[str]:
            pairs = zip(names, first, outputs, strict=True)
            return [
                n for n, a, b in pairs if digest(a) != digest(b) and not is_same(b, a, tolerance)
            ]

        found = {
            (slot, n) for slot, each in zip(changed, others, strict=True) for n in altered(each)
        }
        return None if altered(again) else found

    def _parameter(self, history: tuple[Call, ...], slot: Slot) -> str:
        names = parameters_of(history[slot[0]], self._trials.outline)
        return f"`{names[slot[1]]}`" if slot[1] < len(names) else f"argument {slot[1] + 1}"


def _form_problems(trial: Trial) -> list[Problem | None]:
    """Where the data decides a result's length, as in a selection, any length has the form."""
    sizes = (
        digest(*(tuple(arg.shape) if size_of(arg) else arg for arg in case.args))
        for case in trial.table.cases
    )
    seen = set(zip(sizes, map(_lengths, trial.expected.outcomes), strict=True))
    is_free = len(dict(seen)) < len(seen)
    return [outcome.problem for outcome in trial.table.outcomes] if is_free else trial.problems


def _lengths(outcome: Outcome) -> tuple[int, ...]:
    outputs = outcome.value.values() if isinstance(outcome.value, dict) else [outcome.value]
    return tuple(length_hint(each if (a := as_array(each)) is None else a) for each in outputs)


def _distinct(steps: list[Step]) -> Iterator[Step]:
    """The steps that gave a result, without those that repeat earlier arguments."""
    seen = set()
    for step in steps:
        if not step.reply.fault and (arguments := digest(step.call.args)) not in seen:
            seen.add(arguments)
            yield step


def _varies(table: Table) -> bool:
    """An array of one repeated number is that number, whatever its size."""

    def summary(value: Any) -> Any:
        if isinstance(value, dict):
            return list(map(summary, value.values()))
        array = as_array(value)
        is_numeric = array is not None and array.size and array.dtype.kind in "biuf"
        return float(array.flat[0]) if is_numeric and (array == array.flat[0]).all() else value

    shown = (o.problem.actual if o.problem else o.value for o in table.outcomes if not o.fault)
    summaries = (digest(summary(value)) for value in shown)
    first = next(summaries, None)
    return any(other != first for other in summaries)


def _changed(history: tuple[Call, ...]) -> Iterator[tuple[Slot, tuple[Call, ...]]]:
    """The data is the arrays. Lone numbers are settings, unless there is nothing else."""
    slots = {(i, j): arg for i, call in enumerate(history) for j, arg in enumerate(call.args)}
    others = {slot: other for slot, arg in slots.items() if (other := _other(arg)) is not None}
    arrays = {slot: other for slot, other in others.items() if not isinstance(other, int | float)}
    for (i, j), other in (arrays or others).items():
        args = (*history[i].args[:j], other, *history[i].args[j + 1 :])
        yield (i, j), (*history[:i], replace(history[i], args=args), *history[i + 1 :])


def _other(value: Any) -> Any:
    """Other numbers, as well conditioned as these. Labels stay labels."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value + 1 if isinstance(value, int) else 0.6 * value + 0.1
    with suppress(ValueError, TypeError):  # it is not an array of numbers
        if isinstance(value, list) and value:
            return _mirrored(np.asarray(value)).tolist()
        return renumbered(value, _mirrored)
    return None


def _mirrored(numbers: Any) -> Any:
    numbers = np.roll(numbers, 1, axis=0)  # a mirror image alone leaves many fits the same
    if numbers.dtype == bool:
        return ~numbers
    known = numbers[np.isfinite(numbers)]
    if np.array_equal(known, known.round()):
        return known.max() - numbers + known.min()
    return 2 * known.mean() - numbers


def _compared(target: Target, call: Call) -> list[str]:
    """The names of the call's outputs that arrive as values."""
    if call.action != "call":
        return ["result"]
    return [name for name, form in target.returns.items() if form is not handle]


def _as_data(calls: tuple[Call, ...]) -> tuple[Any, ...]:
    return tuple({field: getattr(call, field) for field in _REPLAYED} for call in calls)


def _replay(code: Code, *calls: Any) -> Any:
    session, last = code._session, Call(**calls[-1])
    value = replay(session, [Call(**call) for call in calls]).value
    if last.action != "call":
        return {"result": value}
    target = session.assignment.targets[last.target]
    value = declared_value(session, target, value)
    return dict(zip(target.returns, value if len(target.returns) > 1 else [value], strict=True))


def _outputs(outcome: Outcome, names: list[str]) -> list[Any]:
    if outcome.problem:
        return [(outcome.problem.message, outcome.problem.actual)] * len(names)
    return [outcome.value[name] for name in names]
