"""Not written yet."""

from grader.rubric.parts import BasicPart


def score(part: BasicPart) -> None:
    raise NotImplementedError
