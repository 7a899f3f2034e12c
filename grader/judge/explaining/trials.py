"""The submission's table for each check, beside the solution's. No marks are given yet."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations

from msgspec import Struct

from grader.errors import GraderError
from grader.judge.running.runner import NOTHING, Runner, describe_error
from grader.judge.running.substitutes import SOLUTION, Replacing, Subject, digest_of
from grader.judge.running.table import Table
from grader.program import Outline
from grader.rubric.assignment import Assignment
from grader.rubric.checks import Check
from grader.rubric.edits import Variant
from grader.values.failure import Problem
from grader.values.forms import anything


class Trial(Struct, frozen=True, eq=False):
    """Its table is empty if the check could not be run."""

    check: Check  # in the form that the solution passes
    replacing: Replacing
    table: Table
    problems: list[Problem | None] = []
    expected: Table = Table()  # of a comparison, under `convention`
    convention: Variant = ()  # the accepted one that the student comes closest to

    @property
    def passed(self) -> bool:
        return bool(self.table) and not any(self.problems)

    @property
    def failures(self) -> list[int]:
        return [index for index, problem in enumerate(self.problems) if problem]

    @property
    def was_cut_short(self) -> bool:
        """The later cases were never run."""
        return any(fault.ends_worker for fault in self.table.faults)


def conventions(assignment: Assignment, *targets: str) -> Iterator[Variant]:
    """Every set of the conventions that the targets may follow, the solution's own first."""
    choices = [each for each in assignment.conventions if set(targets) & set(each.targets)]
    for size in range(len(choices) + 1):
        yield from combinations(choices, size)


def settled(runner: Runner, check: Check) -> tuple[Check, str]:
    """The check in a form that the solution passes, or else why that is the author's error."""
    table = runner.run(SOLUTION, check)
    failures = {
        index: problem
        for index, outcome in enumerate(table.outcomes)
        if (problem := outcome.problem) and not (problem.deferred and check.style == "property")
    }
    if list(failures) == [0] and check.is_rounded and check.recipe.is_random:
        return settled(runner, check.derive("unrounded", is_rounded=False))
    if (
        oddities := {problem.oddity for problem in failures.values() if problem.oddity}
        - check.allows
    ):
        allows = check.allows | oddities
        return settled(runner, check.derive(sorted(allows), allows=allows))
    reason = _why_unusable(runner.assignment, check, table, list(failures.values()))
    return check, table.error or (reason and f"This check could not be run: the reference {reason}")


def _why_unusable(
    assignment: Assignment, check: Check, table: Table, problems: list[Problem]
) -> str:
    if problems:
        return f"fails this check: {problems[0].message}"
    if check.style != "comparison" or not table:
        return ""
    values = (o.value.values() if type(o.value) is dict else [o.value] for o in table.outcomes)
    if all(len(outputs) and all(each is None for each in outputs) for outputs in values):
        return "gives only None, so there is nothing to compare."
    returns = assignment.targets[check.target].returns
    if any(form is anything for name, form in returns.items() if check.output in (None, name)):
        own = (step.reply.converted for step in table.steps if step.target == check.target)
        if converted := next(filter(None, own), None):
            return f"gives a {converted}, which arrives as bare numbers. Declare a form for it."
    return ""


