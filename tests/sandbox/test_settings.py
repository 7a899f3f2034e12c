"""Runs test_confinement.py in each setting where confinement must hold, and one where it cannot."""

import importlib.util
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.docker import CHECKOUT, ORDINARY_USER, docker_run, hardened

WITHOUT_LANDLOCK = "tests/support/without_landlock.py"
PYTEST = ["-m", "pytest", "-q", "-p", "no:cacheprovider", "-p", "no:hypothesispytest"]
PYTEST += ["--noconftest", "--import-mode=importlib", "tests/sandbox/test_confinement.py"]
USER = "landlock,seccomp,rlimits"
ROOT = "landlock,seccomp,rlimits,uid"
ROOT_WITHOUT_LANDLOCK = "chroot,seccomp,rlimits,uid"

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
pytest_plugins = ["tests.support.docker"]
pytestmark = pytest.mark.slow


def assert_passed(result):
    assert result.returncode == 0, (result.stdout + result.stderr).decode()[-6000:]


def run_here(command, isolation="", **options):
    path = os.pathsep.join([str(CHECKOUT), sysconfig.get_path("purelib")])
    environment = {"PATH": os.defpath, "PYTHONPATH": path, "EXPECTED_ISOLATION": isolation}
    return subprocess.run(
        command, cwd=CHECKOUT, env=environment, capture_output=True, check=False, **options
    )


@pytest.fixture(scope="module")
def ordinary():
    """An interpreter that an ordinary user can run our packages with, and how to be that user."""
    user = {"user": ORDINARY_USER[0], "group": ORDINARY_USER[1], "extra_groups": []}
    user = user if os.geteuid() == 0 else {}
    for python in (sys.executable, "/usr/bin/python3"):
        with suppress(OSError):
            if run_here([python, "-c", "import numpy, grader"], **user).returncode == 0:
                return python, user
    pytest.skip("needs a Python and a checkout that an ordinary user can read")


@as_root
def test_root_without_landlock():
    command = [sys.executable, WITHOUT_LANDLOCK, sys.executable, *PYTEST]
    assert_passed(run_here(command, ROOT_WITHOUT_LANDLOCK))


@as_root
def test_ordinary_user(ordinary):
    python, user = ordinary
    assert_passed(run_here([python, *PYTEST], USER, **user))


def test_ordinary_user_without_landlock_is_refused_unless_trusting(ordinary):
    python, user = ordinary
    code = (
        "from grader.sandbox import open_sandbox\n"
        "from tests.support.workers import reply_to\n"
        "sandbox = open_sandbox(trust=True, private=['.'])\n"
        "print(*sandbox.isolation, reply_to(sandbox, 'return 7').value)\n"
        "open_sandbox()"
    )
    result = run_here([python, WITHOUT_LANDLOCK, python, "-c", code], **user)
    assert result.stdout == b"seccomp rlimits 7\n"
    assert b"UsageError: Student code cannot be confined here" in result.stderr
    assert b'docker run --rm -v "$PWD:/work" grader' in result.stderr


@pytest.fixture(scope="module")
def tests_with_pytest():
    """A folder to mount, since the image has neither the tests nor pytest, which is pure Python."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        for part in ("tests/sandbox", "tests/support"):
            shutil.copytree(CHECKOUT / part, folder / part)
        for module in ("pytest", "_pytest", "pluggy", "iniconfig"):
            shutil.copytree(Path(importlib.util.find_spec(module).origin).parent, folder / module)
        shutil.copy(importlib.util.find_spec("py").origin, folder)
        yield folder


@pytest.mark.parametrize(
    ("options", "launcher", "isolation"),
    [
        pytest.param([], [], ROOT, id="plain"),
        pytest.param(hardened(), [], USER, id="hardened"),
        pytest.param([], [WITHOUT_LANDLOCK, "python"], ROOT_WITHOUT_LANDLOCK, id="no-landlock"),
    ],
)
def test_in_docker(image, tests_with_pytest, options, launcher, isolation):
    options = [*options, "--entrypoint=python", f"--env=EXPECTED_ISOLATION={isolation}"]
    assert_passed(docker_run(image, *launcher, *PYTEST, work=tests_with_pytest, options=options))
