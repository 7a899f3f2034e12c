"""Building the kit's key, with no grading case in it and no typed answer."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from itertools import islice

from grader.judge.explaining.diagnosis import adapted
from grader.judge.explaining.trials import conventions, settled
from grader.judge.running.runner import Runner
from grader.judge.running.substitutes import SOLUTION, Subject
from grader.rubric.assignment import Assignment
from grader.rubric.checks import Check
from grader.rubric.edits import Edit, Mistake, Variant
from grader.rubric.recipes import Case, Recipe, no_input
from grader.sandbox.protocol import Sandbox
from grader.selfcheck.kit import PUBLIC_SEED, KnownEdit
from grader.values.compare import digest
from grader.values.kind import Tolerance
from grader.values.packing import is_data

DRAWS_PER_CASE = 3  # a recipe with few possible inputs may have none that grading does not use


class PublicRunner(Runner):
    """Draws from the public seed, and passes over any case that grading has too."""

    patience = 0.25  # a variant taken for hanging loses only its diagnosis in the self-check

    def __init__(self, assignment: Assignment, sandbox: Sandbox) -> None:
        super().__init__(assignment, sandbox)
        self.store.setting = b"public"  # a digest of the solution would let one test guesses
        self._public: dict[Recipe, list[Case]] = {}

    @cached_property
    def _fixed(self) -> set[bytes]:
        """The one case of each hidden check that has but one. Another recipe may draw it too."""
        fixed = {c.recipe for c in self.assignment.checks if c.is_hidden and not c.recipe.is_random}
        return {digest(Runner.draw(self, recipe, 1)[0].args) for recipe in fixed - {no_input}}

    def draw(self, recipe: Recipe, count: int) -> list[Case]:
        if recipe not in self._public:
            most = 1 + max(
                check.cases for check in self.assignment.checks if check.recipe is recipe
            )
            taken = {digest(case.args) for case in super().draw(recipe, most * recipe.is_random)}
            taken |= self._fixed if recipe.is_random else set()
            drawn = islice(recipe.cases(PUBLIC_SEED, self.reference), DRAWS_PER_CASE * most)
            unused = (case for case in drawn if not taken or digest(case.args) not in taken)
            self._public[recipe] = list(islice(unused, most if recipe.is_random else 1))
        return self._public[recipe][:count]


def build_key(assignment: Assignment, sandbox: Sandbox) -> tuple[bytes, list[KnownEdit], list[str]]:
    """The encoded store, the edits that it has tables for, and the checks that it leaves out."""
    with closing(PublicRunner(assignment, sandbox)) as runner:
        public = [
            check for check in assignment.checks if check.public and _can_store(check, runner)
        ]
        checks = [check for check in public if check.style in ("comparison", "property")]
        targets = _diagnosable(assignment, checks)
        mistakes = [mistake for mistake in assignment.mistakes if targets & set(mistake.targets)]
        runs: dict[Variant, list[Check]] = {}
        for check in checks:
            for variant, form in _runs(assignment, settled(runner, check)[0], mistakes, targets):
                runs.setdefault(variant, []).append(form)
        _run(runner, runs)
    edits = [KnownEdit(each.number, each.targets) for each in assignment.conventions]
    edits += [
        KnownEdit(m.number, m.targets, m.name, m.hint, m.credit, bool(m.works_on)) for m in mistakes
    ]
    return runner.store.encode(), edits, [c.id for c in assignment.checks if c not in public]


def _can_store(check: Check, runner: Runner) -> bool:
    """A random recipe may have no case that grading does not use, or none that is data."""
    if not check.recipe.is_random:
        return True
    cases = runner.cases(check)
    if is_data([case.args for case in cases]):
        return bool(cases)
    if check.recipe.needs_reference:
        return False
    redrawn = islice(check.recipe.cases(PUBLIC_SEED, runner.reference), check.cases + 1)
    seeds = [case.seed for case in runner.draw(check.recipe, check.cases + 1)]
    return seeds == [case.seed for case in redrawn]


def _diagnosable(assignment: Assignment, checks: list[Check]) -> set[str]:
    """A mistake is named by comparing outputs. Where those are secret, its hint is too."""
    withheld = [check for check in assignment.checks if check not in checks]
    secret = {check.target for check in withheld if check.style == "comparison" or check.is_private}
    values = {name for name, target in assignment.targets.items() if target.is_value}
    return {check.target for check in checks} - secret - values


def _runs(
    assignment: Assignment, check: Check, mistakes: list[Mistake], diagnosable: set[str]
) -> Iterator[tuple[Variant, Check]]:
    """What the judge may ask for, given one known mistake in the target or in a helper.

    Rerunning every experiment on every helper's mistake would take minutes. Without such a run, the
    self-check leaves the caller to grading.
    """
    target, is_comparison = check.target, check.style == "comparison"
    accepted = list(conventions(assignment, target))
    if is_comparison:
        yield from ((convention, check) for convention in accepted)
    if target not in diagnosable:
        return
    helpers = set(assignment.helpers_of(target))
    for mistake in mistakes:
        if target in mistake.targets:
            for convention in accepted:
                yield (*convention, mistake), check
                if mistake.works_on:
                    yield (*convention, mistake), adapted(check, mistake)
        elif is_comparison and helpers & set(mistake.targets):
            yield from (((*c, mistake), check) for c in accepted if len(c) <= 1)


def _run(runner: Runner, runs: dict[Variant, list[Check]]) -> None:
    """One variant at a time, the smallest first, so that each needs one worker."""
    hanging: set[tuple[str, Edit]] = set()
    idle: set[tuple[Check, Edit]] = set()  # alone, the edit changes nothing in this check
    for variant in sorted(runs, key=len):
        program = Subject.solution(variant)
        for check in runs[variant]:
            if any((check.target, edit) in hanging for edit in variant):
                continue
            if same := runner.stored(Subject.solution(_simplified(check, variant, idle)), check):
                runner.store.tables[runner.key(program, check)] = same
            table = runner.run(program, check)
            # No diagnosis rests on a hang, and it is slow to repeat.
            if variant and any(fault.kind == "timeout" for fault in table.faults):
                hanging.add((check.target, variant[-1]))
            plain = None if check.adapt else runner.run(SOLUTION, check)
            if len(variant) == 1 and plain and plain.is_like(table, Tolerance(0, 0)):
                idle.add((check, variant[0]))
        runner.release()


def _simplified(check: Check, variant: Variant, idle: set[tuple[Check, Edit]]) -> Variant:
    """A variant that stands for this one. Without a mistake, marks rest on it, so none does."""
    if not variant or not isinstance(variant[-1], Mistake):
        return variant
    if check.style == "property" and (check, variant[-1]) in idle:
        return variant[-1:]
    return tuple(edit for edit in variant if (check, edit) not in idle)
