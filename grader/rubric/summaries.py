"""The numbers by which random results are compared.

Each comes from one result alone, and moves by no more than the result's entries do, so that
rounding cannot change it much. They take and give arrays whose first axis is the draw.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from grader.values.failure import reject, require
from grader.values.forms import Array, describe

MOST_ENTRIES = 32  # of one output, that are each tested alone
MOST_PAIRS = 16
MIXTURES = 4


class Statistic(NamedTuple):
    label: str
    outputs: tuple[str, ...]  # those that it comes from
    values: Array


def stacked(results: Sequence[Any], name: str) -> dict[str, Array]:
    """The results as arrays of numbers, by the names of their parts. Text becomes a code."""
    first = results[0]
    if isinstance(first, dict):
        is_alike = all(isinstance(each, dict) and each.keys() == first.keys() for each in results)
        require(is_alike, f"`{name}` should have the same keys in every draw.")
        parts = (
            stacked([each[key] for each in results], f"{name}[{key!r}]" if name else key)
            for key in sorted(first, key=repr)
        )
        return {label: array for part in parts for label, array in part.items()}
    if hasattr(type(first), "columns"):  # a frame's columns count by their names, in any order
        names = sorted(first.columns, key=repr)
        is_alike = all(set(getattr(each, "columns", ())) == set(names) for each in results)
        require(is_alike, f"`{name}` should have the same columns in every draw.")
        order = [each.columns.get_indexer_for(names) for each in results]
        results = [_cells(each)[:, places] for each, places in zip(results, order, strict=True)]
        name = f"{name}[{names}]"
    arrays = [_numbers(each, name) for each in results]
    is_alike = all(each.shape == arrays[0].shape for each in arrays)
    require(is_alike, f"`{name}` should have the same shape in every draw.")
    array = np.array(arrays, float)
    require(np.isfinite(array).all(), f"`{name}` contains NaN or infinity.")
    return {name: array}


def _cells(labelled: Any) -> Any:
    """The entries of a frame or a Series, with dates and missing values as text."""
    cells = labelled.to_numpy(object, na_value="missing")
    plain = [each if isinstance(each, Real | np.bool_) else str(each) for each in cells.flat]
    return np.array(plain, object).reshape(cells.shape)


def _numbers(value: Any, name: str) -> Any:
    value = _cells(value) if hasattr(type(value), "iloc") else value
    value = sorted(value, key=repr) if isinstance(value, set | frozenset) else value
    try:
        array = np.asarray(value.detach() if hasattr(type(value), "detach") else value)
    except (ValueError, TypeError):
        array = np.asarray(None)
    if array.dtype.kind not in "biuf":
        entries = array.ravel().tolist()
        if not all(isinstance(entry, Real | np.bool_ | str) for entry in entries):
            reject(name, None, f"should be numbers or text, but is {describe(value)}")
        array = np.reshape([_code(e) if isinstance(e, str) else e for e in entries], array.shape)
    return array.squeeze()


def _code(text: str) -> float:
    """It is below 1, so that the numbers beside it are not lost in the allowance for rounding."""
    return zlib.crc32(ascii(text).encode()) / 2**32


def statistics(outputs: Mapping[str, Array], seed: int, any_order: bool) -> Iterator[Statistic]:
    """Their number and meaning depend only on the shapes and the seed. The simplest come first."""
    filled = {name: array for name, array in outputs.items() if array.size}
    for name, array in filled.items():
        found = _of_output(f"`{name}`", array, seed, any_order)
        yield from (Statistic(label, (name,), values) for label, values in found)
    for pair in combinations(filled, 2):
        first, second = (filled[name] for name in pair)
        title = f"`{pair[0]}` and `{pair[1]}` together"
        is_joined = first.shape[1:2] == second.shape[1:2]
        if any_order:  # the halves of an even split are of one length too, and are no table
            peers = [each.shape for each in filled.values() if each.shape[1:2] == first.shape[1:2]]
            is_joined &= len(set(peers)) == len(peers)
        tables = [np.concatenate([_rows(first), _rows(second)], 2)] if is_joined else []
        if first.shape[2:] == second.shape[2:]:
            tables.append(np.concatenate([_rows(first), _rows(second)], 1))
        for table in tables:
            yield from (Statistic(label, pair, v) for label, v in _of_rows(title, table, seed))


def _of_output(title: str, array: Array, seed: int, any_order: bool) -> Iterator[tuple[str, Array]]:
    shape, flat = array.shape[1:], array.reshape(len(array), -1)
    size = flat.shape[1]
    if size == 1:
        yield title, flat[:, 0]
        return

    def entry(place: int) -> str:
        return f"entry {[int(index) for index in np.unravel_index(place, shape)]}"

    for place in () if any_order else _spread(size, MOST_ENTRIES):
        yield f"{entry(place)} of {title}", flat[:, place]
    yield f"the mean of {title}", flat.mean(axis=1)
    yield f"the standard deviation of {title}", flat.std(axis=1)
    yield f"the mean absolute value of {title}", np.abs(flat).mean(axis=1)
    yield from _of_sorted(f"entries of {title}", flat)
    if len(shape) > 1:
        yield from _of_rows(title, _rows(array), seed)
    if any_order:
        return
    rng = np.random.RandomState(seed)  # whose numbers are the same in every version of NumPy
    neighbours = [(0, int(np.prod(shape[axis + 1 :]))) for axis in range(len(shape))]
    others = (sorted(rng.choice(size, 2, replace=False)) for _ in range(MOST_PAIRS))
    for one, other in dict.fromkeys([*neighbours, *map(tuple, others)]):
        label = f"half of {entry(one)} less {entry(other)} of {title}"
        yield label, (flat[:, one] - flat[:, other]) / 2
    for _ in range(MIXTURES):
        yield f"a weighted mean of the entries of {title}", flat @ _weights(rng, size)


def _of_rows(title: str, rows: Array, seed: int) -> Iterator[tuple[str, Array]]:
    """Whatever the order of the rows. These show a repeated row, or one that was torn apart."""
    rng = np.random.RandomState(seed)
    for _ in range(MIXTURES if rows.shape[2] > 1 else 1):
        means = rows @ _weights(rng, rows.shape[2])
        kind = "weighted means of the rows" if rows.shape[2] > 1 else "entries"
        yield from _of_sorted(f"{kind} of {title}", means)


def _of_sorted(things: str, values: Array) -> Iterator[tuple[str, Array]]:
    ordered = np.sort(values, axis=1)
    if ordered.shape[1] > 1:
        yield f"half the least gap between two {things}", np.diff(ordered).min(axis=1) / 2
    for place in _spread(ordered.shape[1], 7):
        yield f"number {place + 1} of the sorted {things}", ordered[:, place]


def _rows(array: Array) -> Array:
    return array.reshape(len(array), array.shape[1] if array.ndim > 1 else 1, -1)


def _spread(size: int, most: int) -> list[int]:
    return sorted({round(place) for place in np.linspace(0, size - 1, most)})


def _weights(rng: np.random.RandomState, size: int) -> Array:
    weights = rng.uniform(0.2, 1, size) * rng.choice([-1, 1], size)
    return np.asarray(weights / np.abs(weights).sum())
