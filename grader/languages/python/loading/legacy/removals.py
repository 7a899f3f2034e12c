"""Recognises an error that an older version of a library would not have raised.

Nothing here imports a library that the program has not imported.
"""

from __future__ import annotations

import ast
import re
import sys
import traceback
from collections.abc import Hashable, Iterator, Set
from numbers import Integral
from opcode import opmap
from types import ModuleType
from typing import Any

from grader.languages.python.loading.legacy import removed
from grader.languages.python.loading.legacy.failed_line import FailedLine
from grader.languages.python.loading.legacy.removed import Removal

_NOT_IN_NUMPY = re.compile(r"module 'numpy' has no attribute '(\w+)'|`np\.(\w+)` was removed")
_NO_PARAMETER = re.compile(r"Invalid parameter '(?P<keyword>\w+)' for estimator (?P<function>\w+)")
_NOT_IN_MODULE = re.compile(r"cannot import name '(\w+)' from '([\w.]+)'")
_NO_KEYWORD = re.compile(
    r"(?:(?P<function>[\w.]+?)(?:\.__init__)?\(\) )?"
    r"got an unexpected keyword argument '(?P<keyword>\w+)'"
)
_NOT_A_SCALAR = re.compile("only 0-dimensional arrays can be|a real number is required, not numpy")
_AXIS_BY_POSITION = re.compile(r"(?:DataFrame\.)?(drop|concat)\(\) takes .* positional argument")
_NOT_AN_INTEGER = re.compile(r"'(float|numpy.float\d+)' object cannot be interpreted as an integer")
_SUMMARIES = {"mean", "median", "std", "var", "corr", "cov", "quantile", "pivot_table"}
_NOT_NUMBERS = re.compile(
    "does not support operation|agg function failed|[Cc]ould not convert|Cannot perform reduction"
)
_SHORT_NAMES = {"matplotlib.pyplot.": "plt.", "numpy.": "np.", "pandas.": "pd."}


