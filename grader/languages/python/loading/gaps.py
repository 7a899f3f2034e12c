"""Keeps track of what is missing, or in doubt, because a statement did not run to its end."""

from __future__ import annotations

import random
import sys
from collections.abc import Iterable
from inspect import ismodule
from types import TracebackType
from typing import Any, NamedTuple

import numpy as np

from grader.languages.python.loading.effects import Callee, changed_parameters
from grader.languages.python.loading.source import Source
from grader.languages.python.loading.statements import Statement

#: Stands for every name that a star import or `exec` might have set.
ANY_NAME = "*"
_CHANCE = "<random state>"
_BINDS_ANY_NAME = {"exec", "execfile", "globals"}
_PLAIN_MODULES = {"builtins", "collections", "numpy", "pandas", "pathlib", "random", "scipy"}


class Plan(NamedTuple):
    """How a run of the program departs from a quick import of its files."""

    patient: frozenset[Statement] = frozenset()  # these get the check's time
    mains: frozenset[Source] = frozenset()  # these run as scripts, their main guards too
    round: int = 0  # a later round does not even begin what an earlier one found to be slow
    entry: Source | None = None  # this file is run first, as if by a fresh interpreter

    def joined(self, *others: Plan) -> Plan:
        return Plan(
            self.patient.union(*(other.patient for other in others)),
            self.mains.union(*(other.mains for other in others)),
            max(plan.round for plan in (self, *others)),
            next(filter(None, (plan.entry for plan in (self, *others))), None),
        )

    def covers(self, other: Plan) -> bool:
        return (self.mains, self.entry) == (other.mains, other.entry) and self.joined(other) == self


class Gap(NamedTuple):
    """Why a name has no value: a statement that sets it raised `error`, or waits for `plan`."""

    statement: Statement
    plan: Plan = Plan()
    error: BaseException | None = None
    traceback: TracebackType | None = None
    half_made: Any = None  # what the statement had made of the name when it was broken off


class Reach:
    """The names that a statement leads to, through the functions of the given files."""

    def __init__(self, mentions: Iterable[str], sources: Iterable[Source]) -> None:
        self.names = set(mentions)
        self.callees: dict[Source, list[Callee]] = {source: [] for source in sources}
        fresh = set(self.names)
        while fresh:
            found = [(s, callee) for s in self.callees for callee in s.callees_among(fresh)]
            fresh = {name for _, callee in found for name in callee.mentions} - self.names
            self.names |= fresh
            for source, callee in found:
                self.callees[source].append(callee)

    def set_in(self, source: Source, values: dict[str, Any], own: Statement | None) -> set[str]:
        """The globals of a file that may be set or changed. `own` is the statement, if its own."""
        parts = [*self.callees[source], *([own.effects] if own else [])]
        changed = {name for part in parts for name in part.changes}
        acted_on = {name for part in parts for name in part.acted_on}
        changed |= {name for name in acted_on if not _is_plain(values.get(name))}
        in_place = changed_parameters(callee for each in self.callees.values() for callee in each)
        passed = {
            name for part in parts for parameter, name in part.passes if parameter in in_place
        }
        changed |= {name for name in passed if _can_change(values.get(name))}
        if own is None:
            return changed
        objects = {id(values[name]) for name in changed if _can_change(values.get(name))}
        changed = {n for n in changed if n not in values or not ismodule(values[n])}
        changed |= {name for name, value in values.items() if id(value) in objects}
        if own.stars or own.effects.calls & _BINDS_ANY_NAME:
            changed.add(ANY_NAME)
        return changed.union(own.binds) - {""}


class Doubts:
    """The names whose values might differ, had every slow statement run to its end.

    Such a statement may change any object that it uses, and the random numbers that follow. A
    function can do with its globals as they are, but a typed answer must be exact.
    """

    def __init__(self) -> None:
        self.plans: dict[str, Plan] = {}

    def raise_over(self, names: set[str], values: dict[str, Any], gap: Gap, reach: Reach) -> None:
        """`names` are those that the unfinished statement sets."""
        objects = {n for n in reach.names if _can_change(value := values.get(n)) and _hides(value)}
        plan = gap.plan.joined(*self._among(reach.names | {_CHANCE}))
        for name in names | objects | {_CHANCE}:
            self.plans[name] = plan

    def pass_on(self, statement: Statement, names: set[str], reach: Reach, before: object) -> None:
        """After a statement that set `names`. `before` is the `random_state()` that it met."""
        has_drawn = random_state() != before
        if "seed" in statement.effects.calls and len(statement.effects.calls) == 1:
            self.plans.pop(_CHANCE, None)
        plans = self._among(reach.names | ({_CHANCE} if has_drawn else set()))
        for name in names:
            if plans:
                self.plans[name] = Plan().joined(*plans)
            elif statement.replaces(name):
                self.plans.pop(name, None)

    def _among(self, names: set[str]) -> list[Plan]:
        return [self.plans[name] for name in names & self.plans.keys()]


def random_state() -> object:
    state: Any = np.random.get_state()
    generator = getattr(sys.modules.get("torch"), "default_generator", None)
    of_torch = generator and generator.get_state().numpy().tobytes()
    return random.getstate(), state[1].tobytes(), state[2], of_torch


def is_blank(value: Any) -> bool:
    """Whether it only holds the place for a value."""
    return value is None or value is ... or (type(value) in (list, dict, set) and not value)


def _is_plain(value: Any) -> bool:
    """Whether it is of a kind that changes only in the ways that `Effects` can see."""
    return type(value).__module__.partition(".")[0] in _PLAIN_MODULES


def _hides(value: Any) -> bool:
    """Whether mere use can change it."""
    is_generator = isinstance(value, (random.Random, np.random.Generator, np.random.RandomState))
    return is_generator or hasattr(type(value), "__next__") or not _is_plain(value)


def _can_change(value: Any) -> bool:
    constants = (int, float, complex, str, bytes, type(None), np.generic, type)
    return not (isinstance(value, constants) or ismodule(value))
