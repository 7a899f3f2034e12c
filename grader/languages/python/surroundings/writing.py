"""Lets a program save a file where it could on the student's machine."""

from __future__ import annotations

import builtins
import io
import os
from contextlib import suppress
from functools import wraps
from typing import Any

from grader.languages.python.loading.faults import Unprovided
from grader.sandbox import scratch

#: The files that have been opened for writing, oldest first.
_written: dict[str, None] = {}


def discard_if_empty() -> None:
    """Remove the file that was last opened for writing, if nothing has come to fill it."""
    with suppress(OSError):
        if _written and not os.path.getsize(path := next(reversed(_written))):
            os.unlink(path)


def make_room() -> None:
    """Remove the oldest files, so that what top-level code saves leaves half of the quota free."""
    size = 0
    for count, path in enumerate(reversed(list(_written))):
        with suppress(OSError):
            size += os.path.getsize(path)
            if 2 * size > scratch.MAX_BYTES or 2 * count > scratch.MAX_ENTRIES:
                del _written[path]
                os.unlink(path)


def _clear_the_way(path: str) -> None:
    _written[path] = _written.pop(path, None)  # moves it to the end
    with suppress(OSError):
        if os.path.islink(path):  # it leads to a data file that every worker shares
            os.unlink(path)
        # An archive keeps no empty folder, such as the one that results go in.
        os.makedirs(os.path.dirname(path), exist_ok=True)


def prepare() -> None:
    real_open, folder = io.open, os.getcwd() + os.sep

    @wraps(real_open)
    def open_anywhere(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        if "w" not in mode or not isinstance(file, str | os.PathLike):
            return real_open(file, mode, *args, **kwargs)
        # A worker that is not confined can write elsewhere too, and those files are not ours.
        if (path := os.path.abspath(os.fsdecode(file))).startswith(folder):
            _clear_the_way(path)
        try:
            return real_open(file, mode, *args, **kwargs)
        except PermissionError as error:
            message = (
                f"PermissionError: grading lets it write only in its own folder, not to {file}."
            )
            raise error from Unprovided("file", message)

    vars(builtins)["open"] = vars(io)["open"] = open_anywhere
