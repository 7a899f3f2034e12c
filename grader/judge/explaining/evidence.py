"""Laying out one failure for a student: the input, both values, their lines, and a snippet."""

from __future__ import annotations

from typing import Any

from grader.judge.explaining.calls import script_of
from grader.judge.explaining.hiding import is_hidden, own_part
from grader.judge.explaining.shrink import smallest_failure
from grader.judge.explaining.trials import Trial, Trials
from grader.languages.choosing import LANGUAGES
from grader.result import Evidence, Item, Shown
from grader.values.compare import digest
from grader.values.kind import Opaque
from grader.values.kinds import as_array, kind_of, listed_as, size_of

MOST_PRINTED = 2000
MOST_TABLES = 12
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
    script = script_of(own, outline)
    script.has_secrets = not trial.check.original.public
    data = {n: v for n, v in script.values.items() if listed_as(type(v)) and type(v) is not Opaque}
    printed = "".join(dict.fromkeys(step.reply.printed for step in outcome.steps))
    item.message = (
        f"{item.message} {problem.message}" if item.status == "pending" else problem.message
    )
    item.evidence = found = Evidence(
        inputs=[shown for name, value in data.items() for shown in _show_input(name, value)],
        frames=problem.fault.frames if problem.fault else [],
        printed=printed[:MOST_PRINTED] + ("…" if len(printed) > MOST_PRINTED else ""),
    )
    if definition := outline.definitions.get(target.root):
        found.language = definition.listing.language
        size = sum(map(size_of, data.values()))
        if script.calls and size <= MOST_NUMBERS and not target.is_value:
            found.snippet = LANGUAGES[found.language].snippet(script, outline, trials.assignment)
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


def _show_input(name: str, value: Any) -> list[Shown]:
    """A few arrays in a dict or a list, such as a model's weights, are shown one by one."""
    entries = dict(enumerate(value[: MOST_TABLES + 1])) if type(value) is list else value
    is_short = isinstance(entries, dict) and 0 < len(entries) <= MOST_TABLES
    if is_short and all(map(size_of, entries.values())):
        return [show(f"{name}[{key!r}]", entry) for key, entry in entries.items()]
    return [show(name, value)]


def _rounded(value: Any) -> Any:
    """Without the last digits, in which two students with one mistake may differ."""
    if isinstance(value, dict):
        return _rounded(list(value.values()))
    if (array := as_array(value)) is not None:
        return _rounded(array.ravel()[:20].tolist())
    if isinstance(value, list | tuple):
        return [_rounded(entry) for entry in value]
    return f"{round(value, 6) + 0.0:.3g}" if isinstance(value, float | int) else value
