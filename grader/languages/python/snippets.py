"""Code that a student can paste to repeat a failing case."""

from __future__ import annotations

from typing import Any

import numpy as np

from grader.languages.language import Script
from grader.program import Definition
from grader.rubric.targets import Target


def snippet(script: Script, definition: Definition, target: Target) -> str:
    name = definition.name or target.root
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
