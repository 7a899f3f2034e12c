"""Chooses the top-level statements that give a name its value.

The value is the one that an import would leave, except that experiments (training, plots, prompts)
are passed over, and the main guard too, unless nothing else sets the name.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cached_property

from grader.languages.python.loading import syntax
from grader.languages.python.loading.statements import Effects, Statement

# A statement that calls one of these, or a wanted name, is an experiment.
_DISPLAYING = frozenset(
    {"input", "raw_input", "breakpoint", "exit", "quit", "_exit", "sleep", "system"}
    | {"show", "plot", "hist", "savefig", "urlretrieve", "urlopen"}
)
_VIEWS = (ast.Name, ast.Subscript, ast.Attribute)
_BINDS_ANY_NAME = frozenset({"exec", "globals"})


class _Callable:
    """What calling one of the file's functions or classes may do."""

    def __init__(self, node: syntax.Definition) -> None:
        self.node = node
        self.effects = Effects(ast.walk(node))
        self.sets = syntax.declared_global(node)
        arguments = {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)}
        self.local = (syntax.bindings(node.body).keys() | arguments) - self.sets
        self.changes = self.effects.changes - self.local
        self.changes_arguments = bool((self.effects.changes | self.effects.acted_on) & arguments)


class Slicer:
    def __init__(self, statements: list[Statement], wanted: frozenset[str]) -> None:
        self._statements = statements
        self._wanted = wanted
        self._chains: dict[tuple[str, Statement | None], list[Statement]] = {}
        self._callables: dict[ast.stmt, _Callable] = {}
        self._callees: dict[Statement, list[_Callable]] = {}
        #: Wanted functions and classes, which later statements may wrap but not overwrite.
        self.pinned: dict[str, Statement] = {}

    def chain(self, name: str, reader: Statement | None = None) -> list[Statement]:
        """What to run, in order, for the value that `reader` sees; without one, the last value."""
        if (name, reader) not in self._chains:
            self._chains[name, reader] = self._choose(name, reader)
        return self._chains[name, reader]

    def dynamic(self) -> list[Statement]:
        """The statements that may bind names which they do not spell out."""
        found = (s for s in self._statements if s.effects.calls & _BINDS_ANY_NAME)
        return [statement for statement in found if not self._is_experiment(statement)]

    def imported_calls(self) -> Iterator[tuple[Statement, syntax.Imported]]:
        """Bare calls such as `config.set_up()`, each with the import that it goes through."""
        for statement in self._statements:
            match statement.node:
                case ast.Expr(value=ast.Call(func=callee)) if not statement.guarded:
                    for earlier in self._statements[: statement.position]:
                        for binder in earlier.binds.get(syntax.root_name(callee), ()):
                            if isinstance(binder, syntax.Imported):
                                yield statement, binder

    def is_set_up_by(self, call: Statement) -> bool:
        """Whether another file's statement sets this one's globals, and is no experiment."""
        sets = any(callee.sets or callee.changes for callee in self._called(call))
        return sets and not self._is_experiment(call)

    def _choose(self, name: str, reader: Statement | None) -> list[Statement]:
        pin = self.pinned.get(name)
        earlier = self._statements[: reader.position] if reader else self._statements
        # An answer is whatever the file works out, however it does so.
        answer = name in self._wanted and pin is None
        experiments = answer or (reader is not None and self._in_earnest(reader))
        guarded = any(statement and statement.guarded for statement in (reader, pin))

        chain = self._trace(name, earlier, guarded, experiments)
        if self._gives_value(name, chain):
            return chain
        chain = self._trace(name, earlier, True, experiments, presets=True)
        if self._gives_value(name, chain):
            return chain
        whole = self._trace(name, earlier, True, True)
        # A log or a cache starts empty, and needs none of the training that would fill it.
        starts_empty = any(name in statement.binds for statement in chain)
        assigned = self._gives_value(name, [s for s in whole if name in s.binds])
        return whole if assigned or not starts_empty else chain

    def _in_earnest(self, reader: Statement) -> bool:
        is_answer = not self._wanted.isdisjoint(reader.binds.keys() - self.pinned.keys())
        return is_answer or self._is_experiment(reader)

    def _trace(
        self,
        name: str,
        earlier: list[Statement],
        guarded: bool,
        experiments: bool,
        presets: bool = False,
    ) -> list[Statement]:
        chain: list[Statement] = []
        pin = self.pinned.get(name)
        for statement in reversed(earlier):
            if (statement.guarded and not guarded) or not self._touches(statement, name):
                continue
            if pin and statement.position > pin.position and _overwrites(statement, name):
                continue
            if statement is not pin and not experiments and self._is_experiment(statement):
                if presets and (preset := self._preset(statement, name)):
                    chain.append(preset)
                    break
                continue
            chain.append(statement)
            if statement.replaces(name):
                break
        chain.reverse()
        return chain if experiments else self._without_later_loops(name, chain)

    def _without_later_loops(self, name: str, chain: list[Statement]) -> list[Statement]:
        """A constant set above a wanted function is not what a loop below it leaves behind."""
        if not self._gives_value(name, chain[:1]):
            return chain
        start = chain[0].position
        below = [pin.position for pin in self.pinned.values() if pin.position > start]
        return [
            statement
            for statement in chain
            if not (isinstance(statement.node, syntax.LOOPS) and name in statement.binds)
            or statement.position < min(below, default=len(self._statements))
        ]

    def _gives_value(self, name: str, chain: list[Statement]) -> bool:
        """Whether it binds the name, and does more than leave it blank or empty."""
        real = [statement for statement in chain if not statement.stars or name in statement.binds]
        if len(real) == 1:
            value = syntax.assigned(real[0].node, name)
            if syntax.is_blank(value) or syntax.parts(value) == []:
                return False
        return any(name in s.binds or any(name in c.sets for c in self._called(s)) for s in real)

    def _touches(self, statement: Statement, name: str) -> bool:
        effects = statement.effects
        if name in statement.binds or statement.stars or name in effects.changes:
            return True
        if any(self._viewed.get(changed) == name for changed in effects.changes):
            return True
        if name in effects.acted_on and name in self._objects:
            return True
        return any(
            name in callee.sets
            or name in callee.changes
            or (name in callee.effects.acted_on - callee.local and name in self._objects)
            or (callee.changes_arguments and (callee.node.name, name) in effects.passes)
            for callee in self._called(statement)
        )

    def _is_experiment(self, statement: Statement) -> bool:
        calls = statement.effects.calls
        # `sigmoid = sigmoid(z)` is a try-out that happens to take the function's name.
        if statement.unconditional and calls & statement.binds.keys() & self._definitions.keys():
            return True
        calls = calls.union(*(callee.effects.calls for callee in self._called(statement)))
        return bool(calls & _DISPLAYING or calls & self._wanted)

    def _preset(self, statement: Statement, name: str) -> Statement | None:
        """`name = constant` from a `main()` that sets a global and goes on to train."""
        for callee in self._called(statement):
            if name in callee.sets and isinstance(callee.node, syntax.FUNCTIONS):
                for node in callee.node.body:
                    value = syntax.assigned(node, name)
                    if value and callee.local.isdisjoint(map(syntax.root_name, ast.walk(value))):
                        preset = Statement(node, statement.position, True)
                        return None if self._is_experiment(preset) else preset
        return None

    def _called(self, statement: Statement) -> list[_Callable]:
        """The file's functions that the statement calls, directly or not."""
        if statement not in self._callees:
            names = sorted(statement.effects.calls & self._definitions.keys())
            found = []
            for name in names:  # grows as it goes
                node = self._definitions[name]
                if node not in self._callables:
                    self._callables[node] = _Callable(node)
                found.append(self._callables[node])
                names += sorted(found[-1].effects.calls & self._definitions.keys() - set(names))
            self._callees[statement] = found
        return self._callees[statement]

    @cached_property
    def _definitions(self) -> dict[str, syntax.Definition]:
        return {
            name: binder
            for statement in self._statements
            for name, binders in statement.binds.items()
            for binder in binders
            if isinstance(binder, syntax.DEFINITIONS)
        }

    @cached_property
    def _viewed(self) -> dict[str, str]:
        """After `row = table[0]` or `other = table`, a change to that name changes `table`."""
        return {
            name: syntax.root_name(value)
            for statement in self._statements
            for name in statement.binds
            if isinstance(value := syntax.assigned(statement.node, name), _VIEWS)
        }

    @cached_property
    def _objects(self) -> set[str]:
        """Names that are assigned, as opposed to imported or defined."""
        return {
            name
            for statement in self._statements
            for name, binders in statement.binds.items()
            if all(isinstance(binder, syntax.ASSIGNMENTS) for binder in binders)
        }


def _overwrites(statement: Statement, name: str) -> bool:
    """Whether it gives the name a new value, other than by `name = wrapper(name)`."""
    value = syntax.assigned(statement.node, name)
    wraps = isinstance(value, ast.Call) and name in map(syntax.last_name, value.args)
    return bool(name in statement.binds or statement.stars) and not wraps
