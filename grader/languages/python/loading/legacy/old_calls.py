"""Calls to functions that still exist, and took other arguments or gave other results in 2016.

Rewritten code passes such a call through `lenient` or `python2`. The libraries themselves are not
changed, so they keep their speed and behave as ever towards each other.
"""

from __future__ import annotations

import builtins
import io
import math
import pickle
from collections.abc import Callable, Iterator
from types import GeneratorType
from typing import Any

import numpy as np

from grader.languages.python.loading.legacy import old_numpy, old_python
from grader.languages.python.loading.legacy.old_numpy import integers, is_whole, scalars

Arguments = tuple[list[Any], dict[str, Any]]

#: The functions that took floats as shapes and counts, and the places of those arguments.
_COUNTS = {
    name: places
    for names, places in [
        ("zeros ones empty full identity random random_sample ranf standard_normal", slice(0, 1)),
        ("eye rand randn reshape resize", slice(None)),
        ("tile choice partition argpartition delete histogram", slice(1, 2)),
        ("repmat", slice(1, 3)),
        ("linspace logspace normal uniform randint binomial multivariate_normal", slice(2, 3)),
    ]
    for name in names.split()
}
_COUNT_KEYWORDS = {"shape", "size", "num", "bins", "kth"}
_STACKS = {"vstack", "hstack", "dstack", "column_stack", "row_stack", "stack", "concatenate"}
#: The functions that are most often given a list to make an array of.
_TAKE_LISTS = {"array", "asarray", "matrix", "mat", "append", "sum", "mean", "std", "dot", "plot"}
_TAKE_LISTS |= {"argmin", "argmax", "argsort", "amin", "amax", "min", "max", "exp", "log"}
#: NumPy 2 exports these to a star import, and NumPy 1 left Python's alone.
SHADOWED = {"max", "min", "round", "abs", "pow", "bool"}
#: The keywords that were renamed, for any function of NumPy's or Matplotlib's.
KEYWORDS = {"normed": "density", "axisbg": "facecolor", "newshape": "shape"}
KEYWORDS |= {"basex": "base", "basey": "base"}
#: The names of the functions that `lenient` can help.
LENIENT = {*_COUNTS, *_STACKS, *_TAKE_LISTS}
LENIENT |= {"power", "subtract", "flatten", "ravel", "dump", "sample"}
#: The names of the functions whose results were different.
CHANGED = {"divide", "mode", "floor", "ceil", "float64"}


def lenient(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    """Make the call. If it is refused, try it as the function would once have understood it."""
    try:
        return function(*arguments, **options)
    except (TypeError, ValueError, IndexError):
        # An iterator may be half used by now, and the rest would give a wrong answer.
        is_spent = function in (max, min) and any(isinstance(a, Iterator) for a in arguments)
        if not _library(function) or is_spent:
            raise
        name = function.__name__
        if (old := _old_function(function, arguments)) is None:
            old, (given, options) = function, _modern(function, name, list(arguments), options)
            arguments = tuple(given)
    return old(*arguments, **options)


def renamed(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    """A refused plot is already half drawn, so keywords are renamed before the call."""
    if _library(function) in ("numpy", "matplotlib"):
        options = {KEYWORDS.get(keyword, keyword): value for keyword, value in options.items()}
    return lenient(function, *arguments, **options)


def load(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    """An archive reads its arrays later, when it is too late to try again."""
    if function is np.load and len(arguments) < 3:
        options = {"allow_pickle": True, "encoding": "latin1"} | options
    elif function is pickle.load:
        return function(*map(_binary, arguments), **{"encoding": "latin1"} | options)
    return lenient(function, *arguments, **options)


def python2(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    """Make the call with the result that it had. Only for a file that is surely Python 2."""
    if function is math.floor or function is math.ceil:
        return float(function(*scalars(arguments)))
    if function is np.divide and all(is_whole(np.asarray(value)) for value in arguments[:2]):
        return np.floor_divide(*arguments, **options)
    if function is np.float64 and arguments:
        return np.float64(scalars(arguments[0]))
    if _library(function) == "scipy" and function.__name__ == "mode":
        axis = arguments[1] if len(arguments) > 1 else options.get("axis", 0)
        data = np.ravel(arguments[0]) if axis is None else np.atleast_1d(arguments[0])
        return function(data, axis or 0, keepdims=True)
    return lenient(function, *arguments, **options)


def unshadowed(function: Callable[..., Any], name: str) -> Callable[..., Any]:
    """Python 2's builtin, where a star import has put NumPy's function in its place."""
    if function is getattr(np, name):
        function = old_python.PYTHON2.get(name, getattr(builtins, name))
    return function


def extreme(function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    """A starred `max(a, b)` or `min(a, b)`, which is NumPy's only if `b` can be an axis of `a`."""
    if function is np.max or function is np.min:
        values, axis = arguments[:2]
        if not (np.ndim(values) and isinstance(axis, (int, np.integer, tuple, type(None)))):
            function = getattr(builtins, function.__name__)
    return lenient(function, *arguments, **options)


def _library(function: Any) -> str:
    """The library that a function comes from. The program's own is never called twice."""
    owner = getattr(function, "__self__", None)
    module = getattr(function, "__module__", None) or type(owner).__module__
    library = str(module).partition(".")[0]
    known = ("numpy", "scipy", "matplotlib", "math", "random", "_pickle")
    is_known = library in known or function is max or function is min
    return library if is_known and hasattr(function, "__name__") else ""


def _old_function(function: Any, arguments: tuple[Any, ...]) -> Any:
    """What does the function's old job on these arguments, if it is not the function itself."""
    if function is max or function is min:
        return lambda *values, key=old_python.ranked, **others: function(*values, key=key, **others)
    if function is np.sum and arguments and isinstance(arguments[0], GeneratorType):
        return lambda terms, *ignored, **also_ignored: sum(terms)
    if _library(function) == "math":
        return lambda *values: function(*scalars(values))
    if function is np.subtract:
        return old_numpy.subtract
    if function is np.power:
        return lambda base, exponent: old_numpy.power(np.atleast_1d(base), exponent).reshape(
            np.broadcast(base, exponent).shape
        )[()]
    return None


def _modern(function: Any, name: str, arguments: list[Any], options: dict[str, Any]) -> Arguments:
    """The arguments as the function wants them today."""
    is_method = isinstance(getattr(function, "__self__", None), np.ndarray)
    if name in _COUNTS:
        places = slice(None) if is_method else _COUNTS[name]
        if name in ("reshape", "resize") and not is_method:
            places = slice(1, 2)
        arguments[places] = map(integers, arguments[places])
        options = {k: integers(v) if k in _COUNT_KEYWORDS else v for k, v in options.items()}
    elif name in ("flatten", "ravel") and is_method and arguments in ([0], [1]):
        arguments = ["F" if arguments[0] else "C"]
    elif name == "dump":
        arguments = list(map(_binary, arguments))
    elif name == "sample" and arguments and np.iterable(arguments[0]):
        arguments[0] = list(arguments[0])
    elif name in _STACKS and arguments and np.iterable(arguments[0]):
        if name != "concatenate" or isinstance(arguments[0], (list, tuple)):
            arguments[0] = list(map(old_numpy.array_of, arguments[0]))
        return arguments, options
    if _library(function) in ("numpy", "matplotlib"):
        arguments = list(map(old_numpy.array_of, arguments))
    return arguments, options


def _binary(file: Any) -> Any:
    """A pickle was text, so its file could be opened as text."""
    return file.buffer if isinstance(file, io.TextIOWrapper) else file
