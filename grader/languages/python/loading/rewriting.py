"""The small changes made to a statement before it is compiled. None moves a line."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterable
from typing import Any

from grader.languages.python.loading import syntax

LOCATE = "__locate__"
_READERS = r"load|loadmat|loadtxt|genfromtxt|fromfile|read_\w+|imread|open|ZipFile"
_WORTH_REWRITING = re.compile(rf"(?:{_READERS}) *\(")


def call(function: str, *arguments: ast.expr, at: ast.AST | None = None) -> ast.Call:
    place = at or arguments[0]
    name = ast.copy_location(ast.Name(function, ast.Load()), place)
    return ast.copy_location(ast.Call(name, list(arguments), []), place)


def needs_rewriting(code: str) -> bool:
    return bool(_WORTH_REWRITING.search(code))


def rewrite(statement: ast.stmt) -> None:
    for node in ast.walk(statement):
        if isinstance(node, ast.Call) and _reads_file(node):
            node.args[0] = call(LOCATE, node.args[0])


def _reads_file(node: ast.Call) -> bool:
    name = syntax.last_name(node.func)
    if not (re.fullmatch(_READERS, name) and node.args) or isinstance(node.args[0], ast.Starred):
        return False
    modes = [*node.args[1:2], *(k.value for k in node.keywords if k.arg == "mode")]
    reads = (isinstance(mode, ast.Constant) and "r" in str(mode.value) for mode in modes)
    return name not in ("open", "ZipFile") or all(reads)


def locate(path: Any, own_files: Iterable[str]) -> Any:
    """For a path that leads nowhere, the data file of the same name, if there is one."""
    if not isinstance(path, (str, os.PathLike)) or "\0" in str(path) or os.access(path, os.R_OK):
        return path
    name = str(os.fspath(path)).replace("\\", "/").rpartition("/")[2]
    own = (file for file in own_files if file.rpartition("/")[2].lower() == name.lower())
    places = [name, f"data/{name}", *own, f"{name}.mat"]  # `loadmat` supplies the extension
    return next((place for place in places if os.path.isfile(place)), path)
