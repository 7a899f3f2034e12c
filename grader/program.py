"""What a worker is asked to load, what it finds there, and why a call of it gave no value."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from grader.result import Frame, Listing


class Wanted(Struct, frozen=True):
    """A top-level function, class or value that the assignment asks for."""

    name: str
    file: str  # where the template defines it
    aliases: tuple[str, ...] = ()
    outputs: int = 1  # how many values a function returns


class Rule(Struct, frozen=True):
    """A rule of the handout, which covers its targets and the student's helpers that they use."""

    kind: Literal["no_imports", "no_loops", "must_call"]
    targets: tuple[str, ...]  # `name` or `Class.method`
    names: tuple[str, ...] = ()  # the forbidden modules, or the helpers to call


class Program(Struct, kw_only=True):
    """A submission, or the staff's solution. Paths are relative, with forward slashes."""

    files: dict[str, bytes]
    wanted: list[Wanted]
    language: Literal["python", "octave"] = "python"
    given: dict[str, bytes] = {}  # the course's helper files, supplied when absent
    data: dict[str, str] = {}  # the course's data: file name -> path on the judge's side
    rules: list[Rule] = []
    python2: bool = False


class Definition(Struct):
    """Where a wanted name, or a method of a wanted class, was found."""

    listing: Listing
    parameters: list[str] = []  # without `self`
    module: str = ""  # what the student would import it from; empty in a notebook
    name: str = ""  # as the student spelled it


class Breach(Struct):
    """A broken rule."""

    rule: int  # index in `Program.rules`
    target: str
    message: str
    frame: Frame


class Outline(Struct):
    """Made without running any of the program, so the program cannot forge it."""

    definitions: dict[str, Definition] = {}  # by `name` and by `Class.method`
    absent: dict[str, str] = {}  # wanted name -> why: not found (did you mean), or the template
    ambiguous: dict[str, str] = {}  # wanted name -> the rival files, for a person to decide
    breaches: list[Breach] = []
    notes: list[str] = []  # what was done to read the files


class Fault(Struct):
    """Why a call gave no value.

    `missing`: not defined or not implemented. `error`: an exception, a syntax error, or a result
    that cannot be sent. `timeout` and `crashed` (memory too) end the worker's process.
    """

    kind: Literal["missing", "error", "timeout", "crashed"]
    message: str  # plain words for the student
    frames: list[Frame] = []  # the program's own, outermost first
