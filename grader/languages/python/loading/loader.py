"""Loads a program from memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

from grader.languages.python.loading import outlining, rules
from grader.languages.python.loading.faults import Unavailable
from grader.languages.python.loading.files import Files
from grader.languages.python.loading.finding import Finder
from grader.languages.python.loading.patching import UNDEFINED, Patch
from grader.languages.python.loading.runtime import Runtime
from grader.languages.python.loading.supervision import Host
from grader.languages.python.loading.syntax import is_within
from grader.program import Fault, Program
from grader.result import Frame

Wrap = Callable[[Any], Any]


class Loader:
    """Making one parses the program and runs none of it."""

    def __init__(self, program: Program, host: Host | None = None) -> None:
        files = Files(program)
        self._finder = Finder(files, program.wanted)
        self._runtime = Runtime(program, files, self._finder, host or Host())
        self._sources = {source.filename: source for source in files.own}
        self._patches = self._runtime.patches
        self._resolved: dict[str, Any] = {}
        self.outline = outlining.outline(files, self._finder)
        if program.prefers_python2:
            self.outline.notes.append("Read your code as Python 2, in which it passes more checks.")
        rules.examine(self.outline, program.rules, files, self._finder)

    def resolve(self, name: str) -> Any:
        """The wanted object. Raises `Unavailable`, or what the code that defines it raises."""
        value = self._defined(name)
        return self._patches.patched(name, lambda: value)[0]

    def _defined(self, name: str) -> Any:
        if name not in self._resolved:
            with self._patches.lifted():
                self._resolved[name] = self._find(name)
        return self._resolved[name]

    def _find(self, name: str) -> Any:
        finder = self._finder
        target = finder.wanted[name].name if name in finder.wanted else name
        if reason := finder.absent.get(target) or finder.ambiguous.get(target):
            raise Unavailable(Fault("missing", reason))
        if (home := finder.homes.get(target)) and home.is_code:
            value = self._runtime.module(home.source).value(home.name)
        elif home:
            value = self._runtime.alone(home.source).exact_value(home.name)
        else:
            value = self._runtime.provided(name)
        for home in finder.homes.values() if target not in finder.homes else ():
            if value is UNDEFINED and any(name in s.binds for s in home.source.statements):
                value = self._runtime.module(home.source).value(name)  # a private helper
        if value is UNDEFINED:
            reason = f"`{name}` is not defined: the code that would define it does not run."
            raise Unavailable(Fault("missing", reason))
        return value

    def patch(self, name: str, wrap: Wrap) -> AbstractContextManager[None]:
        """Replace a function or `Class.method` by `wrap(original)` throughout the program.

        The original is None if it is absent or broken. `wrap` is called again for each other
        function of that name that a file defines for itself.
        """
        owner, _, method = name.rpartition(".")
        if owner:
            return self._patch_method(self._original(owner), method, wrap)
        wanted = self._finder.wanted.get(name)
        names = {wanted.name, *wanted.aliases} if wanted else {name}
        return self._patches.adding(Patch(names, wrap, self._original(name)))

    def _original(self, name: str) -> Any:
        with suppress(Exception, SystemExit):
            return self._defined(name)
        return None

    @contextmanager
    def _patch_method(self, owner: Any, name: str, wrap: Wrap) -> Iterator[None]:
        if not isinstance(owner, type):
            yield
            return
        own = vars(owner).get(name, UNDEFINED)
        original = next((vars(base)[name] for base in owner.__mro__ if name in vars(base)), None)
        if isinstance(original, (staticmethod, classmethod)):
            setattr(owner, name, type(original)(wrap(original.__func__)))
        else:
            setattr(owner, name, wrap(original))
        try:
            yield
        finally:
            if own is UNDEFINED:
                delattr(owner, name)
            else:
                setattr(owner, name, own)

    def lacks(self, module: str) -> bool:
        """Whether a module that could not be imported may be a library that the handout allows."""
        own = {source.stem for source in self._sources.values()}
        is_whole = module.isidentifier() and module not in own
        return is_whole and not any(
            is_within(name, module) for name in self._runtime.importer.forbidden
        )

    def frame(self, filename: str, line: int, function: str) -> Frame | None:
        """The student's own line at a code object's location; None for anyone else's code."""
        source = self._sources.get(filename)
        return source.frame(line, function) if source else None
