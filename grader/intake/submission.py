"""What was handed in, out of its wrapping."""

from __future__ import annotations

from msgspec import Struct


class Submission(Struct):
    name: str  # of the file or folder, for display
    files: dict[str, bytes]  # code, notebooks and the student's own data, by relative POSIX path
    write_ups: list[str] = []  # paths of the documents that a person could mark
    notes: list[str] = []  # what was done to read it

    @property
    def has_write_up(self) -> bool:
        """There is something for a person to read. A notebook holds prose and plots too."""
        return bool(self.write_ups) or any(path.endswith(".ipynb") for path in self.files)
