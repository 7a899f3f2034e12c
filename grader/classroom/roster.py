"""The students of a class, and finding one by whatever staff call them."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct

from grader.classroom.sheets import Row


class Student(Struct, omit_defaults=True):
    """One row of the marks: who it is, and what the download says of their latest attempt."""

    id: str
    name: str = ""
    group: str = ""  # shared by the members of a group, where the download lists them
    aliases: list[str] = []  # such as an email address
    attempt: str = ""  # changes when the files do
    submitted: datetime | None = None
    flagged_late: bool | None = None  # None where the download has no such flag
    notes: list[str] = []  # for staff


def fold(text: str) -> str:
    """An ID or a name, whatever its case and spacing and however its accents are encoded."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def without_zeros(text: str) -> str:
    """An ID as it is after a spreadsheet has taken it for a number."""
    return text.lstrip("0") if text.isdigit() else text


class Roster:
    def __init__(self, students: Iterable[Student]) -> None:
        self._index: dict[tuple[str, str], list[Student]] = defaultdict(list)
        for student in students:
            names = {fold(name) for name in [student.id, student.name, *student.aliases] if name}
            self._index["id", student.id].append(student)
            self._index["group", student.group].append(student)
            for name in names:
                self._index["name", name].append(student)
            for name in {without_zeros(name) for name in names}:
                self._index["number", name].append(student)

    def find(self, row: Row, column: int | None) -> list[Student]:
        """The student whom a cell names, or the members of the group, or nobody."""
        text = row[column]
        if not text:
            return []
        ways = {"id": text, "group": text, "name": fold(text), "number": without_zeros(text)}
        for way, wanted in ways.items():
            found = self._index.get((way, wanted))
            if found and len(found) > 1 and way != "group":
                ids = " or ".join(student.id for student in found)
                raise row.error(f"{text!r} could be student {ids}. Write the ID.")
            if found:
                return found
        return []
