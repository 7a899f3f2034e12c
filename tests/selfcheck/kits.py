"""Built kits, and a student's computer to run them on. Name this module in `pytest_plugins`.

PYTEST_DONT_REWRITE
"""

import json
import marshal
import os
import shutil
import subprocess
import sysconfig
import venv
import zipfile
from functools import cache
from importlib import metadata
from importlib.util import MAGIC_NUMBER, cache_from_source, source_hash
from pathlib import Path
from unittest import mock

import pytest
from filelock import FileLock
from packaging.requirements import Requirement

from grader.cli import main
from grader.rubric.course import Course

#: Makes every process of the student's Python as bare as one on Windows.
NOT_LINUX = """\
import os, sys
del os.fork, os.forkpty, os.killpg
sys.modules.update(dict.fromkeys(["fcntl", "resource", "termios", "pwd", "grp"]))
"""


@pytest.fixture(scope="session")
def run_folder(tmp_path_factory):
    """A folder that all the workers of one test run see."""
    folder = tmp_path_factory.getbasetemp()
    return folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder


@pytest.fixture(scope="session")
def built(run_folder):
    """Gives a bundled assignment's kit, which is built once."""

    def kit(id):
        # The build's own trial of the solution is left out: a test does that as a student would.
        with FileLock(run_folder / f"{id}.lock"), mock.patch("grader.authoring.kit._try_out"):
            if not (run_folder / f"{id}.zip").exists():
                assert main(["kit", id, "--out", str(run_folder)]) == 0
        return run_folder / f"{id}.zip"

    return kit


@pytest.fixture(scope="session")
def course(run_folder):
    """A course with the assignment that `grader new` makes, and its kit, hw1.zip."""
    folder = run_folder / "new-course"
    with FileLock(run_folder / "new-course.lock"):
        if not (folder / "hw1.zip").exists():
            assert main(["new", "hw1", "--course", str(folder)]) == 0
            assert main(["kit", "hw1", "--course", str(folder), "--out", str(folder)]) == 0
    return folder


@cache
def bytecode(source):
    """A .pyc file that Python checks against its source, so that each module is compiled once."""
    flags = (0b11).to_bytes(4, "little")  # PEP 552: based on a hash, and checked
    code = compile(source, "", "exec", dont_inherit=True)
    return MAGIC_NUMBER + flags + source_hash(source) + marshal.dumps(code)


@cache
def needed(requirement):
    """The top-level files and folders of a library, and of those that it needs."""
    requirement = Requirement(requirement)
    if requirement.marker and not requirement.marker.evaluate({"extra": ""}):
        return set()
    found = metadata.distribution(requirement.name)
    assert found.version in requirement.specifier
    tops = {file.parts[0] for file in found.files} - {"..", "__pycache__"}
    return set(map(found.locate_file, tops)).union(*map(needed, found.requires or []))


class Student:
    """An unpacked kit, and a new environment with only what its requirements.txt asks for."""

    def __init__(self, kit, folder):
        with zipfile.ZipFile(kit) as archive:
            archive.extractall(folder / "my homework")
        self.folder = folder / "my homework" / kit.stem
        self._python = folder / "environment" / "bin" / "python"
        venv.create(folder / "environment", symlinks=True)
        self.packages = folder / "environment" / sysconfig.get_path("purelib", vars={"base": "."})
        (self.packages / "sitecustomize.py").write_text(NOT_LINUX)
        lines = (self.folder / "requirements.txt").read_text().splitlines()
        for path in set().union(*(needed(line) for line in lines if not line.startswith("#"))):
            (self.packages / path.name).symlink_to(path)
        for module in self.folder.glob(".selfcheck/grader/**/*.py"):
            compiled = Path(cache_from_source(module))
            compiled.parent.mkdir(exist_ok=True)
            compiled.write_bytes(bytecode(module.read_bytes()))

    def write(self, files):
        for name, content in files.items():
            path = self.folder / name
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def selfcheck(self, *arguments):
        return self._run("selfcheck.py", *arguments)

    def pytest(self, *arguments, typed=""):
        return self._run("-m", "pytest", *arguments, typed=typed)

    def items(self):
        return items_in(self.folder / "selfcheck-result.json")

    def graded(self, course=None):
        """What `grader` makes of the zip that --pack writes."""
        assert self.selfcheck("--pack").returncode == 0
        [packed] = self.folder.glob("*-submission.zip")
        handed_in = Path(shutil.copy(packed, self.folder.parent))
        assert main([str(handed_in), "--course", str(Course(course).folder)]) == 0
        return items_in(self.folder.parent / "result.json")

    def _run(self, *arguments, typed=""):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST", "PYTHON"))}
        return subprocess.run(
            [self._python, *arguments],
            cwd=self.folder,
            env={"OPENBLAS_NUM_THREADS": "1", **inherited},
            input=typed,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=500,
            check=False,
        )


def items_in(path):
    return {item["id"]: item for item in json.loads(path.read_bytes())["items"]}


def verdicts(items, ids):
    return {id: (items[id]["status"], items[id]["score"], items[id]["diagnosis"]) for id in ids}
