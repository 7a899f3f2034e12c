"""What a worker may read: Python's libraries and the system's, less anything of the staff's."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from grader.sandbox.host import ENGINE

_SITE_FOLDERS = ("site-packages", "dist-packages")
_BUNDLED_COURSE = "grader_course"
_SYSTEM = ("/etc/ld.so.cache", "/etc/localtime", "/usr/share/zoneinfo")


class Libraries:
    """`roots` may be listed. Of the files in them, only those under `readable` may be opened."""

    def __init__(self, private: Sequence[str]) -> None:
        staff = [Path(path).resolve() for path in private]
        self.python = [path for path in map(Path, sys.path) if _is_library(path, staff)]
        self.python.append(ENGINE)
        self.shared = _shared_library_folders()
        self.system = [path for path in map(Path, _SYSTEM) if path.exists()]
        self.roots = sorted({path.resolve() for path in self.python + self.shared + self.system})
        self.hidden = {*staff, *(root / _BUNDLED_COURSE for root in self.roots)}
        # Another environment's packages, which may include another copy of the course.
        for pattern in ("*-packages", "python3*/*-packages"):
            for root in (Path(os.__file__).parent.resolve(), *self.shared):
                self.hidden.update(set(root.glob(pattern)).difference(self.roots))
        self.hidden = {path for path in self.hidden if path.exists()}
        self.readable = sorted({path for root in self.roots for path in self._carve(root)})

    def _carve(self, path: Path) -> Iterator[Path]:
        if path in self.hidden:
            return
        if not any(hidden.is_relative_to(path) for hidden in self.hidden):
            yield path
            return
        for child in path.iterdir():
            if not child.is_symlink():
                yield from self._carve(child)


def _is_library(path: Path, staff: list[Path]) -> bool:
    """Not every entry of `sys.path` is: an editable install adds the folder of a whole project."""
    if not path.exists():
        return False
    path = path.resolve()
    standard = Path(os.__file__).parent.resolve()
    if path.name in (*_SITE_FOLDERS, "lib-dynload") or path == standard:
        return True
    if path.is_dir() and any(path.glob("*.dist-info")):  # made by `pip install --target`
        return True
    related = (other.is_relative_to(path) or path.is_relative_to(other) for other in staff)
    return path != ENGINE.parent and not any(related)


def _shared_library_folders() -> list[Path]:
    """Where this interpreter's own were found; extension modules may need their neighbours."""
    mapped = {line.split(None, 5)[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
    files = [Path(name) for name in mapped if os.path.basename(name).startswith("libc.so")]
    files += [Path(name) for name in mapped if os.path.basename(name).startswith(("libc-", "ld-"))]
    folders = {file.parent for file in files} | {Path(sys.base_prefix, "lib").resolve()}
    return sorted(folder for folder in folders if folder.is_dir())
