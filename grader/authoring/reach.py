"""Which targets a change to the solution can affect, so that the audit runs only their checks."""

from __future__ import annotations

import ast
from collections.abc import Mapping

from grader.rubric.assignment import Assignment
from grader.rubric.fragments import named


def code_of(files: Mapping[str, bytes]) -> dict[str, ast.stmt]:
    """Every definition in the files that this Python can parse."""
    found: dict[str, ast.stmt] = {}
    for source in files.values():
        try:
            found.update(named(ast.parse(source)))
        except SyntaxError:  # Python 2
            continue
    return found


def changed(assignment: Assignment, files: Mapping[str, bytes]) -> set[str]:
    """The definitions that these files write differently from the solution."""
    original = code_of(assignment.solution)
    return {
        name
        for name, node in code_of(files).items()
        if name not in original or ast.dump(node) != ast.dump(original[name])
    }


def affected(assignment: Assignment, definitions: set[str]) -> list[str]:
    """The targets that use any of these, nearest first. A class's methods all share its state."""
    mentions = {
        name: {getattr(node, "id", None) or getattr(node, "attr", "") for node in ast.walk(tree)}
        for name, tree in code_of(assignment.solution).items()
    }
    reached = sorted(definitions)
    for name in reached:
        root = name.partition(".")[0]
        reached += [
            other
            for other, names in mentions.items()
            if other not in reached and (root in names or other.partition(".")[0] == root)
        ]
    return [name for name in reached if name in assignment.targets]
