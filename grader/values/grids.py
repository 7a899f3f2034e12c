"""Laying out a table of values for the report, around the first entry that differs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from grader.result import Shown

MOST_ROWS = 10
MOST_COLUMNS = 8

Label = Callable[[int], str]


def fill(
    shown: Shown,
    shape: tuple[int, int],
    cell: Callable[[int, int], str],
    differing: Any,
    labels: tuple[Label, Label] | None = None,
) -> None:
    """Rows and columns that have no labels are numbered if some are left out."""
    differs = np.broadcast_to(False, shape) if differing is None else differing.reshape(shape)
    first = first_of(differing, shape) or (0, 0)
    rows, columns = map(_window, shape, first, (MOST_ROWS, MOST_COLUMNS))
    for i, r in enumerate(rows):
        shown.rows.append(["…" if r is None or c is None else cell(r, c) for c in columns])
        shown.marked += [
            (i, j) for j, c in enumerate(columns) if None not in (r, c) and differs[r, c]
        ]
    if labels or None in rows + columns:
        of_row, of_column = labels or (str, str)
        shown.column_labels = ["" if c is None else of_column(c) for c in columns]
        if labels or len(rows) > 1:
            shown.row_labels = ["" if r is None else of_row(r) for r in rows]


def first_of(differing: Any, shape: tuple[int, ...]) -> tuple[int, ...]:
    """The full index of the first entry that differs; empty if none does."""
    if differing is None or not differing.any():
        return ()
    return tuple(map(int, np.unravel_index(differing.argmax(), shape)))


def _window(length: int, focus: int, most: int) -> list[int | None]:
    """At most `most` places that include `focus`, with None where some are left out."""
    start = 0 if focus < most else min(focus, length - most)
    places: list[int | None] = [None] if start else []
    places += range(start, min(start + most, length))
    return places + [None] * (start + most < length)
