"""Rewrites the expressions that Python 2 or the libraries of 2016 evaluated differently."""

from __future__ import annotations

import ast
import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from grader.languages.python.loading import syntax
from grader.languages.python.loading.legacy import leaking, old_calls, old_numpy, old_python
from grader.languages.python.loading.legacy.dialect import Dialect
from grader.languages.python.loading.legacy.survey import Survey
from grader.languages.python.loading.rewriting import call

_WANT_INTEGERS = {"range", "xrange", "zeros", "ones"}
_QUICK_CALLS = {"len", "int", "float", "abs", "math.exp", "math.log", "math.sqrt", "math.pow"}
_REFUSALS = "__old_refusals__"
_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
#: A method of Python 2, one that Python 3 calls in its place, and how the second follows.
_SPECIAL_METHODS = [
    ("next", "__next__", "lambda self: self.next()"),
    ("__div__", "__truediv__", "lambda self, other: self.__div__(other)"),
    ("__cmp__", "__lt__", "lambda self, other: self.__cmp__(other) < 0"),
    ("__cmp__", "__le__", "lambda self, other: self.__cmp__(other) <= 0"),
]


def _name_of(helper: Callable[..., Any]) -> str:
    return f"__old_{helper.__name__}__"


#: The builtins that rewritten code calls.
HELPERS: dict[str, Any] = {
    _name_of(helper): helper
    for helper in (
        *(
            old_calls.extreme,
            old_calls.lenient,
            old_calls.load,
            old_calls.python2,
            old_calls.renamed,
        ),
        *(old_calls.unshadowed, old_numpy.as_tuple, old_numpy.equals, old_numpy.get_item),
        *(old_numpy.get_at_quotient, old_numpy.get_from_mode, old_numpy.integers),
        *(old_numpy.multiply, old_numpy.negate, old_numpy.power, old_numpy.scalars),
        *(old_numpy.set_item, old_numpy.Settable, old_numpy.subtract, old_python.divide),
        *(old_python.divide_in_place, old_python.listed, old_python.method, old_python.ranked),
    )
} | {_REFUSALS: (IndexError, TypeError, ValueError)}


def _through(helper: Callable[..., Any], *arguments: ast.expr, at: ast.AST) -> ast.Call:
    return call(_name_of(helper), *arguments, at=at)


def _text(value: str, at: ast.AST) -> ast.expr:
    return ast.copy_location(ast.Constant(value), at)


def _is_number(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) in (int, float)


def _is_float(node: ast.expr) -> bool:
    if isinstance(node, ast.BinOp):
        return not isinstance(node.op, ast.Mod) and any(map(_is_float, (node.left, node.right)))
    return isinstance(node, ast.Constant) and isinstance(node.value, float)


def _can_be_repeated(node: ast.AST) -> bool:
    """Whether this is a simple statement that has changed nothing if it raises."""
    if not isinstance(node, (ast.Assign, ast.AugAssign, ast.Return)):
        return False
    if isinstance(node, ast.Assign):
        target, *others = node.targets
        if others or isinstance(target, (ast.Tuple, ast.List)):
            return False
    # A lambda runs later, outside the `try`, and a test can be wrong without raising.
    excluded = (*syntax.COMPREHENSIONS, ast.Lambda, ast.IfExp, ast.Starred, ast.NamedExpr)
    return not any(
        isinstance(part, (*excluded, ast.Yield, ast.YieldFrom, ast.Await))
        or (isinstance(part, ast.Call) and ast.unparse(part.func) not in _QUICK_CALLS)
        for part in ast.walk(node)
    )


