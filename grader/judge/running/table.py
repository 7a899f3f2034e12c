"""What one program gave on the cases of one check, and how two such tables compare."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct

from grader.errors import GraderError
from grader.program import Fault
from grader.result import Picture, Regions
from grader.rubric.drivers import names_used
from grader.rubric.recipes import Case
from grader.sandbox.protocol import Call, Reply
from grader.values.compare import difference
from grader.values.failure import Problem, allowing
from grader.values.forms import is_huge
from grader.values.kind import Tolerance
from grader.values.kinds import as_array


class Step(Struct, frozen=True):
    """One call that a check made, and its reply."""

    target: str
    call: Call
    reply: Reply
    history: tuple[Call, ...] = ()  # how the objects that it uses were made and used before

    @property
    def names(self) -> set[str]:
        """Its target, and what a driver used. The worker's word can only make that less."""
        if self.call.action != "drive":
            return {self.target}
        possible, fault = names_used(self.call.args), self.reply.fault
        is_unreported = fault and fault.ends_worker
        return {self.target} | (possible if is_unreported else possible & {*self.reply.looked_up})


class Outcome(Struct, frozen=True):
    """What came of one case: a problem, or else, for a comparison, the value to compare."""

    value: Any = None
    problem: Problem | None = None
    swallowed: Fault | None = None  # the check caught this, and went on to pass
    steps: list[Step] = []
    figures: list[Picture | Regions] = []

    @property
    def fault(self) -> Fault | None:
        return self.problem.fault if self.problem else None

    def differs_from(self, expected: Outcome, tolerance: Tolerance) -> Problem | None:
        problem = self.problem or expected.problem
        return problem or _difference(self.value, expected.value, tolerance)

    def is_like(self, other: Outcome, tolerance: Tolerance) -> bool:
        """Both gave the same value, failed the same demand with one value, or ended alike."""
        ours, theirs = self.problem, other.problem
        if ours is None or theirs is None:
            return ours is theirs and is_same(self.value, other.value, tolerance)
        if ours.fault and theirs.fault:
            return ours.fault.kind == theirs.fault.kind
        is_same_demand = (ours.line, ours.message) == (theirs.line, theirs.message)
        return is_same_demand and is_same(ours.actual, theirs.actual, tolerance)


class Stack(NamedTuple):
    """All of a table's numbers in one array, so that one operation compares them."""

    layout: list[object]
    numbers: Any
    is_integer: Any


class Table(Struct, frozen=True, dict=True):
    """It is empty, and so false, if the program could not be run on the check."""

    cases: tuple[Case, ...] = ()
    outcomes: tuple[Outcome, ...] = ()
    seconds: float = 0.0
    uncalled: tuple[str, ...] | None = None  # required functions that no finished call reached
    used_substitute: bool = False  # something that was replaced has been called
    error: str = ""  # why it is empty, unless the program is simply not at hand
    changed: frozenset[tuple[str, int]] = frozenset()  # the arguments that were changed in place
    cpu_seconds: float = 0.0  # unlike `seconds`, with its imports and top-level code

    def __bool__(self) -> bool:
        return bool(self.outcomes)

    @property
    def steps(self) -> Iterator[Step]:
        return (step for outcome in self.outcomes for step in outcome.steps)

    @property
    def faults(self) -> list[Fault]:
        return [outcome.fault for outcome in self.outcomes if outcome.fault]

    @property
    def has_values(self) -> bool:
        return len(self.faults) < len(self.outcomes)

    @property
    def has_fractions(self) -> bool:
        values = [outcome.value for outcome in self.outcomes]
        return bool((self._stack.numbers % 1).any()) if self._stack else _has_fractions(values)

    def differences(self, expected: Table, tolerance: Tolerance) -> list[Problem | None]:
        """What is wrong in each case."""
        ours, theirs = self._stack, expected._stack
        is_aligned = ours and theirs and ours.layout == theirs.layout
        if is_aligned and tolerance.within(ours.numbers, theirs.numbers, theirs.is_integer).all():
            return [None] * len(self.outcomes)
        pairs = zip(self.outcomes, expected.outcomes, strict=True)
        return [outcome.differs_from(right, tolerance) for outcome, right in pairs]

    def is_like(self, other: Table, tolerance: Tolerance) -> bool:
        pairs = zip(self.outcomes, other.outcomes, strict=False)
        return bool(other) and all(ours.is_like(theirs, tolerance) for ours, theirs in pairs)

    @cached_property
    def _stack(self) -> Any:
        """A `Stack`, or None if some case gave anything but named numbers."""
        layout: list[object] = []
        arrays = []
        for outcome in self.outcomes:
            if type(outcome.value) is not dict:
                return None
            layout.append(tuple(outcome.value))
            for value in outcome.value.values():
                array = np.asarray(value if isinstance(value, float | int | np.ndarray) else None)
                if array.dtype.kind not in "biuf" or is_huge(array):
                    return None
                layout.append(array.shape)
                arrays.append(array)
        are_integers = np.repeat([a.dtype.kind != "f" for a in arrays], [a.size for a in arrays])
        return arrays and Stack(layout, np.concatenate(arrays, None, dtype=float), are_integers)


def _has_fractions(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_has_fractions, value.values() if isinstance(value, dict) else value))
    array = as_array(value)
    return array is not None and array.dtype.kind == "f" and bool((array % 1).any())


def is_same(ours: Any, theirs: Any, tolerance: Tolerance) -> bool:
    try:
        return _difference(ours, theirs, tolerance) is None
    except GraderError:  # a mistaken value need not be anything that can be compared
        return False


def _difference(actual: Any, expected: Any, tolerance: Tolerance) -> Problem | None:
    with allowing(frozenset(["non-finite", "empty"])):  # the expected value decides
        return difference(actual, expected, tolerance)
