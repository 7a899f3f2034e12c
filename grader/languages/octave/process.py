"""Translates between the wire format and Octave's, so that limits are enforced as for Python."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np

from grader.errors import GraderError
from grader.languages.octave import codec
from grader.languages.octave.staging import Stage
from grader.languages.watch import Recorder
from grader.program import Fault
from grader.sandbox import wire
from grader.sandbox.protocol import Call, Process, Reply
from grader.sandbox.replies import places_in
from grader.values.packing import Allowance, Malformed, Unsendable


class Translator:
    """Implements `protocol.Process`. It runs in the judge, and believes nothing from Octave."""

    def __init__(self, process: Process, stage: Stage) -> None:
        self._process = process
        self._stage = stage
        self._is_ready = False
        self._held: list[bytes] = []  # until Octave is there to read it
        self._received = bytearray()
        self._translated = bytearray()
        self._calls: deque[Call] = deque()
        self._asked = ""
        self._begin_call()

    def write(self, data: bytes) -> None:
        message, values = _only_message(data)
        if isinstance(message, wire.Load):
            self._process.write(data)
        elif isinstance(message, wire.Locate):
            self._translated += wire.frame(wire.Located(self._stage.locate(message.places)))
        elif isinstance(message, wire.Returned):
            value = values.take()
            self._send(value if self._stage.outputs[self._asked] > 1 else [value])
        else:
            self._calls.extend(message.calls)
            self._begin_call()
            calls = [self._request(call, values.take(), values.take()) for call in message.calls]
            self._send([message.stand_ins, calls])

    def read(self, timeout: float) -> bytes | None:
        if not self._is_ready:
            return self._start(timeout)
        deadline = time.monotonic() + timeout
        while not self._translated:
            left = deadline - time.monotonic()
            data = self._process.read(left) if left > 0 else None
            if not data:
                return data
            self._received += data
            self._translate()
        translated, self._translated = self._translated, bytearray()
        return bytes(translated)

    def started(self, pid: int) -> None:
        self._process.started(pid)

    def preload(self, modules: Sequence[str]) -> None:
        pass

    def clock(self, reported: int) -> int:
        return self._process.clock(reported)

    def asleep(self) -> bool | None:
        return self._process.asleep()

    def has_threads(self) -> bool:
        return False  # but for the interpreter's own

    def excess(self) -> str | None:
        return self._process.excess()

    def require_room(self) -> None:
        self._process.require_room()

    def stop(self) -> tuple[int, bytes]:
        return self._process.stop()

    def close(self) -> None:
        self._process.close()

    def _start(self, timeout: float) -> bytes | None:
        """The worker has started only once Octave has, so that a failure counts as the grader's."""
        while not (size := wire.frame_size(self._received)) or size > len(self._received):
            if not (data := self._process.read(timeout)):
                return data
            self._received += data
        started = bytes(self._received[:size])
        del self._received[:size]
        try:
            while not (ready := codec.pop(self._received)):
                if not (data := self._process.read(timeout)):
                    return started if _has_failed(started) else data
                self._received += data
        except Malformed as error:
            raise GraderError("Octave did not start properly.") from error
        self._is_ready = True
        for request in self._held:
            self._process.write(request)
        self._held.clear()
        return started + wire.frame(wire.Loaded(self._stage.outline, _nanoseconds(ready[1])))

    def _request(self, call: Call, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
        """Octave has no keyword arguments, so they follow the others in their order."""
        seed = [] if call.seed is None else [call.seed % 2**32]
        numbers = np.array([self._stage.outputs[call.name], *seed])
        return [
            call.name,
            call.watch,
            call.required,
            numbers,
            *map(_as_argument, (*args, *kwargs.values())),
        ]

    def _send(self, message: object) -> None:
        (self._process.write if self._is_ready else self._held.append)(codec.encode(message))

    def _begin_call(self) -> None:
        self._reply = Reply()
        self._watching = ExitStack()
        self._recorders = {
            name: self._watching.enter_context(Recorder(name, self._calls[0], self._reply))
            for name in (self._calls[0].watch if self._calls else ())
        }

    def _translate(self) -> None:
        while (message := codec.pop(self._received)) is not None:
            match message if self._calls else None:
                case ["returned", float(clock), str(printed), list(uncalled), *values]:
                    self._reply.uncalled = [
                        name for name in self._stage.outputs if name in map(str, uncalled)
                    ]
                    self._answer(clock, printed, _as_value(values), None)
                case ["failed", float(clock), str(printed), _, str(text), str(stack)]:
                    fault = self._stage.fault(text[: wire.MAX_TEXT], places_in(stack.encode()))
                    self._answer(clock, printed, None, fault)
                case ["ask", str(name), list(args)] if name in self._stage.outputs:
                    self._asked = name
                    self._emit(wire.Ask(name), tuple(args), {})
                case ["saw", str(name), list(args), list(values)] if name in self._recorders:
                    self._recorders[name].wrap(lambda *_, seen=values: _as_value(seen))(*args)
                case _:
                    raise Malformed("not a message")

    def _answer(self, clock: float, printed: str, value: Any, fault: Fault | None) -> None:
        self._watching.close()
        seen = self._reply.counts, self._reply.uncalled
        answer = wire.Answer(_nanoseconds(clock), fault, printed, [], False, *seen)
        self._emit(answer, value, wire.pooled(self._reply.watched), None)
        self._calls.popleft()
        self._begin_call()

    def _emit(self, message: wire.Message, *values: object) -> None:
        try:
            self._translated += wire.frame(message, values)
        except Unsendable as error:
            raise Malformed("too much data") from error


def _only_message(frame: bytes, decoder: Any = wire.TO_WORKER) -> Any:
    inbox = wire.Inbox()
    inbox.feed(frame)
    return inbox.pop(decoder, Allowance())


def _has_failed(started: bytes) -> bool:
    return bool(_only_message(started, wire.FROM_FRESH_WORKER)[0].failure)


def _as_argument(value: Any) -> Any:
    """A list of numbers is a vector there, and not a cell."""
    is_vector = isinstance(value, list | tuple) and all(isinstance(v, int | float) for v in value)
    return np.array(value) if is_vector else value


def _as_value(outputs: list[Any]) -> Any:
    return outputs[0] if len(outputs) == 1 else tuple(outputs)


def _nanoseconds(seconds: float) -> int:
    return int(seconds * 1e9) if 0 <= seconds < 1e9 else 0