class Rewriter(ast.NodeTransformer):
    """Unless the file is surely Python 2, only what would raise today gets another meaning.

    Each visitor looks at the node as it was written, before its children are rewritten.
    """

    def __init__(self, dialect: Dialect, survey: Survey, body: list[ast.stmt]) -> None:
        self._python2 = dialect.is_python2
        self._may_be_old = not dialect.is_python3
        self._integer_division = dialect.divides_integers
        self._survey = survey
        self._body = body
        #: Whether to make the changes that matter only after an error.
        self._forgives = True

    def rewrite(self, statement: ast.stmt) -> ast.stmt:
        if self._python2:
            leaking.leak(statement, self._body)
        rewritten: ast.stmt = self.visit(statement)
        return rewritten

    def visit(self, node: ast.AST) -> Any:
        if not _can_be_repeated(node):
            return super().visit(node)
        # In an inner loop, a `try` around the whole statement costs less than a call at each index.
        first = copy.copy(self)
        first._forgives = first._may_be_old = False
        quick = ast.NodeTransformer.visit(first, copy.deepcopy(node))
        forgiving = super().visit(node)
        if ast.dump(quick) == ast.dump(forgiving):
            return quick
        refusals = ast.copy_location(ast.Name(_REFUSALS, ast.Load()), node)
        handler = ast.copy_location(ast.ExceptHandler(refusals, None, [forgiving]), node)
        return ast.copy_location(ast.Try([quick], [handler], [], []), node)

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
        helper = self._operator(node)
        formats = isinstance(node.op, ast.Mod) and self._survey.may_be_text(node.left)
        self.generic_visit(node)
        if formats and self._forgives:
            node.right = _through(old_numpy.scalars, node.right, at=node.right)
        return _through(helper, node.left, node.right, at=node) if helper else node

    def _operator(self, node: ast.BinOp) -> Callable[..., Any] | None:
        if _is_float(node):
            return None
        if isinstance(node.op, ast.Div) and self._integer_division:
            return old_python.divide
        if not self._may_be_old or _is_number(node.right):
            return None
        if isinstance(node.op, ast.Pow):
            return old_numpy.power
        if isinstance(node.op, ast.Mult) and isinstance(node.left, ast.List):
            return old_numpy.multiply
        if isinstance(node.op, ast.Sub) and not _is_number(node.left):
            is_boolean = any(map(self._survey.may_be_boolean, (node.left, node.right)))
            return old_numpy.subtract if is_boolean else None
        return None

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        is_minus = self._may_be_old and isinstance(node.op, ast.USub)
        negates_mask = is_minus and self._survey.may_be_boolean(node.operand)
        self.generic_visit(node)
        return _through(old_numpy.negate, node.operand, at=node) if negates_mask else node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        operands = [node.left, *node.comparators]
        orders = self._may_be_old and all(isinstance(op, _ORDERINGS) for op in node.ops)
        node.left, *node.comparators = (
            _through(old_python.ranked, self.visit(operand), at=operand)
            if orders and self._survey.may_be_none(operand)
            else self.visit(operand)
            for operand in operands
        )
        return node

    def visit_If(self, node: ast.If | ast.IfExp | ast.While) -> ast.AST:
        self.generic_visit(node)
        if self._may_be_old:
            node.test = self._test(node.test)
        return node

    visit_IfExp = visit_While = visit_If

    def _test(self, node: ast.expr) -> ast.expr:
        """Restores `if array == None` and `if array == []`."""
        if isinstance(node, ast.BoolOp):
            node.values = [self._test(value) for value in node.values]
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            node.operand = self._test(node.operand)
        elif isinstance(node, ast.Compare) and _asks_if_nothing(node):
            equal = _through(old_numpy.equals, node.left, *node.comparators, at=node)
            unequal = ast.copy_location(ast.UnaryOp(ast.Not(), equal), node)
            return equal if isinstance(node.ops[0], ast.Eq) else unequal
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.stmt:
        self.generic_visit(node)
        own = syntax.bindings(node.body)
        for old, new, meaning in _SPECIAL_METHODS if self._may_be_old else ():
            if old in own and new not in own and isinstance(own[old][-1], ast.FunctionDef):
                node.body.append(assignment := ast.parse(f"{new} = {meaning}").body[0])
                for part in ast.walk(assignment):
                    ast.copy_location(part, node)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.stmt:
        target, *others = node.targets
        is_shape = isinstance(target, ast.Attribute) and target.attr == "shape"
        if is_shape and self._may_be_old and _can_be_repeated(node):  # so this follows an error
            node.value = _through(old_numpy.integers, node.value, at=node)
        if others or not isinstance(target, ast.Subscript) or not self._forgives:
            self.generic_visit(node)
            return node
        # One call is quicker than a `Settable`.
        parts = self.visit(node.value), self.visit(target.value), self._index(target.slice)
        return ast.copy_location(ast.Expr(_through(old_numpy.set_item, *parts, at=node)), node)

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        divides = isinstance(node.op, ast.Div) and self._integer_division
        if not divides or _is_float(node.value):
            self.generic_visit(node)
            return node
        current = copy.deepcopy(node.target)
        current.ctx = ast.Load()
        quotient = _through(old_python.divide_in_place, current, node.value, at=node)
        return self.visit_Assign(ast.copy_location(ast.Assign([node.target], quotient), node))

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        getter = self._getter(node) if self._may_be_old else None
        node.value, node.slice = self.visit(node.value), self._index(node.slice)
        if isinstance(node.ctx, ast.Store) and self._forgives:
            node.value = _through(old_numpy.Settable, node.value, at=node)
        elif isinstance(node.ctx, ast.Load) and getter:
            return _through(getter, node.value, node.slice, at=node)
        return node

    def _getter(self, node: ast.Subscript) -> Callable[..., Any] | None:
        if self._survey.may_be_mode(node.value):
            return old_numpy.get_from_mode
        if self._survey.is_plain_index(node.slice):
            is_view = isinstance(node.value, ast.Call) and _gives_view(node.value)
            return old_numpy.get_item if is_view else None
        return old_numpy.get_at_quotient if self._is_quotient(node.slice) else old_numpy.get_item

    def _is_quotient(self, node: ast.expr) -> bool:
        """In a file that could be either, a count that `/` gave shows which was meant."""
        return self._may_be_old and not self._python2 and self._survey.may_be_quotient(node)

    def _index(self, node: ast.expr) -> ast.expr:
        is_list = self._python2 and self._survey.may_be_list(node)
        index: ast.expr = self._visit_integers(node)
        return _through(old_numpy.as_tuple, index, at=node) if is_list else index

    def visit_Call(self, node: ast.Call) -> ast.expr:
        name = syntax.last_name(node.func)
        if isinstance(node.func, ast.Name):
            name = self._survey.aliases.get(name, name)
        helper = self._caller(node, name) if self._may_be_old else None
        wants_numbers = name in ("float", "int", "long") or syntax.root_name(node.func) == "math"
        gives_view = self._python2 and _gives_view(node)
        counts = name in ("range", "xrange") and any(map(self._is_quotient, node.args))

        node.func = self._function(node.func, name)
        node.keywords = [self.visit(keyword) for keyword in node.keywords]
        visit = self._visit_integers if name in _WANT_INTEGERS else self.visit
        node.args = [visit(argument) for argument in node.args]
        if (wants_numbers or counts) and self._forgives:
            convert = old_numpy.integers if counts else old_numpy.scalars
            node.args = [
                a if isinstance(a, ast.Starred) else _through(convert, a, at=a) for a in node.args
            ]
        if helper:
            keywords, node = node.keywords, _through(helper, node.func, *node.args, at=node)
            node.keywords = keywords
        return _through(old_python.listed, node, at=node) if gives_view else node

    def _function(self, function: ast.expr, name: str) -> ast.expr:
        if self._may_be_old and isinstance(function, ast.Attribute):
            if name in old_python.METHODS or name == "sort":
                owner = self.visit(function.value)
                return _through(old_python.method, owner, _text(name, function), at=function)
        elif self._python2 and name in old_calls.SHADOWED and self._is_starred(name):
            return _through(old_calls.unshadowed, function, _text(name, function), at=function)
        visited: ast.expr = self.visit(function)
        return visited

    def _is_starred(self, name: str) -> bool:
        """Whether the name may be NumPy's, through a star import."""
        return bool(self._survey.stars) and name in np.__all__ and not self._survey.binds(name)

    def _caller(self, node: ast.Call, name: str) -> Callable[..., Any] | None:
        """The helper through which the call goes, if it needs one."""
        if any(keyword.arg in old_calls.KEYWORDS for keyword in node.keywords):
            return old_calls.renamed
        is_plain = isinstance(node.func, ast.Name) and len(node.args) > 1
        if name in ("max", "min") and is_plain and self._is_starred(name):
            return old_calls.extreme
        if name == "load":
            return old_calls.load
        if self._python2 and name in old_calls.CHANGED:
            return old_calls.python2
        if self._survey.is_from_math(node.func) and syntax.root_name(node.func) != "math":
            return old_calls.lenient  # a later import may have given the name to NumPy's function
        is_numpy = syntax.root_name(node.func) in ("np", "numpy") or self._is_starred(name)
        if is_numpy and any(map(self._survey.may_be_list, node.args)):
            return old_calls.lenient
        is_list_method = name == "append" and len(node.args) == 1
        return old_calls.lenient if name in old_calls.LENIENT and not is_list_method else None


def _gives_view(node: ast.Call) -> bool:
    is_method = isinstance(node.func, ast.Attribute) and not node.args
    return is_method and syntax.last_name(node.func) in ("keys", "values", "items")


def _asks_if_nothing(node: ast.Compare) -> bool:
    is_equality = len(node.ops) == 1 and isinstance(node.ops[0], (ast.Eq, ast.NotEq))
    return is_equality and ast.unparse(node.comparators[0]) in ("None", "[]")
