"""Values as data only: a flat list of tokens, and one blob for the bytes of arrays.

Being flat, the list can be decoded without recursion or any allocation that its own length does
not bound. Everything larger is paid for from an `Allowance` before it is made.
"""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Iterator, Mapping, Sequence, Set, ValuesView
from functools import lru_cache
from itertools import islice
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct

from grader.values.kind import Opaque
from grader.values.kinds import TYPES, kind_of

MAX_DEPTH = 32
MAX_TOKENS = 450_000
MAX_BLOB = 32 << 20
_TOKEN_COST = 100  # bytes, about what one decoded token can occupy

Count = Annotated[int, Meta(ge=0, le=2**40)]


class Header(Struct, array_like=True, omit_defaults=True, gc=False):
    """Begins a value that is not a scalar. Its parts follow it, unless it is an array."""

    kind: str  # the name of its type, or "converted" before what stands for a foreign value
    shape: Annotated[tuple[Count, ...], Meta(max_length=MAX_DEPTH)] = ()
    name: Annotated[str, Meta(max_length=100)] = ""  # of the dtype or the foreign type
    offset: Count = 0  # of an array in the blob


Token = None | bool | int | float | str | Header


class Unsendable(Exception):
    """The message completes "The value ..."."""


class Malformed(Exception):
    """What was received is not a message, or is more than may be sent."""


def valid_text(text: str) -> str:
    return text if text.isascii() else text.encode(errors="replace").decode()


class Packer:
    """A `bounded` one refuses large values, and an `exact` one those that it would convert."""

    def __init__(self, bounded: bool = True, exact: bool = False) -> None:
        self.tokens: list[Token] = []
        self.blob = bytearray()
        self._bounded = bounded
        self._exact = exact
        self._offsets: dict[int, tuple[object, int]] = {}

    def add(self, value: Any, depth: int = 0) -> None:
        cls = type(value)
        if cls is float or cls is bool or value is None:
            self.tokens.append(value)
        elif cls is np.ndarray and value.dtype.kind in "biufcU":
            self._add_array(value)
        elif isinstance(value, str):
            self.tokens.append(valid_text(str.__str__(value)))
        elif cls is int and -(2**63) <= value < 2**64:
            self.tokens.append(value)
        elif depth >= MAX_DEPTH:
            raise Unsendable("contains itself, or is nested too deeply")
        elif isinstance(value, np.bool_ | np.integer | np.floating):
            self.add(float(value) if isinstance(value, np.floating) else value.item())
        elif (
            cls is not np.ndarray
            and TYPES.get(cls.__name__) is cls
            and not (self._exact and cls is Opaque)
        ):
            self._add_parts(value, depth)
        else:
            self._add_foreign(value, depth)

    def _add_parts(self, value: Any, depth: int) -> None:
        header, count = Header(type(value).__name__), 0
        self.tokens.append(header)
        for part in kind_of(type(value)).parts(value):
            self.add(part, depth + 1)
            count += 1
            self._check_size()
        header.shape = (count,)

    def _add_array(self, array: np.ndarray[Any, Any]) -> None:
        dtype = array.dtype.newbyteorder("<")
        if self._bounded or id(array) not in self._offsets:
            self._check_size(blob=_cells(array.shape) * dtype.itemsize)
            offset = len(self.blob)
            self.blob += array.astype(dtype, copy=False).tobytes()
            if not self._bounded:  # the judge passes one data set to many calls: send it once
                self._offsets[id(array)] = (array, offset)
        else:
            offset = self._offsets[id(array)][1]
        self.tokens.append(Header("ndarray", array.shape, dtype.str, offset))

    def _add_foreign(self, value: Any, depth: int) -> None:
        type_name = value.type_name if type(value) is Opaque else type(value).__name__
        if self._exact:
            dtype = f" of {value.dtype}" if type(value) is np.ndarray else ""
            raise Unsendable(f"is of type {type_name}{dtype}")
        if isinstance(value, np.ndarray):
            self._check_size(tokens=0 if value.dtype.kind in "biufc" else _cells(value.shape))
        elif hasattr(type(value), "__array__") or hasattr(type(value), "toarray"):
            self.tokens.append(Header("converted", name=valid_text(type_name[:100])))
        self.add(_simplified(value), depth + 1)

    def _check_size(self, tokens: int = 0, blob: int = 0) -> None:
        too_large = len(self.tokens) + tokens > MAX_TOKENS or len(self.blob) + blob > MAX_BLOB
        if too_large and self._bounded:
            raise Unsendable("is too large")


def _simplified(value: Any) -> Any:
    """One step from a result of any other type towards data."""
    if isinstance(value, numbers.Number):
        if isinstance(value, complex | np.complexfloating):
            return complex(value)
        return int(value) if isinstance(value, numbers.Integral) else float(value)  # type: ignore[arg-type]
    if isinstance(value, tuple | Mapping):
        return tuple(value) if isinstance(value, tuple) else dict(value)
    if isinstance(value, type | bytes | bytearray | np.generic):
        return Opaque(type(value).__name__)
    if isinstance(value, np.ndarray) and hasattr(value, "mask") and np.any(value.mask):
        return np.where(value.mask, np.nan, np.asarray(value))
    if hasattr(type(value), "__array__"):
        return value.tolist() if type(value) is np.ndarray else np.asarray(value)
    if hasattr(type(value), "toarray"):  # a sparse matrix
        return np.asarray(value.toarray())
    if isinstance(value, Sequence | Set | ValuesView | Iterator):
        return list(islice(value, MAX_TOKENS + 1))
    return Opaque(type(value).__name__)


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
        self.converted = ""  # the type of the last foreign value that arrived as an array
        self._tokens = iter(tokens)
        self._blob = blob
        self._allowance = allowance

    def take(self) -> Any:
        try:
            return self._take(0)
        except (StopIteration, ValueError, TypeError, KeyError) as error:
            raise Malformed("not a value") from error

    def _take(self, depth: int) -> Any:
        header = next(self._tokens)
        if type(header) is not Header:
            return header
        if depth > MAX_DEPTH:
            raise ValueError("too deep")
        if header.kind == "ndarray":
            return self._take_array(header)
        if header.kind == "converted":
            self.converted = header.name
            return self._take(depth + 1)
        cls, (count,) = TYPES[header.kind], header.shape
        return kind_of(cls).whole(cls, [self._take(depth + 1) for _ in range(count)])

    def _take_array(self, header: Header) -> np.ndarray[Any, Any]:
        dtype = _dtype(header.name)
        self._allowance.spend(_cells(header.shape) * dtype.itemsize + _TOKEN_COST)
        array = np.ndarray(header.shape, dtype, self._blob, header.offset).copy()
        if dtype.kind == "U":  # what is no character becomes a question mark
            codes = array.reshape(-1).view(np.uint32)
            codes[(codes > 0x10FFFF) | (codes >> 11 == 0xD800 >> 11)] = ord("?")
        return array.view(np.uint8).astype(bool) if dtype.kind == "b" else array


@lru_cache
def _dtype(name: str) -> np.dtype[Any]:
    if not re.fullmatch(r"[<|][biufcU][1-9]\d{0,5}", name):
        raise ValueError("not a dtype")
    return np.dtype(name)


def plain(value: object) -> Any:
    """The value as the judge would receive it."""
    packer = Packer()
    packer.add(value)
    return Unpacker(packer.tokens, bytes(packer.blob), Allowance()).take()
