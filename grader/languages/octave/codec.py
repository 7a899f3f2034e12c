"""Values as Octave reads and writes them quickly: a message is a count, then that many doubles.

Each value starts with its kind. An array goes on with its number of axes, their lengths, and its
entries in column-major order; a text or a cell with its length and its contents; a struct with a
cell of names and values; anything else with the name of its class.
"""

from __future__ import annotations

import math
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.values.kind import Opaque
from grader.values.packing import MAX_BLOB, MAX_DEPTH, MAX_TOKENS, Malformed

REAL, LOGICAL, TEXT, CELL, STRUCT, COMPLEX, OTHER = range(7)
_COUNT = struct.Struct("d")


def encode(message: object) -> bytes:
    body = b"".join(_parts(message))
    return _COUNT.pack(len(body) // _COUNT.size) + body


def _parts(value: Any) -> Iterator[bytes]:
    if isinstance(value, str):
        text = value.encode()
        yield _doubles(TEXT, len(text), *text)
    elif isinstance(value, dict):
        yield _doubles(STRUCT)
        yield from _parts([part for key in value for part in (str(key), value[key])])
    elif isinstance(value, list | tuple):
        yield _doubles(CELL, len(value))
        for entry in value:
            yield from _parts(entry)
    else:
        array = np.empty((0, 0)) if value is None else np.asarray(value)
        shape = array.shape if array.ndim > 1 else (array.size, 1)
        yield _doubles(LOGICAL if array.dtype == bool else REAL, len(shape), *shape)
        yield array.astype(float, copy=False).tobytes("F")


def _doubles(*numbers: float) -> bytes:
    return struct.pack(f"{len(numbers)}d", *numbers)


def pop(buffer: bytearray) -> Any:
    """Take the first message, or None if it is not all there. Raises only `Malformed`."""
    if len(buffer) < _COUNT.size:
        return None
    (count,) = _COUNT.unpack_from(buffer)
    if not 0 < count <= MAX_BLOB // _COUNT.size:
        raise Malformed("too much data")
    end = (int(count) + 1) * _COUNT.size
    if len(buffer) < end:
        return None
    numbers = np.frombuffer(buffer[_COUNT.size : end])
    del buffer[:end]
    try:
        return _Decoder(numbers).value(0)
    except (ValueError, TypeError, LookupError, OverflowError) as error:
        raise Malformed("not a value") from error


class _Decoder:
    def __init__(self, numbers: NDArray[np.float64]) -> None:
        self._numbers = numbers
        self._at = self._values = 0

    def value(self, depth: int) -> Any:
        self._values += 1
        if depth > MAX_DEPTH or self._values > MAX_TOKENS:
            raise Malformed("too much data")
        kind = self._count()
        if kind == TEXT:
            return bytes(map(int, self._take(self._count()).tolist())).decode(errors="replace")
        if kind == CELL:
            return [self.value(depth + 1) for _ in range(self._count())]
        if kind == STRUCT:
            pairs = self.value(depth + 1)
            return dict(zip(pairs[::2], pairs[1::2], strict=True))
        if kind == OTHER:
            return Opaque(str(self.value(depth + 1)))
        shape = [self._count() for _ in range(min(self._count(), MAX_DEPTH))]
        entries: NDArray[Any] = self._take(math.prod(shape))
        if kind == LOGICAL:
            entries = entries != 0
        elif kind == COMPLEX:
            entries = entries + 1j * self._take(len(entries))
        # Octave has no scalars but 1x1 matrices.
        is_scalar = len(entries) == 1 and kind != COMPLEX
        return entries.item() if is_scalar else entries.reshape(shape, order="F")

    def _count(self) -> int:
        return int(self._take(1)[0])

    def _take(self, count: int) -> NDArray[np.float64]:
        start, self._at = self._at, self._at + count
        if not start <= self._at <= len(self._numbers):
            raise ValueError("past the end")
        return self._numbers[start : self._at]
