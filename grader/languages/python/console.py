"""Stands for the terminal while a program runs: there is no keyboard, and output is shortened."""

from __future__ import annotations

import io
import sys
from typing import Any, NoReturn

from grader.languages.python.loading.faults import Refused
from grader.values.packing import valid_text

KEPT = 1000  # characters, at each end of the output


class _Bytes(io.RawIOBase):
    """`sys.stdout.buffer`, which programs wrap to choose an encoding."""

    def write(self, data: Any) -> int:
        _screen.write(str(data, "utf-8", "replace"))
        return len(data)

    def writable(self) -> bool:
        return True

    def close(self) -> None:
        pass


class _Screen(io.TextIOBase):
    encoding = "utf-8"
    buffer = _Bytes()

    def __init__(self) -> None:
        self.head = self.tail = ""
        self.length = 0

    def write(self, text: str) -> int:
        room = max(KEPT - self.length, 0)
        self.head += text[:room]
        self.tail = (self.tail + text[max(room, len(text) - KEPT) :])[-KEPT:]
        self.length += len(text)
        return len(text)

    def writable(self) -> bool:
        return True

    def reconfigure(self, **_: object) -> None:
        pass


class _Keyboard(io.TextIOBase):
    def read(self, size: int | None = -1) -> NoReturn:
        raise Refused(
            "keyboard",
            "Your code waits for keyboard input, as `input()` and a debugger do, "
            "but nobody can type while it is graded.",
        )

    readline = read


def _breakpoint(*_: object, **__: object) -> NoReturn:
    message = "Your code calls `breakpoint()`. Remove it: no debugger runs during grading."
    raise Refused("debugger", message)


# Shared by all calls, since a logging handler or a default argument keeps the stream it first saw.
_screen, _keyboard = _Screen(), _Keyboard()


class Console:
    """One may be opened inside another, whose output it then leaves as it was."""

    text = ""  # what was printed, once it is closed

    def __enter__(self) -> Console:
        self._saved: tuple[Any, ...] = (sys.stdin, sys.stdout, sys.stderr, sys.breakpointhook)
        self._outer = _screen.head, _screen.tail, _screen.length
        _screen.head, _screen.tail, _screen.length = "", "", 0
        sys.stdin, sys.stdout, sys.stderr = _keyboard, _screen, _screen
        sys.breakpointhook = _breakpoint
        return self

    def __exit__(self, *_: object) -> None:
        sys.stdin, sys.stdout, sys.stderr, sys.breakpointhook = self._saved
        if _screen.length:
            left_out = _screen.length - len(_screen.head) - len(_screen.tail)
            gap = f"\n… {left_out:,} characters left out …\n" if left_out else ""
            self.text = valid_text(_screen.head + gap + _screen.tail)
        _screen.head, _screen.tail, _screen.length = self._outer
