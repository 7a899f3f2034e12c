"""Reads a notebook that is kept as text. jupytext is slow to import, so this stands apart."""

from __future__ import annotations

import warnings

import jupytext  # type: ignore[import-untyped]


def cells_of(path: str, text: str) -> list[tuple[int, str]]:
    """Each cell of Python, with its number. None at all, if jupytext cannot read the file."""
    # Quarto marks its cells as R Markdown does, and its own reader needs another program.
    form = "Rmd" if "```{python" in text else path.rpartition(".")[2]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            notebook = jupytext.reads(text, "md:myst" if "{code-cell}" in text else form)
    except Exception:  # whatever its parsers raise
        return []
    return [
        (n, cell.source) for n, cell in enumerate(notebook.cells, 1) if cell.cell_type == "code"
    ]
