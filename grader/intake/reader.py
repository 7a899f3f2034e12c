"""Reads a submission into memory, keeping the work and leaving the wrapping."""

from __future__ import annotations

import io
import posixpath
import re
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path, PurePosixPath
from typing import IO, BinaryIO

from grader.errors import EmptySubmission, UsageError
from grader.intake import containers, kinds, limits
from grader.intake.containers import Member
from grader.intake.definitions import beyond_python
from grader.intake.submission import Submission
from grader.intake.text import decode, is_text_notebook, read_notebook, without_outputs

_ARCHIVE_SUFFIX = re.compile(r"(\.tar)?\.\w+$")
_LONGEST_PATH = 250

Opener = Callable[[], AbstractContextManager[IO[bytes]]]


def read_submission(source: Path | BinaryIO, name: str | None = None) -> Submission:
    """Read a folder, an archive, one file or a stream. Raises `UsageError` if it is unusable."""
    default = source.absolute().name if isinstance(source, Path) else ""
    reader = _Reader(containers.clean_path(name or default) or "submission")
    try:
        if not isinstance(source, Path):
            reader.take_stream(source)
        elif source.is_dir():
            reader.take_members(containers.folder_members(source, reader.budget), "", 0)
        else:
            with source.open("rb") as file:
                reader.take_stream(file)
    except FileNotFoundError as error:
        raise UsageError(f"{error.filename or source} does not exist.") from error
    except OSError as error:
        where = error.filename or reader.name
        raise UsageError(f"{where} cannot be read: {error.strerror or error}.") from error
    return reader.finish()


