"""A file's top-level statements, and what each does to the file's names."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from functools import cached_property

from grader.languages.python.loading import syntax
from grader.languages.python.loading.syntax import Binder, Imported

_MUTATORS = frozenset(
    {"append", "extend", "insert", "update", "add", "setdefault", "remove", "pop", "sort", "clear"}
)
# Library functions that change their first argument.
_IN_PLACE = frozenset({"fill_diagonal", "shuffle", "copyto", "put", "place", "putmask", "setattr"})
_UNCONDITIONAL = (*syntax.DEFINITIONS, *syntax.ASSIGNMENTS, *syntax.IMPORTS, ast.AugAssign)


class Effects:
    """What running some code may do, apart from binding names."""

    def __init__(self, nodes: Iterable[ast.AST]) -> None:
        self.calls: set[str] = set()
        self.changes: set[str] = set()  # names whose object is changed in place
        self.acted_on: set[str] = set()  # names with a method called and its result dropped
        self.passes: set[tuple[str, str]] = set()  # (function, argument)
        for node in nodes:
            if isinstance(node, ast.Call):
                self._note_call(node)
            elif isinstance(node, (ast.Subscript, ast.Attribute)):
                if not isinstance(node.ctx, ast.Load):
                    self.changes.add(syntax.root_name(node))
            elif isinstance(node, ast.AugAssign):
                self.changes.add(syntax.root_name(node.target))
            elif isinstance(node, syntax.DEFINITIONS):
                self._note_decorators(node.decorator_list)
            elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
                callee = node.value.func
                if isinstance(callee, ast.Attribute):
                    self.acted_on.add(syntax.root_name(callee))

    def _note_call(self, call: ast.Call) -> None:
        name = syntax.last_name(call.func)
        self.calls.add(name)
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        self.passes.update((name, syntax.root_name(argument)) for argument in arguments)
        self.changes.update(syntax.root_name(k.value) for k in call.keywords if k.arg == "out")
        if name in _IN_PLACE and call.args:
            self.changes.add(syntax.root_name(call.args[0]))
        elif name in _MUTATORS and isinstance(call.func, ast.Attribute):
            owner = syntax.root_name(call.func)
            if owner not in ("np", "numpy", "sys"):  # `np.append` changes nothing
                self.changes.add(owner)

    def _note_decorators(self, decorators: list[ast.expr]) -> None:
        for decorator in decorators:
            callee = decorator.func if isinstance(decorator, ast.Call) else decorator
            self.calls.add(syntax.last_name(callee))
            if syntax.last_name(callee) == "register" and isinstance(callee, ast.Attribute):
                self.changes.add(syntax.root_name(callee))


class Statement:
    def __init__(self, node: ast.stmt, position: int, guarded: bool) -> None:
        self.node = node
        self.position = position
        self.guarded = guarded  # under `if __name__ == "__main__"`
        self.binds: dict[str, list[Binder]] = syntax.bindings([node])
        self.stars = [star for star in self.binds.pop("*", []) if isinstance(star, Imported)]
        self.unconditional = isinstance(node, _UNCONDITIONAL)

    def replaces(self, name: str) -> bool:
        """Whether nothing that came before matters to this name."""
        node = self.node
        # `import a.b` and `import a.c` both add to `a`.
        adds = isinstance(node, ast.Import) and not node.names[0].asname
        adds = adds or isinstance(node, ast.AugAssign)
        return self.unconditional and name in self.binds and not adds

    @cached_property
    def effects(self) -> Effects:
        plain = isinstance(self.node, syntax.DEFINITIONS) and not self.node.decorator_list
        return Effects(() if plain else syntax.evaluated(self.node))


def top_level(body: list[ast.stmt]) -> list[Statement]:
    return [Statement(node, n, guarded) for n, (node, guarded) in enumerate(_flat(body, False))]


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