class Trials:
    def __init__(self, runner: Runner, student: Subject) -> None:
        self.runner = runner
        self.student = student
        self.assignment = runner.assignment
        self.done: dict[tuple[Check, bytes], Trial] = {}

    @property
    def outline(self) -> Outline:
        return self.runner.outline(self.student)

    def of(self, check: Check, replacing: Replacing = NOTHING) -> Trial:
        slot = check, digest_of(replacing)
        if slot not in self.done:
            for helper in () if replacing else self.assignment.helpers_of(check.target):
                self.decisive(helper)  # one that hangs must be known before its caller runs
            self.done[slot] = self._try(check, replacing)
        return self.done[slot]

    def already_run(self, check: Check) -> Trial | None:
        return self.done.get((check, digest_of(NOTHING)))

    def of_target(self, target: str, style: str, replacing: Replacing = NOTHING) -> list[Trial]:
        """The trials that could be run, since a check that raises says nothing of the target."""
        checks = [c for c in self.assignment.checks if c.target == target and c.style == style]
        trials = () if self.absence(target) else (self.of(check, replacing) for check in checks)
        return [trial for trial in trials if trial.table]

    def decisive(self, target: str, replacing: Replacing = NOTHING) -> list[Trial]:
        """The trials that say whether the target is right: its comparisons, if it has any."""
        comparisons = self.of_target(target, "comparison", replacing)
        return comparisons or self.of_target(target, "property", replacing)

    def absence(self, target: str) -> str:
        """Why there is nothing to grade, if that is so."""
        absent = self.outline.absent
        reason = absent.get(target) or absent.get(target.partition(".")[0], "")
        return "" if reason and self._is_drawn_elsewhere(target) else reason

    @cached_property
    def _may_draw(self) -> bool:
        """Looking for figures imports matplotlib, which takes longer than most grading."""
        sources = (self.student.files or {}).values()
        return any(word in source for source in sources for word in (b"plot", b"pylab"))

    def _is_drawn_elsewhere(self, target: str) -> bool:
        """A check of an absent figure may find it in another function, and never ask for it."""
        if self.assignment.targets[target].kind != "figure" or not self._may_draw:
            return False
        checks = (c for c in self.assignment.checks if c.target == target and c.body)
        first = next(checks, None)
        steps = list(self.runner.run(self.student, first).steps) if first else []
        return any(s.reply.figures for s in steps) and all(s.target != target for s in steps)

    def uses(self, target: str) -> list[str]:
        definition = self.outline.definitions.get(target)
        return definition.uses if definition else []

    def reach(self, *targets: str) -> list[str]:
        """These targets, and the others that the student's code leads to from them."""
        reached = list(targets)
        for name in reached:  # grows as it goes
            onward = (each for each in self.uses(name) if each in self.assignment.targets)
            reached += [each for each in onward if each not in reached]
        return reached

    def classes_used(self, target: str) -> set[str]:
        """The other declared classes that the student's code leads to from the target."""
        targets = self.assignment.targets
        classes = {each.root for name, each in targets.items() if "." in name}
        reached = [targets[target].root]
        for root in reached:  # grows as it goes
            members = {root, *(name for name, each in targets.items() if each.root == root)}
            used = {name for member in members for name in self.uses(member)}
            reached += sorted(used.intersection({*targets, *classes}).difference(members, reached))
        return classes.intersection(reached[1:]) - {reached[0]}

    def is_faulty(self, target: str) -> bool:
        return bool(self.absence(target)) or not all(t.passed for t in self.decisive(target))

    def _try(self, original: Check, replacing: Replacing) -> Trial:
        runner, check, error = self.runner, original, ""
        finish = runner.start(self.student, check, replacing)
        if check.style != "property":  # the solution runs beside the student's code
            check, error = settled(runner, check)
        table = finish()
        if check.style == "property" and any(o.problem or o.swallowed for o in table.outcomes):
            check, error = settled(runner, check)
        if error:
            return Trial(check, replacing, Table(error=error))
        table = runner.run(self.student, check, replacing)  # stored, unless `settled` changed it
        try:
            return (
                self._closest(check, replacing, table) if table else Trial(check, replacing, table)
            )
        except GraderError as fault:
            return Trial(check, replacing, Table(error=describe_error(fault)))

    def _closest(self, check: Check, replacing: Replacing, table: Table) -> Trial:
        """The table beside the solution's, under the accepted convention that suits it best."""
        if check.style == "property":
            problems = [outcome.problem for outcome in table.outcomes]
            return Trial(check, replacing, table, self._with_swallowed(check, table, problems))

        def against(expected: Table, convention: Variant) -> Trial:
            problems = self._with_swallowed(
                check, table, table.differences(expected, check.tolerance)
            )
            return Trial(check, replacing, table, problems, expected, convention)

        best = against(self.runner.run(SOLUTION, check), ())
        for convention in conventions(self.assignment, check.target):
            if best.passed or all(outcome.problem for outcome in table.outcomes):
                break
            variant, first = Subject.solution(convention), best.failures[0]
            right = self.runner.outcome(variant, check, first) if convention else None
            if right and right.fault and right.fault.cause == "name" and len(convention) == 1:
                raise GraderError(f"the convention {convention[0].id} fails: {right.fault.message}")
            if right and not table.outcomes[first].differs_from(right, check.tolerance):
                expected = self.runner.run(variant, check)
                rivals = [best, against(expected, convention)] if expected else [best]
                best = min(rivals, key=lambda trial: len(trial.failures))
        return best

    def _with_swallowed(
        self, check: Check, table: Table, problems: list[Problem | None]
    ) -> list[Problem | None]:
        """An error that the check caught fails the case, unless the solution raises there too."""
        for index, outcome in enumerate(table.outcomes):
            if (fault := outcome.swallowed) and not problems[index]:
                right = self.runner.outcome(SOLUTION, check, index)
                if not (fault.may_be_refusal and right and right.swallowed):
                    problems[index] = Problem(fault.message, fault=fault)
        return problems
