"""What a platform's module provides, and what they all share."""

from __future__ import annotations

import io
import tarfile
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from grader.late import Late
from grader.report import render_item_text, wording
from grader.result import WAITING, Item, Result

ARCHIVE = "grader.tar.gz"  # the engine, and the two below
COURSE = "course"
JOB = "job.json"
LAUNCHER = "run_grader.sh"
SETUP = "setup.sh"


class Job(Struct, kw_only=True):
    """What is settled at export, so that a result can be written without loading the assignment."""

    platform: str
    blank: Result  # with every item pending
    seconds: int  # the platform's limit on wall time
    worker_megabytes: int  # what the platform has room for
    late: Late | None
    visibility: str

    @property
    def margin(self) -> int:
        """The seconds that are kept for starting, and for writing the result."""
        return min(max(self.seconds // 10, 10), 60)


class Parts(Struct):
    """What every bundle is made of."""

    archive: bytes
    launcher: bytes
    setup: bytes


class Output(Struct, kw_only=True):
    files: dict[str, str] = {}  # by path from the launcher's folder
    stdout: str = ""
    stderr: str = ""


class Platform(ABC):
    """Paths are from the folder in which the platform runs the launcher."""

    seconds: int  # the default limits of a job
    megabytes: int | None = None
    archive = ARCHIVE
    submission = "."
    own_files: tuple[str, ...] = ()  # what lies among the student's files and is not theirs

    @abstractmethod
    def files(self, job: Job, parts: Parts) -> dict[str, bytes]:
        """What the instructor uploads, by name."""

    @abstractmethod
    def steps(self, job: Job) -> Iterator[str]:
        """What the instructor does next."""

    @abstractmethod
    def output(self, job: Job, result: Result) -> Output:
        """The result, in the platform's format."""

    def adjust(self, job: Job, result: Result, folder: Path) -> None:
        """Apply the assignment's late rule, unless the platform has late penalties of its own."""
        return


class TestEntry(Struct):
    """An item as a platform's test."""

    item: Item
    name: str
    text: str
    score: float
    max_score: float  # 0 for extra credit, and for an alternative that does not count
    counts: bool

    @property
    def is_pending(self) -> bool:
        return self.item.status in WAITING


def rows(result: Result) -> Iterator[TestEntry]:
    for question in result.questions:
        counts, standing = result.counts(question), wording.standing(result, question)
        for item in result.items_of(question):
            remarks = [standing] if standing else []
            if counts and item.status in WAITING:
                remarks.append(f"{wording.points(item.max_score)} pending")
            name = f"{item.id}: {item.title}" + (f" ({', '.join(remarks)})" if remarks else "")
            score, max_score = item.score if counts else 0.0, 0.0 if standing else item.max_score
            yield TestEntry(item, name, render_item_text(item), score, max_score, counts)


def is_prose(item: Item) -> bool:
    """A person marks it, whatever was handed in."""
    return item.kind == "prose"


def total(points: Iterable[float]) -> float:
    return round(float(sum(points)), 4)


def split_points(result: Result) -> tuple[str, str]:
    """How much of the assignment's total is marked by the grader, and how much by staff."""
    by_staff = total(row.max_score for row in rows(result) if is_prose(row.item))
    return wording.points(result.max_score - by_staff), wording.points(by_staff)


def tarred(files: dict[str, bytes]) -> bytes:
    """Unpacked, the course's files are for their owner alone."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mtime = len(content), int(time.time())
            member.mode = 0o600 if name.startswith(f"{COURSE}/") else 0o644
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()
