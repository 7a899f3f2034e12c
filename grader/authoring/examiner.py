"""The audit's experiments. Each grades some version of the solution, and returns what is amiss."""

from __future__ import annotations

import ast
import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from grader.authoring import nonsense, reach
from grader.authoring.mutants import Mutant
from grader.intake.submission import Submission
from grader.judge import Judge
from grader.judge.explaining.explainer import Explainer
from grader.judge.explaining.speed import GRACE, timed
from grader.judge.judge import select
from grader.judge.marking.rules import mark, new_item
from grader.judge.running.runner import Runner
from grader.judge.running.substitutes import SOLUTION
from grader.judge.running.table import Outcome
from grader.languages.choosing import stubs
from grader.result import Item
from grader.rubric.checks import Check
from grader.rubric.edits import Edit, Misfit, edited
from grader.rubric.fragments import named
from grader.rubric.recipes import Recipe
from grader.rubric.targets import Target
from grader.values.compare import digest
from grader.values.forms import anything, handle
from grader.values.kinds import size_of

CLOSE_TO_LIMIT = 1 / 3
JUNK = {
    "NaN": 'float("nan")',
    "an empty array": '__import__("numpy").array([])',
    "zero": "0.0",
    "None": "None",
    "an undefined name": "undefined_name",
}
NONSENSE = {"numbers that follow only the sizes": "by_size", "random numbers": "at_random"}


class Fate(NamedTuple):
    """What became of a mutant."""

    caught: bool = False
    convention: str = ""  # it passes by following this
    fault: str = ""  # a check raised, as it would on a student's wrong code


