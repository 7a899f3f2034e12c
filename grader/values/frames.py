"""pandas's DataFrames and Series, which are compared by their labels."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from grader.result import Shown
from grader.values import forms, grids
from grader.values.columns import as_series, cells_literal, cost_of, decoded, encoded
from grader.values.compare import difference
from grader.values.failure import Failure, Problem, allowing
from grader.values.kind import Change, Part, Tolerance, ValueKind, Write, brief, doubt, misshapen
from grader.values.scalars import spelling

_MOST_LETTERS = 40  # of a cell in the report


class Frames(ValueKind):
    def parts(self, value: Any) -> Iterable[Any]:
        names = value.name if value.ndim == 1 else value.columns
        return [value.index, names, *map(encoded, _columns(value))]

    def cost(self, parts: list[Any]) -> int:
        return sum(map(cost_of, parts[2:]))

    def whole(self, type_name: str, parts: list[Any]) -> Any:
        index, names, *columns = parts
        if not isinstance(index, pd.Index):
            raise TypeError("not an index")
        rows = pd.RangeIndex(len(index))
        series = [as_series(decoded(column), rows) for column in columns]
        if type_name == "pandas.Series":
            (table,) = series
            table.name = names
        else:
            table = pd.DataFrame(dict(enumerate(series)), rows)
            table.columns = names
        table.index = index
        return table

    def compare(
        self, actual: Any, expected: Any, name: str, tolerance: Tolerance
    ) -> Iterable[Part]:
        def refusal(complaint: str) -> Failure:
            return misshapen(name, actual, expected, complaint)

        cls = pd.Series if expected.ndim == 1 else pd.DataFrame
        if not isinstance(actual, cls):
            raise refusal(f"should be a {cls.__name__}, but is {forms.describe(actual)}")
        if expected.ndim == 2 and (flaw := _label_flaw(actual.columns, expected.columns, "column")):
            raise refusal(flaw)
        if len(actual) != len(expected):
            raise refusal(f"should have {len(expected)} rows, but has {len(actual)}")
        flaw = _label_flaw(actual.index, expected.index, "row")
        if flaw and _is_renumbering(actual.index, expected.index):
            if not _differing(actual, expected, tolerance).any():
                raise doubt(name, actual, expected, "its rows are numbered in another way")
            flaw = flaw if _is_reordering(actual.index, expected.index) else ""
        aligned = actual
        if flaw and _is_reordering(actual.index, expected.index):
            aligned = actual.iloc[actual.index.get_indexer(expected.index)]
        elif flaw:
            raise refusal(flaw)
        if (differing := _differing(aligned, expected, tolerance)).any():
            has_floats = any(column.dtype.kind == "f" for column in _columns(expected))
            within = tolerance.describe(False) if has_floats else ""
            columns = expected.columns[differing.any(axis=0)] if expected.ndim == 2 else []
            where = f" in its column {_cell(columns[0])}" if len(columns) == 1 else ""
            message = f"`{name}` is not the expected value{where}."
            raise Failure(Problem(message, name, aligned, expected, within, differing))
        if flaw:
            raise Failure(Problem(f"`{name}` {flaw}.", name, actual, expected))
        return ()

    def show(self, name: str, value: Any, differing: Any) -> Shown:
        shown = Shown(name, shape=f"{type(value).__name__} {value.shape}")
        table = (
            value.to_frame("" if value.name is None else value.name) if value.ndim == 1 else value
        )
        if not value.size:
            shown.text = f"It is empty. Columns: {brief.repr(table.columns[:20].tolist())}"
            return shown
        if first := grids.first_of(differing, table.shape):
            shown.place = f"row {_cell(table.index[first[0]])}"
            shown.place += f", column {_cell(table.columns[first[1]])}" * (value.ndim == 2)
        labels = (lambda r: _label(table.index[r])), (lambda c: _label(table.columns[c]))
        grids.fill(shown, table.shape, lambda r, c: _cell(table.iat[r, c]), differing, labels)
        return shown

    def literal(self, value: Any, write: Write) -> str:
        is_numbered = _is_default(value.index) and value.index.name is None
        if value.ndim == 1:
            name = "" if value.name is None else f", name={write(value.name)}"
            code = f"pd.Series({cells_literal(value, write)}{name})"
        else:
            is_plain = value.columns.is_unique and value.columns.names == [None]
            keys = value.columns if is_plain else range(value.shape[1])
            entries = (
                f"    {write(key)}: pd.Series({cells_literal(column, write)}),\n"
                for key, column in zip(keys, _columns(value), strict=True)
            )
            code = "pd.DataFrame({\n" + "".join(entries) + "})"
            code += "" if is_plain else f".set_axis({write(value.columns)}, axis=1)"
        return code if is_numbered else f"{code}.set_axis({write(value.index)})"

    def as_array(self, value: Any) -> Any:
        return np.asarray(value)

    def renumbered(self, value: Any, change: Change) -> Any:
        """Its other columns, such as those of words, move down by one row."""

        def changed(column: Any) -> Any:
            if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
                return np.asarray(change(column.to_numpy())).astype(column.dtype)
            return column.array[np.roll(np.arange(len(column)), 1)]

        if not value.size:
            return None
        columns = [encoded(as_series(changed(column))) for column in _columns(value)]
        names = value.name if value.ndim == 1 else value.columns
        cls = "pandas.Series" if value.ndim == 1 else "pandas.DataFrame"
        return self.whole(cls, [value.index, names, *columns])


def in_row_order(table: Any) -> Any:
    """Sorted by what is exact first, so that rounding errors seldom decide the order."""
    levels = [table.index.get_level_values(level) for level in range(table.index.nlevels)]
    keys = sorted([*levels, *_columns(table)], key=_has_fractions)
    return table.iloc[np.lexsort([_ranks(key) for key in reversed(keys)])]


def is_numbered(index: Any) -> bool:
    """Whether its labels may be no more than the numbers of the rows."""
    return index.nlevels == 1 and index.name is None and index.dtype.kind in "iu"


def _has_fractions(values: Any) -> bool:
    return values.dtype.kind == "f" and bool(np.nansum(_floats(values) % 1))


def _ranks(values: Any) -> Any:
    """The same for a column of any dtype that has these cells."""
    if values.dtype.kind in "biuf":
        if not _has_fractions(values):
            return _floats(values)
        fractions, exponents = np.frexp(_floats(values))
        return np.ldexp(fractions.round(9), exponents).round(12)
    words = np.where(pd.isna(values), "", [str(cell) for cell in values])
    return np.unique(words, return_inverse=True)[1]


def _columns(table: Any) -> list[Any]:
    return [table] if table.ndim == 1 else [column for _, column in table.items()]


def _is_default(index: Any) -> bool:
    return index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))


def _is_renumbering(actual: Any, expected: Any) -> bool:
    """Whether `reset_index(drop=True)` is all that parts them."""
    return all(map(is_numbered, (actual, expected))) and any(map(_is_default, (actual, expected)))


def _is_reordering(actual: Any, expected: Any) -> bool:
    try:
        return actual.is_unique and expected.is_unique and set(actual) == set(expected)
    except TypeError:  # a label that cannot be hashed
        return False


def _label_flaw(actual: Any, expected: Any, axis: str) -> str:
    def has(labels: Any, label: Any) -> bool:
        return _label(label) in map(_label, labels)

    if len(actual) == len(expected) and not _unlike(actual, expected, Tolerance(1e-9, 0)).any():
        return ""
    if _is_reordering(actual, expected):
        return f"has its {axis}s in another order"
    for label in expected[:50]:
        if not has(actual[:1000], label) and len(actual) <= 1000:
            return f"should have a {axis} labelled {_cell(label)}"
    for label in actual[:50]:
        if not has(expected[:1000], label) and len(expected) <= 1000:
            return f"should not have a {axis} labelled {_cell(label)}"
    return f"does not have the expected {axis} labels, or has them as another type"


def _differing(actual: Any, expected: Any, tolerance: Tolerance) -> Any:
    pairs = zip(_columns(actual), _columns(expected), strict=True)
    return np.transpose([_unlike(ours, theirs, tolerance) for ours, theirs in pairs])


def _unlike(actual: Any, expected: Any, tolerance: Tolerance) -> Any:
    """Which cells differ. A missing value is the same in every spelling, and 1 is 1.0."""
    are_numbers = actual.dtype.kind in "biuf" and expected.dtype.kind in "biuf"
    if are_numbers and not (expected.dtype.kind != "f" and (abs(_floats(expected)) > 2**53).any()):
        theirs = _floats(expected)
        if expected.dtype.kind == "f":
            tolerance = tolerance.for_precision(theirs, getattr(expected.dtype, "itemsize", 8))
        return ~tolerance.within(_floats(actual), theirs, expected.dtype.kind != "f")
    ours, theirs = np.asarray(actual, object), np.asarray(expected, object)
    is_missing, should_be_missing = pd.isna(ours), pd.isna(theirs)
    unlike = is_missing != should_be_missing
    with allowing(frozenset(["non-finite", "empty"])):
        for row in np.flatnonzero(~(is_missing | should_be_missing)):
            one, other = ours[row], theirs[row]
            if type(one) is type(other) and type(one) in (str, pd.Timestamp):
                unlike[row] = one != other
            else:
                unlike[row] = difference(one, other, tolerance) is not None
    return unlike


def _floats(values: Any) -> Any:
    if isinstance(values.dtype, np.dtype):
        return np.asarray(values, float)
    return values.to_numpy(float, na_value=np.nan)


def _cell(value: Any) -> str:
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    is_plain = isinstance(value, str | float | tuple | list | dict | np.generic)
    return (spelling(value) if is_plain else str(value))[:_MOST_LETTERS]


def _label(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(_label, value[:5]))
    return value[:_MOST_LETTERS] if isinstance(value, str) else _cell(value)
