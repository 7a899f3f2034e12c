"""A worker's scratch folder: what it starts with, how full it is, and its removal."""

from __future__ import annotations

import errno
import math
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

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
        if own.is_absolute() or ".." in own.parts or "\0" in path or path in places:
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


class Usage(NamedTuple):
    size: int
    entries: int
    files: int


class Quota:
    def __init__(self, program: Program) -> None:
        files = _own_files(program)
        self._bytes = MAX_BYTES + sum(map(len, files.values()))
        self._entries = MAX_ENTRIES + sum(3 + path.count("/") for path in [*files, *program.data])
        self._furnished = len(files)

    def exceeded(self, folder: str) -> bool:
        return self._usage(folder) is None

    def is_beyond_disk(self, folder: str) -> bool:
        """Whether the disk lacks room for the rest of the quota, so that a write may have failed.

        It need not be full just now: a temporary file is removed when writing it fails.
        """
        size, entries = _room(folder)
        usage = self._usage(folder) if size < self._bytes or entries < self._entries else None
        return usage is not None and (
            usage.size + size < self._bytes or usage.entries + entries < self._entries
        )

    def has_filled_disk(self, folder: str) -> bool:
        """Whether the program has written a file within its quota, and no room is left at all."""
        usage = None if all(_room(folder)) else self._usage(folder)
        return usage is not None and usage.files > self._furnished

    def _usage(self, folder: str) -> Usage | None:
        """None if it is over the quota."""
        size = count = files = 0
        try:
            for count, entry in enumerate(_entries(folder)):
                if entry.is_file(follow_symlinks=False):
                    files += 1
                    with suppress(FileNotFoundError):
                        size += entry.stat(follow_symlinks=False).st_size
                if size > self._bytes or count > self._entries:
                    return None
        except OSError:  # a folder that is unreadable or too deep could hide anything
            return None
        return Usage(size, count, files)


def _room(folder: str) -> tuple[float, float]:
    """The bytes and the entries that are free for workers. Some file systems count neither."""
    try:
        disk = os.statvfs(os.path.dirname(folder))
    except OSError:  # gone with its server, as stopping the worker will find
        return math.inf, math.inf
    size = disk.f_bavail * disk.f_frsize
    return size if disk.f_blocks else math.inf, disk.f_favail if disk.f_files else math.inf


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