class Examiner:
    def __init__(self, judge: Judge, only: Sequence[str]) -> None:
        self._judge = judge
        self._assignment = judge.assignment
        self._checks = [check for check in select(judge.assignment, only) if check.target]
        self._runner = judge.runner
        self._runner.pictures = False
        self._graded: dict[str, list[Item]] = {}
        self._seconds: dict[Check, float] = {}

    def right(self, files: dict[str, bytes]) -> tuple[list[str], list[str]]:
        """Faults, and warnings of close time limits. `files` replace the solution's."""
        with self._examine(
            self._assignment.solution | files, self._assignment.targets
        ) as explainer:
            items = [mark(explainer.facts(check)) for check in self._checks]
        times = {check: trial.table.seconds for (check, _), trial in explainer.trials.done.items()}
        return [_describe(item) for item in items if item.status != "passed" or item.caused_by], [
            f"{check.id} takes {seconds:.1f} s of its {check.seconds:g} s"
            for check, seconds in times.items()
            if seconds > CLOSE_TO_LIMIT * check.seconds
        ]

    def convention(self, index: int) -> list[str]:
        items = self._with(self._assignment.conventions[index])
        return [_describe(item) for item in items if item.status != "passed"]

    def template(self, junk: str | None) -> list[str]:
        """Neither the stubs, nor functions that return `junk`, earn anything."""

        def filler(target: Target) -> str:
            return "return " + ", ".join([JUNK[junk or ""]] * len(target.returns))

        items = self._grade(stubs(self._assignment, filler if junk else None), self._checks)
        return [_describe(item) for item in items if item.score or item.status == "grader_error"]

    def nonsense(self, decorator: str) -> list[str]:
        """Law 5: it earns nothing, nor do the typed numbers that the solution works out with it."""
        targets, files = self._assignment.targets, {}
        garbled = {
            name
            for name, target in targets.items()
            if not (target.is_value or {anything, handle}.intersection(target.returns.values()))
        }
        # Whatever its form, a result that is compared as it stands is data.
        direct = [
            check
            for check in self._checks
            if check.style == "comparison" and not (check.body or check.is_of_value)
            if any(map(_has_numbers, self._runner.run(SOLUTION, check).outcomes))
        ]
        changed = garbled.union(check.target for check in direct)
        for file, source in self._assignment.solution.items():
            tree = ast.parse(source)
            for name, node in named(tree):
                if name in changed and isinstance(node, ast.FunctionDef):
                    node.decorator_list.append(ast.Name(f"__import__('_nonsense').{decorator}"))
            files[file] = ast.unparse(tree).encode()
        files["_nonsense.py"] = Path(nonsense.__file__).read_bytes()

        def rests_on_nonsense(check: Check) -> bool:
            steps = (
                self._runner.run(SOLUTION, check).steps if targets[check.target].is_value else ()
            )
            return not garbled.isdisjoint({check.target, *(step.target for step in steps)})

        items = self._grade(files, [c for c in self._checks if c in direct or rests_on_nonsense(c)])
        return [_describe(item) for item in items if item.score or item.status == "grader_error"]

    def mistake(self, index: int) -> list[str]:
        """Law 4: it loses marks in one of its own targets, and is named there."""
        mistake = self._assignment.mistakes[index]
        if mistake.credit is None:
            items = self._with(mistake)
            is_named = any(item.mistake == mistake.name for item in items)
            return [_describe(i) for i in items if i.lost] + ["it is not named"] * (not is_named)
        # An answer that the solution works out cannot be had from code that only raises.
        items = [
            i
            for i in self._with(mistake)
            if not (mistake.works_on and i.status == "pending" and i.kind == "answer")
        ]
        return list(self._misjudged(mistake.name, mistake.targets, items))

    def pair(self, first: Edit, second: Edit) -> list[str]:
        """Law 2: two mistakes lose at least what each loses alone, unless they cancel."""
        try:
            both = {item.id: item for item in self._with(first, second)}
        except Misfit:
            return []
        compared = {check.id for check in self._assignment.checks if check.style == "comparison"}
        faults = []
        for edit, other in ((first, second), (second, first)):
            alone = self._with(edit)
            risen = [both[item.id] for item in alone if both[item.id].score > item.score]
            gain = _shortfall(alone) - _shortfall(both.values())
            # They cancel if the values are right again, or are those of another mistake alone.
            cancels = any(item.id in compared and not item.caused_by for item in risen)
            overrides = set(edit.targets) & set(other.targets)
            if (
                gain > 1e-6
                and not cancels
                and not (overrides and _shortfall(both.values()) >= _shortfall(self._with(other)))
            ):
                faults += [
                    f"adding {other.id} gains {gain:g}, in {_describe(item)}" for item in risen
                ]
        return faults

    def unrepeatable(self) -> list[str]:
        """The recipes that give other cases for the same seed, so that marks would vary."""
        seed, reference = self._assignment.seed, self._runner.reference
        recipes = dict.fromkeys(check.recipe for check in self._checks)

        def drawn(recipe: Recipe) -> bytes:
            return digest([case.args for case in islice(recipe.cases(seed, reference), 2)])

        return [
            f"{recipe.name} does not: draw its numbers from its parameter `rng`"
            for recipe in recipes
            if drawn(recipe) != drawn(recipe)
        ]

    def too_quick(self) -> list[str]:
        """The checks of speed in which the clock's grace is most of the allowance."""
        with self._examine(self._assignment.solution, self._assignment.targets) as explainer:
            trials = [explainer.trials.of(c) for c in self._checks if c.style == "speed"]
            timings = [timed(explainer.trials, trial) for trial in trials]
        return [
            f"{each.trial.check.id} takes {1000 * each.solution_seconds:.1f} ms"
            for each in timings
            if each.allowed < 2 * GRACE
        ]

    def fate(self, mutant: Mutant) -> Fate:
        files = {**self._assignment.solution, mutant.file: mutant.source.encode()}
        targets = reach.affected(self._assignment, {mutant.definition})
        checks = [c for name in targets for c in self._checks if c.target == name and not c.rule]
        # A check may call another target, as that of a backward pass calls the forward pass.
        checks += [c for c in self._checks if c not in checks and self._calls(c) & set(targets)]
        with self._examine(files, ()) as explainer:
            convention = ""
            for check in (check for check in checks if check.points):
                trial = explainer.trials.of(check)
                if trial.table.error:
                    return Fate(fault=_describe(new_item(check, "grader_error", trial.table.error)))
                if not trial.passed:
                    return Fate(caught=True)
                convention = convention or "".join(each.id for each in trial.convention[:1])
            return Fate(convention=convention)

    def _calls(self, check: Check) -> set[str]:
        steps = self._runner.run(SOLUTION, check).steps if check.body else ()
        return {name for step in steps for name in step.names}

    def _examine(
        self, files: dict[str, bytes], patient: Collection[str]
    ) -> AbstractContextManager[Explainer]:
        """Much wrong code never converges, so only the `patient` targets get their whole time."""

        def limit(check: Check) -> float:
            is_patient = check.target in patient or check.inputs
            return min(check.seconds, math.inf if is_patient else 0.3 + 10 * self._time(check))

        self._runner.limit = limit
        return self._judge.examine(Submission("audit", files))

    def _time(self, check: Check) -> float:
        """What the check takes in a worker of its own, with nothing shared from another."""
        if check not in self._seconds:
            with closing(Runner(self._assignment, self._runner.sandbox)) as fresh:
                self._seconds[check] = fresh.run(
                    SOLUTION, check.derive("timed", inputs=self._runner.cases(check))
                ).seconds
        return self._seconds[check]

    def _with(self, *edits: Edit) -> list[Item]:
        """The items that these edits can affect, whichever question `--only` names."""
        label = " ".join(edit.id for edit in edits)
        if label not in self._graded:
            files = edited(self._assignment.solution, edits)
            changed = reach.changed(self._assignment, files).union(*(e.targets for e in edits))
            targets = {check.target for check in self._checks}
            affected = targets.intersection(reach.affected(self._assignment, changed))
            self._graded[label] = self._grade(
                files, [c for c in self._assignment.checks if c.target in affected], changed
            )
        return self._graded[label]

    def _grade(
        self, files: dict[str, bytes], checks: list[Check], patient: Collection[str] = ()
    ) -> list[Item]:
        with self._examine(files, patient) as explainer:
            return [mark(explainer.facts(check)) for check in checks]

    def _misjudged(self, name: str, targets: Sequence[str], items: list[Item]) -> Iterator[str]:
        wrong = [item for item in items if item.status != "passed" and item.max_score]
        payer = next((item.target for item in wrong if item.target in targets), None)
        for item in wrong:
            if item.target != payer or item.status == "grader_error":
                yield f"it also costs {_describe(item)}{self._remedy(item, targets[0])}"
        if payer is None and any(item.target in targets for item in items):
            yield f"{targets[0]} loses nothing"
        if own := [item for item in wrong if item.target == payer]:
            if not any(item.mistake == name for item in own):
                yield f"it is not named in {_describe(own[0])}"
            elif rival := next((i for i in own if i.mistake not in (name, None)), None):
                yield f"it is misnamed in {_describe(rival)}"

    def _remedy(self, item: Item, cause: str) -> str:
        """What keeps a mistake in `cause` from costing this item too."""
        if item.status == "grader_error":
            return ""
        if "." in cause:
            return f"\n  List {item.target} among the mistake's targets."
        if cause not in self._assignment.helpers_of(item.target):
            return f"\n  If {item.target} calls {cause}, say so in its `uses`."
        return ""


def _has_numbers(outcome: Outcome) -> bool:
    values = (outcome.value or {}).values()
    return bool(values) and all(isinstance(each, float) or size_of(each) for each in values)


def _shortfall(items: Iterable[Item]) -> float:
    return sum(item.max_score - item.score for item in items)


def _describe(item: Item) -> str:
    diagnosis = f" [diagnosed as {item.mistake}]" if item.mistake else ""
    cause = f" [blamed on {', '.join(item.caused_by)}]" if item.caused_by else ""
    return f"{item.id}: {item.status}. {item.message}{diagnosis}{cause}".strip()
