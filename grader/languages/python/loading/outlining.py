"""Describes what was found, and what was done to read it."""

from __future__ import annotations

import ast
from collections import defaultdict

from grader.languages.python.loading import syntax
from grader.languages.python.loading.files import Files, stem_of
from grader.languages.python.loading.finding import Finder, Home
from grader.languages.python.loading.source import Source
from grader.languages.python.loading.templates import hole, placeholder
from grader.program import Definition, Outline

_MOST_ERRORS = 10


def outline(files: Files, finder: Finder) -> Outline:
    made = Outline(absent=dict(finder.absent), ambiguous=finder.ambiguous)
    for target, home in finder.homes.items():
        made.definitions[target] = _definition(home.source, home.node, home.name)
        for name, method in methods(home.source, home.node).items():
            if isinstance(method, syntax.FUNCTIONS):
                made.definitions[f"{target}.{name}"] = _definition(home.source, method, name, True)
    made.notes = [*_choices(files, finder), *_repairs(files)]
    return made


def methods(source: Source, node: ast.stmt) -> dict[str, ast.stmt]:
    """A class's methods, with those of its bases in the same file."""
    found: dict[str, ast.stmt] = {}
    if isinstance(node, ast.ClassDef):
        bases = [syntax.last_name(base) for base in node.bases]
        for statement in source.statements:
            base = statement.node
            if isinstance(base, ast.ClassDef) and base.name in bases and base.lineno < node.lineno:
                found |= methods(source, base)
        found |= {part.name: part for part in node.body if isinstance(part, syntax.FUNCTIONS)}
    return found


def _definition(source: Source, node: ast.stmt, name: str, method: bool = False) -> Definition:
    function: ast.AST | None = node
    if isinstance(node, ast.ClassDef):
        function, method = methods(source, node).get("__init__"), True
    elif isinstance(node, syntax.ASSIGNMENTS):
        function = node.value
    parameters = []
    if isinstance(function, (*syntax.FUNCTIONS, ast.Lambda)):
        static = "staticmethod" in map(syntax.last_name, getattr(function, "decorator_list", []))
        parameters = syntax.parameters(function.args)[method and not static :]
    module = "" if source.is_notebook else source.module_name
    found = Definition(source.listing(node, name), parameters, module, name)
    gap = placeholder(function, lambda each: any(each in s.binds for s in source.statements))
    if fault := source.errors.get(syntax.first_line(node)):
        gap = hole(found.listing.code, syntax.first_line(node), fault.message)
    if gap:
        found.placeholder = f"is not implemented: {gap[1]} ({source.frame(gap[0]).place})"
    return found


def _choices(files: Files, finder: Finder) -> list[str]:
    moved: dict[str, list[str]] = defaultdict(list)
    ignored: dict[str, list[str]] = defaultdict(list)
    for target, others in finder.passed_over.items():
        home = finder.homes[target]
        if home.source.is_notebook or home.source.stem != stem_of(finder.wanted[target].file):
            moved[home.source.path].append(f"`{home.name}`")
        for other in others:
            if other.is_code or other.unwritten:
                ignored[other.source.path].append(f"`{other.name}`")
    used = {finder.homes[target].source for target in finder.passed_over}
    present = {source.stem.lower() for source in files.own}
    supplied = [
        given.path
        for given in files.given
        if given.stem.lower() not in present and any(given.stem in s.text for s in used)
    ]
    return [
        *(f"Found {', '.join(names)} in {path}." for path, names in moved.items()),
        *(
            f"Did not use the other {', '.join(names)} in {path}."
            for path, names in ignored.items()
        ),
        *(f"Supplied the course's {path}." for path in supplied),
        *(
            _redefined(finder.homes[t])
            for t in finder.passed_over
            if _is_redefined(finder.homes[t])
        ),
    ]


def _is_redefined(home: Home) -> bool:
    definitions = [s for s in home.source.statements if getattr(s.node, "name", "") == home.name]
    return len(definitions) > 1


def _redefined(home: Home) -> str:
    place = home.source.frame(home.node.lineno).place
    return f"`{home.name}` is defined more than once. Used the one at {place}."


def _repairs(files: Files) -> list[str]:
    notes = []
    for source in files.own:
        if source.is_python2:
            notes.append(f"Read {source.path} as Python 2.")
        if source.has_pasted_spaces:
            notes.append(f"Read the no-break spaces in {source.path} as ordinary ones.")
        notes += [
            f"Read around the error at {fault.frames[0].place} ({fault.message})."
            for fault in list(source.errors.values())[:_MOST_ERRORS]
        ]
    return notes
