"""What some code may do to the names around it, as far as reading it can tell."""

from __future__ import annotations

import ast
from collections.abc import Iterable

from grader.languages.python.loading import syntax

_MUTATORS = {"append", "extend", "insert", "update", "add", "setdefault", "remove", "pop", "sort"}
_MUTATORS |= {"clear", "reverse", "fill", "fit", "partial_fit", "fit_transform"}
# Library functions that change their first argument.
_IN_PLACE = {"fill_diagonal", "shuffle", "copyto", "put", "place", "putmask", "setattr"}


class Effects:
    """What running some nodes may do, apart from binding names."""

    def __init__(self, nodes: Iterable[ast.AST]) -> None:
        self.mentions: set[str] = set()  # names, attributes and what is imported by name
        self.calls: set[str] = set()
        self.changes: set[str] = set()  # names whose object is changed in place
        self.acted_on: set[str] = set()  # names with a method called and its result dropped
        self.passes: set[tuple[str, str]] = set()  # (function, argument)
        for node in nodes:
            if isinstance(node, ast.Name):
                if isinstance(node.ctx, ast.Load):
                    self.mentions.add(node.id)
            elif isinstance(node, ast.Call):
                self._note_call(node)
            elif isinstance(node, (ast.Subscript, ast.Attribute)):
                self.mentions.add(syntax.last_name(node))
                if not isinstance(node.ctx, ast.Load):
                    self.changes.add(syntax.root_name(node))
            elif isinstance(node, ast.AugAssign):
                self.changes.add(syntax.root_name(node.target))
            elif isinstance(node, ast.alias):
                self.mentions.add(node.name)
            elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
                callee = node.value.func
                if isinstance(callee, ast.Attribute):
                    self.acted_on.add(syntax.root_name(callee))
        self.mentions |= self.changes

    def _note_call(self, call: ast.Call) -> None:
        name = syntax.last_name(call.func)
        self.calls.add(name)
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        self.passes.update((name, syntax.root_name(argument)) for argument in arguments)
        self.changes.update(syntax.root_name(k.value) for k in call.keywords if k.arg == "out")
        if name in _IN_PLACE and call.args:
            self.changes.add(syntax.root_name(call.args[0]))
        elif name in _MUTATORS or any(keyword.arg == "inplace" for keyword in call.keywords):
            owner = syntax.root_name(call.func) if isinstance(call.func, ast.Attribute) else ""
            if owner not in ("np", "numpy", "sys"):  # `np.append` changes nothing
                self.changes.add(owner)


class Callee(Effects):
    """What calling one of a file's functions or classes may do to that file's globals."""

    def __init__(self, node: syntax.Definition) -> None:
        super().__init__(ast.walk(node))
        declared = syntax.declared_global(node)
        arguments = {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)}
        functions = (part for part in ast.walk(node) if isinstance(part, syntax.FUNCTIONS))
        local = arguments.union(*(syntax.bindings(each.body) for each in functions)) - declared
        self.name = node.name
        self.changes_arguments = bool((self.changes | self.acted_on) & arguments - {"self"})
        self.mentions -= local
        self.changes = declared | (self.changes - local)
        self.acted_on -= local
