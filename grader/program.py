"""What a worker is asked to load, what it finds there, and why a call of it gave no value."""

from __future__ import annotations

from typing import Any, Literal

from msgspec import Struct, field

from grader.result import Frame, Listing

#: Why a call failed, where marking tells the reasons apart.
Cause = Literal[
    "arguments",  # the call does not fit the function's parameters, or names no attribute
    "key",  # a dict lacks a key
    "name",  # a name is undefined or does not parse, whatever the arguments are
    "library",  # it imports a library that is not installed here
    "removed",  # it uses what an older version of a library had
    "download",  # it needs the network, or a shell command
    "file",  # it needs a file, a folder or room on the disk that is not here
    "figure",  # it draws with a library whose figures we cannot read
    "keyboard",  # it waits for input
    "debugger",
    "memory",
]


class Wanted(Struct, frozen=True):
    """A top-level function, class or value that the assignment asks for."""

    name: str
    file: str  # where the template defines it
    aliases: tuple[str, ...] = ()
    outputs: int = 1  # how many values a function returns
    is_value: bool = False


class Rule(Struct, frozen=True):
    """A rule of the handout, which covers its targets and the student's helpers that they use."""

    kind: Literal["no_imports", "no_calls", "no_loops", "must_call"]
    targets: tuple[str, ...]  # `name` or `Class.method`
    names: tuple[str, ...] = ()  # the forbidden modules or functions, or the helpers to call

    @property
    def forbids(self) -> bool:
        """Whether breaking it costs all of a target's checks, and not just one of its own."""
        return self.kind in ("no_imports", "no_calls")


class Interpreter(Struct):
    """A program other than Python, which a worker becomes once it is confined."""

    command: list[str]
    folders: list[str]  # its own files, which it must be able to read


#: A top-level statement: its file, and its place among that file's statements.
StatementKey = tuple[str, int]


class Abandoned(Struct, frozen=True):
    """A top-level statement that did not run to its end. An empty note says that it now has."""

    statement: StatementKey
    note: str
    is_slow: bool


#: A line of code: its file, its number and its function, as Python names them.
Place = tuple[str, int, str]


class Setbacks(Struct):
    """What earlier workers could not finish, so that the next does not wait for it again."""

    slow: list[StatementKey] = []
    hangs: list[list[Place]] = []  # where each call that ran out of time was, outermost first
    fatal: list[StatementKey] = []  # the slow ones that only the end of their process could stop


class Program(Struct, kw_only=True):
    """A submission, or the staff's solution. Paths are relative, with forward slashes."""

    files: dict[str, bytes]
    wanted: list[Wanted]
    interpreter: Interpreter | None = None
    given: dict[str, bytes] = {}  # the course's helper files, supplied when absent
    data: dict[str, str] = {}  # the course's data: file name -> path on the judge's side
    rules: list[Rule] = []
    python2: bool = False
    prefers_python2: bool = False  # for the files that could be in either language
    whole: bool = False  # no top-level statement is abandoned for its time
    setbacks: Setbacks = field(default_factory=Setbacks)


class Definition(Struct):
    """Where a wanted name, or a method of a wanted class, was found."""

    listing: Listing
    parameters: list[str] = []  # without `self`
    module: str = ""  # what the student would import it from; empty in a notebook
    name: str = ""  # as the student spelled it
    uses: list[str] = []  # the program's other functions, methods and constants that it leads to
    placeholder: str = ""  # what seems to be left of the template in it, and where


class Breach(Struct):
    """A broken rule."""

    rule: int  # index in `Program.rules`
    target: str
    message: str
    frame: Frame
    is_certain: bool = True  # or else it depends on the type of an object, as `x.sort()` does


class Outline(Struct):
    """Made without running any of the program, so the program cannot forge it."""

    definitions: dict[str, Definition] = {}  # by `name` and by `Class.method`
    absent: dict[str, str] = {}  # wanted name -> why: not found (did you mean), or the template
    ambiguous: dict[str, str] = {}  # wanted name -> why only a person can find its work
    breaches: list[Breach] = []
    notes: list[str] = []  # what was done to read the files


#: What a library now does in another way than before, without an error.
Drift = Literal["chained assignment", "empty groups"]


class Fault(Struct):
    """Why a call gave no value.

    `missing`: not defined or not implemented. `error`: an exception, a syntax error, or a result
    that cannot be sent. `timeout` and `crashed` (memory too) end the worker's process.
    """

    kind: Literal["missing", "error", "timeout", "crashed"]
    message: str  # plain words for the student
    frames: list[Frame] = []  # the program's own, outermost first
    cause: Cause | None = None
    library: str = ""  # the top-level module that is not installed, if that is the cause

    @property
    def may_be_refusal(self) -> bool:
        """Whether it is an exception that the arguments could be the reason for."""
        return self.kind == "error" and self.cause in (None, "arguments", "key")

    @property
    def ends_worker(self) -> bool:
        return self.kind in ("timeout", "crashed")


class Watched(Struct):
    """One call that the program made to a watched function. Calls may share their arrays."""

    name: str
    args: list[Any]  # as passed, in the order of the parameters, without `self`
    value: Any
