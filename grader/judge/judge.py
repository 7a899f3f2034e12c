"""Grading whole submissions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager

from grader.errors import GraderError, UsageError
from grader.intake.submission import Submission
from grader.judge.advice import advise
from grader.judge.key import Key, LiveKey
from grader.judge.marker import Marker, our_fault
from grader.judge.runtimes import start_worker
from grader.judge.session import Session
from grader.judge.trials import Trials
from grader.result import WAITING, Item, Result
from grader.rubric.assignment import Assignment
from grader.rubric.checks import Check
from grader.sandbox.protocol import Sandbox


class Judge:
    """Grades submissions one after another, and computes the expected values once.

    With a stored `key` it is the students' self-check, which runs the public checks only.
    """

    def __init__(self, assignment: Assignment, sandbox: Sandbox, key: Key | None = None) -> None:
        self.assignment = assignment
        self.key = key or LiveKey(assignment, sandbox)
        self.on_item: Callable[[Item], None] = lambda item: None  # told of each as it is marked
        self._sandbox = sandbox
        self._live = self.key if isinstance(self.key, LiveKey) else None
        self._runnable = [check for check in assignment.checks if self._live or check.public]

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
            self_check=self._live is None,
            notes=list(submission.notes),
            questions=[question for question in assignment.questions if question.id in asked],
        )
        try:
            with self.examine(submission, budget) as trials:
                result.items = self.mark(trials, checks, has_write_up=submission.has_write_up)
                self._complete(result, trials)
        except GraderError as error:
            result.items += [our_fault(check, error) for check in checks[len(result.items) :]]
        return result.tally()

    @contextmanager
    def examine(self, submission: Submission, budget: float | None = None) -> Iterator[Trials]:
        """Load the submission in a worker, ready to be tried on any check."""
        assignment = self.assignment
        with closing(start_worker(assignment, self._sandbox, submission.files)) as worker:
            student = Session(assignment, worker, pictures=True, budget=budget or assignment.budget)
            try:
                yield Trials(student, self.key, self._runnable)
            finally:
                if self._live is not None:
                    self._live.rest()

    def close(self) -> None:
        if self._live is not None:
            self._live.close()

    def mark(
        self, trials: Trials, checks: list[Check], *, has_write_up: bool = False
    ) -> list[Item]:
        marker = Marker(trials, has_write_up=has_write_up)
        items = []
        for check in checks:
            items.append(marker.item(check, can_run=check in self._runnable))
            self.on_item(items[-1])
        return items

    def _complete(self, result: Result, trials: Trials) -> None:
        _drop_repeated_figures(result.items)
        result.fix_first = _fix_first(result)
        result.isolation = self._sandbox.isolation
        result.notes += trials.outline.notes
        definitions = trials.outline.definitions
        lost = {item.target for item in result.items if item.status != "passed"}
        result.listings = {
            target: definitions[target].listing
            for target in sorted(lost - set(trials.outline.absent))
            if target in definitions and any(_lost(i) for i in result.items if i.target == target)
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


def _lost(item: Item) -> bool:
    return item.score < item.max_score and item.status not in WAITING


def _fix_first(result: Result) -> list[str]:
    """What others depend on comes first, then what costs most; what is not begun comes last."""
    counted = {question.id for question in result.questions if result.counts(question)}
    items = [item for item in result.items if item.question in counted]
    blamed = Counter(name for item in items for name in item.caused_by)

    def urgency(target: str) -> tuple[bool, int, bool, float]:
        lost = [item for item in items if item.target == target and _lost(item)]
        return (
            all(item.caused_by for item in lost),
            -blamed[target],
            all(item.status == "missing" for item in lost),
            sum(item.score - item.max_score for item in lost),
        )

    return sorted(dict.fromkeys(item.target for item in items if _lost(item)), key=urgency)


def _drop_repeated_figures(items: list[Item]) -> None:
    """Checks that share a run share its figures, which the first of them shows."""
    shown: set[int] = set()
    for item in items:
        new = {id(figure): figure for figure in item.figures if id(figure) not in shown}
        item.figures = list(new.values())
        shown.update(new)
