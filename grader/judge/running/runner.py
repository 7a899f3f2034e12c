"""`run(program, check, replacing) -> Table`. No other module knows if the solution is here."""

from __future__ import annotations

import platform
import traceback
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from types import MappingProxyType

import numpy as np
from msgspec.structs import replace

from grader.errors import GraderError
from grader.judge.running.observe import observe
from grader.judge.running.proxies import Code
from grader.judge.running.session import OutOfTime, Session, TimeLeft
from grader.judge.running.store import Key, Store
from grader.judge.running.substitutes import SOLUTION, Replacing, Subject, digest_of, stand_in
from grader.judge.running.table import Outcome, Table
from grader.languages.choosing import start_worker
from grader.program import Abandoned, Outline
from grader.rubric.assignment import Assignment
from grader.rubric.checks import Check
from grader.rubric.course import RUBRIC
from grader.rubric.edits import Misfit, edited
from grader.rubric.recipes import Case, Recipe
from grader.sandbox.protocol import Sandbox
from grader.values.compare import digest
from grader.values.failure import allowing

NOTHING: Replacing = MappingProxyType({})
SOLUTION_SLACK = 10  # times a check's limit: a slow machine must not become a grader error
_HELPING = b"helping"  # marks a worker that answers for another, in place of `replacing`
_SOLUTIONS_OWN = [(SOLUTION.digest, b""), (SOLUTION.digest, _HELPING)]


