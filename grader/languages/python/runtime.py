"""Carries out calls on a Python program. Knows nothing of processes, channels or limits."""

from __future__ import annotations

import inspect
import mmap
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial, reduce
from pkgutil import resolve_name
from types import CodeType
from typing import Any, cast

import msgspec
import numpy as np

from grader.languages.python.backward import differentiably
from grader.languages.python.console import Console
from grader.languages.python.faults import describe, require_readable_figures
from grader.languages.python.hosting import QuietHost
from grader.languages.python.loading import Loader, Unavailable
from grader.languages.python.objects import Kept
from grader.languages.python.surroundings import chance, downloads, old_pandas
from grader.languages.watch import Recorder, noting_uncalled
from grader.program import Fault, Outline, Place, Program
from grader.result import Frame
from grader.sandbox.protocol import Call, Reply, StandIns
from grader.values.containers import has_graph
from grader.values.kinds import listed_as
from grader.values.packing import Packer, Unsendable


class PythonRuntime:
    """The working folder must hold the program's data: see `scratch.furnish`."""

    def __init__(self, program: Program, host: QuietHost | None = None) -> None:
        self._loader = Loader(program, host or QuietHost())
        self.kept = Kept()
        self._folder = os.getcwd() + os.sep
        self._draws = False
        self._reserve = mmap.mmap(-1, 8 << 20)  # given up to report that memory has run out
        chance.seed(0)

    @property
    def outline(self) -> Outline:
        return self._loader.outline

    def locate(self, places: Sequence[Place]) -> list[Frame]:
        return [frame for place in places if (frame := self._loader.frame(*place))]

    def execute(self, call: Call, stand_ins: StandIns) -> Reply:
        """Like `perform`, but what the program raises or prints goes into the reply."""
        reply = Reply()
        old_pandas.drifts.clear()
        with Console() as console:
            try:
                self.perform(call, stand_ins, reply)
            except BaseException as exception:
                if isinstance(exception, MemoryError):
                    self._reserve.close()
                reply.fault = self.fault(exception)
        reply.printed = console.text
        reply.drifts = sorted(old_pandas.drifts)
        return reply

    def fault(self, exception: BaseException) -> Fault:
        try:
            fault = describe(exception, self._loader)
        except Exception:  # looking into the program's frames may run its code
            fault = Fault("error", type(exception).__name__)
        fault.message = fault.message.replace(self._folder, "")  # it differs from run to run
        return fault

    def perform(self, call: Call, stand_ins: StandIns, reply: Reply) -> None:
        """Fill in `reply`, or raise. Its value is the program's own object, not yet plain data."""
        downloads.refusals.clear()
        if call.on is None and call.action != "drive" and call.name not in stand_ins:
            self._loader.resolve(call.name)  # its file is run before anything is observed
        passed: dict[Any, Any] = dict(enumerate(call.args))
        passed |= call.kwargs if call.returns_arguments else {}
        before = {place: _fingerprint(argument) for place, argument in passed.items()}
        if stand_ins or call.watch or call.required or call.figures != "none" or self._draws:
            self._act_observed(call, stand_ins, reply)
        else:
            reply.value = self._act(call, reply)
        if not self._draws and call.figures == "none":
            pyplot = sys.modules.get("matplotlib.pyplot")
            self._draws = bool(pyplot and pyplot.get_fignums())
        if call.held or call.action == "new":
            reply.value = self.kept.held(call, reply.value)
        for place, argument in passed.items():
            has_changed = before[place] is not None and _fingerprint(argument) != before[place]
            if has_changed and type(place) is int:
                reply.changed.append(place)
            if call.returns_arguments and (has_changed or not listed_as(type(argument))):
                reply.arguments[place] = argument

    def _act_observed(self, call: Call, stand_ins: StandIns, reply: Reply) -> None:
        with ExitStack() as stack:
            for name, function in stand_ins.items():
                stack.enter_context(self._loader.patch(name, partial(_standing_in, function)))
            for name in call.watch:
                recorder = stack.enter_context(Recorder(name, call, reply))
                stack.enter_context(self._loader.patch(name, recorder.wrap))
            if call.figures != "none" or self._draws:  # unasked too, to spare it the rendering
                from grader.figures.drawn import Drawn  # most calls never need matplotlib

                drawn = Drawn(pictures=call.figures == "pictures")
                stack.enter_context(drawn.recording())
            if call.required:
                # One that the judge answers for leaves no trace.
                traced = {n: self._code_of(n) for n in call.required if n not in stand_ins}
                stack.enter_context(noting_uncalled(traced, reply))
            try:
                reply.value = self._act(call, reply)
            finally:
                if call.figures != "none" and not (figures := drawn.figures(reply.value)):
                    require_readable_figures()
            if call.figures != "none":
                reply.figures = figures

    def _code_of(self, name: str) -> CodeType | None:
        """The code of the program's function or a library's, if it is written in Python."""
        root, *attributes = name.split(".")
        with suppress(Exception):
            try:
                function = reduce(getattr, attributes, self._loader.resolve(root))
            except Unavailable:
                function = resolve_name(name)
            if not hasattr(function, "cache_info"):  # a cached one may be called and not entered
                return cast(CodeType, inspect.unwrap(function).__code__)
        return None

    def _act(self, call: Call, reply: Reply) -> Any:
        if call.action == "drive":
            target: Any = partial(_drive, _Names(self._loader, reply.looked_up))
        elif call.on is None:
            target = self._loader.resolve(call.name)
        elif call.action == "set":
            target = partial(setattr, self.kept.find(call.on), call.name)
        else:
            target = _member(self.kept.find(call.on), call)
        if call.seed is not None:
            chance.seed(call.seed)
        if call.action == "get":
            return target

        def note_overflow(*_: object) -> None:
            reply.overflowed = True

        with np.errstate(over="call", divide="call", invalid="ignore", call=note_overflow):
            return target(*call.args, **call.kwargs)


