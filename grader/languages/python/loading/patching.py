"""Replaces a function throughout a program for a while, under whatever name it is kept."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FunctionType, ModuleType
from typing import Any

#: Stands for the value of a name that is not defined.
UNDEFINED: Any = object()
#: The start of every module's name in `sys.modules`, so that none hides a library's.
PREFIX = "submitted_"


class Patch:
    """Replaces every function that goes by one of some names."""

    def __init__(self, names: set[str], wrap: Callable[[Any], Any], original: Any) -> None:
        self.names = names
        self._wrap = wrap
        self._original = original
        self._replacements = [(original, wrap(original))]
        self._replaced: list[tuple[dict[str, Any], str, Any]] = []
        self._defaults: dict[FunctionType, tuple[Any, ...]] = {}

    def covers(self, name: str, value: Any) -> bool:
        if not callable(value):
            # A module or a variable may happen to share a function's name.
            variable = not callable(self._original) and not isinstance(value, ModuleType)
            return name in self.names and (value is UNDEFINED or variable)
        own = isinstance(value, FunctionType) and str(value.__module__).startswith(PREFIX)
        renamed = own and value.__qualname__ in self.names
        ours = any(value is original for original, _ in self._replacements)
        return name in self.names or renamed or ours

    def replace(self, value: Any) -> Any:
        """A file that has its own version of the function gets its own replacement."""
        value = self._original if value is UNDEFINED else value
        for original, replacement in self._replacements:
            if original is value:
                return replacement
        self._replacements.append((value, self._wrap(value)))
        return self._replacements[-1][1]

    def original_of(self, value: Any) -> Any:
        return next((old for old, new in self._replacements if new is value), value)

    def apply(self, namespaces: list[dict[str, Any]]) -> None:
        for namespace in namespaces:
            for name, value in list(namespace.items()):
                self._replace_defaults(value)
                if self.covers(name, value):
                    self._replaced.append((namespace, name, value))
                    namespace[name] = self.replace(value)

    def undo(self) -> None:
        for namespace, name, value in self._replaced:
            namespace[name] = value
        for function, defaults in self._defaults.items():
            function.__defaults__ = defaults
        self._replaced, self._defaults = [], {}

    def _replace_defaults(self, value: Any) -> None:
        """For `def train(step=gradient)`, which took the function when it was defined."""
        if isinstance(value, FunctionType) and value.__defaults__ and value not in self._defaults:
            defaults = self._defaults[value] = value.__defaults__
            value.__defaults__ = tuple(
                self.replace(d) if self.covers("", d) else d for d in defaults
            )


class Patches:
    """The patches that are in force, over the globals of all of a program's modules."""

    def __init__(self) -> None:
        self.namespaces: list[dict[str, Any]] = []
        self._active: list[Patch] = []

    @contextmanager
    def adding(self, patch: Patch) -> Iterator[None]:
        patch.apply(self.namespaces)
        self._active.append(patch)
        try:
            yield
        finally:
            self._active.pop().undo()

    @contextmanager
    def lifted(self) -> Iterator[None]:
        """Top-level code runs once and for all, so it must see and keep the real functions."""
        active, self._active = self._active, []
        for patch in reversed(active):
            patch.undo()
        try:
            yield
        finally:
            self._active = active
            for patch in active:
                patch.apply(self.namespaces)

    def patched(self, name: str, find: Callable[[], Any]) -> tuple[Any, bool]:
        """The value to use for a name that no module's globals hold, and whether it is replaced."""
        if not self._active:
            return find(), False
        value = UNDEFINED
        try:
            value = find()
        except (Exception, SystemExit):
            if not any(name in patch.names for patch in self._active):
                raise
        for patch in reversed(self._active):
            value = patch.original_of(value)
        patches = [patch for patch in self._active if patch.covers(name, value)]
        for patch in patches:
            value = patch.replace(value)
        return value, bool(patches)
