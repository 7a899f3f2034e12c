"""What a worker may read: Python's libraries and the system's, less anything of the staff's."""

from __future__ import annotations

import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from grader.sandbox.host import ENGINE

_SITE_FOLDERS = ("site-packages", "dist-packages")
_BUNDLED_COURSE = "grader_course"
_SYSTEM = ("/etc/ld.so.cache", "/etc/localtime", "/usr/share/zoneinfo")
_STANDARD = Path(os.__file__).parent.resolve()


class Libraries:
    """`roots` may be listed. Of the files in them, only those under `readable` may be opened."""

    def __init__(self, private: Sequence[str]) -> None:
        staff = [Path(path).resolve() for path in private]
        self.python = [*(path for path in map(Path, sys.path) if _is_library(path, staff)), ENGINE]
        self.system = [path for path in map(Path, _SYSTEM) if path.exists()]
        shared = _shared_library_folders()
        self.roots = sorted({path.resolve() for path in self.python + shared + self.system})
        # Other environments' packages may include another copy of the course.
        libraries = {_STANDARD, *(path for folder in shared for path in _pythons_in(folder))}
        others = {library / name for library in libraries for name in _SITE_FOLDERS}
        hidden = {*staff, *others.difference(self.roots)}
        hidden.update(root / _BUNDLED_COURSE for root in self.roots)
        self.hidden = {str(path) for path in hidden if os.path.exists(path)}
        self._mixed = {str(parent) for path in self.hidden for parent in Path(path).parents}
        self.readable = {path for root in self.roots for path in self._carve(str(root))}

    def _carve(self, path: str) -> Iterator[str]:
        """Landlock can only allow, so a folder with something hidden is allowed entry by entry."""
        if path in self.hidden:
            return
        if path not in self._mixed:
            yield path
            return
        for entry in list(os.scandir(path)):
            if not entry.is_symlink():
                yield from self._carve(entry.path)


class Needs(NamedTuple):
    """What another interpreter must be able to open."""

    executables: list[str]  # itself, and the system's loader
    libraries: list[str]
    folders: list[str]


def needs_of(executable: str, folders: Sequence[str] = (), preloaded: Sequence[str] = ()) -> Needs:
    """The system's loader lists the libraries that it would open, and runs nothing."""
    environment = {**os.environ, "LD_TRACE_LOADED_OBJECTS": "1", "LD_PRELOAD": ":".join(preloaded)}
    listing = subprocess.run(
        [executable], input="", env=environment, capture_output=True, text=True, check=False
    ).stdout
    return Needs(
        [executable, *re.findall(r"^\t(/\S*) \(0x", listing, re.MULTILINE)],
        [os.path.normpath(path) for path in re.findall(r"=> (/.*) \(0x", listing)],
        list(folders),
    )


def _is_library(path: Path, staff: list[Path]) -> bool:
    """Not every entry of `sys.path` is: an editable install adds the folder of a whole project."""
    if not path.exists():
        return False
    path = path.resolve()
    if path.name in (*_SITE_FOLDERS, "lib-dynload") or path == _STANDARD:
        return True
    if path.is_dir() and any(name.endswith(".dist-info") for name in os.listdir(path)):
        return True  # made by `pip install --target`
    related = (other.is_relative_to(path) or path.is_relative_to(other) for other in staff)
    return path != ENGINE.parent and not any(related)


def _shared_library_folders() -> list[Path]:
    """The C library's and the interpreter's, where extension modules find what they need."""
    maps = os.fsdecode(Path("/proc/self/maps").read_bytes())
    folders = {
        *re.findall(r" (/.*)/(?:libc\.so|libc-|ld-)[^/\n]*\n", maps),
        f"{sys.base_prefix}/lib",
    }
    return [Path(folder).resolve() for folder in folders if os.path.isdir(folder)]


def _pythons_in(folder: Path) -> list[Path]:
    return [folder / name for name in os.listdir(folder) if name.startswith("python")]
