"""The warm process that workers are forked from. It never sees a program.

Each request is one JSON packet: `spawn` comes with a worker's three descriptors, `stop` is answered
with its exit status, and `release` is not answered.
"""

from __future__ import annotations

import faulthandler
import gc
import importlib
import json
import os
import signal
import socket
import sys
import time
import traceback
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from grader.sandbox import scratch
from grader.sandbox.host import WHERE
from grader.sandbox.octave import installation


class Server:
    def __init__(self, control: socket.socket, settings: dict[str, Any]) -> None:
        self._control = control
        self._settings = settings
        self._workers: dict[str, int] = {}  # scratch folder -> pid

    def run(self) -> None:
        gc.disable()  # imports make little garbage
        from grader.sandbox.confine import Confinement

        for module in ("grader.sandbox.serve", "encodings.utf_8_sig"):
            importlib.import_module(module)
        settings = self._settings
        self._confinement = Confinement(settings["layers"], settings["private"], Path.cwd())
        self._control.settimeout(1)
        while True:
            try:
                packet, descriptors, _, _ = socket.recv_fds(self._control, 1 << 16, 3)
            except TimeoutError:
                if os.getppid() != settings["judge"]:  # a fork of the judge holds its end open
                    return
                continue
            if not packet:
                return
            action, folder, *details = json.loads(packet)
            if action == "spawn":
                self._spawn(folder, descriptors, *details)
                continue
            status = self._reap(folder)
            if action == "stop":
                self._control.send(json.dumps([folder, status]).encode())
            with suppress(FileNotFoundError):  # trusted code can remove it
                scratch.remove(folder)

    def close(self) -> None:
        for folder in list(self._workers):
            self._reap(folder)

    def _spawn(
        self, folder: str, descriptors: list[int], megabytes: int, heavy: list[str], octave: str
    ) -> None:
        if octave:
            self._confinement.admit_octave(octave)
        for module in heavy:
            _preload(module)
        os.mkdir(folder, 0o700)
        gc.freeze()  # or a worker's collections would copy every page
        pid = _fork()
        if pid == 0:
            try:
                self._become_worker(folder, megabytes, octave, *descriptors)
            finally:
                os._exit(1)
        self._workers[folder] = pid
        for descriptor in descriptors:
            os.close(descriptor)

    def _become_worker(
        self, folder: str, megabytes: int, octave: str, requests: int, replies: int, dump: int
    ) -> NoReturn:
        from grader.sandbox.serve import Channel, serve

        self._control.close()
        os.dup2(1, 2)  # to /dev/null
        os.chdir(folder)
        gc.enable()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        faulthandler.enable(dump)
        faulthandler.register(WHERE, dump)
        confinement = self._confinement
        serve(
            Channel(partial(os.read, requests, 1 << 18), replies),
            partial(confinement.enter, megabytes=megabytes, keep=(requests, replies, dump)),
            partial(installation.become, octave, requests, replies, dump),
            confinement.room_to_import,
        )

    def _reap(self, folder: str) -> int:
        """Until now the pid could not be reused, so the judge could safely signal it."""
        pid = self._workers.pop(folder)
        os.kill(pid, signal.SIGKILL)
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _fork() -> int:
    """Another worker's threads may have used up a container's pids, until its judge ends it."""
    for _ in range(100):
        with suppress(BlockingIOError):
            return os.fork()
        time.sleep(0.1)
    return os.fork()


def _preload(module: str) -> None:
    with suppress(Exception):  # the worker will meet the same error, and report it
        importlib.import_module(module)
        if module == "grader.loading.python2":
            sys.modules[module].convert("")  # builds its grammar
        if module == "matplotlib.pyplot":
            importlib.import_module("matplotlib.backends.backend_agg")
            importlib.import_module("grader.sandbox.drawn")
            # Before 3.11, matplotlib also finds the system's fonts, which a worker cannot read.
            fonts = sys.modules["matplotlib.font_manager"].fontManager
            own = sys.modules["matplotlib"].get_data_path()
            fonts.ttflist = [font for font in fonts.ttflist if font.fname.startswith(own)]


def main() -> NoReturn:
    settings = json.loads(sys.argv[1])
    home = os.getcwd()
    os.umask(0o022)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    server = Server(socket.socket(fileno=settings["control"]), settings)
    try:
        server.run()
    except Exception:
        traceback.print_exc()
    finally:
        server.close()
        scratch.remove(home)
        os._exit(0)
