"""Not written yet."""

from grader.rubric.parts import BasicPart


def estimator(part: BasicPart) -> None:
    raise NotImplementedError
