"""Recognises the parts of a template that the student has not written yet."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable

from grader.languages.python.loading import syntax

_EMPTY_BLOCK = re.compile(r":[ \t]*\n\s*#.*\b(?:todo|your code)\b", re.I)
_NO_VALUE = re.compile(r"^[ \t]*\w+ *=(?= *(?:#|$))", re.M)


def unwritten(node: ast.stmt, name: str) -> str | None:
    """Why this definition is no attempt, or None if it is one."""
    if isinstance(node, syntax.FUNCTIONS):
        return _unwritten_function(node)
    if isinstance(node, ast.ClassDef):
        methods = [part for part in node.body if isinstance(part, syntax.FUNCTIONS)]
        work = [method for method in methods if not method.name.startswith("__")]
        inherits = any(syntax.last_name(base) != "object" for base in node.bases)
        if work and not inherits and all(map(_unwritten_function, work)):
            return "is not implemented: none of its methods is written"
        return None
    value = syntax.assigned(node, name)
    if value is not None and syntax.is_blank(value):
        return f"has no value yet: it is still `{ast.unparse(value)}`"
    return None


def _unwritten_function(function: ast.FunctionDef | ast.AsyncFunctionDef) -> str | None:
    for index, statement in enumerate(function.body):
        if isinstance(statement, ast.Raise) and _is_not_implemented(statement.exc):
            above = (node for part in function.body[:index] for node in syntax.evaluated(part))
            if not any(isinstance(node, (ast.Return, ast.Yield)) for node in above):
                return "is not implemented: it still raises NotImplementedError"
    blank: set[str] = set()
    for statement in function.body:
        value = getattr(statement, "value", None)
        if isinstance(statement, ast.Return):
            if value is None or all(
                syntax.is_blank(part) or (isinstance(part, ast.Name) and part.id in blank)
                for part in syntax.parts(value) or [value]
            ):
                break
            return None
        if isinstance(statement, syntax.ASSIGNMENTS) and syntax.is_blank(value):
            blank.update(syntax.bindings([statement]))
        elif not isinstance(statement, ast.Pass) and not _is_remark(statement):
            return None
    return "is not implemented: it has only the template's placeholders"


def placeholder(
    function: ast.AST | None, is_global: Callable[[str], bool]
) -> tuple[int, str] | None:
    """The line and the description of a gap that may be the template's.

    Right code can look like this too, so it only explains a function that gives no result.
    """
    if not isinstance(function, syntax.FUNCTIONS):
        return None
    if _unwritten_function(function):
        return function.lineno, "it has only the template's placeholders"
    bound = syntax.bindings(function.body)
    for name, binders in bound.items():
        values = [syntax.assigned(binder, name) for binder in binders]
        if all(map(syntax.is_blank, values)) and _is_used(name, function):
            first = binders[0]
            assert isinstance(first, ast.stmt)
            return first.lineno, f"`{name}` is still `{ast.unparse(values[0] or first)}`"
    last = function.body[-1]
    arguments = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    if isinstance(last, ast.Return) and last.value:
        names = [p.id for p in syntax.parts(last.value) or [last.value] if isinstance(p, ast.Name)]
        unset = [n for n in names if n not in bound and n not in arguments and not is_global(n)]
        # With a variable that it does not return, the name may just be misspelt.
        if unset and bound.keys() <= set(names):
            return last.lineno, f"it returns `{unset[0]}`, which nothing sets"
    return None


def hole(code: str, first_line: int, error: str) -> tuple[int, str] | None:
    """Likewise for code that does not parse, as a template's may not until it is filled in."""
    pattern = _EMPTY_BLOCK if "expected an indented block" in error else _NO_VALUE
    if found := pattern.search(code):
        return first_line + code.count("\n", 0, found.end()), "it still has a gap to fill"
    return None


def _is_used(name: str, function: syntax.Definition) -> bool:
    """Other than in a test, such as `name is None`."""
    tests = (node for node in ast.walk(function) if isinstance(node, ast.Compare))
    tested = {part for test in tests for part in ast.walk(test)}
    uses = (node for node in ast.walk(function) if isinstance(node, ast.Name) and node.id == name)
    return any(isinstance(use.ctx, ast.Load) and use not in tested for use in uses)


def _is_not_implemented(error: ast.expr | None) -> bool:
    error = error.func if isinstance(error, ast.Call) else error
    return error is not None and syntax.last_name(error).startswith("NotImplemented")


def _is_remark(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
