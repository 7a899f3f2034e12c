"""The answer key: each check's cases, and what the solution and its variants give on them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations, islice
from typing import Any, Protocol

from msgspec.structs import replace

from grader.errors import AssignmentError, GraderError
from grader.judge.observe import Outcome, launch
from grader.judge.proxies import Code
from grader.judge.session import MakeStandIns, Session, Setting
from grader.judge.stand_ins import MadeUp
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
    ) -> Sequence[Outcome] | None:
        """None if there is no such variant."""


def conventions(assignment: Assignment, *targets: str) -> Iterator[Variant]:
    """Every set of the conventions that the targets may follow, the reference's own first."""
    choices = [each for each in assignment.conventions if set(targets) & set(each.targets)]
    for size in range(len(choices) + 1):
        yield from combinations(choices, size)


class LiveKey:
    """Runs the staff's code in workers of its own, and remembers the results for a whole class."""

    patience = 1.0  # seconds, at the least, before a variant counts as hanging

    def __init__(self, assignment: Assignment, sandbox: Sandbox, seed: str | None = None) -> None:
        self._assignment = assignment
        self._sandbox = sandbox
        self._seed = assignment.seed if seed is None else seed
        self._drawn: dict[Recipe, tuple[Iterator[Case], list[Case]]] = {}
        self._outcomes: dict[tuple[object, ...], Sequence[Outcome] | None] = {}
        self._sources: dict[Variant, dict[str, bytes] | None] = {}
        self._seconds: dict[Check, float] = {}
        self._sessions: dict[tuple[Variant, bool], Session] = {}

    def cases(self, check: Check, probe: Mistake | None = None) -> list[Case]:
        cases = self.drawn(check.recipe, check.cases)
        if probe is None or probe.works_on is None:
            return cases
        return [replace(case, args=probe.works_on(*case.args)) for case in cases]

    def prepare(self, checks: Sequence[Check]) -> None:
        """Start the reference and draw these checks' cases, such as while a sandbox warms up."""
        with suppress(Exception):  # the check that it concerns will meet it again, and report it
            self._session(())
            for check in checks:
                self.cases(check)

    def drawn(self, recipe: Recipe, count: int) -> list[Case]:
        # Taken out while drawing, since a recipe that raises leaves a spent iterator.
        stream, cases = self._drawn.pop(recipe, (recipe.cases(self._seed, self.code), []))
        cases.extend(islice(stream, max(count - len(cases), 0)))
        self._drawn[recipe] = stream, cases
        return cases[:count]

    def outcomes(
        self, check: Check, variant: Variant, probe: Mistake | None = None
    ) -> Sequence[Outcome] | None:
        slot = (check, variant, probe)
        if slot not in self._outcomes:
            self._outcomes[slot] = self.under(None, check, variant, self.cases(check, probe))
        return self._outcomes[slot]

    def on_stand_ins(
        self, check: Check, variant: Variant, names: tuple[str, ...]
    ) -> Sequence[Outcome] | None:
        """With made-up functions in place of the named helpers."""
        slot = (check, variant, names)
        if slot not in self._outcomes:
            made_up = MadeUp(names, self.oracle)
            self._outcomes[slot] = self.under(made_up, check, variant, self.cases(check))
        return self._outcomes[slot]

    def under(
        self, stand_ins: MakeStandIns | None, check: Check, variant: Variant, cases: Sequence[Case]
    ) -> Sequence[Outcome] | None:
        if self._source(variant) is None:
            return None
        self._session(variant)
        outcomes = _OnDemand(cases, partial(self._run, stand_ins, check, variant))
        return outcomes if variant or stand_ins else list(outcomes)

    def _run(
        self, stand_ins: MakeStandIns | None, check: Check, variant: Variant, cases: Sequence[Case]
    ) -> list[Outcome]:
        session = self._session(variant)
        is_plain_reference = not variant and stand_ins is None
        seconds = REFERENCE_SLACK * check.seconds
        if not is_plain_reference:  # it may well hang, which should not take long to find out
            usual = self._seconds.get(check, check.seconds)
            seconds = min(check.seconds, self.patience + 20 * usual)
        before = session.worker.seconds_used
        setting = Setting(stand_ins) if stand_ins else Setting(memo=session.setting.memo)
        with session.within(setting):
            outcomes = launch(session, check, cases, seconds, self.code)()
        if is_plain_reference:
            self._seconds.setdefault(check, session.worker.seconds_used - before)
            if problem := next((each.problem for each in outcomes if each.problem), None):
                raise GraderError(f"the reference fails this check: {problem.message}")
        return [Outcome(outcome.value, outcome.problem) for outcome in outcomes]

    def oracle(self) -> Session:
        """The solution, for recipes and checks to call. A failure in it is the grader's fault."""
        return self._ready(self._session((), is_oracle=True))

    def oracle_with(self, convention: Variant) -> Session | None:
        fits = self._source(convention) is not None
        return self._ready(self._session(convention, is_oracle=True)) if fits else None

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

    def _ready(self, oracle: Session) -> Session:
        oracle.allow(self._assignment.budget)
        oracle.begin_case(0)
        return oracle

    def _source(self, variant: Variant) -> dict[str, bytes] | None:
        """None for edits that exclude each other. The audit tries each alone."""
        if variant not in self._sources:
            try:
                self._sources[variant] = edited(self._assignment.solution, variant)
            except AssignmentError:
                self._sources[variant] = None
        return self._sources[variant]

    def _session(self, variant: Variant, *, is_oracle: bool = False) -> Session:
        """An oracle has a worker of its own, since it is called while the other is busy."""
        assignment, slot = self._assignment, (variant, is_oracle)
        if slot not in self._sessions:
            program = assignment.program(self._source(variant) or {})
            program = replace(program, rules=[], python2=False)
            worker = self._sandbox.start(program, assignment.megabytes)
            self._sessions[slot] = Session(assignment, worker, is_reference=is_oracle)
        return self._sessions[slot]


class _OnDemand(Sequence[Outcome]):
    """Indexing runs one case, which is enough to rule most variants out. Iterating runs all."""

    def __init__(
        self, cases: Sequence[Case], run: Callable[[Sequence[Case]], list[Outcome]]
    ) -> None:
        self._cases = cases
        self._run = run
        self._known: dict[int, Outcome] = {}

    def __len__(self) -> int:
        return len(self._cases)

    def __getitem__(self, index: Any) -> Any:
        if index not in self._known:
            [self._known[index]] = self._run([self._cases[index]])
        return self._known[index]

    def __iter__(self) -> Iterator[Outcome]:
        if unknown := [index for index in range(len(self)) if index not in self._known]:
            outcomes = self._run([self._cases[index] for index in unknown])
            self._known.update(zip(unknown, outcomes, strict=True))
        return (self._known[index] for index in range(len(self)))
