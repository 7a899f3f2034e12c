"""Prints the CPU seconds that grading charges to a submission: `students_share.py ID FOLDER`."""

import sys
from contextlib import closing
from pathlib import Path

from grader.intake import read_submission
from grader.judge import Judge
from grader.rubric.course import Course
from grader.sandbox import open_sandbox

assignment = Course().assignment(sys.argv[1])
with (
    closing(open_sandbox()) as sandbox,
    closing(Judge(assignment, sandbox)) as judge,
    judge.examine(read_submission(Path(sys.argv[2]))) as explainer,
):
    for check in assignment.checks:
        judge.item(explainer, check)
    print(assignment.budget - judge.runner.budget.seconds)
