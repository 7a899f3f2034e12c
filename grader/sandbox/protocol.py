"""What the judge and a worker say to each other, whatever the runtime."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Protocol

from msgspec import Struct

from grader.figures import Figure
from grader.program import Fault, Outline, Program


class Opaque(Struct, frozen=True):
    """Stands for a value that is not data, such as a function or `self`."""

    type_name: str


class Call(Struct, omit_defaults=True):
    """One request. Values are None, bool, int, float, str, arrays, and lists, tuples and dicts.

    `call` calls `name`; `new` does too, but keeps the result in the worker and answers with its
    handle, an int; `get` reads `name`; `set`, which needs `on`, assigns `args[0]` to it.
    """

    name: str  # a wanted name; with `on`, an attribute of that object
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = {}
    action: Literal["call", "new", "get", "set"] = "call"
    on: int | None = None
    seed: int | None = None  # first reseed `random` and NumPy, `default_rng()` included
    watch: tuple[str, ...] = ()  # functions, `Class.method`s or given helpers to record
    figures: Literal["none", "data", "pictures"] = "none"  # `pictures` adds a PNG to the data


class Repeated(list[Call]):
    """Calls that many workers get unchanged, so that they are encoded only once."""

    request: bytes = b""


class Watched(Struct):
    """One call that the program made to a watched function. Calls may share their arrays."""

    name: str
    args: list[Any]  # as passed, in the order of the parameters, without `self`
    value: Any


class Reply(Struct, omit_defaults=True):
    value: Any = None
    fault: Fault | None = None
    printed: str = ""  # shortened
    changed: list[int] = []  # positions of the arguments that the call changed in place
    overflowed: bool = False  # NumPy warned of an overflow or a division by zero
    watched: list[Watched] = []  # of a long run, the first and last calls of each function
    counts: dict[str, int] = {}  # how often each watched function was called
    figures: list[Figure] = []


#: Top-level functions of the program to replace, each by a function that runs in the judge. If one
#: raises, the batch is abandoned, the process ends, and the exception passes to the caller.
StandIns = Mapping[str, Callable[..., Any]]


class Worker(Protocol):
    """One program in its own process, which is replaced when it dies or leaves things running."""

    generation: int  # rises whenever the process is replaced, which voids its handles
    seconds_used: float  # charged so far, over all generations

    @property
    def outline(self) -> Outline:
        """Waits for the program to be parsed. Empty if that killed the parser: calls then crash."""

    def send(
        self, calls: Sequence[Call], seconds: float, stand_ins: StandIns | None = None
    ) -> None:
        """Start a batch, which may use `seconds` of CPU time in all, and return at once."""

    def receive(self) -> list[Reply]:
        """The batch's replies. The list ends early with the first `timeout` or `crashed` fault."""

    def close(self) -> None: ...


class Sandbox(Protocol):
    """Makes workers. Raises `GraderError`, as they do, when the fault is not the program's."""

    @property
    def isolation(self) -> list[str]:
        """The confinement layers that are really in force."""

    def start(self, program: Program, megabytes: int) -> Worker: ...

    def close(self) -> None: ...
