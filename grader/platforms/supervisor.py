"""Grades in a process of its own, so that there is a result whatever becomes of that process."""

from __future__ import annotations

import multiprocessing
import os
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from multiprocessing.connection import Connection
from pathlib import Path

from msgspec.structs import replace

from grader.errors import EmptySubmission, GraderError, UsageError
from grader.intake import read_submission
from grader.platforms.platform import COURSE, Job, Platform, is_prose
from grader.result import Item, Result, Status
from grader.sandbox import open_sandbox
from grader.sandbox.host import available_layers, holds

OUT_OF_TIME = "The platform's time limit came before grading was done."
UNCONFINED = "This server cannot confine student code: that needs Linux, with Landlock or as root."


def supervise(job: Job, platform: Platform, folder: Path, home: Path) -> Result:
    """`folder` is the platform's, and `home` holds the unpacked archive."""
    deadline = time.monotonic() + job.seconds - job.margin
    context = multiprocessing.get_context("fork")
    inbox, outbox = context.Pipe(duplex=False)
    judge = context.Process(target=_judge, args=(job, platform, folder, home, outbox))
    judge.start()
    outbox.close()
    done: list[Item] = []
    try:
        while inbox.poll(max(deadline - time.monotonic(), 0)):
            message = inbox.recv()
            if isinstance(message, Result):
                return message
            if isinstance(message, str):
                return unfinished(job, "grader_error", message, done)
            done.append(message)
        return unfinished(job, "pending", OUT_OF_TIME, done)
    except (EOFError, OSError):
        return unfinished(job, "grader_error", "The grader was stopped before it was done.", done)
    finally:
        judge.kill()  # its workers end with it
        judge.join()


def unfinished(job: Job, status: Status, reason: str, done: Sequence[Item] = ()) -> Result:
    """Keep what is done, and give the other automatic checks this status."""
    marked = {item.id: item for item in done}
    items = [
        marked.get(
            item.id, item if is_prose(item) else replace(item, status=status, message=reason)
        )
        for item in job.blank.items
    ]
    return replace(job.blank, items=items, notes=[reason], adjustments=[]).tally()


def _judge(job: Job, platform: Platform, folder: Path, home: Path, outbox: Connection) -> None:
    """Sends each item, and then the result or the reason why there is none."""
    with open(os.devnull, "wb") as nowhere:  # a check may print, and these are the platform's
        os.dup2(nowhere.fileno(), 1)
        os.dup2(nowhere.fileno(), 2)
    try:
        outbox.send(_grade(job, platform, folder, home, outbox.send))
    except Exception as error:
        outbox.send(f"The grader could not run. {type(error).__name__}: {error}")


def _grade(
    job: Job, platform: Platform, folder: Path, home: Path, send: Callable[[Item], None]
) -> Result:
    if not holds(available_layers()):
        return unfinished(job, "grader_error", UNCONFINED)
    handed_in = _handed_in(platform, folder, home / "submission")
    private = [folder, folder / platform.archive, home / COURSE, handed_in]
    with closing(open_sandbox(private=private)) as sandbox:
        from grader.judge import Judge  # while the sandbox warms up
        from grader.rubric.course import Course

        assignment = Course(home / COURSE).assignment(job.blank.assignment)
        try:
            submission = read_submission(handed_in)
        except UsageError as error:
            if isinstance(error.__cause__, PermissionError):
                raise GraderError(error) from error
            status: Status = "missing" if isinstance(error, EmptySubmission) else "pending"
            return unfinished(job, status, f"Nothing could be graded: {error}")
        with closing(Judge(assignment, sandbox)) as judge:
            judge.on_item, judge.runner.megabytes = send, job.worker_megabytes
            result = judge.grade(submission)
    result.chosen = job.blank.chosen
    return result.tally()


def _handed_in(platform: Platform, folder: Path, copy: Path) -> Path:
    """The student's files alone. A lone file goes by its content, as Autolab renames it."""
    source = folder / platform.submission
    if platform.own_files:
        own = {str(source): platform.own_files}
        copy.mkdir(0o700)
        source = shutil.copytree(
            source, copy / "submission", symlinks=True, ignore=lambda at, _: own.get(at, ())
        )
    entries = list(source.iterdir())
    is_lone_file = len(entries) == 1 and entries[0].is_file() and not entries[0].is_symlink()
    return entries[0] if is_lone_file else source
