"""Not written yet."""

from grader.rubric.parts import BasicPart


def gradient(part: BasicPart) -> None:
    raise NotImplementedError
