"""Not written yet."""

from grader.rubric.parts import BasicPart


def distribution(part: BasicPart) -> None:
    raise NotImplementedError
