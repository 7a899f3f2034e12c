"""Python as a `Language`. Each part is imported when it is needed, which keeps the start quick."""

from __future__ import annotations

from grader.languages.language import Filler
from grader.languages.python.snippets import snippet as snippet
from grader.program import Outline, Program
from grader.rubric.assignment import Assignment
from grader.sandbox.protocol import Sandbox, Worker

NAME = "Python"
SLOWNESS = 1.0


def part(assignment: Assignment, files: dict[str, bytes]) -> Program:
    return assignment.program(files)


def find(program: Program) -> Outline:
    """For one's own code only. At grading, the worker does this."""
    from grader.languages.python.loading import Loader

    return Loader(program).outline


def load(program: Program, sandbox: Sandbox, megabytes: int) -> Worker:
    return sandbox.start(program, megabytes)


def stubs(assignment: Assignment, filler: Filler | None) -> dict[str, bytes]:
    from grader.languages.python.stubs import generate

    return generate(assignment, filler)