class _Reader:
    def __init__(self, name: str) -> None:
        self.name = name
        self.budget = limits.Budget()
        self._code: dict[str, bytes] = {}
        self._data: dict[str, bytes] = {}
        self._code_bytes = self._data_bytes = 0
        self._write_ups: list[str] = []
        self._text_bytes = 0
        self._quoted: dict[str, str] = {}
        self._installed: tuple[str, ...] = ()
        self._links: list[str] = []
        self._left_out: list[str] = []
        self._unreadable: dict[str, UsageError] = {}
        self._notes: list[str] = []

    def take_stream(self, stream: IO[bytes]) -> None:
        """Take the one file that was handed in, going by its content before its name."""
        if not stream.seekable():
            with containers.seekable_copy(stream, self.name) as copy:
                return self.take_stream(copy)
        size = stream.seek(0, io.SEEK_END)
        limits.check_size(self.name, size, limits.ARCHIVE_BYTES)
        self.budget.allow_for(size)
        stream.seek(0)
        head = stream.read(kinds.HEAD_BYTES)
        stream.seek(0)
        path = self.name.rpartition("/")[2]
        kind = kinds.kind_of(path)
        if size == len(head) and not head.strip():
            raise EmptySubmission(f"{self.name} is empty.")
        if form := kinds.archive_format(path, head):
            self._take_archive(form, stream, path, "", 1)
        elif head.startswith(b"%PDF"):
            self._write_ups.append(path)
        elif kind == "write-up":
            self._take_write_up(path, size, lambda: nullcontext(stream))
        else:
            limits.check_size(self.name, size, limits.NOTEBOOK_BYTES)
            self._take_file(path, stream.read())
            if kind == "archive" and not self._code:
                raise containers.damaged(self.name)
        return None

    def take_members(self, members: Iterable[Member], folder: str, depth: int) -> None:
        for member in members:
            path = posixpath.join(folder, containers.clean_path(member.path))
            parent, _, name = path.rpartition("/")
            kind = kinds.kind_of(path)
            is_marker = name in kinds.ENVIRONMENT_MARKERS and parent != folder
            if is_marker and len(self._installed) < 200:  # bounds the cost of each look-up
                # An environment's folders go, but not code that lies beside its `pyvenv.cfg`.
                self._installed += tuple(f"{parent}/{part}/" for part in kinds.ENVIRONMENT_PARTS)
            if kind == "junk" or not name or path.startswith(self._installed):
                continue
            if member.open is None:
                self._links.append(path)
            elif kind == "write-up":
                self._take_write_up(path, member.size, member.open)
            elif kind in ("data", "unknown") and not self._has_room(member.size):
                self._left_out.append(path)
            else:
                if depth == 0:
                    self.budget.allow_for(member.size)
                self._take_member(member, path, kind, depth)

    def _take_member(self, member: Member, path: str, kind: kinds.Kind, depth: int) -> None:
        assert member.open is not None
        if kind == "archive":
            limits.check_size(path, member.size, limits.ARCHIVE_BYTES)
        elif kind == "code":
            notebook = ".ipynb" in path.lower()
            limit = limits.NOTEBOOK_BYTES if notebook else limits.CODE_FILE_BYTES
            limits.check_size(path, member.size, limit)
        if member.packed:
            self.budget.unpack(member.size)
        with member.open() as file:
            form = kind != "data" and kinds.archive_format(path, file.read(kinds.HEAD_BYTES))
            file.seek(0)
            if form:
                with containers.seekable_copy(file, path) as copy:
                    self._take_inner_archive(form, copy, path, depth + 1)
            elif kind == "archive":
                self._unreadable[path] = containers.damaged(path)
            elif kind == "data":
                self._take_data(path, file.read(member.size))
            else:
                self._take_file(path, file.read(member.size))

    def _take_inner_archive(self, form: str, file: IO[bytes], path: str, depth: int) -> None:
        if depth > limits.NESTING:
            raise limits.OverLimit(f"{path} is over the limit of {limits.NESTING} nested archives")
        try:
            self._take_archive(form, file, path, _ARCHIVE_SUFFIX.sub("", path), depth)
        except limits.OverLimit:
            raise
        except UsageError as error:
            self._unreadable[path] = error
        else:
            self._notes.append(f"Unpacked {path}.")

    def _take_archive(self, form: str, file: IO[bytes], path: str, to: str, depth: int) -> None:
        with containers.reporting_damage(path):
            self.take_members(containers.archive_members(form, file, path, self.budget), to, depth)

    def _take_write_up(self, path: str, size: int, opened: Opener) -> None:
        """One that is text may be a notebook, or quote code that was handed in nowhere else."""
        content = b""
        if kinds.suffix_of(path) in kinds.TEXT_DOCUMENTS and self._text_bytes < limits.TEXT_BYTES:
            with opened() as file:
                content = file.read(limits.TEXT_BYTES)
            self._text_bytes += len(content)
        if kinds.is_write_up(path, size, content):
            self._write_ups.append(path)
            self._note_quoted(path, content)
        if size <= limits.CODE_FILE_BYTES and is_text_notebook(path, decode(content)):
            self._take_code(path, path, content)

    def _note_quoted(self, path: str, content: bytes) -> None:
        for name in beyond_python(path, content):
            self._quoted.setdefault(name, path)

    def _take_file(self, path: str, content: bytes) -> None:
        name = kinds.code_name(path, content)
        if name is None:
            if kinds.suffix_of(path) == "txt" and kinds.is_write_up(path, len(content), content):
                self._write_ups.append(path)
            self._note_quoted(path, content)
            return self._take_data(path, content)
        if name.endswith(".ipynb"):
            limits.check_count("cells", content.count(b'"cell_type"'), limits.NOTEBOOK_CELLS)
            content = without_outputs(content)
        limits.check_size(path, len(content), limits.CODE_FILE_BYTES)
        if name.endswith(".ipynb") and read_notebook(content) is None:
            problem = f"{path} is not a whole Jupyter notebook. Save it again from Jupyter."
            self._unreadable[path] = UsageError(problem)
            return None
        self._note_quoted(name, content)
        return self._take_code(path, name, content)

    def _take_code(self, path: str, name: str, content: bytes) -> None:
        if name != path:
            self._notes.append(f"Read {path} as {name.rpartition('/')[2]}.")
        self._code_bytes += len(content)
        limits.check_size("The submission's code", self._code_bytes, limits.CODE_BYTES)
        limits.check_count("code files", len(self._code) + 1, limits.CODE_FILES)
        if name == path:  # of two files with one name, the one that really has it keeps it
            self._code[name], content = content, self._code.get(name, content)
        while self._code.setdefault(name, content) != content:
            stem, _, suffix = name.rpartition(".")
            name = f"{stem} ({len(self._code)}).{suffix}"

    def _has_room(self, size: int) -> bool:
        room = min(limits.DATA_FILE_BYTES, limits.DATA_BYTES - self._data_bytes)
        return size <= room and len(self._data) < limits.DATA_FILES

    def _take_data(self, path: str, content: bytes) -> None:
        if len(path.encode()) > _LONGEST_PATH or "\0" in path:
            self._left_out.append(path)
        else:
            self._data[path] = content
            self._data_bytes += len(content)

    def finish(self) -> Submission:
        code, data, write_ups, links = (
            sorted(path for path in paths if not path.startswith(self._installed))
            for paths in (self._code, self._data, self._write_ups, self._links)
        )
        if self._unreadable and not code:
            raise next(iter(self._unreadable.values()))
        if not (code or write_ups or self._quoted):
            found = _listed([*code, *data, *self._left_out, *(f"a link, {p}" for p in links)])
            if not found:
                raise EmptySubmission(f"{self.name} is empty.")
            raise UsageError(f"{self.name} holds no code and no write-up, only {found}.")
        notes = self._notes[:20] + list(map(str, self._unreadable.values()))[:20]
        if links:
            notes.append(f"Did not follow links: {_listed(links)}.")
        if self._left_out:
            notes.append(f"Left out data past the limits: {_listed(self._left_out)}.")
        folders = {str(folder) for path in code + data for folder in PurePosixPath(path).parents}
        files = {path: self._data[path] for path in data if path not in folders}
        files |= {path: self._code[path] for path in code}
        kept = {*code, *data, *write_ups}
        wrapping = posixpath.commonpath([posixpath.dirname(p) for p in [*files, *write_ups]])
        if wrapping:
            notes.append(f"Looked inside the folder {wrapping}.")
        # With no code at all, a PDF or a scan may be a print of it.
        prints = [p for p in write_ups if kinds.suffix_of(p) not in {"txt", *kinds.TEXT_DOCUMENTS}]
        return Submission(
            self.name,
            {path.removeprefix(f"{wrapping}/"): content for path, content in files.items()},
            [path.removeprefix(f"{wrapping}/") for path in write_ups],
            notes,
            {n: p.removeprefix(f"{wrapping}/") for n, p in self._quoted.items() if p in kept},
            [*self._unreadable, *([] if code else prints)],
        )


def _listed(paths: list[str]) -> str:
    return ", ".join(paths[:3]) + (f" and {len(paths) - 3:,} more" if len(paths) > 3 else "")
