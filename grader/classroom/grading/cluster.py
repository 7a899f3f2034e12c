"""Workers on other machines, through Dask. They share no file system with this one."""

from __future__ import annotations

import hashlib
import shutil
import socket
import sys
import tempfile
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from distributed import Client, Worker, WorkerPlugin, get_worker

from grader.classroom.grading import lacking
from grader.classroom.grading.bench import Bench, Setup, engine_digest
from grader.errors import GraderError, UsageError
from grader.files import write_atomically

if TYPE_CHECKING:
    from grader.rubric.assignment import Assignment


class Cluster:
    def __init__(self, address: str, assignment: Assignment, trust: bool, out: Path) -> None:
        try:
            self._client: Any = Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise UsageError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
        # Named after the class folder, so that a run replaces what a killed one left behind.
        run = hashlib.sha256(ascii((socket.gethostname(), out)).encode()).hexdigest()[:16]
        self._name = f"grader-{run}"
        try:
            self._client.register_plugin(_Courier(assignment, trust), name=self._name)
        except Exception as error:  # whatever the worker raised
            self.close()
            raise UsageError(f"A worker at {address} cannot run the grader: {error}") from None
        self._executor = self._client.get_executor(pure=False)  # type: ignore[no-untyped-call]
        if not self.size():
            print(f"Waiting for a worker to join {address}.", file=sys.stderr)

    def size(self) -> int:
        try:
            return sum(self._client.nthreads().values())
        except Exception as error:  # Dask has no one type for a closed client
            raise GraderError(f"Lost the Dask scheduler ({error}). Run again to go on.") from error

    def grade(self, name: str, content: bytes) -> Future[bytes]:
        return cast("Future[bytes]", self._executor.submit(_grade, self._name, (name, content)))

    def installed(self, modules: set[str]) -> set[str]:
        """A worker that is yet to join may have any of them."""
        try:
            answers = self._client.run(lacking.installed, modules)
        except Exception as error:  # whatever a worker raised
            raise GraderError(
                f"Cannot ask the Dask workers for their libraries: {error}"
            ) from error
        return set[str]().union(*answers.values()) if answers else modules

    def close(self) -> None:
        with suppress(Exception):  # the scheduler may be gone
            self._client.unregister_worker_plugin(self._name)
        self._client.close()


class _Courier(WorkerPlugin):
    """Carries the assignment to each worker, including those that join or restart later."""

    def __init__(self, assignment: Assignment, trust: bool) -> None:
        self.id, self.trust, self.engine = assignment.id, trust, engine_digest()
        self.files = assignment.staff_files()

    def setup(self, worker: Worker) -> None:
        scratch = Path(worker.local_directory)
        self.folder = Path(tempfile.mkdtemp(prefix="course-", dir=scratch))
        for name, content in self.files.items():
            write_atomically(self.folder / name, content)
        self.matches = engine_digest() == self.engine
        # Dask spills other students' files and results into its scratch folder.
        self.bench = Bench(Setup(self.folder, self.id, None, self.trust, (scratch / "storage",)))

    def teardown(self, worker: Worker) -> None:
        self.bench.close()
        shutil.rmtree(self.folder)


def _grade(plugin: str, submission: tuple[str, bytes]) -> bytes:
    worker = get_worker()
    course = cast(_Courier, worker.plugins[plugin])
    if not course.matches:
        raise UsageError(
            f"The worker {worker.address} has another version of grader than this machine, and "
            "could give other marks. Start every worker from the same image."
        )
    return course.bench.grade(*submission)
