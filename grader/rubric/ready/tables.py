"""Not written yet."""

from grader.rubric.parts import BasicPart


def examples(part: BasicPart) -> None:
    raise NotImplementedError
