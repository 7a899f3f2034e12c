"""Code that a student can paste to repeat a failing case."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np

from grader.languages.language import Script
from grader.languages.python.literals import Literals, Unwritable
from grader.program import Outline
from grader.rubric.assignment import Assignment
from grader.rubric.drivers import Driver, names_used
from grader.sandbox.protocol import Call
from grader.values.containers import mapped
from grader.values.kind import Opaque

MOST_LETTERS = 100_000
#: What the code needs first, if it holds this text.
_NEEDS = {
    "np.": "import numpy as np",
    "pd.": "import pandas as pd",
    "sparse.": "from scipy import sparse",
    **{f"{n}.": f"import {n}" for n in ("torch", "collections", "datetime", "zoneinfo", "types")},
    "with_grad(": "\ndef with_grad(tensor, grad):\n    tensor.grad = grad\n    return tensor",
}


def snippet(script: Script, outline: Outline, assignment: Assignment) -> str:
    try:
        code = _Snippet(script, outline, assignment).code()
    except Unwritable:
        return ""
    return code if len(code) <= MOST_LETTERS else ""


class _Snippet:
    def __init__(self, script: Script, outline: Outline, assignment: Assignment) -> None:
        self._script = script
        self._outline = outline
        self._targets = assignment.targets
        self._literals = Literals(self._handle, script.has_secrets)
        self._results: dict[int, list[str]] = {}  # the variables that each call's result is put in
        self._taken = set(script.values) | set(outline.definitions)
        self._own: dict[str, None] = {}  # the imports of the student's code

    def code(self) -> str:
        script, literals = self._script, self._literals
        later = {name for name, value in script.values.items() if _calls_behind(value)}
        lines = [self._assigned(name) for name in script.values if name not in later]
        needed = _calls_behind([(call.on, call.args, call.kwargs) for call, _ in script.calls])
        for place, (call, written) in enumerate(script.calls, 1):
            for name in (each.rpartition("=")[2] for each in written):
                lines += [self._assigned(name)] if name in later else []
                later.discard(name)
            lines += self._seeding(call)
            if call.action == "drive" and call.args[0].retell:
                lines += call.args[0].retell(self._imported, written[1:])
                continue
            use = self._use(call, written)
            if call.number in needed or call.action == "new":
                lines.append(f"{', '.join(self._name_result(call))} = {use}")
            else:
                is_shown = call.action != "set" and (not call.on or place == len(script.calls))
                lines.append(f"print({use})" if is_shown else use)
        if self._taken & literals.definitions.keys() - script.values.keys():
            raise Unwritable  # the check's names are the student's too
        body = "\n".join([*literals.definitions.values(), *filter(None, lines)])
        needs = [line for text, line in _NEEDS.items() if re.search(rf"\b{re.escape(text)}", body)]
        imports = dict.fromkeys([*literals.imports, *needs, *self._own])
        return "\n".join(
            [*sorted(imports, key=lambda line: line[0] == "\n"), "", body, ""]
        ).lstrip()

    def _assigned(self, name: str) -> str:
        value = self._script.values[name]
        if isinstance(value, Driver) and value.retell:
            return ""
        code = self._literals.write(value)
        if isinstance(value, np.ndarray) and value.ndim == 2 and value.shape[1] > 1:
            code = code.replace("], [", "],\n" + " " * len(f"{name} = np.array([") + "[")
        if name in self._literals.definitions and code != name:
            raise Unwritable
        return "" if code == name or isinstance(value, Driver) else f"{name} = {code}"

    def _seeding(self, call: Call) -> Iterator[str]:
        definition = self._outline.definitions.get(call.target.partition(".")[0])
        code = definition.listing.code if definition and call.seed is not None else ""
        if "random" in code:
            yield f"np.random.seed({call.seed})"
        if re.search(r"\bnn\.|torch\.(rand|normal|bernoulli|multinomial)|dropout\(", code):
            yield f"torch.manual_seed({call.seed})"

    def _use(self, call: Call, written: list[str]) -> str:
        if call.action == "drive":
            roots = sorted({each.root for each in self._targets.values()} & names_used(call.args))
            names = ", ".join(f"{root}={self._imported(root)}" for root in roots)
            arguments = ", ".join([f"types.SimpleNamespace({names})", *written[1:]])
            return f"{self._literals.write(call.args[0])}({arguments})"
        if call.on is None:
            function = self._imported(call.name)
        else:
            function = f"{self._handle(call.on)}.{call.name}".removesuffix(".__call__")
        if call.action == "set":
            return f"{function} = {written[0]}"
        return function if call.action == "get" else f"{function}({', '.join(written)})"

    def _imported(self, root: str) -> str:
        if (definition := self._outline.definitions.get(root)) is None:
            raise Unwritable
        name = definition.name or root
        if definition.module:
            self._own[f"from {definition.module} import {name}"] = None
        return name

    def _name_result(self, call: Call) -> list[str]:
        target = self._targets.get(call.target) if call.action == "call" else None
        names = list(target.returns) if target and not target.spare_outputs else ["result"]
        names = ["model"] if call.action == "new" else names
        self._results[call.number] = [self._unused(name) for name in names]
        return self._results[call.number]

    def _unused(self, name: str) -> str:
        name = name if name.isidentifier() else "result"
        candidates = (f"{name}_{number}" if number > 1 else name for number in count(1))
        # An argument that is just this object may have its name.
        values = self._script.values
        free = (n for n in candidates if n not in self._taken or type(values.get(n)) is Opaque)
        name = next(n for n in free if not any(n in each for each in self._results.values()))
        self._taken.add(name)
        return name

    def _handle(self, opaque: Opaque) -> str:
        names = self._results.get(opaque.key[0] if opaque.key else 0)
        first = re.match(r"\[(\d+)\]", opaque.path)
        if not names or opaque.path.startswith(".") or (len(names) > 1 and not first):
            raise Unwritable
        if first and len(names) > 1:
            return names[min(int(first[1]), len(names) - 1)] + opaque.path[first.end() :]
        return names[0] + opaque.path


def _calls_behind(value: Any) -> set[int]:
    """The numbers of the calls that gave its handles."""
    numbers = set()

    def note(part: Any, path: str) -> Any:
        if type(part) is Opaque and part.key:
            numbers.add(part.key[0])
        return part

    mapped(value, note)
    return numbers
