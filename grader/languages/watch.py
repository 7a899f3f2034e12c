"""Records the calls that a program makes to its functions."""

from __future__ import annotations

import functools
import inspect
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

import numpy as np

from grader.program import Watched
from grader.sandbox.protocol import Call, Reply
from grader.sandbox.wire import MOST_CALLS
from grader.values.kind import Opaque
from grader.values.kinds import size_of
from grader.values.packing import plain

_MOST_BYTES = 3 << 20  # kept at each end of a long run
_LARGE_BYTES = 1 << 14
_ENTRY_BYTES = 100
_PARALLEL = {"threading", "multiprocessing.process", "concurrent.futures.thread"}


class Recorder:
    """On leaving its context, adds what it saw to the reply."""

    def __init__(self, name: str, call: Call, reply: Reply) -> None:
        self._name = name
        self._reply = reply
        self._count = 0
        self._first: list[Watched] = []
        self._last: deque[tuple[Watched, int]] = deque()
        self._first_size = self._last_size = 0
        self._snapshots = _Snapshots()
        called = call.name if call.action == "call" else f"{call.name}.__init__"
        # The judge's own call is not one that the program made.
        self._skip = called == (name if call.on is None else name.partition(".")[2])

    def __enter__(self) -> Recorder:
        return self

    def __exit__(self, *_: object) -> None:
        self._reply.counts[self._name] = self._count
        self._reply.watched += [*self._first, *(record for record, _ in self._last)]

    def wrap(self, original: Callable[..., Any] | None) -> Callable[..., Any]:
        if original is None:
            return self._unavailable
        signature = functools.cache(lambda: inspect.signature(original))

        @functools.wraps(original)
        def watched(*args: Any, **kwargs: Any) -> Any:
            if self._skip:
                self._skip = False
                return original(*args, **kwargs)
            self._count += 1
            passed = _in_order(signature(), args, kwargs) if kwargs else args
            if "." in self._name and next(iter(signature().parameters), "") in ("self", "cls"):
                passed = passed[1:]
            snapshots, size_before = self._snapshots, self._snapshots.size
            arguments = [snapshots.take(argument) for argument in passed]
            value = original(*args, **kwargs)
            record = Watched(self._name, arguments, snapshots.take(value))
            self._keep(record, snapshots.size - size_before)
            return value

        return watched

    def _unavailable(self, *_: object, **__: object) -> None:
        raise NameError(f"`{self._name}` is missing or could not be loaded")

    def _keep(self, record: Watched, size: int) -> None:
        if len(self._first) < MOST_CALLS and self._first_size < _MOST_BYTES:
            self._first.append(record)
            self._first_size += size
            return
        self._last.append((record, size))
        self._last_size += size
        while len(self._last) > (MOST_CALLS if self._last_size < _MOST_BYTES else 1):
            self._last_size -= self._last.popleft()[1]


@contextmanager
def noting_uncalled(functions: dict[str, CodeType | None], reply: Reply) -> Iterator[None]:
    """Traces the program until it has entered each function, through whatever alias."""
    waiting = {code.co_name: name for name, code in functions.items() if code}

    def trace(frame: FrameType, event: str, arg: object) -> None:
        # By name, since each of the program's files may have its own copy of a helper.
        waiting.pop(frame.f_code.co_name, None)
        if frame.f_globals.get("__name__") in _PARALLEL:  # it may call them where we cannot see
            waiting.clear()
        if not waiting:
            sys.settrace(None)

    if sys.gettrace() or not waiting:  # a debugger keeps its place
        yield
        return
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(None)
    reply.uncalled = list(waiting.values())


class _Snapshots:
    """Copies values as they are now. A data set that is passed again and again is copied once."""

    def __init__(self) -> None:
        self.size = 0  # of all the copies made, in bytes
        self._large: deque[np.ndarray[Any, Any]] = deque(maxlen=8)

    def take(self, value: Any, depth: int = 0) -> Any:
        self.size += _ENTRY_BYTES
        if isinstance(value, np.ndarray):
            if depth == 0 and value.nbytes > _LARGE_BYTES:
                return self._shared(value)
            self.size += value.nbytes
            return value.copy()
        if isinstance(value, Iterator) or depth > 8:  # sending an iterator would use it up
            return Opaque(type(value).__name__)
        if isinstance(value, list | tuple):
            entries = [self.take(entry, depth + 1) for entry in value]
            return entries if isinstance(value, list) else tuple(entries)
        if isinstance(value, dict):
            return {key: self.take(entry, depth + 1) for key, entry in value.items()}
        if size := size_of(value):  # a frame or a tensor, which may be changed in place later
            self.size += 8 * size
            return plain(value)
        return value

    def _shared(self, array: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
        for position, copy in enumerate(self._large):
            if copy.dtype == array.dtype and np.array_equal(copy, array):
                del self._large[position]
                break
        else:
            copy = array.copy(order="K")
            self.size += array.nbytes
        self._large.appendleft(copy)
        return copy


def _in_order(
    signature: inspect.Signature, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[Any, ...]:
    """Defaults fill the gaps before the last argument given, so that positions hold."""
    try:
        bound = signature.bind(*args, **kwargs)
    except TypeError:  # the call itself is about to say so
        return args
    names = list(signature.parameters)
    for name in names[: max(map(names.index, bound.arguments))]:
        if signature.parameters[name].default is not inspect.Parameter.empty:
            bound.arguments.setdefault(name, signature.parameters[name].default)
    return (*bound.args, *bound.kwargs.values())
