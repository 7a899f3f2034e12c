"""Makes a worker's process serve code that expects a student's own machine."""

from __future__ import annotations

from grader.languages.python.surroundings import (
    chance,
    downloads,
    libraries,
    old_pandas,
    pytorch,
    writing,
)
from grader.program import Program


def prepare(program: Program) -> None:
    """Changes this process for good, so it is for workers only."""
    chance.prepare()
    downloads.prepare(program)
    libraries.prepare()
    old_pandas.prepare()
    pytorch.prepare(program)
    writing.prepare()
