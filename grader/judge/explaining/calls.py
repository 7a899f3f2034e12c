"""The calls behind an outcome, in the names that the student and the author gave."""

from __future__ import annotations

import inspect

from grader.judge.running.table import Step
from grader.languages.language import Script
from grader.program import Outline
from grader.sandbox.protocol import Call

MOST_CALLS = 3


def script_of(steps: list[Step], outline: Outline) -> Script:
    """The last calls, after all that made their objects, with a name for each argument."""
    script = Script()
    for call in _calls(steps):
        script.add(call, parameters_of(call, outline))
    return script


def parameters_of(call: Call, outline: Outline) -> list[str]:
    if call.action == "drive":  # the driver itself stands in the place of its `code`
        parameters = inspect.signature(call.args[0]).parameters.values()
        return [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
    if call.action == "set":
        return [call.name]
    definition = outline.definitions.get(call.target + ".__init__" * (call.action == "new"))
    return definition.parameters if definition else []


def _calls(steps: list[Step]) -> list[Call]:
    last = steps[-1:] if steps and steps[-1].history else steps[-MOST_CALLS:]
    earlier = {call.number: call for step in last for call in step.history}
    own = [step.call for step in last if step.call.number not in earlier]
    calls = sorted([*earlier.values(), *own], key=lambda call: call.number)
    # So many calls of one method are questions, such as one `predict` for each row.
    repeats = [c for c in calls[:-1] if c.on and (c.name, c.action) == (calls[-1].name, "call")]
    dropped = {call.number for call in repeats} if len(repeats) > 2 * MOST_CALLS else set()
    return [call for call in calls if call.number not in dropped]
