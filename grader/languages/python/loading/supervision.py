"""Runs one top-level statement at a time, stops one that takes too long, and reports on them."""

from __future__ import annotations

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from time import process_time
from types import FrameType
from typing import Any

from grader.languages.python.loading import syntax
from grader.languages.python.loading.faults import Unavailable, chain, explain
from grader.languages.python.loading.gaps import Gap, Plan
from grader.languages.python.loading.source import Source
from grader.languages.python.loading.statements import Statement
from grader.program import Abandoned, Fault, Program, StatementKey

#: A statement's CPU seconds, by how many the program's top-level code has had in all.
ALLOWANCES = [(2.0, 0.25), (5.0, 0.1), (float("inf"), 0.02)]
MOST_FATAL = 4
TOO_SLOW = "the time for top-level code did not allow it"
WAITS = "it needs a value from a statement that was abandoned"
_TICK = 0.01
_QUOTED = 60  # characters of a statement, in a note


class Host:
    """What surrounds the loader. A worker overrides these."""

    def loading(self) -> AbstractContextManager[None]:
        """Is entered while files are run, so that they disturb no call that is under way."""
        return nullcontext()

    def end_cell(self) -> None:
        pass

    def running(self, statement: StatementKey | None) -> None:
        """This statement runs from now on, or else none that is free of the check's time."""

    def abandoned(self, report: Abandoned) -> None:
        pass


class Interrupted(BaseException):
    """Ends a statement for now. Most handlers let it pass, as they do Ctrl-C."""


class Attempt:
    """One run of one statement."""

    def __init__(self, key: StatementKey, is_patient: bool) -> None:
        self.key = key
        self.is_patient = is_patient
        self.seconds = 0.0
        self.is_slow = False
        self.awaited: list[Plan] = []  # for the names that it asked for, which have no value yet


