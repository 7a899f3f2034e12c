"""Decides which file's definition of each wanted name is the student's answer."""

from __future__ import annotations

import ast
import posixpath
import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from grader.intake.definitions import PYTHON_DEFINITION
from grader.languages.python.loading import syntax
from grader.languages.python.loading.files import Files, is_draft, plain_stem, stem_of
from grader.languages.python.loading.source import Source
from grader.languages.python.loading.statements import Statement
from grader.languages.python.loading.syntax import Imported
from grader.languages.python.loading.templates import unwritten
from grader.program import Wanted

_UNRELATED = 3
_ASSIGNED = re.compile(r"^(\w+) *=", re.M)


@dataclass
class Home:
    """One file's definition of a wanted name."""

    source: Source
    name: str  # as the student spelled it
    statement: Statement
    node: ast.stmt  # the definition itself, which may lie within the statement
    is_code: bool  # a function or a class, as opposed to a value
    unwritten: str | None


class Finder:
    def __init__(self, files: Files, wanted: list[Wanted]) -> None:
        self._files = files
        self.wanted = {name: w for w in wanted for name in (w.name, *w.aliases)}
        self.homes: dict[str, Home] = {}
        self.absent: dict[str, str] = {}
        self.ambiguous: dict[str, str] = {}
        self.passed_over: dict[str, list[Home]] = {}
        #: Templates of a function that is written in another file.
        self.superseded: set[tuple[Source, str]] = set()
        self._candidates = {w.name: self._definitions(w) for w in wanted}
        everything = [home for homes in self._candidates.values() for home in homes]
        self._worked_on = {home.source for home in everything if not home.unwritten}
        for home in everything:
            if home.is_code:
                home.source.pinned[home.name] = home.statement
        for one in wanted:
            self._choose(one)
        #: The names under which the program has the wanted functions and classes.
        self.functions = {home.name for home in self.homes.values() if home.is_code}
        self._note_renamed_files()

    def home_of(self, name: str) -> Home | None:
        """By the wanted name or any alias of it."""
        return self.homes.get(self.wanted[name].name) if name in self.wanted else None

    def _note_renamed_files(self) -> None:
        """An import of a template's name means the file that has most of the template's work."""
        hosts: dict[str, Counter[Source]] = defaultdict(Counter)
        for name, home in self.homes.items():
            if not home.unwritten:
                hosts[stem_of(self.wanted[name].file)][home.source] += 1
        self._files.renamed = {
            stem: max(each, key=each.__getitem__) for stem, each in hosts.items()
        }

    def provider(self, name: str) -> tuple[Source, str] | None:
        """Where a file gets a function that it uses without defining or importing it."""
        if home := self.home_of(name):
            return (home.source, home.name) if home.is_code else None
        source = self._files.helper(name)
        return (source, name) if source else None

    def _definitions(self, wanted: Wanted) -> list[Home]:
        homes = []
        for source in self._files.own:
            names = [name for name in (wanted.name, *wanted.aliases) if name in source.text]
            found = [home for name in names for home in _definitions_in(source, name)]
            if wanted.is_value:  # as in `accuracy = accuracy(y, guesses)`
                found = [home for home in found if not home.is_code] or found
            if found:
                homes.append(max(found, key=_precedence))
        template = next((home.node for home in homes if home.unwritten and home.is_code), None)
        return [
            home
            for home in homes
            if _closeness(home.source, wanted) < _UNRELATED or not self._is_namesake(home, template)
        ]

    def _is_namesake(self, home: Home, template: ast.stmt | None) -> bool:
        """Whether another file has the name for its own ends, so that it is no answer at all."""
        if isinstance(home.node, syntax.FUNCTIONS) and isinstance(template, syntax.FUNCTIONS):
            takes, needs = len(home.node.args.args), len(template.args.args)
            return takes < needs - len(template.args.defaults) and not home.node.args.vararg
        file = self.wanted[home.name].file
        fellows = {name for name, wanted in self.wanted.items() if wanted.file == file}
        bound = {name for statement in home.source.statements for name in statement.binds}
        if home.is_code or len(fellows & bound) > len(fellows) / 2:
            return False  # with most of that file's answers, it is that file under another name
        reads: set[ast.AST] = set()
        for statement in home.source.statements:
            nodes = list(ast.walk(statement.node))
            calls = {syntax.last_name(node.func) for node in nodes if isinstance(node, ast.Call)}
            if home.name in calls:
                return False
            prints = isinstance(statement.node, ast.Expr) and "print" in calls
            answers = statement.binds.keys() & self.wanted.keys()
            if isinstance(statement.node, syntax.DEFINITIONS) or not (prints or answers):
                reads.update(n for n in nodes if isinstance(n, ast.Name) and n.id == home.name)
        return bool(reads)

    def _choose(self, wanted: Wanted) -> None:
        candidates = self._candidates[wanted.name]
        if not candidates:
            if reason := self._out_of_reach(wanted):
                self.ambiguous[wanted.name] = reason
            else:
                self.absent[wanted.name] = self._not_found(wanted)
            return
        candidates = sorted(candidates, key=lambda home: _rank(home, wanted))
        best = candidates[0]
        written = [home for home in candidates if not home.unwritten]
        if best.unwritten and best.source in self._worked_on:
            # The real file leaves it out. Neither a draft nor a script's variable is its answer.
            written = [home for home in written if home.is_code and not is_draft(home.source.path)]
        if not written:
            self.homes[wanted.name] = best
            place = best.source.frame(best.node.lineno).place
            self.absent[wanted.name] = f"`{best.name}` {best.unwritten} ({place})."
            return
        chosen = self._imported_by_main_file(wanted, written) or written[0]
        rivals = [h for h in written if _rank(h, wanted) == _rank(written[0], wanted)]
        if chosen is written[0] and len(rivals) > 1 and len(set(map(_fingerprint, rivals))) > 1:
            paths = " and in ".join(home.source.path for home in rivals)
            self.ambiguous[wanted.name] = (
                f"`{wanted.name}` is defined differently in {paths}, and their names do not say "
                "which one is meant."
            )
            return
        self.homes[wanted.name] = chosen
        self.passed_over[wanted.name] = [home for home in candidates if home is not chosen]
        self.superseded |= {(h.source, h.name) for h in candidates if h.unwritten and h.is_code}

    def _imported_by_main_file(self, wanted: Wanted, written: list[Home]) -> Home | None:
        """The definition that the expected file imports, if it does not have its own."""
        mains = [source for source in self._files.own if source.stem == stem_of(wanted.file)]
        if len(written) < 2 or any(home.source in mains for home in written):
            return None
        imported = [
            self._files.module(main, binder.module, binder.level)
            for main in mains
            for statement in main.statements
            for binder in statement.binds.get(wanted.name, statement.stars)
            if isinstance(binder, Imported)
        ]
        return next((home for home in written if home.source in imported), None)

    def _out_of_reach(self, wanted: Wanted) -> str:
        """Why no check can call a function that is written, if it is inside another or a class."""
        names = (wanted.name, *wanted.aliases)
        for source in self._files.own:
            statements = source.statements if any(n in source.text for n in names) else []
            for node in (node for statement in statements for node in ast.walk(statement.node)):
                is_wanted = isinstance(node, syntax.DEFINITIONS) and node.name in names
                if is_wanted and isinstance(node, ast.stmt) and not unwritten(node, wanted.name):
                    return (
                        f"`{wanted.name}` ({source.frame(node.lineno).place}) is inside other "
                        "code, where no check can call it, so a person will read it."
                    )
        return ""

    def _not_found(self, wanted: Wanted) -> str:
        from difflib import get_close_matches

        message = f"`{wanted.name}` was not found. It belongs in {wanted.file}."
        names: dict[str, tuple[str, Source]] = {}
        for source in self._files.own:
            defined = PYTHON_DEFINITION.findall(source.text)
            if wanted.name in defined:
                errors = [fault.frames[0].place for fault in source.errors.values()]
                cause = (
                    f"see the syntax error at {errors[0]}" if errors else "check its indentation"
                )
                return f"`{wanted.name}` is not at the top level of {source.path}: {cause}."
            for name in {*defined, *_ASSIGNED.findall(source.text)} - self.wanted.keys():
                names.setdefault(name.lower(), (name, source))
        for close in get_close_matches(wanted.name.lower(), names, n=3, cutoff=0.8):
            name, source = names[close]
            if not any(f"def {name}(" in given.text for given in self._files.given):
                return (
                    f"`{wanted.name}` was not found. Did you mean `{name}` in {source.path}? "
                    f"If so, rename it to `{wanted.name}`."
                )
        return message


