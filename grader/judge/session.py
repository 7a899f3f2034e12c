"""One program under test: its worker, its time allowance, and a log of what it was asked."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NoReturn

from msgspec import Struct

from grader.program import Fault
from grader.result import Picture, Regions
from grader.rubric.assignment import Assignment
from grader.rubric.failure import Failure, Problem
from grader.sandbox.protocol import Call, Reply, StandIns, Worker

#: Makes, afresh for each case, the replacements for helpers inside the program.
MakeStandIns = Callable[[], StandIns]


class OutOfTime(Exception):
    """The whole submission's budget is spent."""


class Step(Struct):
    target: str
    call: Call
    reply: Reply
    history: tuple[Call, ...] = ()  # of a method: how its object was made and used before


class Setting(Struct):
    """What is swapped in for a run of checks, and what has been learnt under those swaps."""

    stand_ins: MakeStandIns | None = None
    #: Targets that another session answers for when a check calls them. The program never does.
    substitutes: dict[str, Session] = {}
    stopped: dict[str, Fault] = {}  # targets that hung or crashed, and are not called again
    memo: dict[Any, Any] = {}  # for `shared`


class Session:
    def __init__(
        self,
        assignment: Assignment,
        worker: Worker,
        *,
        is_reference: bool = False,
        pictures: bool = False,
        budget: float = math.inf,
    ) -> None:
        self.assignment = assignment
        self.worker = worker
        self.is_reference = is_reference  # then a failure is the grader's fault
        self.pictures = pictures
        self.setting = Setting()
        self.steps: list[Step] = []
        self.figures: list[Picture | Regions] = []
        self.seed: int | None = None  # goes with the next call
        self._budget = budget
        self._limit = 0.0
        self._stand_ins: StandIns = {}

    def allow(self, seconds: float) -> None:
        """Let the calls from now on use this much time in all."""
        self._limit = self.worker.seconds_used + seconds

    def begin_case(self, seed: int) -> None:
        self.steps, self.figures, self.seed = [], [], seed
        self._stand_ins = self.setting.stand_ins() if self.setting.stand_ins else {}

    @contextmanager
    def within(self, setting: Setting) -> Iterator[None]:
        outer, self.setting = self.setting, setting
        try:
            yield
        finally:
            self.setting, self._stand_ins = outer, {}

    def call(self, target: str, calls: Sequence[Call]) -> list[Reply]:
        return self.launch(target, calls)()

    def launch(self, target: str, calls: Sequence[Call]) -> Callable[[], list[Reply]]:
        """Start the calls, and return a function that waits for one reply to each."""
        stopped = self.setting.stopped
        if target in stopped:
            return lambda: [Reply(fault=stopped[target])] * len(calls)
        if self.worker.seconds_used >= self._budget:
            raise OutOfTime
        if self.seed is not None:
            calls[0].seed, self.seed = self.seed, None
        seconds = min(self._limit, self._budget) - self.worker.seconds_used
        self.worker.send(calls, max(seconds, 0.01), self._replacements(target))
        return partial(self._collect, target, len(calls))

    def _replacements(self, target: str) -> StandIns:
        """A helper that has hung once is not given the chance to hang its callers too."""
        stopped = self.setting.stopped
        if not stopped or target not in self.assignment.targets:
            return self._stand_ins
        helpers = (name for name in self.assignment.helpers_of(target) if name in stopped)
        return {
            **{name: partial(_fail, name, stopped[name]) for name in helpers},
            **self._stand_ins,
        }

    def _collect(self, target: str, count: int) -> list[Reply]:
        try:
            replies = self.worker.receive()
        except Failure as failure:  # of a stand-in
            problem = failure.problem
            replies = [Reply(fault=problem.fault or Fault("error", problem.message))]
        last = replies[-1]
        if last.fault is not None and last.fault.kind in ("timeout", "crashed"):
            if last.fault.kind == "timeout" and self._budget < self._limit:
                raise OutOfTime
            self.setting.stopped[target] = last.fault
        return replies + [last] * (count - len(replies))


def _fail(helper: str, fault: Fault, *args: Any, **kwargs: Any) -> NoReturn:
    message = f"It calls `{helper}`, which does not finish."
    raise Failure(Problem(message, fault=Fault(fault.kind, message, fault.frames)))
