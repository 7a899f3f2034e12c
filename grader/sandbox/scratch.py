"""A worker's scratch folder: what it starts with, how full it is, and its removal."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grader.program import Program

MAX_BYTES = 32 << 20  # beyond what the program came with
MAX_ENTRIES = 1000


def _own_files(program: Program) -> dict[str, bytes]:
    return {**program.given, **program.files}


def furnish(program: Program, link: Callable[[str, str], object]) -> None:
    """Put the program's files and the course's data in the working folder, and again in data/.

    `link(existing, new)` gives a file another name. The course's data wins over a file of its name.
    """
    data = {name: os.path.abspath(path) for name, path in program.data.items()}
    places = {place: path for name, path in data.items() for place in (name, f"data/{name}")}
    for path, content in _own_files(program).items():
        own = PurePosixPath(path)
        if own.is_absolute() or ".." in own.parts or "\0" in path:
            continue
        if own.name in data:
            places[path] = data[own.name]
            continue
        with _unless_misnamed():
            os.makedirs(own.parent, exist_ok=True)
            with open(path, "xb") as file:
                file.write(content)
            for place in () if own.suffix in (".m", ".py") else (own.name, f"data/{own.name}"):
                places.setdefault(place, os.path.abspath(path))
    for place, path in places.items():
        if not os.path.lexists(place):
            with _unless_misnamed():
                os.makedirs(os.path.dirname(place) or ".", exist_ok=True)
                link(path, place)


@contextmanager
def _unless_misnamed() -> Iterator[None]:
    """Skip a file whose name is taken or impossible here. A full disk is our fault."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.EEXIST, errno.ENOTDIR, errno.ENAMETOOLONG, errno.EINVAL):
            raise


class Quota:
    def __init__(self, program: Program) -> None:
        files = _own_files(program)
        self._bytes = MAX_BYTES + sum(map(len, files.values()))
        self._entries = MAX_ENTRIES + sum(3 + path.count("/") for path in [*files, *program.data])

    def exceeded(self, folder: str) -> bool:
        size = 0
        try:
            for count, entry in enumerate(_entries(folder)):
                if entry.is_file(follow_symlinks=False):
                    with suppress(FileNotFoundError):
                        size += entry.stat(follow_symlinks=False).st_size
                if size > self._bytes or count > self._entries:
                    return True
        except OSError:  # a folder that is unreadable or too deep could hide anything
            return True
        return False


def _entries(folder: str) -> Iterator[os.DirEntry[str]]:
    folders = [folder]
    while folders:
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                yield entry
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)


def remove(folder: str) -> None:
    """Unlike `shutil.rmtree`, copes with any depth and with folders that cannot be read."""
    folders = [folder]
    while folders:
        current = folders.pop()
        with os.scandir(current) as scan:
            entries = list(scan)
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                folders.append(f"{folder}/{os.urandom(12).hex()}")  # so that paths stay short
                os.chmod(entry.path, stat.S_IRWXU)
                os.rename(entry.path, folders[-1])
            else:
                os.unlink(entry.path)
        if current != folder:
            os.rmdir(current)
    os.rmdir(folder)
