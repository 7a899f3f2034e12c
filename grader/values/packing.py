"""Values as data only: a flat list of tokens, and one blob for the bytes of arrays.

Being flat, the list can be decoded without recursion or any allocation that its own length does
not bound. Everything larger is paid for from an `Allowance` before it is made.
"""

from __future__ import annotations

import math
import numbers
import pickle
import re
from collections.abc import Callable, Iterator, Mapping, Sequence, Set, ValuesView
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Annotated, Any, Protocol

import numpy as np
from msgspec import Meta, Struct

from grader.values.kind import ObjectKey, Opaque
from grader.values.kinds import kind_named, listed_as, name_of, remembered
from grader.values.shipping import Unsendable as Unsendable
from grader.values.shipping import pickled, stays_in_judge

MAX_DEPTH = 32
MAX_TOKENS = 450_000
MAX_BLOB = 32 << 20
_TOKEN_COST = 100  # bytes, about what one decoded token can occupy

Count = Annotated[int, Meta(ge=0, le=2**40)]


class Header(Struct, array_like=True, omit_defaults=True, gc=False):
    """Begins a value that is not a scalar. Its parts follow it, unless it is an array."""

    kind: str  # the name of its type, or one of the three below
    shape: Annotated[tuple[Count, ...], Meta(max_length=64)] = ()  # or a count, or a key
    name: Annotated[str, Meta(max_length=100)] = ""  # of the dtype or the foreign type
    offset: Count = 0  # of an array in the blob


CONVERTED = "converted"  # the next value stands for one that could not travel whole
PICKLED = "pickled"  # only for a worker: the next value is a pickle
CALLBACK = "callback"  # only for a worker: a function that the judge runs

Token = None | bool | int | float | str | Header


class Malformed(Exception):
    """What was received is not a message, or is more than may be sent."""


def valid_text(text: str) -> str:
    return text if text.isascii() else text.encode(errors="replace").decode()


#: Keeps an object in the worker, and gives what stands for it.
Keep = Callable[[Any], Opaque]


class Packer:
    """A `bounded` one refuses large values. An `exact` one converts nothing, and is the judge's.

    With `keep`, whatever cannot travel whole stays at hand for the judge to pass back.
    """

    def __init__(self, bounded: bool = True, exact: bool = False, keep: Keep | None = None) -> None:
        self.tokens: list[Token] = []
        self.blob = bytearray()
        self.keep = keep
        self.callbacks: dict[str, Callable[..., Any]] = {}
        self.is_data = True  # it has met no function or other object
        self._bounded = bounded
        self._exact = exact
        self._offsets: dict[int, tuple[object, int]] = {}

    def add(self, value: Any, depth: int = 0) -> None:
        cls = type(value)
        if cls is float or cls is bool or value is None:
            self.tokens.append(value)
        elif cls is np.ndarray and value.dtype.kind in "biufcUSMm" and value.itemsize:
            self._add_array(value)
        elif isinstance(value, str):
            self.tokens.append(valid_text(str.__str__(value)))
        elif cls is int and -(2**63) <= value < 2**64:
            self.tokens.append(value)
        elif depth >= MAX_DEPTH:
            raise Unsendable("contains itself, or is nested too deeply")
        elif type_name := _travels_as(cls):
            if type_name == "torch.Tensor" and value.requires_grad:  # its graph stays behind
                self._note_original(value)
            self._add_parts(type_name, value, depth)
        elif isinstance(value, np.bool_ | np.integer | np.floating):
            self.add(float(value) if isinstance(value, np.floating) else value.item())
        elif self._exact:
            self._add_authors(value)
        else:
            self._add_foreign(value, depth)

    def _add_parts(self, type_name: str, value: Any, depth: int) -> None:
        if self._exact and type(value) is Opaque and not value.key:
            raise Unsendable(f"is of type {value.type_name}")
        if type(value) is np.ndarray:
            self._check_size(tokens=_cells(value.shape))
        header, count = Header(type_name), 0
        self.tokens.append(header)
        for part in kind_named(type_name).parts(value):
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

    def _add_authors(self, value: Any) -> None:
        self.is_data = False
        if stays_in_judge(value):
            self.callbacks[str(id(value))] = value
            self.tokens.append(Header(CALLBACK, name=str(id(value))))
        else:
            self.tokens.append(Header(PICKLED))
            self.add(pickled(value))

    def _add_foreign(self, value: Any, depth: int) -> None:
        if (simple := _simplified(value)) is value:
            simple = self.keep(value) if self.keep else Opaque(type(value).__name__)
        elif not isinstance(value, Iterator | numbers.Number):
            is_bare = type(simple) is np.ndarray and not isinstance(value, np.ndarray)
            has_labels = is_bare and not name_of(type(value)).startswith("jax")
            self._note_original(value, type(value).__name__ if has_labels else "")
        self.add(simple, depth + 1)

    def _note_original(self, value: Any, type_name: str = "") -> None:
        key = self.keep(value).key if self.keep else None
        if key or type_name:
            self.tokens.append(Header(CONVERTED, key or (), valid_text(type_name[:100])))

    def _check_size(self, tokens: int = 0, blob: int = 0) -> None:
        too_large = len(self.tokens) + tokens > MAX_TOKENS or len(self.blob) + blob > MAX_BLOB
        if too_large and self._bounded:
            raise Unsendable("is too large")


