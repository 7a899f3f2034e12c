"""What the judge and a worker say to each other, whatever the runtime."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Protocol

from msgspec import Struct

from grader.figures.data import Figure
from grader.program import (
    Abandoned,
    Drift,
    Fault,
    Outline,
    Program,
    Setbacks,
    StatementKey,
    Watched,
)
from grader.values.kind import ObjectKey, Opaque


class Call(Struct, omit_defaults=True):
    """One request. Its values are of the kinds in `grader.values`.

    `call` calls `name`; `new` does too, and keeps the result in the worker whatever it is; `get`
    reads `name`; `set`, which needs `on`, assigns `args[0]` to it; `drive` calls `args[0]`, a
    driver, with the program and the other arguments.
    """

    name: str  # a wanted name; with `on`, an attribute of that object
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = {}
    action: Literal["call", "new", "get", "set", "drive"] = "call"
    on: Opaque | None = None
    target: str = ""  # on whose account the judge makes it
    number: int = 0  # the worker keeps the result's objects under this; with 0, it keeps none
    held: tuple[bool, ...] = ()  # for each output, whether it stays there even if it is data
    forget: tuple[int, ...] = ()  # the numbers of earlier calls whose objects can go
    returns_arguments: bool = False
    seed: int | None = None  # first reseed every source of random numbers
    watch: tuple[str, ...] = ()  # functions, `Class.method`s or given helpers to record
    required: tuple[str, ...] = ()  # functions that a rule obliges it to call
    figures: Literal["none", "data", "pictures"] = "none"  # `pictures` adds a PNG to the data


class Repeated(list[Call]):
    """Calls that many workers get unchanged, so that they are encoded only once."""

    request: tuple[bytes, StandIns] | None = None  # with the functions among the arguments


class Reply(Struct, omit_defaults=True):
    value: Any = None
    fault: Fault | None = None
    printed: str = ""  # shortened
    changed: list[int] = []  # positions of the arguments that the call changed in place
    overflowed: bool = False  # NumPy warned of an overflow or a division by zero
    watched: list[Watched] = []  # of a long run, the first and last calls of each function
    counts: dict[str, int] = {}  # how often each watched function was called
    uncalled: list[str] = []  # the required functions that it is known not to have called
    converted: str = ""  # the type of a part of the value that arrived as a bare array
    figures: list[Figure] = []
    arguments: dict[Any, Any] = {}  # by position or keyword: as they are now, if they may differ
    drifts: list[Drift] = []
    looked_up: list[str] = []  # the program's names that a driver used
    has_handles: bool = False
    originals: list[tuple[Any, ObjectKey]] = []  # the parts that are copies of kept objects


#: Top-level functions of the program to replace, each by a function that runs in the judge. If one
#: raises, the batch is abandoned, the process ends, and the exception passes to the caller.
StandIns = Mapping[str, Callable[..., Any]]


class Worker(Protocol):
    """One program in its own process, which is replaced when it dies or leaves things running."""

    generation: int  # rises whenever the process is replaced, which voids its handles
    seconds_used: float  # charged so far, over all generations
    cpu_seconds: float  # likewise, but the CPU time alone, and with nothing excused
    abandoned: dict[StatementKey, Abandoned]  # so far

    @property
    def outline(self) -> Outline:
        """Waits for the program to be parsed. Empty if that killed the parser: calls then crash."""

    @property
    def setbacks(self) -> Setbacks: ...

    def send(
        self, calls: Sequence[Call], seconds: float, stand_ins: StandIns | None = None
    ) -> None:
        """Start a batch, which may use `seconds` of CPU time in all, and return at once."""

    def receive(self) -> list[Reply]:
        """The batch's replies. The list ends early with the first `timeout` or `crashed` fault."""

    def close(self) -> None: ...


class Process(Protocol):
    """One worker process. Any method raises `GraderError` if the sandbox has broken."""

    def write(self, data: bytes) -> None:
        """Never blocks."""

    def read(self, timeout: float) -> bytes | None:
        """None if nothing came in time; empty once the process has closed its end."""

    def started(self, pid: int) -> None: ...

    def preload(self, modules: Sequence[str]) -> None:
        """Later processes should start with these modules, if they may need them."""

    def clock(self, reported: int) -> int:
        """Its CPU time in nanoseconds: measured if that is possible, or else as it reported."""

    def asleep(self) -> bool | None:
        """None if that cannot be seen. Its silence is then charged as sleep."""

    def has_threads(self) -> bool: ...

    def excess(self) -> str | None:
        """Explains a limit, other than time, that it has gone over."""

    def require_room(self) -> None:
        """After a failed call: raise `GraderError` if a full disk of ours may be the reason."""

    def stop(self) -> tuple[int, bytes]:
        """End it. Gives its exit status, and `faulthandler`'s dump of where it was."""

    def close(self) -> None:
        """End it without waiting."""


#: Wraps the process of another interpreter so that it speaks the wire format.
Translate = Callable[[Process], Process]


class Sandbox(Protocol):
    """Makes workers. Raises `GraderError`, as they do, when the fault is not the program's."""

    @property
    def isolation(self) -> list[str]:
        """The confinement layers that are really in force."""

    def start(self, program: Program, megabytes: int, translate: Translate | None = None) -> Worker:
        """A program with an `interpreter` needs `translate`."""

    def close(self) -> None: ...
