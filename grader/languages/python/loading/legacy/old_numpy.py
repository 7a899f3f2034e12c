"""Indexing and arithmetic as NumPy 1.11 did them. Rewritten code calls these."""

from __future__ import annotations

import operator
from collections.abc import MappingView
from typing import Any

import numpy as np

_FLOATS = (float, np.floating)
_NUMPY = (np.ndarray, np.generic)


def is_whole(value: Any) -> bool:
    return value.dtype.kind in "iub" if isinstance(value, _NUMPY) else isinstance(value, int)


def is_boolean(value: Any) -> bool:
    return value.dtype.kind == "b" if isinstance(value, _NUMPY) else isinstance(value, bool)


def scalars(value: Any) -> Any:
    """The value, with arrays of one element turned into numbers."""
    if isinstance(value, np.ndarray):
        return value.item() if value.size == 1 else value
    if type(value) is dict:
        return {key: scalars(part) for key, part in value.items()}
    return type(value)(map(scalars, value)) if type(value) in (list, tuple) else value


def integers(value: Any) -> Any:
    """A shape or a count, with its floats cut down to integers."""
    value = scalars(value)
    if type(value) in (list, tuple):
        return type(value)(map(integers, value))
    return int(value) if isinstance(value, _FLOATS) else value


def array_of(rows: Any) -> Any:
    """The array for a list that NumPy now refuses as ragged. Any other value is left alone."""
    if type(rows) not in (list, tuple):
        return rows
    for attempt in (rows, scalars(rows)):
        try:
            array = np.array(attempt)
        except ValueError:
            continue
        return rows if attempt is rows else array
    array = np.empty(len(rows), dtype=object)
    for place, row in enumerate(rows):
        array[place] = row
    return array


def get_item(container: Any, index: Any) -> Any:
    try:
        return container[index]
    except (IndexError, TypeError):
        if isinstance(container, MappingView):  # `keys()` and its kin were lists
            return list(container)[index]  # type: ignore[call-overload]
        if not isinstance(container, (np.ndarray, list, tuple, str, range)):
            raise
    return container[_old_index(container, index)]


def get_at_quotient(container: Any, index: Any) -> Any:
    """For an index that is a float only because `/` no longer rounds down."""
    if isinstance(container, (list, tuple, str, range)):
        index = _old_part(index)[0]
    return get_item(container, index)


def get_from_mode(container: Any, index: Any) -> Any:
    """The mode of a vector was an array of one element."""
    is_first = isinstance(container, np.generic) and type(index) is int and index == 0
    return container if is_first else get_item(container, index)


class Settable:
    """An array or a list on the left of an assignment."""

    __slots__ = ("_container",)

    def __init__(self, container: Any) -> None:
        self._container = container

    def __getitem__(self, index: Any) -> Any:
        return get_item(self._container, index)

    def __setitem__(self, index: Any, value: Any) -> None:
        set_item(value, self._container, index)


def set_item(value: Any, container: Any, index: Any) -> None:
    """The value comes first, since an assignment evaluates it first."""
    try:
        container[index] = value
        return
    except (IndexError, TypeError, ValueError):
        if not isinstance(container, (np.ndarray, list)):
            raise
    value = scalars(value) if isinstance(container, np.ndarray) else value
    container[_old_index(container, index)] = value


def _old_index(container: Any, index: Any) -> Any:
    if not isinstance(container, np.ndarray):
        return _position(index)
    index = as_tuple(index)
    parts = index if isinstance(index, tuple) else (index,)
    return tuple(new for part in parts for new in _old_part(part))


def _position(index: Any) -> Any:
    """A list took an array of one integer, and never a float."""
    if isinstance(index, slice):
        return slice(*map(_position, (index.start, index.stop, index.step)))
    return scalars(index) if is_whole(index) else index


def _old_part(part: Any) -> tuple[Any, ...]:
    if isinstance(part, slice):
        ends = (part.start, part.stop, part.step)
        return (slice(*(int(e) if isinstance(e, _FLOATS) else _position(e) for e in ends)),)
    if isinstance(part, np.ndarray):  # a mask did not have to be as long as its axis
        return part.nonzero() if is_boolean(part) and part.ndim == 1 else (part,)
    if isinstance(part, list):
        return (np.array(part).astype(int),)
    return (int(part) if isinstance(part, _FLOATS) else part,)


def as_tuple(index: Any) -> Any:
    """A short list of sequences or slices had an entry for each axis."""
    is_short = type(index) is list and len(index) <= 32
    if is_short and any(isinstance(part, slice) or np.ndim(part) for part in index):
        return tuple(index)
    return index


def subtract(left: Any, right: Any) -> Any:
    try:
        return left - right
    except TypeError:
        if is_boolean(left) and is_boolean(right):
            return left ^ right
        raise


def negate(value: Any) -> Any:
    is_mask = isinstance(value, _NUMPY) and is_boolean(value)
    return ~value if is_mask else -value


def power(base: Any, exponent: Any) -> Any:
    try:
        return base**exponent
    except ValueError:
        if not (is_whole(base) and is_whole(exponent)):
            raise
    result = np.float_power(base, exponent)
    return result.astype(int) if result.ndim else result


def multiply(left: Any, right: Any) -> Any:
    """A list could be repeated by one of NumPy's floats, though not by Python's."""
    return left * (int(right) if isinstance(right, np.floating) else right)


def equals(left: Any, right: Any) -> Any:
    """As the test of an `if`, an array was equal to neither None nor `[]`."""
    return not isinstance(left, np.ndarray) and operator.eq(left, right)
