"""The zip that students download. Everything in it is named here."""

from __future__ import annotations

import io
import re
import stat
import tempfile
import time
import zipfile
from contextlib import closing
from pathlib import Path

import msgspec

from grader.authoring.kit_key import build_key
from grader.authoring.kit_rubric import ADVICE, public_rubric
from grader.authoring.requirements import for_kit
from grader.errors import AssignmentError, UsageError
from grader.files import engine_files
from grader.intake.submission import Submission
from grader.judge import Judge
from grader.languages.choosing import stubs
from grader.report.templating import render_text_file
from grader.rubric.assignment import Assignment
from grader.rubric.course import RUBRIC
from grader.sandbox import open_sandbox
from grader.sandbox.protocol import Sandbox
from grader.selfcheck.kit import (
    ASSIGNMENT,
    HIDDEN,
    KEY,
    MANIFEST,
    OWN_FILES,
    Kit,
    ListedCheck,
    Manifest,
    versions_in_use,
)
from grader.values.forms import anything

_STAFF_ONLY = ("authoring", "classroom", "cli", "platforms", "py.typed", "__main__.py")

TEST_RUNNER = ["pytest>=8.4", "pytest-timeout>=2.3"]


def build(assignment: Assignment) -> tuple[bytes, list[str]]:
    """The zip, and the checks that run only at grading. The solution has passed the others."""
    if taken := set(OWN_FILES).intersection(assignment.files + assignment.given):
        raise AssignmentError(f"{assignment.folder / RUBRIC}: a kit has its own {min(taken)}")
    data = {f"data/{name}": path.read_bytes() for name, path in assignment.data_files.items()}
    staff = {RUBRIC: public_rubric(assignment), **assignment.given_files}
    files = {
        **stubs(assignment),
        **data,
        **{f"{ASSIGNMENT}/{name}": content for name, content in staff.items()},
    }
    with closing(open_sandbox(trust=True)) as sandbox, tempfile.TemporaryDirectory() as folder:
        files[KEY], edits, private = build_key(assignment, sandbox)
        names = list(assignment.data_files)
        listed = [ListedCheck.of(c, public=c.id not in private) for c in assignment.checks]
        targets = [t.declaration(assignment.parameters(n)) for n, t in assignment.targets.items()]
        handed_out = assignment.files, assignment.given
        files[MANIFEST] = msgspec.json.encode(
            Manifest(assignment.id, names, versions_in_use(), edits, listed, targets, *handed_out)
        )
        _try_out(_unpacked(files, Path(folder), assignment), assignment, sandbox)
    engine = {f"{HIDDEN}/{name}": content for name, content in engine_files(_STAFF_ONLY).items()}
    files = _own_files(assignment, private) | files | engine
    return _zipped(assignment.id, files), private


def _unpacked(files: dict[str, bytes], folder: Path, assignment: Assignment) -> Kit:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    try:
        return Kit(folder)
    except UsageError as error:
        if not any(check.is_private for check in assignment.checks):
            raise
        raise AssignmentError(
            f"{assignment.folder / RUBRIC}: a `public=False` check cannot be cut out of the kit's "
            f"copy. {ADVICE} ({str(error).removeprefix(f'{folder}/')})"
        ) from error


def _try_out(kit: Kit, assignment: Assignment, sandbox: Sandbox) -> None:
    """Self-check the solution, from the kit's files alone."""
    judge = Judge(kit.assignment, sandbox, kit.store)
    judge.runner.pictures = False
    public = [c for c in kit.assignment.checks if c.public and c.style != "prose"]
    for name in {check.target for check in public}:
        pairs = zip(
            *(a.targets[name].returns.values() for a in (assignment, kit.assignment)), strict=True
        )
        if any(kept is anything and form is not anything for form, kept in pairs):
            raise AssignmentError(
                f"{assignment.folder / RUBRIC}: the kit needs the form of {name}, which only a "
                "`public=False` check gives. Give it with `hw.declare` instead."
            )
    with judge.examine(Submission("solution", assignment.solution)) as explainer:
        items = [judge.item(explainer, check) for check in public]
    if item := next((item for item in items if item.status != "passed"), None):
        raise AssignmentError(
            f"{assignment.folder / RUBRIC}: in the kit, the solution does not pass {item.id}: "
            f"{item.message} Run `grader audit`. If that passes, the check's cases are not plain "
            "data: give it `public=False`."
        )


def _own_files(assignment: Assignment, private: list[str]) -> dict[str, bytes]:
    facts = {
        "assignment": assignment,
        "private": private,
        "hidden": HIDDEN,
        "credit": _credit(assignment),
        "requirements": [*for_kit(assignment), *TEST_RUNNER],
    }
    return {name: render_text_file(f"authoring/kit_files/{name}.in", **facts) for name in OWN_FILES}


def _credit(assignment: Assignment) -> str:
    """One section of the course's data/README.md, less the entries about other assignments.

    The rest of that file may give answers away.
    """
    notes = assignment.data_folder.with_name("README.md")
    if not assignment.data_files or not notes.is_file():
        return ""
    section = re.search(r"^## Credit\n(.*?)(?=^## |\Z)", notes.read_text("utf-8"), re.M | re.S)
    ids = {path.name for path in notes.parent.iterdir() if path.is_dir()}
    kept = []
    for entry in re.split(r"^(?=- )", section[1] if section else "", flags=re.M):
        named = ids.intersection(re.findall("`(.+?)`", entry))
        if not named or assignment.id in named:
            kept.append(entry)
    return "".join(kept).strip()


def _zipped(folder: str, files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(f"{folder}/{name}", time.localtime()[:6])
            member.external_attr = (stat.S_IFREG | 0o644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
