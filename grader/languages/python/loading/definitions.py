"""A try-out such as `sigmoid = sigmoid(z)` must not take a function away from its users."""

from __future__ import annotations

import builtins
from typing import Any

from grader.languages.python.loading import syntax
from grader.languages.python.loading.finding import Finder
from grader.languages.python.loading.source import Source
from grader.languages.python.loading.statements import Statement


class Definitions:
    """What the `def` and `class` statements of one file have made."""

    def __init__(self, source: Source, finder: Finder) -> None:
        self._source = source
        self._finder = finder
        self._made: dict[str, Any] = {}

    def note(self, statement: Statement, namespace: dict[str, Any]) -> None:
        """After the statement has run."""
        for name in statement.binds.keys() & namespace.keys():
            if pin := self._source.pinned.get(name):
                defines = statement is pin or not statement.overwrites(name)
            else:
                home = self._finder.home_of(name)
                is_answer = home is not None and not home.is_code
                defines = isinstance(statement.node, syntax.DEFINITIONS) and not is_answer
            if (self._source, name) in self._finder.superseded:
                del namespace[name]  # so that the written one, in another file, is found
            elif defines:
                self._made[name] = namespace[name]

    def restore(self, namespace: dict[str, Any], own_builtins: dict[str, Any]) -> None:
        """After the whole file has run. A builtin such as `sum` can be overwritten too."""
        source, standard = self._source, vars(builtins)
        names = namespace.keys() & standard - source.pinned.keys()
        hidden = {n: own_builtins.get(n, standard[n]) for n in names if not n.startswith("_")}
        for name, definition in (hidden | self._made).items():
            value = namespace.get(name)
            if value is not definition and (
                name in source.pinned or (not callable(value) and source.calls(name))
            ):
                namespace[name] = definition
