"""Building the kit's key, with no grading case in it and no typed answer."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from itertools import islice

from grader.judge.key import LiveKey, conventions
from grader.judge.observe import Outcome, alike
from grader.judge.proxies import digest
from grader.rubric.assignment import Assignment
from grader.rubric.checks import Check
from grader.rubric.compare import Tolerance
from grader.rubric.recipes import Case, Recipe
from grader.rubric.variants import Edit, Mistake, Variant
from grader.sandbox.protocol import Sandbox
from grader.selfcheck.stored_key import PUBLIC_SEED, KeyWriter

DRAWS_PER_CASE = 3  # a recipe with few possible inputs may have none that grading does not use


class _PublicKey(LiveKey):
    """Passes over any case that grading has too."""

    patience = 0.25  # a variant taken for hanging loses only its diagnosis in the self-check

    def __init__(self, assignment: Assignment, sandbox: Sandbox) -> None:
        super().__init__(assignment, sandbox, PUBLIC_SEED)
        self._public: dict[Recipe, list[Case]] = {}

    def drawn(self, recipe: Recipe, count: int) -> list[Case]:
        if recipe not in self._public:
            self._public[recipe] = self._draw(recipe)
        return self._public[recipe][:count]

    def _draw(self, recipe: Recipe) -> list[Case]:
        public = recipe.cases(PUBLIC_SEED, self.code)
        if not recipe.is_random:
            return [next(public)]
        count = max(check.cases for check in self._assignment.checks if check.recipe is recipe)
        grading = islice(recipe.cases(self._assignment.seed, self.code), count)
        taken = {digest(case.args) for case in grading}
        drawn = islice(public, DRAWS_PER_CASE * count)
        return list(islice((case for case in drawn if digest(case.args) not in taken), count))


def build_key(assignment: Assignment, sandbox: Sandbox) -> bytes:
    with closing(_PublicKey(assignment, sandbox)) as key:
        public = [
            c for c in assignment.checks if c.public and c.style in ("comparison", "property")
        ]
        checks = [check for check in public if _can_store(check, key)]
        targets = _diagnosable(assignment, checks)
        mistakes = [mistake for mistake in assignment.mistakes if targets & set(mistake.targets)]
        writer = KeyWriter(
            assignment.conventions,
            mistakes,
            withheld=[check for check in public if check not in checks],
        )
        for check in checks:
            if check.recipe.is_random:
                writer.add_cases(check, None, key.cases(check))
        runs: dict[Variant, list[tuple[Check, Mistake | None]]] = {}
        for check in checks:
            for variant, probe in _variants(assignment, check, mistakes, targets):
                runs.setdefault(variant, []).append((check, probe))
        _run(key, runs, writer)
    return writer.encode()


def _can_store(check: Check, key: LiveKey) -> bool:
    """A recipe without `rng` has one case, and the reference's output on it is a grading answer."""
    recipe = check.recipe
    if not recipe.is_random:
        return check.style == "property" and not recipe.needs_reference
    return bool(key.cases(check))


def _diagnosable(assignment: Assignment, checks: list[Check]) -> set[str]:
    """A mistake is named by comparing outputs. Where those are secret, its hint is too."""
    secret = {c.target for c in assignment.checks if c.style == "comparison" and c not in checks}
    values = {name for name, target in assignment.targets.items() if target.is_value}
    return {check.target for check in checks} - secret - values


def _variants(
    assignment: Assignment, check: Check, mistakes: list[Mistake], diagnosable: set[str]
) -> Iterator[tuple[Variant, Mistake | None]]:
    """What the judge may ask for, given one known mistake in the target or in a helper.

    Rerunning every experiment on every helper's mistake would take minutes. Without such a run, the
    self-check leaves the caller to grading.
    """
    target, is_comparison = check.target, check.style == "comparison"
    accepted = list(conventions(assignment, target))
    if is_comparison:
        yield from ((convention, None) for convention in accepted)
    if target not in diagnosable:
        return
    helpers = set(assignment.helpers_of(target))
    for mistake in mistakes:
        if target in mistake.targets:
            for convention in accepted:
                yield (*convention, mistake), None
                if mistake.works_on and check.body is None:
                    yield (*convention, mistake), mistake
        elif is_comparison and helpers & set(mistake.targets):
            yield from (((*c, mistake), None) for c in accepted if len(c) <= 1)


def _run(
    key: LiveKey, runs: dict[Variant, list[tuple[Check, Mistake | None]]], writer: KeyWriter
) -> None:
    """One variant at a time, the smallest first, so that each needs one worker."""
    hanging: set[tuple[str, Edit]] = set()
    known: dict[tuple[Check, Variant], list[Outcome]] = {}
    idle: set[tuple[Check, Edit]] = set()  # alone, the edit changes nothing in this check
    for variant in sorted(runs, key=len):
        for check, probe in runs[variant]:
            if any((check.target, edit) in hanging for edit in variant):
                continue
            same = None if probe else known.get((check, _simplified(check, variant, idle)))
            outcomes = same or list(key.outcomes(check, variant, probe) or ())
            if not outcomes:
                continue
            # No diagnosis rests on a hang, and it is slow to repeat.
            if any(outcome.has_hung for outcome in outcomes):
                hanging.add((check.target, variant[-1]))
            writer.add_outcomes(check, variant, probe, outcomes)
            if probe is not None:
                writer.add_cases(check, probe, key.cases(check, probe))
                continue
            known[check, variant] = outcomes
            if len(variant) == 1 and _is_unchanged(outcomes, known.get((check, ()))):
                idle.add((check, variant[0]))
        key.rest()


def _simplified(check: Check, variant: Variant, idle: set[tuple[Check, Edit]]) -> Variant:
    """A variant that stands for this one. Without a mistake, marks rest on it, so none does."""
    if not variant or not isinstance(variant[-1], Mistake):
        return variant
    if check.style == "property" and (check, variant[-1]) in idle:
        return variant[-1:]
    return tuple(edit for edit in variant if (check, edit) not in idle)


def _is_unchanged(outcomes: list[Outcome], plain: list[Outcome] | None) -> bool:
    """`plain` is what the solution gives in a comparison. It passes a property."""
    if any(outcome.problem for outcome in outcomes):
        return False
    return plain is None or alike(outcomes, plain, Tolerance(0, 0))
