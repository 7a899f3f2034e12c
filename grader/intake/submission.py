"""What was handed in, out of its wrapping."""

from __future__ import annotations

from msgspec import Struct

from grader.intake.text import read_notebook


class Submission(Struct):
    name: str  # of the file or folder, for display
    files: dict[str, bytes]  # code, notebooks and the student's own data, by relative POSIX path
    write_ups: list[str] = []  # paths of the documents that a person could mark
    notes: list[str] = []  # what was done to read it
    quoted: dict[
        str, str
    ] = {}  # functions that are written in a file that we cannot run, and where
    unread: list[str] = []  # files that may hold code, and that we cannot look into

    @property
    def has_write_up(self) -> bool:
        """There is something for a person to read: a document, or prose in a notebook."""
        notebooks = (read_notebook(c) for path, c in self.files.items() if path.endswith(".ipynb"))
        return bool(self.write_ups) or any(each and each.has_prose for each in notebooks)
