"""Octave in each setting where confinement must hold, in the container, and in the kit."""

import json
import shutil
import subprocess
import sys
import tarfile
import zipfile

import pytest

from tests.sandbox.test_settings import (  # noqa: F401  (two are fixtures)
    PYTEST,
    ROOT,
    ROOT_WITHOUT_LANDLOCK,
    USER,
    WITHOUT_LANDLOCK,
    as_root,
    assert_passed,
    ordinary,
    run_here,
    tests_with_pytest,
)
from tests.support.docker import CHECKOUT, docker_run, hardened
from tests.support.grading import CMU
from tests.support.octave import EXAMPLE, right

CONFINEMENT = [*PYTEST[:-1], "tests/octave/test_confinement.py"]

pytest_plugins = ["tests.support.docker"]
pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("octave")]


def assert_all_ran(result):
    assert_passed(result)
    assert b" passed" in result.stdout


@as_root
def test_root_without_landlock():
    command = [sys.executable, WITHOUT_LANDLOCK, sys.executable, *CONFINEMENT]
    assert_all_ran(run_here(command, ROOT_WITHOUT_LANDLOCK))


def test_ordinary_user(ordinary):  # noqa: F811
    python, user = ordinary
    assert_all_ran(run_here([python, *CONFINEMENT], USER, **user))


@pytest.mark.parametrize(
    ("options", "launcher", "isolation"),
    [
        pytest.param([], [], ROOT, id="plain"),
        pytest.param(hardened(), [], USER, id="hardened"),
        pytest.param([], [WITHOUT_LANDLOCK, "python"], ROOT_WITHOUT_LANDLOCK, id="no-landlock"),
    ],
)
def test_confinement_in_docker(image, tests_with_pytest, options, launcher, isolation):  # noqa: F811
    work = tests_with_pytest
    shutil.copytree(CHECKOUT / "tests/octave", work / "tests/octave", dirs_exist_ok=True)
    shutil.copy(CHECKOUT / "tests/conftest.py", work / "tests")
    options = [*options, "--entrypoint=python", f"--env=EXPECTED_ISOLATION={isolation}"]
    assert_all_ran(docker_run(image, *launcher, *CONFINEMENT, work=work, options=options))


def test_a_right_tar_gets_full_marks_in_docker(image, tmp_path):
    with tarfile.open(tmp_path / "hw4.tar", "w") as archive:
        for name, text in right().items():
            (tmp_path / name).write_text(text)
            archive.add(tmp_path / name, f"hw4/{name}")
    assert_passed(docker_run(image, "hw4.tar", work=tmp_path))
    result = json.loads((tmp_path / "result.json").read_text())
    assert (result["assignment"], result["score"], result["pending"]) == (CMU, 30, 80)


def test_the_kit_checks_and_packs_octave_files(tmp_path):
    subprocess.run([sys.executable, "-m", "grader", "kit", CMU, "--out", tmp_path], check=True)
    zipfile.ZipFile(tmp_path / f"{CMU}.zip").extractall(tmp_path)
    kit = next(tmp_path.rglob("selfcheck.py")).parent
    for name, text in right().items():
        (kit / name).write_text(text)
    shutil.copy(EXAMPLE / "LR_CalcGrad.m", kit)

    def output(*arguments):
        ran = subprocess.run([sys.executable, *arguments], cwd=kit, capture_output=True, text=True)
        return " ".join((ran.stdout + ran.stderr).split())

    assert "You average over the examples" in output("selfcheck.py")
    (kit / "LR_CalcGrad.m").write_text(right()["LR_CalcGrad.m"])
    assert "13 passed" in output("-m", "pytest", "-k", "LR_")
    assert "`LR_" not in output("selfcheck.py", "--pack")
