"""Tells Python 2 from Python 3, for an assignment that accepts both."""

from __future__ import annotations

import ast
import re

from grader.languages.python.loading import syntax

_OLD_NAMES = {"xrange", "raw_input", "unicode", "basestring"}
_OLD_METHODS = {"iteritems", "itervalues", "iterkeys", "has_key"}
_MAYBE_OLD = re.compile("|".join([*_OLD_NAMES, *_OLD_METHODS, "cPickle", r"print *(>>|\(.*\) *%)"]))
_NEW_SYNTAX = (ast.JoinedStr, ast.MatMult, ast.NamedExpr, ast.AnnAssign, ast.Nonlocal)


def parse_either(text: str, filename: str) -> tuple[ast.Module, bool]:
    """The tree, and whether the text is Python 2. If it could be either, it is Python 3."""
    try:
        tree = ast.parse(text, filename)
    except SyntaxError as error:
        from grader.languages.python.loading.legacy.converting import convert

        try:
            return ast.parse(convert(text), filename), True
        except SyntaxError as old_error:
            # Python 3 stops at the first print statement, which is not the mistake.
            further = (old_error.lineno or 0) > (error.lineno or 0)
            raise (old_error if further else error) from None
    if not (_MAYBE_OLD.search(text) and _runs_only_on_python2(tree)):
        return tree, False
    from grader.languages.python.loading.legacy.converting import convert

    try:
        return ast.parse(convert(text), filename), True
    except SyntaxError:
        return tree, False


def _runs_only_on_python2(tree: ast.Module) -> bool:
    """Code that defines `xrange` for itself, or tries one import and then another, runs on both."""
    names = _OLD_NAMES - syntax.bindings(tree.body).keys()
    imports = [node for node in tree.body if isinstance(node, ast.Import)]
    return any(alias.name == "cPickle" for node in imports for alias in node.names) or any(
        (isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in names)
        or (isinstance(node, ast.Attribute) and node.attr in _OLD_METHODS)
        or (isinstance(node, ast.BinOp) and _is_print(node.left))
        for node in ast.walk(tree)
    )


def _is_print(node: ast.expr) -> bool:
    return syntax.last_name(node.func if isinstance(node, ast.Call) else node) == "print"


def needs_python3(body: list[ast.stmt]) -> bool:
    return any(
        isinstance(node, _NEW_SYNTAX) or (isinstance(node, ast.arg) and node.annotation is not None)
        for statement in body
        for node in ast.walk(statement)
    )


def asks_for_true_division(body: list[ast.stmt]) -> bool:
    return syntax.Imported("__future__", "division") in syntax.bindings(body).get("division", [])
