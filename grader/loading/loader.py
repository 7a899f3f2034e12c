"""Loads a program from memory."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from grader.program import Definition, Outline, Program
from grader.result import Frame, Listing
from grader.sandbox.protocol import Fault


class Unavailable(Exception):
    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.message)
        self.fault = fault


class Loader:
    def __init__(self, program: Program) -> None:
        files = {**program.given, **program.files}
        self._text = {p: c.decode() for p, c in files.items() if p.endswith(".py")}
        self._trees = {path: ast.parse(text, path) for path, text in self._text.items()}
        self._modules: dict[str, ModuleType] = {}
        self._homes: dict[str, tuple[str, str]] = {}
        self.outline = Outline()
        for wanted in program.wanted:
            for path, tree in self._trees.items():
                for node in tree.body:
                    name = getattr(node, "name", None)
                    if isinstance(node, ast.Assign):
                        name = getattr(node.targets[0], "id", None)
                    if name in (wanted.name, *wanted.aliases):
                        self._homes[wanted.name] = (path, name)
                        self._define(wanted.name, path, node, name)
            if wanted.name not in self._homes:
                self.outline.absent[wanted.name] = f"`{wanted.name}` was not found."

    def _define(self, target: str, path: str, node: ast.stmt, name: str) -> None:
        code = "\n".join(self._text[path].split("\n")[node.lineno - 1 : node.end_lineno])
        arguments = node.args.args if isinstance(node, ast.FunctionDef) else []
        parameters = [a.arg for a in arguments if a.arg != "self"]
        listing = Listing(Frame(path, node.lineno), code)
        self.outline.definitions[target] = Definition(listing, parameters, path[:-3], name)
        for child in node.body if isinstance(node, ast.ClassDef) else []:
            if isinstance(child, ast.FunctionDef):
                self._define(f"{target}.{child.name}", path, child, child.name)

    def _module(self, path: str) -> ModuleType:
        if path not in self._modules:
            module = self._modules[path] = ModuleType(path[:-3])
            vars(module)["__builtins__"] = {**vars(builtins), "__import__": self._import}
            exec(compile(self._trees[path], path, "exec"), vars(module))
        return self._modules[path]

    def _import(self, name: str, *rest: Any) -> ModuleType:
        for path in self._trees:
            if path.rpartition("/")[2] == f"{name}.py":
                return self._module(path)
        return __import__(name, *rest)

    def resolve(self, name: str) -> Any:
        if name in self.outline.absent:
            raise Unavailable(Fault("missing", self.outline.absent[name]))
        path, spelling = self._homes[name]
        return getattr(self._module(path), spelling)

    @contextmanager
    def patch(self, name: str, wrap: Callable[[Any], Any]) -> Iterator[None]:
        owner, _, name = name.rpartition(".")
        modules = [self._module(path) for path in self._trees]
        holders = [self.resolve(owner)] if owner else [m for m in modules if hasattr(m, name)]
        originals = [getattr(holder, name) for holder in holders]
        replacement = wrap(originals[0] if originals else None)
        for holder in holders:
            setattr(holder, name, replacement)
        try:
            yield
        finally:
            for holder, original in zip(holders, originals, strict=True):
                setattr(holder, name, original)

    def frame(self, filename: str, line: int, function: str) -> Frame | None:
        if filename not in self._text:
            return None
        return Frame(filename, line, self._text[filename].split("\n")[line - 1].strip(), function)

    def explain(self, exception: BaseException) -> str:
        return f"{type(exception).__name__}: {exception}"
