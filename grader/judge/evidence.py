"""Laying out one failure for a student: the input, both values, their lines, and a snippet."""

from __future__ import annotations

import reprlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.judge.observe import Outcome
from grader.judge.session import Step
from grader.judge.snippets import Script, snippet
from grader.program import Outline
from grader.result import Evidence, Shown
from grader.rubric.assignment import Target
from grader.rubric.failure import Problem
from grader.sandbox.protocol import Call, Opaque

MOST_ROWS = 10
MOST_COLUMNS = 8
MOST_CALLS = 3
MOST_PRINTED = 2000

_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 200
_brief.maxlist = _brief.maxtuple = _brief.maxdict = 12


def evidence(target: Target, outcome: Outcome, problem: Problem, outline: Outline) -> Evidence:
    own = [step for step in outcome.steps if step.target.partition(".")[0] == target.root]
    script = _script(target, own, outline)
    printed = "".join(dict.fromkeys(step.reply.printed for step in outcome.steps))
    found = Evidence(
        inputs=[show(name, value) for name, value in script.values.items()],
        frames=problem.fault.frames if problem.fault else [],
        printed=printed[:MOST_PRINTED] + ("…" if len(printed) > MOST_PRINTED else ""),
    )
    if definition := outline.definitions.get(target.root):
        found.language = definition.listing.language
        found.snippet = snippet(script, definition, target) if script.calls else ""
    if problem.name:
        found.actual = show(problem.name, problem.actual, problem.differing)
    # The expected value of a typed answer is the answer.
    if problem.expected is not None and not target.is_value:
        found.expected = show(problem.name, problem.expected, problem.differing)
        found.tolerance = problem.tolerance
    return found


def show(name: str, value: Any, differing: Any = None) -> Shown:
    """A table for a vector or a matrix, cut down to the part where it first differs."""
    if isinstance(value, bool | np.bool_ | int | float | np.integer | np.floating):
        return Shown(name, _number(value))
    if isinstance(value, Opaque):
        return Shown(name, f"an object of type {value.type_name}")
    if not isinstance(value, np.ndarray):
        return Shown(name, _brief.repr(value))
    shape = str(value.shape)
    if not value.size or value.ndim > 2 or value.dtype.kind not in "biuf":
        return Shown(name, _brief.repr(value), shape)
    table = np.atleast_2d(value)
    differs = np.zeros(table.shape, bool) if differing is None else differing.reshape(table.shape)
    first_row, first_column = np.unravel_index(differs.argmax(), table.shape)
    rows = _window(len(table), int(first_row), MOST_ROWS)
    columns = _window(table.shape[1], int(first_column), MOST_COLUMNS)
    return Shown(
        name,
        shape=shape,
        rows=[
            ["…" if r is None or c is None else _number(table[r, c]) for c in columns] for r in rows
        ],
        marked=[
            (i, j)
            for i, r in enumerate(rows)
            for j, c in enumerate(columns)
            if r is not None and c is not None and differs[r, c]
        ],
    )


def _window(length: int, focus: int, most: int) -> list[int | None]:
    """At most `most` places that include `focus`, with None where some are left out."""
    start = 0 if focus < most else min(focus, length - most)
    places: list[int | None] = [None] if start else []
    places += range(start, min(start + most, length))
    return places + [None] * (start + most < length)


def _number(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return str(bool(value))
    return f"{value:.6g}" if isinstance(value, float | np.floating) else _brief.repr(int(value))


def _script(target: Target, steps: list[Step], outline: Outline) -> Script:
    """The calls to repeat, with a name for each distinct argument."""
    script = Script()
    for call in _calls(steps):
        owner = f"{target.root}.{'__init__' if call.action == 'new' else call.name}"
        is_plain = call.on is None and call.action != "new"
        definition = outline.definitions.get(call.name if is_plain else owner)
        parameters = [call.name] if call.action == "set" else []
        script.add(call, parameters or (definition.parameters if definition else []))
    return script


def _calls(steps: list[Step]) -> Iterator[Call]:
    if steps and steps[-1].history:
        last = steps[-1]
        yield from (c for c in last.history if c.name != last.call.name or c.action != "call")
        yield last.call
    else:
        yield from (step.call for step in steps[-MOST_CALLS:])
