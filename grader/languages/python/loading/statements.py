"""A file's top-level statements."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cached_property

from grader.languages.python.loading import syntax
from grader.languages.python.loading.effects import Effects
from grader.languages.python.loading.syntax import Binder, Imported

_UNCONDITIONAL = (*syntax.DEFINITIONS, *syntax.ASSIGNMENTS, *syntax.IMPORTS, ast.AugAssign)
_TAKES_TIME = (ast.Call, ast.BinOp, *syntax.LOOPS, *syntax.COMPREHENSIONS, *syntax.IMPORTS)


class Statement:
    def __init__(self, node: ast.stmt, position: int, guarded: bool) -> None:
        self.node = node
        self.position = position
        self.guarded = guarded  # under `if __name__ == "__main__"`
        self.binds: dict[str, list[Binder]] = syntax.bindings([node])
        self.stars = [star for star in self.binds.pop("*", []) if isinstance(star, Imported)]

    def replaces(self, name: str) -> bool:
        """Whether nothing that came before matters to this name."""
        node = self.node
        # `import a.b` and `import a.c` both add to `a`.
        adds = isinstance(node, ast.Import) and not node.names[0].asname
        adds = adds or isinstance(node, ast.AugAssign)
        return isinstance(node, _UNCONDITIONAL) and name in self.binds and not adds

    def overwrites(self, name: str) -> bool:
        """Whether it gives the name a new value, other than by `name = wrapper(name)`."""
        value = syntax.assigned(self.node, name)
        wraps = isinstance(value, ast.Call) and name in map(syntax.last_name, value.args)
        return bool(name in self.binds or self.stars) and not wraps

    @property
    def is_instant(self) -> bool:
        """It only stores a constant or a plain function, so nobody need time it."""
        nodes = syntax.evaluated(self.node)
        return not any(isinstance(n, _TAKES_TIME) or getattr(n, "decorator_list", 0) for n in nodes)

    @cached_property
    def effects(self) -> Effects:
        return Effects(syntax.evaluated(self.node))


def top_level(body: list[ast.stmt], *, is_main: bool) -> list[Statement]:
    """With `is_main`, as in a notebook, a main guard holds nothing back."""
    flat = enumerate(_flat(body, False))
    return [Statement(node, n, guarded and not is_main) for n, (node, guarded) in flat]


def _flat(body: list[ast.stmt], guarded: bool) -> Iterator[tuple[ast.stmt, bool]]:
    """Open main guards and part the names of an import, so that each can fail by itself."""
    for node in body:
        if isinstance(node, ast.If) and _is_main_guard(node.test):
            yield from _flat(node.body, True)
            yield from _flat(node.orelse, guarded)
        elif isinstance(node, ast.Import):
            for alias in node.names:
                yield ast.copy_location(ast.Import([alias]), node), guarded
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                single = ast.ImportFrom(node.module, [alias], node.level)
                yield ast.copy_location(single, node), guarded
        elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            yield node, guarded


def _is_main_guard(test: ast.expr) -> bool:
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
        return any(map(_is_main_guard, test.values))
    return (
        isinstance(test, ast.Compare)
        and isinstance(test.ops[0], ast.Eq)
        and "__name__" in map(syntax.last_name, (test.left, *test.comparators))
    )
