"""Octave code that a student can paste to repeat a failing case."""

from __future__ import annotations

from typing import Any

import numpy as np

from grader.languages.language import Script
from grader.program import Outline
from grader.rubric.assignment import Assignment


def snippet(script: Script, outline: Outline, assignment: Assignment) -> str:
    target = assignment.targets[script.calls[-1][0].target]
    definition = outline.definitions[target.root]
    name = definition.name
    lines = [] if definition.module else [f"% First save {name} in a file of its own, {name}.m."]
    lines += [f"{key} = {_literal(value, key)};" for key, value in script.values.items()]
    # A result must not overwrite an input that the next call needs.
    results = [
        output if output.isidentifier() and output not in script.values else f"result{place}"
        for place, output in enumerate(target.returns, 1)
    ]
    left = results[0] if len(results) == 1 else f"[{', '.join(results)}]"
    for call, written in script.calls:
        if call.seed is not None and "rand" in definition.listing.code:
            lines.append('rand("state", {0}); randn("state", {0});'.format(call.seed % 2**32))
        arguments = ", ".join(argument.rpartition("=")[2] for argument in written)
        lines.append(f"{left} = {name}({arguments})")
    return "\n".join(lines) + "\n"


def _literal(value: Any, name: str = "") -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    if isinstance(value, dict):
        pairs = (f"{_literal(str(key))}, {{{_literal(entry)}}}" for key, entry in value.items())
        return f"struct({', '.join(pairs)})"
    if isinstance(value, list | tuple) and not all(isinstance(v, int | float) for v in value):
        return "{" + ", ".join(map(_literal, value)) + "}"
    if value is None:
        return "[]"
    array = np.asarray(value)
    if array.ndim == 0:
        return repr(array.item()).lower()
    if array.ndim > 2 or not array.size:
        shape = array.shape if array.ndim > 1 else (0, 1)
        entries = _literal(array.ravel("F")) if array.size else "[]"
        return f"reshape({entries}, {list(shape)})"
    rows = array.reshape(len(array), -1)
    between = ";\n" + " " * len(f"{name} = [") if rows.shape[1] > 1 and name else "; "
    return "[" + between.join(", ".join(map(_literal, row)) for row in rows) + "]"
