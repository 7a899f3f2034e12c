"""`grader new`, and the tutorial as it is written."""

import re
import shlex
import subprocess

import pytest

import grader
from grader.cli import main
from grader.rubric.course import Course
from tests.e2e.test_install import install, wheel
from tests.selfcheck.kits import Student
from tests.support.docker import docker_run
from tests.support.marks import CHECKOUT

pytest_plugins = ["tests.support.docker"]

__all__ = ["wheel"]

BLOCK = re.compile(r"(?:^`(\S+)`:\n\n)?^```(\w+)\n(.*?)^```", re.M | re.S)


def test_a_new_assignment_passes_every_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["new", "hw1"]) == 0
    for line in re.findall(r"^  grader (.*)", capsys.readouterr().out, re.M):
        assert main(shlex.split(line)) == 0
    assert (tmp_path / "hw1.zip").is_file()
    assert main(["reference/hw1/homework.py", "--course", "."]) == 0
    assert main(["stubs/hw1", "--course", "."]) == 0
    assert re.findall("Mark: (.*)", capsys.readouterr().out) == ["10 / 10", "0 / 10"]


def test_each_has_its_own_seed_and_none_is_overwritten(tmp_path, capsys):
    statuses = [main(["new", id, "--course", str(tmp_path)]) for id in ("a", "b")]
    seeds = [Course(tmp_path).assignment(id).seed for id in ("a", "b")]
    assert (statuses, len(set(seeds))) == ([0, 0], 2)
    assert main(["new", "a", "--course", str(tmp_path)]) == 2
    assert "exists already" in capsys.readouterr().err
    assert Course(tmp_path).assignment("a").seed == seeds[0]


@pytest.mark.parametrize("id", ["", "../up", "two words", ".hidden"])
def test_an_id_is_a_plain_name(id, tmp_path):
    assert main(["new", id, "--course", str(tmp_path / "course")]) == 2
    assert not list(tmp_path.iterdir())


def test_the_bundled_course_is_not_the_default(tmp_path, monkeypatch):
    monkeypatch.setattr("grader.rubric.course._bundled_folder", lambda: tmp_path)
    monkeypatch.chdir(tmp_path)
    assert main(["new", "hw1"]) == 2
    assert not list(tmp_path.iterdir())


def test_the_reference_page_has_every_name_of_the_api():
    page = (CHECKOUT / "docs/authoring.md").read_text()
    assert [name for name in grader.__all__ if not re.search(rf"`[^`\n]*\b{name}\b", page)] == []


def follow_tutorial(folder, run_grader):
    """Write each file, run each command, and look for each output."""
    output = ""
    for path, language, text in BLOCK.findall((CHECKOUT / "docs/tutorial.md").read_text()):
        if path:
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_text(text)
        elif language == "text":
            assert text in output
        else:
            for program, *arguments in map(shlex.split, text.splitlines()):
                run = run_grader(arguments)
                output = run.stdout.decode()
                assert (program, run.returncode) == ("grader", 0), output + run.stderr.decode()
    assert "These are the squared distances." in output


@pytest.mark.slow
def test_the_tutorial_from_an_installed_wheel(wheel, tmp_path):
    command, folder = install(wheel, tmp_path / "installed"), tmp_path / "course"
    folder.mkdir()
    follow_tutorial(
        folder, lambda words: subprocess.run([command, *words], cwd=folder, capture_output=True)
    )
    staff = folder / "reference" / "knn"
    written = (staff / "rubric.py").read_text() + (staff / "mistakes.py").read_text()
    assert len(written.splitlines()) < 40

    student = Student(folder / "kits" / "knn.zip", tmp_path)
    student.write({"homework.py": (folder / "submission" / "homework.py").read_text()})
    run = student.selfcheck()
    assert "Mark: 8 / 10" in run.stdout
    assert "These are the squared distances." in run.stdout


@pytest.mark.slow
def test_the_tutorial_in_docker(image, tmp_path):
    follow_tutorial(tmp_path, lambda words: docker_run(image, *words, work=tmp_path))
