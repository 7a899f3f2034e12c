"""One file of a program, run statement by statement.

A statement that cannot be finished is abandoned, and the next one runs. The names that it would
have set are taken out of the globals. Python looks for a global that it cannot find in the
builtins, which is where we step in: to raise that statement's error, or to give it more time.
"""

from __future__ import annotations

import builtins
import os
import sys
from collections import ChainMap
from collections.abc import Callable, Iterable
from functools import partial
from itertools import groupby
from types import ModuleType
from typing import Any, NoReturn, Protocol

from grader.languages.python.loading.compiling import Compiler
from grader.languages.python.loading.definitions import Definitions
from grader.languages.python.loading.faults import (
    BROKEN,
    SetUpFailed,
    Unavailable,
    is_our_lack,
)
from grader.languages.python.loading.finding import Finder
from grader.languages.python.loading.gaps import (
    ANY_NAME,
    Doubts,
    Gap,
    Plan,
    Reach,
    is_blank,
    random_state,
)
from grader.languages.python.loading.patching import PREFIX, UNDEFINED, Patches
from grader.languages.python.loading.source import Source
from grader.languages.python.loading.statements import Statement
from grader.languages.python.loading.supervision import Interrupted, Supervisor
from grader.languages.python.loading.syntax import Imported


class Neighbours(Protocol):
    """The rest of the program, as one of its modules sees it. `Runtime` documents these."""

    finder: Finder
    supervisor: Supervisor
    patches: Patches
    plan: Plan
    doubts: Doubts
    modules: dict[Source, Module]
    among_python2: bool

    def builtins(self, module: Module) -> dict[str, Any]: ...
    def behind(self, source: Source) -> Iterable[Module]: ...
    def provided(self, name: str) -> Any: ...
    def member(self, source: Source, name: str) -> Any: ...
    def rerun(self, source: Source, plan: Plan) -> Module: ...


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


