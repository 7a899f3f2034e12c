"""The spellings of a forbidden function: its other paths, its method and its layer."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from grader.rubric.forbidden import full_name, library_object

#: The classes whose methods are a module's functions in another spelling.
_RECEIVERS = {
    "builtins": ("builtins.list", "builtins.str", "builtins.dict", "builtins.set"),
    "scipy": ("scipy.sparse.csr_matrix",),
    "numpy": ("numpy.ndarray", "numpy.matrix"),
    "numpy.random": ("numpy.random.Generator", "numpy.random.RandomState"),
    "random": ("random.Random",),
    "pandas": ("pandas.DataFrame", "pandas.Series"),
    "torch": ("torch.Tensor",),
}
#: Modules that have one operation under one name, as objects that differ.
_FAMILIES = [
    ("torch", "torch.nn.functional", "torch.special", "torch.linalg"),
    ("numpy", "numpy.linalg", "numpy.ma"),
]
_SYNONYMS = [
    ("max", "amax"),
    ("min", "amin"),
    ("round", "around"),
    ("abs", "absolute"),
    ("sigmoid", "expit"),
]
_LAYER_ENDINGS = ("", "loss", "1d", "2d", "3d")
_GATHERERS = {"pylab": "numpy"}  # modules that hand on another library's functions


class ForbiddenFunction:
    """Its library is imported only if the program has a name that may be one of its spellings."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._path = full_name(name)
        self._module, _, self._last = self._path.rpartition(".")
        self._library = self._path.partition(".")[0]
        self._words = next((set(s) for s in _SYNONYMS if self._last in s), {self._last})
        if self._library == "torch":
            self._words |= {f"{word}_" for word in self._words}  # in place
        self._layers = {self._last.replace("_", "") + ending for ending in _LAYER_ENDINGS}

    def is_named(self, dotted: str) -> bool:
        """Whether a dotted name, from outside the program, leads to it."""
        root, last = dotted.partition(".")[0], dotted.rpartition(".")[2]
        if dotted == self._path or _GATHERERS.get(root, root) != self._library:
            return dotted == self._path
        # NumPy is at hand, and has many functions under two names.
        is_likely = self._library == "numpy" or last in self._words or last.lower() in self._layers
        return is_likely and self._is(library_object(dotted))

    def may_be_attribute(self, name: str) -> bool:
        """Whether `x.name` may be it, for some `x`."""
        return name in self._words and self._module != "builtins"

    def is_only_method(self, name: str, text: str) -> bool:
        """Whether it is the only method of this name that a program with this text could mean."""
        if re.search(rf"\bdef\s+{name}\b|\.{name}\s*=(?!=)", text):
            return False
        libraries = (each for each in _RECEIVERS if each == "builtins" or each in text)
        kinds = [kind for each in {self._library, *libraries} for kind in _RECEIVERS.get(each, ())]
        methods = [found for kind in kinds if (found := library_object(f"{kind}.{name}"))]
        return bool(methods) and all(map(self._is, methods))

    def _is(self, value: object) -> bool:
        return value is not None and any(value is each for each in self._spellings)

    @cached_property
    def _spellings(self) -> list[Any]:
        return [found for path in self._paths() if callable(found := library_object(path))]

    def _paths(self) -> Iterator[str]:
        yield self._path
        own = library_object(self._path)
        # A layer's parts may be allowed where the layer is not.
        if inspect.isclass(own) or self._module == "builtins":
            return
        # The author may have named it by an inner path, such as numpy.core.fromnumeric.sort.
        is_public = own is library_object(f"{self._library}.{self._last}")
        home = self._library if is_public else self._module
        family = next((each for each in _FAMILIES if home in each), (home,))
        for module in family:
            for word in self._words:
                yield f"{module}.{word}"
                # A method of the same name alone, such as Tensor.unfold, does something else.
                if library_object(f"{module}.{word.rstrip('_')}"):
                    yield from (f"{kind}.{word}" for kind in _RECEIVERS.get(module, ()))
        if family[0] == "torch" and library_object(f"torch.nn.functional.{self._last}"):
            names = dir(library_object("torch.nn"))
            yield from (f"torch.nn.{name}" for name in names if name.lower() in self._layers)
