"""The text of source files and notebooks."""

from __future__ import annotations

import codecs
import re
from typing import Any, Literal

import msgspec

from grader.intake import limits

#: The extensions of notebooks that are kept as Markdown.
TEXT_NOTEBOOKS = (".md", ".Rmd", ".qmd")
_WIDE = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# Jupyter writes these in outputs, though JSON has none. No string can end a line without a quote.
_NOT_FINITE = re.compile(rb"(?:NaN|Infinity)(?=,?\r?\n)")
_OLD_FORMAT = re.compile(rb'(?<!\\)"nbformat": *[23]\b')
_RUNNABLE = re.compile(r"^(?:```\{(?:python|code-cell)| {0,2}(?:jupytext|kernelspec):)", re.M)


class Cell(msgspec.Struct):
    cell_type: Literal["code", "markdown", "raw"]
    source: str | list[str] = ""
    execution_count: Any = None

    @property
    def runs(self) -> int:
        return max(self.execution_count, 0) if type(self.execution_count) is int else 0

    @property
    def text(self) -> str:
        return _plain_newlines("".join(self.source))


class Notebook(msgspec.Struct):
    cells: list[Cell]

    @property
    def has_prose(self) -> bool:
        """Headings do not count."""
        texts = (cell.text for cell in self.cells if cell.cell_type != "code")
        return any(re.search(r"(?m)^[ \t]*[^#\s]", text) for text in texts)


class _UnreadCell(msgspec.Struct):
    cell_type: msgspec.Raw
    source: msgspec.Raw = msgspec.Raw(b'""')
    execution_count: msgspec.Raw = msgspec.Raw(b"0")


class _UnreadNotebook(msgspec.Struct):
    cells: list[_UnreadCell]


def decode(content: bytes) -> str:
    encoding = "utf-16" if content.startswith(_WIDE) else "utf-8-sig"
    return _plain_newlines(content.decode(encoding, "replace"))


def without_outputs(content: bytes) -> bytes:
    """A notebook's cells alone, cut out in little memory. Empty if it is not a notebook."""
    if content.startswith(_WIDE):
        content = decode(content).encode()
    content = _NOT_FINITE.sub(b"0", content.removeprefix(codecs.BOM_UTF8))
    if len(content) <= limits.OLD_NOTEBOOK_BYTES and _OLD_FORMAT.search(content):
        content = _upgraded(content)
    try:
        return msgspec.json.encode(msgspec.json.decode(content, type=_UnreadNotebook))
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return b""


def _upgraded(content: bytes) -> bytes:
    import nbformat  # slow to import

    library: Any = nbformat
    try:
        old = library.reader.reads(decode(content))
        return msgspec.json.encode(library.convert(old, 4))
    except Exception:  # whatever it raises for a damaged notebook
        return b""


def is_text_notebook(path: str, text: str) -> bool:
    """Unlike a write-up that quotes code, it has jupytext's header or cells that are run."""
    return path.endswith(TEXT_NOTEBOOKS) and bool(_RUNNABLE.search(text))


def read_notebook(content: bytes) -> Notebook | None:
    """None if it is not a whole notebook of format 4."""
    try:
        return msgspec.json.decode(decode(content), type=Notebook)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None


def code_of(path: str, content: bytes) -> str:
    """A file's text, or the text of a notebook's code cells."""
    notebook = read_notebook(content) if path.endswith(".ipynb") else None
    if notebook is None:
        return decode(content)
    return "\n".join(cell.text for cell in notebook.cells if cell.cell_type == "code")


def _plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
