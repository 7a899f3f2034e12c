"""A Python worker: load one program, then answer calls until the judge leaves."""

from __future__ import annotations

import builtins
import encodings.utf_8_sig  # noqa: F401  (every worker needs it, so the server imports it)
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from importlib import import_module
from os import _exit
from time import process_time_ns as _clock  # bound now, in case the program patches `time`
from typing import Any, NoReturn

import msgspec
import numpy as np

from grader.languages.python import surroundings
from grader.languages.python.hosting import QuietHost
from grader.languages.python.runtime import PythonRuntime
from grader.languages.python.surroundings import writing
from grader.program import Abandoned, Outline, Program, StatementKey
from grader.sandbox import wire
from grader.sandbox.channel import Channel
from grader.sandbox.heavy import ImportNotifier
from grader.sandbox.protocol import Reply
from grader.values.packing import Keep, Unsendable, valid_text


def preload(module: str) -> None:
    """Import a slow module in the fork server, and do what its first use would."""
    import_module(module)
    if module == "grader.languages.python.loading.legacy.converting":
        sys.modules[module].convert("")  # builds its grammar
    if module == "matplotlib.pyplot":
        import_module("matplotlib.backends.backend_agg")
        import_module("grader.figures.drawn")
        # Before 3.11, matplotlib also finds the system's fonts, which a worker cannot read.
        fonts = sys.modules["matplotlib.font_manager"].fontManager
        own = sys.modules["matplotlib"].get_data_path()
        fonts.ttflist = [font for font in fonts.ttflist if font.fname.startswith(own)]


def serve(
    channel: Channel, program: Program, room_to_import: Callable[[], AbstractContextManager[None]]
) -> NoReturn:
    @contextmanager
    def importing(module: str) -> Iterator[None]:
        channel.send(wire.Importing(_clock(), module))
        try:
            with room_to_import():
                yield
        finally:
            channel.send(wire.Importing(_clock()))

    warnings.simplefilter("ignore")
    sys.argv[:] = ["program"]
    surroundings.prepare(program)
    runtime = _load(program, channel)
    ImportNotifier(importing).install()
    _Responder(channel, runtime).serve()
    _exit(1)  # the judge answered what was never asked


class _Responder:
    def __init__(self, channel: Channel, runtime: PythonRuntime) -> None:
        self._channel = channel
        self._runtime = runtime
        runtime.kept.ask = self._ask

    def serve(self) -> Any:
        """Answer the judge until it returns a value. Its callbacks may make calls of their own."""
        channel, runtime, kept = self._channel, self._runtime, self._runtime.kept
        while True:
            message, values = channel.receive()
            if isinstance(message, wire.Returned):
                if message.error:
                    raise _exception(*message.error)
                return values.take(kept)
            if isinstance(message, wire.Locate):
                channel.send(wire.Located(runtime.locate(message.places)))
                continue
            stand_ins = {name: partial(self._ask, name) for name in message.stand_ins}
            for call in message.calls:
                kept.begin(call)
                call.args, call.kwargs = values.take(kept), values.take(kept)
                reply = runtime.execute(call, stand_ins)
                try:
                    _answer(channel, reply, kept.keeper(call))
                except BaseException as exception:  # turning a value into data runs its methods
                    _answer(channel, Reply(fault=runtime.fault(exception), printed=reply.printed))

    def _ask(self, name: str, /, *args: object, **kwargs: object) -> Any:
        self._channel.send(wire.Ask(name), args, kwargs)
        return self.serve()


def _exception(type_name: str, message: str) -> Exception:
    """What a function of the check's raised, as nearly as a built-in exception can say it."""
    cls = vars(builtins).get(type_name)
    is_plain = isinstance(cls, type) and issubclass(cls, Exception) and "Unicode" not in type_name
    return cls(message) if is_plain else RuntimeError(f"{type_name}: {message}")  # type: ignore[misc]


class _ReportingHost(QuietHost):
    """Tells the judge, which keeps the time and can stop what the worker cannot."""

    def __init__(self, channel: Channel) -> None:
        super().__init__()
        self._channel = channel

    def running(self, statement: StatementKey | None) -> None:
        writing.make_room()
        self._channel.send(wire.Running(_clock(), statement))

    def abandoned(self, report: Abandoned) -> None:
        note = valid_text(report.note[: wire.MAX_NOTE])
        self._channel.send(wire.Noted(msgspec.structs.replace(report, note=note)))


def _load(program: Program, channel: Channel) -> PythonRuntime:
    try:
        known = len(sys.modules)
        runtime = PythonRuntime(program, _ReportingHost(channel))
        modules = [name for name in list(sys.modules)[known:] if name.startswith("grader.")]
        channel.send(wire.Loaded(runtime.outline, _clock(), modules))
    except (MemoryError, RecursionError):
        _exit(1)  # the program's doing, like any other way of killing the parser
    except Exception:
        channel.send(wire.Loaded(Outline(), _clock(), failure=traceback.format_exc()))
        _exit(1)
    return runtime


def _answer(channel: Channel, reply: Reply, keep: Keep | None = None) -> None:
    figures = None
    if reply.figures:
        figures = np.frombuffer(msgspec.msgpack.encode(reply.figures), np.uint8)
        if figures.size > wire.MAX_FIGURES:
            raise Unsendable("is too large")
    facts = reply.printed, reply.changed, reply.overflowed, reply.counts, reply.uncalled
    answer = wire.Answer(_clock(), reply.fault, *facts, bool(reply.arguments))
    answer.drifts, answer.looked_up = reply.drifts, reply.looked_up
    value = (reply.value, reply.arguments) if reply.arguments else reply.value
    channel.send(answer, value, wire.pooled(reply.watched), figures, keep=keep)
