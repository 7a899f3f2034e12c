"""Takes code out of what a notebook wraps it in, so that its definitions can be found."""

from __future__ import annotations

import ast
import re
from contextlib import suppress

from grader.languages.python.loading import syntax
from grader.languages.python.loading.cells import CELL_MAGIC, CodeCell, written_file
from grader.languages.python.loading.shell import KEEP_OUTPUT

_PYTHON_CELLS = {"time", "timeit", "capture", "prun", "python", "python3"}
_SCRIPT = re.compile(r"(?:-\S+ +)*(?:\S*/)?(\w+)(?:\.py|\.ipynb)?\b")


def without_cell_magic(cell: CodeCell) -> str:
    """The cell as plain code, on the same lines."""
    magic = CELL_MAGIC.match(cell.text)
    if magic is None:
        return cell.text
    body = cell.text[magic.end() :]
    if magic[2] in _PYTHON_CELLS:
        return magic[1] + body
    if written := written_file(cell):
        path, mode, content = written[0], "a" if written[1] else "w", body[1:] + "\n"
        return f"{magic[1]}with open({path!r}, {mode!r}) as __file: __file.write({content!r})"
    return f"{magic[1]}get_ipython().run_cell_magic({magic[2]!r}, {magic[3].strip()!r})"


def unwrapped(body: list[ast.stmt], text: str) -> list[ast.stmt]:
    """`text` is that of the statements."""
    if "get_ipython" in text:
        body = _LineMagics().visit(ast.Module(body, [])).body
    if "marimo" in text:
        body = [inner for node in body for inner in _marimo_cell(node)]
    return body


def keeping_output(body: list[ast.stmt], count: int) -> list[ast.stmt]:
    """The cell's statements, with the value of the last kept in `_`, `_COUNT` and `Out`."""
    match body:
        case [*first, ast.Expr(value=value) as last]:
            [kept] = ast.parse(f"_ = _{count} = {KEEP_OUTPUT}(0, {count})").body
            for part in ast.walk(kept):
                ast.copy_location(part, last)
            assert isinstance(kept, ast.Assign) and isinstance(kept.value, ast.Call)
            kept.value.args[0] = value
            return [*first, kept]
    return body


class _LineMagics(ast.NodeTransformer):
    """Puts Python in place of the line magics that run some."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        return _magic_code(node.value) or self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match _magic_code(node):
            case [ast.Expr(value=value)]:
                return value
        return self.generic_visit(node)


def _magic_code(call: ast.expr) -> list[ast.stmt]:
    match call:
        case ast.Call(func=ast.Attribute(attr="run_line_magic" | "magic"), args=arguments):
            words = [each.value for each in arguments if isinstance(each, ast.Constant)]
            name, _, line = " ".join(map(str, words)).lstrip("%").partition(" ")
        case _:
            return []
    code = {"time": line.strip(), "pylab": "from pylab import *; import numpy, matplotlib"}
    if name == "run" and (script := _SCRIPT.match(line.strip("'\" "))):
        code["run"] = f"from {script[1]} import *"
    with suppress(SyntaxError):
        body = ast.parse(code.get(name, "")).body
        for part in (part for statement in body for part in ast.walk(statement)):
            ast.copy_location(part, call)
        return body
    return []


def _marimo_cell(node: ast.stmt) -> list[ast.stmt]:
    """marimo keeps each cell in a function, whose variables are the notebook's globals."""
    match node:
        case ast.Import(names=[ast.alias(name="marimo", asname=None)]):
            return []
        case ast.Assign(value=ast.Call(func=func)) if syntax.root_name(func) == "marimo":
            return []
        case ast.With(items=[item]) if _on_app(item.context_expr) == "setup":
            return node.body
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() if node.decorator_list:
            if _on_app(node.decorator_list[0]) == "cell":
                return [inner for inner in node.body if not isinstance(inner, ast.Return)]
            if _on_app(node.decorator_list[0]):
                node.decorator_list = node.decorator_list[1:]
    return [node]


def _on_app(node: ast.expr) -> str:
    """`cell` for `app.cell` and for `app.cell(...)`."""
    node = node.func if isinstance(node, ast.Call) else node
    return syntax.last_name(node) if syntax.root_name(node) == "app" else ""
