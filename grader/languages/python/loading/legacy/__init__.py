"""Runs code that was written for Python 2.7 and its libraries, where an assignment accepts it."""

from __future__ import annotations

import ast
from typing import Any

from grader.languages.python.loading.legacy import dialect, old_numpy, semantics
from grader.languages.python.loading.legacy.dialect import parse_either as parse_either


def restore_libraries() -> None:
    """Give the libraries of this process what they have lost since. Called once, before loading."""
    old_numpy.restore()


class Legacy:
    """How one file is run."""

    def __init__(self, body: list[ast.stmt], seems_python2: bool) -> None:
        """`seems_python2` says that this file, or another graded one, runs only on Python 2."""
        python3 = dialect.needs_python3(body)
        python2 = seems_python2 and not python3
        self.builtins: dict[str, Any] = semantics.builtins(python2, python3)
        self._rewriter = semantics.Rewriter(python2 and not dialect.asks_for_true_division(body))

    def rewrite(self, statement: ast.stmt) -> ast.stmt:
        """It may change the statement in place, and keeps its line numbers."""
        rewritten: ast.stmt = self._rewriter.visit(statement)
        return rewritten
