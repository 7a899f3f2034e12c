"""Workers for trusted code on any system: subprocesses with time limits, but no confinement."""

from __future__ import annotations

import faulthandler
import os
import shutil
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from importlib import import_module
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING

from grader.errors import GraderError
from grader.sandbox import scratch
from grader.sandbox.host import ENVIRONMENT, RUNTIME, python_command
from grader.sandbox.outbox import Outbox

if TYPE_CHECKING:
    from grader.program import Program
    from grader.sandbox.protocol import Translate, Worker


class PortableSandbox:
    """Implements `protocol.Sandbox`. Memory and disk are not limited."""

    def __init__(self) -> None:
        self.isolation: list[str] = []
        self._processes: weakref.WeakSet[_Subprocess] = weakref.WeakSet()

    def start(self, program: Program, megabytes: int, translate: Translate | None = None) -> Worker:
        from msgspec.structs import replace

        from grader.sandbox.worker import ProcessWorker

        data = {name: os.path.abspath(path) for name, path in program.data.items()}
        return ProcessWorker(replace(program, data=data), self._spawn, translate)

    def close(self) -> None:
        for process in list(self._processes):
            process.close()

    def _spawn(self) -> _Subprocess:
        try:
            process = _Subprocess()
        except OSError as error:
            raise GraderError(f"A worker did not start: {error}") from error
        self._processes.add(process)
        return process


class _Subprocess:
    """Implements `protocol.Process`. With no view from outside, silence is charged as sleep."""

    def __init__(self) -> None:
        self._folder = tempfile.mkdtemp(prefix="grader-")
        self._dump = os.path.join(self._folder, "dump")
        scratch_folder = os.path.join(self._folder, "scratch")
        os.mkdir(scratch_folder)
        requests, sending = os.pipe()
        receiving, replies = os.pipe()
        with open(self._dump, "wb") as dump, open(requests, "rb"), open(replies, "wb"):
            self._process = subprocess.Popen(
                python_command(__name__),
                stdin=requests,
                stdout=replies,
                stderr=dump,
                cwd=scratch_folder,
                env={**os.environ, **ENVIRONMENT},
            )
        self._outbox = Outbox(partial(_write_all, sending), partial(os.close, sending))
        self._received = _read_ahead(receiving)

    def write(self, data: bytes) -> None:
        self._outbox.put(data)

    def read(self, timeout: float) -> bytes | None:
        try:
            return self._received.get(timeout=timeout)
        except Empty:
            return None

    def started(self, pid: int) -> None:
        pass

    def preload(self, modules: Sequence[str]) -> None:
        pass

    def clock(self, reported: int) -> int:
        return reported

    def asleep(self) -> None:
        return None

    def has_threads(self) -> bool:
        return False

    def excess(self) -> None:
        return None

    def require_room(self) -> None:
        pass

    def stop(self) -> tuple[int, bytes]:
        self._end()
        with open(self._dump, "rb") as dump:
            return self._process.returncode, dump.read(1 << 16)

    def close(self) -> None:
        self._end()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _end(self) -> None:
        self._outbox.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self._process.kill()
        self._process.wait()


def _write_all(descriptor: int, data: bytes) -> None:
    with open(descriptor, "wb", closefd=False) as file:
        file.write(data)


def _read_ahead(descriptor: int, at_end: Callable[[], None] = lambda: None) -> SimpleQueue[bytes]:
    """Windows cannot wait on a pipe with a time limit, but a thread can wait on a queue."""
    received: SimpleQueue[bytes] = SimpleQueue()

    def pump() -> None:
        with open(descriptor, "rb", buffering=0) as pipe:
            while data := pipe.read(1 << 16):
                received.put(data)
        at_end()
        received.put(b"")

    threading.Thread(target=pump, daemon=True).start()
    return received


def main() -> None:
    """The worker. When the judge closes the channel, or dies, it says where it was and ends."""
    requests, replies, dump = map(os.dup, range(3))
    nothing = os.open(os.devnull, os.O_RDWR)
    for standard in range(3):
        os.dup2(nothing, standard)
    faulthandler.enable(dump)

    children: list[subprocess.Popen[bytes]] = []

    def leave() -> None:
        for child in children:
            child.terminate()  # which makes it say where it was
            with suppress(subprocess.TimeoutExpired):
                child.wait(0.5)
            child.kill()
        if not children:
            faulthandler.dump_traceback(dump)
        os._exit(0)

    from grader.sandbox.channel import Channel

    runtime = import_module(RUNTIME)
    received = _read_ahead(requests, leave)
    channel = Channel(received.get, replies)
    program = channel.open(partial(scratch.furnish, link=shutil.copyfile))
    if program.interpreter is None:
        runtime.serve(channel, program, nullcontext)
        return
    # Windows cannot replace a process, so this one stays, to feed the interpreter and to end it.
    theirs, ours = os.pipe()
    command = program.interpreter.command
    children.append(subprocess.Popen(command, stdin=theirs, stdout=replies, stderr=dump))
    threading.Thread(target=lambda: os._exit(children[0].wait()), daemon=True).start()
    while True:
        _write_all(ours, received.get())
