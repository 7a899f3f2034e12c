"""The zip that students download. Everything in it is named here."""

from __future__ import annotations

import ast
import io
import re
import stat
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import closing
from importlib import metadata
from pathlib import Path

import msgspec

from grader.authoring.kit_key import build_key
from grader.errors import AssignmentError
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
    Manifest,
    versions_in_use,
)

_STAFF_ONLY = ("authoring", "classroom", "cli", "platforms", "py.typed", "__main__.py")

#: What the self-check imports, and the oldest release that it works with.
LIBRARIES = {
    "numpy": "2.0",
    "scipy": "1.13",
    "matplotlib": "3.8",
    "charset-normalizer": "3.3",
    "jinja2": "3.1",
    "msgspec": "0.19",
    "parso": "0.8.4",
    "pygments": "2.17",
}
PYTHON2_LIBRARIES = {"fissix": "24.4.24"}
TEST_RUNNER = ["pytest>=8.4", "pytest-timeout>=2.3"]


def build(assignment: Assignment) -> tuple[bytes, list[str]]:
    """The zip, and the checks that run only at grading. The solution has passed the others."""
    if taken := set(OWN_FILES).intersection(assignment.files + assignment.given):
        raise AssignmentError(f"{assignment.folder / RUBRIC}: a kit has its own {min(taken)}")
    data = {f"data/{name}": path.read_bytes() for name, path in assignment.data_files.items()}
    staff = {RUBRIC: (assignment.folder / RUBRIC).read_bytes(), **assignment.given_files}
    files = {
        **stubs(assignment),
        **data,
        **{f"{ASSIGNMENT}/{name}": content for name, content in staff.items()},
    }
    with closing(open_sandbox(trust=True)) as sandbox, tempfile.TemporaryDirectory() as folder:
        files[KEY], edits, private = build_key(assignment, sandbox)
        names = list(assignment.data_files)
        files[MANIFEST] = msgspec.json.encode(
            Manifest(assignment.id, names, versions_in_use(), edits, private)
        )
        _try_out(_unpacked(files, Path(folder)), assignment, sandbox)
    engine = {f"{HIDDEN}/{name}": content for name, content in engine_files(_STAFF_ONLY).items()}
    files = _own_files(assignment, private) | files | engine
    return _zipped(assignment.id, files), private


def _unpacked(files: dict[str, bytes], folder: Path) -> Kit:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return Kit(folder)


def _try_out(kit: Kit, assignment: Assignment, sandbox: Sandbox) -> None:
    """Self-check the solution, from the kit's files alone."""
    judge = Judge(kit.assignment, sandbox, kit.store)
    judge.runner.pictures = False
    public = [c for c in kit.assignment.checks if c.public and c.style != "prose"]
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
        "requirements": [*requirements(assignment), *TEST_RUNNER],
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


def requirements(assignment: Assignment) -> Iterator[str]:
    """The grader's own version of each library, or the nearest that a student's Python can have."""
    libraries = LIBRARIES | (PYTHON2_LIBRARIES if assignment.python2 else {})
    for name, oldest in libraries.items():
        yield f"{name}>={oldest},<={metadata.version(name)}"
    if others := _imported(assignment) - set(libraries):
        providers = metadata.packages_distributions()
        for name in sorted({name for module in others for name in providers.get(module, ())}):
            yield f"{name}<={metadata.version(name)}"


def _imported(assignment: Assignment) -> set[str]:
    """The libraries that the assignment's own files import."""
    names = [
        name for name in (*assignment.files, *assignment.given, RUBRIC) if name.endswith(".py")
    ]
    modules: set[str] = set()
    for name in names:
        for node in ast.walk(ast.parse((assignment.folder / name).read_bytes())):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:
                modules.add(node.module)
    own = {"grader", *(Path(name).stem for name in names)}
    return {module.partition(".")[0] for module in modules} - own - sys.stdlib_module_names


def _zipped(folder: str, files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(f"{folder}/{name}", time.localtime()[:6])
            member.external_attr = (stat.S_IFREG | 0o644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
