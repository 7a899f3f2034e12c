"""Python code that makes a value again, the check's own functions included."""

from __future__ import annotations

import ast
import inspect
import linecache
import sys
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

from grader.values.kind import Opaque
from grader.values.kinds import kind_of, listed_as
from grader.values.shipping import Shipped


class Unwritable(Exception):
    """No code that a student could run gives this value."""


class Literals:
    """Collects the imports and the definitions that its code needs first."""

    def __init__(self, of_handle: Callable[[Opaque], str], has_secrets: bool) -> None:
        self.imports: dict[str, None] = {}
        self.definitions: dict[str, str] = {}
        self._of_handle = of_handle
        self._has_secrets = has_secrets
        self._defined: dict[str, Any] = {}

    def write(self, value: Any) -> str:
        if type(value) is Opaque:
            return self._of_handle(value)
        if listed_as(type(value)):
            return kind_of(type(value)).literal(value, self.write)
        value = value.function if isinstance(value, Shipped) else value
        home, name = getattr(value, "__module__", None) or "", getattr(value, "__name__", "")
        if getattr(sys.modules.get(home), name, None) is value and not home.startswith("grader"):
            self.imports[f"import {home}"] = None
            return f"{home}.{name}"
        if isinstance(value, FunctionType) and not (self._has_secrets or home.startswith("grader")):
            return self._function(value)
        raise Unwritable

    def _function(self, function: FunctionType) -> str:
        node = _node_of(function)
        if isinstance(node, ast.FunctionDef):
            if not self._is_new(node.name, function):
                return node.name
            node.decorator_list, node.returns = [], None
        for part in ast.walk(node):
            if isinstance(part, ast.arg):
                part.annotation = None
        node.args.defaults = [self._parsed(each) for each in function.__defaults__ or ()]
        names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
        own = {*function.__code__.co_varnames, *function.__code__.co_cellvars}
        scope = {**function.__globals__, **inspect.getclosurevars(function).nonlocals}
        for name in sorted((names - own) & scope.keys()):
            self._define(name, scope[name])
        if isinstance(node, ast.Lambda):
            return ast.unparse(node)
        self.definitions[node.name] = ast.unparse(node) + "\n"
        return node.name

    def _parsed(self, value: Any) -> ast.expr:
        return ast.parse(self.write(value), mode="eval").body

    def _define(self, name: str, value: Any) -> None:
        if isinstance(value, ModuleType):
            alias = f" as {name}" * (name != value.__name__)
            self.imports[f"import {value.__name__}{alias}"] = None
        elif (code := self.write(value)) != name and self._is_new(name, value):
            self.definitions[name] = f"{name} = {code}"

    def _is_new(self, name: str, value: Any) -> bool:
        is_new = name not in self._defined
        if self._defined.setdefault(name, value) is not value:
            raise Unwritable
        return is_new


def _node_of(function: FunctionType) -> ast.FunctionDef | ast.Lambda:
    code = function.__code__
    found = [
        node
        for node in ast.walk(ast.parse("".join(linecache.getlines(code.co_filename))))
        if isinstance(node, ast.FunctionDef | ast.Lambda)
        and getattr(node, "name", "<lambda>") == code.co_name
        and [*getattr(node, "decorator_list", ()), node][0].lineno == code.co_firstlineno
    ]
    if len(found) != 1:
        raise Unwritable
    return found[0]
