"""Workers on this machine, and feeding any pool of workers a few jobs at a time."""

from __future__ import annotations

import atexit
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from multiprocessing.connection import wait as wait_for_input
from typing import Protocol, TypeVar

from grader.classroom.grading import lacking
from grader.classroom.grading.bench import Bench, Setup

Tag = TypeVar("Tag")
Value = TypeVar("Value")

_BYTES_IN_FLIGHT = 200_000_000


class Pool(Protocol):
    def size(self) -> int:
        """How many submissions it can grade at once, just now."""

    def grade(self, name: str, content: bytes) -> Future[bytes]:
        """Run `Bench.grade` on some worker."""

    def installed(self, modules: set[str]) -> set[str]:
        """Those of the modules that a worker may have."""

    def close(self) -> None: ...


def as_finished(
    started: Iterable[tuple[Tag, int, Future[Value]]], size: Callable[[], int]
) -> Iterator[tuple[Tag, Future[Value]]]:
    """`started` starts a job of so many bytes each time it is asked, which is only when needed."""
    jobs = iter(started)
    running: dict[Future[Value], tuple[Tag, int]] = {}
    more = True
    while more or running:
        workers = max(size(), 1)
        while more and len(running) < 3 * workers:
            held = sum(length for _, length in running.values())
            if len(running) >= workers and held > _BYTES_IN_FLIGHT:
                break
            job = next(jobs, None)
            more = job is not None
            if job:
                running[job[2]] = job[:2]
        # The time-out is for noticing workers that join.
        for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
            yield running.pop(future)[0], future


class LocalPool:
    """Starts no process until it has a job, and leaves none behind, even after `kill -9`."""

    def __init__(self, setup: Setup, workers: int) -> None:
        self._setup, self._workers = setup, workers
        self._executor: ProcessPoolExecutor | None = None
        self._watched, self._lifeline = multiprocessing.Pipe(duplex=False)

    def size(self) -> int:
        return self._workers

    def grade(self, name: str, content: bytes) -> Future[bytes]:
        return self.submit(_grade, name, content)

    def installed(self, modules: set[str]) -> set[str]:
        return lacking.installed(modules)

    def submit(self, function: Callable[..., Value], *arguments: object) -> Future[Value]:
        if self._executor:
            # It breaks when a worker is killed, perhaps for lack of memory.
            with suppress(BrokenExecutor), _interrupt_held():
                return self._executor.submit(function, *arguments)
        context = multiprocessing.get_context("spawn")
        start = (self._setup, self._watched)
        self._executor = ProcessPoolExecutor(self._workers, context, _start, start)
        with _interrupt_held():
            return self._executor.submit(function, *arguments)

    def close(self) -> None:
        """Ends the workers now, whatever they are doing."""
        self._lifeline.close()
        if self._executor:
            self._executor.shutdown(cancel_futures=True)
        self._watched.close()


@contextmanager
def _interrupt_held() -> Iterator[None]:
    """A worker that starts now inherits this, so Ctrl-C cannot catch it in its imports."""
    _hold_interrupt(True)
    try:
        yield
    finally:
        _hold_interrupt(False)


def _hold_interrupt(held: bool) -> None:
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK if held else signal.SIG_UNBLOCK, [signal.SIGINT])


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


# In a worker.
_bench: Bench
_not_grading = threading.Lock()


def _start(setup: Setup, lifeline: Connection) -> None:
    global _bench
    for library in ("OMP", "OPENBLAS", "MKL"):  # the workers fill the cores already
        os.environ[f"{library}_NUM_THREADS"] = "1"
    _bench = Bench(setup)
    atexit.register(_bench.close)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the parent to act on
    _hold_interrupt(False)
    _not_grading.acquire()
    threading.Thread(target=_end_with, args=[lifeline], daemon=True).start()


def _end_with(lifeline: Connection) -> None:
    """Never end half-way through sending an outcome, as the parent would wait for the rest."""
    wait_for_input([lifeline])
    parent = multiprocessing.parent_process()
    while parent and parent.is_alive() and not _not_grading.acquire(timeout=0.05):
        pass
    os._exit(1)  # the sandbox sees this, and clears up


def _grade(name: str, content: bytes) -> bytes:
    _not_grading.release()
    try:
        return _bench.grade(name, content)
    finally:
        _not_grading.acquire()
