"""What pandas's tables are made of: columns, indexes and single cells."""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from grader.result import Shown
from grader.values import forms
from grader.values.arrays import objects
from grader.values.dates import Times, zone_named
from grader.values.kind import Part, Tolerance, ValueKind, Write, mismatch, misshapen

#: A tag, and the plain data that it needs.
Column = tuple[Any, ...]

OBJECT_COST = 1 << 12  # bytes; building any of pandas's objects also takes time
_NULLABLE = re.compile(r"(U?Int|Float)\d\d?|boolean|string|str")
_CELL_COST = 16


def encoded(values: Any) -> Column:
    """A Series, an Index or one of pandas's arrays. A dtype that is not named here is object."""
    dtype = values.dtype
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return "plain", np.asarray(values)
    array = getattr(values, "array", values)
    if isinstance(dtype, pd.CategoricalDtype):
        return "category", np.asarray(array.codes), dtype.categories, bool(dtype.ordered)
    if isinstance(dtype, pd.DatetimeTZDtype):
        zone = getattr(dtype.tz, "key", None) or getattr(dtype.tz, "zone", None)
        offset = dtype.tz.utcoffset(None) or datetime.timedelta()
        return "zoned", np.asarray(array.tz_convert(None)), zone or offset
    if isinstance(dtype, pd.PeriodDtype):
        return "period", np.asarray(array.asi8), array.freqstr
    if isinstance(dtype, pd.IntervalDtype):
        return "interval", pd.Index(array.left), pd.Index(array.right), array.closed
    name = dtype.name if _NULLABLE.fullmatch(dtype.name) else ""
    if name and dtype.kind in "biuf":
        return "masked", array.to_numpy(dtype.numpy_dtype, na_value=0), np.asarray(array.isna())
    cells = np.asarray(array, object)
    if pd.api.types.infer_dtype(cells) != "string":
        return "objects", cells.tolist(), name
    codes, words = pd.factorize(cells)  # a large table repeats few words
    missing = cells[codes < 0][:1].tolist()
    return "words", codes.astype(np.int32), [*words.tolist(), *missing], name


def cost_of(column: Column) -> int:
    """Of building it. Words count each time that they stand, since pandas may copy them."""
    tag, first, *rest = column
    lengths = np.array([len(w) if type(w) is str else 0 for w in rest[0]]) if tag == "words" else 0
    letters = int(np.take(lengths, first).sum()) if tag == "words" and len(first) else 0
    return OBJECT_COST + _CELL_COST * len(first) * bool(tag != "plain") + letters


def decoded(column: Column) -> Any:
    tag, first, *rest = column
    if type(first) not in (list, np.ndarray) and not isinstance(first, pd.Index):
        raise TypeError("not a column")
    if tag != "objects" and first.ndim != 1:
        raise ValueError("not a column")
    match tag, rest:
        case "plain", [] if first.dtype.kind in "biufcMm":
            return first
        case "category", [pd.Index() as categories, bool(is_ordered)]:
            return pd.Categorical.from_codes(first, categories, is_ordered)
        case "zoned", [zone] if first.dtype.kind == "M" and _are_in_calendar(first):
            zone = zone_named(zone) if type(zone) is str else datetime.timezone(zone)
            return pd.DatetimeIndex(first).tz_localize("UTC").tz_convert(zone).array
        case "period", [str(frequency)] if len(frequency) < 20:
            return pd.PeriodIndex.from_ordinals(first, freq=frequency).array
        case "interval", [pd.Index() as right, str(closed)]:
            return pd.arrays.IntervalArray.from_arrays(first, right, closed)
        case "masked", [np.ndarray() as is_missing] if first.dtype.kind in "biuf":
            arrays = {"b": pd.arrays.BooleanArray, "f": pd.arrays.FloatingArray}
            return arrays.get(first.dtype.kind, pd.arrays.IntegerArray)(first, is_missing)
        case "objects", [name] if not name or all(c is pd.NA or c != c for c in first):
            return _typed(objects(first), name)
        case "words", [list(words), name] if all(type(w) is str for w in words[:-1]):
            return _typed(objects(words)[first], name)
    raise ValueError("not a column")


def _are_in_calendar(dates: Any) -> bool:
    """pandas knows the time zones only for the years of the standard library's dates."""
    years = dates[~np.isnat(dates)].astype("M8[Y]").astype(int) + 1970
    return bool(((years > datetime.MINYEAR) & (years < datetime.MAXYEAR)).all())


def _typed(cells: Any, name: str) -> Any:
    # Before pandas 3, `str` is no dtype of its own.
    if name == "string" or (name == "str" and not pd.__version__.startswith("2.")):
        return pd.array(cells, dtype=name)
    return cells


