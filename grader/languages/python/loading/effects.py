"""What some code may do to the names around it, as far as reading it can tell."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from functools import cached_property

from grader.languages.python.loading import syntax

_MUTATORS = {"append", "extend", "insert", "update", "add", "setdefault", "remove", "pop", "sort"}
_MUTATORS |= {"clear", "reverse", "fill", "fit", "partial_fit", "fit_transform"}
# Library functions that change their first argument.
_IN_PLACE = {"fill_diagonal", "shuffle", "copyto", "put", "place", "putmask", "setattr"}

#: A function's or a method's name, and the place or the name of one of its parameters.
Parameter = tuple[str, int | str]


class Effects:
    """What running some nodes may do, apart from binding names."""

    def __init__(self, nodes: Iterable[ast.AST]) -> None:
        self.mentions: set[str] = set()  # names, attributes and what is imported by name
        self.calls: set[str] = set()
        self.changes: set[str] = set()  # names whose object is changed in place
        self.acted_on: set[str] = set()  # names with a method called and its result dropped
        self.passes: set[tuple[Parameter, str]] = set()  # with the name that is passed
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
        arguments: dict[int | str, ast.expr] = {k.arg or "": k.value for k in call.keywords}
        arguments.update(enumerate(call.args))
        if isinstance(call.func, ast.Attribute):
            arguments["self"] = call.func.value
        self.passes.update(((name, key), syntax.root_name(a)) for key, a in arguments.items())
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
        self._functions = [part for part in ast.walk(node) if isinstance(part, syntax.FUNCTIONS)]
        local = arguments.union(*(syntax.bindings(f.body) for f in self._functions)) - declared
        imported = {part.name for part in ast.walk(node) if isinstance(part, ast.alias)}
        self.mentions = self.mentions - local | imported | {node.name}
        self.changes = declared | (self.changes - local)
        self.acted_on -= local
        self.passes = {(parameter, name) for parameter, name in self.passes if name not in local}

    @cached_property
    def parameters(self) -> list[tuple[set[Parameter], bool, set[Parameter]]]:
        """For each: the ways to pass it, whether it is changed, and where it is passed on to."""
        found = []
        for function in self._functions:
            effects, names = Effects(ast.walk(function)), syntax.parameters(function.args)
            for place, name in enumerate(names, -(names[:1] == ["self"])):
                views = _views_of(name, function)
                onward = {parameter for parameter, passed in effects.passes if passed in views}
                ways = {(function.name, key) for key in (place, name)}
                found.append((ways, not views.isdisjoint(effects.changes), onward))
        return found


def changed_parameters(callees: Iterable[Callee]) -> set[Parameter]:
    """Those whose arguments these functions may change in place, directly or through each other."""
    parameters = [each for callee in callees for each in callee.parameters]
    changed: set[Parameter] = set()
    while True:
        found = (ways for ways, is_changed, onward in parameters if is_changed or onward & changed)
        if (wider := changed.union(*found)) == changed:
            return changed
        changed = wider


def _views_of(name: str, function: ast.AST) -> set[str]:
    """After `row = table[0]` or `other = table`, a change to that name changes `table`."""
    views = {name}
    for node in ast.walk(function):
        if isinstance(node, ast.Assign) and syntax.root_name(node.value) in views:
            views.update(target.id for target in node.targets if isinstance(target, ast.Name))
    return views
