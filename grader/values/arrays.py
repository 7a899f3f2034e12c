"""NumPy arrays. They travel as their bytes, which `packing` sees to, unless they hold objects."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from grader.result import Shown
from grader.values import forms, grids
from grader.values.failure import Failure
from grader.values.kind import Change, Part, Tolerance, ValueKind, Write, brief, mismatch
from grader.values.kinds import as_array
from grader.values.scalars import complex_parts, spelling


class Arrays(ValueKind):
    def parts(self, value: Any) -> Iterable[Any]:
        if value.dtype.names:
            return [value.shape, {field: value[field] for field in value.dtype.names}]
        return [value.shape, value.ravel().tolist()]

    def whole(self, type_name: str, parts: list[Any]) -> Any:
        shape, entries = parts
        if type(entries) is not dict:
            return objects(entries).reshape(shape) if entries else _empty(shape)
        rank = len(shape)
        if not entries or any(field.shape[:rank] != shape for field in entries.values()):
            raise ValueError("its fields do not have its shape")
        records = np.empty(shape, [(k, v.dtype, v.shape[rank:]) for k, v in entries.items()])
        for key, field in entries.items():
            records[key] = field
        return records

    def compare(
        self, actual: Any, expected: Any, name: str, tolerance: Tolerance
    ) -> Iterable[Part]:
        if expected.dtype.kind == "c":
            return complex_parts(actual, expected, name)
        if expected.dtype.kind not in "biuf" or not expected.ndim or forms.is_huge(expected):
            array = as_array(actual)
            return [(actual if array is None else _listed(array), _listed(expected), name)]
        try:
            if expected.size == max(expected.shape) and expected.ndim < 3:
                numbers = forms.vector(actual, name, size=expected.size).reshape(expected.shape)
            else:
                numbers = forms.matrix(actual, name, shape=expected.shape)
        except Failure as failure:
            failure.problem.expected = expected
            raise
        require_close(numbers, expected, name, tolerance, expected.itemsize)
        return ()

    def show(self, name: str, value: Any, differing: Any) -> Shown:
        """Of more than two axes, the last two are shown, where they first differ."""
        shown = Shown(name, shape=str(value.shape))
        if not value.size or value.dtype.names:
            shown.text = brief.repr(value)
            return shown
        first = grids.first_of(differing, value.shape)
        outer = (first or (0,) * value.ndim)[:-2]
        if first and value.size > 1:
            shown.place = str(list(first))
        if outer:
            shown.text = f"[{', '.join(map(str, outer))}, :, :]"
        table = np.atleast_2d(value[outer] if outer else value)
        marks = differing.reshape(value.shape)[outer] if first else None
        grids.fill(shown, table.shape, lambda r, c: spelling(table[r, c]), marks)
        return shown

    def literal(self, value: Any, write: Write) -> str:
        if not value.size:
            return f"np.empty({value.shape}, {str(value.dtype)!r})"
        entries = write(value.astype(str).tolist() if value.dtype.kind == "M" else value.tolist())
        if value.dtype.kind in "bU" or value.dtype in (np.float64, np.int64):
            return f"np.array({entries})"
        dtype = value.dtype.descr if value.dtype.names else str(value.dtype)
        return f"np.array({entries}, dtype={dtype!r})"

    def as_array(self, value: Any) -> Any:
        return value

    def renumbered(self, value: Any, change: Change) -> Any:
        is_numeric = value.dtype.kind in "biuf" and value.size
        return np.asarray(change(value)).astype(value.dtype) if is_numeric else None


def require_close(
    numbers: Any, expected: Any, name: str, tolerance: Tolerance, itemsize: int
) -> None:
    """`itemsize` is that of the floats that the values were computed in."""
    is_integer, right = expected.dtype.kind != "f", expected.astype(float, copy=False)
    within = np.asarray(tolerance.within(numbers, right, is_integer))
    if not (is_integer or within.all()):
        tolerance = tolerance.for_precision(right, itemsize)
        within = np.asarray(tolerance.within(numbers, right))
    if not within.all():
        raise mismatch(name, numbers, expected, tolerance.describe(is_integer), ~within)


def objects(entries: list[Any]) -> Any:
    """A flat array of these, whatever they are."""
    return np.fromiter(entries, object, len(entries))


def _empty(shape: tuple[int, ...]) -> Any:
    if np.prod([float(length or 1) for length in shape]) > 1e6:  # it would be costly to print
        raise ValueError("too large")
    return objects([]).reshape(shape)


def _listed(array: Any) -> Any:
    """`tolist` would turn the finer dates into integers."""
    if array.dtype.kind in "Mm":
        return [_listed(row) for row in array] if array.ndim else array[()]
    return array.tolist()
