"""Questions about syntax trees."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
ASSIGNMENTS = (ast.Assign, ast.AnnAssign)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
LOOPS = (ast.For, ast.While)

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


class Imported(NamedTuple):
    """What an import statement binds to one name."""

    module: str
    attribute: str | None
    level: int = 0


#: What gives a name its value: an import, a definition, or the statement that assigns it.
Binder = Imported | ast.stmt


def evaluated(root: ast.AST) -> Iterator[ast.AST]:
    """The nodes that run when `root` does: all but the bodies of functions."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, FUNCTIONS):
            pending += [*node.decorator_list, node.args]
        elif not isinstance(node, ast.Lambda):
            pending += ast.iter_child_nodes(node)


def bindings(statements: list[ast.stmt]) -> dict[str, list[Binder]]:
    """The names that these statements may bind in their own scope. A star import binds `*`."""
    found: dict[str, list[Binder]] = {}

    def visit(node: ast.AST, statement: ast.stmt) -> None:
        if isinstance(node, DEFINITIONS):
            found.setdefault(node.name, []).append(node)
        elif isinstance(node, ast.Import):
            for alias in node.names:
                module = alias.name if alias.asname else alias.name.partition(".")[0]
                found.setdefault(alias.asname or module, []).append(Imported(module, None))
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                imported = Imported(node.module or "", alias.name, node.level)
                found.setdefault(alias.asname or alias.name, []).append(imported)
        elif isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Store):
                found.setdefault(node.id, []).append(statement)
        elif not isinstance(node, (ast.Lambda, ast.comprehension)):
            children = [(c, c if isinstance(c, ast.stmt) else statement) for c in _children(node)]
            pending.extend(reversed(children))

    pending: list[tuple[ast.AST, ast.stmt]] = [(node, node) for node in reversed(statements)]
    while pending:
        visit(*pending.pop())
    return found


def _children(node: ast.AST) -> Iterator[ast.AST]:
    declaration = isinstance(node, ast.AnnAssign) and node.value is None
    return iter(()) if declaration else ast.iter_child_nodes(node)


def parameters(arguments: ast.arguments) -> list[str]:
    """The parameters that can be passed by position."""
    return [argument.arg for argument in (*arguments.posonlyargs, *arguments.args)]


def declared_global(function: ast.AST) -> set[str]:
    return {n for node in ast.walk(function) if isinstance(node, ast.Global) for n in node.names}


def root_name(node: ast.AST) -> str:
    """`a` for `a.b[0].c`; empty if the expression does not start with a name."""
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def last_name(node: ast.AST) -> str:
    """`c` for `a.b.c` and for `c`."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def assigned(node: Binder, name: str) -> ast.expr | None:
    """The value, if this is a plain `name = value`, or `name, other = value, another`."""
    if not isinstance(node, ASSIGNMENTS):
        return None
    for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
        pairs = [(target, node.value)]
        if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
            pairs = list(zip(target.elts, node.value.elts, strict=False))
        for part, value in pairs:
            if isinstance(part, ast.Name) and part.id == name:
                return value
    return None


def parts(node: ast.AST | None) -> list[ast.expr] | None:
    """The values in a literal list, tuple or dict."""
    if isinstance(node, ast.Dict):
        return node.values
    return node.elts if isinstance(node, (ast.List, ast.Tuple)) else None


def is_blank(node: ast.AST | None) -> bool:
    """None, `...`, or a collection of nothing else."""
    if values := parts(node):
        return all(map(is_blank, values))
    return isinstance(node, ast.Constant) and (node.value is None or node.value is ...)


def first_line(node: ast.stmt) -> int:
    decorators = node.decorator_list if isinstance(node, DEFINITIONS) else []
    return decorators[0].lineno if decorators else node.lineno


def is_within(dotted: str, module: str) -> bool:
    return f"{dotted}.".startswith(f"{module}.")
