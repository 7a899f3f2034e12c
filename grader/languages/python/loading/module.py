"""A module whose top-level statements run only when a name that they set is first used.

Python looks for a global that it cannot find in the builtins, which is where we step in. While a
statement runs, the globals hold only what came before it in the file.
"""

from __future__ import annotations

import ast
import builtins
import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import partial
from types import ModuleType, TracebackType
from typing import Any, NamedTuple, NoReturn, Protocol

from grader.languages.python.loading import syntax
from grader.languages.python.loading.compiling import Compiler
from grader.languages.python.loading.faults import BROKEN, SetUpFailed, Unavailable
from grader.languages.python.loading.files import Files
from grader.languages.python.loading.finding import Finder
from grader.languages.python.loading.source import Source
from grader.languages.python.loading.statements import Statement
from grader.languages.python.loading.syntax import Imported

#: Stands for the value of a name that is not defined.
UNDEFINED: Any = object()
#: The start of every module's name in `sys.modules`, so that none hides a library's.
PREFIX = "submitted_"
# The interpreter reads these straight from the dictionary.
_ALWAYS = ("__build_class__", "getattr", "iter", "reversed")


class Neighbours(Protocol):
    """The rest of the program, as one of its modules sees it. `Runtime` documents these."""

    files: Files
    finder: Finder
    among_python2: bool

    def module(self, source: Source) -> LazyModule: ...
    def builtins(self, source: Source) -> dict[str, Any]: ...
    def provided(self, name: str, besides: Source | None = None) -> Any: ...
    def member(self, source: Source, name: str) -> Any: ...
    def exported(self, importer: Source, star: Imported, name: str) -> Any: ...
    def patched(self, name: str, find: Callable[[], Any]) -> tuple[Any, bool]: ...
    def unpatched(self) -> AbstractContextManager[None]: ...


class _Execution(NamedTuple):
    values: dict[str, Any]
    error: BaseException | None = None
    traceback: TracebackType | None = None

    def fail(self) -> NoReturn:
        assert self.error is not None
        raise self.error.with_traceback(self.traceback)


class _Builtins(dict[str, Any]):
    find: Callable[[str], Any]

    def __missing__(self, name: str) -> Any:
        return _reported(self.find, name, KeyError)


def _reported(find: Callable[[str], Any], name: str, undefined: type[Exception]) -> Any:
    try:
        value = find(name)
    except undefined as error:
        raise SetUpFailed(error).with_traceback(error.__traceback__) from error
    if value is UNDEFINED:
        raise undefined(name if undefined is KeyError else f"your module has no `{name}`")
    return value


