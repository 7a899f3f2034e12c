"""The text of source files and notebooks."""

from __future__ import annotations

import codecs

import msgspec


class Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""

    @property
    def text(self) -> str:
        return _plain_newlines("".join(self.source))


class Notebook(msgspec.Struct):
    """A notebook without its outputs, which the decoder skips."""

    cells: list[Cell]


def decode(content: bytes) -> str:
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return _plain_newlines(content.decode("utf-16" if wide else "utf-8-sig", "replace"))


def read_notebook(content: bytes) -> Notebook | None:
    """None if it is not a whole notebook of format 4."""
    try:
        return msgspec.json.decode(decode(content), type=Notebook)
    except (msgspec.DecodeError, RecursionError):
        return None


def code_of(path: str, content: bytes) -> str:
    """A file's text, or the text of a notebook's code cells."""
    notebook = read_notebook(content) if path.endswith(".ipynb") else None
    if notebook is None:
        return decode(content)
    return "\n".join(cell.text for cell in notebook.cells if cell.cell_type == "code")


def _plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
