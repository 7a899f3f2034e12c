"""Follows each target to the student's own code that it uses, and checks the rules there."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from typing import NamedTuple

from grader.languages.python.loading import syntax
from grader.languages.python.loading.files import Files
from grader.languages.python.loading.finding import Finder
from grader.languages.python.loading.forbidden import ForbiddenFunction
from grader.languages.python.loading.meanings import (
    Block,
    Meaning,
    Meanings,
    attribute_name,
    scope_of,
)
from grader.languages.python.loading.outlining import methods
from grader.program import Breach, Outline, Rule
from grader.result import Frame

_LOOP_SYNTAX: dict[type, str] = {
    ast.For: "a `for` loop",
    ast.While: "a `while` loop",
    ast.GeneratorExp: "a generator expression, which is a loop",
    **dict.fromkeys((ast.ListComp, ast.SetComp, ast.DictComp), "a comprehension, which is a loop"),
}
_LOOPING_FUNCTIONS = {
    "builtins": {"map", "filter"},
    "itertools": {"starmap"},
    **{root: {"vectorize", "apply_along_axis", "frompyfunc"} for root in ("numpy", "pylab")},
}


class _Use(NamedTuple):
    """One node of some code, and what it refers to."""

    code: Block
    node: ast.expr | ast.stmt
    meanings: list[Meaning]

    @property
    def frame(self) -> Frame:
        return self.code.source.frame(self.node.lineno, getattr(self.code.node, "name", ""))


def examine(outline: Outline, rules: list[Rule], files: Files, finder: Finder) -> None:
    """Add what each definition uses, the breaches, and notes on forbidden imports left unused."""
    checker = _Checker(files, finder)
    for target, definition in outline.definitions.items():
        definition.uses = checker.used_by(target)
    for index, rule in enumerate(rules):
        check = getattr(checker, rule.kind)
        found = [
            Breach(index, target, *breach)
            for target in rule.targets
            if (start := checker.start(target))
            for breach in check(rule, target, start)
        ]
        outline.breaches += found
        if rule.kind == "no_imports" and not found:
            notes = dict.fromkeys(checker.unused_imports(rule))
            outline.notes += [note for note in notes if note not in outline.notes]


class _Checker:
    def __init__(self, files: Files, finder: Finder) -> None:
        self._files = files
        self._finder = finder
        self._meanings = Meanings(files, finder)
        self._uses: dict[ast.stmt, list[_Use]] = {}

    def start(self, target: str) -> list[Block]:
        """The target's own code; empty if there is none to judge."""
        owner, _, method = target.partition(".")
        home = self._finder.homes.get(owner)
        if home is None or home.unwritten or home.node.lineno in home.source.errors:
            return []
        if method:
            if node := methods(home.source, home.node).get(method):
                return [Block(home.source, node, method)]
            bases = home.node.bases if isinstance(home.node, ast.ClassDef) else []
            return [Block(home.source, ast.copy_location(ast.Expr(b), b), method) for b in bases]
        meanings = self._meanings.of(ast.Name(home.name), home.source, {})
        return [meaning for meaning in meanings if isinstance(meaning, Block)] or [
            Block(home.source, home.node, home.name)
        ]

    def used_by(self, target: str) -> list[str]:
        """The search stops at another wanted name, and skips copies of the course's helpers."""
        owner, _, method = target.partition(".")
        home = self._finder.homes[owner]
        if not home.is_code or not (start := self.start(target)):
            return []
        if isinstance(home.node, ast.ClassDef) and not method:
            made = methods(home.source, home.node).get("__init__")
            computes = made and any(isinstance(n, ast.Call | ast.BinOp) for n in ast.walk(made))
            return [f"{owner}.__init__", *self.used_by(f"{owner}.__init__")] if computes else []
        wanted, used = self._finder.wanted, set()

        def is_elsewhere(code: Block) -> bool:
            if any(f"def {code.name}(" in given.text for given in self._files.given):
                return True
            is_method = code.node in methods(home.source, home.node).values()
            name = wanted[code.name].name if code.name in wanted else code.name
            used.add(f"{owner}.{code.name}" if is_method else name)
            return code.name in wanted and not is_method

        for _use in self._reach(target, start, is_elsewhere):
            pass
        return sorted(used - {target, owner})

    def no_imports(
        self, rule: Rule, target: str, start: list[Block]
    ) -> Iterator[tuple[str, Frame]]:
        others = self._answering_for_themselves(target, [t for t in rule.targets if "." not in t])
        for use in self._reach(target, start, lambda code: code.node in others, state=True):
            for meaning in use.meanings:
                if isinstance(meaning, str) and (module := _forbidden(meaning, rule)):
                    yield (
                        f"{_who(target, use)} uses `{module}`, which the handout forbids.",
                        use.frame,
                    )
                    return

    def no_calls(
        self, rule: Rule, target: str, start: list[Block]
    ) -> Iterator[tuple[str, Frame, bool]]:
        """The first certain breach, or else every attribute that may be one."""
        functions = list(map(ForbiddenFunction, rule.names))
        others = self._answering_for_themselves(target, [t for t in rule.targets if "." not in t])
        text = "\n".join(source.text for source in (*self._files.own, *self._files.given))
        doubts = []
        for use in self._reach(target, start, lambda code: code.node in others, state=True):
            for function in functions:
                message = f"{_who(target, use)} uses `{function.name}`, which the handout forbids."
                if any(_is_function(meaning, function) for meaning in use.meanings):
                    yield message, use.frame, True
                    return
                name = attribute_name(use.node)
                if function.may_be_attribute(name) and _is_of_object(use):
                    if _is_called(use) and function.is_only_method(name, text):
                        yield message, use.frame, True
                        return
                    doubts.append((message, use.frame, False))
        yield from doubts

    def no_loops(self, rule: Rule, target: str, start: list[Block]) -> Iterator[tuple[str, Frame]]:
        others = self._answering_for_themselves(target, [*self._finder.homes, *rule.targets])

        def exempt(code: Block) -> bool:
            return code.node in others or self._is_constant(code) or self._is_looping_helper(code)

        for use in self._reach(target, start, exempt):
            if loop := _loop(use):
                yield f"{_who(target, use)} uses {loop}. The handout allows none here.", use.frame
                return

    def must_call(self, rule: Rule, target: str, start: list[Block]) -> Iterator[tuple[str, Frame]]:
        uses = list(self._reach(target, start, lambda code: False, state=True))
        if any(use.code.node.lineno in use.code.source.errors for use in uses):
            return  # the call may be in the code that does not parse
        used = {_name(meaning) for use in uses for meaning in use.meanings}
        if any(self._own(name) != name for name in rule.names) or "." in target:
            used |= {use.node.attr for use in uses if isinstance(use.node, ast.Attribute)}
        used |= {self._finder.wanted[name].name for name in used & self._finder.wanted.keys()}
        missing = [f"`{name}`" for name in rule.names if used.isdisjoint({name, self._own(name)})]
        if missing:
            source, node, name = start[0]
            message = f"`{target}` does not call {', '.join(missing)}, as the handout requires."
            yield message, source.frame(node.lineno, name)

    def _own(self, helper: str) -> str:
        """`method` for a wanted `Class.method`. A library's function keeps its dotted name."""
        owner, _, method = helper.partition(".")
        return method if method and owner in self._finder.wanted else helper

    def unused_imports(self, rule: Rule) -> Iterator[str]:
        sources = {code.source: None for target in rule.targets for code in self.start(target)}
        roots = [name.partition(".")[0] for name in rule.names]
        for source in (s for s in sources if any(root in s.text for root in roots)):
            for node in (n for s in source.statements for n in ast.walk(s.node)):
                if isinstance(node, syntax.IMPORTS):
                    prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                    for module in filter(
                        None, (_forbidden(prefix + a.name, rule) for a in node.names)
                    ):
                        yield (
                            f"{source.frame(node.lineno).place} imports `{module}`, which the "
                            "handout forbids. It costs nothing, as no graded code uses it."
                        )

    def _answering_for_themselves(self, target: str, names: list[str]) -> set[ast.stmt]:
        related = (target, target.partition(".")[0])
        others = [
            name for name in names if name not in related and not name.startswith(f"{target}.")
        ]
        homes = self._finder.homes
        written = [name for name in others if name not in homes or homes[name].is_code]
        return {
            homes[name].node if name in homes else code.node
            for name in written
            for code in self.start(name)
        }

    def _is_constant(self, code: Block) -> bool:
        """Whether it is top-level code that makes a value, with no function or class to pass on."""
        if isinstance(code.node, syntax.DEFINITIONS):
            return False
        nodes = list(ast.walk(code.node))
        called = {node.func for node in nodes if isinstance(node, ast.Call)}
        return not any(isinstance(node, ast.Lambda) for node in nodes) and not any(
            isinstance(meaning.node, ast.ClassDef if use.node in called else syntax.DEFINITIONS)
            if isinstance(meaning, Block)
            else str(meaning).endswith(("vectorize", "frompyfunc"))
            for use in self._uses_in(code)
            for meaning in use.meanings
        )

    def _is_looping_helper(self, code: Block) -> bool:
        """Whether this is the student's copy of a given helper that came with a loop."""
        return any(
            _loop(use)
            for given in self._files.given
            if f"def {code.name}(" in given.text
            for meaning in self._meanings.of(ast.Name(code.name), given, {})
            if isinstance(meaning, Block)
            for use in self._uses_in(meaning)
        )

    def _reach(
        self, target: str, start: list[Block], exempt: Callable[[Block], bool], state: bool = False
    ) -> Iterator[_Use]:
        """All that the code uses, nearest first. With `state`, also what sets its attributes."""
        pending = list(start)
        seen = {code.node for code in start}
        attributes = set(target.split(".")[1:])
        home = self._finder.homes[target.partition(".")[0]]
        classes = [Block(home.source, home.node, home.name)]

        def add(code: Block) -> None:
            if code.node not in seen and not code.source.given and not exempt(code):
                seen.add(code.node)
                if isinstance(code.node, ast.ClassDef):
                    classes.append(code)
                else:
                    pending.append(code)

        while pending:
            for use in self._uses_in(pending.pop(0)):
                yield use
                if isinstance(use.node, ast.Attribute):
                    attributes.add(use.node.attr)
                for meaning in use.meanings:
                    if isinstance(meaning, Block):
                        add(meaning)
            # Any method of a class in use is taken to be called once its name is mentioned.
            for index, owner in enumerate(classes):
                for name, method in methods(owner.source, owner.node).items():
                    special = index > 0 and name.startswith("__")
                    sets = state and not attributes.isdisjoint(_attributes_set(method))
                    if name in attributes or special or sets:
                        add(Block(owner.source, method, name))
                if state and isinstance(owner.node, ast.ClassDef):
                    for base in owner.node.bases:
                        use = _Use(owner, base, self._meanings.of(base, owner.source, {}))
                        yield use
                        for meaning in use.meanings:
                            if isinstance(meaning, Block):
                                add(meaning)

    def _uses_in(self, code: Block) -> list[_Use]:
        if code.node not in self._uses:
            scope = scope_of(code.node)
            outer, skipped = _outside_the_body(code.node)
            nodes = [n for n in ast.walk(code.node) if isinstance(n, _OF_INTEREST)]
            self._uses[code.node] = [
                _Use(code, n, self._meanings.of(n, code.source, {} if n in outer else scope))
                for n in sorted(nodes, key=lambda node: node.lineno)
                if n not in skipped and not isinstance(getattr(n, "ctx", None), ast.Store)
            ]
        return self._uses[code.node]


