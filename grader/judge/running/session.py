"""One program under test: its worker, its time allowance, and a log of what it was asked."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NoReturn

from msgspec import Struct

from grader.errors import GraderError
from grader.errors import OutOfTime as OutOfTime
from grader.judge.running.heap import Heap
from grader.judge.running.table import Step
from grader.program import Fault
from grader.result import Picture, Regions
from grader.rubric.assignment import Assignment
from grader.sandbox.protocol import Call, Reply, StandIns, Worker
from grader.values.failure import Failure, Problem
from grader.values.packing import Unsendable

#: In one case, or in each hundred of a batch. The judge's time is not charged to anyone.
MOST_STAND_IN_CALLS = 20_000


class TimeLeft(Struct):
    """The CPU time that a submission has left, over all of its workers."""

    seconds: float = math.inf


class Session:
    def __init__(self, assignment: Assignment, worker: Worker, budget: TimeLeft) -> None:
        self.assignment = assignment
        self.worker = worker
        self.is_staff = budget.seconds == math.inf  # only a submission has a budget
        self.is_oracle = False  # it answers for the solution, so a failure is the grader's fault
        self.pictures = False
        self.stand_ins: StandIns = {}  # these answer the program's own calls to a function
        self.delegates: dict[str, Session] = {}  # these answer a check's calls to a name
        self.stopped: dict[str, Fault] = {}  # targets that hung or crashed are not called again
        self.times_helped = 0  # how often either of those has answered for it
        self.tried: set[str] = set()  # the targets whose own checks have run
        self.memo: dict[Any, Any] = {}  # for `shared`
        self.heap = Heap()
        self.target = ""  # of the check that is under way
        self._budget = budget
        self._paid = worker.seconds_used  # to the budget
        self._limit = 0.0
        self.begin_case(0)

    def allow(self, seconds: float) -> None:
        """Let the calls from now on use this much time in all."""
        self._limit = self.worker.seconds_used + seconds

    def begin_case(self, seed: int) -> None:
        self.seed: int | None = seed  # goes with the next call
        self.heap.end_case()
        self.steps: list[Step] = []
        self.figures: list[Picture | Regions] = []
        self.integers: dict[int, tuple[Any, Any]] = {}  # by id: a formed result, and its integers
        self._stand_in_calls_left = MOST_STAND_IN_CALLS

    def call(self, target: str, calls: Sequence[Call]) -> list[Reply]:
        return self.launch(target, calls)()

    def launch(self, target: str, calls: Sequence[Call]) -> Callable[[], list[Reply]]:
        """Start the calls, and return a function that waits for one reply to each."""
        if fault := self.stopped.get(target):
            return lambda: [Reply(fault=fault)] * len(calls)
        if self._budget.seconds <= 0:
            raise OutOfTime
        if self.seed is not None and calls:
            calls[0].seed, self.seed = self.seed, None
        self._stand_in_calls_left += len(calls) * MOST_STAND_IN_CALLS // 100
        if required := self.assignment.required_calls(target):
            for call in calls:
                call.required = required
        seconds = min(self._limit - self.worker.seconds_used, self._budget.seconds)
        try:
            self.worker.send(calls, max(seconds, 0.01), self._replacements(target))
        except Unsendable as error:
            message = f"An argument for `{target}` {error}, so it cannot be sent"
            if self.is_staff:
                raise GraderError(message) from None
            # It may be another program's object, such as the solution's cache.
            raise Failure(Problem(f"{message}. A person will read this.", deferred=True)) from None
        return partial(self._collect, target, len(calls), seconds == self._budget.seconds)

    def _replacements(self, target: str) -> StandIns:
        """A helper that has hung once is not given the chance to hang its callers too."""
        functions = dict(self.stand_ins)
        if self.stopped and target in self.assignment.targets:
            hung = (name for name in self.assignment.helpers_of(target) if name in self.stopped)
            functions = {
                name: partial(_fail, name, self.stopped[name]) for name in hung
            } | functions
        return {name: partial(self._counted, name, each) for name, each in functions.items()}

    def _counted(
        self, name: str, function: Callable[..., Any], /, *args: Any, **kwargs: Any
    ) -> Any:
        self.times_helped += 1
        self._stand_in_calls_left -= 1
        if self._stand_in_calls_left < 0:
            _fail(name, Fault("timeout", ""))
        return function(*args, *kwargs.values())

    def _collect(self, target: str, count: int, ends_budget: bool) -> list[Reply]:
        try:
            replies = self.worker.receive()
        except Failure as failure:  # from a stand-in or a callback
            if failure.problem.fault is None:
                raise
            replies = [Reply(fault=failure.problem.fault)]
        finally:
            self._budget.seconds -= self.worker.seconds_used - self._paid
            self._paid = self.worker.seconds_used
        if replies and (fault := replies[-1].fault) and fault.ends_worker:
            if fault.kind == "timeout" and ends_budget:
                raise OutOfTime
            self.stopped[target] = fault
        return replies + replies[-1:] * (count - len(replies))


def _fail(helper: str, fault: Fault, *args: Any) -> NoReturn:
    message = f"It calls `{helper}`, which does not finish."
    raise Failure(Problem(message, fault=Fault(fault.kind, message, fault.frames, fault.cause)))
