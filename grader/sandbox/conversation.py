"""The judge's side of one worker process: reads its messages, and keeps its time."""

from __future__ import annotations

import time
from typing import Any

import msgspec

from grader.errors import GraderError
from grader.program import Fault, Outline, StatementKey
from grader.sandbox import wire
from grader.sandbox.heavy import HEAVY
from grader.sandbox.meter import TICK, TOP_LEVEL_ALLOWANCE, Meter
from grader.sandbox.protocol import Process
from grader.values.packing import Allowance, Unpacker

LOAD_SECONDS = 20.0
START_SECONDS = 300.0  # of wall time
SLEEP_SECONDS = 3.0  # in one call. Right code has nothing to wait for.
#: A worker breaks off its own slow statements long before this, unless one is in compiled code.
STATEMENT_SECONDS = 1.5
WHOLE_SECONDS = 600.0  # for the top-level code of a program that is run whole


class Ended(Exception):
    """The process must end, with this fault; or, with none, it has ended."""

    def __init__(self, fault: Fault | None = None) -> None:
        self.fault = fault


class Conversation:
    """What has passed between the judge and one process."""

    def __init__(self, process: Process, load: bytes, is_whole: bool) -> None:
        self.process = process
        self.outline: Outline | None = None
        self.is_worth_keeping = False  # it holds objects, or its top-level code took time
        self.statement: StatementKey | None = None  # the top-level one that is under way
        self.meter = Meter(WHOLE_SECONDS if is_whole else TOP_LEVEL_ALLOWANCE)
        self._is_whole = is_whole
        self._can_see_sleep = True
        self.clock = 0  # as last reported
        self.counted = 0  # the clock, as measured at the end of the last batch
        self._inbox = wire.Inbox()
        self._limit = self._patience = self._inspected = 0.0
        self.allowance = Allowance()
        process.write(load)

    def limit(self, seconds: float, allowance: Allowance) -> None:
        self._limit, self.allowance = seconds, allowance
        self._patience = 60 + 30 * (seconds + TOP_LEVEL_ALLOWANCE)  # wall time, as a backstop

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
                raise Ended
            self._patience -= min(time.monotonic() - began, 1.0)  # the machine may be suspended
            if data:
                self._inbox.feed(data)
                # What was sent before the limit counts, even if it is read after.
                if received := self._inbox.pop(decoder, self.allowance):
                    break
            elif (is_asleep := self.process.asleep()) is not False:
                self._can_see_sleep = is_asleep is not None
                self.meter.slept()
            if due := began - self._inspected > TICK:
                self._inspected = began
            self.check(clock, everything=due)
        return received

    def note_activity(self, message: wire.Importing | wire.Running) -> None:
        if isinstance(message, wire.Running):
            self.is_worth_keeping |= self.meter.statement_time(message.clock) > TICK
            self.statement = message.statement
        elif message.module:
            self.meter.switch("import", message.clock)
            if message.module in HEAVY:
                self.process.preload([message.module])
            return
        self.meter.switch("top level" if self.statement else None, message.clock)
        if isinstance(message, wire.Running):
            self.meter.begin_step()

    def check(self, clock: int, everything: bool = False) -> None:
        if self.meter.charged(clock) > self._limit or self._patience < 0:
            seconds = f"{self._limit:.3g} second{'s' * (self._limit != 1)}"
            raise Ended(Fault("timeout", f"Your code did not finish within {seconds}."))
        nap = self.meter.nap if self._can_see_sleep else 0.0
        if self.statement and not self._is_whole:
            # Where sleep cannot be seen, neither can the wait for a busy core.
            limit = STATEMENT_SECONDS * (1 if self._can_see_sleep else 5)
            if self.meter.statement_time(clock) > limit or nap > limit / 3:
                raise Ended(Fault("timeout", "Your top-level code did not finish."))
        elif nap > SLEEP_SECONDS:
            waited = f"it slept or waited for more than {SLEEP_SECONDS:g} seconds"
            raise Ended(Fault("timeout", f"Your code did not finish: {waited}."))
        if everything and (excess := self.process.excess()):
            raise Ended(Fault("crashed", excess))
