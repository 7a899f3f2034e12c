"""What a program's modules share: imports, the names that they lend each other, and patches."""

from __future__ import annotations

import builtins
import importlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from opcode import opmap
from types import FunctionType, ModuleType
from typing import Any

from grader.languages.python.loading import rewriting
from grader.languages.python.loading.files import Files
from grader.languages.python.loading.finding import Finder
from grader.languages.python.loading.module import PREFIX, UNDEFINED, LazyModule
from grader.languages.python.loading.source import Source
from grader.languages.python.loading.syntax import Imported, is_within
from grader.program import Program


class Patch:
    """Replaces every function that goes by one of some names."""

    def __init__(self, names: set[str], wrap: Callable[[Any], Any], original: Any) -> None:
        self.names = names
        self._wrap = wrap
        self._original = original
        self._replacements = [(original, wrap(original))]
        self._defaults: dict[FunctionType, tuple[Any, ...]] = {}

    def covers(self, name: str, value: Any) -> bool:
        if not callable(value):
            # A module or a variable may happen to share a function's name.
            variable = not callable(self._original) and not isinstance(value, ModuleType)
            return name in self.names and (value is UNDEFINED or variable)
        own = str(getattr(value, "__module__", "")).startswith(PREFIX)
        renamed = own and getattr(value, "__qualname__", "") in self.names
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

    def replace_defaults(self, value: Any) -> None:
        """For `def train(step=gradient)`, which took the function when it was defined."""
        if isinstance(value, FunctionType) and value.__defaults__ and value not in self._defaults:
            defaults = self._defaults[value] = value.__defaults__
            value.__defaults__ = tuple(
                self.replace(d) if self.covers("", d) else d for d in defaults
            )

    def restore_defaults(self) -> None:
        for function, defaults in self._defaults.items():
            function.__defaults__ = defaults


class Runtime:
    def __init__(self, program: Program, files: Files, finder: Finder) -> None:
        self.files = files
        self.finder = finder
        self.among_python2 = any(
            home.source.is_python2 for home in finder.homes.values() if not home.unwritten
        )
        if program.python2:
            from grader.languages.python.loading.legacy import restore_libraries

            restore_libraries()
        self._data = list(program.files)
        self.forbidden = [
            n for rule in program.rules if rule.kind == "no_imports" for n in rule.names
        ]
        self._modules: dict[Source, LazyModule] = {}
        self._patches: list[Patch] = []
        self._setting_up = False

    def module(self, source: Source) -> LazyModule:
        if source not in self._modules:
            self._modules[source] = LazyModule(source, self)
        return self._modules[source]

    def builtins(self, source: Source) -> dict[str, Any]:
        """The builtins that are different for the program's code."""
        names: dict[str, Any] = {
            "__import__": partial(self._import, source),
            rewriting.LOCATE: partial(rewriting.locate, own_files=self._data),
        }
        if self.forbidden:
            names["getattr"] = self._getattr
        return names

    def provided(self, name: str, besides: Source | None = None) -> Any:
        """A wanted function or a given helper, for a file that does not have it."""
        provider = self.finder.provider(name)
        if provider is None or provider[0] is besides:
            return UNDEFINED
        return self.module(provider[0]).value(provider[1])

    def member(self, source: Source, name: str) -> Any:
        """An attribute that a module's own code does not set."""
        submodule = self.files.submodule(source, name)
        if submodule and submodule is not source:
            return self.module(submodule).module
        value = self.provided(name)
        if value is UNDEFINED and source.stem in sys.stdlib_module_names:
            return getattr(importlib.import_module(source.stem), name, UNDEFINED)
        return value

    def exported(self, importer: Source, star: Imported, name: str) -> Any:
        """What `from module import *` binds to the name."""
        if source := self.files.module(importer, star.module, star.level):
            return self.module(source).value(name)
        library = self._library(importer, importlib.import_module(star.module))
        if name in getattr(library, "__all__", vars(library)):
            return getattr(library, name)
        return UNDEFINED

    @contextmanager
    def patching(self, patch: Patch) -> Iterator[None]:
        """Patched names are kept out of the globals, so that each use comes through `patched`."""
        for module in self._modules.values():
            for name, value in list(module.globals.items()):
                patch.replace_defaults(value)
                if patch.covers(name, value):
                    del module.globals[name]
        self._patches.append(patch)
        try:
            yield
        finally:
            self._patches.remove(patch)
            patch.restore_defaults()

    @contextmanager
    def unpatched(self) -> Iterator[None]:
        """Top-level code runs once and for all, so it must see and keep the real functions."""
        outer, self._setting_up = self._setting_up, True
        try:
            yield
        finally:
            self._setting_up = outer

    def patched(self, name: str, find: Callable[[], Any]) -> tuple[Any, bool]:
        """The value to use for a name, and whether a patch covers it."""
        if not self._patches:
            return find(), False
        value = UNDEFINED
        if self._setting_up or not any(name in patch.names for patch in self._patches):
            value = find()
        else:
            with suppress(Exception, SystemExit):
                value = find()
        for patch in self._patches:
            patch.replace_defaults(value)
        patches = [patch for patch in self._patches if patch.covers(name, value)]
        for patch in [] if self._setting_up else patches:
            value = patch.replace(value)
        return value, bool(patches)

    def _import(
        self,
        importer: Source,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Any = (),
        level: int = 0,
    ) -> ModuleType:
        members = list(fromlist or ())
        if self.forbidden:
            # An import statement in the file is judged beforehand, and only where it is used.
            caller = sys._getframe(1)
            statement = caller.f_code.co_code[caller.f_lasti] == opmap["IMPORT_NAME"]
            if not (statement and caller.f_code.co_filename == importer.filename):
                for dotted in (name, *(f"{name}.{member}" for member in members)):
                    self._refuse_if_forbidden(dotted)
        source = self.files.module(importer, name, level)
        source = source or self.files.enclosing_package(importer, name, members)
        if source is None:
            return self._library(importer, builtins.__import__(name, None, None, members))
        module = self.module(source).module
        *folders, last = name.split(".")
        while folders and not members:  # `import a.b` binds `a`
            parent = self.files.module(importer, ".".join(folders))
            package = self.module(parent or self.files.package("/".join(folders))).module
            setattr(package, last, module)
            module, last = package, folders.pop()
        return module

    def _library(self, importer: Source, module: ModuleType) -> ModuleType:
        if module is importlib:
            module = ModuleType("importlib")
            vars(module).update(
                __getattr__=partial(getattr, importlib),
                __import__=partial(self._import, importer),
                import_module=partial(self._import_module, importer),
                reload=lambda loaded: loaded,
            )
        return module

    def _import_module(self, importer: Source, name: str, package: str | None = None) -> ModuleType:
        if name.startswith("."):
            name = importlib.import_module("importlib.util").resolve_name(name, package)
        return self._import(importer, name, fromlist=["__name__"])

    def _getattr(self, owner: Any, name: str, *default: Any) -> Any:
        if isinstance(owner, ModuleType):
            self._refuse_if_forbidden(f"{owner.__name__}.{name}")
        return getattr(owner, name, *default)

    def _refuse_if_forbidden(self, module: str) -> None:
        for forbidden in self.forbidden:
            if is_within(module, forbidden):
                raise ImportError(f"the handout does not allow `{forbidden}`", name=module)
