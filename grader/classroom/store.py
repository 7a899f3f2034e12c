"""The class folder, a stored format that later releases must open. See docs/class.md."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct

from grader.classroom.roster import Student
from grader.errors import UsageError
from grader.files import write_atomically
from grader.result import Result

FORMAT = 1
#: The settings that are paths. They are kept relative to the class folder, so both can move.
PATHS = ("download", "course", "data", "times", "extensions", "gradebook")
_PLAIN_NAME = re.compile(r"\w(?:[\w @+.,'-]{0,58}\w)?")


class Settings(Struct, kw_only=True):
    """The options of the last run, which the next one starts from."""

    format: int = FORMAT
    assignment: str | None = None
    download: str | None = None
    layout: str | None = None
    course: str | None = None
    data: str | None = None
    due: str | None = None
    timezone: str | None = None
    times: str | None = None
    extensions: str | None = None
    choose: str | None = None
    gradebook: str | None = None
    column: str | None = None


class Heading(Struct, kw_only=True):
    """What came of grading one student's attempt, short of the result itself."""

    student: Student
    grader: str  # a digest of the rubric, the data and the engine
    problem: str = ""  # why there is no result
    retry: bool = False  # the fault was ours
    lacks: list[str] = []  # the modules that checks wait for, which were not installed


class Record(Heading, kw_only=True):
    result: Result | None = None  # as the judge gave it: before policy and staff marks


class _Format(Struct):
    format: int


class ClassFolder:
    def __init__(self, path: Path) -> None:
        self.path = path = path.resolve()
        self.settings = path / "class.json"
        self.records = path / "graded"
        self.reports = path / "students"
        self.staff_sheet = path / "staff-marks.csv"
        self.history = path / "staff-marks-history"
        self.marks = path / "marks.csv"
        self.page = path / "index.html"
        self.gradebook = path / "gradebook-filled.csv"

    def read_settings(self) -> Settings:
        if not self.settings.exists():
            outputs = [self.records, self.reports, self.marks, self.page, self.gradebook]
            if taken := next((path for path in outputs if path.exists()), None):
                raise UsageError(
                    f"{taken} would be overwritten, and {self.path} is not a class folder: it has "
                    f"no {self.settings.name}. Choose another --out."
                )
            return Settings()
        try:
            text = self.settings.read_bytes()
            if msgspec.json.decode(text, type=_Format).format > FORMAT:
                raise UsageError(f"{self.path} was made by a newer grader. Upgrade to open it.")
            settings = msgspec.json.decode(text, type=Settings)
        except (OSError, msgspec.DecodeError) as error:
            raise UsageError(f"Cannot read {self.settings}: {error}.") from None
        paths = {name: value for name in PATHS if (value := getattr(settings, name))}
        absolute = {name: os.path.normpath(self.path / value) for name, value in paths.items()}
        return msgspec.structs.replace(settings, **absolute)

    def write_settings(self, settings: Settings) -> None:
        paths = {name: value for name in PATHS if (value := getattr(settings, name))}
        relative = {name: os.path.relpath(value, self.path) for name, value in paths.items()}
        content = msgspec.json.encode(msgspec.structs.replace(settings, **relative))
        write_atomically(self.settings, msgspec.json.format(content, indent=1) + b"\n")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The system frees this lock when its process ends, however that happens."""
        path = self.path / ".lock"
        if not self.path.exists():
            write_atomically(self.path / ".gitignore", b"*\n")  # marks are not for a repository
        try:
            held = FileLock(path).acquire(timeout=1)
        except Timeout:
            raise UsageError(f"Another run is using {self.path}. Wait for it to end.") from None
        except OSError as error:
            raise UsageError(f"Cannot write in {self.path}: {error.strerror}.") from None
        with held:
            yield

    def headings(self) -> dict[str, Heading]:
        """By student. A record that is damaged is left out, and so is graded again."""
        found = {}
        for path in self.records.glob("*.json"):
            try:
                heading = msgspec.json.decode(path.read_bytes(), type=Heading)
            except (msgspec.DecodeError, UnicodeError):
                continue
            if path.name == self.record_path(heading.student.id).name:
                found[heading.student.id] = heading
        return found

    def read(self, student: str) -> Record:
        path = self.record_path(student)
        try:
            return msgspec.json.decode(path.read_bytes(), type=Record)
        except (OSError, msgspec.DecodeError) as error:
            raise UsageError(f"Cannot read {path}: {error}. Delete it to grade again.") from None

    def write(self, record: Record) -> None:
        write_atomically(self.record_path(record.student.id), msgspec.json.encode(record))

    def record_path(self, student: str) -> Path:
        return self.records / f"{_slug(student)}-{_digest(student)}.json"


def folder_names(ids: list[str]) -> dict[str, str]:
    """The name of each student's folder: their ID, if that is safe on every file system."""
    spellings: dict[str, set[str]] = {}
    for id in ids:
        spellings.setdefault(id.casefold(), set()).add(id)
    return {
        id: id
        if _PLAIN_NAME.fullmatch(id) and len(spellings[id.casefold()]) == 1
        else f"{_slug(id)}-{_digest(id)}"
        for id in ids
    }


def _slug(id: str) -> str:
    return re.sub(r"\W+", "_", id)[:40]


def _digest(id: str) -> str:
    return hashlib.sha256(id.encode()).hexdigest()[:8]
