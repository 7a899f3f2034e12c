"""Laying out one failure for a student: the input, both values, their lines, and a snippet."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.judge.explaining.hiding import is_hidden, own_part
from grader.judge.explaining.shrink import smallest_failure
from grader.judge.explaining.trials import Trial, Trials
from grader.judge.running.table import Step
from grader.languages.choosing import LANGUAGES
from grader.languages.language import Script
from grader.program import Outline
from grader.result import Evidence, Item, Shown
from grader.rubric.targets import Target
from grader.sandbox.protocol import Call
from grader.values.compare import digest
from grader.values.kinds import kind_of

MOST_CALLS = 3
MOST_PRINTED = 2000
MOST_NUMBERS = 3000  # in a snippet; a longer literal helps nobody


def illustrate(item: Item, trials: Trials, trial: Trial) -> None:
    """Add the smallest failing case to a failed item."""
    target, outline = trials.assignment.targets[item.target], trials.outline
    _, outcome, problem = smallest_failure(trials, trial)
    values = [trial.table.outcomes[index].value for index in trial.failures[:3]]
    if is_hidden(trial):
        problem = own_part(problem, outcome, trial, target)
        values = [problem.actual]
    own = [step for step in outcome.steps if step.target.partition(".")[0] == target.root]
    script = _script(target, own, outline)
    printed = "".join(dict.fromkeys(step.reply.printed for step in outcome.steps))
    item.message = (
        f"{item.message} {problem.message}" if item.status == "pending" else problem.message
    )
    item.evidence = found = Evidence(
        inputs=[show(name, value) for name, value in script.values.items()],
        frames=problem.fault.frames if problem.fault else [],
        printed=printed[:MOST_PRINTED] + ("…" if len(printed) > MOST_PRINTED else ""),
    )
    if definition := outline.definitions.get(target.root):
        found.language = definition.listing.language
        size = sum(v.size for v in script.values.values() if isinstance(v, np.ndarray))
        if script.calls and size <= MOST_NUMBERS and not target.is_value:
            found.snippet = LANGUAGES[found.language].snippet(script, definition, target)
    if problem.name:
        found.actual = show(problem.name, problem.actual, problem.differing)
    # The expected value of a typed answer is the answer.
    if problem.expected is not None and not target.is_value:
        found.expected = show(problem.name, problem.expected, problem.differing)
        found.tolerance = problem.tolerance
    if trial.expected and not trial.table.faults and not item.diagnosis:
        item.fingerprint = digest(problem.message, _rounded(values)).hex()[:12]


def show(name: str, value: Any, differing: Any = None) -> Shown:
    return kind_of(type(value)).show(name, value, differing)


def _rounded(value: Any) -> Any:
    """Without the last digits, in which two students with one mistake may differ."""
    if isinstance(value, dict):
        return _rounded(list(value.values()))
    if isinstance(value, np.ndarray):
        return _rounded(value.ravel()[:20].tolist())
    if isinstance(value, list | tuple):
        return [_rounded(entry) for entry in value]
    return f"{round(value, 6) + 0.0:.3g}" if isinstance(value, float | int) else value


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