@remembered
def _travels_as(cls: type) -> str:
    """A subclass travels as its base only if that is a library's, as for a `Parameter`."""
    name = listed_as(cls)
    is_whole = name == name_of(cls) or name.startswith(("pandas.", "scipy.", "torch."))
    return name if is_whole and name != "numpy.generic" else ""


def _simplified(value: Any) -> Any:
    """One step from a result of any other type towards data; the value itself if there is none."""
    if isinstance(value, numbers.Number):
        if isinstance(value, complex | np.complexfloating):
            return complex(value)
        return int(value) if isinstance(value, numbers.Integral) else float(value)  # type: ignore[arg-type]
    if isinstance(value, tuple | Mapping):
        return tuple(value) if isinstance(value, tuple) else dict(value)
    if isinstance(value, type | bytearray | np.generic):
        return value
    if isinstance(value, np.ndarray) and hasattr(value, "mask") and np.any(value.mask):
        return np.where(value.mask, np.nan, np.asarray(value))
    if hasattr(type(value), "__array__"):
        return np.asarray(value)
    if isinstance(value, Sequence | Set | ValuesView | Iterator):
        return list(islice(value, MAX_TOKENS + 1))
    return value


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


class Keeper(Protocol):
    """The worker's side, where what the judge sends is trusted."""

    def find(self, opaque: Opaque) -> Any: ...

    def callback(self, name: str) -> Callable[..., Any]: ...


class Unpacker:
    """Gives back a `Packer`'s values in order, as fresh copies. Trusts nothing in them."""

    def __init__(self, tokens: list[Token], blob: bytes, allowance: Allowance) -> None:
        allowance.spend(len(tokens) * _TOKEN_COST)
        self.converted = ""  # the type of the last foreign value that arrived as an array
        self.originals: list[tuple[Any, ObjectKey]] = []  # the copies of values that were kept
        self.has_handles = False
        self._home: Keeper | None = None
        self._tokens = iter(tokens)
        self._blob = blob
        self._allowance = allowance

    def take(self, home: Keeper | None = None) -> Any:
        """Only a worker has a `home`."""
        self._home = home
        try:
            return self._take(0)
        except Exception as error:  # a library that is handed forged parts may raise anything
            if home or isinstance(error, Malformed):
                raise
            raise Malformed("not a value") from error

    def _take(self, depth: int) -> Any:
        header = next(self._tokens)
        if type(header) is not Header:
            return header
        if depth > 2 * MAX_DEPTH:
            raise ValueError("too deep")
        if header.kind == "ndarray":
            return self._take_array(header)
        if header.kind == CONVERTED:
            self.converted = header.name or self.converted
            value = self._take(depth + 1)
            if header.shape:
                self.originals.append((value, (header.shape[0], header.shape[1])))
            return value
        if self._home and header.kind == PICKLED:
            return pickle.loads(self._take(depth + 1))
        if self._home and header.kind == CALLBACK:
            return self._home.callback(header.name)
        kind, (count,) = kind_named(header.kind), header.shape
        parts = [self._take(depth + 1) for _ in range(count)]
        self._allowance.spend(kind.cost(parts))
        value = kind.whole(header.kind, parts)
        if type(value) is Opaque and value.key:
            self.has_handles = True
            return self._home.find(value) if self._home else value
        return value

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
    if not re.fullmatch(r"[<|]([biufcUS][1-9]\d{0,5}|[Mm]8(\[\d{0,3}[a-zA-Z]{1,2}\])?)", name):
        raise ValueError("not a dtype")
    return np.dtype(name)


def plain(value: object, keep: Keep | None = None) -> Any:
    """The value as the judge would receive it."""
    packer = Packer(keep=keep)
    packer.add(value)
    return Unpacker(packer.tokens, bytes(packer.blob), Allowance()).take()


def is_data(value: object) -> bool:
    """Whether it travels whole, with no function or other object in it."""
    packer = Packer(bounded=False, exact=True)
    with suppress(Unsendable):
        packer.add(value)
        return packer.is_data
    return False
