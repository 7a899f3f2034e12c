"""The judge's record of the objects in one worker.

An object is known by the number of the call that gave it. So if the process is replaced, or has
been told to forget, sending the same calls again brings every handle back.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

from msgspec.structs import replace

from grader.sandbox.protocol import Call
from grader.values.containers import mapped
from grader.values.kind import Opaque


class Family:
    """Objects that may refer to each other, such as a model and its optimiser, and their past."""

    def __init__(self, generation: int) -> None:
        self.calls: list[Call] = []
        self.generation: int | None = generation  # of the process that holds them
        self.is_shared = False  # it outlives its case
        self._merged: Family | None = None

    @property
    def whole(self) -> Family:
        return self._merged.whole if self._merged else self

    def absorb(self, other: Family) -> None:
        self.calls = sorted(self.calls + other.calls, key=lambda call: call.number)
        self.is_shared |= other.is_shared
        other._merged = self


class Heap:
    def __init__(self) -> None:
        self.numbers = count(1)
        self.is_sharing = False  # what is made now outlives its case
        #: By id: a copy of a kept value, its digest when it arrived, its handle and its family.
        self.copies: dict[int, tuple[Any, bytes, Opaque, Family]] = {}
        self._live: list[Family] = []
        self._forgotten: list[int] = []

    def join(self, families: Iterable[Family], generation: int) -> Family:
        """One family for all of these, which the worker holds; a new one if there are none."""
        first, *others = dict.fromkeys(each.whole for each in families) or [Family(generation)]
        for other in others:
            first.absorb(other)
        first.generation = generation
        first.is_shared |= self.is_sharing
        if first not in self._live:
            self._live.append(first)
        return first

    def end_case(self) -> None:
        families = dict.fromkeys(each.whole for each in self._live)
        self._live = [each for each in families if each.is_shared]
        for family in (each for each in families if not each.is_shared):
            family.generation = None
            self._forgotten += [call.number for call in family.calls]
        self.copies = {key: copy for key, copy in self.copies.items() if copy[3].whole.is_shared}

    def forget(self, number: int) -> None:
        self._forgotten.append(number)

    def take_forgotten(self) -> tuple[int, ...]:
        numbers, self._forgotten = tuple(self._forgotten), []
        return numbers


def renumbered_calls(calls: Sequence[Call], numbers: Iterable[int]) -> list[Call]:
    """The same calls, on objects of their own."""
    new = dict(zip((call.number for call in calls), numbers, strict=False))

    def rekeyed(value: Any, path: str) -> Any:
        if type(value) is Opaque and value.key:
            return replace(value, key=(new.get(value.key[0], 0), value.key[1]))
        return value

    return [
        replace(
            call,
            number=new[call.number],
            on=rekeyed(call.on, ""),
            args=mapped(call.args, rekeyed),
            kwargs=mapped(call.kwargs, rekeyed),
        )
        for call in calls
    ]
