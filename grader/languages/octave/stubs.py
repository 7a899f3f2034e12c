"""The .m templates, from the signatures and docstrings of the Python solution."""

from __future__ import annotations

import ast
import re

from grader.languages.language import Filler, task
from grader.rubric.assignment import Assignment
from grader.rubric.fragments import named
from grader.rubric.targets import Target


def stubs(assignment: Assignment, filler: Filler | None) -> dict[str, bytes]:
    """One file for each function. A `filler` is Python, so it has no place in them."""
    return {
        f"{name}.m": _template(target, node, task(assignment, target)).encode()
        for file in assignment.octave_files
        for name, node in named(ast.parse(assignment.solution[file]))
        if isinstance(node, ast.FunctionDef)
        and (target := assignment.targets.get(name))
        and target.file == file
    }


def _template(target: Target, node: ast.FunctionDef, task: str) -> str:
    outputs = [re.sub(r"\W+", "_", name) for name in target.returns]
    left = outputs[0] if len(outputs) == 1 else f"[{', '.join(outputs)}]"
    arguments = (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)
    lines = [f"function {left} = {target.name}({', '.join(each.arg for each in arguments)})"]
    lines += [f"  % {line}".rstrip() for line in (ast.get_docstring(node) or "").splitlines()]
    return "\n".join([*lines, f"  error('{task}');", "end", ""])
