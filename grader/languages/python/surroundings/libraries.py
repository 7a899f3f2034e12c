"""Adjusts the libraries that expect a screen, a browser, a socket or /proc."""

from __future__ import annotations

import os
import sys
from types import ModuleType
from typing import Any

from grader.languages.python.loading.hooks import when_imported


def prepare() -> None:
    when_imported("matplotlib", _keep_backend)
    when_imported("tqdm.std", _stop_monitor)
    when_imported("tqdm.notebook", _print_progress)
    if sys.platform == "linux":
        # scikit-learn would list its libraries from /proc, which a worker cannot read.
        when_imported("threadpoolctl", lambda module: vars(module).update(_HAS_PROCFS=False))
        when_imported("asyncio.selector_events", _wake_through_pipe)


def _keep_backend(matplotlib: ModuleType) -> None:
    vars(matplotlib)["use"] = lambda *_, **__: None

    def switch_only_to_files(pyplot: ModuleType) -> None:
        switch = pyplot.switch_backend
        vars(pyplot)["switch_backend"] = lambda *_, **__: switch("agg")

    when_imported("matplotlib.pyplot", switch_only_to_files)


def _stop_monitor(module: ModuleType) -> None:
    """Its thread would outlive the call."""
    module.tqdm.monitor_interval = 0


def _print_progress(module: ModuleType) -> None:
    plain = sys.modules["tqdm.std"]
    vars(module).update(dict.fromkeys(["tqdm", "tqdm_notebook"], plain.tqdm))
    vars(module).update(dict.fromkeys(["trange", "tnrange"], plain.trange))


class _PipeEnd:
    """As much of a socket as an event loop needs in order to wake itself."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    def fileno(self) -> int:
        return self._descriptor

    def recv(self, size: int) -> bytes:
        return os.read(self._descriptor, size)

    def send(self, data: bytes) -> int:
        return os.write(self._descriptor, data)

    def setblocking(self, flag: bool) -> None:
        os.set_blocking(self._descriptor, flag)

    def close(self) -> None:
        os.close(self._descriptor)


def _wake_through_pipe(module: ModuleType) -> None:
    """A worker can make no socket, not even a pair."""
    socket: Any = module.socket
    socket.socketpair = lambda *_: tuple(map(_PipeEnd, os.pipe()))
