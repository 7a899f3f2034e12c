"""Not written yet."""

from grader.rubric.parts import BasicPart


def ignores_row_order(part: BasicPart) -> None:
    raise NotImplementedError
