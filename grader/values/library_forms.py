"""The forms of pandas's and PyTorch's values. Given options alone, each gives a form to declare."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from grader.values.failure import reject
from grader.values.forms import describe, in_order, sequence
from grader.values.kinds import listed_as

_NO_VALUE: Any = object()
_DTYPE_KINDS = {"integer": "iu", "float": "f", "bool": "b", "date": "M", "duration": "m"}


def frame(
    value: Any = _NO_VALUE,
    name: str = "result",
    *,
    columns: Sequence[Any] = (),
    dtypes: Mapping[Any, str] | None = None,
    index: bool | None = None,
    any_row_order: bool = False,
    any_column_order: bool = False,
    unordered: Sequence[Any] = (),
) -> Any:
    """A DataFrame with at least these `columns`, and these `dtypes` by column.

    A dtype is pandas's name for it, or "integer", "float", "bool", "date" or "duration".
    `index=False` ignores the rows' labels, and `index=True` demands even their numbers.
    In the `unordered` columns, a cell that is a list may have its entries in any order.

    Example:
        part.matches("clean", tables, points=2, returns={"table": frame(any_row_order=True)})
    """
    if value is _NO_VALUE:
        form = partial(frame, columns=columns, dtypes=dtypes, index=index, unordered=unordered)
        return partial(form, any_row_order=any_row_order, any_column_order=any_column_order)
    _require_type(value, name, "pandas.DataFrame")
    labels = value.columns.tolist()
    for label in (*columns, *unordered, *(dtypes or ())):
        if [type(each) is type(label) and each == label for each in labels].count(True) != 1:
            reject(name, value, f"should have one column labelled {label!r}")
    for label, dtype in (dtypes or {}).items():
        _require_dtype(value[label], f"{name}[{label!r}]", dtype)
    for label in unordered:
        value = value.copy()
        value[label] = value[label].map(_sorted_cell)
    if any_column_order:
        order = in_order([(label, place) for place, label in enumerate(labels)])
        value = value.iloc[:, [place for _, place in order]]
    return _with_rows(value, index, any_row_order)


def series(
    value: Any = _NO_VALUE,
    name: str = "result",
    *,
    dtype: str | None = None,
    index: bool | None = None,
    any_row_order: bool = False,
    unordered: bool = False,
) -> Any:
    """A Series. Its options are those of `frame`.

    Example:
        counts = series(student.count_words(text), "counts", any_row_order=True)
    """
    if value is _NO_VALUE:
        form = partial(series, dtype=dtype, index=index, unordered=unordered)
        return partial(form, any_row_order=any_row_order)
    _require_type(value, name, "pandas.Series")
    if dtype:
        _require_dtype(value, name, dtype)
    return _with_rows(value.map(_sorted_cell) if unordered else value, index, any_row_order)


def tensor(
    value: Any = _NO_VALUE,
    name: str = "result",
    *,
    shape: Sequence[int] | None = None,
    dtype: object = None,
    requires_grad: bool | None = None,
) -> Any:
    """A PyTorch tensor. `requires_grad=True` demands it, and `False` says that it is free.

    Example:
        labels = tensor(student.predict(x), "labels", dtype=torch.long)
    """
    if value is _NO_VALUE:
        return partial(tensor, shape=shape, dtype=dtype, requires_grad=requires_grad)
    _require_type(value, name, "torch.Tensor")
    if shape is not None and value.shape != tuple(shape):
        reject(name, value, f"should have shape {tuple(shape)}, but has shape {tuple(value.shape)}")
    if dtype is not None and value.dtype != dtype:
        reject(name, value, f"should have dtype {dtype}, but has dtype {value.dtype}")
    if requires_grad and not value.requires_grad:
        reject(name, value, "should require a gradient: something has detached it")
    return value.detach() if requires_grad is False else value


def _sorted_cell(cell: Any) -> Any:
    is_list = isinstance(cell, list | tuple | set) or getattr(cell, "ndim", 0) == 1
    return in_order(sequence(cell)) if is_list else cell


def _require_type(value: Any, name: str, type_name: str) -> None:
    if listed_as(type(value)) != type_name:
        reject(name, value, f"should be a {type_name.partition('.')[2]}, but is {describe(value)}")


def _require_dtype(column: Any, name: str, dtype: str) -> None:
    if column.dtype.kind not in _DTYPE_KINDS.get(dtype, "") and str(column.dtype) != dtype:
        reject(name, column, f"should have dtype {dtype}, but has dtype {column.dtype}")


def _with_rows(table: Any, index: bool | None, is_order_free: bool) -> Any:
    from grader.values.frames import in_row_order, is_numbered  # these need pandas

    if index and is_numbered(table.index):
        table = table.rename_axis("row")  # labels with a name are never taken for row numbers
    # Where a DataFrame's rows may come in any order, their numbers mean nothing.
    if index is False or (is_order_free and table.ndim == 2 and is_numbered(table.index)):
        table = table.set_axis([0] * len(table))
        return (in_row_order(table) if is_order_free else table).reset_index(drop=True)
    return in_row_order(table) if is_order_free else table
