"""Runs code that was written for Python 2.7 and its libraries, where an assignment accepts it."""

from __future__ import annotations

import ast
from typing import Any

import numpy as np

from grader.languages.python.loading.legacy import libraries, old_python, semantics
from grader.languages.python.loading.legacy.dialect import DIALECT, Dialect
from grader.languages.python.loading.legacy.dialect import parse_either as parse_either
from grader.languages.python.loading.legacy.survey import Survey


def restore_libraries() -> None:
    """Give the libraries of this process what they have lost since. Called once, before loading."""
    libraries.restore()


class Legacy:
    """How one file is run."""

    def __init__(self, body: list[ast.stmt], seems_python2: bool) -> None:
        """`seems_python2` says that this file, or another graded one, runs only on Python 2."""
        dialect, survey = Dialect.of(body, seems_python2), Survey(body)
        self.builtins: dict[str, Any] = semantics.HELPERS | old_python.LOST | {DIALECT: dialect}
        if not dialect.is_python3:
            self.builtins |= old_python.PYTHON2 if dialect.is_python2 else old_python.EITHER
        # As builtins, the names that a star import has lost hide none of the file's own.
        for module in survey.stars:
            self.builtins |= libraries.starred(module)
        if dialect.is_python2 and "scipy" in survey.stars:
            self.builtins |= {"sum": np.sum, "any": np.any, "all": np.all}
        self._rewriter = semantics.Rewriter(dialect, survey, body)

    def rewrite(self, statement: ast.stmt) -> ast.stmt:
        """It may change the statement in place, and keeps its line numbers."""
        return self._rewriter.rewrite(statement)
