"""Finding the undeclared code of a solution, and what the code that students get needs of it."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_STORING = (ast.Name, ast.Attribute, ast.Constant, ast.List, ast.Dict, ast.Tuple)


def undeclared(tree: ast.Module, targets: Collection[str]) -> Iterator[tuple[str, ast.stmt]]:
    """Each statement of the file and of its classes that may hold a solution, after its class."""
    roots = {name.partition(".")[0] for name in targets}
    for node in tree.body:
        if not _is_harmless(node) and not _is_one_of(node, roots):
            yield "", node
        if isinstance(node, ast.ClassDef):
            methods = {n.partition(".")[2] for n in targets if n.startswith(f"{node.name}.")}
            for member in node.body:
                if not _is_harmless(member) and not _is_one_of(member, methods):
                    yield node.name, member


def names_of(node: ast.stmt) -> list[str]:
    """What a definition or a plain assignment is called."""
    if isinstance(node, _DEFINITIONS):
        return [node.name]
    if not isinstance(node, ast.Assign | ast.AnnAssign):
        return []
    names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]


def names_read(tree: ast.Module, hidden: Collection[int]) -> set[str]:
    """The global names, and attributes as `.name`, that are read outside the hidden lines."""
    return {name for line, name in _reads(tree, frozenset()) if line not in hidden}


def is_private(name: str) -> bool:
    return name.startswith("_") and not name.endswith("__")


def is_for_staff(node: ast.stmt) -> bool:
    """A private name or the main guard, which can go without a word."""
    if isinstance(node, ast.If):
        return ast.unparse(node.test) == "__name__ == '__main__'"
    names = names_of(node)
    return bool(names) and all(map(is_private, names))


def _reads(node: ast.AST, local: frozenset[str]) -> Iterator[tuple[int, str]]:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id not in local:
        yield node.lineno, node.id
    elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
        yield node.lineno, f".{node.attr}"
    inner = local | _locals(node) if isinstance(node, _SCOPES) else local
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST):
                yield from _reads(child, inner if field == "body" else local)


def _locals(function: ast.AST) -> set[str]:
    found, shared = set(), set()
    for node in ast.walk(function):
        if isinstance(node, ast.arg):
            found.add(node.arg)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            found.add(node.id)
        elif isinstance(node, ast.Global):
            shared.update(node.names)
    return found - shared


def _is_one_of(node: ast.stmt, declared: Collection[str]) -> bool:
    names = names_of(node)
    return bool(names) and names[0] in declared


def _is_harmless(node: ast.stmt) -> bool:
    """An import, a docstring, a field with no value, or an `__init__` that computes nothing."""
    match node:
        case ast.Import() | ast.ImportFrom() | ast.Pass() | ast.Expr(value=ast.Constant()):
            return True
        case ast.AnnAssign(value=None) | ast.Assign(targets=[ast.Name(id="__all__")]):
            return True
        case ast.FunctionDef(name="__init__", body=body):
            own = (each for each in body if ast.unparse(each) != "super().__init__()")
            parts = (part for statement in own for part in ast.walk(statement))
            return all(isinstance(part, _STORING) for part in parts if isinstance(part, ast.expr))
    return False
