"""Hypothesis's strategies as a recipe."""

import io
import subprocess
import sys
import zipfile
from contextlib import closing
from itertools import islice

import pytest

from grader.authoring.kit import build
from grader.errors import AssignmentError
from grader.intake.submission import Submission
from grader.judge import Judge
from grader.selfcheck.kit import Kit
from grader.values.compare import digest
from tests.support.courses import grade_work, write_course
from tests.support.grading import ROOT, sandbox

SOLUTION = "def count(xs, least):\n    return sum(x >= least for x in xs)\n"
WRONG = SOLUTION.replace(">=", ">")
RUBRIC = """
code.function("count", {"n": scalar})
MOST = 9
lists = drawn_from(%s)
hw.question("1", "Q").matches("count", lists, points=1, cases=40)
"""
LAZY = "lambda st: (st.lists(st.integers(0, MOST)), st.integers(0, MOST)), count=200"


def cases_of(assignment):
    drawn = assignment.checks[0].recipe.cases(assignment.seed, None)
    return [case.args for case in islice(drawn, 40)]


@pytest.fixture
def course(tmp_path):
    return write_course(tmp_path / "course", SOLUTION, RUBRIC % LAZY)


def test_it_grades_with_the_smallest_cases_first(course):
    cases = cases_of(course.assignment("tiny"))
    assert cases[0][0] == [] and len(set(map(digest, cases))) == 40
    assert grade_work(course, SOLUTION).score == 1
    assert grade_work(course, WRONG).items[0].lost == 1


def test_once_frozen_it_needs_no_hypothesis(course):
    script = f"""
import sys
sys.modules["hypothesis"] = None
from itertools import islice
from pathlib import Path
from grader.rubric.course import Course
hw = Course(Path({str(course.folder)!r})).assignment("tiny")
print([case.args for case in islice(hw.checks[0].recipe.cases(hw.seed, None), 40)])
"""
    expected = cases_of(course.assignment("tiny"))
    run = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert run.stdout.strip() == repr(expected), run.stderr


def test_only_a_change_to_the_strategy_draws_anew(course):
    before = course.assignment("tiny")
    # A bundle has the file, and every release must find it under this name.
    assert "reference/tiny/frozen/dda237c128fc42e8.bin" in before.staff_files()
    rubric = before.folder / "rubric.py"
    rubric.write_text("# A remark.\n" + rubric.read_text().replace("(lambda", "(\n    lambda"))
    assert cases_of(course.assignment("tiny")) == cases_of(before)
    rubric.write_text(rubric.read_text().replace("MOST = 9", "MOST = 99"))
    assert max(least for _, least in cases_of(course.assignment("tiny"))) > 9


def test_strategies_that_differ_never_share_their_cases(tmp_path):
    rubric = """
    part = hw.question("1", "Q")
    part.matches("count", drawn_from(lambda st: st.just("a b")), points=1, name="a")
    part.matches("count", drawn_from(lambda st: st.just("ab")), points=1, name="b")
    for n, sizes in enumerate([(1, 2), (3, 4)]):
        part.matches("count", drawn_from(lambda st: st.just(sizes)), points=1, name=f"c{n}")
    """
    checks = write_course(tmp_path, SOLUTION, rubric).assignment("tiny").checks
    firsts = [next(check.recipe.cases("", None)).args for check in checks]
    assert firsts == [("a b",), ("ab",), ((1, 2),), ((3, 4),)]


@pytest.mark.parametrize(
    "rubric",
    ["for s in [st.text()]:\n    drawn_from(s)", "def of(s):\n    drawn_from(s)\nof(st.text())"],
)
def test_a_strategy_in_a_variable_that_changes_is_refused(tmp_path, rubric):
    course = write_course(tmp_path, SOLUTION, f"from hypothesis import strategies as st\n{rubric}")
    with pytest.raises(AssignmentError, match="cannot tell when `s` changes"):
        course.assignment("tiny")


def test_the_kit_has_other_cases(course, tmp_path):
    assignment = course.assignment("tiny")
    archive = zipfile.ZipFile(io.BytesIO(build(assignment)[0]))
    archive.extractall(tmp_path)
    kit = Kit(tmp_path / "tiny")
    assert not any("frozen/" in name for name in archive.namelist())
    assert b"hypothesis" not in archive.read("tiny/requirements.txt")
    with closing(Judge(kit.assignment, sandbox(), kit.store)) as judge:
        public = [case.args for case in judge.runner.cases(kit.assignment.checks[0])]
        assert judge.grade(Submission("test", {"work.py": WRONG.encode()})).items[0].lost == 1
    assert len(public) == 40 and not any(case in public for case in cases_of(assignment))


@pytest.mark.parametrize(
    "strategies",
    [
        "lambda st, npst: (npst.arrays('int8', st.integers(1, 5)), st.just(0)), count=60",
        "st.lists(st.integers(0, 3)), st.integers(0, 3), count=60",
    ],
)
def test_other_spellings(tmp_path, strategies):
    rubric = "from hypothesis import strategies as st" + RUBRIC % strategies
    course = write_course(tmp_path, SOLUTION, rubric)
    assert [grade_work(course, work).score for work in (SOLUTION, WRONG)] == [1, 0]


@pytest.mark.parametrize(
    ("strategies", "says"),
    [
        ("", "needs a strategy"),
        ("range(3)", "takes Hypothesis's strategies"),
        ("lambda s: s.text()", "gives st, npst, pdst, not s"),
        ("lambda st: st.integers(3, 1)", "line 6: InvalidArgument"),
        ("lambda st: st.nothing()", "line 6: Unsatisfiable"),
        ("lambda st: st.just(lambda: 1)", "only data"),
    ],
)
def test_a_bad_strategy_is_refused(tmp_path, strategies, says):
    with pytest.raises(AssignmentError, match=says):
        write_course(tmp_path, SOLUTION, RUBRIC % strategies).assignment("tiny")
