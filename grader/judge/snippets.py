"""Code that a student can paste to repeat a failing case."""

from __future__ import annotations

from itertools import count
from typing import Any

import numpy as np
from msgspec import Struct

from grader.judge.octave_snippets import octave_snippet
from grader.program import Definition
from grader.rubric.assignment import Target
from grader.sandbox.protocol import Call

MOST_NUMBERS = 3000  # a longer literal helps nobody


class Script(Struct):
    """Calls whose arguments have been given names."""

    values: dict[str, Any] = {}
    calls: list[tuple[Call, list[str]]] = []  # each with its arguments as they are written

    def add(self, call: Call, parameters: list[str]) -> None:
        names = parameters + [f"arg{place}" for place in range(len(parameters), len(call.args))]
        written = [self._name(name, value) for name, value in zip(names, call.args, strict=False)]
        written += [f"{name}={self._name(name, value)}" for name, value in call.kwargs.items()]
        self.calls.append((call, written))

    def _name(self, name: str, value: Any) -> str:
        candidates = (f"{name}_{number}" if number > 1 else name for number in count(1))
        return next(each for each in candidates if self.values.setdefault(each, value) is value)


def snippet(script: Script, definition: Definition, target: Target) -> str:
    """Empty when the input is too large to write out."""
    arrays = (value for value in script.values.values() if isinstance(value, np.ndarray))
    if sum(array.size for array in arrays) > MOST_NUMBERS or target.is_value:
        return ""
    if definition.listing.language == "octave":
        return octave_snippet(script, definition, list(target.returns))
    return _python(script, definition, definition.name or target.root)


def _python(script: Script, definition: Definition, name: str) -> str:
    lines = ["import numpy as np"]
    if definition.module:
        lines.append(f"from {definition.module} import {name}")
    lines += ["", *(f"{key} = {_literal(value, key)}" for key, value in script.values.items())]
    for place, (call, written) in enumerate(script.calls, 1):
        arguments = ", ".join(written)
        if call.seed is not None and "random" in definition.listing.code:
            lines.append(f"np.random.seed({call.seed})")
        if call.action == "new":
            lines.append(f"model = {name}({arguments})")
        elif call.action == "set":
            lines.append(f"model.{call.name} = {arguments}")
        elif call.on is None:
            lines.append(f"print({name}({arguments}))")
        else:
            use = f"model.{call.name}" + (f"({arguments})" if call.action == "call" else "")
            lines.append(f"print({use})" if place == len(script.calls) else use)
    return "\n".join(lines) + "\n"


def _literal(value: Any, name: str = "") -> str:
    if isinstance(value, np.ndarray):
        rows = value.tolist()
        if value.ndim == 2 and value.shape[1] > 1 and name:
            indent = " " * len(f"{name} = np.array([")
            return "np.array([" + f",\n{indent}".join(map(repr, rows)) + "])"
        return f"np.array({rows!r})"
    if isinstance(value, np.generic):
        return repr(value.item())
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_literal(entry)}" for key, entry in value.items()) + "}"
    if isinstance(value, list | tuple):
        entries = ", ".join(map(_literal, value))
        return (
            f"[{entries}]" if isinstance(value, list) else f"({entries}{',' * (len(value) == 1)})"
        )
    return repr(value)
