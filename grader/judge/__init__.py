"""Runs an assignment's checks against a worker and gives a `Result`."""

from grader.judge.judge import Judge

__all__ = ["Judge"]
