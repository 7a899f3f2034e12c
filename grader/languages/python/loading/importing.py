"""What `import` does in a program's code: its own files come first, and the rules are kept."""

from __future__ import annotations

import builtins
import importlib
import sys
from collections.abc import Callable
from functools import partial
from opcode import opmap
from types import ModuleType
from typing import Any

from grader.languages.python.loading import clock, shell
from grader.languages.python.loading.files import Files
from grader.languages.python.loading.module import Module
from grader.languages.python.loading.source import Source
from grader.languages.python.loading.syntax import is_within
from grader.program import Program


class Importer:
    def __init__(self, program: Program, files: Files, load: Callable[[Source], Module]) -> None:
        self.forbidden = [
            name for rule in program.rules if rule.kind == "no_imports" for name in rule.names
        ]
        self._program = program
        self._files = files
        self._load = load

    def builtins(self, importer: Module) -> dict[str, Any]:
        names: dict[str, Any] = {"__import__": partial(self._import, importer)}
        if self.forbidden:
            names["getattr"] = self._getattr
        return names

    def _import(
        self,
        importer: Module,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Any = (),
        level: int = 0,
    ) -> ModuleType:
        members, files = list(fromlist or ()), self._files
        if self.forbidden:
            # An import statement in the file is judged beforehand, and only where it is used.
            caller = sys._getframe(1)
            statement = caller.f_code.co_code[caller.f_lasti] == opmap["IMPORT_NAME"]
            if not (statement and caller.f_code.co_filename == importer.source.filename):
                for dotted in (name, *(f"{name}.{member}" for member in members)):
                    self._refuse_if_forbidden(dotted)
        source = files.module(importer.source, name, level)
        source = source or files.by_members(importer.source, name, members)
        if source is None:
            return self._library(importer, name, members)
        if members == ["*"]:
            importer.starred.append(self._load(source))
        module = self._load(source).module
        *folders, last = name.split(".")
        while folders and not members:  # `import a.b` binds `a`
            parent = files.module(importer.source, ".".join(folders))
            package = self._load(parent or files.package("/".join(folders))).module
            setattr(package, last, module)
            module, last = package, folders.pop()
        return module

    def _library(self, importer: Module, name: str, members: list[str]) -> ModuleType:
        if is_within(name, "google.colab") or (name == "google" and members == ["colab"]):
            return shell.colab(self._program, name, members)
        try:
            module = builtins.__import__(name, None, None, members)
        except ImportError as error:
            importer.failed_import = error
            raise
        if module is not importlib:
            return clock.stand_in_for(module)
        module = ModuleType("importlib")
        vars(module).update(
            __getattr__=partial(getattr, importlib),
            __import__=partial(self._import, importer),
            import_module=partial(self._import_module, importer),
            reload=lambda loaded: loaded,
        )
        return module

    def _import_module(self, importer: Module, name: str, package: str | None = None) -> ModuleType:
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
