"""A worker's side of the channel: load one program, then answer calls until the judge leaves."""

from __future__ import annotations

import os
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any, NoReturn

import msgspec
import numpy as np

from grader.program import Outline, Program
from grader.sandbox import wire
from grader.sandbox.heavy import ImportNotifier
from grader.sandbox.protocol import Reply
from grader.sandbox.python import PythonRuntime
from grader.sandbox.values import Allowance, Unpacker, Unsendable

# Bound now, so that a program that patches these modules does not cut its own line by accident.
_clock, _write, _exit = time.process_time_ns, os.write, os._exit


class Channel:
    def __init__(self, read: Callable[[], bytes], replies: int) -> None:
        self._read = read
        self._replies = replies
        self._inbox = wire.Inbox()

    def receive(self) -> tuple[Any, Unpacker]:
        while not (received := self._inbox.pop(wire.TO_WORKER, Allowance())):
            self._inbox.feed(self._read() or _exit(0))
        return received

    def send(self, message: wire.Message, *values: object) -> None:
        unsent = memoryview(wire.frame(message, values))
        while unsent:
            unsent = unsent[_write(self._replies, unsent) :]


def serve(
    channel: Channel,
    prepare: Callable[[Program], None],
    become_octave: Callable[[], NoReturn],
    room_to_import: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> NoReturn:
    """`prepare` confines this process and furnishes its folder."""
    program = channel.receive()[0].program
    try:
        prepare(program)
    except Exception as error:
        channel.send(wire.Started(os.getpid(), failure=str(error) or repr(error)))
        _exit(1)
    channel.send(wire.Started(os.getpid()))
    if program.language == "octave":
        become_octave()

    @contextmanager
    def importing(module: str) -> Iterator[None]:
        channel.send(wire.Importing(_clock(), module))
        try:
            with room_to_import():
                yield
        finally:
            channel.send(wire.Importing(_clock()))

    warnings.simplefilter("ignore")
    sys.argv[:] = ["program"]
    runtime = _load(program, channel)
    ImportNotifier(importing).install()
    while True:
        message, values = channel.receive()
        if isinstance(message, wire.Locate):
            channel.send(wire.Located(runtime.locate(message.places)))
            continue
        stand_ins = {name: partial(_ask, channel, name) for name in message.stand_ins}
        for call in message.calls:
            call.args, call.kwargs = values.take(), values.take()
            reply = runtime.execute(call, stand_ins)
            try:
                _answer(channel, reply)
            except BaseException as exception:  # turning a value into data runs its methods
                _answer(channel, Reply(fault=runtime.fault(exception), printed=reply.printed))


def _load(program: Program, channel: Channel) -> PythonRuntime:
    try:
        known = len(sys.modules)
        runtime = PythonRuntime(program)
        modules = [name for name in list(sys.modules)[known:] if name.startswith("grader.")]
        channel.send(wire.Loaded(runtime.outline, _clock(), modules))
    except (MemoryError, RecursionError):
        _exit(1)  # the program's doing, like any other way of killing the parser
    except Exception:
        channel.send(wire.Loaded(Outline(), _clock(), failure=traceback.format_exc()))
        _exit(1)
    return runtime


def _ask(channel: Channel, name: str, /, *args: object, **kwargs: object) -> Any:
    channel.send(wire.Ask(name), args, kwargs)
    return channel.receive()[1].take()


def _answer(channel: Channel, reply: Reply) -> None:
    figures = None
    if reply.figures:
        figures = np.frombuffer(msgspec.msgpack.encode(reply.figures), np.uint8)
        if figures.size > wire.MAX_FIGURES:
            raise Unsendable("is too large")
    answer = wire.Answer(
        _clock(), reply.fault, reply.printed, reply.changed, reply.overflowed, reply.counts
    )
    channel.send(answer, reply.value, wire.pooled(reply.watched), figures)
