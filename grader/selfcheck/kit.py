"""An unpacked kit: the assignment that it carries, and the student's work beside it."""

from __future__ import annotations

import io
import platform
import zipfile
from importlib import metadata
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from grader.errors import UsageError
from grader.intake import containers, kinds, limits, read_submission
from grader.intake.submission import Submission
from grader.judge.running.store import Store
from grader.result import Kind
from grader.rubric.checks import Check, Style
from grader.rubric.course import RUBRIC, load_rubric
from grader.rubric.edits import Convention, Edit, Mistake
from grader.rubric.targets import Declaration

#: Being hidden, this folder is passed over at grading even if a student zips the whole kit.
HIDDEN = ".selfcheck"
MANIFEST = f"{HIDDEN}/kit.json"
KEY = f"{HIDDEN}/key.bin"
ASSIGNMENT = f"{HIDDEN}/assignment"  # the rubric, and the given files as they were given
OWN_FILES = ("README.md", "requirements.txt", "selfcheck.py", "pytest.ini")
PUBLIC_SEED = "public"
REPORT_PREFIX = "selfcheck-"


class KnownEdit(Struct):
    """A convention or, with a name, a known mistake. What it changes stays with the staff."""

    number: int
    targets: tuple[str, ...]
    name: str = ""
    hint: str = ""
    credit: float | None = 0.0
    has_own_cases: bool = False

    def edit(self) -> Edit:
        edit: Edit = Convention(self.targets, "", change={})
        if self.name:
            stored = (lambda *args: args) if self.has_own_cases else None
            edit = Mistake(
                self.targets,
                self.name,
                change={},
                hint=self.hint,
                credit=self.credit,
                works_on=stored,
            )
        edit.number = self.number
        return edit


class ListedCheck(Struct):
    """What a student may know of any check, even of one that the kit's rubric.py lacks."""

    id: str
    question: str
    target: str
    title: str
    style: Style
    kind: Kind
    points: float
    seconds: float
    public: bool
    is_private: bool

    @staticmethod
    def of(check: Check, *, public: bool) -> ListedCheck:
        heading = check.id, check.question, check.target, check.title, check.style, check.kind
        return ListedCheck(
            *heading, float(check.points), float(check.seconds), public, check.is_private
        )


class Manifest(Struct):
    id: str
    data: list[str]
    versions: dict[str, str]  # the grader's, from `versions_in_use`
    edits: list[KnownEdit]
    checks: list[ListedCheck]
    targets: list[Declaration]  # in place of the solution, from which the staff's copy reads them
    files: list[str]
    given: list[str]


class Work(Struct):
    """What the student would hand in."""

    files: dict[str, bytes] = {}
    left_out: list[str] = []  # each with its reason

    def zipped(self, compression: int = zipfile.ZIP_DEFLATED) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", compression) as archive:
            for path, content in self.files.items():
                archive.writestr(path, content)
        return buffer.getvalue()


class Kit:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._manifest = manifest = msgspec.json.decode(self._read(MANIFEST), type=Manifest)
        self._data = {f"data/{name}": name for name in manifest.data}
        rubric = folder / ASSIGNMENT / RUBRIC
        self.assignment = load_rubric(rubric, manifest.id, folder / "data", manifest.targets)
        self.assignment.targets = {t.name: self.assignment.target(t.name) for t in manifest.targets}
        self.assignment.files, self.assignment.given = manifest.files, manifest.given
        self.assignment.data_files = {name: self._find(path) for path, name in self._data.items()}
        self.assignment.seed = PUBLIC_SEED
        edits = [known.edit() for known in manifest.edits]
        self.assignment.conventions = [edit for edit in edits if isinstance(edit, Convention)]
        self.assignment.mistakes = [edit for edit in edits if isinstance(edit, Mistake)]
        self.assignment.checks = self._completed(self.assignment.checks)
        self.store = Store.decode(self._read(KEY))

    def work(self) -> Work:
        """Every file in the folder, except the kit's own and what grading would not read."""
        work = Work()
        for member in containers.folder_members(self.folder, limits.Budget()):
            path, kind = member.path, kinds.kind_of(member.path)
            is_ours = path in OWN_FILES or path in self._data or path.startswith(REPORT_PREFIX)
            if is_ours or kind == "junk" or path == self.archive_name:
                continue
            if member.open is None:
                work.left_out.append(f"{path} (a link)")
            elif kind == "archive":  # an earlier version of the work would compete with this one
                work.left_out.append(f"{path} (an archive)")
            elif kind in ("data", "unknown") and member.size > limits.DATA_FILE_BYTES:
                work.left_out.append(f"{path} (over {limits.DATA_FILE_BYTES // limits.MB} MB)")
            else:
                with member.open() as file:
                    work.files[containers.clean_path(path)] = file.read()
        return work

    def read(self, work: Work) -> Submission:
        """The work, as grading will read it from the packed zip."""
        submission = read_submission(io.BytesIO(work.zipped(zipfile.ZIP_STORED)), self.folder.name)
        if work.left_out:
            submission.notes.append(f"Left out: {', '.join(work.left_out)}.")
        return submission

    @property
    def archive_name(self) -> str:
        return f"{self._manifest.id}-submission.zip"

    def version_notes(self) -> list[str]:
        """A release that only mends faults, the third number, changes nothing that is marked."""
        notes = []
        for name, yours in versions_in_use().items():
            theirs = self._manifest.versions[name]
            if name == "Python" and _release(yours) > _release(theirs):
                notes.append(f"You use Python {yours}, and grading {theirs}: avoid newer syntax.")
            elif name != "Python" and _release(yours) != _release(theirs):
                notes.append(
                    f"You have {name} {yours}, and grading has {theirs}. A function that one of "
                    "them has may be missing from the other, or behave differently there."
                )
        return notes

    def _completed(self, declared: list[Check]) -> list[Check]:
        """The rubric's checks, and in their places those that were cut out of it."""
        listed = self._manifest.checks
        kept = [(each.target, each.title) for each in listed if not each.is_private]
        if [(check.target, check.title) for check in declared] != kept:
            raise UsageError(f"{ASSIGNMENT}/{RUBRIC} has other checks than {MANIFEST} lists.")
        rest = iter(declared)
        return [
            Check(**asdict(each))
            if each.is_private
            else replace(next(rest), id=each.id, public=each.public)
            for each in listed
        ]

    def _find(self, path: str) -> Path:
        if not (self.folder / path).is_file():
            raise UsageError(f"{path} is missing. Copy it from the zip that you downloaded.")
        return self.folder / path

    def _read(self, path: str) -> bytes:
        return self._find(path).read_bytes()


def versions_in_use() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in ("NumPy", "SciPy")}
    return {"Python": platform.python_version(), **libraries}


def _release(version: str) -> list[int]:
    return [int(number) for number in version.split(".")[:2]]
