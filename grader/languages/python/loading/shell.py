"""Stands in for what Jupyter and Colab put around a notebook's code."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from grader.languages.python.loading.faults import Unprovided
from grader.program import Program

#: Magics that run another program. The rest only set up the notebook, or show something.
_COMMANDS = {"pip", "conda", "system", "sx", "sh", "bash", "script", "cython", "sql", "R"}


def _ignore(*_: object, **__: object) -> None:
    pass


class _Shell:
    """What `get_ipython()` gives. Magics that hold Python have been put in its place by now."""

    def system(self, command: str) -> NoReturn:
        message = f"It runs the command `{command[:80]}`, but grading runs no shell commands."
        raise Unprovided("download", message)

    getoutput = system_raw = system

    def run_line_magic(self, name: str, line: str = "", *_: object) -> None:
        if name in _COMMANDS:
            self.system(f"{name} {line}".strip())

    run_cell_magic = run_line_magic
    magic = staticmethod(_ignore)


def _display(*values: object, **_: object) -> None:
    print(*values, sep="\n")


BUILTINS = {"get_ipython": _Shell, "display": _display}


class _Uploads(dict[str, bytes]):
    """Every data file, by name. Which of several the student chose is not known."""

    def __missing__(self, name: str) -> bytes:
        raise Unprovided("file", f"It uploads {name}, which is not among the data files here.")

    def _require_one(self) -> None:
        if len(self) != 1:
            raise Unprovided("file", "It uploads a file without naming it.")

    def __iter__(self) -> Iterator[str]:
        self._require_one()
        return super().__iter__()

    def keys(self) -> Any:
        self._require_one()
        return super().keys()

    def values(self) -> Any:
        self._require_one()
        return super().values()

    def items(self) -> Any:
        self._require_one()
        return super().items()


def colab(program: Program, name: str, members: list[str]) -> ModuleType:
    """What importing `google.colab`, or a part of it, gives."""

    def upload(*_: object, **__: object) -> _Uploads:
        own = {p: c for p, c in program.files.items() if not p.endswith((".py", ".ipynb"))}
        files = {posixpath.basename(path): content for path, content in own.items()}
        return _Uploads(files | {n: Path(path).read_bytes() for n, path in program.data.items()})

    def helper(name: str, **members: Any) -> ModuleType:
        """Its other functions mount, show or send something, so they need do nothing."""
        module = ModuleType(name)
        vars(module).update(members, __all__=[], __path__=[], __getattr__=lambda _: _ignore)
        return module

    parts = {each: helper(each) for each in ("auth", "data_table", "drive", "output", "patches")}
    google = helper("google", colab=helper("colab", files=helper("files", upload=upload), **parts))
    module = google
    for part in name.split(".")[1:] if members else ():
        module = getattr(module, part)
    return module
