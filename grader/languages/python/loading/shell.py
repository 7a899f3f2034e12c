"""Stands in for what Jupyter and Colab put around a notebook's code."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.languages.python.loading.faults import Unprovided
from grader.program import Program

#: The builtin that takes the value of a cell's last line, and gives the new value of `_`.
KEEP_OUTPUT = "__keep_output__"
#: Magics that run another program. The rest only set up the notebook, or show something.
_COMMANDS = {"pip", "conda", "system", "sx", "sh", "bash", "script", "cython", "sql", "R"}


def _ignore(*_: object, **__: object) -> None:
    pass


def _fetch_data(command: str) -> bool:
    """Carry out a `wget` or a `curl` of a data file, which lies in the working folder."""
    url = re.match(r"\s*(wget|curl) .*?://\S*/([^/?\s'\"]+)(?![^?\s'\"])", command)
    if not (url and os.path.isfile(url[2])):
        return False
    to_file = "-O|--output-document" if url[1] == "wget" else "-[a-zA-Z]*o|--output"
    target = re.search(rf" (?:{to_file}|>|(-P))[ =]*['\"]?([^\s'\"]+)", command)
    if target:
        content = Path(url[2]).read_bytes()
        Path(target[2], url[2] if target[1] else "").write_bytes(content)
    return True


class _Shell:
    """What `get_ipython()` gives. Magics that hold Python have been put in its place by now."""

    def system(self, command: str) -> None:
        if _fetch_data(command):
            return
        message = f"It runs the command `{command[:80]}`, but grading runs no shell commands."
        raise Unprovided("download", message)

    getoutput = system_raw = system

    def run_line_magic(self, name: str, line: str = "", *_: object) -> None:
        if name in ("env", "set_env") and (setting := re.fullmatch(r"(\w+)[= ] *(.*)", line)):
            os.environ[setting[1]] = setting[2]
        elif name in _COMMANDS:
            self.system(f"{name} {line}".strip())

    run_cell_magic = run_line_magic
    magic = staticmethod(_ignore)


def _display(*values: object, **_: object) -> None:
    print(*values, sep="\n")


def builtins() -> dict[str, Any]:
    """For one notebook."""
    outputs: dict[int, Any] = {}

    def keep(value: Any, number: int) -> Any:
        if value is not None:
            outputs[number] = value
        return next(reversed(outputs.values()), "")

    return {"get_ipython": _Shell, "display": _display, "Out": outputs, KEEP_OUTPUT: keep}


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