class Runner:
    """Runs what is not in its store. Given a kit's `store`, it has no solution to run."""

    patience = 1.0  # seconds, at the least, before a variant counts as hanging

    def __init__(
        self, assignment: Assignment, sandbox: Sandbox, store: Store | None = None
    ) -> None:
        self.assignment = assignment
        self.store = store or Store(
            digest(assignment.digest(), platform.python_version(), np.__version__)
        )
        self.megabytes = assignment.megabytes
        self.budget = TimeLeft(assignment.budget)
        self.pictures = True
        self.limit: Callable[[Check], float] = lambda check: check.seconds  # for a submission
        self._has_solution = store is None
        self.sandbox = sandbox
        self._drawn: dict[Recipe, tuple[Iterator[Case], list[Case]]] = {}
        self._sessions: dict[tuple[bytes, bytes], Session | None] = {}
        self._temporary: set[Key] = set()  # tables that are of no use to the next submission

    def run(self, program: Subject, check: Check, replacing: Replacing = NOTHING) -> Table:
        return self.start(program, check, replacing)()

    def start(
        self, program: Subject, check: Check, replacing: Replacing = NOTHING
    ) -> Callable[[], Table]:
        """`run` in two halves, so that two programs can work at once. Raises only `OutOfTime`."""
        key = self.key(program, check, replacing)
        if (stored := self.store.get(key)) is not None:
            return lambda: stored
        try:
            finish = self._begin(program, check, replacing)
        except OutOfTime:
            raise
        except Exception as error:
            finish = partial(Table, error=describe_error(error))

        def store() -> Table:
            try:
                with allowing(check.allows):
                    table = finish()
            except OutOfTime:
                raise
            except Exception as error:
                table = Table(error=describe_error(error))
            self.store.tables[key] = table
            subjects = [program, *(each.subject for each in replacing.values())]
            if table.error or any(each.is_submission for each in subjects):
                self._temporary.add(key)
            return table

        return store

    def outcome(
        self, program: Subject, check: Check, index: int, replacing: Replacing = NOTHING
    ) -> Outcome | None:
        """One case alone, which is enough to rule most variants of the solution out."""
        if (table := self.stored(program, check, replacing)) is None and check.cases > 1:
            alone = check.derive(index, inputs=(self.cases(check)[index],))
            table, index = self.run(program, alone, replacing), 0
        table = self.run(program, check, replacing) if table is None else table
        return table.outcomes[index] if table else None

    def stored(
        self, program: Subject, check: Check, replacing: Replacing = NOTHING
    ) -> Table | None:
        return self.store.get(self.key(program, check, replacing))

    def key(self, program: Subject | None, check: Check, replacing: Replacing = NOTHING) -> Key:
        return (
            self.store.setting,
            program.digest if program else b"",
            check.digest,
            digest_of(replacing),
        )

    def can_run(self, check: Check) -> bool:
        return self._has_solution or check.public

    def outline(self, program: Subject) -> Outline:
        """The outline is empty if the program is not at hand."""
        session = self._session(program)
        return session.worker.outline if session else Outline()

    def abandoned(self, program: Subject) -> list[Abandoned]:
        """Its top-level statements that have not run to their end, in the order of its files."""
        session = self._sessions.get((program.digest, b""))
        reports = session.worker.abandoned if session else {}
        return [reports[key] for key in sorted(reports)]

    def prepare(self, program: Subject, checks: Sequence[Check] = ()) -> None:
        """Start its worker and draw these checks' cases, without waiting for the worker."""
        with suppress(Exception):  # the check that it concerns will meet it again, and report it
            self._session(program)
            for check in checks:
                self.cases(check)

    def cases(self, check: Check) -> tuple[Case, ...]:
        if check.inputs:
            return check.inputs
        key = self.key(None, check)
        if (stored := self.store.get(key)) is not None:
            return stored.cases
        first = 0 if check.is_rounded else 1
        cases = self.draw(check.recipe, first + check.cases)[first:]
        if check.adapt:
            cases = [replace(case, args=check.adapt(*case.args)) for case in cases]
        if check.recipe.is_random:  # the rubric makes a fixed case itself, in a kit too
            self.store.tables[key] = Table(tuple(cases))
        return tuple(cases)

    def draw(self, recipe: Recipe, count: int) -> list[Case]:
        # Taken out while drawing, since a recipe that raises leaves a spent iterator.
        fresh = recipe.cases(self.assignment.seed, self.reference)
        stream, cases = self._drawn.pop(recipe, (fresh, []))
        cases.extend(islice(stream, max(count - len(cases), 0)))
        self._drawn[recipe] = stream, cases
        return cases[:count]

    def reference(self) -> Code:
        """The solution, for a recipe or a check to call."""
        if (session := self._helper(SOLUTION, self.assignment.budget)) is None:
            raise GraderError("this check needs the reference, so it runs only at grading")
        return Code(session)

    def close(self) -> None:
        self.release(kept=())

    def release(self, kept: Collection[tuple[bytes, bytes]] = _SOLUTIONS_OWN) -> None:
        """End the other workers, and forget the tables that a submission was part of."""
        for slot in [slot for slot in self._sessions if slot not in kept]:
            if session := self._sessions.pop(slot):
                session.worker.close()
        for key in self._temporary:
            del self.store.tables[key]
        self._temporary.clear()

    def _begin(self, program: Subject, check: Check, replacing: Replacing) -> Callable[[], Table]:
        helpers = {
            name: session
            for name, each in replacing.items()
            if (session := self._helper(each.subject, SOLUTION_SLACK * check.seconds))
        }
        is_at_hand = self.can_run(check) and len(helpers) == len(replacing)
        if not is_at_hand or (session := self._session(program, digest_of(replacing))) is None:
            return lambda: Table()
        session.delegates = helpers if program.is_submission else {}
        session.stand_ins = {
            name: stand_in(each, helpers[name])
            for name, each in replacing.items()
            if each.is_inside
        }
        cases = self.cases(check)
        seconds_before, helped_before = session.worker.seconds_used, session.times_helped
        cpu_before = session.worker.cpu_seconds
        session.allow(self._seconds(program, check, replacing))
        if check.target not in session.tried:  # it may be slow only on another check's input
            session.stopped.pop(check.target, None)
        session.tried.add(check.target)
        stopped = session.stopped
        if not program.is_submission or check.inputs or check.adapt or check.style == "speed":
            session.stopped = dict(stopped)  # a hang here must not stop the target elsewhere
        finish = observe(session, check, cases, self.reference)

        def table() -> Table:
            try:
                outcomes = tuple(finish())
            finally:
                session.stopped = stopped
            uncalled = _uncalled(check, outcomes) if self.assignment.rules else None
            seconds = session.worker.seconds_used - seconds_before
            cpu = session.worker.cpu_seconds - cpu_before
            was_helped, changed = session.times_helped > helped_before, _changed(outcomes)
            return Table(cases, outcomes, seconds, uncalled, was_helped, "", changed, cpu)

        return table

    def _seconds(self, program: Subject, check: Check, replacing: Replacing) -> float:
        if program.is_submission:
            return check.seconds if replacing else self.limit(check)
        if not (program.edits or replacing or check.inputs):
            return SOLUTION_SLACK * check.seconds
        # A variant may well hang, which should not take long to find out.
        plain = self.stored(SOLUTION, check.original)
        if not plain or replacing or check.style != "comparison":
            return check.seconds
        return min(check.seconds, self.patience + check.spread * plain.seconds)

    def _helper(self, program: Subject, seconds: float) -> Session | None:
        """A helper has a worker of its own, since it is called while the other is busy."""
        if session := self._session(program, _HELPING):
            session.is_oracle, session.stopped = not program.is_submission, {}
            session.allow(seconds)
            session.begin_case(0)
        return session

    def _session(self, program: Subject, purpose: bytes = b"") -> Session | None:
        """A worker serves one purpose, so one that saw the solution's answers serves no other."""
        slot, assignment = (program.digest, purpose), self.assignment
        if slot in self._sessions:
            return self._sessions[slot]
        session = None
        if program.files is not None:
            work = assignment.program(program.files)
            work.prefers_python2 = program.prefers_python2
            if first := self._sessions.get((program.digest, b"")):
                work.setbacks = first.worker.setbacks
            worker = start_worker(assignment, self.sandbox, work, self.megabytes)
            session = Session(assignment, worker, self.budget)
            session.pictures = self.pictures and not purpose
        elif self._has_solution:
            with suppress(Misfit):  # each edit fits alone, so these exclude each other
                staff = assignment.program(edited(assignment.solution, program.edits))
                rules = [] if program.edits else staff.rules
                staff = replace(staff, rules=rules, python2=False, whole=not program.edits)
                worker = self.sandbox.start(staff, self.megabytes)
                session = Session(assignment, worker, TimeLeft())
        self._sessions[slot] = session
        return session


def _changed(outcomes: Sequence[Outcome]) -> frozenset[tuple[str, int]]:
    steps = (step for each in outcomes for step in each.steps if step.call.action != "drive")
    return frozenset((step.target, place) for step in steps for place in step.reply.changed)


def _uncalled(check: Check, outcomes: Sequence[Outcome]) -> tuple[str, ...] | None:
    root = check.target.partition(".")[0]
    steps = (step for each in outcomes if not each.fault for step in each.steps)
    lists = [
        s.reply.uncalled for s in steps if s.call.required and s.target.partition(".")[0] == root
    ]
    return tuple(set(lists[0]).intersection(*lists)) if lists else None


def describe_error(error: Exception) -> str:
    """What to say of the grader's own fault, with the line of the rubric that met it."""
    reason = str(error) if isinstance(error, GraderError) else f"{type(error).__name__}: {error}"
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if Path(frame.filename).name == RUBRIC]
    where = f" ({RUBRIC}, line {lines[-1]})" if lines else ""
    return f"This check could not be run{where}: {reason}"
