"""Recognises the parts of a template that the student has not written yet."""

from __future__ import annotations

import ast

from grader.languages.python.loading import syntax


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


def _is_not_implemented(error: ast.expr | None) -> bool:
    error = error.func if isinstance(error, ast.Call) else error
    return error is not None and syntax.last_name(error).startswith("NotImplemented")


def _is_remark(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