def explain(error: BaseException) -> str | None:
    """What was removed, in which version, and what to write instead. None for any other error."""
    line = None
    for link in _chain(error):
        line = FailedLine.of(link) or line  # a cause that was raised in C has no traceback
        try:
            text = str(link)
        except Exception:  # the program's own `__str__`
            continue
        for recognise in _RECOGNISERS:
            if explanation := recognise(link, text, line):
                return explanation
    return None


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """The error and those that it passes on. A handler that fails has a mistake of its own."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or (error.__context__ if _raised_by_handler(error) else None)


def _raised_by_handler(error: BaseException) -> bool:
    last, caught = error.__traceback__, error.__context__ and error.__context__.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if not last or not caught or last.tb_frame is not caught.tb_frame:
        return False
    return last.tb_frame.f_code.co_code[last.tb_lasti] == opmap["RAISE_VARARGS"]


def _sentence(what: str, removal: Removal) -> str:
    library = removed.LIBRARIES.get(removal.library, "Python")
    text = f"{what} was removed in {library} {removal.version}. "
    # A replacement with words in it is a phrase, and any other is code.
    if re.search(r"^(nothing|an? )|\b(or|and|after|before|for|in) ", removal.replacement):
        text += f"In its place, write {removal.replacement}."
    else:
        text += f"Write `{removal.replacement}` instead."
    for module, short in _SHORT_NAMES.items():
        text = text.replace(module, short)
    return text


def _name(error: BaseException, text: str, line: FailedLine | None) -> str | None:
    known = removed.names() | (removed.python2_names() if line and line.dialect else {})
    for name, shown in _missing_names(error, text, line):
        if name in known:
            return _sentence(f"`{shown}`", known[name])
        if removal := _removed_from_numpy_2(name):
            return _sentence(f"`{shown}`", removal)
    return None


def _missing_names(
    error: BaseException, text: str, line: FailedLine | None
) -> Iterator[tuple[str, str]]:
    """Each name under which the missing thing may be listed, and how a student knows it."""
    if isinstance(error, AttributeError) and (found := _NOT_IN_NUMPY.match(text)):
        yield (f"numpy.{found[1] or found[2]}",) * 2
    elif isinstance(error, AttributeError) and error.name:
        if isinstance(error.obj, ModuleType):
            module = error.obj.__name__
            yield (f"{module}.{error.name}",) * 2
            yield from _starred(vars(error.obj), error.name) if "pylab" in module else ()
            return
        kind = error.obj if isinstance(error.obj, type) else type(error.obj)
        for base in kind.__mro__:
            library = str(base.__module__).partition(".")[0].replace("mpl_toolkits", "matplotlib")
            yield f"{library}.{base.__name__}.{error.name}", f"{kind.__name__}.{error.name}"
    elif isinstance(error, ImportError):
        if found := _NOT_IN_MODULE.match(text):
            yield (f"{found[2]}.{found[1]}",) * 2
        elif found := re.search(r"`(\w+)` has been removed from scikit-learn", text):
            yield (f"sklearn.datasets.{found[1]}",) * 2
        elif error.name:
            yield (error.name,) * 2
    elif isinstance(error, NameError) and error.name and line:
        yield from _starred(line.frame.f_globals, error.name)


def _starred(names: dict[str, object], missing: str) -> Iterator[tuple[str, str]]:
    """Nobody imports these witnesses by name, so they show that a star import has run."""
    for witness, module in (("nextafter", "numpy"), ("get_figlabels", "matplotlib.pyplot")):
        if witness in names:
            yield (f"{module}.{missing}",) * 2


def _removed_from_numpy_2(name: str) -> Removal | None:
    """NumPy has its own table of these, with advice."""
    module, _, attribute = name.rpartition(".")
    expired = getattr(sys.modules["numpy"], "__expired_attributes__", {})
    if module != "numpy" or attribute not in expired:
        return None
    return Removal("numpy", "2.0", f"what NumPy suggests, in its words: {expired[attribute]}"[:-1])


def _keyword(error: BaseException, text: str, line: FailedLine | None) -> str | None:
    if not (found := _NO_KEYWORD.match(text) or _NO_PARAMETER.match(text)):
        return None
    function, keyword = found["function"] or (line.callee if line else ""), found["keyword"]
    for library in removed.LIBRARIES.keys() & sys.modules.keys():
        removal = removed.keywords().get(f"{library}.{function}.{keyword}")
        if removal and not _is_own(function, line):
            return _sentence(f"The argument `{keyword}=` of this call", removal)
    return None


def _is_own(function: str, line: FailedLine | None) -> bool:
    """Whether the name is that of the program's own function or class, and not a library's."""
    value = line.frame.f_globals.get(function.partition(".")[0]) if line else None
    library = str(getattr(value, "__module__", "")).partition(".")[0]
    return callable(value) and library not in removed.LIBRARIES


def _message(error: BaseException, text: str, line: FailedLine | None) -> str | None:
    table = removed.rows(removed.MESSAGES)
    if line and (dialect := line.dialect) and not dialect.is_python3:
        table += removed.rows(removed.MESSAGES_OF_2016)
        table += removed.rows(removed.MESSAGES_OF_PYTHON2) if dialect.is_python2 else []
    for library, pattern, what, version, replacement in table:
        found = library in sys.modules and re.search(pattern, text)
        if found and not _is_own(text.partition("(")[0], line):
            return _sentence(what, Removal(library, version, replacement))
    return None


def _array_as_number(error: BaseException, text: str, line: FailedLine | None) -> str | None:
    """NumPy says the same of a 1x1, which was a number, and of a vector, which never was."""
    if not (isinstance(error, TypeError) and _NOT_A_SCALAR.search(text)):
        return None
    if line and (sizes := line.sizes_of_arrays_used_as_numbers()):
        if sizes != {1}:
            return None
    elif line and line.dialect and not line.file_text():  # a 1x1 would have been let through
        return None
    what = "The use of an array of one element, such as a 1x1, as a number"
    return _sentence(what, Removal("numpy", "2.4", "x.item()"))


def _random(error: BaseException, text: str, line: FailedLine | None) -> str | None:
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    if not frames or frames[-1].f_globals.get("__name__") != "random":
        return None
    given = frames[-1].f_locals
    if text.startswith("Population must be") and isinstance(given.get("population"), Set):
        return _sentence("`random.sample` of a set", Removal("random", "3.11", "sorted(x)"))
    if text.startswith("The only supported seed") and isinstance(given.get("a"), Hashable):
        removal = Removal("random", "3.11", "a number, such as int(x) or moment.timestamp()")
        return _sentence("Seeding `random` with any object, such as a `datetime`,", removal)
    return None


def _changed_call(error: BaseException, text: str, line: FailedLine | None) -> str | None:
    """Errors that are ordinary mistakes too, so that only the line can tell."""
    if line is None:
        return None
    if (found := _AXIS_BY_POSITION.match(text)) and not _is_own(found[1], line):
        seconds = {ast.unparse(node) for call in line.calls(found[1]) for node in call.args[1:2]}
        if seconds & {"0", "1", "'index'", "'columns'"}:
            what = f"Giving `{found[1]}` its axis by position"
            return _sentence(what, Removal("pandas", "2.0", "axis="))
    if text.startswith("invalid index to scalar") and line.indexes_result_of("mode"):
        what = "The axis of length 1 in the result of `scipy.stats.mode`"
        removal = Removal("scipy", "1.11", "mode(x, keepdims=True)")
        return _sentence(what, removal) if "scipy.stats" in sys.modules else None
    if "is not recognized as numeric" in text and line.callee == "mode":
        what = "`scipy.stats.mode` of values that are not numbers"
        return _sentence(what, Removal("scipy", "1.11", "numpy.unique(x, return_counts=True)"))
    if line.callee in ("max", "min"):
        calls = [call for call in line.calls(line.callee) if isinstance(call.func, ast.Name)]
        is_starred = "nextafter" in line.frame.f_globals
        if is_starred and any(len(call.args) > 1 for call in calls):
            return (
                f"Since NumPy 2.0, `from numpy import *` replaces Python's `{line.callee}` by "
                f"NumPy's. Write `from builtins import {line.callee}` below that import."
            )
    # Python itself never took a float, and rewritten code calls its `range` through `_xrange`.
    is_python2 = line.dialect and line.dialect.is_python2
    if is_python2 and _NOT_AN_INTEGER.match(text) and not _passed_through("_xrange", error):
        return _sentence("The use of a float as a count", Removal("numpy", "1.12", "int(x)"))
    return None


def _pandas(error: BaseException, text: str, line: FailedLine | None) -> str | None:
    """Errors that only the table, and what was asked of it, can tell from mistakes."""
    pandas = sys.modules.get("pandas")
    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    entered = (f for f in frames if str(f.f_globals.get("__name__")).startswith("pandas."))
    for frame in entered if pandas else ():
        given, method = frame.f_locals, frame.f_code.co_name
        table = given.get("self")
        if method == "__getitem__" and type(error) is KeyError and _is_position(table, given):
            what = "`series[position]`, where the labels are not numbers,"
            return _sentence(what, Removal("pandas", "3.0", "series.iloc[position]"))
        if type(table).__name__.endswith("StringArray") and "with a sequence" in text:
            removal = Removal("pandas", "3.0", "x.astype(object) before the assignment")
            return _sentence("Putting a list in a column of text", removal)
        is_frame = type(table).__name__ in ("DataFrame", "DataFrameGroupBy")
        if is_frame and method in _SUMMARIES and _NOT_NUMBERS.search(text):
            what = f"Skipping the columns of text in `{method}`"
            removal = Removal("pandas", "2.0", "numeric_only=True, or choose the columns first")
            return _sentence(what, removal)
    return None


def _is_position(series: Any, given: dict[str, Any]) -> bool:
    key = given.get("key")
    if type(series).__name__ != "Series" or not isinstance(key, Integral):
        return False
    labels = series.index.get_level_values(0)
    return labels.dtype.kind not in "iuf" and -len(series) <= int(key) < len(series)


def _scope(error: BaseException, text: str, line: FailedLine | None) -> str | None:
    """In Python 2, more variables outlived the code that set them."""
    found = re.search(r"'(\w+)'", text) if isinstance(error, NameError) else None
    if not (found and line and line.dialect and line.dialect.is_python2):
        return None
    name = found[1]
    setters = rf"\bexcept .*(,| as) *{name} *:|\[.*\bfor .*\b{name}\b.* in |\bexec\b.*\b{name} *="
    if not re.search(setters, line.file_text()):
        return None
    return (
        f"Since Python 3.0, `{name}` does not outlive the `except`, `exec` or comprehension that "
        "sets it. Assign it in a statement of its own."
    )


_RECOGNISERS = (
    _name,
    _keyword,
    _message,
    _array_as_number,
    _random,
    _changed_call,
    _pandas,
    _scope,
)


def _passed_through(function: str, error: BaseException) -> bool:
    frames = traceback.walk_tb(error.__traceback__)
    return any(frame.f_code.co_name == function for frame, _ in frames)
