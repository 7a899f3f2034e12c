"""Values as data only: a flat list of tokens, and one blob for the bytes of arrays.

Being flat, the list can be decoded without recursion or any allocation that its own length does
not bound. Everything larger is paid for from an `Allowance` before it is made.
"""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterator, Mapping, Sequence, Set, ValuesView
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct

from grader.sandbox.protocol import Opaque

MAX_DEPTH = 32
MAX_TOKENS = 450_000
MAX_BLOB = 32 << 20
_TOKEN_COST = 100  # bytes, about what one decoded token can occupy
_DTYPES = {np.dtype(code).str: np.dtype(code) for code in "?gGFDdfeQqLlIiHhBb"}  # last wins

Count = Annotated[int, Meta(ge=0, le=2**40)]


class Mark(Struct, array_like=True, omit_defaults=True, gc=False):
    """Begins a value that is not a scalar. A container's entries follow it."""

    kind: Literal["list", "tuple", "dict", "array", "strings", "opaque"]
    shape: Annotated[tuple[Count, ...], Meta(max_length=MAX_DEPTH)] = ()
    name: Annotated[str, Meta(max_length=100)] = ""  # of the dtype or the opaque type
    offset: Count = 0  # of an array in the blob


Token = None | bool | int | float | str | Mark


class Unsendable(Exception):
    """The message completes "The value ..."."""


class Malformed(Exception):
    """What was received is not a message, or is more than may be sent."""


def valid_text(text: str) -> str:
    return text if text.isascii() else text.encode(errors="replace").decode()


class Packer:
    """Turns values into plain data. Only a `bounded` one refuses those that are too large."""

    def __init__(self, bounded: bool = True) -> None:
        self.tokens: list[Token] = []
        self.blob = bytearray()
        self._bounded = bounded
        self._offsets: dict[int, tuple[object, int]] = {}

    def add(self, value: Any, depth: int = 0) -> None:
        kind = type(value)
        if kind is float or kind is bool or value is None:
            self.tokens.append(value)
        elif kind is np.ndarray:
            self._add_array(value, depth)
        elif kind is tuple or kind is list:
            self._add_entries("tuple" if kind is tuple else "list", value, depth)
        elif kind is np.float64:
            self.tokens.append(float(value))
        elif isinstance(value, str):
            self.tokens.append(valid_text(str.__str__(value)))
        elif isinstance(value, int):
            self.tokens.append(int(value) if -(2**63) <= value < 2**64 else _as_float(value))
        elif kind is dict or isinstance(value, Mapping):
            pairs = (part for key in value for part in (_as_key(key), value[key]))
            self._add_entries("dict", pairs, depth)
        elif isinstance(value, Opaque):
            self.tokens.append(Mark("opaque", name=valid_text(value.type_name[:100])))
        else:
            self.add(_simplified(value), depth + 1)

    def _add_entries(self, kind: Literal["list", "tuple", "dict"], items: Any, depth: int) -> None:
        if depth >= MAX_DEPTH:
            raise Unsendable("contains itself, or is nested too deeply")
        mark = Mark(kind)
        self.tokens.append(mark)
        count = 0
        for item in items:
            self.add(item, depth + 1)
            count += 1
            self._check_size()
        mark.shape = (count,)

    def _add_array(self, array: np.ndarray[Any, Any], depth: int) -> None:
        dtype = array.dtype
        if dtype.kind not in "biufc":
            self._check_size(tokens=_cells(array.shape))
            if dtype.kind == "U":
                self.tokens.append(Mark("strings", array.shape))
                self.add(array.ravel().tolist(), depth + 1)
            else:
                self.add(array.tolist(), depth + 1)
            return
        name = dtype.str if dtype.isnative else dtype.newbyteorder().str
        if self._bounded or id(array) not in self._offsets:
            self._check_size(blob=_cells(array.shape) * dtype.itemsize)
            offset = len(self.blob)
            self.blob += array.astype(_DTYPES[name], copy=False).tobytes()
            if not self._bounded:  # the judge passes one data set to many calls: send it once
                self._offsets[id(array)] = (array, offset)
        else:
            offset = self._offsets[id(array)][1]
        self.tokens.append(Mark("array", array.shape, name, offset))

    def _check_size(self, tokens: int = 0, blob: int = 0) -> None:
        too_large = len(self.tokens) + tokens > MAX_TOKENS or len(self.blob) + blob > MAX_BLOB
        if too_large and self._bounded:
            raise Unsendable("is too large")


