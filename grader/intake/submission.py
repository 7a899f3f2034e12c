"""What was handed in, out of its wrapping."""

from __future__ import annotations

from msgspec import Struct


class Submission(Struct):
    name: str  # of the file or folder, for display
    files: dict[str, bytes]  # code, notebooks and the student's own data, by relative POSIX path
    write_ups: list[str] = []  # paths of the documents that a person could mark
    notes: list[str] = []  # what was done to read it
