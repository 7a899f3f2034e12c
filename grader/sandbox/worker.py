"""The judge's side of a worker: sends batches, enforces their limits, and replaces the process."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from grader.errors import GraderError
from grader.program import Fault, Outline, Program
from grader.result import Frame
from grader.sandbox import wire
from grader.sandbox.heavy import HEAVY
from grader.sandbox.meter import TICK, Meter
from grader.sandbox.protocol import Call, Process, Repeated, Reply, StandIns, Translate
from grader.sandbox.replies import checked_reply, places_in, shortened, why_ended
from grader.values.packing import Allowance, Malformed, Unpacker

LOAD_SECONDS = 20.0
START_SECONDS = 300.0  # of wall time
BATCH_BYTES = 128 << 20  # what one batch's replies may take of the judge's memory
_IMPORT_COST = 1 << 14  # charged as memory, which bounds a flood of forged imports


class _Ended(Exception):
    """The process must end, with this fault; or, with none, it has ended."""

    def __init__(self, fault: Fault | None = None) -> None:
        self.fault = fault


class _Conversation:
    """What has passed between the judge and one process."""

    def __init__(self, process: Process, load: bytes) -> None:
        self.process = process
        self.outline: Outline | None = None
        self.holds_objects = False
        self.meter = Meter(0)
        self.clock = 0  # as last reported
        self._inbox = wire.Inbox()
        self._limit = self._patience = self._inspected = 0.0
        self.allowance = Allowance()
        process.write(load)

    def limit(self, seconds: float, allowance: Allowance) -> None:
        self._limit, self.allowance = seconds, allowance
        self._patience = 60 + 30 * seconds  # wall time, as a backstop

    def load(self) -> Outline:
        if self.outline is None:
            self._await_start()
            self.limit(LOAD_SECONDS, Allowance())
            loaded = self.receive(wire.FROM_FRESH_WORKER)[0]
            if loaded.failure:
                raise GraderError(f"A program could not be read:\n{loaded.failure}")
            self.process.preload(loaded.modules)
            self.clock = loaded.clock
            self.meter.restart(loaded.clock)
            self.outline = loaded.outline
        return self.outline

    def _await_start(self) -> None:
        while not (received := self._inbox.pop(wire.FROM_FRESH_WORKER, self.allowance)):
            data = self.process.read(START_SECONDS)
            if not data:
                reason = self.process.stop()[1].decode(errors="replace").strip()
                raise GraderError(f"A worker did not start. {reason}".strip())
            self._inbox.feed(data)
        if received[0].failure:
            raise GraderError(f"A worker could not be set up: {received[0].failure}")
        self.process.started(received[0].pid)

    def receive(self, decoder: msgspec.msgpack.Decoder[Any]) -> tuple[Any, Unpacker]:
        while not (received := self._inbox.pop(decoder, self.allowance)):
            began = time.monotonic()
            clock = self.process.clock(self.clock)
            data = self.process.read(TICK)
            if data == b"":
                raise _Ended
            self._patience -= min(time.monotonic() - began, 1.0)  # the machine may be suspended
            if data:
                self._inbox.feed(data)
                # What was sent before the limit counts, even if it is read after.
                if received := self._inbox.pop(decoder, self.allowance):
                    break
            elif self.process.asleep():
                self.meter.slept()
            if due := began - self._inspected > TICK:
                self._inspected = began
            self.check(clock, everything=due)
        return received

    def note_import(self, message: wire.Importing) -> None:
        self.allowance.spend(_IMPORT_COST)
        if message.module:
            self.meter.begin_import(message.clock)
            if message.module in HEAVY:
                self.process.preload([message.module])
        else:
            self.meter.end_import(message.clock)

    def check(self, clock: int, everything: bool = False) -> None:
        if self.meter.charged(clock) > self._limit or self._patience < 0:
            seconds = f"{self._limit:.3g} second{'s' * (self._limit != 1)}"
            raise _Ended(Fault("timeout", f"Your code did not finish within {seconds}."))
        if everything and (excess := self.process.excess()):
            raise _Ended(Fault("crashed", excess))


class ProcessWorker:
    """Implements `protocol.Worker` over the processes that `spawn` makes."""

    def __init__(
        self, program: Program, spawn: Callable[[], Process], translate: Translate | None
    ) -> None:
        self.generation = 0
        self.seconds_used = 0.0
        self._spawn: Callable[[], Process] = (lambda: translate(spawn())) if translate else spawn
        self._load = wire.frame(wire.Load(program))
        self._conversation: _Conversation | None = _Conversation(self._spawn(), self._load)
        self._outline: Outline | None = None
        self._unreadable: Fault | None = None  # set if the program kills its parser
        self._batch: tuple[Sequence[Call], float, StandIns] = ((), 0.0, {})

    @property
    def outline(self) -> Outline:
        if self._outline is None:
            self._loaded()
        return self._outline or Outline()

    def send(
        self, calls: Sequence[Call], seconds: float, stand_ins: StandIns | None = None
    ) -> None:
        if self._batch[0]:  # the last batch was abandoned
            self._retire()
        if isinstance(calls, Repeated) and not stand_ins:
            request = calls.request = calls.request or _request(calls, [])
        else:
            request = _request(calls, list(stand_ins or ()))
        self._batch = (calls, seconds, stand_ins or {})
        if calls and not self._unreadable:
            self._current().process.write(request)

    def receive(self) -> list[Reply]:
        (calls, seconds, stand_ins), self._batch = self._batch, ((), 0.0, {})
        if not calls:
            return []
        try:
            talk = self._loaded()
            if talk is None:
                return [Reply(fault=self._unreadable)]
            return self._run(talk, calls, seconds, stand_ins)
        except BaseException:
            self._retire()
            raise

    def close(self) -> None:
        self._retire()

    def _current(self) -> _Conversation:
        if self._conversation is None:
            self._conversation = _Conversation(self._spawn(), self._load)
        return self._conversation

    def _retire(self) -> None:
        if self._conversation:
            self._conversation.process.close()
            self._conversation = None
            self.generation += 1

    def _loaded(self) -> _Conversation | None:
        if self._unreadable:
            return None
        talk = self._current()
        try:
            self._outline = talk.load()
        except _Ended:
            talk.process.stop()
            self._retire()
            message = "Your files could not be read: one is too large or too deeply nested."
            self._unreadable = Fault("crashed", message)
            return None
        return talk

    def _run(
        self, talk: _Conversation, calls: Sequence[Call], seconds: float, stand_ins: StandIns
    ) -> list[Reply]:
        replies: list[Reply] = []
        talk.limit(seconds, Allowance(BATCH_BYTES))
        try:
            for call in calls:
                reply = self._await_reply(talk, call, stand_ins)
                if reply.fault:
                    talk.process.require_room()
                if reply.fault and reply.fault.ends_worker:
                    self._charge(talk, seconds)
                    self._retire()
                    return [*replies, reply]
                if len(replies) + 1 == len(calls):
                    talk.check(talk.process.clock(talk.clock), everything=True)
                replies.append(reply)
        except _Ended as ended:
            if ended.fault is None:  # writing to a mapped file on a full disk kills the process
                talk.process.require_room()
            return [*replies, self._end(talk, seconds, ended.fault)]
        except Malformed as error:
            fault = Fault("crashed", f"Your code sent the grader something unusable ({error}).")
            return [*replies, self._end(talk, seconds, fault)]
        self._charge(talk, seconds)
        talk.holds_objects |= any(call.action == "new" for call in calls)
        if self._left_running(talk):
            self._retire()
        return replies

    def _await_reply(self, talk: _Conversation, call: Call, stand_ins: StandIns) -> Reply:
        left = talk.allowance.left
        while True:
            message, values = talk.receive(wire.FROM_WORKER)
            if isinstance(message, wire.Answer):
                talk.clock = message.clock
                talk.check(message.clock)
                return checked_reply(call, message, values, talk.allowance)
            if isinstance(message, wire.Ask):
                args, kwargs = values.take(), values.take()
                named = isinstance(kwargs, dict) and all(isinstance(key, str) for key in kwargs)
                if message.name not in stand_ins or not isinstance(args, tuple) or not named:
                    raise Malformed("not a call")
                value = stand_ins[message.name](*args, **kwargs)
                talk.process.write(wire.frame(wire.Returned(), [value]))
                talk.allowance.left = left  # the arguments are gone again
                talk.check(talk.process.clock(talk.clock))
            else:
                talk.note_import(message)

    def _charge(self, talk: _Conversation, seconds: float) -> None:
        clock = talk.process.clock(talk.clock)
        self.seconds_used += min(talk.meter.charged(clock), seconds)
        talk.meter.restart(clock)

    @staticmethod
    def _left_running(talk: _Conversation) -> bool:
        """Idle threads, such as a progress bar's, are not worth losing the program's objects."""
        if not talk.process.has_threads():
            return False
        if talk.holds_objects:
            for _ in range(10):
                time.sleep(TICK / 4)
                if talk.process.asleep():
                    return False
        return True

    def _end(self, talk: _Conversation, seconds: float, fault: Fault | None) -> Reply:
        self._charge(talk, seconds)
        status, dump = talk.process.stop()
        self._retire()
        fault = fault or why_ended(status)
        fault.frames = self._locate(places_in(dump))
        return Reply(fault=fault)

    def _locate(self, places: list[wire.Place]) -> list[Frame]:
        """Only a worker may parse the program, so the next one maps the last one's lines."""
        talk = self._loaded() if places else None
        if talk is None:
            return []
        talk.process.write(wire.frame(wire.Locate(places)))
        try:
            return shortened(talk.receive(wire.FROM_FRESH_WORKER)[0].frames)
        except _Ended:  # the program had forged the dump
            self._retire()
            return []


def _request(calls: Sequence[Call], stand_ins: list[str]) -> bytes:
    bare = [msgspec.structs.replace(call, args=(), kwargs={}) for call in calls]
    values = [part for call in calls for part in (tuple(call.args), call.kwargs)]
    return wire.frame(wire.Batch(bare, stand_ins), values)
