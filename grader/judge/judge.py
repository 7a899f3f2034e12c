"""Grading whole submissions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from grader.errors import GraderError, UsageError
from grader.intake.submission import Submission
from grader.judge.explaining.advice import advise
from grader.judge.explaining.evidence import illustrate
from grader.judge.explaining.explainer import Explainer
from grader.judge.explaining.hiding import conceal, show_lines_only
from grader.judge.explaining.reading import fairest_reading
from grader.judge.explaining.trials import Trials
from grader.judge.marking.rules import mark, new_item
from grader.judge.running.runner import Runner, describe_error
from grader.judge.running.store import Store
from grader.judge.running.substitutes import Subject
from grader.result import Evidence, Item, Result
from grader.rubric.assignment import Assignment
from grader.rubric.checks import Check
from grader.sandbox.protocol import Sandbox


class Judge:
    """Grades submissions one after another, and computes the expected values once.

    With a kit's `store` it is the students' self-check.
    """

    def __init__(
        self, assignment: Assignment, sandbox: Sandbox, store: Store | None = None
    ) -> None:
        self.assignment = assignment
        self.runner = Runner(assignment, sandbox, store)
        self.on_item: Callable[[Item], None] = lambda item: None  # told of each as it is marked

    def grade(
        self, submission: Submission, only: Sequence[str] = (), budget: float | None = None
    ) -> Result:
        """`only` names questions, functions or classes. `budget` replaces the assignment's."""
        assignment = self.assignment
        checks = select(assignment, only)
        asked = {check.question for check in checks}
        options = [q.option for q in assignment.questions if q.id in asked and q.option]
        result = Result(
            assignment=assignment.id,
            title=assignment.title,
            submission=submission.name,
            only=list(only),
            chosen=options[0] if options else None,
            notes=list(submission.notes),
            questions=[question for question in assignment.questions if question.id in asked],
        )
        items: dict[Check, Item] = {}
        try:
            with self.examine(submission, budget) as explainer:
                for check in _cheapest_first(checks):
                    items[check] = self.item(explainer, check)
                    self.on_item(items[check])
                result.items = [items[check] for check in checks]
                self._complete(result, explainer.trials)
        except GraderError as error:
            reason = describe_error(error)
            result.items = [items.get(c) or new_item(c, "grader_error", reason) for c in checks]
        return result.tally()

    @contextmanager
    def examine(self, submission: Submission, budget: float | None = None) -> Iterator[Explainer]:
        """Load the submission in a worker, ready to be tried on any check."""
        student = Subject.submission(submission.files)
        self.runner.budget.seconds = budget or self.assignment.budget
        self.runner.prepare(student)
        try:
            with np.errstate(all="ignore"):  # a student's numbers may overflow in a comparison
                yield Explainer(fairest_reading(Trials(self.runner, student)), submission)
        finally:
            self.runner.release()

    def item(self, explainer: Explainer, check: Check) -> Item:
        """Find the facts, apply the rules to them, and add what the report shows."""
        facts = explainer.facts(check)
        item = mark(facts)
        trial = explainer.trials.already_run(check)
        if trial and trial.table:
            item.figures = trial.table.outcomes[0].figures
            if item.evidence and facts.problem and check.weigh:
                show_lines_only(item, facts.problem)
            elif item.evidence and facts.problem and trial.failures:
                illustrate(item, explainer.trials, trial)
        conceal(item, facts, explainer.trials)
        item.evidence = item.evidence if item.evidence != Evidence() else None
        return item

    def close(self) -> None:
        self.runner.close()

    def _complete(self, result: Result, trials: Trials) -> None:
        _drop_repeated_figures(result.items)
        result.fix_first = _fix_first(result)
        result.isolation = self.runner.sandbox.isolation
        result.notes += trials.outline.notes
        result.notes += [each.note for each in self.runner.abandoned(trials.student) if each.note]
        definitions = trials.outline.definitions
        lost = {item.target for item in result.items if item.status != "passed"}
        result.listings = {
            target: definitions[target].listing
            for target in sorted(lost - set(trials.outline.absent))
            if target in definitions and any(i.lost for i in result.items if i.target == target)
        }
        result.advice = list(advise(trials, {item.target for item in result.items} - lost))


def select(assignment: Assignment, only: Sequence[str]) -> list[Check]:
    """A question also selects its parts: "2" takes in "2a" and "2.1", but not "21"."""

    def is_named(check: Check, name: str) -> bool:
        name = name.casefold()
        target, question = check.target.casefold(), check.question.casefold()
        is_part = question.startswith(name) and not question[len(name) :][:1].isdigit()
        return bool(name) and (is_part or name in (target, target.partition(".")[0]))

    for name in only:
        if not any(is_named(check, name) for check in assignment.checks):
            choices = [question.id for question in assignment.questions] + list(assignment.targets)
            raise UsageError(f"--only {name} names nothing here. Choose from {', '.join(choices)}.")
    return [c for c in assignment.checks if not only or any(is_named(c, name) for name in only)]


def _cheapest_first(checks: list[Check]) -> list[Check]:
    """So a slow function cannot use up the time of the others. Its own checks keep their order."""
    longest = {check.target: check.seconds for check in sorted(checks, key=lambda c: c.seconds)}
    return sorted(checks, key=lambda check: longest[check.target])


def _fix_first(result: Result) -> list[str]:
    """What others depend on comes first, then what costs most; what is not begun comes last."""
    counted = {question.id for question in result.questions if result.counts(question)}
    items = [item for item in result.items if item.question in counted]
    blamed = Counter(name for item in items for name in item.caused_by)

    def urgency(target: str) -> tuple[bool, int, bool, float]:
        lost = [item for item in items if item.target == target and item.lost]
        return (
            all(item.caused_by for item in lost),
            -blamed[target],
            all(item.status == "missing" for item in lost),
            sum(item.score - item.max_score for item in lost),
        )

    return sorted(dict.fromkeys(item.target for item in items if item.lost), key=urgency)


def _drop_repeated_figures(items: list[Item]) -> None:
    """Checks that share a run share its figures, which the first of them shows."""
    shown: set[int] = set()
    for item in items:
        new = {id(figure): figure for figure in item.figures if id(figure) not in shown}
        item.figures = list(new.values())
        shown.update(new)
