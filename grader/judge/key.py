"""The answer key: each check's cases, and what the solution and its variants give on them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import Protocol, cast

from msgspec.structs import replace

from grader.errors import AssignmentError, GraderError
from grader.judge.observe import Outcome, launch
from grader.judge.proxies import Code
from grader.judge.session import Session, Setting
from grader.rubric.assignment import Assignment
from grader.rubric.checks import Check
from grader.rubric.recipes import Case, Recipe
from grader.rubric.variants import Mistake, Variant, edited
from grader.sandbox.protocol import Sandbox

REFERENCE_SLACK = 10  # times a check's limit: a slow machine must not become a grader error


class Key(Protocol):
    """Computed at grading (`LiveKey`); stored in the students' kit."""

    def cases(self, check: Check, probe: Mistake | None = None) -> list[Case]:
        """With a `probe`, the same cases as its `works_on` adapts them."""

    def outcomes(
        self, check: Check, variant: Variant, probe: Mistake | None = None
    ) -> list[Outcome] | None:
        """None if there is no such variant."""


def conventions(assignment: Assignment, *targets: str) -> Iterator[Variant]:
    """Every set of the conventions that the targets may follow, the reference's own first."""
    choices = [each for each in assignment.conventions if set(targets) & set(each.targets)]
    for size in range(len(choices) + 1):
        yield from combinations(choices, size)


class LiveKey:
    """Runs the staff's code in workers of its own, and remembers the results for a whole class."""

    def __init__(self, assignment: Assignment, sandbox: Sandbox, seed: str | None = None) -> None:
        self._assignment = assignment
        self._sandbox = sandbox
        self._seed = assignment.seed if seed is None else seed
        self._drawn: dict[Recipe, tuple[Iterator[Case], list[Case]]] = {}
        self._outcomes: dict[tuple[object, ...], list[Outcome] | None] = {}
        self._seconds: dict[Check, float] = {}
        self._sessions: dict[tuple[Variant, bool], Session] = {}

    def cases(self, check: Check, probe: Mistake | None = None) -> list[Case]:
        cases = self.drawn(check.recipe, check.cases)
        if probe is None or probe.works_on is None:
            return cases
        return [replace(case, args=probe.works_on(*case.args)) for case in cases]

    def drawn(self, recipe: Recipe, count: int) -> list[Case]:
        # Taken out while drawing, since a recipe that raises leaves a spent iterator.
        stream, cases = self._drawn.pop(recipe, (recipe.cases(self._seed, self.code), []))
        cases.extend(islice(stream, max(count - len(cases), 0)))
        self._drawn[recipe] = stream, cases
        return cases[:count]

    def outcomes(
        self, check: Check, variant: Variant, probe: Mistake | None = None
    ) -> list[Outcome] | None:
        return self.remembered(check, variant, probe, Setting(), ())

    def remembered(
        self,
        check: Check,
        variant: Variant,
        probe: Mistake | None,
        setting: Setting,
        label: tuple[str, ...],
    ) -> list[Outcome] | None:
        """`run` on the check's own cases, once for each `label`, which names the setting."""
        slot = (check, variant, probe, label)
        if slot not in self._outcomes:
            cases = self.cases(check, probe)
            self._outcomes[slot] = self.run(check, variant, cases, setting if label else None)
        return self._outcomes[slot]

    def run(
        self, check: Check, variant: Variant, cases: Sequence[Case], setting: Setting | None = None
    ) -> list[Outcome] | None:
        session = self._session(variant)
        if session is None:
            return None
        is_plain_reference = not variant and setting is None
        seconds = REFERENCE_SLACK * check.seconds
        if not is_plain_reference:  # it may well hang, which should not take long to find out
            seconds = min(check.seconds, 1 + 20 * self._seconds.get(check, check.seconds))
        before = session.worker.seconds_used
        with session.within(setting or Setting(memo=session.setting.memo)):
            outcomes = launch(session, check, cases, seconds, self.code)()
        if is_plain_reference:
            self._seconds.setdefault(check, session.worker.seconds_used - before)
            if problem := next((each.problem for each in outcomes if each.problem), None):
                raise GraderError(f"the reference fails this check: {problem.message}")
        return [Outcome(outcome.value, outcome.problem) for outcome in outcomes]

    def oracle(self) -> Session:
        """The solution, for recipes and checks to call. A failure in it is the grader's fault."""
        return cast(Session, self.oracle_with(()))  # with no edits, none can fail to fit

    def oracle_with(self, convention: Variant) -> Session | None:
        if session := self._session(convention, is_oracle=True):
            session.allow(self._assignment.budget)
            session.begin_case(0)
        return session

    def code(self) -> Code:
        return Code(self.oracle())

    def rest(self) -> None:
        """End the variants' workers, whose results stay remembered."""
        for slot in [slot for slot in self._sessions if slot[0]]:
            self._sessions.pop(slot).worker.close()

    def close(self) -> None:
        for session in self._sessions.values():
            session.worker.close()
        self._sessions = {}

    def _session(self, variant: Variant, *, is_oracle: bool = False) -> Session | None:
        """An oracle has a worker of its own, since it is called while the other is busy."""
        assignment, slot = self._assignment, (variant, is_oracle)
        if slot not in self._sessions:
            try:
                files = edited(assignment.solution, variant)
            except AssignmentError:  # edits that exclude each other; the audit tries each alone
                return None
            program = replace(assignment.program(files), rules=[], python2=False)
            worker = self._sandbox.start(program, assignment.megabytes)
            self._sessions[slot] = Session(assignment, worker, is_reference=is_oracle)
        return self._sessions[slot]
