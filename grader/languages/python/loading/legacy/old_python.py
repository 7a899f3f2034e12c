"""The builtins, methods and operators of Python 2.7."""

from __future__ import annotations

import functools
import itertools
import math
import operator
import sys
from collections.abc import Callable, MappingView
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

import numpy as np

from grader.languages.python.loading.legacy.old_numpy import integers, is_whole, scalars

_EXACT = Context(prec=800)  # more digits than any float has


def divide(left: Any, right: Any) -> Any:
    if isinstance(left, float) or isinstance(right, float):
        return left / right
    return left // right if is_whole(left) and is_whole(right) else left / right


def divide_in_place(left: Any, right: Any) -> Any:
    if is_whole(left) and is_whole(right):
        left //= right
    else:
        left /= right
    return left


def ranked(value: Any) -> Any:
    """None came before every number."""
    return -math.inf if value is None else value


def listed(value: Any) -> Any:
    return list(value) if isinstance(value, MappingView) else value  # type: ignore[call-overload]


def _round(number: Any, ndigits: int = 0) -> float:
    """Halves go away from zero, and the result is a float."""
    value = math.ldexp(scalars(number), 0)  # unlike `float`, this refuses a string
    # Only a multiple of this power of two can lie exactly halfway.
    if not math.isfinite(value) or not math.ldexp(value, ndigits + 1).is_integer():
        return round(value, ndigits)
    return float(Decimal(value).quantize(Decimal(1).scaleb(-int(ndigits)), ROUND_HALF_UP, _EXACT))


def _round_either(number: Any, *digits: Any, **options: Any) -> Any:
    """Only Python 2 could round an array."""
    return (_round if isinstance(number, np.ndarray) else round)(number, *digits, **options)


def _cmp(left: Any, right: Any) -> int:
    left, right = ranked(left), ranked(right)
    return bool(left > right) - bool(left < right)


def _order(cmp: Any = None, key: Any = None, reverse: Any = False) -> dict[str, Any]:
    if cmp is None:
        return {"key": key, "reverse": reverse}
    compared = functools.cmp_to_key(cmp)
    return {"key": (lambda item: compared(key(item))) if key else compared, "reverse": reverse}


def _sorted(items: Any, *arguments: Any, **options: Any) -> list[Any]:
    return sorted(items, **_order(*arguments, **options))


def _map(function: Any, *sequences: Any) -> list[Any]:
    """Shorter sequences were padded with None."""
    function = _taking_arrays(function)
    if len(sequences) == 1:
        return list(sequences[0] if function is None else map(function, sequences[0]))
    rows = itertools.zip_longest(*sequences)
    return list(rows if function is None else itertools.starmap(function, rows))


def _map_either(function: Any, *sequences: Any) -> list[Any]:
    return list(map(_taking_arrays(function), *sequences))


def _taking_arrays(function: Any) -> Any:
    if function is float or function is int or getattr(function, "__self__", None) is math:
        return lambda *values: function(*scalars(values))
    return function


def _filter(function: Any, items: Any) -> Any:
    kept = list(filter(function, items))
    if isinstance(items, str):
        return "".join(kept)
    return tuple(kept) if isinstance(items, tuple) else kept


def _xrange(*ends: Any) -> range:
    try:
        return range(*ends)
    except TypeError:
        return range(*(integers(end) if isinstance(end, np.ndarray) else end for end in ends))


def _listing(function: Callable[..., Any]) -> Callable[..., list[Any]]:
    return lambda *arguments, **options: list(function(*arguments, **options))


def _execfile(path: str, *scopes: Any) -> None:
    from grader.languages.python.loading.legacy import Legacy, parse_either

    with open(path, encoding="latin-1") as file:
        tree, _ = parse_either(file.read(), path)
    legacy = Legacy(tree.body, seems_python2=True)
    tree.body = [legacy.rewrite(statement) for statement in tree.body]
    exec(compile(tree, path, "exec", dont_inherit=True), *(scopes or [sys._getframe(1).f_globals]))


#: What Python 3 does not have, so that no code is the worse for it.
LOST: dict[str, Any] = {
    "xrange": _xrange,
    "raw_input": lambda *prompt: input(*prompt),
    "reduce": functools.reduce,
    "long": int,
    "unicode": str,
    "basestring": str,
    "unichr": chr,
    "cmp": _cmp,
    "apply": lambda function, arguments=(), options=(): function(*arguments, **dict(options)),
    "execfile": _execfile,
    "reload": lambda module: module,
    "StandardError": Exception,
}
#: For a file that could be either: these serve the uses of both languages.
EITHER: dict[str, Any] = {
    "map": _map_either,
    "filter": _listing(filter),
    "zip": _listing(zip),
    "round": _round_either,
    "sorted": _sorted,
}
PYTHON2: dict[str, Any] = EITHER | {
    "map": _map,
    "filter": _filter,
    "range": _listing(_xrange),
    "round": _round,
    "file": open,
}

#: Methods that are gone, by name: whose they were, and what they did.
METHODS: dict[str, tuple[Callable[[Any], bool], Callable[..., Any]]] = {
    "next": (lambda owner: hasattr(owner, "__next__"), next),
    "has_key": (lambda owner: isinstance(owner, dict), operator.contains),
    "iteritems": (lambda owner: hasattr(owner, "items"), lambda owner: iter(owner.items())),
    "iterkeys": (lambda owner: isinstance(owner, dict), iter),
    "itervalues": (lambda owner: isinstance(owner, dict), lambda owner: iter(owner.values())),
    "ptp": (lambda owner: isinstance(owner, np.ndarray), np.ptp),
    "tostring": (lambda owner: isinstance(owner, np.ndarray), np.ndarray.tobytes),
    "itemset": (lambda owner: isinstance(owner, np.ndarray), lambda *given: _itemset(*given)),
    "hold": (lambda owner: hasattr(owner, "plot"), lambda *state: None),
}


def _itemset(array: Any, *arguments: Any) -> None:
    *place, value = arguments
    index = place[0] if len(place) == 1 else tuple(place)
    (array if isinstance(index, tuple) else array.flat)[index] = value


def method(owner: Any, name: str) -> Any:
    """`owner.name`, also if it is a method that is gone or has lost a parameter."""
    if name == "sort" and isinstance(owner, list):
        return lambda *arguments, **options: owner.sort(**_order(*arguments, **options))
    try:
        return getattr(owner, name)
    except AttributeError:
        if name not in METHODS or not METHODS[name][0](owner):
            raise
    return functools.partial(METHODS[name][1], owner)
