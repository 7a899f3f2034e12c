"""One run of a program: its modules, and the names that they lend each other."""

from __future__ import annotations

import copy
import importlib
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

from grader.languages.python.loading import rewriting, shell
from grader.languages.python.loading.files import Files
from grader.languages.python.loading.finding import Finder
from grader.languages.python.loading.gaps import Doubts, Plan
from grader.languages.python.loading.importing import Importer
from grader.languages.python.loading.module import Module
from grader.languages.python.loading.patching import UNDEFINED, Patches
from grader.languages.python.loading.source import Source
from grader.languages.python.loading.supervision import Host, Supervisor
from grader.program import Program


class Runtime:
    """Each file is run when it is first imported, or when a check first needs it."""

    def __init__(self, program: Program, files: Files, finder: Finder, host: Host) -> None:
        self.finder = finder
        self.among_python2 = program.prefers_python2 or any(
            home.source.is_python2 for home in finder.homes.values() if not home.unwritten
        )
        if program.python2:
            from grader.languages.python.loading.legacy import restore_libraries

            restore_libraries()
        filenames = {source.filename for source in (*files.own, *files.given)}
        self.supervisor = Supervisor(program, host, filenames.__contains__)
        self.patches = Patches()
        self._program = program
        self._files = files
        self._runs: list[Runtime] = []
        self._begin(Plan())

    def _begin(self, plan: Plan) -> None:
        """All that is set here is the run's own. It shares the rest with the other runs."""
        self.plan = plan
        self.doubts = Doubts()
        self.modules: dict[Source, Module] = {}
        self.importer = Importer(self._program, self._files, self.module)
        self._runs.append(self)

    def module(self, source: Source) -> Module:
        if source not in self.modules and (parent := self._files.parent(source)):
            self.module(parent)  # which may well import this one
        if source not in self.modules:
            module = self.modules[source] = Module(source, self)
            with self.patches.lifted(), self.supervisor.host.loading():
                self.patches.namespaces.append(module.globals)
                module.load()
        return self.modules[source]

    def rerun(self, source: Source, plan: Plan) -> Module:
        """The file in a fresh run of the program, which does what this one left undone."""
        plan = plan.joined(self.plan)
        # A run that has done the slow statements has also tried those that waited for them.
        slow = plan._replace(patient=frozenset(filter(self.supervisor.is_slow, plan.patient)))
        others = (run for run in self._runs if run is not self and run.plan.covers(slow))
        if (run := next(others, None)) is None:
            run = copy.copy(self)
            run._begin(plan)
        run.module(run.plan.entry or source)
        for other in list(self.modules):
            if plan.patient.intersection(other.statements):  # it may set this file's globals
                run.module(other)
        return run.module(source)

    def alone(self, source: Source) -> Module:
        """The file in a run that starts with it, so that the seeds of its imports reach it."""
        if next(iter(self.modules), source) is source:
            return self.module(source)
        return self.rerun(source, Plan(entry=source))

    def builtins(self, module: Module) -> dict[str, Any]:
        """The builtins that are different for the program's code."""
        locate = partial(rewriting.locate, own_files=list(self._program.files))
        return {rewriting.LOCATE: locate, **shell.builtins(), **self.importer.builtins(module)}

    def behind(self, source: Source) -> Iterator[Module]:
        return map(self.module, self._files.behind(source))

    def provided(self, name: str) -> Any:
        """A wanted function or a given helper, for a file that does not have it."""
        provider = self.finder.provider(name)
        return self.module(provider[0]).value(provider[1]) if provider else UNDEFINED

    def member(self, source: Source, name: str) -> Any:
        """An attribute that a module's own code does not set."""
        submodule = self._files.submodule(source, name)
        if submodule and submodule is not source:
            return self.module(submodule).module
        value = self.provided(name)
        if value is UNDEFINED and source.stem in sys.stdlib_module_names:
            return getattr(importlib.import_module(source.stem), name, UNDEFINED)
        return value
