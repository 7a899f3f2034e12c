"""Runs code as Python 2 and the NumPy of its day did, for an assignment that accepts it."""

from __future__ import annotations

import ast
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from grader.languages.python.loading import syntax
from grader.languages.python.loading.legacy import old_numpy
from grader.languages.python.loading.rewriting import call

_WANT_INTEGERS = {"range", "xrange", "zeros", "ones"}


def _is_whole(value: Any) -> bool:
    numeric = isinstance(value, (np.ndarray, np.generic))
    return value.dtype.kind in "iub" if numeric else isinstance(value, int)


def _divide(left: Any, right: Any) -> Any:
    return left // right if _is_whole(left) and _is_whole(right) else left / right


def _divide_in_place(left: Any, right: Any) -> Any:
    if _is_whole(left) and _is_whole(right):
        left //= right
    else:
        left /= right
    return left


def _listing(function: Callable[..., Any]) -> Callable[..., list[Any]]:
    return lambda *arguments, **options: list(function(*arguments, **options))


def builtins(python2: bool, python3: bool) -> dict[str, Any]:
    """The builtins for a file that is surely Python 2, surely Python 3, or neither."""
    names: dict[str, Any] = {
        "__divide__": _divide,
        "__divide_in_place__": _divide_in_place,
        "__scalars__": old_numpy.scalars,
        "__lenient__": old_numpy.lenient,
        "xrange": range,
        "raw_input": lambda *prompt: input(*prompt),
        "reduce": functools.reduce,
        "long": int,
        "unicode": str,
        "basestring": str,
    }
    if not python3:
        names |= {function.__name__: _listing(function) for function in (map, filter, zip)}
    if python2:
        names["range"] = _listing(range)
    return names


class Rewriter(ast.NodeTransformer):
    """Restores integer division, and arrays of one element as numbers."""

    def __init__(self, integer_division: bool) -> None:
        self._integer_division = integer_division

    def _visit_integers(self, node: ast.expr) -> Any:
        """Where a float is an error, `/` can only have meant what it did in Python 2."""
        outer = self._integer_division
        # A comparison or a call, such as `int(n * (1 / 2))`, may well want a fraction.
        self._integer_division |= not any(
            isinstance(part, ast.Compare)
            or (isinstance(part, ast.Call) and syntax.last_name(part.func) != "len")
            for part in ast.walk(node)
        )
        node = self.visit(node)
        self._integer_division = outer
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.Div) and self._integer_division:
            return call("__divide__", node.left, node.right, at=node)
        text = isinstance(node.left, ast.Constant) and isinstance(node.left.value, str)
        if isinstance(node.op, ast.Mod) and text:
            node.right = call("__scalars__", node.right)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        if not (isinstance(node.op, ast.Div) and self._integer_division):
            self.generic_visit(node)
            return node
        current = ast.parse(ast.unparse(node.target), mode="eval").body
        for part in ast.walk(current):
            ast.copy_location(part, node)
        quotient = call("__divide_in_place__", current, node.value)
        assignment = ast.copy_location(ast.Assign([node.target], quotient), node)
        self.generic_visit(assignment)
        return assignment

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        node.value = self.visit(node.value)
        node.slice = self._visit_integers(node.slice)
        if isinstance(node.ctx, ast.Store):
            node.value = call("__lenient__", node.value)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        name = syntax.last_name(node.func)
        node.func = self.visit(node.func)
        node.keywords = [self.visit(keyword) for keyword in node.keywords]
        visit = self._visit_integers if name in _WANT_INTEGERS else self.visit
        node.args = [visit(argument) for argument in node.args]
        if _wants_numbers(node.func):
            node.args = [
                a if isinstance(a, ast.Starred) else call("__scalars__", a) for a in node.args
            ]
        return node


def _wants_numbers(function: ast.expr) -> bool:
    name = syntax.last_name(function)
    return name in ("float", "int") or syntax.root_name(function) == "math"
