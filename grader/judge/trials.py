"""The facts about one submission: each check is run once, and no marks are given yet."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from msgspec import Struct

from grader.errors import GraderError
from grader.judge.key import Key, LiveKey, conventions
from grader.judge.observe import Outcome, alike, launch, problems
from grader.judge.proxies import Code, digest
from grader.judge.session import Session
from grader.program import Breach, Outline
from grader.rubric.checks import Check
from grader.rubric.failure import Problem
from grader.rubric.recipes import Case
from grader.rubric.variants import Variant


class Trial(Struct):
    check: Check
    cases: list[Case]
    outcomes: list[Outcome]
    problems: list[Problem | None]
    seconds: float
    expected: Sequence[Outcome] | None = None  # of a comparison, under `convention`
    convention: Variant = ()  # the accepted one that the student comes closest to
    untried: Callable[[], None] | None = None  # the search for that convention, if it is put off

    def try_conventions(self) -> bool:
        """Whether the trial passes under one of them."""
        search, self.untried = self.untried, None
        if search is not None:
            search()
        return self.passed

    @property
    def passed(self) -> bool:
        return not any(self.problems)

    @property
    def failures(self) -> list[int]:
        return [index for index, problem in enumerate(self.problems) if problem]

    def reproducers(
        self, variants: Iterable[Variant], run: Callable[[Variant], Sequence[Outcome] | None]
    ) -> Iterator[Variant]:
        """Those that give the student's outcomes. One that hangs ends the search."""
        first = next(iter(self.failures), 0)
        for variant in variants:
            if (outcomes := run(variant)) is None:
                continue
            if outcomes[first].has_hung:
                return
            if alike(self.outcomes, outcomes, self.check.tolerance, first):
                yield variant

    @property
    def was_cut_short(self) -> bool:
        """The later cases were never run."""
        return bool(self.fault_kinds & {"timeout", "crashed"})

    @property
    def fault_kinds(self) -> set[str]:
        return {problem.fault.kind for problem in self.problems if problem and problem.fault}


class Trials:
    def __init__(self, student: Session, key: Key, checks: Sequence[Check]) -> None:
        self.student = student
        self.assignment = student.assignment
        self.key = key
        self.live = key if isinstance(key, LiveKey) else None
        self.limit: Callable[[Check], float] = lambda check: check.seconds
        self._checks = checks  # those that can be run here
        self._trials: dict[Check, Trial] = {}

    @cached_property
    def outline(self) -> Outline:
        return self.student.worker.outline

    def of(self, check: Check) -> Trial:
        if check not in self._trials:
            self._trials[check] = self.run(check)
        return self._trials[check]

    def done(self) -> list[Trial]:
        return list(self._trials.values())

    def for_target(self, target: str, style: str) -> list[Trial]:
        return [self.of(c) for c in self._checks if c.target == target and c.style == style]

    def decisive(self, target: str) -> list[Trial]:
        """The trials that say whether the target is right: its comparisons, if it has any."""
        return self.for_target(target, "comparison") or self.for_target(target, "property")

    def run(
        self,
        check: Check,
        expectation: Callable[[Variant], Sequence[Outcome] | None] | None = None,
    ) -> Trial:
        """Run the check in the student's present setting, against the key or an `expectation`."""
        cases = self.key.cases(check)
        before = self.student.worker.seconds_used
        finish = self.launch(check, cases)
        expect = expectation or partial(self.key.outcomes, check)
        try:
            expected = list(expect(()) or ()) if check.style == "comparison" else None
        finally:
            outcomes = finish()
        seconds = self.student.worker.seconds_used - before
        trial = Trial(
            check, cases, outcomes, problems(check, outcomes, expected), seconds, expected
        )
        if expected is not None and not trial.passed:
            trial.untried = partial(self._try_conventions, trial, expect)
            if expectation or not self._has_wrong_helper(check.target):
                trial.try_conventions()
        return trial

    def launch(self, check: Check, cases: Sequence[Case]) -> Callable[[], list[Outcome]]:
        return launch(self.student, check, cases, self.limit(check), self._reference)

    def absence(self, target: str) -> str | None:
        """Why there is nothing to grade, if that is so."""
        absent = self.outline.absent
        return absent.get(target) or absent.get(self.assignment.targets[target].root)

    def is_missing(self, target: str) -> bool:
        if self.absence(target):
            return True
        trials = self.decisive(target)
        return bool(trials) and all(
            problem and problem.fault and problem.fault.kind == "missing"
            for trial in trials
            for problem in trial.problems
        )

    def is_faulty(self, target: str) -> bool:
        return (
            self.is_missing(target)
            or not all(trial.passed for trial in self.decisive(target))
            or target in self.student.setting.stopped
        )

    def is_trivial(self, target: str) -> bool:
        """It returns, but only a constant or something unusable, such as NaN or an empty array."""
        trials = self.for_target(target, "comparison")
        if all(trial.passed for trial in trials) or any(trial.was_cut_short for trial in trials):
            return False
        returned = [
            [o for o in trial.outcomes if o.problem is None or o.problem.fault is None]
            for trial in trials
        ]
        return any(returned) and not any(map(_shows_work, returned))

    def is_attempted(self, target: str) -> bool:
        return not (self.is_missing(target) or self.is_trivial(target))

    def breaches(self, target: str, kind: str) -> list[Breach]:
        rules = self.assignment.rules
        return [
            b for b in self.outline.breaches if (b.target, rules[b.rule].kind) == (target, kind)
        ]

    def _has_wrong_helper(self, target: str) -> bool:
        """Then follow-through comes first: it is quicker than trying every convention in vain."""
        faulty = list(filter(self.is_faulty, self.assignment.helpers_of(target)))
        attempted = all(map(self.is_attempted, faulty))
        return self.live is not None and bool(faulty) and attempted

    def _try_conventions(
        self, trial: Trial, expect: Callable[[Variant], Sequence[Outcome] | None]
    ) -> None:
        if all(outcome.problem for outcome in trial.outcomes):
            return
        for convention in conventions(self.assignment, trial.check.target):
            if not convention or (expected := expect(convention)) is None:
                continue
            first = trial.failures[0]
            if any(problems(trial.check, [trial.outcomes[first]], [expected[first]])):
                continue
            found = problems(trial.check, trial.outcomes, expected)
            if sum(map(bool, found)) < len(trial.failures):
                trial.problems, trial.expected, trial.convention = found, expected, convention
            if trial.passed:
                return

    def _reference(self) -> Code:
        if self.live is None:
            raise GraderError("this check needs the reference, so it runs only at grading")
        return self.live.code()


def _shows_work(outcomes: Sequence[Outcome]) -> bool:
    """Some output is usable and depends on the input."""
    values = [outcome.value for outcome in outcomes if outcome.problem is None]
    if len(values) < 2:
        return bool(values)
    if isinstance(values[0], dict):
        return any(_varies(value.get(name) for value in values) for name in values[0])
    return _varies(values)


def _varies(values: Iterable[Any]) -> bool:
    def summary(value: Any) -> bytes:
        """An array of one repeated number is that number, whatever its size."""
        is_flat = isinstance(value, np.ndarray) and value.size and (value == value.flat[0]).all()
        return digest(float(value.flat[0]) if is_flat else value)

    summaries = map(summary, values)
    first = next(summaries)
    return any(other != first for other in summaries)