_OF_INTEREST = (
    ast.Name,
    ast.Attribute,
    ast.Call,
    ast.Subscript,
    *syntax.LOOPS,
    *syntax.COMPREHENSIONS,
)


def _outside_the_body(node: ast.stmt) -> tuple[set[ast.AST], set[ast.AST]]:
    """A function's defaults and decorators, which see no locals, and its annotations."""
    if not isinstance(node, syntax.FUNCTIONS):
        return set(), set()
    outer = [*node.decorator_list, *node.args.defaults, *node.args.kw_defaults]
    annotations = [node.returns, *(argument.annotation for argument in node.args.args)]
    return (
        {part for root in outer if root for part in ast.walk(root)},
        {part for root in annotations if root for part in ast.walk(root)},
    )


def _attributes_set(method: ast.stmt) -> set[str]:
    attributes = (node for node in ast.walk(method) if isinstance(node, ast.Attribute))
    return {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}


def _loop(use: _Use) -> str | None:
    for meaning in use.meanings:
        if isinstance(meaning, str):
            name = meaning.rpartition(".")[2]
            if name in _LOOPING_FUNCTIONS.get(meaning.partition(".")[0], ()):
                return f"`{name}`, which is a loop"
    return _LOOP_SYNTAX.get(type(use.node))