class LazyModule:
    def __init__(self, source: Source, runtime: Neighbours) -> None:
        self.source = source
        self._runtime = runtime
        self._compiler = Compiler(source, runtime.among_python2)
        self._outcomes: dict[Statement, _Execution] = {}
        self._running: list[Statement] = []
        self._seeking: set[str] = set()
        self._has_set_up_others = False

        self._builtins = _Builtins({name: vars(builtins)[name] for name in _ALWAYS})
        self._builtins.find = self._global
        self._builtins |= runtime.builtins(source)
        self._builtins |= {BROKEN: self._broken, "globals": self._filled_globals}
        for statement in source.statements:
            for name in statement.binds.keys() & {"iter", "reversed", "getattr", "globals"}:
                self._builtins.pop(name, None)  # the file has its own
        self.module = ModuleType(PREFIX + source.stem.replace(".", "_"))
        self.globals = vars(self.module)
        self.globals.update(
            __builtins__=self._builtins,
            __file__=os.path.abspath(os.path.basename(source.path)),
            __getattr__=partial(_reported, self._attribute, undefined=AttributeError),
        )
        self._start = dict(self.globals)
        sys.modules[self.module.__name__] = self.module  # for dataclasses and pickle

    def value(self, name: str) -> Any:
        """What the file binds to the name, or `UNDEFINED`. Raises if the code that sets it does."""
        if name in self.globals:
            return self.globals[name]
        if not self._has_set_up_others:
            self._set_up_others()
        value = self._bound(name)
        if value is UNDEFINED and (given := self._runtime.files.shadowed(self.source)):
            return self._runtime.module(given).value(name)
        return value

    def _set_up_others(self) -> None:
        """No name of this file leads to a call that sets another file's globals."""
        self._has_set_up_others = True
        for statement, imported in self.source.slicer.imported_calls():
            other = self._runtime.files.module(self.source, imported.module, imported.level)
            if other and other.slicer.is_set_up_by(statement):
                self._run(statement)

    def _global(self, name: str) -> Any:
        def find() -> Any:
            value = self.value(name)
            return self._builtin(name) if value is UNDEFINED else value

        return self._remember(name, find)

    def _builtin(self, name: str) -> Any:
        value = self._compiler.builtins.get(name, vars(builtins).get(name, UNDEFINED))
        if value is UNDEFINED:
            value = self._runtime.provided(name)
        if value is UNDEFINED:
            for statement in self.source.slicer.chain(name):
                if (outcome := self._outcomes.get(statement)) and outcome.error:
                    outcome.fail()  # the likely reason why the name is not set
        return value

    def _attribute(self, name: str) -> Any:
        def find() -> Any:
            value = self.value(name)
            return self._runtime.member(self.source, name) if value is UNDEFINED else value

        return UNDEFINED if name.startswith("__") else self._remember(name, find)

    def _remember(self, name: str, find: Callable[[], Any]) -> Any:
        value, replaced = self._runtime.patched(name, find)
        if value is not UNDEFINED and not replaced:
            is_builtin = (
                value is vars(builtins).get(name, UNDEFINED) or name in self._compiler.builtins
            )
            if not is_builtin:
                self.globals[name] = value
            elif not self._running:
                self._builtins[name] = value
        return value

    def _bound(self, name: str) -> Any:
        if (self.source, name) in self._runtime.finder.superseded:
            value = self._runtime.provided(name, besides=self.source)
            if value is not UNDEFINED:
                return value
        slicer = self.source.slicer
        reader = self._running[-1] if self._running else None
        chain = slicer.chain(name, reader)
        value = self._follow(name, chain, reader)
        if value is not UNDEFINED or name in vars(builtins):
            return value
        if reader:
            value = self._follow(name, slicer.chain(name), None)  # cells run out of order
        for statement in reversed(slicer.dynamic() if value is UNDEFINED else []):
            if statement not in self._running and name in self._run(statement).values:
                return self._outcomes[statement].values[name]
        return value

    def _follow(self, name: str, chain: list[Statement], reader: Statement | None) -> Any:
        if reader:
            self._forget_changes(name, chain)
        chain = [statement for statement in chain if statement not in self._running]
        outcomes = [self._run(statement) for statement in chain]
        for statement, outcome in zip(reversed(chain), reversed(outcomes), strict=True):
            if outcome.error and statement.unconditional and name in statement.binds:
                outcome.fail()
            if name in outcome.values:
                return outcome.values[name]
            if (value := self._starred(statement, name)) is not UNDEFINED:
                return value
        return UNDEFINED

    def _forget_changes(self, name: str, chain: list[Statement]) -> None:
        """If later statements have changed the object in place, build the earlier one anew."""
        final = self.source.slicer.chain(name)
        if chain and final[: len(chain)] == chain:
            later = [s for s in final[len(chain) :] if s in self._outcomes and not s.stars]
            if later and isinstance(chain[0].node, syntax.ASSIGNMENTS):
                for statement in final:
                    self._outcomes.pop(statement, None)

    def _starred(self, statement: Statement, name: str) -> Any:
        if name in self._seeking or name.startswith("_"):
            return UNDEFINED
        self._seeking.add(name)  # two files may import each other
        try:
            for star in reversed(statement.stars):
                with suppress(ImportError):
                    value = self._runtime.exported(self.source, star, name)
                    if value is not UNDEFINED:
                        return value
            return UNDEFINED
        finally:
            self._seeking.remove(name)

    def _run(self, statement: Statement) -> _Execution:
        if statement in self._outcomes:
            return self._outcomes[statement]
        outer = dict(self.globals)
        self._reset(self._start)
        self._running.append(statement)
        try:
            with self._runtime.unpatched():
                exec(self._compiler.compile(statement.node), self.globals)
            outcome = _Execution(dict(self.globals))
        except (RecursionError, MemoryError):
            raise  # the call that got here may be to blame, so the next one tries again
        except (Exception, SystemExit) as error:
            outcome = _Execution(dict(self.globals), error, error.__traceback__)
        finally:
            self._running.pop()
            self._reset(outer)
        self._outcomes[statement] = outcome
        return outcome

    def _reset(self, values: dict[str, Any]) -> None:
        self.globals.clear()
        self.globals.update(values)

    def _broken(self, line: int) -> NoReturn:
        raise Unavailable(self.source.errors[line])

    def _filled_globals(self) -> dict[str, Any]:
        """For `globals()[name]`: the definitions, and the constants that take no work."""
        for statement in self.source.statements:
            if isinstance(statement.node, ast.ImportFrom) or not statement.unconditional:
                continue
            if not statement.effects.calls and not isinstance(statement.node, ast.Import):
                for name in statement.binds:
                    with suppress(Exception):
                        self._global(name)
        return self.globals
