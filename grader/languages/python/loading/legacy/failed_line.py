"""The program's own line at which an error arose, for errors whose text does not tell enough."""

from __future__ import annotations

import ast
import linecache
import re
import sys
import textwrap
import traceback
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from types import FrameType
from typing import NamedTuple

import numpy as np

from grader.languages.python.loading import syntax
from grader.languages.python.loading.legacy import removed
from grader.languages.python.loading.legacy.dialect import DIALECT, Dialect, parse_either

# How far a statement is taken to reach above and below the line.
_REACH = 5
_TAKE_NUMBERS = {"float", "int", "long", "complex", "round"}


class FailedLine(NamedTuple):
    frame: FrameType
    number: int
    #: The library's function that the line was in, if it is written in Python.
    callee: str

    @classmethod
    def of(cls, error: BaseException) -> FailedLine | None:
        callee = ""
        for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
            if not _is_library(frame):
                return cls(frame, number, callee)
            # SciPy and scikit-learn check the arguments in a wrapper of the function.
            wrapped = frame.f_locals.get("func", frame.f_locals.get("hypotest_fun_in"))
            callee = getattr(wrapped, "__name__", frame.f_code.co_name)
        return None

    @property
    def dialect(self) -> Dialect | None:
        """None unless the assignment accepts Python 2."""
        with suppress(KeyError):
            found: Dialect = self.frame.f_builtins[DIALECT]
            return found
        return None

    def calls(self, *names: str) -> list[ast.Call]:
        found = (node for node in self._nodes() if isinstance(node, ast.Call))
        return [node for node in found if syntax.last_name(node.func) in names]

    def indexes_result_of(self, function: str) -> bool:
        """Whether the line indexes a call of the function, or a name that was set from one."""
        assignment = rf"(?m)^([\w, \t]+)=.*\b{function}\("
        names = {function, *re.findall(r"\w+", " ".join(re.findall(assignment, self.file_text())))}
        return any(
            isinstance(node, ast.Subscript) and _origin(node) in names for node in self._nodes()
        )

    def sizes_of_arrays_used_as_numbers(self) -> set[int]:
        """The values are gone by now, so their expressions are evaluated again."""
        sizes = set()
        for node in self._nodes():
            for expression in self._numbers_in(node):
                value = self._evaluated(expression)
                for part in value if isinstance(value, (list, tuple)) else [value]:
                    if isinstance(part, np.ndarray) and part.ndim:
                        sizes.add(part.size)
        return sizes

    def _numbers_in(self, node: ast.AST) -> list[ast.expr]:
        """The expressions from which this node wants numbers."""
        if isinstance(node, ast.Call):
            name = syntax.last_name(node.func)
            is_math = isinstance(node.func, (ast.Name, ast.Attribute)) and (
                getattr(self._evaluated(node.func), "__module__", "") == "math"
            )
            return node.args if name in _TAKE_NUMBERS or is_math else []
        if isinstance(node, ast.BinOp) and isinstance(node.left, ast.Constant):
            return [node.right] if isinstance(node.left.value, str) else []
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Subscript):
            is_entry = isinstance(self._evaluated(node.targets[0]), np.generic)
            return [node.value] if is_entry else []
        if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Subscript):
            return [node.value] if isinstance(self._evaluated(node.target), np.generic) else []
        return []

    def _evaluated(self, expression: ast.expr) -> object:
        with suppress(Exception):
            return eval(ast.unparse(expression), {**self.frame.f_globals, **self.frame.f_locals})
        return None

    def file_text(self) -> str:
        """The whole file, which the loader has put in `linecache`."""
        return "".join(linecache.getlines(self.frame.f_code.co_filename))

    def _nodes(self) -> Iterator[ast.AST]:
        """The nodes of the fewest lines around this one that parse. The whole file may not."""
        lines = self.file_text().split("\n")
        for above, below in sorted(product(range(_REACH), repeat=2), key=sum):
            window = lines[max(self.number - 1 - above, 0) : self.number + below]
            text = textwrap.dedent("\n".join(window))
            text = re.sub(r"^elif\b", "if", text)
            for ending in ("", "\n pass"):
                with suppress(SyntaxError, ValueError):
                    text += ending
                    return ast.walk(parse_either(text, "")[0] if self.dialect else ast.parse(text))
        return iter(())


def _is_library(frame: FrameType) -> bool:
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    return package in (*removed.LIBRARIES, "grader") or package in sys.stdlib_module_names


def _origin(node: ast.expr) -> str:
    """`f` for `m.f(x).a[0]`, and `v` for `v.a[0]`."""
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return syntax.last_name(node.func if isinstance(node, ast.Call) else node)
