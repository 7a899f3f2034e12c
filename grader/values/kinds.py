"""Every kind of value. A new kind is a module and an entry here.

A kind is imported when its first value is met, so a library that nobody uses costs nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name
from typing import Any, TypeVar

from grader.values.kind import Change, ValueKind

T = TypeVar("T")

#: Each kind, and its types by their top-level package and their name.
_KINDS = {
    "scalars:Scalars": "NoneType bool str bytes int float complex numpy.generic",
    "arrays:Arrays": "numpy.ndarray",
    "containers:Sequences": "list tuple set frozenset torch.Size",
    "containers:Dicts": "dict collections.OrderedDict collections.Counter",
    "dates:Times": "datetime.date datetime.datetime datetime.time datetime.timedelta "
    "numpy.datetime64 numpy.timedelta64",
    "frames:Frames": "pandas.DataFrame pandas.Series",
    "columns:Indexes": "pandas.Index pandas.ExtensionArray",
    "columns:Cells": "pandas.Timestamp pandas.Timedelta pandas.Period pandas.Interval "
    "pandas.NaTType pandas.NAType",
    "sparse:SparseMatrices": "scipy.spmatrix scipy.sparray",
    "tensors:Tensors": "torch.Tensor",
    "tensors:TensorSettings": "torch.dtype torch.device",
    "kind:Opaques": "grader.Opaque grader.Remote",
}
_HOMES = {name: home for home, names in _KINDS.items() for name in names.split()}


def remembered(function: Callable[[type], T]) -> Callable[[type], T]:
    """`cache`, with a signature under which a type checker takes a class for hashable."""
    return cache(function)


def name_of(cls: type) -> str:
    package = str(cls.__module__).partition(".")[0]
    return cls.__name__ if package == "builtins" else f"{package}.{cls.__name__}"


@remembered
def listed_as(cls: type) -> str:
    """The name of its nearest listed base, or nothing. A sparse matrix may be a dict too."""
    names = (name for name in map(name_of, cls.__mro__) if name in _HOMES)
    return min(names, key=lambda name: name == "dict", default="")


@cache
def kind_named(type_name: str) -> ValueKind:
    kind: ValueKind = resolve_name(f"grader.values.{_HOMES[type_name]}")()
    return kind


@remembered
def kind_of(cls: type) -> ValueKind:
    return kind_named(name) if (name := listed_as(cls)) else ValueKind()


def as_array(value: Any) -> Any:
    """The entries of an array, a frame or a tensor; None for anything else."""
    return kind_of(type(value)).as_array(value)


def renumbered(value: Any, change: Change) -> Any:
    return kind_of(type(value)).renumbered(value, change)


def size_of(value: Any) -> int:
    """How many entries it has, if it is like an array."""
    if listed_as(type(value)) == "torch.Tensor":
        return int(value.numel())
    is_sized = type(kind_of(type(value))).as_array is not ValueKind.as_array
    return int(value.size) if is_sized else 0
