"""Whatever was handed in -> the student's files. Nothing here parses or runs their code."""

from grader.intake.names import mentioned_names
from grader.intake.reader import read_submission
from grader.intake.submission import Submission

__all__ = ["Submission", "mentioned_names", "read_submission"]
