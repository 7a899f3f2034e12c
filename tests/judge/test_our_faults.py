import os
import signal
from contextlib import closing

import pytest

from grader.cli import main
from grader.intake.submission import Submission
from grader.judge import Judge
from grader.result import Result
from grader.sandbox import open_sandbox
from tests.support.courses import grade_work, write_course

SOLUTION = "def f(x):\n    return 2 * x\n\n\ndef g(x):\n    return 3 * x\n"
RUBRIC = """
    code.function("f", {"y": scalar})
    code.function("g", {"y": scalar})

    @recipe()
    def number(rng):
        return float(rng.normal())

    part = hw.question("1", "Q")
    part.matches("f", number, points=2)
"""
RAISING = """
    @part.holds("g", points=3)
    def broken(student):
        "Has a fault."
        {}
"""


@pytest.mark.parametrize(
    ("solution", "check"),
    [
        (SOLUTION, RAISING.format("[][0]")),
        (SOLUTION, RAISING.format("hw.data('absent.csv')")),
        (SOLUTION, RAISING.format("return student.g(1) == 0")),
        (SOLUTION.replace("3 * x", "x / 0"), '    part.matches("g", number, points=3)'),
    ],
    ids=["a check raises", "data is missing", "a property returns", "the reference raises"],
)
def test_our_fault_gives_pending_points_and_exit_1(tmp_path, solution, check):
    write_course(tmp_path / "course", solution, RUBRIC + check)
    (tmp_path / "work.py").write_text(SOLUTION)
    assert main([str(tmp_path / "work.py"), "--course", str(tmp_path / "course")]) == 1
    result = Result.from_json((tmp_path / "result.json").read_bytes())
    assert [item.status for item in result.items] == ["passed", "grader_error"]
    assert (result.score, result.pending) == (2, 3)


def test_a_check_that_raises_gives_its_line(tmp_path):
    course = write_course(tmp_path, SOLUTION, RUBRIC + RAISING.format("[][0]"))
    assert "(rubric.py, line 17): IndexError" in grade_work(course, SOLUTION).items[1].message


def test_a_dead_fork_server_is_not_a_zero(tmp_path):
    assignment = write_course(tmp_path, SOLUTION, RUBRIC).assignment("tiny")
    submission = Submission("test", {"work.py": SOLUTION.encode()})
    with closing(open_sandbox()) as sandbox, closing(Judge(assignment, sandbox)) as judge:
        assert judge.grade(submission).score == 2
        os.kill(sandbox._server.pid, signal.SIGKILL)
        result = judge.grade(submission)
    assert [item.status for item in result.items] == ["grader_error"]
    assert result.pending == 2


def test_the_budget_ends_with_a_report_of_what_was_done(tmp_path):
    course = write_course(tmp_path, SOLUTION, RUBRIC + '    part.matches("g", number, points=3)')
    slow = SOLUTION.replace("return 3 * x", "for _ in range(10**9): pass")
    result = grade_work(course, slow, budget=0.3)
    assert [item.status for item in result.items] == ["passed", "pending"]
    assert "whole submission" in result.items[1].message


def test_a_check_that_raises_leaves_its_failing_siblings_their_marks(tmp_path):
    rubric = RUBRIC + RAISING.format("[][0]").replace('"g"', '"f"')
    course = write_course(tmp_path, SOLUTION, rubric)
    compared, broken = grade_work(course, SOLUTION.replace("2 * x", "x * x")).items
    assert (compared.status, broken.status) == ("failed", "grader_error")
    assert "line 17" in broken.message


@pytest.mark.parametrize(
    "check",
    [
        RAISING.format("require(student.g(1) == 4, 'No.')"),
        '    part.must_call("g", ["f"], points=3)',
        '    code.function("h"); part.no_loops("h", points=3)',
    ],
)
def test_a_check_that_the_solution_fails_is_never_a_mark(tmp_path, check):
    result = grade_work(write_course(tmp_path, SOLUTION, RUBRIC + check), SOLUTION)
    assert [item.status for item in result.items] == ["passed", "grader_error"]


@pytest.mark.parametrize(
    ("statement", "status"),
    [("raise ValueError", "passed"), ("undefined_name", "failed"), ("os._exit(1)", "crashed")],
)
def test_a_check_may_expect_the_error_that_the_solution_raises(tmp_path, statement, status):
    guarded = "import os\ndef f(x): return 2 * x\ndef g(x):\n    if x < 0: {}\n    return 3 * x"
    check = RAISING.format("with __import__('contextlib').suppress(Failure): student.g(-1)")
    course = write_course(tmp_path, guarded.format("raise ValueError"), RUBRIC + check)
    work = guarded.format(statement)
    assert grade_work(course, work).items[1].status == status
