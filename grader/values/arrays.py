"""NumPy arrays. They travel as their bytes, which `packing` sees to."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from grader.result import Shown
from grader.values import forms
from grader.values.failure import Failure
from grader.values.kind import Part, Tolerance, ValueKind, brief, mismatch
from grader.values.scalars import complex_parts, spelling

MOST_ROWS = 10
MOST_COLUMNS = 8


class Arrays(ValueKind):
    types = (np.ndarray,)

    def compare(
        self, actual: Any, expected: Any, name: str, tolerance: Tolerance
    ) -> Iterable[Part]:
        if expected.dtype.kind == "c":
            return complex_parts(actual, expected, name)
        if expected.dtype.kind not in "biuf" or not expected.ndim or forms.is_huge(expected):
            return [
                (actual.tolist() if type(actual) is np.ndarray else actual, expected.tolist(), name)
            ]
        try:
            if expected.size == max(expected.shape):
                numbers = forms.vector(actual, name, size=expected.size).reshape(expected.shape)
            else:
                numbers = forms.matrix(actual, name, shape=expected.shape)
        except Failure as failure:
            failure.problem.expected = expected
            raise
        is_integer = expected.dtype.kind != "f"
        within = tolerance.within(numbers, expected.astype(float, copy=False), is_integer)
        if not within.all():
            raise mismatch(name, numbers, expected, tolerance.describe(is_integer), ~within)
        return ()

    def show(self, name: str, value: Any, differing: Any) -> Shown:
        """A table for a vector or a matrix, cut down to the part where it first differs."""
        shown = Shown(name, shape=str(value.shape))
        if not value.size or value.ndim > 2 or value.dtype.kind not in "biuf":
            shown.text = brief.repr(value)
            return shown
        table = np.atleast_2d(value)
        differs = (
            np.zeros(table.shape, bool) if differing is None else differing.reshape(table.shape)
        )
        first_row, first_column = np.unravel_index(differs.argmax(), table.shape)
        columns = _window(table.shape[1], int(first_column), MOST_COLUMNS)
        for i, r in enumerate(_window(len(table), int(first_row), MOST_ROWS)):
            shown.rows.append(["…" if None in (r, c) else spelling(table[r, c]) for c in columns])
            shown.marked += [
                (i, j) for j, c in enumerate(columns) if None not in (r, c) and differs[r, c]
            ]
        return shown


def _window(length: int, focus: int, most: int) -> list[int | None]:
    """At most `most` places that include `focus`, with None where some are left out."""
    start = 0 if focus < most else min(focus, length - most)
    places: list[int | None] = [None] if start else []
    places += range(start, min(start + most, length))
    return places + [None] * (start + most < length)
