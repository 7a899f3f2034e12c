"""Lets a program save a file where it could on the student's machine."""

from __future__ import annotations

import builtins
import io
import os
from contextlib import suppress
from functools import wraps
from typing import Any

from grader.languages.python.loading.faults import Unprovided

_last_opened = [""]


def discard_if_empty() -> None:
    """Remove the file that was last opened for writing, if nothing has come to fill it."""
    with suppress(OSError):
        if not os.path.getsize(_last_opened[0]):
            os.unlink(_last_opened[0])


def prepare() -> None:
    real_open = io.open

    @wraps(real_open)
    def open_anywhere(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        if "w" not in mode or not isinstance(file, str | os.PathLike):
            return real_open(file, mode, *args, **kwargs)
        _last_opened[0] = os.fspath(file)
        with suppress(OSError):
            if os.path.islink(file):  # it leads to a data file that every worker shares
                os.unlink(file)
            # An archive keeps no empty folder, such as the one that results go in.
            os.makedirs(os.path.dirname(file) or ".", exist_ok=True)
        try:
            return real_open(file, mode, *args, **kwargs)
        except PermissionError:
            message = (
                f"PermissionError: grading lets it write only in its own folder, not to {file}."
            )
            raise Unprovided("file", message) from None

    vars(builtins)["open"] = vars(io)["open"] = open_anywhere
