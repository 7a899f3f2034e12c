"""What the rest of the engine needs of a language. Each has a module `language` that offers it."""

from __future__ import annotations

from collections.abc import Callable
from itertools import count
from typing import Any, Protocol

from msgspec import Struct

from grader.program import Outline, Program
from grader.rubric.assignment import Assignment
from grader.rubric.targets import Target
from grader.sandbox.protocol import Call, Sandbox, Worker

#: Gives the statement that takes the place of a target's solution.
Filler = Callable[[Target], str]


class Script(Struct):
    """Calls whose arguments have been given names."""

    values: dict[str, Any] = {}
    calls: list[tuple[Call, list[str]]] = []  # each with its arguments as they are written
    has_secrets: bool = False  # the check's own code is not for students

    def add(self, call: Call, parameters: list[str]) -> None:
        names = parameters + [f"arg{place}" for place in range(len(parameters), len(call.args))]
        written = [self._name(name, value) for name, value in zip(names, call.args, strict=False)]
        written += [f"{name}={self._name(name, value)}" for name, value in call.kwargs.items()]
        self.calls.append((call, written))

    def _name(self, name: str, value: Any) -> str:
        candidates = (f"{name}_{number}" if number > 1 else name for number in count(1))
        return next(each for each in candidates if self.values.setdefault(each, value) is value)


class Language(Protocol):
    NAME: str
    SLOWNESS: float  # its time limits are this many times Python's

    def part(self, assignment: Assignment, files: dict[str, bytes]) -> Program | None:
        """The files as an attempt at what may be written in this language, if any of them is."""

    def find(self, program: Program) -> Outline:
        """Reads the program in this process, and runs none of it."""

    def load(self, program: Program, sandbox: Sandbox, megabytes: int) -> Worker: ...

    def snippet(self, script: Script, outline: Outline, assignment: Assignment) -> str:
        """Code that a student can paste to repeat the calls; empty if none would run."""

    def stubs(self, assignment: Assignment, filler: Filler | None) -> dict[str, bytes]:
        """The students' templates, by file name."""


def task(assignment: Assignment, target: Target) -> str:
    """What an untouched stub says when it is called."""
    questions = [check.question for check in assignment.checks if check.target == target.name]
    where = f" (question {questions[0]})" if questions else ""
    return f"{target.name}{where} is not implemented"
