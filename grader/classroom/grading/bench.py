"""What a worker does, here or on another machine: one student's files -> an outcome."""

from __future__ import annotations

import hashlib
import io
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from grader.errors import UsageError
from grader.files import engine_files
from grader.result import Result

if TYPE_CHECKING:
    from grader.judge import Judge


class Setup(Struct, frozen=True):
    """What a worker needs before its first submission. The paths are on its own machine."""

    course: Path
    assignment: str
    data: Path | None
    trust: bool
    private: tuple[Path, ...]


class Graded(Struct):
    result: Result | None = None
    problem: str = ""
    retry: bool = False


def our_fault(error: BaseException) -> Graded:
    return Graded(problem=f"The grader failed: {type(error).__name__}: {error}", retry=True)


class Bench:
    """A judge and its sandbox for each thread that grades, opened on first use."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._open: dict[int, tuple[Judge, ExitStack]] = {}

    def grade(self, name: str, content: bytes) -> bytes:
        """A `Graded` as JSON. Raises only what would stop every other submission too."""
        from grader.intake import read_submission

        try:
            submission = read_submission(io.BytesIO(content), name)
        except UsageError as error:
            return msgspec.json.encode(Graded(problem=str(error)))
        judge = self._judge()
        try:
            result = judge.grade(submission)
            failed = result.has_grader_error
            outcome = msgspec.json.encode(Graded(result, retry=failed))
        except Exception as error:
            failed, outcome = True, msgspec.json.encode(our_fault(error))
        if failed:  # the sandbox may be broken, so the next student gets a new one
            self._open.pop(threading.get_ident())[1].close()
        return outcome

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1][1].close()

    def _judge(self) -> Judge:
        from grader.sandbox import open_sandbox

        setup, thread = self._setup, threading.get_ident()
        if thread not in self._open:
            with ExitStack() as stack:
                private = [setup.course / "reference", *setup.private]
                sandbox = open_sandbox(trust=setup.trust, private=private)
                stack.callback(sandbox.close)
                # Imported now, while the sandbox starts.
                from grader.judge import Judge
                from grader.rubric.course import Course

                judge = Judge(
                    Course(setup.course).assignment(setup.assignment, setup.data), sandbox
                )
                stack.callback(judge.close)
                self._open[thread] = judge, stack.pop_all()
        return self._open[thread][0]


def engine_digest() -> str:
    """Changes whenever any file of the grader does."""
    return hashlib.sha256(msgspec.msgpack.encode(engine_files())).hexdigest()