class Supervisor:
    def __init__(self, program: Program, host: Host, is_own: Callable[[str], bool]) -> None:
        """`is_own` tells the file names in the program's code objects."""
        self.host = host
        self.slow = set(program.setbacks.slow)
        self.attempts: list[Attempt] = []  # the innermost is last
        fatal = program.setbacks.fatal
        self._last_fatal = dict(sorted(fatal)) if len(fatal) >= MOST_FATAL else {}
        self._is_own = is_own
        own = ([p for p in hang if is_own(p[0])] for hang in program.setbacks.hangs)
        self._hangs = [places[0] for places in own if places]
        self._is_timed = not program.whole and hasattr(signal, "setitimer")
        self._reported: dict[StatementKey, str] = {}
        self._slow_statements: set[Statement] = set()
        self._errors: dict[int, BaseException] = {}
        self._spent = 0.0
        self._last_tick = 0.0

    def attempt(
        self, source: Source, statement: Statement, run: Callable[[], None], *, is_patient: bool
    ) -> Gap | None:
        """Run the statement. If it does not finish, report that, and give the gap it leaves."""
        attempt, error = Attempt((source.filename, statement.position), is_patient), None
        attempt.is_slow = not is_patient and self._is_likely_slow(attempt.key, statement)
        try:
            if not attempt.is_slow:
                with self._supervising(attempt, statement):
                    run()
        except Interrupted:
            pass
        except BaseException as raised:
            error = raised
        if isinstance(error, MemoryError) and not is_patient:
            attempt.is_slow, error = True, None  # its names are withheld, which frees the memory
        if attempt.is_slow:
            self.slow.add(attempt.key)
            self._slow_statements.add(statement)
        if attempt.is_slow or attempt.awaited:
            self._report(source, statement, TOO_SLOW if attempt.is_slow else WAITS)
            needs_time = attempt.is_slow or any(plan.patient for plan in attempt.awaited)
            own = Plan(frozenset([statement])) if needs_time else Plan()
            return Gap(statement, own.joined(*attempt.awaited))
        if error and statement.node.lineno not in source.errors:  # the outline lists those
            is_passed_on = any(id(each) in self._errors for each in chain(error))
            self._errors[id(error)] = error
            self._report(source, statement, WAITS if is_passed_on else explain(error))
        elif self._reported.setdefault(attempt.key, ""):
            self._report(source, statement, "")
        return None if error is None else Gap(statement, Plan(), error, error.__traceback__)

    def _is_likely_slow(self, key: StatementKey, statement: Statement) -> bool:
        """Once a few statements have each cost a worker, the rest of their files takes no risks."""
        is_past = key[1] > self._last_fatal.get(key[0], key[1])
        is_safe = isinstance(statement.node, (*syntax.DEFINITIONS, *syntax.IMPORTS))
        return key in self.slow or (is_past and not (is_safe or statement.is_instant))

    def is_slow(self, statement: Statement) -> bool:
        return statement in self._slow_statements

    def refuse_if_hopeless(self, source: Source, statement: Statement, reach: set[str]) -> None:
        """Raise if the statement, or a function within its `reach`, has run out of time before."""
        lines = range(syntax.first_line(statement.node), (statement.node.end_lineno or 0) + 1)
        for file, line, function in self._hangs:
            if function in reach:
                reason = f"It calls `{function}`, which does not finish."
            elif function == "<module>" and file == source.filename and line in lines:
                reason = "It needs top-level code that does not finish."
            else:
                continue
            raise Unavailable(Fault("timeout", reason, [source.frame(lines[0])]))

    def _report(self, source: Source, statement: Statement, reason: str) -> None:
        """With no reason, it takes back an earlier report: the statement has now been run."""
        key, frame = (source.filename, statement.position), source.frame(statement.node.lineno)
        text = frame.text[:_QUOTED] + "…" * (len(frame.text) > _QUOTED)
        reason = reason.partition("\n")[0].rstrip(".")
        note = reason and f"Abandoned `{text}` at {frame.place}: {reason}."
        if self._reported.get(key) != "":  # another run may skip what this one has finished
            self._reported[key] = note
            self.host.abandoned(Abandoned(key, note, key in self.slow))

    @contextmanager
    def _supervising(self, attempt: Attempt, statement: Statement) -> Iterator[None]:
        is_watched = not statement.is_instant
        self.attempts.append(attempt)
        try:
            with self._watched() if is_watched else nullcontext():
                yield
        finally:
            self.attempts.pop()
            if is_watched:
                self._announce()

    def _announce(self) -> None:
        attempt = self.attempts[-1] if self.attempts else None
        self.host.running(attempt.key if attempt and not attempt.is_patient else None)

    @contextmanager
    def _watched(self) -> Iterator[None]:
        self._announce()
        if not self._is_timed or threading.current_thread() is not threading.main_thread():
            yield
            return
        handler: Any = signal.signal(signal.SIGPROF, self._on_tick)
        timer = signal.setitimer(signal.ITIMER_PROF, _TICK, _TICK)
        self._last_tick = process_time()
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, *timer)
            signal.signal(signal.SIGPROF, handler)
            self._last_tick = process_time()

    def _on_tick(self, _: int, frame: FrameType | None) -> None:
        """Importing a library is free. Neither that nor the grader's own code is broken off."""
        elapsed = process_time() - self._last_tick
        self._last_tick += elapsed
        attempt = self.attempts[-1]
        while frame and not self._is_own(frame.f_code.co_filename):
            if frame.f_code.co_filename.startswith("<frozen importlib"):
                return
            if frame.f_globals.get("__package__") == __package__:
                return
            frame = frame.f_back
        if attempt.is_patient:
            return
        if self._reported.get(attempt.key) == "" and attempt.key not in self.slow:
            return  # it finished in an earlier run, when the allowance was larger
        attempt.seconds += elapsed
        self._spent += elapsed
        if attempt.seconds > next(each for total, each in ALLOWANCES if self._spent < total):
            attempt.is_slow = True
            raise Interrupted
