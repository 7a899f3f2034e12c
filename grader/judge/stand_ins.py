"""Made-up helpers, on which a student's caller and the reference's can be compared.

The student's own helper is no use for that when it raises, hangs, or keeps the caller from
converging. A stand-in's values have nothing to do with the right ones, so the student's code learns
only their shapes. They depend smoothly on the arguments, so a caller that passes the wrong ones is
caught, and they die away with each new input, so that a loop which waits for convergence ends.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from grader.judge.proxies import digest
from grader.judge.session import Session
from grader.program import Fault
from grader.rubric.failure import Failure, Problem
from grader.sandbox.protocol import Call, StandIns

DECAY = 0.7
FLOOR = 1e-9  # keeps a made-up probability clear of log(0)
MOST_ENTRIES = 2000
MOST_CALLS = 20_000  # in one case; the judge's time is not charged to anyone


def limited(functions: dict[str, Callable[..., Any]]) -> StandIns:
    """The same functions, which fail once they have been called too often between them."""
    calls = iter(range(MOST_CALLS))

    def limit(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            if next(calls, None) is None:
                message = f"It calls `{name}` more than {MOST_CALLS} times."
                raise Failure(Problem(message, fault=Fault("timeout", message)))
            return function(*args, *kwargs.values())

        return call

    return {name: limit(name, function) for name, function in functions.items()}


class MadeUp:
    """Call it to get fresh stand-ins for the named helpers."""

    def __init__(self, names: Iterable[str], oracle: Callable[[], Session]) -> None:
        self._names = list(names)
        self._oracle = oracle
        self._models: dict[Any, Any] = {}

    def __call__(self) -> StandIns:
        return limited({name: self._stand_in(name) for name in self._names})

    def _stand_in(self, name: str) -> Callable[..., Any]:
        seen: dict[bytes, int] = {}
        arity = len(self._oracle().worker.outline.definitions[name].parameters)

        def stand_in(*passed: Any) -> Any:
            args = tuple(map(_plain, passed[:arity]))
            samples = [_sample(arg) for arg in args]
            age = seen.setdefault(digest(samples), len(seen))
            return _imitate(self._model(name, args), args, _phase(samples), age)

        return stand_in

    def _model(self, name: str, args: tuple[Any, ...]) -> Any:
        """A real result for arguments of these shapes."""
        slot = (name, tuple(getattr(arg, "shape", None) for arg in args))
        if slot not in self._models:
            [reply] = self._oracle().call(name, [Call(name, args)])
            if reply.fault is not None:
                raise Failure(Problem(f"It calls `{name}` with arguments that do not fit."))
            self._models[slot] = reply.value
        return self._models[slot]


def _plain(value: Any) -> Any:
    """One spelling for numbers that a caller may keep in a list, or in an array of one."""
    if isinstance(value, list):
        with suppress(TypeError, ValueError):
            value = np.array(value, float)
    return value.item() if isinstance(value, np.ndarray) and value.size == 1 else value


def _sample(value: Any) -> Any:
    """Of a large array, enough entries to tell it from another."""
    if isinstance(value, np.ndarray):
        return value.flat[:: 1 + value.size // MOST_ENTRIES]
    return value


def _phase(value: Any) -> float:
    """A gentle, bounded function of every number in the value."""
    if isinstance(value, dict):
        return _phase([value[key] for key in sorted(value, key=str)])
    if isinstance(value, list | tuple):
        return sum(_phase(entry) / place for place, entry in enumerate(value, 1))
    if isinstance(value, np.ndarray) and value.size and value.dtype.kind in "biuf":
        return float(np.nan_to_num(np.arctan(value.astype(float)).mean()))
    return math.atan(value) if isinstance(value, float) and math.isfinite(value) else 0.0


def _imitate(model: Any, args: tuple[Any, ...], phase: float, age: int) -> Any:
    if isinstance(model, list | tuple):
        return tuple(_imitate(entry, args, phase + i, age) for i, entry in enumerate(model))
    if isinstance(model, bool):
        # Such as a test of convergence: when it turns true depends on its tolerance.
        smallest = min((abs(arg) for arg in args if isinstance(arg, float) and arg), default=1.0)
        return age >= 3 + math.frexp(smallest)[1] % 5
    if not isinstance(model, float | np.ndarray):
        return age
    # Small, so that they are safe as weights and as probabilities.
    values = FLOOR + DECAY**age * (0.15 + 0.1 * np.sin(phase + np.arange(np.size(model))))
    if isinstance(model, float):
        return float(values[0])
    # A caller that keeps its vectors flat has a helper that does the same.
    vectors = (arg for arg in args if isinstance(arg, np.ndarray) and arg.size == model.size)
    is_flat = model.size == max(model.shape, default=1) and [v.ndim for v in vectors][-1:] == [1]
    return values if is_flat else values.reshape(model.shape)
