"""Gives modules back the names that they have lost.

Only a lookup that would have failed is answered, so code that runs today runs as before.
"""

from __future__ import annotations

import builtins
import math
import pkgutil
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import numpy as np

from grader.languages.python.loading.hooks import when_imported
from grader.languages.python.loading.legacy import old_python, removed


def _folds(n: int, n_folds: int = 3, shuffle: bool = False, random_state: Any = None) -> list[Any]:
    splitter = import_module("sklearn.model_selection").KFold
    folds = splitter(n_folds, shuffle=shuffle, random_state=random_state if shuffle else None)
    return list(folds.split(range(n)))


#: What has no equal under another name today.
_REWRITTEN: dict[str, Any] = {
    "numpy.NINF": -math.inf,
    "numpy.asscalar": lambda array: array.item(),
    "numpy.asfarray": lambda array, dtype=float: np.asarray(array, dtype=dtype),
    "numpy.in1d": lambda array, *others, **options: np.isin(np.ravel(array), *others, **options),
    "numpy.msort": partial(np.sort, axis=0),
    "scipy.stats.itemfreq": lambda array: np.transpose(np.unique(array, return_counts=True)),
    "matplotlib.pyplot.hold": lambda *state: None,
    "matplotlib.pyplot.ishold": lambda: True,
    "matplotlib.mlab.normpdf": lambda x, mean, deviation: (
        np.exp(-0.5 * ((x - mean) / deviation) ** 2) / (deviation * math.sqrt(2 * math.pi))
    ),
    "sklearn.cross_validation.KFold": _folds,
    "operator.div": old_python.divide,
    "string.join": lambda words, separator=" ": separator.join(words),
    "sys.setdefaultencoding": lambda encoding: None,
    "sets.Set": set,
}
#: The parts of vanished modules that are still called in the same way.
_MOVED = {
    "sklearn.cross_validation.train_test_split": "sklearn.model_selection.train_test_split",
    "sklearn.cross_validation.cross_val_score": "sklearn.model_selection.cross_val_score",
    "sklearn.cross_validation.cross_val_predict": "sklearn.model_selection.cross_val_predict",
    "sklearn.grid_search.GridSearchCV": "sklearn.model_selection.GridSearchCV",
}
#: The modules that had all the names of others, the one that had the last word first.
_INCLUDED = {
    "pylab": ("matplotlib.pyplot", "numpy", "matplotlib.mlab"),
    "numpy.matlib": ("numpy",),
    "matplotlib.pylab": ("matplotlib.pyplot", "numpy", "matplotlib.mlab"),
    "scipy": ("numpy",),
}
_VANISHED = ("sklearn.cross_validation", "sklearn.grid_search", "scipy.misc", "sets")


def restore() -> None:
    if _finder in sys.meta_path:
        return
    sys.meta_path.append(_finder)
    owners = {name.rpartition(".")[0] for name in (*_REWRITTEN, *_renamed())}
    for module in (owners | _INCLUDED.keys()) - {""}:
        when_imported(module, _complete)


def starred(module: str) -> dict[str, Any]:
    """The names that `from module import *` no longer brings."""
    names = {}
    for old in (*_REWRITTEN, *_renamed()):
        owner, _, name = old.rpartition(".")
        if owner in (module, *_INCLUDED.get(module, ())):
            with suppress(AttributeError):  # the new name may be newer than the library
                names[name] = _old(old)
    if module == "scipy":
        names = {name: getattr(np, name) for name in np.__all__} | names
    return {name: value for name, value in names.items() if not hasattr(builtins, name)}


@cache
def _renamed() -> dict[str, str]:
    known = removed.names() | removed.python2_names()
    return {name: removal.same for name, removal in known.items() if removal.same} | _MOVED


def _old(name: str) -> Any:
    return _REWRITTEN[name] if name in _REWRITTEN else pkgutil.resolve_name(_renamed()[name])


def _complete(module: ModuleType) -> None:
    own: Callable[[str], Any] | None = vars(module).get("__getattr__")

    def find(name: str) -> Any:
        try:
            if own:
                return own(name)
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        except (AttributeError, ImportError):
            value = _lost(module.__name__, name)
            if value is None:
                raise
        setattr(module, name, value)
        return value

    vars(module)["__getattr__"] = find


def _lost(module: str, name: str) -> Any:
    if f"{module}.{name}" in _VANISHED:
        return import_module(f"{module}.{name}")
    for owner in (module, *_INCLUDED.get(module, ())):
        if (old := f"{owner}.{name}") in _REWRITTEN or old in _renamed():
            return _old(old)
    if module == "scipy" and name in np.__all__ and not name.startswith("_"):
        return getattr(np, name)
    if module in _VANISHED and module in removed.names() and not name.startswith("_"):
        # The rest of it worked differently, so the error names the module as what is missing.
        raise ModuleNotFoundError(f"No module named {module!r}", name=module)
    return None


class _VanishedModules:
    """The last of the finders, which is asked only for modules that do not exist."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        is_known = name in _VANISHED or name in ("cPickle", "StringIO", "cStringIO")
        return ModuleSpec(name, self) if is_known else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ not in _VANISHED:
            sys.modules[module.__name__] = _old(module.__name__)


_finder = _VanishedModules()
