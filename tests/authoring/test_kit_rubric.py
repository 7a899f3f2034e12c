"""A `public=False` check is listed in the kit, and its code is not there."""

import io
import zipfile

import pytest

from grader.authoring.kit import build
from grader.authoring.kit_rubric import public_rubric
from grader.errors import AssignmentError
from grader.intake.submission import Submission
from grader.judge import Judge
from grader.judge.running.substitutes import SOLUTION
from grader.selfcheck.kit import Kit
from tests.support.courses import write_course
from tests.support.grading import sandbox

WORK = "def f(x):\n    return 2 * x"
START = """
code.function("f", {"y": scalar})
part = hw.question("1", "Q")
SHARED = 2

@recipe()
def drawn(rng):
    return rng.normal()
"""
END = """
part.matches("f", drawn, points=1, cases=5)

@part.holds("f", drawn, points=1)
def doubles(student, x):
    "It doubles."
    expected = SHARED * x
    expect(student.f(x), expected)
"""
CUT = {
    "helpers and constants": """
# It comes to 86420.
BASE = 86420; expected = BASE / SHARED
TABLE = {}
TABLE["é"] = 86420  # 86420
TABLE.update(more=86420)
for key in ("86420",):
    TABLE[key] = 0
assert TABLE["é"] == 86420

def add(value):
    TABLE["added"] = value

add(86420)

def even(n):
    return n == 86420 or odd(n)

def odd(n):
    return even(86420)

@part.holds(
    "f", points=1, public=False
)
def check(student):
    '''It is right.

    That is, 86420.
    '''
    require(even(student.f(expected)) and TABLE, "86420")
""",
    "recipe": """
@recipe()
def special():
    return 86420.0

part.matches("f", special, points=1, public=False)
""",
    "factory": """
def exact(name, value):
    @part.holds(name, points=1, public=False)
    def check(student):
        "It is right."
        expect(student.f(value / 2), value)

exact("f", 86420)
""",
    "loop": """
ANSWERS = {"f": 86420}
for name, value in ANSWERS.items():
    @part.holds(name, points=1, public=False)
    def check(student, value=value):
        "It is right."
        expect(student.f(value / 2), value)
""",
    "factory of both kinds": """
OUTER = 86420

def both(name, points):
    inner = OUTER + 0 * 86420

    @part.holds(name, points=points, public=False)
    def check(student):
        "It is right."
        expect(student.f(inner / 2), inner)

    part.no_loops(name, points=1)

both("f", 1)
""",
}
REFUSED = {
    "argument": """
def both(value):
    @part.holds("f", points=1, public=False)
    def check(student):
        "It is right."
        expect(student.f(value / 2), value)

    part.no_loops("f", points=1)

both(86420)
""",
    "one assignment": """
SHARED, ANSWER = 2, 86420
part.matches("f", recipe()(lambda: ANSWER), points=1, public=False)
""",
    "one statement": """
for id, value, is_public in [("2", 4, True), ("3", 86420, False)]:
    @hw.question(id, "Q").holds("f", points=1, public=is_public)
    def check(student, value=value):
        "It is right."
        expect(student.f(value / 2), value)
""",
}


def assignment_with(folder, hidden):
    return write_course(folder, WORK, START + hidden + END).assignment("tiny")


def kit_of(assignment, folder):
    with zipfile.ZipFile(io.BytesIO(build(assignment)[0])) as archive:
        archive.extractall(folder)
    return Kit(folder / "tiny")


@pytest.mark.parametrize("form", CUT)
def test_the_kit_lists_the_check_and_lacks_its_code(tmp_path, form):
    assignment = assignment_with(tmp_path, CUT[form])
    kit = kit_of(assignment, tmp_path / "kit")
    files = [path for path in kit.folder.rglob("*") if path.is_file()]
    assert [path.name for path in files if b"86420" in path.read_bytes()] == []
    result = Judge(kit.assignment, sandbox(), kit.store).grade(Submission("", assignment.solution))
    assert [(item.id, item.title, item.max_score) for item in result.items] == [
        (check.id, check.title, check.points) for check in assignment.checks
    ]
    hidden, *others = result.items
    assert (hidden.status, hidden.message) == ("pending", "This check runs only at grading.")
    assert {item.status for item in others} == {"passed"}


def test_the_lines_that_stay_keep_their_numbers(tmp_path):
    assignment = assignment_with(tmp_path, CUT["helpers and constants"])
    ours = (assignment.folder / "rubric.py").read_text().splitlines()
    theirs = public_rubric(assignment).decode().splitlines()
    assert len(ours) == len(theirs) and theirs[-7:] == ours[-7:]


@pytest.mark.parametrize("form", REFUSED)
def test_a_secret_that_cannot_be_cut_out_stops_the_build(tmp_path, form):
    with pytest.raises(AssignmentError, match="statement of its own"):
        build(assignment_with(tmp_path, REFUSED[form]))


def test_no_public_case_is_a_hidden_checks_only_case(tmp_path):
    rubric = """
        code.function("f", {"y": scalar})
        part = hw.question("1", "Q")
        part.matches("f", recipe()(lambda: 7), points=1)
        @recipe(n=range(7, 900))
        def numbers(rng, n):
            return n if n > 7 else int(rng.integers(7, 9))
        part.matches("f", numbers, points=1, cases=5)
    """
    for seed in range(4):  # under some, grading does not draw 7 itself
        course = write_course(tmp_path / str(seed), WORK, rubric, marking=f"SEED = {seed}")
        kit = kit_of(course.assignment("tiny"), tmp_path / str(seed))
        runner = Judge(kit.assignment, sandbox(), kit.store).runner
        fixed, drawn = kit.assignment.checks
        assert runner.stored(SOLUTION, fixed) is None
        assert (7,) not in [case.args for case in runner.cases(drawn)]
