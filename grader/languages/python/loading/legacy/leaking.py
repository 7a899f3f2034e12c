"""In Python 2, the variable of a list comprehension lived on after it."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from grader.languages.python.loading import syntax

_OWN_SCOPE = (*syntax.DEFINITIONS, ast.Lambda, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def leak(statement: ast.stmt, body: list[ast.stmt]) -> None:
    """Change the comprehensions in a statement of the file `body` whose variables are read."""
    _leak_in([statement], body)
    for node in ast.walk(statement):
        if isinstance(node, ast.FunctionDef):
            _leak_in(node.body, node.body)


def _leak_in(statements: list[ast.stmt], scope: list[ast.stmt]) -> None:
    comprehensions = [found for node in statements for found in _comprehensions(node)]
    read = {name for node in scope for name in _reads(node)} if comprehensions else set()
    for comprehension in comprehensions:
        loops = comprehension.generators
        targets = [(loop, name) for loop in loops for name in _targets(loop)]
        if not read.isdisjoint(name.id for _, name in targets):
            for loop, name in targets:
                _assign_outside(loop, name)


def _assign_outside(loop: ast.comprehension, target: ast.Name) -> None:
    """`for x in xs` becomes `for _x in xs if [x := _x]`."""
    outer, target.id = target.id, f"_leaked_{target.id}"
    condition = ast.parse(f"[{outer} := {target.id}]", mode="eval").body
    for node in ast.walk(condition):
        ast.copy_location(node, target)
    loop.ifs.insert(0, condition)


def _targets(loop: ast.comprehension) -> list[ast.Name]:
    names = (node for node in ast.walk(loop.target) if isinstance(node, ast.Name))
    return [name for name in names if isinstance(name.ctx, ast.Store)]


def _comprehensions(node: ast.AST) -> Iterator[ast.ListComp]:
    """Those of the scope that hold no other, since Python restricts `:=` in nested ones."""
    if isinstance(node, ast.ListComp):
        if not any(isinstance(part, syntax.COMPREHENSIONS) for part in _inner(node)):
            yield node
    elif not isinstance(node, _OWN_SCOPE):
        for child in ast.iter_child_nodes(node):
            yield from _comprehensions(child)


def _inner(node: ast.AST) -> list[ast.AST]:
    return list(ast.walk(node))[1:]


def _reads(node: ast.AST) -> Iterator[str]:
    """The names that the scope reads outside its comprehensions."""
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        yield node.id
    elif not isinstance(node, (*_OWN_SCOPE, ast.ListComp)):
        for child in ast.iter_child_nodes(node):
            yield from _reads(child)
