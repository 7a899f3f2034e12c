"""The judge's handle on one forked worker: its channel, and what the kernel says of it."""

from __future__ import annotations

import fcntl
import os
import select
import signal
import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from grader.errors import GraderError
from grader.program import Interpreter
from grader.sandbox import scratch
from grader.sandbox.host import WHERE
from grader.sandbox.outbox import Outbox

MAX_THREADS = 64
_PIPE_BYTES = 1 << 20  # how far a worker can get ahead of a busy judge
_NO_ROOM = (
    f"The grader's scratch disk is too full to give your code its {scratch.MAX_BYTES >> 20} MB. "
    "Staff should free some space, or set TMPDIR to another disk, and grade again."
)


class Forker(Protocol):
    """The judge's handle on the fork server."""

    home: Path
    needed: set[str]

    @property
    def alive(self) -> bool: ...

    def tell(self, request: list[object], descriptors: Sequence[int] = ()) -> None: ...

    def stop(self, folder: str) -> int: ...


class ForkedProcess:
    """Implements `protocol.Process`."""

    def __init__(
        self,
        sandbox: Forker,
        quota: scratch.Quota,
        megabytes: int,
        heavy: list[str],
        interpreter: Interpreter | None,
    ) -> None:
        self._sandbox = sandbox
        self._quota = quota
        self._where = signal.SIGTERM if interpreter else WHERE
        self._folder = os.urandom(12).hex()
        self._path = f"{sandbox.home}/{self._folder}"
        self._pid: int | None = None
        self._running = True
        self._outbox: Outbox | None = None
        self._requests, requests = socket.socketpair()
        for end in (self._requests, requests):
            end.setblocking(True)  # whatever `socket.setdefaulttimeout` has said
        self._replies, replies = os.pipe()
        self._dump, dump = os.pipe()
        self._requests.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _PIPE_BYTES)
        with suppress(OSError):  # this user's pipes are too many already
            fcntl.fcntl(replies, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        self._poll = select.poll()
        self._poll.register(self._replies, select.POLLIN)
        theirs = [requests.detach(), replies, dump]
        try:
            admitted = interpreter and (interpreter.command[0], interpreter.folders)
            sandbox.tell(["spawn", self._folder, megabytes, heavy, admitted], theirs)
        except GraderError:
            self.close()
            raise
        finally:
            for descriptor in theirs:
                os.close(descriptor)

    def write(self, data: bytes) -> None:
        if self._outbox is None:
            with suppress(OSError):
                data = data[self._requests.send(data, socket.MSG_DONTWAIT | socket.MSG_NOSIGNAL) :]
            if not data:
                return
            requests = self._requests
            self._outbox = Outbox(
                lambda x: requests.sendall(x, socket.MSG_NOSIGNAL), requests.close
            )
        self._outbox.put(data)

    def read(self, timeout: float) -> bytes | None:
        return os.read(self._replies, 1 << 16) if self._poll.poll(timeout * 1000) else None

    def started(self, pid: int) -> None:
        self._pid = pid

    def preload(self, modules: Sequence[str]) -> None:
        self._sandbox.needed.update(modules)

    def clock(self, reported: int) -> int:
        if self._pid is not None:
            with suppress(OSError):  # gone with its server, as `stop` will find
                return time.clock_gettime_ns(~self._pid << 3 | 2)  # clock_getcpuclockid(3)
        return reported

    def asleep(self) -> bool:
        """Whether no thread is running, waiting for a core or waiting for the disk."""
        for stat in Path(f"/proc/{self._pid}/task").glob("*/stat"):
            with suppress(OSError):
                if stat.read_bytes().rpartition(b") ")[2].startswith((b"R", b"D")):
                    return False
        return True

    def has_threads(self) -> bool:
        return self._threads() > 1

    def excess(self) -> str | None:
        if self._threads() > MAX_THREADS:
            return f"Your code started more than {MAX_THREADS} threads."
        if self._quota.exceeded(self._path):
            return (
                f"Your code filled its folder: it may write {scratch.MAX_BYTES >> 20} MB "
                f"in {scratch.MAX_ENTRIES} files."
            )
        if self._quota.has_filled_disk(self._path):  # the program may have caught the error
            raise GraderError(_NO_ROOM)
        return None

    def require_room(self) -> None:
        if self._quota.is_beyond_disk(self._path):
            raise GraderError(_NO_ROOM)

    def stop(self) -> tuple[int, bytes]:
        dump = self._ask_where()
        self._running = False
        status = self._sandbox.stop(self._folder)
        return status, dump

    def close(self) -> None:
        if self._running:
            self._signal(signal.SIGKILL)  # at once, though the server be busy importing
            with suppress(GraderError):
                self._sandbox.tell(["release", self._folder])
        if self._outbox:
            self._outbox.close()
        else:
            self._requests.close()
        os.close(self._replies)
        os.close(self._dump)

    def _threads(self) -> int:
        try:
            return len(os.listdir(f"/proc/{self._pid}/task"))
        except OSError:
            return 0

    def _signal(self, number: int) -> None:
        if self._pid is not None and self._sandbox.alive:
            with suppress(ProcessLookupError):
                os.kill(self._pid, number)

    def _ask_where(self) -> bytes:
        waiting = select.poll()
        waiting.register(self._dump, select.POLLIN)
        self._signal(self._where)
        dump, timeout = b"", 500
        while len(dump) < 1 << 16 and waiting.poll(timeout):
            if not (part := os.read(self._dump, 1 << 16)):
                break
            dump, timeout = dump + part, 30
        return dump
