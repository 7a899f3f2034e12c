"""The documented `docker run` commands, against the real image."""

import json
import os

import pytest

from tests.support.docker import ORDINARY_USER, docker_run, hardened
from tests.support.libraries import USES
from tests.support.marks import checkout_marks, marks_in, zip_example

pytest_plugins = ["tests.support.docker"]
pytestmark = pytest.mark.slow

OWNER = ORDINARY_USER if os.geteuid() == 0 else (os.getuid(), os.getgid())


@pytest.fixture
def work(tmp_path):
    """An ordinary user's folder with submission.zip in it."""
    for path in (tmp_path, zip_example(tmp_path)):
        os.chown(path, *OWNER)
    return tmp_path


@pytest.mark.parametrize("options", [[], hardened(*OWNER)], ids=["plain", "hardened"])
def test_a_mounted_zip_gets_the_marks_of_the_checkout_beside_it(image, work, options):
    run = docker_run(image, "submission.zip", work=work, options=options)
    assert (run.returncode, run.stderr) == (0, b"")
    assert marks_in(work) == checkout_marks()
    assert json.loads((work / "result.json").read_bytes())["isolation"]
    owners = {path.name: (path.stat().st_uid, path.stat().st_gid) for path in work.iterdir()}
    assert owners == dict.fromkeys(["submission.zip", "report.html", "result.json"], OWNER)


@pytest.mark.parametrize("options", [[], hardened()], ids=["plain", "hardened"])
def test_a_piped_zip_gets_the_report_and_nothing_else_on_stdout(image, work, options):
    run = docker_run(image, "-", stdin=(work / "submission.zip").read_bytes(), options=options)
    assert run.returncode == 0, run.stderr
    page = run.stdout.decode().strip().lower()
    assert page.startswith("<!doctype html>")
    assert page.endswith("</html>")
    assert "<strong>{score:g}</strong> / {max_score:g}".format_map(checkout_marks()) in page
    assert "lr_calcgrad" in page


def test_a_bare_run_gives_both_working_commands_with_the_file_name(image):
    run = docker_run(image, "homework4.zip")
    assert (run.returncode, run.stdout) == (2, b"")
    assert b'docker run --rm -v "$PWD:/work" grader homework4.zip' in run.stderr
    assert b"docker run --rm -i grader - < homework4.zip > report.html" in run.stderr


def test_the_image_has_the_students_libraries_and_no_build_tool(image):
    script = f"import {', '.join(USES)}, importlib.util as u; print(u.find_spec('hatchling'))"
    assert docker_run(image, "-c", script, options=["--entrypoint=python"]).stdout == b"None\n"


def test_the_image_holds_one_copy_of_the_solutions(image):
    search = ["/", "-xdev", "-type", "d", "-path", "*/reference/cmu10601-hw4"]
    found = docker_run(image, *search, options=["--entrypoint=find"]).stdout.splitlines()
    assert len(found) == 1
    assert b"/site-packages/grader_course/" in found[0]
