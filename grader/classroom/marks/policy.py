"""Who is late, and by how much: the due date, submission times and extensions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta, timezone, tzinfo
from pathlib import Path

from grader.classroom.marks.moments import (
    between,
    has_day_first,
    read_deadline,
    read_time,
    time_zone,
)
from grader.classroom.roster import Roster, Student
from grader.classroom.sheets import Row, Sheet
from grader.errors import UsageError

_WHO = (
    *("student", "student id", "student number", "identifier", "sid", "sis user id"),
    *("sis login id", "user name", "username", "login", "email", "email address", "id"),
)
# Only for a row with nothing better, so that a namesake never gets another's row.
_NAMES = ("name", "full name")
_GROUPS = ("group", "group name")
_WHEN = ("submitted", "submitted at", "submission time", "last modified (submission)", "time")
_EXTENSION = ("due", "days", "hours")


class Policy:
    def __init__(
        self,
        roster: Roster,
        *,
        due: str | None,
        zone: str | None,
        times: Path | None,
        extensions: Path | None,
    ) -> None:
        self.warnings: list[str] = []
        self._roster = roster
        self._zone = time_zone(zone)
        try:
            self.due = read_deadline(due, self._zone) if due else None
        except ValueError as error:
            raise UsageError(f"--due: {error}.") from None
        self._times: dict[str, datetime] = {}
        self._extended: dict[str, datetime] = {}
        if times:
            self._read_times(times)
        if extensions:
            self._read_extensions(extensions)

    def submitted(self, student: Student) -> datetime | None:
        moment = self._times.get(student.id, student.submitted)
        return moment.astimezone(self._zone) if moment and self._zone else moment

    def lateness(self, student: Student) -> timedelta | None:
        """Zero for work on time, and None where either time is unknown."""
        submitted, due = self.submitted(student), self._extended.get(student.id, self.due)
        return max(between(due, submitted), timedelta(0)) if submitted and due else None

    def _read_times(self, path: Path) -> None:
        sheet = _open(path, _WHEN, "student and submitted")
        when = sheet.column(*_WHEN)
        time_in = self._reader(read_time, sheet, when)
        rows = [row for row in sheet.filled_rows() if row[when] not in ("", "-")]
        for row, student in self._students_of(sheet, rows):
            moment = time_in(row)
            self._times[student.id] = max(moment, self._times.get(student.id, moment))

    def _read_extensions(self, path: Path) -> None:
        if self.due is None:
            raise UsageError("--extensions needs the class's own due date: give --due.")
        sheet = _open(path, _EXTENSION, "student and one of due, days or hours")
        new_due, *amounts = (sheet.column(name) for name in _EXTENSION)
        deadline_in = self._reader(read_deadline, sheet, new_due)
        for row, student in self._students_of(sheet, sheet.filled_rows()):
            days, hours = (row.number_in(column) for column in amounts)
            if bool(row[new_due]) == (days is not None or hours is not None):
                raise row.error("give either a new due date, or days and hours")
            if row[new_due]:
                due = deadline_in(row)
            elif 0 <= (days or 0) <= 365 and 0 <= (hours or 0) <= 365 * 24:
                # Days keep the time on the clock, and hours are elapsed.
                due = (self.due + timedelta(days or 0)).astimezone(timezone.utc)
                due += timedelta(hours=hours or 0)
            else:
                raise row.error("an extension must be from 0 to 365 days")
            if between(self.due, due) < timedelta(0):
                raise row.error(f"{row[new_due]!r} is before the class's own due date")
            if self._extended.setdefault(student.id, due) != due:
                raise row.error(f"{student.id} has a different extension in an earlier row")

    def _students_of(self, sheet: Sheet, rows: list[Row]) -> Iterator[tuple[Row, Student]]:
        ids, names, groups = ([*map(sheet.column, each)] for each in (_WHO, _NAMES, _GROUPS))
        for row in rows:
            columns = [c for c in ids if row[c]] or [c for c in names if row[c]]
            columns += [c for c in groups if row[c]]
            if not columns:
                raise row.error("it names no student")
            found = (self._roster.find(row, column) for column in columns)
            students = next(filter(None, found), [])
            if not students:
                who = row[columns[0]]
                unknown = row.error(f"no submission is from {who!r}, so it has no effect.")
                self.warnings.append(str(unknown))
            for student in students:
                yield row, student

    def _reader(
        self,
        read: Callable[[str, tzinfo | None, bool | None], datetime],
        sheet: Sheet,
        column: int | None,
    ) -> Callable[[Row], datetime]:
        day_first = has_day_first(row[column] for row in sheet.rows)

        def moment_in(row: Row) -> datetime:
            try:
                return read(row[column], self._zone, day_first).astimezone(timezone.utc)
            except ValueError as error:
                raise row.error(f"{error}.") from None

        return moment_in


def _open(path: Path, what: tuple[str, ...], wanted: str) -> Sheet:
    def is_header(names: list[str]) -> bool:
        return bool({*_WHO, *_NAMES, *_GROUPS} & {*names} and {*what} & {*names})

    return Sheet(path, is_header, f"the columns {wanted}")
