"""Works out what the names in a program's code refer to, without running it."""

from __future__ import annotations

import ast
import builtins
from importlib import import_module
from typing import NamedTuple

from grader.languages.python.loading import syntax
from grader.languages.python.loading.files import Files
from grader.languages.python.loading.finding import Finder
from grader.languages.python.loading.source import Source
from grader.languages.python.loading.syntax import Binder, Imported

# Libraries that are safe to import, to see what a star import takes from them.
_KNOWN_LIBRARIES = {"math", "numpy", "scipy", "pylab", "itertools", "functools", "importlib"}


class Block(NamedTuple):
    """A definition or a top-level statement of the program."""

    source: Source
    node: ast.stmt
    name: str


#: A block, one of the program's modules, or the dotted name of something outside the program.
Meaning = Block | Source | str
#: The local names of a function. A parameter has no binder.
Scope = dict[str, list[Binder]]


def scope_of(node: ast.AST) -> Scope:
    """Nested functions and comprehensions are taken to share their function's scope."""
    scope: Scope = {}
    for part in ast.walk(node):
        if isinstance(part, syntax.FUNCTIONS):
            for name, binders in syntax.bindings(part.body).items():
                scope.setdefault(name, []).extend(binders)
        elif isinstance(part, ast.arg):
            scope.setdefault(part.arg, [])
    for name in syntax.declared_global(node):
        if not any(isinstance(binder, Imported) for binder in scope.get(name, [])):
            scope.pop(name, None)
    return scope


def attribute_name(node: ast.AST) -> str:
    """`b` for `a.b` and for `getattr(a, "b")`; otherwise empty."""
    if isinstance(node, ast.Call) and syntax.last_name(node.func) == "getattr" and node.args[1:]:
        return _text(node.args[1])
    return node.attr if isinstance(node, ast.Attribute) else ""


class Meanings:
    def __init__(self, files: Files, finder: Finder) -> None:
        self._files = files
        self._finder = finder
        self._globals: dict[tuple[Source, str], list[Meaning]] = {}

    def of(self, node: ast.AST | None, source: Source, scope: Scope) -> list[Meaning]:
        if isinstance(node, ast.Name):
            if node.id not in scope:
                return self._global(source, node.id) or self._outside(node.id)
            others = {name: binders for name, binders in scope.items() if name != node.id}
            others[node.id] = []  # `x = x.y` must not go round for ever
            return [m for b in scope[node.id] for m in self._bound(b, node.id, source, others)]
        if isinstance(node, ast.Attribute):
            return self._attributes(self.of(node.value, source, scope), node.attr)
        if isinstance(node, ast.Subscript) and syntax.last_name(node.value) == "modules":
            return [name] if (name := _text(node.slice)) else []
        if isinstance(node, ast.Call) and node.args:
            return self._fetched(node, source, scope)
        return []

    def _fetched(self, call: ast.Call, source: Source, scope: Scope) -> list[Meaning]:
        """What `getattr`, `__import__` or `import_module` gives for a name that is written out."""
        if name := attribute_name(call):
            return self._attributes(self.of(call.args[0], source, scope), name)
        importers = ("builtins.__import__", "importlib.__import__", "importlib.import_module")
        if (name := _text(call.args[0])) and any(
            meaning in importers for meaning in self.of(call.func, source, scope)
        ):
            return self._imported(source, Imported(name, None))
        return []

    def _bound(self, binder: Binder, name: str, source: Source, scope: Scope) -> list[Meaning]:
        if isinstance(binder, Imported):
            return self._imported(source, binder)
        return self.of(syntax.assigned(binder, name), source, scope)

    def _imported(self, source: Source, imported: Imported) -> list[Meaning]:
        members = [imported.attribute] if imported.attribute else []
        module = self._files.module(source, imported.module, imported.level)
        module = module or self._files.by_members(source, imported.module, members)
        found: list[Meaning] = [module or imported.module]
        return self._attributes(found, members[0]) if members else found

    def _attributes(self, owners: list[Meaning], name: str) -> list[Meaning]:
        found: list[Meaning] = []
        for owner in owners:
            if isinstance(owner, str):
                found.append(f"{owner}.{name}")
            elif isinstance(owner, Source):
                submodule = self._files.submodule(owner, name)
                found += self._global(owner, name) or (
                    [submodule] if submodule else self._outside(name)
                )
        return found

    def _global(self, source: Source, name: str) -> list[Meaning]:
        if (source, name) not in self._globals:
            self._globals[source, name] = []  # files may import each other
            if (source, name) not in self._finder.superseded:
                self._globals[source, name] = self._look_up(source, name)
        return self._globals[source, name]

    def _look_up(self, source: Source, name: str) -> list[Meaning]:
        found: list[Meaning] = []
        unknown: list[Meaning] = []
        for statement in source.setters(name):
            for binder in statement.binds.get(name, [] if statement.stars else [statement.node]):
                if not isinstance(binder, Imported):
                    found.append(Block(source, binder, name))
                found += self._bound(binder, name, source, {})
            for star in statement.stars:
                if module := self._files.module(source, star.module, star.level):
                    found += self._global(module, name)
                elif star.module.partition(".")[0] not in _KNOWN_LIBRARIES:
                    unknown.append(f"{star.module}.{name}")
                elif _exports(star.module, name):
                    found.append(f"{star.module}.{name}")
        # A library that we cannot look into gets the names that nothing else accounts for.
        accounted_for = name in vars(builtins) or (unknown and self._finder.provider(name))
        return found or ([] if accounted_for else unknown)

    def _outside(self, name: str) -> list[Meaning]:
        provider = None if name in vars(builtins) else self._finder.provider(name)
        return self._global(*provider) if provider else [f"builtins.{name}"]


def _exports(module: str, name: str) -> bool:
    try:
        library = import_module(module)
    except ImportError:
        return False
    return name in getattr(library, "__all__", vars(library))


def _text(node: ast.AST) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
