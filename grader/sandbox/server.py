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
from grader.sandbox.host import RUNTIME, WHERE


class Server:
    def __init__(self, control: socket.socket, settings: dict[str, Any]) -> None:
        self._control = control
        self._settings = settings
        self._workers: dict[str, int] = {}  # scratch folder -> pid

    def run(self) -> None:
        gc.disable()  # imports make little garbage
        from grader.sandbox.confine import Confinement

        self._runtime = importlib.import_module(RUNTIME)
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
        self,
        folder: str,
        descriptors: list[int],
        megabytes: int,
        heavy: list[str],
        interpreter: Any,
    ) -> None:
        if interpreter:
            self._confinement.admit(*interpreter)
        for module in heavy:
            with suppress(Exception):  # the worker will meet the same error, and report it
                self._runtime.preload(module)
        os.mkdir(folder, 0o700)
        gc.freeze()  # or a worker's collections would copy every page
        pid = _fork()
        if pid == 0:
            try:
                self._become_worker(folder, megabytes, *descriptors)
            finally:
                os._exit(1)
        self._workers[folder] = pid
        for descriptor in descriptors:
            os.close(descriptor)

    def _become_worker(
        self, folder: str, megabytes: int, requests: int, replies: int, dump: int
    ) -> None:
        from grader.sandbox.channel import Channel

        self._control.close()
        os.dup2(1, 2)  # to /dev/null
        os.chdir(folder)
        gc.enable()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        faulthandler.enable(dump)
        faulthandler.register(WHERE, dump)
        confinement = self._confinement
        channel = Channel(partial(os.read, requests, 1 << 18), replies)
        keep = (requests, replies, dump)
        program = channel.open(partial(confinement.enter, megabytes=megabytes, keep=keep))
        if program.interpreter:
            _become(program.interpreter.command, keep)
        self._runtime.serve(channel, program, confinement.room_to_import)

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


def _become(command: list[str], streams: tuple[int, ...]) -> None:
    """Replace this process, which stays as confined as it is, and keeps its clock and its pid."""
    for standard, descriptor in enumerate(streams):
        os.dup2(descriptor, standard)
    os.closerange(3, 1 << 16)
    try:
        os.execv(command[0], command)
    except OSError as error:
        os.write(2, f"{command[0]} could not be run: {error}".encode())
        os._exit(1)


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
