"""Tells Python 2 from Python 3, for an assignment that accepts both."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from grader.languages.python.loading import syntax
from grader.languages.python.loading.legacy.survey import Survey

#: The builtin through which a running file's `Dialect` can be found.
DIALECT = "__dialect__"

_OLD_NAMES = {"xrange", "raw_input", "unicode", "basestring", "unichr"}
_OLD_NAMES |= {"execfile", "reduce", "cmp", "file"}
_OLD_METHODS = {"iteritems", "itervalues", "iterkeys", "has_key"}
_OLD_MODULES = {"cPickle", "StringIO", "cStringIO", "urllib2"}
_OLD_ATTRIBUTES = {"maxint", "izip", "imap", "ifilter", "izip_longest"}
_LIST_METHODS = {"append", "extend", "insert", "pop", "remove", "reverse", "sort"}
_WANT_LISTS = {"array", "asarray", "argmax", "argmin", "max", "min", "mean", "sum"}
_MAYBE_OLD = re.compile(
    "|".join(
        [
            rf"\b({'|'.join([*_OLD_NAMES, *_OLD_METHODS])}) *\(",
            *_OLD_MODULES,
            *_OLD_ATTRIBUTES,
            r"\bcmp *=|(values|items)\(\)[\[.)]|print *(>>|\(.*\) *[%.+])",
            r"= *range\(|range\(.*\) *\+",
        ]
    )
)
_OLD_INTERPRETER = re.compile(r"#!.*python2")
_NEW_SYNTAX = (
    ast.JoinedStr,
    ast.MatMult,
    ast.NamedExpr,
    ast.AnnAssign,
    ast.Nonlocal,
    ast.YieldFrom,
)


class Dialect(NamedTuple):
    """A file that is neither surely Python 2 nor surely Python 3 could be either."""

    is_python2: bool
    is_python3: bool
    divides_integers: bool

    @classmethod
    def of(cls, body: list[ast.stmt], seems_python2: bool) -> Dialect:
        python3 = _needs_python3(body)
        python2 = seems_python2 and not python3
        return cls(python2, python3, python2 and not _from_future("division", body))


def parse_either(text: str, filename: str) -> tuple[ast.Module, bool]:
    """The tree, and whether the text is Python 2. If it could be either, it is Python 3."""
    try:
        tree = ast.parse(text, filename)
    except SyntaxError as error:
        try:
            return _parse_python2(text, filename), True
        except SyntaxError as old_error:
            # Python 3 stops at the first print statement, which is not the mistake.
            further = (old_error.lineno or 0) > (error.lineno or 0)
            raise (old_error if further else error) from None
    if _OLD_INTERPRETER.match(text) or (_MAYBE_OLD.search(text) and _runs_only_on_python2(tree)):
        try:
            return _parse_python2(text, filename), True
        except SyntaxError:
            pass
    return tree, False


def _parse_python2(text: str, filename: str) -> ast.Module:
    from grader.languages.python.loading.legacy.converting import TUPLE, convert

    converted = convert(text)
    tree = ast.parse(converted, filename)
    for node in list(ast.walk(tree)) if TUPLE in converted else ():
        if isinstance(node, (ast.FunctionDef, ast.Lambda)):
            _unpack_tuples(node, TUPLE)
    return tree


def _unpack_tuples(function: ast.FunctionDef | ast.Lambda, prefix: str) -> None:
    for parameter in function.args.args:
        if not re.fullmatch(f"{prefix}28[0-9a-f]+29", parameter.arg):
            continue
        names = bytes.fromhex(parameter.arg.removeprefix(prefix)).decode()
        if isinstance(function, ast.Lambda):
            text = f"[{ast.unparse(function.body)} for {names} in [{parameter.arg}]][0]"
            added: ast.AST = ast.parse(text, mode="eval").body
            function.body = added  # type: ignore[assignment]
        else:
            function.body[:0] = [added := ast.parse(f"{names} = {parameter.arg}").body[0]]
        for node in ast.walk(added):
            ast.copy_location(node, parameter)


def _runs_only_on_python2(tree: ast.Module) -> bool:
    """Code that defines `xrange` for itself, or tries one import and then another, runs on both."""
    bound = {_bound_name(node) for node in ast.walk(tree)}
    nodes = list(_unguarded(tree))
    return any(_is_python2(node, bound) for node in nodes) or _changes_a_range(tree, nodes)


def _changes_a_range(tree: ast.Module, nodes: list[ast.AST]) -> bool:
    """Whether a range is used as the list that it was."""
    survey = Survey(tree.body)
    return any(survey.is_range(changed) for node in nodes for changed in _used_as_lists(node))


def _used_as_lists(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.Call) and syntax.last_name(node.func) == "shuffle":
        # scikit-learn's function of that name makes a copy.
        return node.args[:1] if "random" in ast.unparse(node.func) else []
    if isinstance(node, ast.Attribute) and node.attr in _LIST_METHODS:
        return [node.value]
    if isinstance(node, ast.Subscript) and not isinstance(node.ctx, ast.Load):
        return [node.value]
    # An array may be added to a range, so only a sum of two lists tells.
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        is_list = isinstance(node.right, ast.List) or ast.unparse(node.right).startswith("range(")
        return [node.left] if is_list else []
    return []


def _bound_name(node: ast.AST) -> str:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return node.id
    if isinstance(node, ast.alias):
        return node.name if node.name == "pandas" else node.asname or node.name
    if isinstance(node, ast.arg):
        return node.arg
    return node.name if isinstance(node, syntax.DEFINITIONS) else ""


def _unguarded(root: ast.AST) -> Iterator[ast.AST]:
    """The nodes outside the statements that choose by the version of Python."""
    pending = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Try):
            caught = " ".join(ast.unparse(h.type) if h.type else "Exception" for h in node.handlers)
            if re.search(r"\b(Import|ModuleNotFound|Name|Attribute)Error|\bException", caught):
                continue
        if isinstance(node, ast.If) and re.search("version|PY[23]", ast.unparse(node.test)):
            continue
        yield node
        pending += ast.iter_child_nodes(node)


def _is_python2(node: ast.AST, bound: set[str]) -> bool:
    if isinstance(node, ast.Import):
        return any(alias.name in _OLD_MODULES for alias in node.names)
    if isinstance(node, ast.ImportFrom):
        is_old = any(alias.name in _OLD_ATTRIBUTES for alias in node.names)
        return node.module in _OLD_MODULES or (node.module in ("sys", "itertools") and is_old)
    if isinstance(node, ast.Call):
        name = syntax.last_name(node.func)
        if name in ("sort", "sorted"):
            return name not in bound and any(keyword.arg == "cmp" for keyword in node.keywords)
        if name in _WANT_LISTS and syntax.root_name(node.func) in ("np", "numpy"):
            return any(map(_is_view, node.args))
        if isinstance(node.func, ast.Name):
            # A star import may bring a `reduce` or a `cmp` from anywhere.
            return name in _OLD_NAMES - bound - ({"reduce", "cmp"} if "*" in bound else set())
        # `six.iteritems(d)` and a data frame's `iteritems()` ran on Python 3.
        is_own = name in bound or (name == "iteritems" and "pandas" in bound)
        return name in _OLD_METHODS and not is_own and len(node.args) == (name == "has_key")
    if isinstance(node, ast.Attribute):
        if node.attr in ("index", "sort", "count") and _is_view(node.value):
            return True
        is_old = node.attr in _OLD_ATTRIBUTES and syntax.root_name(node) in ("sys", "itertools")
        return is_old or (isinstance(node.value, ast.Call) and _is_print(node.value))
    if isinstance(node, ast.Subscript):
        return _is_view(node.value)
    return isinstance(node, ast.BinOp) and _is_print(node.left)


def _is_view(node: ast.expr) -> bool:
    is_method = isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
    return is_method and ast.unparse(node).endswith((".values()", ".items()"))


def _is_print(node: ast.expr) -> bool:
    return syntax.last_name(node.func if isinstance(node, ast.Call) else node) == "print"


def _needs_python3(body: list[ast.stmt]) -> bool:
    has_print_function = _from_future("print_function", body)
    return any(
        _is_python3(node, has_print_function) for statement in body for node in ast.walk(statement)
    )


def _is_python3(node: ast.AST, has_print_function: bool) -> bool:
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        if node.func.id == "next" and node.args and isinstance(node.args[0], ast.Call):
            return ast.unparse(node.args[0].func) in ("map", "filter", "zip")
        # The converter's own `print(x, end=' ')` and `print(x, file=f)` prove nothing.
        if node.func.id == "print" and not has_print_function:
            return any(keyword.arg in ("sep", "flush") for keyword in node.keywords)
        return node.func.id == "super" and not node.args
    if isinstance(node, ast.arguments):
        return bool(node.kwonlyargs or node.posonlyargs)
    if isinstance(node, ast.Starred):
        return isinstance(node.ctx, ast.Store)
    is_annotated = isinstance(node, ast.arg) and node.annotation is not None
    return is_annotated or isinstance(node, _NEW_SYNTAX)


def _from_future(feature: str, body: list[ast.stmt]) -> bool:
    return syntax.Imported("__future__", feature) in syntax.bindings(body).get(feature, [])