def as_series(array: Any, index: Any = None) -> Any:
    """With its dtype as it is, which pandas would otherwise infer again."""
    return pd.Series(array, index, array.dtype, copy=False)


def cells_literal(values: Any, write: Write) -> str:
    """The arguments that make a Series or an Index with these cells."""
    dtype, cells = values.dtype, write(values.tolist())
    if isinstance(dtype, pd.CategoricalDtype):
        return f"pd.Categorical({cells}, {write(dtype.categories)}, ordered={dtype.ordered})"
    is_inferred = len(values) and dtype.name in ("float64", "int64", "bool", "str")
    return cells if is_inferred else f"{cells}, dtype={str(dtype)!r}"


class Indexes(ValueKind):
    """An Index, or one of pandas's arrays, as `unique` gives. Any sequence spells it."""

    def parts(self, value: Any) -> Iterable[Any]:
        if not isinstance(value, pd.Index):
            return [[encoded(value)], None, None]
        if isinstance(value, pd.RangeIndex):
            return [[], [value.name], (value.start, value.stop, value.step)]
        levels = [encoded(value.get_level_values(level)) for level in range(value.nlevels)]
        is_multiple = isinstance(value, pd.MultiIndex)
        return [levels, list(value.names), is_multiple or getattr(value, "freqstr", None)]

    def cost(self, parts: list[Any]) -> int:
        levels, _, steps = parts
        return sum(map(cost_of, levels)) if levels else OBJECT_COST + 8 * len(range(*steps))

    def whole(self, type_name: str, parts: list[Any]) -> Any:
        levels, names, detail = parts
        if not levels:
            return pd.RangeIndex(range(*detail), name=names[0])
        arrays = list(map(decoded, levels))
        if names is None:
            return as_series(arrays[0]).array
        indexes = [pd.Index(each, each.dtype, tupleize_cols=False) for each in arrays]
        if detail is True:
            return pd.MultiIndex.from_arrays(indexes, names=names)
        index = indexes[0].rename(names[0])
        if detail and isinstance(index, pd.DatetimeIndex) and re.fullmatch(r"[\w-]{1,12}", detail):
            with suppress(ValueError):  # its name leaves out a calendar's holidays
                index.freq = detail
        return index

    def compare(
        self, actual: Any, expected: Any, name: str, tolerance: Tolerance
    ) -> Iterable[Part]:
        return [(actual, expected.tolist(), name)]

    def show(self, name: str, value: Any, differing: Any) -> Shown:
        return super().show(name, value[:20].tolist(), None)

    def literal(self, value: Any, write: Write) -> str:
        if isinstance(value, pd.MultiIndex):
            levels = [value.get_level_values(level) for level in range(value.nlevels)]
            return f"pd.MultiIndex.from_arrays({write(levels)})"
        if not isinstance(value, pd.Index):
            return f"pd.array({cells_literal(value, write)})"
        name = "" if value.name is None else f", name={write(value.name)}"
        return f"pd.Index({cells_literal(value, write)}{name})"

    def as_array(self, value: Any) -> Any:
        return np.asarray(value)


class Cells(ValueKind):
    """pandas's own dates, periods, intervals and missing values."""

    def parts(self, value: Any) -> Iterable[Any]:
        if value is pd.NA or value is pd.NaT:
            return []
        return [encoded(pd.Series([value]))]

    def cost(self, parts: list[Any]) -> int:
        return OBJECT_COST // 8

    def whole(self, type_name: str, parts: list[Any]) -> Any:
        if not parts:
            return pd.NA if type_name == "pandas.NAType" else pd.NaT
        if len(parts[0][1]) != 1:
            raise ValueError("not one cell")
        return as_series(decoded(parts[0])).iloc[0]

    def compare(
        self, actual: Any, expected: Any, name: str, tolerance: Tolerance
    ) -> Iterable[Part]:
        if expected is pd.NA or expected is pd.NaT:
            if pd.isna(actual) is not True:
                raise mismatch(name, actual, expected)
        elif isinstance(expected, pd.Timestamp | pd.Timedelta):
            return Times().compare(actual, expected, name, tolerance)
        elif type(actual) is not type(expected):
            complaint = f"should be a {type(expected).__name__}, but is {forms.describe(actual)}"
            raise misshapen(name, actual, expected, complaint)
        elif actual != expected:
            raise mismatch(name, actual, expected)
        return ()

    def show(self, name: str, value: Any, differing: Any) -> Shown:
        return Shown(name, str(value))

    def literal(self, value: Any, write: Write) -> str:
        if isinstance(value, pd.Interval):
            return f"pd.Interval({write(value.left)}, {write(value.right)}, {value.closed!r})"
        return "pd.NA" if value is pd.NA else f"pd.{value!r}"
