"""The messages between the judge and a worker, and their frames.

A frame is two lengths, then a message and its values' tokens in msgpack, then their blob.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from grader.program import Abandoned, Drift, Fault, Outline, Place, Program, StatementKey, Watched
from grader.result import Frame
from grader.sandbox.protocol import Call
from grader.values.packing import (
    MAX_BLOB,
    Allowance,
    Keep,
    Malformed,
    Packer,
    Token,
    Unpacker,
    Unsendable,
)

MAX_STRUCTURE = 4 << 20
MAX_FIGURES = 12 << 20
MAX_TEXT = 2100  # characters of a message, or of what a call printed
MAX_NOTE = 400
MAX_FRAMES = 12
MOST_CALLS = 100  # of one watched function, at each end of a run
_LENGTHS = struct.Struct("<II")

Clock = Annotated[int, Meta(ge=0, le=2**62)]  # the worker's CPU time, in nanoseconds


class Message(Struct, tag=True, array_like=True):
    pass


class Load(Message):
    """The judge's first message."""

    program: Program


class Batch(Message):
    """The values are each call's `args` and `kwargs`, which the calls themselves leave out."""

    calls: list[Call]
    stand_ins: list[str]


class Returned(Message):
    """Answers `Ask` with one value, or with the exception that a callback raised."""

    error: tuple[str, str] | None = None  # its type and its message


class Locate(Message):
    """Asks a fresh worker which of these places, where its predecessor ended, are the program's."""

    places: list[Place]


class Started(Message):
    """A worker's first message: it is confined, or `failure` says why not."""

    pid: int
    failure: str = ""


class Loaded(Message):
    """Its second, and the last that can be believed once a call has been sent."""

    outline: Outline
    clock: Clock
    modules: list[str] = []  # the engine's own, that reading this program took
    failure: str = ""


class Located(Message):
    frames: list[Frame]


class Answer(Message):
    """The values are the result, the watched calls, and the figures' msgpack as an array.

    Watched calls are a pool of distinct objects, and rows of a name and positions in that pool:
    the arguments', then the value's.
    """

    clock: Clock
    fault: Fault | None
    printed: str
    changed: list[int]
    overflowed: bool
    counts: dict[str, int]
    uncalled: list[str] = []
    has_arguments: bool = False  # the first value is then a pair: the result, and the arguments
    drifts: list[Drift] = []
    looked_up: list[str] = []


class Ask(Message):
    """Calls a stand-in or a callback. The values are `args` and `kwargs`."""

    name: str


class Importing(Message):
    """A heavy library's first import begins, or with no `module` ends."""

    clock: Clock
    module: str = ""


class Running(Message):
    """A top-level statement begins, on time that is not the check's; or with none, that ends."""

    clock: Clock
    statement: StatementKey | None


class Noted(Message):
    abandoned: Abandoned


TO_WORKER = msgspec.msgpack.Decoder(tuple[Load | Batch | Returned | Locate, list[Token]])
FROM_FRESH_WORKER = msgspec.msgpack.Decoder(tuple[Started | Loaded | Located, list[Token]])
FROM_WORKER = msgspec.msgpack.Decoder(
    tuple[Answer | Ask | Importing | Running | Noted, list[Token]]
)
_encode = msgspec.msgpack.Encoder().encode


def frame(
    message: Message,
    values: Iterable[object] = (),
    keep: Keep | None = None,
    callbacks: dict[str, Callable[..., Any]] | None = None,
) -> bytes:
    """Raises `Unsendable` if the judge would refuse the frame, or its values would change.

    `keep` applies to the first value. The judge's functions among them are added to `callbacks`.
    """
    bounded = type(message) in (Answer, Ask)
    packer = Packer(bounded, exact=not bounded, keep=keep)
    for value in values:
        packer.add(value)
        packer.keep = None
    if callbacks is not None:
        callbacks.update(packer.callbacks)
    structure = _encode((message, packer.tokens))
    if bounded and len(structure) > MAX_STRUCTURE:
        raise Unsendable("is too large")
    return b"".join((_LENGTHS.pack(len(structure), len(packer.blob)), structure, packer.blob))


def frame_size(data: bytearray) -> int:
    """Of the frame that `data` begins with; 0 if too little of it is there to tell."""
    return _LENGTHS.size + sum(_LENGTHS.unpack_from(data)) if len(data) >= _LENGTHS.size else 0


def pooled(records: list[Watched]) -> object:
    """Watched calls, as `Answer` carries them."""
    if not records:
        return None
    calls = [(record.name, [*record.args, record.value]) for record in records]
    pool = {id(part): part for _, parts in calls for part in parts}
    positions = {key: position for position, key in enumerate(pool)}
    rows = [(name, [positions[id(part)] for part in parts]) for name, parts in calls]
    return list(pool.values()), rows


class Inbox:
    """Collects bytes as they arrive, and gives out whole messages."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, data: bytes) -> None:
        self._buffer += data

    def pop(
        self, decoder: msgspec.msgpack.Decoder[Any], allowance: Allowance
    ) -> tuple[Any, Unpacker] | None:
        """The next message and its values, if all there. Raises `Malformed`, and nothing else."""
        buffer = self._buffer
        if len(buffer) < _LENGTHS.size:
            return None
        structure, blob = _LENGTHS.unpack_from(buffer)
        if decoder is FROM_WORKER and (structure > MAX_STRUCTURE or blob > MAX_BLOB):
            raise Malformed("not a message")
        middle = _LENGTHS.size + structure
        if len(buffer) < middle + blob:
            return None
        allowance.spend(structure)
        try:
            message, tokens = decoder.decode(buffer[_LENGTHS.size : middle])
        except (msgspec.DecodeError, RecursionError, ValueError) as error:
            raise Malformed("not a message") from error
        data = bytes(memoryview(buffer)[middle : middle + blob])
        del buffer[: middle + blob]
        return message, Unpacker(tokens, data, allowance)
