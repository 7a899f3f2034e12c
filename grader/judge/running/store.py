"""Keeps every table and every drawn case under its digests. A kit's key is a store, encoded."""

from __future__ import annotations

import zlib
from typing import Any

import msgspec
from msgspec import Struct

from grader.judge.running.table import Outcome, Table
from grader.program import Fault
from grader.rubric.recipes import Case
from grader.values.failure import Problem
from grader.values.packing import Allowance, Packer, Token, Unpacker, is_data

#: The digests of the setting, the program, the check, and what is replaced in the program.
#: A check's cases are kept as a table of no program, which has no outcomes.
Key = tuple[bytes, bytes, bytes, bytes]


class _Encoded(Struct):
    setting: bytes
    places: dict[Key, int]  # in `packed`, where equal entries stand once
    packed: list[bytes]


class Store:
    def __init__(self, setting: bytes) -> None:
        self.setting = setting  # the digest of the assignment, its data and the libraries
        self.tables: dict[Key, Table] = {}
        self._packed: dict[Key, bytes] = {}

    def get(self, key: Key) -> Table | None:
        if key in self._packed:
            self.tables[key] = _unpacked(self._packed.pop(key))
        return self.tables.get(key)

    def encode(self) -> bytes:
        """Data only. Calls and faults' lines are left out, since they would show the solution.

        So are cases that hold a function or another object, which a kit must draw again.
        """
        packed: dict[bytes, int] = {}
        places = {
            key: packed.setdefault(_packed(table), len(packed))
            for key, table in self.tables.items()
            if not table.error and (table or is_data([case.args for case in table.cases]))
        }
        return zlib.compress(msgspec.msgpack.encode(_Encoded(self.setting, places, list(packed))))

    @staticmethod
    def decode(content: bytes) -> Store:
        encoded = msgspec.msgpack.decode(zlib.decompress(content), type=_Encoded)
        store = Store(encoded.setting)
        store._packed = {key: encoded.packed[place] for key, place in encoded.places.items()}
        return store


def _packed(table: Table) -> bytes:
    packer = Packer(bounded=False)
    cases = [] if table else [(case.parameters, case.args, case.seed) for case in table.cases]
    packer.add((cases, list(map(_row, table.outcomes)), table.uncalled, table.changed))
    return msgspec.msgpack.encode((packer.tokens, packer.blob))


def _unpacked(packed: bytes) -> Table:
    tokens, blob = msgspec.msgpack.decode(packed, type=tuple[list[Token], bytes])
    cases, rows, uncalled, changed = Unpacker(tokens, blob, Allowance()).take()
    outcomes = tuple(_outcome(*row) for row in rows)
    return Table(tuple(Case(*case) for case in cases), outcomes, 0, uncalled, changed=changed)


def _row(outcome: Outcome) -> tuple[Any, ...]:
    if (problem := outcome.problem) is None:
        return outcome.value, outcome.swallowed and outcome.swallowed.kind
    if problem.fault:
        return None, problem.fault.kind, "", 0, None
    return problem.actual, None, problem.message, problem.line, problem.oddity


def _outcome(value: Any, fault_kind: Any, *failure: Any) -> Outcome:
    fault = fault_kind and Fault(fault_kind, "")
    if not failure:
        return Outcome(value, swallowed=fault)
    message, line, oddity = failure
    return Outcome(None, Problem(message, actual=value, fault=fault, line=line, oddity=oddity))
