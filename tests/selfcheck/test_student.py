"""A student's day with a kit, on a Python without fork or any module that only Unix has."""

import json
import shutil
import zipfile

import pytest

from tests.selfcheck.kits import Student, verdicts

pytest_plugins = ["tests.selfcheck.kits"]

WORK = """\
import numpy as np

def predict(X, w, b):
    {predict}

def squared_error(X, y, w, b):
    {error}
"""


def work(predict="return X @ w + b", error="return np.mean((predict(X, w, b) - y) ** 2)"):
    return {"homework.py": WORK.format(predict=predict, error=error)}


@pytest.fixture
def student(course, tmp_path):
    return Student(course / "hw1.zip", tmp_path)


def test_the_untouched_kit_fails_and_the_solution_passes(student, course):
    for run in (student.selfcheck(), student.pytest()):
        assert run.returncode == 1
        assert "`predict` is not implemented" in run.stdout
        assert "Traceback" not in run.stdout
    shutil.copy(course / "reference/hw1/homework.py", student.folder)
    run = student.selfcheck()
    assert (run.returncode, "Mark: 10 / 10" in run.stdout) == (0, True)
    assert "Note" not in run.stdout
    run = student.pytest("-k", "squared_error")
    assert (run.returncode, "2 passed, 1 deselected" in run.stdout) == (0, True)


def test_a_mistake_is_named_costs_once_and_is_graded_alike(student, course):
    student.write(work(predict="return X @ w"))
    assert student.selfcheck().returncode == 1
    items = student.items()
    assert items["1.predict.values"]["mistake"] == "bias-left-out"
    assert items["2.squared_error.values"]["status"] == "passed"
    assert "The bias plays no part" in (student.folder / "selfcheck-report.html").read_text()
    assert verdicts(items, items) == verdicts(student.graded(course), items)


def test_a_caller_of_an_unknown_mistake_is_left_to_grading(student, course):
    student.write(work(predict="return np.tanh(X @ w) + b"))
    run = student.pytest()
    assert "1 failed, 1 passed, 1 skipped" in run.stdout
    assert "Only grading can tell" in run.stdout
    assert "Fix `predict` first" in run.stdout
    assert student.graded(course)["2.squared_error.values"]["status"] == "passed"


def test_both_survive_a_loop_that_never_ends(student):
    rubric = student.folder / ".selfcheck/assignment/rubric.py"
    rubric.write_text(rubric.read_text().replace('regression")', 'regression", seconds=0.5)'))
    student.write(work(error="while True: pass"))
    for run in (student.selfcheck(), student.pytest()):
        assert run.returncode == 1
        assert "did not finish" in run.stdout
        assert "homework.py, line 7" in run.stdout
    assert "2 failed, 1 passed" in run.stdout


@pytest.mark.parametrize(
    ("predict", "option"),
    [
        ("return np.linalg.solve(X, w)", ["--pdb"]),  # raises inside NumPy
        ("return X @ w - b", ["--pdb"]),  # raises nothing
        ("breakpoint()\n    return X @ w + b", []),
    ],
)
def test_the_debugger_stops_in_the_students_file(student, predict, option):
    student.write(work(predict=predict))
    run = student.pytest("-k", "1.predict", *option, typed="p 'shape', X.shape\nlist\ncontinue\n")
    assert f"> {student.folder / 'homework.py'}(" in run.stdout
    assert "('shape', (3, 2))" in run.stdout
    assert predict.split("\n")[-1].strip() in run.stdout.rpartition("'shape'")[2]
    assert (run.returncode, run.stdout.count("(Pdb)")) == (1, 3), run.stdout


def test_leaving_the_debugger_ends_the_run(student):
    student.write(work(predict="return X @ w - b", error="return 1 / 0"))
    run = student.pytest("--pdb", typed="quit\n")
    assert "You left the debugger" in run.stdout
    assert (run.stdout.count("(Pdb)"), "Traceback" in run.stdout) == (1, False), run.stdout


def test_pack_takes_the_work_alone_and_says_what_is_missing(student):
    student.write(work(predict="breakpoint(); return X", error="raise NotImplementedError"))
    student.write({"helpers/é.py": "", "report.pdf": "%PDF", "old.zip": "", ".git/HEAD": ""})
    student.write({"env/pyvenv.cfg": "", "env/lib/other.py": ""})
    student.selfcheck()
    student.selfcheck("--pack")
    run = student.selfcheck("--pack")
    with zipfile.ZipFile(student.folder / "hw1-submission.zip") as packed:
        assert sorted(packed.namelist()) == ["helpers/é.py", "homework.py", "report.pdf"]
    assert "Left out:\n  old.zip (an archive)\nMissing:\n  `squared_error` is not" in run.stdout
    assert run.stdout.endswith("fail at grading, from:\n  homework.py\n")


def test_files_named_like_libraries_do_not_break_the_self_check(student):
    student.write({**work(), "random.py": "1 / 0", "grader.py": "1 / 0"})
    assert student.selfcheck().returncode == 0


def test_another_release_of_numpy_is_mentioned_but_a_patch_is_not(student):
    manifest = student.folder / ".selfcheck/kit.json"
    facts = json.loads(manifest.read_text())
    facts["versions"]["NumPy"] = "1.26.4"
    facts["versions"]["SciPy"] = facts["versions"]["SciPy"].rpartition(".")[0] + ".99"
    manifest.write_text(json.dumps(facts))
    for run in (student.selfcheck(), student.pytest()):
        assert "and grading has 1.26.4" in run.stdout
        assert "SciPy" not in run.stdout


def test_what_stops_the_checks_is_said_in_one_line(student):
    def complaint(*arguments):
        run = student.selfcheck(*arguments)
        assert (run.returncode, run.stdout.count("\n")) == (2, 1)
        return run.stdout

    assert "Choose from 1, 2, predict" in complaint("--only", "nothing")
    (student.folder / ".selfcheck/key.bin").unlink()
    assert "key.bin is missing" in complaint()
    (student.packages / "msgspec").unlink()
    assert "pip install -r requirements.txt" in complaint()
    shutil.rmtree(student.folder / ".selfcheck")
    assert "Unzip the whole kit" in complaint()
