"""SciPy's sparse matrices and arrays. Their format does not count, nor do stored zeros."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from msgspec import convert
from scipy import sparse

from grader.result import Shown
from grader.values import forms, grids
from grader.values.kind import Change, Part, Tolerance, ValueKind, Write, mismatch, misshapen
from grader.values.kinds import listed_as
from grader.values.scalars import spelling

MOST_DENSE = 1 << 22  # entries, where a form asks for an array
_BYTES = {"coo": 0, "csr": 8, "csc": 8, "bsr": 8, "dia": 8, "dok": 200, "lil": 200}


class SparseMatrices(ValueKind):
    def parts(self, value: Any) -> Iterable[Any]:
        entries = value.tocoo()
        return [value.format, value.shape, entries.data, *entries.coords]

    def cost(self, parts: list[Any]) -> int:
        layout, shape, data, *coordinates = parts
        lengths = convert(shape, list[int])
        diagonals = len(np.unique(np.subtract(*coordinates))) if layout == "dia" else 0
        size = _BYTES[layout] * (sum(lengths) + len(data)) + 16 * diagonals * max(lengths)
        return 4096 + abs(size)

    def whole(self, type_name: str, parts: list[Any]) -> Any:
        layout, shape, data, *coordinates = parts
        if data.dtype.kind not in "biufc" or any(c.dtype.kind != "i" for c in coordinates):
            raise ValueError("not a sparse matrix")
        make: Any = sparse.coo_matrix if type_name == "scipy.spmatrix" else sparse.coo_array
        return make((data, tuple(coordinates)), shape=shape).asformat(layout)

    def compare(
        self, actual: Any, expected: Any, name: str, tolerance: Tolerance
    ) -> Iterable[Part]:
        if not listed_as(type(actual)).startswith("scipy."):
            complaint = f"should be a sparse matrix, but is {forms.describe(actual)}"
            raise misshapen(name, actual, expected, complaint)
        if actual.shape != expected.shape:
            complaint = f"should have shape {expected.shape}, but has shape {actual.shape}"
            raise misshapen(name, actual, expected, complaint)
        (our_places, ours), (their_places, theirs) = _entries(actual), _entries(expected)
        places = np.union1d(our_places, their_places)
        both = np.zeros((2, len(places)), np.result_type(ours, theirs, float))
        both[0, np.searchsorted(places, our_places)] = ours
        both[1, np.searchsorted(places, their_places)] = theirs
        within = tolerance.within(both[0], both[1], theirs.dtype.kind in "biu")
        if not within.all():
            failure = mismatch(name, actual, expected, differing=places[~within])
            failure.problem.tolerance = tolerance.describe(theirs.dtype.kind in "biu")
            raise failure
        return ()

    def show(self, name: str, value: Any, differing: Any) -> Shown:
        """Its stored entries, or those that differ, whose flat positions are `differing`."""
        shown = Shown(name, shape=f"sparse {value.shape}")
        stored, numbers = _entries(value)
        places = (stored if differing is None else differing)[: grids.MOST_ROWS]
        by_place = dict(zip(stored[(kept := np.isin(stored, places))], numbers[kept], strict=True))
        shown.rows = [[spelling(by_place.get(place, 0))] for place in places]
        shown.row_labels = [str(list(map(int, np.unravel_index(p, value.shape)))) for p in places]
        if differing is not None:
            shown.marked, shown.place = [(r, 0) for r in range(len(places))], shown.row_labels[0]
        shown.text = "some of its entries" if shown.rows else "All of its entries are zero."
        return shown

    def literal(self, value: Any, write: Write) -> str:
        entries, family = value.tocoo(), "matrix" if isinstance(value, sparse.spmatrix) else "array"
        arguments = write((entries.data, tuple(each.tolist() for each in entries.coords)))
        return f"sparse.coo_{family}({arguments}, shape={value.shape}).to{value.format}()"

    def as_array(self, value: Any) -> Any:
        return value.toarray() if np.prod(value.shape, dtype=float) <= MOST_DENSE else None

    def renumbered(self, value: Any, change: Change) -> Any:
        entries = value.tocoo(copy=True)
        if not entries.nnz:
            return None
        entries.data = np.asarray(change(entries.data)).astype(entries.dtype)
        return entries.asformat(value.format)


def _entries(matrix: Any) -> tuple[Any, Any]:
    """The flat positions of its stored entries, and their values."""
    entries = matrix.tocoo(copy=True)
    entries.sum_duplicates()
    if np.prod(matrix.shape, dtype=float) >= 2**62:  # only a forged one is this large
        return np.empty(0, int), np.empty(0)
    return np.ravel_multi_index(entries.coords, matrix.shape), entries.data