class Module:
    def __init__(self, source: Source, runtime: Neighbours) -> None:
        self.source = source
        self.starred: list[Module] = []  # the program's files that it imports * from
        self.failed_import: ImportError | None = None  # the last, which it may have caught
        self._runtime = runtime
        self._compiler = Compiler(source, runtime.among_python2)
        self._gaps: dict[str, Gap] = {}
        self._definitions = Definitions(source, runtime.finder)
        self._half_changed: list[tuple[Module, str, Statement]] = []
        self._may_retry: set[Statement] = set()
        self._seeking: set[str] = set()

        self._builtins = _Builtins(vars(builtins))
        self._builtins.find = self._global
        self._builtins |= runtime.builtins(self) | self._compiler.builtins | {BROKEN: self._broken}
        self.module = ModuleType(PREFIX + source.module_name.replace(".", "_"))
        self.globals = vars(self.module)
        self.globals.update(
            __builtins__=self._builtins,
            __package__=source.package,
            __file__=os.path.abspath(os.path.basename(source.path)),
            __getattr__=partial(_reported, self._attribute, undefined=AttributeError),
        )
        sys.modules[self.module.__name__] = self.module  # for dataclasses and pickle

    def load(self) -> None:
        for _, statements in groupby(self.source.statements, self.source.cell_of):
            for statement in statements:
                self._run(statement)
            if self.source.is_notebook:
                self._runtime.supervisor.host.end_cell()
        # How far a slow statement got depends on the machine, and a mark must not.
        for module, name, statement in self._half_changed:
            if name in module.globals:
                again = Plan(round=self._runtime.plan.round + 1)
                module.withhold(name, Gap(statement, again, half_made=module.globals[name]))
        self._definitions.restore(self.globals, self._builtins)
        # A notebook's cells may have been run out of order, and two files may import each other.
        gaps = self._gaps.values()
        self._may_retry = {
            g.statement for g in gaps if isinstance(g.error, NameError | ImportError)
        }

    def value(self, name: str) -> Any:
        """What the file binds to the name, or `UNDEFINED`. Raises if the code that sets it does."""
        if name in self.globals:
            return self.globals[name]
        if name in self._gaps:
            return self._fill(name, self._gaps[name])
        if name in self._seeking:  # two files may import each other
            return UNDEFINED
        self._seeking.add(name)
        try:
            others = (*reversed(self.starred), *self._runtime.behind(self.source))
            values = (other.value(name) for other in others)
            return next((value for value in values if value is not UNDEFINED), UNDEFINED)
        finally:
            self._seeking.remove(name)

    def exact_value(self, name: str) -> Any:
        """Like `value`, but runs every slow statement that might have a bearing on it."""
        runtime, gap = self._runtime, self._gaps.get(name)
        plans = [gap.plan] if gap and name not in self.globals else []
        plan = runtime.plan.joined(*plans, runtime.doubts.plans.get(name, Plan()))
        if plan == runtime.plan:
            return self.value(name)
        return runtime.rerun(self.source, plan).exact_value(name)

    def _global(self, name: str) -> Any:
        def find() -> Any:
            value = self.value(name)
            if value is UNDEFINED:
                value = self._runtime.provided(name)
            if value is UNDEFINED:
                value = vars(builtins).get(name, UNDEFINED)
            if value is UNDEFINED and ANY_NAME in self._gaps and not name.startswith("_"):
                value = self._fill(name, self._gaps[ANY_NAME])
            return value

        return self._remember(name, find)

    def _attribute(self, name: str) -> Any:
        def find() -> Any:
            value = self.value(name)
            return self._runtime.member(self.source, name) if value is UNDEFINED else value

        return UNDEFINED if name.startswith("__") else self._remember(name, find)

    def _remember(self, name: str, find: Callable[[], Any]) -> Any:
        value, is_replaced = self._runtime.patches.patched(name, find)
        if value is not UNDEFINED and not is_replaced:
            self.globals[name] = value
        return value

    def _fill(self, name: str, gap: Gap) -> Any:
        runtime = self._runtime
        if gap.statement in self._may_retry and name in gap.statement.binds:
            self._may_retry.remove(gap.statement)
            with runtime.patches.lifted(), runtime.supervisor.host.loading():
                self._run(gap.statement)
            return self.value(name)
        if gap.error:
            raise gap.error.with_traceback(gap.traceback)
        if runtime.supervisor.attempts:  # only a check's own need is worth the time
            runtime.supervisor.attempts[-1].awaited.append(gap.plan)
            raise Interrupted
        again = runtime.rerun(self.source, gap.plan)
        if gap.half_made is not None and name not in again.globals:
            return gap.half_made  # as when `main()` loads the data, and then trains
        return again.value(name)

    def _run(self, statement: Statement) -> None:
        runtime, source = self._runtime, self.source
        if statement.guarded and source not in runtime.plan.mains:
            self._leave(Gap(statement, Plan(mains=frozenset([source]))), {}, has_begun=False)
            return
        before = {name: self.globals[name] for name in statement.binds if name in self.globals}
        chance = random_state() if runtime.doubts.plans else None
        known_to_be_slow = len(runtime.supervisor.slow)
        gap = self._attempt(statement)
        if chance:
            reach = Reach(statement.effects.mentions, runtime.modules)
            names = reach.set_in(source, self.globals, statement)
            runtime.doubts.pass_on(statement, names, reach, chance)
        if gap:
            kept = self._leave(gap, before, has_begun=not gap.error or is_our_lack(gap.error))
            if not gap.error and len(runtime.supervisor.slow) > known_to_be_slow:
                self._half_changed += [(module, name, statement) for module, name in kept]
        else:
            self._definitions.note(statement, self.globals)
            self._note_caught_import(statement)

    def _note_caught_import(self, statement: Statement) -> None:
        """After `try: import x`, the lack of the library is why `x` is not defined."""
        error, self.failed_import = self.failed_import, None
        if error is None:
            return
        for name in statement.binds.keys() - self.globals.keys():
            if all(isinstance(binder, Imported) for binder in statement.binds[name]):
                self.withhold(name, Gap(statement, Plan(), error, error.__traceback__))

    def _attempt(self, statement: Statement) -> Gap | None:
        def run() -> None:
            if is_patient:
                reach = Reach(statement.effects.mentions, self._runtime.modules).names
                supervisor.refuse_if_hopeless(self.source, statement, reach)
            self._compiler.compile(statement.node)(self.globals)

        supervisor, is_patient = self._runtime.supervisor, statement in self._runtime.plan.patient
        return supervisor.attempt(self.source, statement, run, is_patient=is_patient)

    def _leave(
        self, gap: Gap, before: dict[str, Any], *, has_begun: bool
    ) -> list[tuple[Module, str]]:
        """Withhold what an unfinished statement sets, and list what is kept nonetheless.

        If it `has_begun` work that it would have finished on the student's machine, that is all of
        it. After a mistake or a prompt, a name keeps an earlier value, as it does in Jupyter.
        """
        runtime, statement, kept = self._runtime, gap.statement, []
        reach = Reach(statement.effects.mentions, runtime.modules)
        # Graded code that the statement itself calls cannot be waiting for its end.
        graded = Reach(reach.names & runtime.finder.functions, runtime.modules)
        for source, module in runtime.modules.items():
            own = statement if module is self else None
            names = reach.set_in(source, module.globals, own)
            if gap.plan.patient:
                runtime.doubts.raise_over(names, module.globals, gap, reach)
            values = ChainMap(before if own else {}, module.globals)
            kept_by_graded = graded.set_in(source, module.globals, None)
            for name in names:
                value = values.get(name, UNDEFINED)
                will_do = not is_blank(value) and (name in graded.names or not has_begun)
                if value is UNDEFINED or self._is_answer(name, gap):
                    module.withhold(name, gap)
                elif will_do or name in kept_by_graded:
                    module.globals[name] = value
                    kept.append((module, name))
                else:
                    module.withhold(name, gap)
        return kept

    def _is_answer(self, name: str, gap: Gap) -> bool:
        """Whether the unfinished statement is the student's definition of a wanted name."""
        home = self._runtime.finder.home_of(name)
        return home is not None and home.statement is gap.statement

    def withhold(self, name: str, gap: Gap) -> None:
        """Of two reasons why a name has no value, the first is the cause of the second."""
        if name in vars(builtins) and name not in self.globals and self.source.calls(name):
            return
        earlier = None if name in self.globals else self._gaps.get(name)
        if earlier and not gap.statement.replaces(name):
            gap = earlier if earlier.error else gap._replace(plan=gap.plan.joined(earlier.plan))
        self._gaps[name] = gap
        self.globals.pop(name, None)
        self._builtins.pop(name, None)

    def _broken(self, line: int) -> NoReturn:
        raise Unavailable(self.source.errors[line])
