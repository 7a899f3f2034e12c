"""Cuts a notebook, a text notebook or a script that was exported from one into its code cells."""

from __future__ import annotations

import ast
import re
from contextlib import suppress
from typing import NamedTuple

from grader.intake.text import TEXT_NOTEBOOKS, decode, read_notebook

CELL_MAGIC = re.compile(r"\A(\s*)%%(\w+)(.*)")
# A cell with a cell magic, as nbconvert exports it, and as Colab does.
_QUOTED = r"get_ipython\(\)\.run_cell_magic\((?P<arguments>.*)\)[ \t]*$"
_COMMENTED = r"(?P<comments># %%[a-zA-Z].*(?:\n#(?: .*)?$)*)"
_EXPORTED_CELL = re.compile(rf"^(?:{_QUOTED}|{_COMMENTED})", re.M)
_COLAB = "# Commented out IPython magic"
# Of the magics that an exporter comments out, only these bear on the values.
_HIDDEN_CODE = re.compile(r"(?m)^([ \t]*)# (?=%(?:%[a-z]|time |run |pylab))")
_JUPYTEXT = re.compile(r"(?m)^# +(?:jupytext|kernelspec):")


class CodeCell(NamedTuple):
    """Its lines are shown by its `number` in a notebook, or else from `line` of the file."""

    text: str
    number: int | None = None
    line: int = 1
    is_folded: bool = False  # the file has all of it on that one line
    runs: int = 0  # how many cells had been run, with this one, when the notebook was saved


def code_cells(path: str, content: bytes) -> list[CodeCell]:
    if path.endswith(".ipynb") and (notebook := read_notebook(content)):
        numbered = enumerate(notebook.cells, 1)
        return [
            CodeCell(cell.text, n, runs=cell.runs)
            for n, cell in numbered
            if cell.cell_type == "code"
        ]
    text = decode(content)
    if path.endswith(TEXT_NOTEBOOKS) or (_JUPYTEXT.search(text) and _HIDDEN_CODE.search(text)):
        from grader.languages.python.loading.text_notebooks import cells_of

        return [CodeCell(source, number) for number, source in cells_of(path, text)]
    return _script_cells(text) if _COLAB in text or "run_cell_magic" in text else [CodeCell(text)]


def _script_cells(text: str) -> list[CodeCell]:
    cells, done, line = [], 0, 1
    for found in _EXPORTED_CELL.finditer(text):
        if found["comments"] and _COLAB in text:
            body = re.sub(r"(?m)^# ?", "", found["comments"])
        elif not (body := _unquoted(found["arguments"] or "")):
            continue
        cells.append(CodeCell(text[done : found.start()], line=line))
        line += cells[-1].text.count("\n")
        cells.append(CodeCell(body, line=line, is_folded=not found["comments"]))
        line, done = line + found[0].count("\n"), found.end()
    cells.append(CodeCell(text[done:], line=line))
    if _COLAB in text:
        return [cell._replace(text=_HIDDEN_CODE.sub(r"\1", cell.text)) for cell in cells]
    return cells


def _unquoted(arguments: str) -> str:
    with suppress(SyntaxError, ValueError, TypeError):
        name, line, body = ast.literal_eval(arguments)
        return f"%%{name} {line}\n{body}"
    return ""


def written_file(cell: CodeCell) -> tuple[str, bool] | None:
    """The path that a `%%writefile` cell writes to, and whether it appends."""
    magic = CELL_MAGIC.match(cell.text)
    if not (magic and magic[2] in ("writefile", "file")):
        return None
    words = magic[3].split()
    path = " ".join(word for word in words if word not in ("-a", "--append")).strip("'\"")
    return path, len(path.split()) < len(words)