class _Names:
    """What a driver holds as `code`: the program's own functions, classes and values."""

    def __init__(self, loader: Loader, looked_up: list[str]) -> None:
        self._resolve = loader.resolve
        self._looked_up = looked_up

    def __getattr__(self, name: str) -> Any:
        if name not in self._looked_up:
            self._looked_up.append(name)
        return self._resolve(name)


def _drive(code: _Names, driver: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    return driver(code, *args, **kwargs)


def _standing_in(replacement: Callable[..., Any], original: Any) -> Callable[..., Any]:
    """The replacement gets each argument in its place, however the program passes it."""
    if not inspect.isfunction(original):
        return replacement
    signature = inspect.signature(original)

    def call(*args: Any, **kwargs: Any) -> Any:
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        if has_graph(bound.args) and not bound.kwargs:
            return differentiably(replacement, bound.args)
        return replacement(*bound.args, **bound.kwargs)

    return call


def _member(owner: Any, call: Call) -> Any:
    if call.name == "__iter__" and (hasattr(owner, "__iter__") or hasattr(owner, "__getitem__")):
        return lambda: (entry for entry in owner)
    if call.action == "call" and not hasattr(owner, call.name):
        reason = f"`{call.name}` was not found in the class `{type(owner).__name__}`."
        raise Unavailable(Fault("missing", reason))
    return getattr(owner, call.name)


def _fingerprint(argument: object) -> object:
    """Differs if the argument has changed. None for one that cannot change."""
    if isinstance(argument, np.ndarray) and not argument.dtype.hasobject:
        return argument.shape, argument.tobytes()
    if isinstance(argument, float | int | str) or not listed_as(type(argument)):
        return None
    packer = Packer(bounded=False)
    try:
        packer.add(argument)
    except Unsendable:
        return "changed"
    return msgspec.msgpack.encode(packer.tokens), packer.blob
