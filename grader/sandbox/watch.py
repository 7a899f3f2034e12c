"""Records the calls that a program makes to one of its functions."""

from __future__ import annotations

import functools
import inspect
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from grader.sandbox.protocol import Call, Opaque, Reply, Watched
from grader.sandbox.values import Packer, Unsendable

_MOST_CALLS = 100  # kept at each end of a long run; fewer where they are large
_MOST_BYTES = 2 << 20
_MOST_TOKENS = 20_000


class Recorder:
    """On leaving its context, adds what it saw to the reply."""

    def __init__(self, name: str, call: Call, reply: Reply) -> None:
        self._name = name
        self._reply = reply
        self._count = 0
        self._first: list[Watched] = []
        self._last: deque[Watched] = deque()
        called = call.name if call.action == "call" else f"{call.name}.__init__"
        # The judge's own call is not one that the program made.
        self._skip = called == (name if call.on is None else name.partition(".")[2])

    def __enter__(self) -> Recorder:
        return self

    def __exit__(self, *_: object) -> None:
        self._reply.counts[self._name] = self._count
        self._reply.watched += [*self._first, *self._last]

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
            arguments = [_snapshot(argument) for argument in passed]
            value = original(*args, **kwargs)
            self._keep(Watched(self._name, arguments, _snapshot(value)))
            return value

        return watched

    def _unavailable(self, *_: object, **__: object) -> None:
        raise NameError(f"`{self._name}` is missing or could not be loaded")

    def _keep(self, record: Watched) -> None:
        if not self._first:
            self._last = deque(maxlen=_room_for(record))
        ends = self._first if len(self._first) < (self._last.maxlen or 0) else self._last
        ends.append(record)


def _room_for(record: Watched) -> int:
    packer = Packer()
    try:
        packer.add((record.args, record.value))
    except Unsendable:
        return 1
    by_size = min(_MOST_BYTES // (len(packer.blob) + 1), _MOST_TOKENS // len(packer.tokens))
    return max(1, min(_MOST_CALLS, by_size))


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


def _snapshot(value: Any, depth: int = 0) -> Any:
    """The value as it is now, since the program may go on to change it."""
    if isinstance(value, np.ndarray):
        return value.copy()
    if isinstance(value, Iterator) or depth > 8:  # sending an iterator would use it up
        return Opaque(type(value).__name__)
    if isinstance(value, list | tuple):
        entries = [_snapshot(entry, depth + 1) for entry in value]
        return entries if isinstance(value, list) else tuple(entries)
    if isinstance(value, dict):
        return {key: _snapshot(entry, depth + 1) for key, entry in value.items()}
    return value
