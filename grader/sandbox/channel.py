"""A worker's end of its line to the judge."""

from __future__ import annotations

from collections.abc import Callable
from os import _exit, getpid, write  # bound now, in case the program patches `os`
from typing import Any

from grader.program import Program
from grader.sandbox import wire
from grader.values.packing import Allowance, Keep, Unpacker


class Channel:
    def __init__(self, read: Callable[[], bytes], replies: int) -> None:
        self._read = read
        self._replies = replies
        self._inbox = wire.Inbox()

    def open(self, prepare: Callable[[Program], None]) -> Program:
        """Wait for the program. `prepare` confines this process and furnishes its folder."""
        program: Program = self.receive()[0].program
        try:
            prepare(program)
        except Exception as error:
            self.send(wire.Started(getpid(), failure=str(error) or repr(error)))
            _exit(1)
        self.send(wire.Started(getpid()))
        return program

    def receive(self) -> tuple[Any, Unpacker]:
        while not (received := self._inbox.pop(wire.TO_WORKER, Allowance())):
            self._inbox.feed(self._read() or _exit(0))
        return received

    def send(self, message: wire.Message, *values: object, keep: Keep | None = None) -> None:
        unsent = memoryview(wire.frame(message, values, keep))
        while unsent:
            unsent = unsent[write(self._replies, unsent) :]
