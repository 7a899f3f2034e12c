"""What a file's names may hold, so that only the expressions that could differ are rewritten.

A name is judged by all that the file assigns to it, in any scope. That is enough, since a needless
rewrite costs only time, and a missed one leaves today's error.
"""

from __future__ import annotations

import ast
import math
from collections import defaultdict
from collections.abc import Iterator

from grader.languages.python.loading import syntax

_MAKE_BOOLEANS = ("logical_", "isnan", "isinf", "isclose", "equal", "greater", "less", "bool")
_MAKE_INTEGERS = {"int", "len"}
_RANGES = {"range", "xrange"}
_INTEGER = ast.Constant(0)


class Survey:
    def __init__(self, body: list[ast.stmt]) -> None:
        #: None stands for a value of which nothing is known.
        self._values: dict[str, list[ast.expr | None]] = defaultdict(list)
        #: The original names of what was imported under another.
        self.aliases: dict[str, str] = {}
        #: The modules from which everything is imported.
        self.stars: list[str] = []
        self._math = {"math"}  # the names of that module and of what is imported from it
        known: dict[ast.AST, ast.expr | None] = {}
        for node in ast.walk(ast.Module(body, [])):  # a parent comes before its children
            known.update(_assignments(node))
            self._note(node, known.get(node))

    def _note(self, node: ast.AST, value: ast.expr | None) -> None:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            self._values[node.id].append(value)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            self._values[f".{node.attr}"].append(value)
        elif isinstance(node, ast.arg):
            self._values[node.arg] += [None, value]
        elif isinstance(node, ast.FunctionDef):
            returns = (part.value for part in ast.walk(node) if isinstance(part, ast.Return))
            self._values[node.name] += [None, *returns]
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                if alias.name == "*":
                    self.stars.append(node.module or "")
                else:
                    self.aliases[_bound(alias)] = alias.name
                if node.module == "math":
                    self._math.update(dir(math) if alias.name == "*" else [_bound(alias)])
        elif isinstance(node, ast.Import):
            self._math.update(_bound(alias) for alias in node.names if alias.name == "math")

    def is_from_math(self, function: ast.expr) -> bool:
        return syntax.root_name(function) in self._math

    def binds(self, name: str) -> bool:
        return name in self._values or name in self.aliases

    def is_plain_index(self, node: ast.expr | None) -> bool:
        """Whether the index is surely made of integers and strings, and so works as it did."""
        return self._is_plain(node, frozenset())

    def _is_plain(self, node: ast.expr | None, assumed: frozenset[str]) -> bool:
        parts: list[ast.expr | None]
        if isinstance(node, ast.Constant):
            return not isinstance(node.value, float)
        if isinstance(node, ast.Call):
            return isinstance(node.func, ast.Name) and node.func.id in _MAKE_INTEGERS
        if isinstance(node, ast.Name) and node.id in assumed:
            return True
        if isinstance(node, ast.Name) and len(assumed) < 3:
            parts, assumed = self._values.get(node.id, [None]), assumed | {node.id}
        elif _is_quotient(node):
            return False
        elif isinstance(node, (ast.Tuple, ast.Slice, ast.UnaryOp, ast.BinOp)):
            parts = [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
        else:
            return False
        return all(self._is_plain(part, assumed) for part in parts)

    def is_range(self, node: ast.expr) -> bool:
        """Whether this is a call of Python's `range`, or a name that is never anything else."""
        values = self._values.get(node.id, [None]) if isinstance(node, ast.Name) else [node]
        return not self.binds("range") and all(
            isinstance(value, ast.Call) and ast.unparse(value.func) == "range" for value in values
        )

    def may_be_none(self, node: ast.expr) -> bool:
        return any(_is_none(part) for part in self._sources(node, set()))

    def may_be_quotient(self, node: ast.expr) -> bool:
        """Whether the expression has a name in it that is set by a `/` of nothing but integers."""
        names = (part for part in ast.walk(node) if isinstance(part, (ast.Name, ast.Attribute)))
        values = [list(ast.walk(value)) for name in names for value in self._held(name)[1:]]
        return any(any(map(_is_quotient, v)) and not any(map(_makes_float, v)) for v in values)

    def may_be_mode(self, node: ast.expr) -> bool:
        calls = (part for part in self._sources(node, set()) if isinstance(part, ast.Call))
        return any(syntax.last_name(part.func) == "mode" for part in calls)

    def may_be_text(self, node: ast.expr) -> bool:
        values = (part.value for part in self._held(node) if isinstance(part, ast.Constant))
        return any(isinstance(value, str) for value in values)

    def may_be_list(self, node: ast.expr) -> bool:
        return any(isinstance(part, (ast.List, ast.ListComp)) for part in self._held(node))

    def may_be_boolean(self, node: ast.expr) -> bool:
        return any(
            isinstance(part, ast.Compare) or syntax.last_name(part).startswith(_MAKE_BOOLEANS)
            for part in self._sources(node, set())
        )

    def _held(self, node: ast.expr) -> list[ast.expr]:
        """The expression, and what is assigned to it if it is a name."""
        name = f".{node.attr}" if isinstance(node, ast.Attribute) else syntax.last_name(node)
        return [node, *filter(None, self._values.get(name, []))]

    def _sources(self, node: ast.expr, seen: set[ast.expr]) -> Iterator[ast.expr]:
        """The expressions whose values, or parts of them, this one may pass on."""
        if node in seen:
            return
        seen.add(node)
        yield node
        parts = self._held(node)[1:]
        if isinstance(node, (ast.Subscript, ast.Attribute)):
            parts.append(node.value)
        elif isinstance(node, ast.Call):
            keeps_type = syntax.last_name(node.func) in ("array", "asarray", "astype", "reshape")
            parts += [node.func, *(node.args if keeps_type else [])]
            parts += [keyword.value for keyword in node.keywords if keyword.arg == "dtype"]
        elif isinstance(node, (ast.List, ast.Tuple)):
            parts += node.elts
        elif isinstance(node, ast.UnaryOp):
            parts.append(node.operand)
        elif isinstance(node, ast.BinOp) and isinstance(node.op, (ast.BitAnd, ast.BitOr, ast.Sub)):
            parts += [node.left, node.right]
        for part in parts:
            yield from self._sources(part, seen)


def _bound(alias: ast.alias) -> str:
    return alias.asname or alias.name


def _is_quotient(node: ast.AST | None) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div)


def _makes_float(node: ast.AST) -> bool:
    is_literal = isinstance(node, ast.Constant) and isinstance(node.value, float)
    return is_literal or syntax.last_name(node) == "float"


def _is_none(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _assignments(node: ast.AST) -> Iterator[tuple[ast.AST, ast.expr | None]]:
    """The targets in this node whose values can be told, each with its value."""
    if isinstance(node, ast.Assign):
        for target in node.targets:
            yield target, node.value
            if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
                yield from zip(target.elts, node.value.elts, strict=False)
            elif isinstance(target, ast.Tuple):
                part = ast.Subscript(node.value, _INTEGER, ast.Load())
                yield from ((name, part) for name in target.elts)
    elif isinstance(node, ast.AugAssign):
        yield node.target, node.value
    elif isinstance(node, ast.arguments):
        yield from zip(reversed(node.args), reversed(node.defaults), strict=False)
    elif isinstance(node, (ast.For, ast.comprehension)) and isinstance(node.iter, ast.Call):
        name = syntax.last_name(node.iter.func)
        if name in _RANGES:
            yield node.target, _INTEGER
        elif name == "enumerate" and isinstance(node.target, ast.Tuple) and node.target.elts:
            yield node.target.elts[0], _INTEGER
