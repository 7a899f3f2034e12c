"""Turns a file's statements into code, in the dialect that the file was written in."""

from __future__ import annotations
import __future__

import ast
import copy
import linecache
import warnings
from collections.abc import Callable
from functools import partial
from types import CodeType
from typing import Any

from grader.languages.python.loading import rewriting, syntax
from grader.languages.python.loading.faults import UNREADABLE, Unavailable
from grader.languages.python.loading.source import Source


class Compiler:
    def __init__(self, source: Source, among_python2: bool) -> None:
        """`among_python2` says that other graded files of the program are Python 2."""
        self._source = source
        # For whatever asks for a line of the code, such as the explanation of an error.
        lines = source.text.splitlines(keepends=True)
        linecache.cache[source.filename] = (len(source.text), None, lines, source.filename)
        self.builtins: dict[str, Any] = {}
        self._legacy: Callable[[ast.stmt], ast.stmt] | None = None
        if source.accepts_python2:
            from grader.languages.python.loading.legacy import Legacy

            body = [statement.node for statement in source.statements]
            legacy = Legacy(body, source.is_python2 or among_python2)
            self.builtins, self._legacy = legacy.builtins, legacy.rewrite

    def compile(self, node: ast.stmt) -> Callable[[dict[str, Any]], None]:
        """A function that runs the statement in the given globals."""
        source = self._source
        if fault := source.errors.get(node.lineno):
            raise Unavailable(fault)
        # An annotation must not cost an import, but a dataclass reads its own.
        reads_annotations = isinstance(node, ast.ClassDef) and node.decorator_list
        flags = 0 if reads_annotations else __future__.annotations.compiler_flag
        if "annotations" in source.text and self._postpones_annotations():
            flags = __future__.annotations.compiler_flag
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # such as `x is 0`
                module = ast.Module([self._rewritten(node)], [])
                flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
                code = compile(module, source.filename, "exec", flags, dont_inherit=True)
                return partial(_run, code)
        except UNREADABLE as error:  # such as `break` outside a loop, which the parser lets by
            last = node.end_lineno or node.lineno
            raise Unavailable(source.fault(error, syntax.first_line(node), last)) from None

    def _postpones_annotations(self) -> bool:
        future = syntax.Imported("__future__", "annotations")
        return any(future in s.binds.get("annotations", []) for s in self._source.statements)

    def _rewritten(self, node: ast.stmt) -> ast.stmt:
        if self._legacy or rewriting.needs_rewriting(self._source.code(node)):
            node = copy.deepcopy(node)
            rewriting.rewrite(node)
        return self._legacy(node) if self._legacy else node


def _run(code: CodeType, namespace: dict[str, Any]) -> None:
    """A statement that awaits something, as one in a notebook may, gives a coroutine."""
    if coroutine := eval(code, namespace):
        import asyncio

        asyncio.run(coroutine)
