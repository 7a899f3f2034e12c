"""The .m templates, from the signatures and docstrings of the Python solution."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable

from grader.rubric.assignment import Assignment, Target
from grader.rubric.variants import named


def templates(assignment: Assignment, task: Callable[[Target], str]) -> dict[str, bytes]:
    """One file for each function. `task` gives what an untouched one says when it is called."""
    return {
        f"{name}.m": _template(target, node, task(target)).encode()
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
