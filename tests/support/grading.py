"""Grading for tests, with one sandbox and one judge for each assignment in a test process."""

import atexit
from functools import cache
from pathlib import Path

from grader.intake import read_submission
from grader.intake.submission import Submission
from grader.judge import Judge
from grader.rubric.course import Course
from grader.sandbox import open_sandbox

ROOT = Path(__file__).parents[2]
CMU = "cmu10601-hw4"
LR_FILE = "logistic_regression.py"


@cache
def sandbox():
    opened = open_sandbox(private=[ROOT / "reference"])
    atexit.register(opened.close)
    return opened


@cache
def judge(assignment_id=CMU):
    return Judge(Course().assignment(assignment_id), sandbox())


def solution(assignment_id=CMU, name=LR_FILE):
    return (ROOT / "reference" / assignment_id / name).read_text()


def grade_files(files, assignment_id=CMU, only=(), write_ups=()):
    """`files` maps names to source text."""
    encoded = {name: text.encode() for name, text in files.items()}
    return judge(assignment_id).grade(Submission("test", encoded, list(write_ups)), only)


def grade_lr(extra="", change=()):
    """Question 2c of the solution, with (old, new) text changes and code added at its end."""
    source = solution()
    for old, new in change:
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    return grade_files({LR_FILE: f"{source}\n\n{extra}"}, only=["2c"])


def grade_path(path, assignment_id=CMU, only=()):
    return judge(assignment_id).grade(read_submission(path), only)


def marks(result):
    return {item.id: (item.status, item.score) for item in result.items}


def lost(result):
    """The targets that lost points."""
    waiting = ("pending", "grader_error")
    return {i.target for i in result.items if i.score < i.max_score and i.status not in waiting}


def items(result, target):
    return [item for item in result.items if item.target == target]
