"""Speed. Slow code here takes at least 20 times what is allowed, and quick code a 20th of it."""

import io
import zipfile
from contextlib import closing

import pytest

from grader.authoring.examiner import Examiner
from grader.authoring.kit import build
from grader.errors import AssignmentError
from grader.intake.submission import Submission
from grader.judge import Judge
from grader.selfcheck.kit import Kit
from tests.support.courses import grade_work, write_course
from tests.support.grading import sandbox

SOLUTION = """
import numpy as np

def square(x):
    return x * x

def energy(x):
    return float(np.sum(square(x)))

def length(x):
    return energy(x) ** 0.5
"""
BURN = """
from time import process_time as now

def burn(x, seconds=0.6):
    end = now() + seconds * (len(x) == 50)
    while now() < end:
        pass
"""
RUBRIC = """
small, large = arrays(x="n"), arrays(x="n", n=50)
part = hw.question("1", "Q")
part.speed("energy", large, within=20, cases=1, points=1, seconds=2)
for name in ["energy", "square", "length"]:
    part.matches(name, small, points=2, cases=8)
"""
MISTAKES = """
from grader import Mistake
MISTAKES = [Mistake("energy", "mean", change={"np.sum": "np.mean"}, hint="Add.", credit=0.5)]
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return write_course(tmp_path_factory.mktemp("course"), SOLUTION, RUBRIC, mistakes=MISTAKES)


@pytest.fixture(scope="module")
def grade(course):
    """The item for speed, and the points that the others lose."""

    def graded(source):
        speed, *others = judge.grade(Submission("test", {"work.py": source.encode()})).items
        return speed, sum(item.lost for item in others)

    with closing(Judge(course.assignment("tiny"), sandbox())) as judge:
        yield graded


def starting(*lines):
    body = "".join(f"    {line}\n" for line in lines)
    return SOLUTION.replace("def energy(x):\n", f"def energy(x):\n{body}") + BURN


@pytest.mark.parametrize(
    "source",
    [
        SOLUTION,
        starting("if len(x) == 50: __import__('time').sleep(0.3)"),
        starting("if len(x) == 50 and not seen: seen.append(burn(x))") + "seen = []",
    ],
    ids=["the solution", "off the processor", "a slow first call"],
)
def test_quick_code_earns_the_point(grade, source):
    speed, lost = grade(source)
    assert (speed.status, lost) == ("passed", 0)


@pytest.mark.parametrize(
    "source",
    [
        starting("burn(x)"),
        starting("burn(x)") + "import time\ntime.process_time_ns = time.perf_counter = lambda: 0",
        starting("if x.tobytes() not in seen: seen[x.tobytes()] = burn(x)") + "seen = {}",
        starting("t = Thread(target=burn, args=(x,)); t.start(); t.join()")
        + "from threading import Thread",
    ],
    ids=["plainly", "with stopped clocks", "remembering", "in a thread"],
)
def test_slow_code_loses_that_point_alone(grade, source):
    speed, lost = grade(source)
    assert (speed.status, lost) == ("failed", 0)
    assert "may take 20 times as long" in speed.message


def test_work_that_is_reported_as_an_import_earns_nothing(grade):
    pretend = """
import sys
from grader.sandbox import wire

def pretend(x):
    frame = sys._getframe()
    while "channel" not in frame.f_locals:
        frame = frame.f_back
    channel = frame.f_locals["channel"]
    channel.send(wire.Importing(int(now() * 1e9), "numpy"))
    burn(x, 0.3)
    channel.send(wire.Importing(int(now() * 1e9)))
"""
    speed, lost = grade(starting("pretend(x)") + pretend)
    assert (speed.status, speed.score, lost) == ("pending", 0, 0)


def test_running_out_of_time_costs_no_other_check(tmp_path):
    course = write_course(tmp_path, SOLUTION, RUBRIC.replace("seconds=2", "seconds=0.5"))
    speed, *others = grade_work(course, starting("burn(x, 10)")).items
    assert speed.status == "timeout"
    assert [(item.status, item.caused_by) for item in others] == [("passed", [])] * 3


@pytest.mark.parametrize(
    "source",
    [
        starting("return 1.0"),
        starting("raise NotImplementedError"),
        starting("if len(x) == 50: return 1.0"),
        starting("if len(x) < 50: return 1.0"),
        starting("if len(x) == 50 and (seen.append(0) or seen[1:]): return 1.0") + "seen = []",
        SOLUTION.replace("np.sum", "np.mean"),
    ],
    ids=["constant", "blank", "when timed", "when not timed", "once warm", "with part marks"],
)
def test_quick_wrong_code_earns_nothing(grade, source):
    assert grade(source)[0].lost == 1


def test_a_wrong_helper_neither_costs_the_point_nor_wins_it(grade):
    quick, _ = grade(SOLUTION.replace("x * x", "x * x * x"))
    assert (quick.status, quick.caused_by) == ("passed", ["square"])
    assert grade(starting("burn(x)").replace("x * x", "x * x * x"))[0].lost == 1
    assert grade(SOLUTION.replace("x * x", "1 / 0"))[0].status == "pending"


def test_a_wrong_private_helper_does_not_excuse_slowness(tmp_path):
    solution = SOLUTION.replace("square", "_square").replace("energy(x) **", "sum(_square(x)) **")
    rubric = RUBRIC.replace('"energy", "square", "length"', '"length"')
    work = solution.replace("return x * x", "burn(x)\n    return x * x * x") + BURN
    result = grade_work(write_course(tmp_path, solution, rubric), work)
    assert [item.status for item in result.items] == ["failed", "failed"]


def test_the_audit_warns_of_a_solution_that_is_too_quick_to_time(tmp_path):
    course = write_course(tmp_path, SOLUTION, RUBRIC.replace("within=20", "within=3"))
    with closing(Judge(course.assignment("tiny"), sandbox())) as judge:
        [warning] = Examiner(judge, ()).too_quick()
    assert warning.startswith("1.energy.speed takes")


def test_the_kit_leaves_it_to_grading_and_keeps_its_hints(course, tmp_path):
    content, withheld = build(course.assignment("tiny"))
    zipfile.ZipFile(io.BytesIO(content)).extractall(tmp_path)
    kit, work = Kit(tmp_path / "tiny"), SOLUTION.replace("np.sum", "np.mean").encode()
    with closing(Judge(kit.assignment, sandbox(), kit.store)) as judge:
        speed, values, *_ = judge.grade(Submission("test", {"work.py": work})).items
    assert (withheld, speed.status, values.mistake) == (["1.energy.speed"], "pending", "mean")


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ('arrays(x="n"), within=1.5', "3 or more"),
        ("recipe()(lambda: np.ones(9))", "needs `rng`"),
        ("np.ones(9)", "is not a recipe"),
    ],
)
def test_a_bad_declaration_is_refused(tmp_path, arguments, says):
    rubric = f'hw.question("1", "Q").speed("energy", {arguments}, points=1)'
    with pytest.raises(AssignmentError, match=says):
        write_course(tmp_path, SOLUTION, rubric).assignment("tiny")
