"""Tiny assignments, written in a test."""

from contextlib import closing
from textwrap import dedent

from grader.intake.submission import Submission
from grader.judge import Judge
from grader.rubric.course import Course
from tests.support.grading import sandbox

PREAMBLE = (
    'import numpy as np\nfrom grader import *\nhw = Assignment("Tiny"); code = hw.file("work.py")\n'
)


def write_course(folder, solution, rubric, **others):
    """The rubric starts on line 4, with `hw` and `code` made. `others` are further modules."""
    files = {"work": solution, "rubric": PREAMBLE + dedent(rubric).lstrip("\n")}
    home = folder / "reference" / "tiny"
    home.mkdir(parents=True)
    for name, text in {"marking": "SEED = 1", **files, **others}.items():
        (home / f"{name}.py").write_text(dedent(text).lstrip("\n"))
    return Course(folder)


def grade_work(course, source, **options):
    submission = Submission("test", {"work.py": dedent(source).encode()})
    with closing(Judge(course.assignment("tiny"), sandbox())) as judge:
        return judge.grade(submission, **options)


def rubric_names(assignment):
    """The globals of its rubric.py, which cannot be run apart from the solution."""
    scopes = (getattr(check.body, "__globals__", {}) for check in assignment.checks)
    return next(scope for scope in scopes if scope.get("__name__") == "rubric")
