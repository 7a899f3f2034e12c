"""The ways of putting the solution's functions in place of a student's, for follow-through.

A right caller may rely on the convention that its own helper follows, or keep its vectors flat
where the solution has columns. The solution's helper must then do the same.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product
from math import prod

import numpy as np

from grader.judge.explaining.diagnosis import Diagnoses
from grader.judge.explaining.trials import Trials, conventions
from grader.judge.running.substitutes import SOLUTION, Replacing, Spelling, Subject, Substitute
from grader.rubric.checks import Check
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
        """The first is the solution's own code for each suspect, spelt as the student's is.

        Then come other conventions and spellings. Last, the right helpers are replaced too, since
        two may share a format of their own. `inside` are the suspects that the target's code calls.
        """
        right = [name for name in self._assignment.helpers_of(target) if name not in suspects]
        outside = [self._assignment.targets[name].root for name in suspects if name not in inside]
        solutions = list(map(Subject.solution, self._fitting_conventions(suspects + right)))
        groups = [inside, inside + right] if inside and right else [inside]
        for helpers, is_first_try, solution in product(groups, [True, False], solutions):
            replacing = {name: Substitute(solution, name, is_inside=False) for name in outside}
            for name in helpers:
                arguments, outputs = self._arguments(name), self._outputs(name, is_first_try)
                replacing[name] = Substitute(solution, name, arguments=arguments, outputs=outputs)
            yield replacing

    def _fitting_conventions(self, helpers: list[str]) -> list[Variant]:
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

        variants = list(conventions(self._assignment, *helpers))
        choices = max(variants, key=len)
        fitting = [each for each in variants if all(agrees(c, c in each) for c in choices)]
        return [each for each in fitting if len(each) <= len(fitting[0]) + 1]

    def _outputs(self, helper: str, is_first_try: bool) -> tuple[Spelling, ...]:
        """The first try spells results as the student's helper does, which may be its mistake.

        If that helper gives no result, the first try is the solution's way, and the second is flat.
        """
        own, right = (self._shapes(each, helper) for each in (self._trials.student, SOLUTION))
        if len(own) != len(right):
            return tuple(None if is_first_try or s[1:] != (1,) else (-1,) for s in right)
        spellings: list[Spelling] = []
        for ours, theirs in zip(own, right, strict=True):
            is_vector = ours and ours != theirs and prod(ours) == prod(theirs) == max(ours)
            shape = tuple(1 if size == 1 else -1 for size in ours)
            spellings.append(shape if is_vector and is_first_try else None)
        return tuple(spellings)

    def _shapes(self, program: Subject, helper: str) -> list[tuple[int, ...]]:
        """The shape of each output in the first case. It is empty for anything but an array."""
        check = self._plain_check(helper)
        for step in islice(self._trials.runner.run(program, check).steps if check else (), 1):
            outputs = step.reply.value if type(step.reply.value) is tuple else [step.reply.value]
            return [] if step.reply.fault else [getattr(each, "shape", ()) for each in outputs]
        return []

    def _arguments(self, helper: str) -> tuple[Spelling, ...]:
        """Where the checks pass an array, a caller may pass a list, and a flat one for a column.

        If the student's helper minds a flat one, passing it is the caller's own mistake (law 2).
        """
        if (check := self._plain_check(helper)) is None:
            return ()
        runner, student = self._trials.runner, self._trials.student
        args = runner.cases(check)[0].args
        columns = [i for i, arg in enumerate(args) if getattr(arg, "shape", ())[1:] == (1,)]
        if columns and runner.run(student, check).has_values:
            flattened = ((*args[:i], args[i].ravel(), *args[i + 1 :]) for i in columns)
            probe = check.probe([Case({}, each, 0) for each in (args, *flattened)])
            outcomes = runner.run(student, probe).outcomes
            pairs = zip(columns, outcomes[1:], strict=False)
            columns = [place for place, each in pairs if each.is_like(outcomes[0], check.tolerance)]
        return tuple(
            (-1, 1) if place in columns else () if isinstance(arg, np.ndarray) else None
            for place, arg in enumerate(args)
        )

    def _plain_check(self, helper: str) -> Check | None:
        """A comparison whose cases are the helper's own arguments."""
        plain = (c for c in self._assignment.checks if c.style == "comparison" and not c.body)
        return next(
            (c for c in plain if c.target == helper and self._trials.runner.can_run(c)), None
        )
