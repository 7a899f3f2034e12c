"""Built kits, and a student's computer to run them on. Name this module in `pytest_plugins`.

PYTEST_DONT_REWRITE
"""

import json
import os
import shutil
import subprocess
import sysconfig
import venv
import zipfile
from importlib import metadata
from pathlib import Path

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
def built(tmp_path_factory):
    """Gives an assignment's kit, which the workers of one test run build only once."""
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent

    def kit(id):
        with FileLock(shared / f"{id}.lock"):
            if not (shared / f"{id}.zip").exists():
                assert main(["kit", id, "--out", str(shared)]) == 0
        return shared / f"{id}.zip"

    return kit


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    """A course with the assignment that `grader new` makes, and its kit, hw1.zip."""
    folder = tmp_path_factory.mktemp("course")
    assert main(["new", "hw1", "--course", str(folder)]) == 0
    assert main(["kit", "hw1", "--course", str(folder), "--out", str(folder)]) == 0
    return folder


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
        self._link([line for line in lines if not line.startswith("#")])

    def _link(self, requirements):
        for requirement in map(Requirement, requirements):
            if requirement.marker and not requirement.marker.evaluate({"extra": ""}):
                continue
            found = metadata.distribution(requirement.name)
            assert found.version in requirement.specifier
            for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
                if not (self.packages / top).exists():
                    (self.packages / top).symlink_to(found.locate_file(top))
            self._link(found.requires or [])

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
            env=inherited,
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
