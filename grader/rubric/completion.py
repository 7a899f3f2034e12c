"""The targets that no check has as its own, and what each target uses."""

from __future__ import annotations

import ast
import inspect
import re
from collections.abc import Iterable, Iterator

from grader.rubric import signatures
from grader.rubric.assignment import Assignment
from grader.rubric.solution import RUBRIC, Symbol


def complete(assignment: Assignment, also_named: Iterable[str]) -> None:
    """Call it once the rubric has run. `also_named` are the targets of mistakes and conventions."""
    source = assignment.source
    for name in also_named:
        if name not in assignment.targets and source.files_defining(name):
            assignment.target(name)
    for symbol in (*source.with_gaps(), *_named_in_bodies(assignment)):
        if symbol.name not in assignment.targets:
            assignment.adopt(source.declaration(symbol))
    _add_uses(assignment)
    for file in assignment.files:
        listed = assignment.files + assignment.given
        assignment.given += [path for path in source.package_files(file) if path not in listed]


def _named_in_bodies(assignment: Assignment) -> Iterator[Symbol]:
    """What the rubric takes from a program, as in `student.train`, and the methods it calls."""
    source, targets = assignment.source, assignment.targets
    text = (assignment.folder / RUBRIC).read_text("utf-8-sig", errors="replace")
    bodies = (inspect.signature(check.body) for check in assignment.checks if check.body)
    programs = {"student", "code", "reference"}.union(*(list(b.parameters)[:1] for b in bodies))

    def candidates(paths: Iterable[tuple[str, ...]]) -> Iterator[Symbol]:
        pairs = {path[:2] for path in paths if len(path) > 1}
        names = sorted({name for owner, name in pairs if owner in programs} - set(targets))
        found = [Symbol(file, name) for name in names for file in source.files_defining(name)]
        found = [each for each in found if each.file in assignment.files] + found
        yield from (each for each in found if not source.is_class(each))
        classes = [*found, *(Symbol(t.file, t.root) for t in targets.values() if "." in t.name)]
        for owner in dict.fromkeys(classes):
            for method in source.open_methods(owner):
                is_called = any(method.name.endswith(f".{name}") for _, name in pairs)
                if is_called and method.name not in targets:
                    yield method

    # Parsing a long rubric is slow, so its text is searched first.
    if any(candidates(re.findall(r"(\w*)\.(?=(\w+))", text))):
        yield from list(candidates(_attributes(ast.parse(text))))


def _attributes(tree: ast.Module) -> Iterator[tuple[str, str]]:
    """Each attribute inside a function, after the variable that has it. A library's is left out."""
    libraries = {alias for node in tree.body for alias, _, _ in signatures.imported(node)}
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.Lambda))
    for node in (inner for function in functions for inner in ast.walk(function)):
        if isinstance(node, ast.Attribute):
            owner = node.value.id if isinstance(node.value, ast.Name) else ""
            if owner not in libraries:
                yield owner, node.attr


def _add_uses(assignment: Assignment) -> None:
    """Fill in `uses`, and put the targets in the solution's order, with helpers first."""
    source, targets = assignment.source, assignment.targets
    symbols = {name: Symbol(target.file, name) for name, target in targets.items()}
    helpers = {s for name, s in symbols.items() if "." not in name and not targets[name].is_value}
    for name in assignment.read_targets:
        if not targets[name].is_value and name not in assignment.with_own_uses:
            reached = source.reached(symbols[name], helpers.__contains__)
            called = (each.name for each in reached if each in helpers)
            # Helpers are judged before their callers, so a circle of calls is cut where it closes.
            targets[name].uses = tuple(n for n in called if name not in assignment.helpers_of(n))
    ordered = {name: targets[name] for name in targets if name not in assignment.read_targets}
    visited = set(ordered)

    def visit(name: str) -> None:
        if name not in visited:
            visited.add(name)
            for helper in targets[name].uses:
                visit(helper)
            ordered[name] = targets[name]

    def place(name: str) -> tuple[bool, int, int]:
        file, line = source.place(symbols[name])
        return targets[name].kind == "answer", assignment.files.index(file), line

    for name in sorted(assignment.read_targets, key=place):
        visit(name)
    assignment.targets = ordered
