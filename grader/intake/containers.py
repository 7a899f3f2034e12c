"""Lists the files of a folder or an archive, without reading them and without following links."""

from __future__ import annotations

import io
import os
import stat
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import IO, Any, cast

from msgspec import Struct

from grader.errors import UsageError
from grader.intake import kinds, limits
from grader.intake.limits import MB, Budget

_ZIP_ENCRYPTED, _ZIP_UTF8 = 0x1, 0x800
_AGAIN = "Make a new zip file and hand that in."


class Member(Struct):
    """Can be opened only until the next member is asked for."""

    path: str
    size: int
    open: Callable[[], IO[bytes]] | None  # None for a link or a device
    packed: bool = True


def clean_path(name: str) -> str:
    """A relative path that cannot leave its folder and can be written as UTF-8."""
    name = name.encode(errors="backslashreplace").replace(b"\\udc", b"%").decode()
    parts = name.replace("\\", "/").split("/")
    return "/".join(p for p in parts if p not in ("", ".", "..") and not p.endswith(":"))


def folder_members(root: Path, budget: Budget) -> Iterator[Member]:
    pending = [root]
    while pending:
        folder = pending.pop()
        names = sorted(os.listdir(folder))
        budget.count(len(names))
        if folder != root and kinds.ENVIRONMENT_MARKERS.intersection(names):
            continue
        for path in (folder / name for name in names):
            status = path.lstat()
            if not stat.S_ISDIR(status.st_mode):
                opener = partial(_open, path) if stat.S_ISREG(status.st_mode) else None
                yield Member(path.relative_to(root).as_posix(), status.st_size, opener, False)
            elif not kinds.is_junk_folder(path.name):
                pending.append(path)


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def archive_members(form: str, file: IO[bytes], name: str, budget: Budget) -> Iterator[Member]:
    """`file` must be seekable. Use inside `reporting_damage`."""
    if form == "zip":
        return _zip_members(file, name, budget)
    if form == "tar":
        return _tar_members(file, budget)
    if form in ("gzip", "bz2", "lzma"):
        return _compressed_members(import_module(form).open(file), name, budget)
    raise UsageError(f"{name} is a {form} archive, which is not read. {_AGAIN}")


@contextmanager
def reporting_damage(name: str) -> Iterator[None]:
    """Turn whatever the archive libraries raise on a bad archive into one clear line."""
    try:
        yield
    except NotImplementedError as error:
        raise UsageError(f"{name} is compressed in a way that is not read. {_AGAIN}") from error
    except Exception as error:
        standard = (OSError, EOFError, ValueError, OverflowError, RecursionError, zlib.error)
        archival = type(error).__module__ in ("zipfile", "tarfile", "_lzma", "struct")
        if not (archival or isinstance(error, standard)):
            raise
        raise damaged(name) from error


def damaged(name: str) -> UsageError:
    return UsageError(f"{name} is corrupt or truncated, so it cannot be unpacked. {_AGAIN}")


@contextmanager
def seekable_copy(stream: IO[bytes], name: str) -> Iterator[IO[bytes]]:
    """A copy in memory or, if it is large, in a temporary file that has no name."""
    block = stream.read(16 * MB)
    if len(block) < 16 * MB:
        yield io.BytesIO(block)
        return
    import tempfile

    with tempfile.TemporaryFile() as copy:
        while block:
            copy.write(block)
            limits.check_size(name, copy.tell(), limits.ARCHIVE_BYTES)
            block = stream.read(MB)
        copy.seek(0)
        yield copy


class _Guarded:
    """Stands between a file and an archive library, which trusts the sizes that headers give."""

    def __init__(self, file: IO[bytes], on_read: Callable[[bytes], None]) -> None:
        self._file = file
        self.on_read: Callable[[bytes], None] | None = on_read

    def read(self, size: int = -1) -> bytes:
        if self.on_read is None:
            return self._file.read(size)
        limits.check_size("The archive's list of files", size, limits.INDEX_BYTES)
        block = self._file.read(size)
        self.on_read(block)
        return block

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)


def _zip_members(file: IO[bytes], name: str, budget: Budget) -> Iterator[Member]:
    import zipfile

    def count_entries(index: bytes) -> None:
        if index.startswith(b"PK\x01\x02"):
            budget.count(index.count(b"PK\x01\x02"))

    def open_member(member: zipfile.ZipInfo) -> IO[bytes]:
        if member.flag_bits & _ZIP_ENCRYPTED:
            raise UsageError(f"{name} is encrypted. Hand in a zip file that has no password.")
        # The library puts no bound on what one read of any other method expands to.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise NotImplementedError
        return archive.open(member)

    guarded = _Guarded(file, count_entries)
    with zipfile.ZipFile(cast("IO[bytes]", guarded)) as archive:
        guarded.on_read = None
        for member in archive.infolist():
            path = member.filename
            if not member.flag_bits & _ZIP_UTF8:
                with suppress(UnicodeError):  # macOS writes UTF-8 and does not say so
                    path = path.encode("cp437").decode()
            if not path.endswith(("/", "\\")):
                link = stat.S_ISLNK(member.external_attr >> 16)
                yield Member(path, member.file_size, None if link else partial(open_member, member))


def _tar_members(file: IO[bytes], budget: Budget) -> Iterator[Member]:
    import tarfile

    last_header = b""

    def note_header(block: bytes) -> None:
        nonlocal last_header
        last_header = block
        budget.unpack(len(block))

    guarded = _Guarded(file, note_header)
    with tarfile.open(fileobj=cast("IO[bytes]", guarded), mode="r:", encoding="utf-8") as archive:
        for member in archive:
            budget.count(1)
            budget.unpack(max(member.size, 0))  # skipping a file means unpacking it
            if not member.isdir():
                guarded.on_read = None
                opener = cast("Callable[[], IO[bytes]]", partial(archive.extractfile, member))
                yield Member(member.name, member.size, opener if member.isreg() else None, False)
                guarded.on_read = note_header
    # The library takes a broken header for the end, and never reaches a compressor's checksum.
    if last_header != bytes(tarfile.BLOCKSIZE):
        raise EOFError
    file.read(MB)


def _compressed_members(file: IO[bytes], name: str, budget: Budget) -> Iterator[Member]:
    with file:
        head = file.read(kinds.HEAD_BYTES)
        file.seek(0)
        if kinds.archive_format("", head) == "tar" or not head.strip(b"\0"):
            yield from _tar_members(file, budget)
            return
        size = 0
        while block := file.read(MB):
            budget.unpack(len(block))
            size += len(block)
        file.seek(0)
        yield Member(name.rpartition("/")[2].rsplit(".", 1)[0], size, lambda: file, False)
