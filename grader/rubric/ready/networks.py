"""Not written yet."""

from grader.rubric.parts import BasicPart


def module(part: BasicPart) -> None:
    raise NotImplementedError


def autograd(part: BasicPart) -> None:
    raise NotImplementedError
