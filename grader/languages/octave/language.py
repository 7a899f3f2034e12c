"""Octave as a `Language`. Each part is imported when it is needed, which keeps the start quick."""

from __future__ import annotations

from msgspec.structs import replace

from grader.languages.octave.snippets import snippet as snippet
from grader.languages.octave.stubs import stubs as stubs
from grader.program import Outline, Program
from grader.rubric.assignment import Assignment
from grader.sandbox.protocol import Sandbox, Worker

NAME = "Octave"
SLOWNESS = 4.0


def part(assignment: Assignment, files: dict[str, bytes]) -> Program | None:
    if not assignment.octave_files or not any(path.endswith(".m") for path in files):
        return None
    program = assignment.program(files)
    return replace(program, wanted=[w for w in program.wanted if w.file in assignment.octave_files])


def find(program: Program) -> Outline:
    from grader.languages.octave.finding import OctaveFinder
    from grader.languages.octave.outlining import outline

    return outline(OctaveFinder(program), program.rules)


def load(program: Program, sandbox: Sandbox, megabytes: int) -> Worker:
    from grader.languages.octave.process import Translator
    from grader.languages.octave.staging import Stage

    stage = Stage(program)
    return sandbox.start(stage.program, megabytes, lambda process: Translator(process, stage))
