"""What the solution's source says about its functions, methods and values. Nothing here runs it."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Callable, Collection, Iterator
from functools import cached_property, lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from grader.errors import AssignmentError
from grader.rubric import signatures
from grader.rubric.fragments import named
from grader.rubric.targets import Declaration

RUBRIC = "rubric.py"  # the checks, which the students' kit carries too
MISTAKES = "mistakes.py"  # staff only: MISTAKES and CONVENTIONS
MARKING = "marking.py"  # staff only: SEED, GUIDES and EQUIVALENT_MUTANTS

_NOT_SOLUTION = {RUBRIC, MISTAKES, MARKING, "alternatives", "hidden", "__pycache__"}
_PLOTTING = {"matplotlib", "pylab", "seaborn"}
_GAP = re.compile(r"^[ \t]*# BEGIN SOLUTION[ \t]*$", re.MULTILINE)


class Symbol(NamedTuple):
    """A top-level name or a `Class.method`, with its file."""

    file: str
    name: str


class SolutionSource:
    """The Python files in an assignment's folder. A file is parsed only when it is needed."""

    def __init__(self, folder: Path, given: Collection[str]) -> None:
        self._folder = folder
        self._given = given
        self._links: dict[Symbol, list[Symbol | str]] = {}

    def find(self, name: str, preferred: Collection[str] = ()) -> Declaration | None:
        """Where several files define the name, one of the `preferred` files decides."""
        files = self.files_defining(name)
        files = [file for file in files if file in preferred] or files
        if len(files) > 1:
            raise AssignmentError(
                f"both {files[0]} and {files[1]} define {name}: "
                f"choose one with `hw.file({files[0]!r})`"
            )
        return self.declaration(Symbol(files[0], name)) if files else None

    def files_defining(self, name: str) -> list[str]:
        word = re.escape(name.rpartition(".")[2])
        seems_defined = re.compile(rf"(?:def +|class +|\n){word}\b")
        return [
            file
            for file, text in self._texts.items()
            if seems_defined.search("\n" + text) and name in self._nodes(file)
        ]

    def declaration(self, symbol: Symbol) -> Declaration:
        node = self._nodes(symbol.file)[symbol.name]
        if isinstance(node, ast.ClassDef):
            raise AssignmentError(f"{symbol.name} is a class: name a method, as `Class.method`")
        if not isinstance(node, ast.FunctionDef):
            form = signatures.form_of_value(node)
            return Declaration(symbol.name, symbol.file, {symbol.name: form}, is_value=True)
        return Declaration(
            symbol.name,
            symbol.file,
            signatures.outputs(node),
            parameters=signatures.parameters(node, is_method="." in symbol.name),
            draws=self._draws(symbol, node),
        )

    def is_class(self, symbol: Symbol) -> bool:
        return isinstance(self._nodes(symbol.file).get(symbol.name), ast.ClassDef)

    def with_gaps(self) -> Iterator[Symbol]:
        """The functions and methods that have a `BEGIN SOLUTION` in them."""
        for file, text in self._texts.items():
            lines = [text.count("\n", 0, gap.start()) + 1 for gap in _GAP.finditer(text)]
            for name, node in self._nodes(file).items() if lines else ():
                inside = range(node.lineno, (node.end_lineno or 0) + 1)
                has_gap = isinstance(node, ast.FunctionDef) and any(n in inside for n in lines)
                if has_gap and not self._is_given(Symbol(file, name)):
                    yield Symbol(file, name)

    def open_methods(self, owner: Symbol) -> Iterator[Symbol]:
        """A class's public methods, less its properties and what is marked as given."""
        nodes = self._nodes(owner.file)
        if not self.is_class(owner) or self._is_given(owner):
            return
        for name, node in nodes.items():
            if re.fullmatch(rf"{owner.name}\.[^_]\w*", name) and isinstance(node, ast.FunctionDef):
                is_property = re.search(
                    r"property|\.setter", " ".join(map(ast.unparse, node.decorator_list))
                )
                if not (is_property or self._is_given(Symbol(owner.file, name))):
                    yield Symbol(owner.file, name)

    def reached(self, start: Symbol, stops: Callable[[Symbol], bool]) -> list[Symbol]:
        """All that its code leads to, looking no further than a symbol for which `stops` holds."""
        found = [start]
        for symbol in found:  # grows as it goes
            if symbol == start or not stops(symbol):
                links = self._links_of(symbol)
                found += [each for each in links if isinstance(each, Symbol) and each not in found]
        return found[1:]

    def package_files(self, file: str) -> list[str]:
        """The `__init__.py` files above a file, where they only import."""
        paths = (str(folder / "__init__.py") for folder in PurePosixPath(file).parents[:-1])
        return [
            path
            for path in paths
            if path in self._texts and all(map(_only_imports, self._tree(path).body))
        ]

    def place(self, symbol: Symbol) -> tuple[str, int]:
        return symbol.file, self._nodes(symbol.file)[symbol.name].lineno

    @cached_property
    def _texts(self) -> dict[str, str]:
        texts = {}
        for folder, subfolders, names in os.walk(self._folder):
            for name in (*subfolders, *names):
                path = Path(folder, name)
                file = path.relative_to(self._folder).as_posix()
                if file in _NOT_SOLUTION or file in self._given or name.startswith("."):
                    subfolders[:] = [each for each in subfolders if each != name]
                elif name.endswith(".py") and path.is_file():
                    texts[file] = path.read_text("utf-8-sig", errors="replace")
        return dict(sorted(texts.items()))

    def _tree(self, file: str) -> ast.Module:
        try:
            return _parsed(self._texts[file])[0]
        except SyntaxError as error:
            place = f"{self._folder / file}, line {error.lineno or 1}"
            raise AssignmentError(f"{place}: {error.msg}") from None

    def _nodes(self, file: str) -> dict[str, ast.stmt]:
        if file not in self._texts:
            return {}
        self._tree(file)
        return _parsed(self._texts[file])[1]

    def _is_given(self, symbol: Symbol) -> bool:
        node = self._nodes(symbol.file)[symbol.name]
        assert isinstance(node, ast.FunctionDef | ast.ClassDef)
        first = min(each.lineno for each in (node, *node.decorator_list))
        lines = ["", *self._texts[symbol.file].split("\n")]
        header = lines[first : max(node.body[0].lineno, first + 1)]
        return lines[first - 1].strip() == "# GIVEN" or any(
            line.rstrip().endswith("# GIVEN") for line in header
        )

    def _draws(self, symbol: Symbol, node: ast.FunctionDef) -> bool:
        """A function with a result of its own does not draw just because a public one does."""
        if not any(name in text for text in self._texts.values() for name in _PLOTTING):
            return False
        has_result = signatures.has_result(node)

        def is_separate(other: Symbol) -> bool:
            return has_result and not other.name.rpartition(".")[2].startswith("_")

        own = [symbol, *(s for s in self.reached(symbol, is_separate) if not is_separate(s))]
        return any(link in _PLOTTING for each in own for link in self._links_of(each))

    def _links_of(self, symbol: Symbol) -> list[Symbol | str]:
        """The solution's symbols that its code names, and the libraries."""
        if symbol not in self._links:
            file, node = symbol.file, self._nodes(symbol.file)[symbol.name]
            owner, _, method = symbol.name.partition(".")
            paths, imports = signatures.names_read(node)
            found = [self._resolve(file, path, imports) for path in paths]
            if method:
                members = (f"{owner}.{p[1]}" for p in paths if p[0] in ("self", "cls") and p[1:])
                found += [Symbol(file, name) for name in members if name in self._nodes(file)]
            self._links[symbol] = list(dict.fromkeys(filter(None, found)))
        return self._links[symbol]

    def _resolve(
        self,
        file: str,
        path: tuple[str, ...],
        local_imports: signatures.Imports = (),
        seen: frozenset[tuple[str, tuple[str, ...]]] = frozenset(),
    ) -> Symbol | str | None:
        """What a dotted name means in a file: a symbol of the solution, a library, or neither."""
        if not path or (file, path) in seen:
            return None
        if path[0] in self._nodes(file):
            return Symbol(file, path[0])
        self._tree(file)
        for alias, level, origin in (*local_imports, *_parsed(self._texts[file])[2]):
            if alias not in (path[0], "*"):
                continue
            full = (*origin, *(path if alias == "*" else path[1:]))
            # A script finds its neighbours, and a relative import starts from its own package.
            here = PurePosixPath(file).parts[: -level or -1]
            for dotted in [(*here, *full)] if level else [full, (*here, *full)]:
                for length in range(len(dotted), 0, -1):
                    stem = "/".join(dotted[:length])
                    for other in (f"{stem}.py", f"{stem}/__init__.py"):
                        if other in self._texts and (
                            found := self._resolve(
                                other, dotted[length:], (), seen | {(file, path)}
                            )
                        ):
                            return found
            if alias != "*":
                return None if level else full[0]
        return None


@lru_cache(maxsize=64)
def _parsed(text: str) -> tuple[ast.Module, dict[str, ast.stmt], signatures.Imports]:
    tree = ast.parse(text)
    outside = (node for node in tree.body if not isinstance(node, ast.FunctionDef | ast.ClassDef))
    statements = (
        inner
        for node in outside
        for inner in (ast.walk(node) if isinstance(node, ast.Try) else [node])
    )
    imports = tuple(each for node in statements for each in signatures.imported(node))
    return tree, dict(named(tree)), imports


def _only_imports(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(value=ast.Constant()) | ast.Assign(targets=[ast.Name(id="__all__")]):
            return True
    return isinstance(node, ast.Import | ast.ImportFrom)
