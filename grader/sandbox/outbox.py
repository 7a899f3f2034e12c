"""Writes on a thread of its own, so that a worker that does not read cannot block the judge."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue


class Outbox:
    def __init__(self, write: Callable[[bytes], object], close: Callable[[], object]) -> None:
        self._queue: SimpleQueue[bytes | None] = SimpleQueue()
        threading.Thread(target=self._drain, args=(write, close), daemon=True).start()

    def put(self, data: bytes) -> None:
        self._queue.put(data)

    def close(self) -> None:
        self._queue.put(None)

    def _drain(self, write: Callable[[bytes], object], close: Callable[[], object]) -> None:
        for data in iter(self._queue.get, None):
            with suppress(OSError):  # the worker has ended, as reading from it will show
                write(data)
        with suppress(OSError):
            close()
