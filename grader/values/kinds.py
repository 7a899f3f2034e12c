"""Every kind of value. A new kind is a module and an entry here."""

from __future__ import annotations

from grader.values.arrays import Arrays
from grader.values.containers import Dicts, Sequences
from grader.values.kind import Opaques, ValueKind
from grader.values.scalars import Scalars

KINDS = [Scalars(), Arrays(), Sequences(), Dicts(), Opaques()]
_BY_TYPE = {cls: kind for kind in KINDS for cls in kind.types}
TYPES = {cls.__name__: cls for cls in _BY_TYPE}


def kind_of(cls: type) -> ValueKind:
    return next((_BY_TYPE[base] for base in cls.__mro__ if base in _BY_TYPE), ValueKind())
