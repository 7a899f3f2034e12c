"""The sheet where staff mark what waits for them, override items and add deductions.

A row that has anything typed in it is never dropped or reworded. The rest are ours to renew.
"""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from grader.classroom.roster import Roster, Student, fold
from grader.classroom.sheets import Row, Sheet, as_identifier, as_text, points, to_csv
from grader.files import write_atomically

#: Items that are not checks. The mark of each is a number of points to take off.
DEDUCTION, LATE = "deduction", "late"

# `attempt` is last, so that a stray delimiter pushes it out of the table and is noticed.
COLUMNS = ("student", "name", "item", "out of", "mark", "comment", "about", "guide", "attempt")
_REQUIRED = ("student", "item", "mark", "comment", "attempt")


@dataclass
class StaffMark:
    """What staff typed in one row."""

    item: str
    points: float | None
    out_of: float | None
    comment: str
    attempt: str
    row: Row


class Request(Struct, frozen=True):
    """A row for staff to fill in. The members of a group share theirs."""

    student: str
    name: str
    item: str
    out_of: float | None
    about: str
    attempt: str


class StaffSheet:
    def __init__(self, path: Path, history: Path, roster: Roster) -> None:
        if not path.exists():
            write_atomically(path, to_csv([COLUMNS]).encode("utf-8-sig"))
        self._history = history
        self._sheet = sheet = Sheet(
            path, lambda names: set(_REQUIRED) <= set(names), "the columns " + ", ".join(_REQUIRED)
        )
        self._at = at = {name: sheet.column(name) for name in COLUMNS}
        ours = {at[name] for name in COLUMNS if name not in ("mark", "comment")}
        theirs = [column for column in range(len(sheet.names)) if column not in ours]
        rows = sheet.filled_rows()
        self._untouched = [r for r in rows if r[at["attempt"]] and not any(r[c] for c in theirs)]
        self._marks: dict[str, list[StaffMark]] = defaultdict(list)
        typed = [row for row in rows if row[at["mark"]] or row[at["comment"]]]
        if typed:
            self._keep_a_copy()
        for row in typed:
            students = roster.find(row, at["student"])
            if not students:
                raise row.error(f"there is no student {row[at['student']]!r} in this class")
            value, out_of = row.number_in(at["mark"]), row.number_in(at["out of"])
            comment, attempt = row[at["comment"]], fold(row[at["attempt"]])
            mark = StaffMark(row[at["item"]], value, out_of, comment, attempt, row)
            for student in students:
                self._marks[student.id].append(mark)

    def marks_of(self, student: Student) -> list[StaffMark]:
        return self._marks.get(student.id, [])

    def stamp(self, attempts: Mapping[str, str], maxima: Mapping[str, float]) -> bool:
        """Tie the rows that staff added to each student's attempt and item's points, and save."""
        stamped, column = False, self._at["out of"]
        maxima = {fold(item): maximum for item, maximum in maxima.items()}
        for student, marks in self._marks.items():
            for mark in marks:
                if not mark.attempt:
                    mark.attempt, stamped = attempts[student], True
                    mark.row.put(self._sheet.names.index("attempt"), mark.attempt)
                    if column is not None and mark.out_of is None:
                        mark.row.put(column, self._out_of(maxima.get(fold(mark.item))))
        return not stamped or self._save(self._sheet.text())

    def ask(self, requests: Iterable[Request], guides: Mapping[str, str]) -> bool:
        """Make the blank rows those of `requests`, keeping the order that staff gave the sheet."""
        sheet, at = self._sheet, self._at

        def subject(row: Row) -> tuple[str, str, str]:
            return row[at["student"]], row[at["item"]], row[at["attempt"]]

        wanted = {(request.student, request.item, request.attempt): request for request in requests}

        def is_wanted(row: Row) -> bool:
            request, shown = wanted.get(subject(row)), row[at["out of"]].replace(",", ".")
            return request is not None and shown in ("", points(request.out_of or 0))

        obsolete = {row.number for row in self._untouched if not is_wanted(row)}
        sheet.rows = [row for row in sheet.rows if row.number not in obsolete]
        present = {subject(row) for row in sheet.rows}
        # One item for the whole class, then the next: that is how people mark.
        order = {item: n for n, item in enumerate(dict.fromkeys(r.item for r in wanted.values()))}
        missing = [request for about, request in wanted.items() if about not in present]
        missing.sort(key=lambda request: order[request.item])
        if not missing and not obsolete:
            return True
        text = sheet.text()
        text += "" if text.endswith(("\r", "\n")) else "\r\n"
        added = [self._cells(request, guides.get(request.item, "")) for request in missing]
        return self._save(text + to_csv(added, sheet.delimiter))

    def _cells(self, request: Request, guide: str) -> list[str]:
        cells = {
            "student": as_identifier(request.student),
            "name": as_text(request.name),
            "item": as_text(request.item),
            "out of": self._out_of(request.out_of),
            "about": as_text(request.about),
            "guide": as_text(guide),
            "attempt": request.attempt,
        }
        return [cells.get(name, "") for name in self._sheet.names]

    def _out_of(self, maximum: float | None) -> str:
        text = "" if maximum is None else points(maximum)
        return text.replace(".", ",") if self._sheet.delimiter == ";" else text

    def _save(self, text: str) -> bool:
        """Write the sheet, unless staff have saved it since we read it or have it locked."""
        sheet, content = self._sheet, text.encode("utf-8-sig")
        try:
            if sheet.path.read_bytes() != sheet.content:
                return False
            write_atomically(sheet.path.resolve(), content)
        except (PermissionError, FileNotFoundError):
            return False
        sheet.content = content
        return True

    def _keep_a_copy(self) -> None:
        """Two people with the sheet open can save over each other, so keep each version seen."""
        digest = hashlib.sha256(self._sheet.content).hexdigest()[:12]
        copy = self._history / f"{self._sheet.path.stem}-{digest}.csv"
        if not copy.exists():
            self._history.mkdir(exist_ok=True)
            write_atomically(copy, self._sheet.content)
