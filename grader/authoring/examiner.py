"""The audit's experiments. Each grades some version of the solution, and returns what is amiss."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from grader.authoring import reach, stubs
from grader.authoring.mutants import Mutant
from grader.intake.submission import Submission
from grader.judge import Judge
from grader.judge.judge import select
from grader.judge.key import LiveKey
from grader.judge.marker import our_fault
from grader.judge.proxies import digest
from grader.result import Item
from grader.rubric.assignment import Target
from grader.rubric.checks import Check
from grader.rubric.recipes import Recipe
from grader.rubric.variants import edited

CLOSE_TO_LIMIT = 1 / 3
JUNK = {
    "NaN": 'float("nan")',
    "an empty array": '__import__("numpy").array([])',
    "zero": "0.0",
    "None": "None",
}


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
        self._seconds: dict[Check, float] = {}

    def right(self, files: dict[str, bytes]) -> tuple[list[str], list[str]]:
        """Faults, and warnings of close time limits. `files` replace the solution's."""
        submission = Submission("right", {**self._assignment.solution, **files})
        faults, warnings = [], []
        with self._judge.examine(submission) as trials:
            trials.student.pictures = False
            for item in self._judge.mark(trials, self._checks):
                if item.status != "passed" or item.caused_by:
                    faults.append(_describe(item))
            for trial in trials.done():
                if trial.seconds > CLOSE_TO_LIMIT * trial.check.seconds:
                    used = f"{trial.seconds:.1f} s of its {trial.check.seconds:g} s"
                    warnings.append(f"{trial.check.id} takes {used}")
        return faults, warnings

    def convention(self, index: int) -> list[str]:
        files = edited(self._assignment.solution, [self._assignment.conventions[index]])
        items = self._grade(files, reach.changed(self._assignment, files))
        return [_describe(item) for item in items if item.status != "passed"]

    def template(self, junk: str | None) -> list[str]:
        """Neither the stubs, nor functions that return `junk`, earn anything."""

        def filler(target: Target) -> str:
            return "return " + ", ".join([JUNK[junk or ""]] * len(target.returns))

        items = self._grade(stubs.generate(self._assignment, filler if junk else None))
        return [_describe(item) for item in items if item.score or item.status == "grader_error"]

    def mistake(self, index: int) -> list[str]:
        """It loses marks in its own targets only, and is named there."""
        mistake = self._assignment.mistakes[index]
        files = edited(self._assignment.solution, [mistake])
        changed = reach.changed(self._assignment, files) | set(mistake.targets)
        # Its cost may lie in a check of the same target that `--only` leaves out.
        targets = {check.target for check in self._checks}
        items = self._grade(
            files, changed, [c for c in self._assignment.checks if c.target in targets]
        )
        payers = list(dict.fromkeys(map(mistake.charged_in, mistake.targets)))
        return list(self._misjudged(mistake.name, payers, items))

    def unrepeatable(self) -> list[str]:
        """The recipes that give other cases for the same seed, so that marks would vary."""
        key = self._judge.key
        assert isinstance(key, LiveKey)
        seed, reference = self._assignment.seed, key.code
        recipes = dict.fromkeys(check.recipe for check in self._checks)

        def drawn(recipe: Recipe) -> bytes:
            return digest([case.args for case in islice(recipe.cases(seed, reference), 2)])

        return [
            f"{recipe.name} does not: draw its numbers from its parameter `rng`"
            for recipe in recipes
            if drawn(recipe) != drawn(recipe)
        ]

    def fate(self, mutant: Mutant) -> Fate:
        files = {**self._assignment.solution, mutant.file: mutant.source.encode()}
        targets = reach.affected(self._assignment, {mutant.definition})
        checks = [c for name in targets for c in self._checks if c.target == name and not c.rule]
        with self._judge.examine(Submission("mutant", files)) as trials:
            trials.student.pictures = False
            # Many mutants never converge, and the reference shows how long is worth waiting.
            trials.limit = lambda check: min(check.seconds, 0.3 + 10 * self._time(check))
            for check in (check for check in checks if check.points):
                try:
                    if not trials.of(check).passed:
                        return Fate(caught=True)
                except Exception as error:
                    return Fate(fault=_describe(our_fault(check, error)))
            own = [t for t in trials.done() if t.convention]
            return Fate(convention=own[0].convention[0].id if own else "")

    def _time(self, check: Check) -> float:
        """What the check takes alone, with nothing shared from another."""
        if check not in self._seconds:
            with self._judge.examine(Submission("solution", self._assignment.solution)) as trials:
                trials.student.pictures = False
                self._seconds[check] = trials.of(check).seconds
        return self._seconds[check]

    def _grade(
        self,
        files: dict[str, bytes],
        changed: set[str] | None = None,
        checks: list[Check] | None = None,
    ) -> list[Item]:
        checks = checks or self._checks
        if changed is not None:
            targets = reach.affected(self._assignment, changed)
            checks = [check for check in checks if check.target in targets]
        with self._judge.examine(Submission("audit", files)) as trials:
            trials.student.pictures = False
            return self._judge.mark(trials, checks)

    def _misjudged(self, name: str, targets: Sequence[str], items: list[Item]) -> Iterator[str]:
        wrong = [item for item in items if item.status != "passed" and item.max_score]
        for item in wrong:
            if item.target not in targets or item.status == "grader_error":
                yield f"it also costs {_describe(item)}{self._remedy(item, targets[0])}"
        for target in (name for name in targets if any(item.target == name for item in items)):
            own = [item for item in wrong if item.target == target]
            if not own:
                yield f"{target} loses nothing"
            elif not any(item.mistake == name for item in own):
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
        if any(check.id == item.id and check.needs_reference for check in self._checks):
            return "\n  Check it against the student's own results, not against `reference`."
        return ""


def _describe(item: Item) -> str:
    diagnosis = f" [diagnosed as {item.mistake}]" if item.mistake else ""
    cause = f" [blamed on {', '.join(item.caused_by)}]" if item.caused_by else ""
    return f"{item.id}: {item.status}. {item.message}{diagnosis}{cause}".strip()