def _simplified(value: Any) -> Any:
    """One step from a value of any other type towards data."""
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Number) and not isinstance(value, complex | np.complexfloating):
        return _as_float(value)
    if isinstance(value, tuple):
        return tuple(value)
    if isinstance(value, type | bytes | bytearray | np.generic):
        return Opaque(type(value).__name__)
    if isinstance(value, np.ndarray) and hasattr(value, "mask") and np.any(value.mask):
        return np.where(value.mask, np.nan, np.asarray(value))
    if hasattr(type(value), "__array__"):
        return np.asarray(value)
    if hasattr(type(value), "toarray"):  # a sparse matrix
        return np.asarray(value.toarray())
    if isinstance(value, Sequence | Set | ValuesView | Iterator):
        return [entry for entry, _ in zip(value, range(MAX_TOKENS + 1), strict=False)]
    return Opaque(type(value).__name__)


def _as_float(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def _as_key(key: object) -> object:
    """A key that is still hashable once it has been sent."""
    if isinstance(key, tuple):
        return tuple(map(_as_key, key))
    if key is None or isinstance(key, str | numbers.Number | np.generic | Opaque):
        return key
    return Opaque(type(key).__name__)


def _cells(shape: tuple[int, ...]) -> int:
    """Counts an empty axis as one, since an array of shape (10**9, 0) is costly to print."""
    return math.prod(shape) or math.prod([length or 1 for length in shape])


class Allowance:
    """The memory that received messages may still take."""

    def __init__(self, size: float = math.inf) -> None:
        self.left = size

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise Malformed("too much data")


class Unpacker:
    """Gives back a `Packer`'s values in order, as fresh copies. Trusts nothing in them."""

    def __init__(self, tokens: list[Token], blob: bytes, allowance: Allowance) -> None:
        allowance.spend(len(tokens) * _TOKEN_COST)
        self._tokens = iter(tokens)
        self._blob = blob
        self._allowance = allowance

    def take(self) -> Any:
        try:
            return self._take(0)
        except (StopIteration, ValueError, TypeError, KeyError) as error:
            raise Malformed("not a value") from error

    def _take(self, depth: int) -> Any:
        mark = next(self._tokens)
        if type(mark) is not Mark:
            return mark
        if depth > MAX_DEPTH:
            raise ValueError("too deep")
        if mark.kind == "array":
            return self._take_array(mark)
        if mark.kind == "opaque":
            return Opaque(mark.name)
        if mark.kind == "strings":
            strings = self._take(depth + 1)
            self._allowance.spend(
                _cells(mark.shape) * 4 * max(map(str.__len__, strings), default=1)
            )
            if len(strings) != math.prod(mark.shape):
                raise ValueError("wrong shape")
            return np.array(strings, dtype=str).reshape(mark.shape)
        (count,) = mark.shape
        entries = [self._take(depth + 1) for _ in range(count)]
        if mark.kind == "dict":
            return dict(zip(entries[::2], entries[1::2], strict=True))
        return entries if mark.kind == "list" else tuple(entries)

    def _take_array(self, mark: Mark) -> np.ndarray[Any, Any]:
        dtype = _DTYPES[mark.name]
        self._allowance.spend(_cells(mark.shape) * dtype.itemsize + _TOKEN_COST)
        view = np.ndarray(mark.shape, dtype, self._blob, mark.offset)
        return view.view(np.uint8).astype(bool) if dtype.kind == "b" else view.copy()


def plain(value: object) -> Any:
    """The value as the judge would receive it."""
    packer = Packer()
    packer.add(value)
    return Unpacker(packer.tokens, bytes(packer.blob), Allowance()).take()