def _forbidden(dotted: str, rule: Rule) -> str | None:
    return next((name for name in rule.names if syntax.is_within(dotted, name)), None)


def _is_function(meaning: Meaning, function: ForbiddenFunction) -> bool:
    if isinstance(meaning, Block):
        return meaning.source.given and f"{meaning.source.stem}.{meaning.name}" == function.name
    return isinstance(meaning, str) and function.is_named(meaning)


def _is_of_object(use: _Use) -> bool:
    """Whether this attribute is that of something which reading cannot identify."""
    owner = use.node.value if isinstance(use.node, ast.Attribute) else None
    if isinstance(owner, ast.Name):
        binders = scope_of(use.code.node).get(owner.id)
        values = [syntax.assigned(binder, owner.id) for binder in binders or ()]
        if owner.id == "self" or (values and all(map(_makes_list, values))):
            return False
    # A global that is set only as the program runs is taken for a builtin.
    return all(isinstance(each, str) and each.startswith("builtins.") for each in use.meanings)


def _makes_list(node: ast.expr | None) -> bool:
    if isinstance(node, ast.Call):
        return syntax.last_name(node.func) in ("list", "sorted", "tolist")
    return isinstance(node, ast.List | ast.ListComp)


def _is_called(use: _Use) -> bool:
    return any(isinstance(n, ast.Call) and n.func is use.node for n in ast.walk(use.code.node))


def _name(meaning: Meaning) -> str:
    if isinstance(meaning, Block):
        return meaning.name
    return meaning.removeprefix("builtins.") if isinstance(meaning, str) else ""


def _who(target: str, use: _Use) -> str:
    direct = use.code.name in target.split(".")
    return f"`{target}`" if direct else f"`{target}`, through `{use.code.name}`,"
