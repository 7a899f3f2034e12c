"""The sandbox on Linux: the judge's handle on a fork server. Imports little until it is used."""

from __future__ import annotations

import array
import json
import os
import site
import socket
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from grader.errors import GraderError
from grader.sandbox import scratch
from grader.sandbox.heavy import HEAVY, foreseen
from grader.sandbox.host import ENVIRONMENT, python_command

if TYPE_CHECKING:
    from grader.program import Program
    from grader.sandbox.protocol import Translate, Worker


class ForkSandbox:
    """Implements `protocol.Sandbox`, with exactly the given `layers` or not at all."""

    def __init__(self, layers: Sequence[str], private: Sequence[Path] = ()) -> None:
        self.isolation = list(layers)
        self.needed: set[str] = set()  # slow imports that some worker has made
        self._foreseen: set[str] = set()
        self._preloaded: set[str] = set()
        self.home = _make_home()
        self._copies: dict[tuple[str, int, int], str] = {}
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._control.setblocking(True)  # whatever `socket.setdefaulttimeout` has said
        settings = {
            "control": theirs.fileno(),
            "judge": os.getpid(),
            "layers": self.isolation,
            "private": [os.path.abspath(path) for path in private],
        }
        with theirs, open(self.home / "log", "wb", opener=_for_owner) as log:
            self._server = subprocess.Popen(
                [*python_command("grader.sandbox.server"), json.dumps(settings)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                pass_fds=[theirs.fileno()],
                cwd=self.home,
                env=_environment(self.home),
                start_new_session=True,  # out of reach of the terminal and its Ctrl-C
            )
        self._log = os.open(self.home / "log", os.O_RDONLY)
        os.unlink(self.home / "log")

    def start(self, program: Program, megabytes: int, translate: Translate | None = None) -> Worker:
        from msgspec.structs import replace

        from grader.sandbox.forked_process import ForkedProcess
        from grader.sandbox.worker import ProcessWorker

        data = {name: f"../{self._copy(path)}" for name, path in program.data.items()}
        quota, interpreter = scratch.Quota(program), program.interpreter

        def spawn() -> ForkedProcess:
            heavy = [] if interpreter else self._to_preload(program)
            return ForkedProcess(self, quota, megabytes, heavy, interpreter)

        return ProcessWorker(replace(program, data=data), spawn, translate)

    def close(self) -> None:
        if self._control.fileno() < 0:
            return
        with self._control:
            self._control.shutdown(socket.SHUT_RDWR)
        os.close(self._log)
        waiting = threading.Thread(target=self._await_server, daemon=True)
        waiting.start()
        waiting.join(1)  # the workers are gone by then, but a jail can take seconds to remove

    def _await_server(self) -> None:
        self._server.wait()
        if self.home.exists():  # the server was killed
            scratch.remove(str(self.home))

    def tell(self, request: list[object], descriptors: Sequence[int] = ()) -> None:
        rights = (socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", descriptors))
        try:
            self._control.sendmsg([json.dumps(request).encode()], [rights], socket.MSG_NOSIGNAL)
        except OSError as error:
            raise self._broken() from error

    def stop(self, folder: str) -> int:
        """End the worker in this scratch folder, and give its exit status."""
        self.tell(["stop", folder])
        with suppress(OSError):
            while packet := self._control.recv(1 << 10):
                stopped, status = json.loads(packet)
                if stopped == folder:  # an interrupted wait leaves its answer behind
                    return int(status)
        raise self._broken()

    @property
    def alive(self) -> bool:
        return self._server.poll() is None

    def _to_preload(self, program: Program) -> list[str]:
        """What workers are known to need, and this program may; a lone one pays for no others."""
        sources = [*program.files.values(), *program.given.values()]
        self._foreseen |= foreseen(sources, is_solution=program.whole)

        def is_wanted(module: str) -> bool:
            # A driver may make an optimiser, though the program never mentions one.
            is_for_driver = module in self.needed and module.startswith("torch.")
            word = "torch" if is_for_driver else HEAVY.get(module, module)
            return module.startswith("grader.") or any(word.encode() in text for text in sources)

        modules = sorted(filter(is_wanted, (self.needed | self._foreseen) - self._preloaded))
        self._preloaded.update(modules)
        return modules

    def _broken(self) -> GraderError:
        log = os.pread(self._log, 1 << 16, 0) if self._control.fileno() >= 0 else b""
        reason = log.decode(errors="replace").strip().rpartition("\n")[2]
        return GraderError(f"The sandbox's server has stopped. {reason}".strip())

    def _copy(self, path: str) -> str:
        """The name of the one copy of a data file that all of this sandbox's workers read."""
        try:
            status = os.stat(path)
            key = (path, status.st_mtime_ns, status.st_size)
            if key not in self._copies:
                name = os.urandom(12).hex()
                (self.home / name).write_bytes(Path(path).read_bytes())
                (self.home / name).chmod(0o444)
                self._copies[key] = name
        except OSError as error:
            raise GraderError(f"The course's data could not be provided: {error}") from error
        return self._copies[key]


def _for_owner(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _make_home() -> Path:
    """Nobody else can list it, and the names in it cannot be guessed."""
    for parent in filter(None, (os.environ.get("TMPDIR"), "/tmp", "/dev/shm")):
        home = Path(parent, f"grader-{os.urandom(8).hex()}").resolve()
        with suppress(OSError):
            home.mkdir(0o700)
            home.chmod(0o711)
            return home
    raise GraderError("There is no writable temporary folder. Set TMPDIR to one.")


def _environment(home: Path) -> dict[str, str]:
    """Of the judge's own, only what it takes to find the same libraries."""
    environment = {
        **ENVIRONMENT,
        "HOME": str(home),
        "MPLCONFIGDIR": str(home / "matplotlib"),
        "MALLOC_ARENA_MAX": "1",  # each further arena would reserve 64 MB of the memory limit
        "PYTHONUSERBASE": site.getuserbase(),
    }
    if not site.ENABLE_USER_SITE:
        environment["PYTHONNOUSERSITE"] = "1"
    extra = map(os.path.abspath, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    environment["PYTHONPATH"] = os.pathsep.join(path for path in extra if path != os.getcwd())
    for name in ("PYTHONHOME", "LD_LIBRARY_PATH"):
        if name in os.environ:
            environment[name] = os.environ[name]
    return environment