def _definitions_in(source: Source, name: str) -> list[Home]:
    homes = []
    for statement in source.statements:
        for binder in statement.binds.get(name, []):
            if isinstance(binder, Imported):
                # `from helpers import my_version as name` defines it; a plain import does not.
                if binder.attribute not in (None, name):
                    homes.append(Home(source, name, statement, statement.node, False, None))
                continue
            node = _aliased(source, statement, syntax.assigned(binder, name)) or binder
            is_code = isinstance(node, syntax.DEFINITIONS)
            is_code = is_code or isinstance(syntax.assigned(node, name), ast.Lambda)
            homes.append(Home(source, name, statement, node, is_code, unwritten(node, name)))
    return homes


def _aliased(source: Source, alias: Statement, value: ast.expr | None) -> ast.stmt | None:
    """The definition that `name = other_name` refers to."""
    if not isinstance(value, ast.Name):
        return None
    binders = (b for s in source.statements[: alias.position] for b in s.binds.get(value.id, []))
    last = [None, *binders][-1]
    return last if isinstance(last, syntax.DEFINITIONS) else None


def _precedence(home: Home) -> tuple[bool, bool, bool, int]:
    """Within a file: a function before a variable, and then the last one that is written."""
    return home.is_code, not home.unwritten, not home.statement.guarded, home.statement.position


def _closeness(source: Source, wanted: Wanted) -> int:
    """How far the file's name is from the expected one."""
    expected = stem_of(wanted.file)
    names = [name.lower() for name in (expected, wanted.name, *wanted.aliases)]
    tests = [
        source.stem == expected,
        source.stem.lower() in names,
        plain_stem(source.stem) in names,
    ]
    return tests.index(True) if any(tests) else _UNRELATED


def _rank(home: Home, wanted: Wanted) -> tuple[bool, int, bool, int]:
    """Between files; the lowest wins."""
    source = home.source
    closeness = _closeness(source, wanted)
    if closeness == _UNRELATED:
        return is_draft(source.path), closeness, not home.is_code, 0
    is_in_place = source.package == posixpath.dirname(wanted.file).replace("/", ".") != ""
    depth = -1 if is_in_place else source.path.count("/")
    return is_draft(source.path), closeness, source.is_notebook, depth


def _fingerprint(home: Home) -> frozenset[str]:
    """The definition and all that it uses in its file, without comments or layout."""
    names = [home.name]
    statements: set[Statement] = set()
    for name in names:  # grows as it goes
        for statement in set(home.source.setters(name)) - statements:
            statements.add(statement)
            used = {node.id for node in ast.walk(statement.node) if isinstance(node, ast.Name)}
            names += used - set(names)
    return frozenset(
        home.source.code(s.node) if s.node.lineno in home.source.errors else ast.dump(s.node)
        for s in statements
    )
