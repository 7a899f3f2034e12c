"""The files of a bulk download, zipped or not, and packing one student's for a worker."""

from __future__ import annotations

import hashlib
import io
import os
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from grader.errors import UsageError
from grader.intake import kinds, limits
from grader.intake.containers import clean_path

_ZIP_UTF8 = 0x800
#: What reading a damaged or an encrypted zip raises.
READ_ERRORS = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Downloaded:
    path: str  # within the download; that of a folder ends in "/"
    size: int = 0
    open: Callable[[], IO[bytes]] = io.BytesIO
    crc: int | None = None

    def checksum(self) -> int:
        """The CRC-32, which a zip lists, so that an unchanged class need not be unpacked."""
        if self.crc is not None:
            return self.crc
        crc = 0
        with suppress(OSError), self.open() as file:  # `pack` reports what cannot be read
            while block := file.read(limits.MB):
                crc = zlib.crc32(block, crc)
        return crc


@contextmanager
def open_download(
    path: Path, ignored: Collection[Path]
) -> Iterator[tuple[list[Downloaded], list[str]]]:
    """Its files but for junk, and the paths of its links, which are not followed."""
    links: list[str] = []
    if not path.exists():
        raise UsageError(f"{path} does not exist.")
    if path.is_dir():
        yield list(_walk(path, "", ignored, links)), links
        return
    try:
        archive = zipfile.ZipFile(path)
    except READ_ERRORS:
        raise UsageError(
            f"{path} is neither a folder nor a whole zip file. Download it again, or unpack it."
        ) from None
    with archive:
        yield list(_list(archive, links)), links


def attempt_of(files: Mapping[str, Downloaded]) -> str:
    """Names one student's files by their content. It starts with a letter, for spreadsheets."""
    listing = sorted((name, file.size, file.checksum()) for name, file in files.items())
    return "v" + hashlib.sha256(ascii(listing).encode()).hexdigest()[:10]


def pack(files: Mapping[str, Downloaded]) -> tuple[str, bytes]:
    """One student's files as the name and the content of one, as if they had zipped them."""
    size = sum(file.size for file in files.values())
    limits.check_size("The submission", size, limits.ARCHIVE_BYTES)
    if not files:
        raise UsageError("The download has no file for this student.")
    if len(files) == 1:
        ((name, file),) = files.items()
        if "/" not in name:
            return name, _read(file)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, file in files.items():
            # Only a person reads a write-up, so its name is enough.
            archive.writestr(name, b"" if kinds.kind_of(name) == "write-up" else _read(file))
    return "submission.zip", content.getvalue()


def _read(file: Downloaded) -> bytes:
    with file.open() as stream:
        return stream.read(file.size)


def _named(path: str) -> str:
    return unicodedata.normalize("NFC", clean_path(path))


def _walk(
    folder: Path, prefix: str, ignored: Collection[Path], links: list[str]
) -> Iterator[Downloaded]:
    try:
        with os.scandir(folder) as scan:
            entries = sorted(scan, key=lambda entry: entry.name)
    except OSError as error:
        raise UsageError(f"Cannot read {folder}: {error.strerror}.") from None
    if prefix:
        yield Downloaded(prefix)
    if prefix.count("/") > 1 and kinds.ENVIRONMENT_MARKERS & {entry.name for entry in entries}:
        return
    for entry in entries:
        path, name = Path(entry.path), prefix + _named(entry.name)
        if path in ignored or kinds.kind_of(name) == "junk" or kinds.is_junk_folder(entry.name):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(path, f"{name}/", ignored, links)
        elif entry.is_file(follow_symlinks=False):
            yield Downloaded(name, entry.stat().st_size, partial(io.FileIO, path))
        else:
            links.append(name)


def _list(archive: zipfile.ZipFile, links: list[str]) -> Iterator[Downloaded]:
    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & _ZIP_UTF8:
            with suppress(UnicodeError):  # many tools write UTF-8 and do not say so
                name = name.encode("cp437").decode()
        name = _named(name) + ("/" if member.is_dir() else "")
        if kinds.kind_of(name) == "junk":
            continue
        if stat.S_ISLNK(member.external_attr >> 16):
            links.append(name)
        else:
            yield Downloaded(name, member.file_size, partial(archive.open, member), member.CRC)
