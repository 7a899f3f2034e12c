"""Known mistakes and accepted conventions, each written as a few changes to the solution's text."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from grader.errors import AssignmentError


class Edit:
    """`change` maps text of the solution to its replacement.

    The text must occur once in the solution, or else once in each target that has it.
    """

    def __init__(self, targets: str | Sequence[str], name: str, change: Mapping[str, str]) -> None:
        self.targets = (targets,) if isinstance(targets, str) else tuple(targets)
        self.name = name
        self.change = dict(change)

    @property
    def id(self) -> str:
        return f"{self.targets[0]}/{self.name}"

    def apply(self, files: dict[str, str]) -> None:
        for old, new in self.change.items():
            places = self._places(old, files)
            if not places:
                raise AssignmentError(f"{self.id}: {old!r} is not in the solution exactly once")
            for file, start in sorted(places, reverse=True):
                files[file] = files[file][:start] + new + files[file][start + len(old) :]

    def _places(self, old: str, files: Mapping[str, str]) -> list[tuple[str, int]]:
        holders = {file: source for file, source in files.items() if old in source}
        if sum(source.count(old) for source in holders.values()) == 1:
            return [(file, source.index(old)) for file, source in holders.items()]
        return [
            (file, source.index(old, *span))
            for file, source in holders.items()
            for target, span in _spans(source).items()
            if target in self.targets and source.count(old, *span) == 1
        ]


class Convention(Edit):
    """A choice that the handout leaves open. Output that follows it in every case is right."""

    def __init__(
        self, targets: str | Sequence[str], name: str, *, change: Mapping[str, str]
    ) -> None:
        super().__init__(targets, name, change)


class Mistake(Edit):
    """Named, with its `hint`, when the changed solution reproduces the student's output.

    `credit` is the share of the lost points that it keeps. A mistake that only ever raises an error
    needs `works_on`, which turns a case's arguments into ones that the mistaken code accepts.
    """

    def __init__(
        self,
        targets: str | Sequence[str],
        name: str,
        *,
        change: Mapping[str, str],
        hint: str,
        credit: float = 0.0,
        works_on: Callable[..., tuple[Any, ...]] | None = None,
    ) -> None:
        if not 0 <= credit < 1:
            raise AssignmentError(f"the credit for {name} must be at least 0 and less than 1")
        super().__init__(targets, name, change)
        self.hint = hint
        self.credit = credit
        self.works_on = works_on

    def charged_in(self, target: str) -> str:
        """A class's methods share its state, so the mistake costs only in the first one listed."""
        root = target.partition(".")[0]
        return next((name for name in self.targets if name.partition(".")[0] == root), target)


#: The solution with these edits; the empty variant is the solution itself.
Variant = tuple[Edit, ...]


def edited(solution: Mapping[str, bytes], edits: Iterable[Edit]) -> dict[str, bytes]:
    """Raises `AssignmentError` if an edit does not fit, as when two change the same text."""
    files = {name: source.decode().replace("\r\n", "\n") for name, source in solution.items()}
    for edit in edits:
        edit.apply(files)
    return {name: source.encode() for name, source in files.items()}


def named(tree: ast.Module) -> Iterator[tuple[str, ast.stmt]]:
    """The top-level functions, classes and values, and the methods as `Class.method`."""
    for node in tree.body:
        match node:
            case ast.FunctionDef(name=name):
                yield name, node
            case ast.ClassDef(name=name):
                yield name, node
                methods = (child for child in node.body if isinstance(child, ast.FunctionDef))
                yield from ((f"{name}.{method.name}", method) for method in methods)
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                yield name, node


def _spans(source: str) -> dict[str, tuple[int, int]]:
    """Where each definition starts and ends, in characters."""
    lengths = [len(line) + 1 for line in source.split("\n")]
    return {
        name: (sum(lengths[: node.lineno - 1]), sum(lengths[: node.end_lineno]))
        for name, node in named(ast.parse(source))
    }
