"""The small changes made to a statement before it is compiled. None moves a line."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterable
from typing import Any

from grader.languages.python.loading import syntax

LOCATE = "__locate__"
_READERS = ("load", "loadmat", "loadtxt", "genfromtxt", "read_csv", "read_table", "imread", "open")
_WORTH_REWRITING = re.compile(rf"(?:{'|'.join(_READERS)}) *\(|import *\*")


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
        elif isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
            # Its names are fetched when they are used. Here it only has to succeed or fail.
            node.names[0].name, node.names[0].asname = "__name__", "__star__"


def _reads_file(node: ast.Call) -> bool:
    name = syntax.last_name(node.func)
    if name not in _READERS or not node.args or isinstance(node.args[0], ast.Starred):
        return False
    modes = [*node.args[1:2], *(k.value for k in node.keywords if k.arg == "mode")]
    return name != "open" or all(isinstance(m, ast.Constant) and "r" in str(m.value) for m in modes)


def locate(path: Any, own_files: Iterable[str]) -> Any:
    """For a path that leads nowhere, the data file of the same name, if there is one."""
    if not isinstance(path, (str, os.PathLike)) or os.access(path, os.R_OK):
        return path
    name = str(os.fspath(path)).replace("\\", "/").rpartition("/")[2]
    own = (file for file in own_files if file.rpartition("/")[2].lower() == name.lower())
    places = [name, f"data/{name}", *own, f"{name}.mat"]  # `loadmat` supplies the extension
    return next((place for place in places if os.path.isfile(place)), path)
