"""The judge's side of a worker: sends batches, enforces their limits, and replaces the process."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace

from grader.errors import GraderError, OutOfTime
from grader.program import Abandoned, Fault, Outline, Place, Program, Setbacks, StatementKey
from grader.result import Frame
from grader.sandbox import wire
from grader.sandbox.conversation import Conversation, Ended
from grader.sandbox.meter import TICK
from grader.sandbox.protocol import Call, Process, Repeated, Reply, StandIns, Translate
from grader.sandbox.replies import checked_reply, places_in, shortened, why_ended
from grader.values.containers import has_graph
from grader.values.failure import Failure, defer
from grader.values.packing import Allowance, Malformed, Unsendable

BATCH_BYTES = 128 << 20  # what one batch's replies may take of the judge's memory
MOST_ABANDONED = 1000
_MESSAGE_COST = 1 << 10  # charged as memory, which bounds a flood of forged messages
MOST_RESTARTS = 12  # for top-level statements that only the end of their process could stop


class ProcessWorker:
    """Implements `protocol.Worker` over the processes that `spawn` makes."""

    def __init__(
        self, program: Program, spawn: Callable[[], Process], translate: Translate | None
    ) -> None:
        self.generation = 0
        self.seconds_used = self.cpu_seconds = 0.0
        self._spawn: Callable[[], Process] = (lambda: translate(spawn())) if translate else spawn
        self.abandoned: dict[StatementKey, Abandoned] = {}
        self._program = program
        self._hangs: list[list[Place]] = []
        self._fatal: list[StatementKey] = []
        self._conversation: Conversation | None = None
        self._current()
        self._outline: Outline | None = None
        self._unreadable: Fault | None = None  # set if the program kills its parser
        self._batch: tuple[Sequence[Call], float, StandIns] = ((), 0.0, {})
        self._callbacks: dict[str, Callable[..., Any]] = {}  # an object may keep one for later

    @property
    def outline(self) -> Outline:
        if self._outline is None:
            self._loaded()
        return self._outline or Outline()

    @property
    def setbacks(self) -> Setbacks:
        earlier = self._program.setbacks
        slow = [key for key, report in self.abandoned.items() if report.is_slow]
        return Setbacks(
            earlier.slow + slow, earlier.hangs + self._hangs, earlier.fatal + self._fatal
        )

    def send(
        self, calls: Sequence[Call], seconds: float, stand_ins: StandIns | None = None
    ) -> None:
        if self._batch[0]:  # the last batch was abandoned
            self._retire()
        if isinstance(calls, Repeated) and not stand_ins:
            request, callbacks = calls.request = calls.request or _request(calls, [])
        else:
            request, callbacks = _request(calls, list(stand_ins or ()))
        self._callbacks.update(callbacks)
        self._batch = (calls, seconds, stand_ins or {})
        if calls and not self._unreadable:
            self._current().process.write(request)

    def receive(self) -> list[Reply]:
        (calls, seconds, stand_ins), self._batch = self._batch, ((), 0.0, {})
        if not calls:
            return []
        try:
            replies: list[Reply] = []
            while talk := self._loaded():
                replies += self._run(talk, calls[len(replies) :], seconds, stand_ins)
                if not self._skips_statement(talk, calls):
                    return replies
                replies.pop()
                self._current().process.write(_request(calls[len(replies) :], list(stand_ins))[0])
            return [*replies, Reply(fault=self._unreadable)]
        except BaseException:
            self._retire()
            raise

    def close(self) -> None:
        self._retire()

    def _current(self) -> Conversation:
        if self._conversation is None:
            load = wire.frame(wire.Load(replace(self._program, setbacks=self.setbacks)))
            self._conversation = Conversation(self._spawn(), load, self._program.whole)
        return self._conversation

    def _skips_statement(self, talk: Conversation, calls: Sequence[Call]) -> bool:
        """If the process ended in a top-level statement, the next one does without that."""
        if talk is self._conversation or not talk.statement or self._program.whole:
            return False
        self._note(Abandoned(talk.statement, "", is_slow=True))
        self._fatal.append((talk.statement[0][: wire.MAX_NOTE], talk.statement[1]))
        return len(self._fatal) <= MOST_RESTARTS and all(call.on is None for call in calls)

    def _note(self, report: Abandoned) -> None:
        if report.statement in self.abandoned or len(self.abandoned) < MOST_ABANDONED:
            key = report.statement[0][: wire.MAX_NOTE], report.statement[1]
            self.abandoned[key] = Abandoned(key, report.note[: wire.MAX_NOTE], report.is_slow)

    def _retire(self) -> None:
        if self._conversation:
            self._conversation.process.close()
            self._conversation = None
            self.generation += 1

    def _loaded(self) -> Conversation | None:
        if self._unreadable:
            return None
        talk = self._current()
        try:
            self._outline = talk.load()
        except Ended:
            talk.process.stop()
            self._retire()
            message = "Your files could not be read: one is too large or too deeply nested."
            self._unreadable = Fault("crashed", message)
            return None
        return talk

    def _run(
        self, talk: Conversation, calls: Sequence[Call], seconds: float, stand_ins: StandIns
    ) -> list[Reply]:
        replies: list[Reply] = []
        talk.limit(seconds, Allowance(BATCH_BYTES))
        deadline = self.seconds_used + seconds
        try:
            for call in calls:
                reply = self._await_reply(talk, call, stand_ins, deadline)
                if reply.fault:
                    talk.process.require_room()
                if reply.fault and reply.fault.ends_worker:
                    self._charge(talk, seconds)
                    self._retire()
                    return [*replies, reply]
                if len(replies) + 1 == len(calls):
                    talk.check(talk.process.clock(talk.clock), everything=True)
                replies.append(reply)
        except Ended as ended:
            if ended.fault is None:  # writing to a mapped file on a full disk kills the process
                talk.process.require_room()
            return [*replies, self._end(talk, seconds, ended.fault)]
        except Malformed as error:
            fault = Fault("crashed", f"Your code sent the grader something unusable ({error}).")
            return [*replies, self._end(talk, seconds, fault)]
        self._charge(talk, seconds)
        talk.is_worth_keeping |= any(reply.has_handles for reply in replies)
        if self._left_running(talk):
            self._retire()
        return replies

    def _await_reply(
        self, talk: Conversation, call: Call, stand_ins: StandIns, deadline: float
    ) -> Reply:
        left = talk.allowance.left
        while True:
            message, values = talk.receive(wire.FROM_WORKER)
            if isinstance(message, wire.Answer):
                talk.clock, talk.statement = message.clock, None
                talk.check(message.clock)
                talk.meter.begin_step()
                return checked_reply(call, message, values, talk.allowance)
            if isinstance(message, wire.Ask):
                args, kwargs = values.take(), values.take()
                named = isinstance(kwargs, dict) and all(isinstance(key, str) for key in kwargs)
                is_known = message.name in stand_ins or message.name in self._callbacks
                if not (is_known and isinstance(args, tuple) and named):
                    raise Malformed("not a call")
                if message.name in stand_ins:
                    value = stand_ins[message.name](*args, **kwargs)
                    talk.process.write(wire.frame(wire.Returned(), [value]))
                else:
                    self._call_back(talk, self._callbacks[message.name], args, kwargs, deadline)
                talk.allowance.left = left  # the arguments are gone again
                talk.check(talk.process.clock(talk.clock))
            else:
                talk.allowance.spend(_MESSAGE_COST)
                if isinstance(message, wire.Noted):
                    self._note(message.abandoned)
                else:
                    talk.note_activity(message)

    def _call_back(
        self, talk: Conversation, function: Any, args: Any, kwargs: Any, deadline: float
    ) -> None:
        """As in one process, the caller pays for its time and meets its exceptions."""
        if has_graph((args, kwargs)):
            defer(
                "It passes a tensor that needs a gradient to a function of the check's, through "
                "which none can flow, so a person will read it."
            )
        began = time.thread_time()
        try:
            answer = wire.frame(wire.Returned(), [function(*args, **kwargs)], None, self._callbacks)
        except (Failure, GraderError, OutOfTime, Unsendable):
            raise
        except Exception as error:
            answer = wire.frame(wire.Returned((type(error).__name__, str(error)[: wire.MAX_NOTE])))
        self.seconds_used += time.thread_time() - began
        if talk is not self._conversation:  # the function called this worker, which has ended
            raise GraderError("a worker was replaced while it waited for a function of the check's")
        if self.seconds_used + talk.meter.charged(talk.process.clock(talk.clock)) > deadline:
            raise Ended(Fault("timeout", "Your code did not finish in time."))
        talk.process.write(answer)

    def _charge(self, talk: Conversation, seconds: float) -> None:
        clock = talk.process.clock(talk.clock)
        self.seconds_used += min(talk.meter.charged(clock), seconds)
        self.cpu_seconds += (clock - talk.counted) / 1e9
        talk.counted = clock
        talk.meter.restart(clock)

    @staticmethod
    def _left_running(talk: Conversation) -> bool:
        """Idle threads, such as a progress bar's, are not worth losing the program's objects."""
        if not talk.process.has_threads():
            return False
        if talk.is_worth_keeping:
            for _ in range(10):
                time.sleep(TICK / 4)
                if talk.process.asleep():
                    return False
        return True

    def _end(self, talk: Conversation, seconds: float, fault: Fault | None) -> Reply:
        self._charge(talk, seconds)
        status, dump = talk.process.stop()
        self._retire()
        fault = fault or why_ended(status)
        if fault.kind == "timeout" and not (talk.statement or self._program.whole):
            self._hangs.append(places_in(dump))
        if not talk.statement or self._program.whole or len(self._fatal) >= MOST_RESTARTS:
            fault.frames = self._locate(places_in(dump))
        return Reply(fault=fault)

    def _locate(self, places: list[Place]) -> list[Frame]:
        """Only a worker may parse the program, so the next one maps the last one's lines."""
        talk = self._loaded() if places else None
        if talk is None:
            return []
        talk.process.write(wire.frame(wire.Locate(places)))
        try:
            return shortened(talk.receive(wire.FROM_FRESH_WORKER)[0].frames)
        except Ended:  # the program had forged the dump
            self._retire()
            return []


def _request(calls: Sequence[Call], stand_ins: list[str]) -> tuple[bytes, StandIns]:
    bare = [replace(call, args=(), kwargs={}) for call in calls]
    values = [part for call in calls for part in (tuple(call.args), call.kwargs)]
    callbacks: dict[str, Callable[..., Any]] = {}
    return wire.frame(wire.Batch(bare, stand_ins), values, None, callbacks), callbacks
