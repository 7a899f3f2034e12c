"""Not written yet."""

from grader.rubric.parts import BasicPart


def speed(part: BasicPart) -> None:
    raise NotImplementedError
