"""The ways of putting the solution's functions in place of a student's, for follow-through.

A right caller may rely on the convention that its own helper follows, or keep its vectors flat
where the solution has columns. The solution's helper must then do the same.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product

import numpy as np

from grader.judge.explaining.diagnosis import Diagnoses
from grader.judge.explaining.trials import Trials, conventions
from grader.judge.running.substitutes import SOLUTION, Replacing, Subject, Substitute
from grader.rubric.edits import Edit, Variant
from grader.rubric.recipes import Case


class Swaps:
    def __init__(self, trials: Trials, diagnoses: Diagnoses) -> None:
        self._trials = trials
        self._diagnoses = diagnoses
        self._assignment = trials.assignment

    def candidates(
        self, target: str, suspects: list[str], inside: list[str]
    ) -> Iterator[Replacing]:
        """First the faulty helpers. Then all of them, since two may share a format of their own."""
        others = [name for name in self._assignment.helpers_of(target) if name not in suspects]
        outside = [self._assignment.targets[name].root for name in suspects if name not in inside]
        for helpers in [inside, inside + others] if inside and others else [inside]:
            for is_flat, edits in product(self._flatness(inside), self._styles(suspects + others)):
                solution = Subject.solution(edits)
                yield {name: Substitute(solution, name, is_inside=False) for name in outside} | {
                    name: Substitute(solution, name, True, self._flat_arguments(name), is_flat)
                    for name in helpers
                }

    def _styles(self, helpers: list[str]) -> list[Variant]:
        """The sets of conventions that agree with what is known of the student's helpers.

        Where nothing is known, a caller is taken to rely on one convention at the most.
        """
        followed: dict[str, set[Edit]] = {}
        for name in helpers:
            found = [(t, self._diagnoses.of(t)) for t in self._trials.of_target(name, "comparison")]
            if found and all(trial.passed or (d and d.mistake) for trial, d in found):
                followed[name] = {e for t, d in found for e in (d.variant if d else t.convention)}

        def agrees(choice: Edit, is_taken: bool) -> bool:
            seen = {choice in edits for name, edits in followed.items() if name in choice.targets}
            return not seen or is_taken in seen

        *_, choices = variants = list(conventions(self._assignment, *helpers))
        fitting = [each for each in variants if all(agrees(c, c in each) for c in choices)]
        return [each for each in fitting if len(each) <= len(fitting[0]) + 1]

    def _flatness(self, helpers: list[str]) -> list[bool]:
        """Whether the solution's columns should come back flat. Both, if nothing shows which."""
        if not any(shape[1:] == (1,) for shape in self._shapes(SOLUTION, helpers)):
            return [False]
        own = list(self._shapes(self._trials.student, helpers))
        return [any(len(shape) == 1 for shape in own)] if own else [False, True]

    def _shapes(self, program: Subject, helpers: list[str]) -> Iterator[tuple[int, ...]]:
        for check in self._assignment.checks:
            if check.target in helpers and check.style == "comparison":
                for step in islice(self._trials.runner.run(program, check).steps, 3):
                    value = step.reply.value
                    outputs = value if isinstance(value, tuple) else [value]
                    yield from (o.shape for o in outputs if type(o) is np.ndarray and o.size > 1)

    def _flat_arguments(self, helper: str) -> tuple[int, ...]:
        """The places where the checks pass a column, and a caller may pass a flat vector.

        If the student's helper minds that, passing one is the caller's own mistake (law 2).
        """
        runner, student = self._trials.runner, self._trials.student
        plain = (c for c in self._assignment.checks if c.style == "comparison" and not c.body)
        check = next((c for c in plain if c.target == helper and runner.can_run(c)), None)
        if check is None:
            return ()
        args = runner.cases(check)[0].args
        places = [i for i, arg in enumerate(args) if getattr(arg, "shape", ())[1:] == (1,)]
        if not places or not runner.run(student, check).has_values:
            return tuple(places)
        flattened = ((*args[:i], args[i].ravel(), *args[i + 1 :]) for i in places)
        probe = check.probe([Case({}, each, 0) for each in (args, *flattened)])
        outcomes = runner.run(student, probe).outcomes
        pairs = zip(places, outcomes[1:], strict=False)
        return tuple(place for place, each in pairs if each.is_like(outcomes[0], check.tolerance))
