"""The kit's answer key: public cases, and what the solution and its variants gave on them.

It is data only, in compressed msgpack. The solution's text, and that of its variants, is not in it.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import msgspec
from msgspec import Struct

from grader.judge.observe import Outcome
from grader.program import Fault
from grader.rubric.assignment import Assignment
from grader.rubric.checks import Check
from grader.rubric.failure import Problem
from grader.rubric.recipes import Case
from grader.rubric.variants import Convention, Edit, Mistake, Variant
from grader.sandbox.values import Allowance, Packer, Token, Unpacker

PUBLIC_SEED = "public"


class KnownMistake(Struct):
    targets: tuple[str, ...]
    name: str
    hint: str
    credit: float
    has_probe: bool


class Contents(Struct):
    conventions: list[tuple[str, ...]] = []  # the targets of each
    mistakes: list[KnownMistake] = []
    withheld: list[str] = []  # public checks that could not be stored without a grading answer
    slots: dict[str, int] = {}  # what is asked for -> its place in `packed`
    packed: list[bytes] = []


class _Slots:
    """Names what is asked of a key. An edit goes by its number, conventions first."""

    def __init__(self, edits: Iterable[Edit]) -> None:
        self._numbers: dict[Edit | None, int] = {edit: n for n, edit in enumerate(edits)}

    def cases(self, check: Check, probe: Mistake | None) -> str:
        return f"{check.id} {self._numbers.get(probe)}"

    def outcomes(self, check: Check, variant: Variant, probe: Mistake | None) -> str:
        return f"{self.cases(check, probe)} {sorted(self._numbers[edit] for edit in variant)}"


class KeyWriter:
    """Keeps of the edits and the outcomes only what the judge needs to recognise them."""

    def __init__(
        self,
        conventions: Sequence[Convention],
        mistakes: Sequence[Mistake],
        withheld: Sequence[Check],
    ) -> None:
        self._slots = _Slots([*conventions, *mistakes])
        self._places: dict[bytes, int] = {}
        self._contents = Contents(
            [convention.targets for convention in conventions],
            [KnownMistake(m.targets, m.name, m.hint, m.credit, bool(m.works_on)) for m in mistakes],
            [check.id for check in withheld],
        )

    def add_cases(self, check: Check, probe: Mistake | None, cases: Sequence[Case]) -> None:
        rows = [(case.parameters, case.args, case.seed) for case in cases]
        self._add(self._slots.cases(check, probe), rows)

    def add_outcomes(
        self, check: Check, variant: Variant, probe: Mistake | None, outcomes: Sequence[Outcome]
    ) -> None:
        self._add(self._slots.outcomes(check, variant, probe), list(map(_row, outcomes)))

    def encode(self) -> bytes:
        self._contents.packed = list(self._places)
        return zlib.compress(msgspec.msgpack.encode(self._contents))

    def _add(self, slot: str, rows: list[Any]) -> None:
        packer = Packer(bounded=False)
        packer.add(rows)
        packed = msgspec.msgpack.encode((packer.tokens, packer.blob))
        self._contents.slots[slot] = self._places.setdefault(packed, len(self._places))


class StoredKey:
    """Implements `judge.key.Key`, and gives the assignment what its staff files would."""

    def __init__(self, assignment: Assignment, encoded: bytes) -> None:
        contents = msgspec.msgpack.decode(zlib.decompress(encoded), type=Contents)
        assignment.conventions = [Convention(t, "", change={}) for t in contents.conventions]
        assignment.mistakes = list(map(_mistake, contents.mistakes))
        for check in assignment.checks:
            check.public &= check.id not in contents.withheld
        self._slots = _Slots([*assignment.conventions, *assignment.mistakes])
        self._places = contents.slots
        self._rows = cache(lambda place: _unpack(contents.packed[place]))

    def cases(self, check: Check, probe: Mistake | None = None) -> list[Case]:
        place = self._places.get(self._slots.cases(check, probe))
        if place is None:  # a fixed case, which the rubric makes itself
            return [next(check.recipe.cases(PUBLIC_SEED, lambda: None))]
        return [Case(*row) for row in self._rows(place)]

    def outcomes(
        self, check: Check, variant: Variant, probe: Mistake | None = None
    ) -> list[Outcome] | None:
        place = self._places.get(self._slots.outcomes(check, variant, probe))
        return None if place is None else [_outcome(*row) for row in self._rows(place)]


def _mistake(known: KnownMistake) -> Mistake:
    return Mistake(
        known.targets,
        known.name,
        change={},
        hint=known.hint,
        credit=known.credit,
        works_on=(lambda *args: args) if known.has_probe else None,  # its cases are stored
    )


def _row(outcome: Outcome) -> tuple[Any, ...]:
    """A fault's frames are left out, since they quote the solution."""
    problem = outcome.problem
    if problem is None:
        return (outcome.value,)
    return problem.actual, problem.message, problem.fault and problem.fault.kind


def _outcome(value: Any, message: str | None = None, fault: Any = None) -> Outcome:
    if message is None:
        return Outcome(value)
    return Outcome(None, Problem(message, actual=value, fault=fault and Fault(fault, message)))


def _unpack(packed: bytes) -> Any:
    tokens, blob = msgspec.msgpack.decode(packed, type=tuple[list[Token], bytes])
    return Unpacker(tokens, blob, Allowance()).take()
