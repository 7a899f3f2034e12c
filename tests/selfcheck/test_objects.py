"""The self-check and its debugger, on checks that use handles, functions and drivers."""

from textwrap import dedent

import pytest

from grader.cli import main
from tests.judge import test_handles
from tests.selfcheck.kits import Student
from tests.support.courses import write_course

SOLUTION = dedent(test_handles.LAYER + test_handles.DRIVEN) + dedent("""
    def slope(f, x):
        return (f(x + 0.5) - f(x - 0.5)) / 1.0
""")
RUBRIC = (test_handles.LAYER_RUBRIC + test_handles.DRIVER_RUBRIC).replace('"1"', '"0"', 1)
RUBRIC += """
    @recipe()
    def curves(rng):
        scale = rng.normal()
        return (lambda x: scale * x**3), rng.normal()

    part.matches("slope", curves, points=1, cases=5)
"""
MISTAKES = {
    "backward": ("x.T @ upstream", "x.T @ upstream @ undefined"),
    "batches": ("start + size", "start + undefined"),
    "slope": ("/ 1.0", "/ undefined"),
}


@pytest.fixture(scope="module")
def student(tmp_path_factory):
    folder = tmp_path_factory.mktemp("objects")
    write_course(folder, SOLUTION, RUBRIC)
    assert main(["kit", "tiny", "--course", str(folder), "--out", str(folder)]) == 0
    return Student(folder / "tiny.zip", folder)


def test_each_check_runs_and_tells_right_from_wrong(student):
    student.write({"work.py": SOLUTION.replace("/ 1.0", "/ 2.0")})
    student.selfcheck()
    statuses = {item["target"]: item["status"] for item in student.items().values()}
    assert statuses.pop("slope") == "failed"
    assert statuses == dict.fromkeys(["forward", "backward", "square", "batches"], "passed")


@pytest.mark.parametrize("target", MISTAKES)
def test_the_debugger_stops_at_the_error(student, target):
    student.write({"work.py": SOLUTION.replace(*MISTAKES[target])})
    run = student.pytest("-k", target, "--pdb", typed="continue\n")
    assert f"){target}()\n-> " in run.stdout, run.stdout
    assert "undefined" in run.stdout.partition("\n-> ")[2].partition("\n")[0]
