"""Makes a reply of what a worker sent, any of which the program may have forged."""

from __future__ import annotations

import re
import signal
from typing import Any

import msgspec
import numpy as np

from grader.figures.data import Figure
from grader.program import Fault, Place, Watched
from grader.result import Frame
from grader.sandbox import wire
from grader.sandbox.protocol import Call, Reply
from grader.values.kind import Opaque
from grader.values.packing import Allowance, Malformed, Unpacker

_MAX_LINE = 300
_MAX_ARGUMENTS = 32
_FIGURES = msgspec.msgpack.Decoder(list[Figure])
_PLACE = re.compile(rb'^  File "(.*)", line (\d{1,9}) in (.*?)\r?$', re.MULTILINE)


def checked_reply(call: Call, answer: wire.Answer, values: Unpacker, allowance: Allowance) -> Reply:
    """Raises `Malformed` unless it is a possible reply to `call`."""
    value = values.take()
    reply = Reply(value, printed=answer.printed[: wire.MAX_TEXT], overflowed=answer.overflowed)
    reply.converted, reply.has_handles = values.converted, values.has_handles
    reply.originals, reply.drifts = values.originals, answer.drifts[:1]
    reply.looked_up = answer.looked_up
    if answer.has_arguments:
        if not (type(value) is tuple and len(value) == 2 and type(value[1]) is dict):
            raise Malformed("not a result and its arguments")
        reply.value, reply.arguments = value
    watched, figures = values.take(), values.take()
    if fault := answer.fault:
        fault.message, fault.frames = fault.message[: wire.MAX_TEXT], shortened(fault.frames)
        reply.value, reply.fault = None, fault
    elif call.action == "new" and not (type(value) is Opaque and value.key):
        raise Malformed("not a handle")
    if answer.changed:
        reply.changed = sorted(set(answer.changed).intersection(range(len(call.args))))
    if answer.uncalled:
        reply.uncalled = [name for name in call.required if name in answer.uncalled]
    if call.watch:
        reply.counts = {name: max(answer.counts.get(name, 0), 0) for name in call.watch}
        reply.watched = [] if watched is None else _watched(watched, call)
    if call.figures != "none" and figures is not None:
        reply.figures = _figures(figures, allowance)
    return reply


def _watched(pooled: object, call: Call) -> list[Watched]:
    try:
        pool, rows = msgspec.convert(pooled, tuple[list[Any], list[tuple[str, list[int]]]])
        return [
            Watched(name, [pool[n] for n in positions[:-1][:_MAX_ARGUMENTS]], pool[positions[-1]])
            for name, positions in rows[: 2 * wire.MOST_CALLS * len(call.watch)]
            if name in call.watch
        ]
    except (msgspec.ValidationError, IndexError) as error:
        raise Malformed("not a list of calls") from error


def _figures(encoded: object, allowance: Allowance) -> list[Figure]:
    if not isinstance(encoded, np.ndarray) or encoded.nbytes > wire.MAX_FIGURES:
        raise Malformed("not figures")
    allowance.spend(4 * encoded.nbytes)
    try:
        return _FIGURES.decode(encoded.tobytes())
    except (msgspec.DecodeError, RecursionError, ValueError) as error:
        raise Malformed("not figures") from error


def shortened(frames: list[Frame]) -> list[Frame]:
    return [
        Frame(
            frame.file[:_MAX_LINE],
            frame.line,
            frame.text[:_MAX_LINE],
            frame.function[:80],
            frame.cell,
            {name[:40]: shape[:40] for name, shape in list(frame.shapes.items())[:8]},
        )
        for frame in frames[-wire.MAX_FRAMES :]
    ]


def places_in(dump: bytes) -> list[Place]:
    """The lines in a dump by `faulthandler`, outermost first, each once."""
    found = [(_text(file), int(line), _text(name)) for file, line, name in _PLACE.findall(dump)]
    return list(dict.fromkeys(reversed(found[:200])))


def _text(escaped: bytes) -> str:
    return escaped.decode("unicode_escape", "replace").encode(errors="replace").decode()


def why_ended(status: int) -> Fault:
    """`status` is an exit code, or minus the number of the signal that killed the process."""
    if status >= 0:
        how = f"ended the whole process (exit status {status}) instead of returning"
    elif status == -signal.SIGSEGV:
        how = "crashed the interpreter with a segmentation fault (too deep a recursion?)"
    else:
        how = f"was killed by signal {-status}; it may have run out of memory"
        return Fault("crashed", f"Your code's process {how}.", cause="memory")
    return Fault("crashed", f"Your code {how}.")
