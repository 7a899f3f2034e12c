"""The instructor's own export from Canvas, Moodle or MarkUs, with the marks filled in."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from grader.classroom.marks.marking import Summary
from grader.classroom.roster import Student, fold, without_zeros
from grader.classroom.sheets import Row, Sheet, is_number, key, points
from grader.errors import UsageError
from grader.result import Result

_IDS = (
    *("id", "identifier", "sis user id", "sis login id", "integration id", "id number"),
    *("user name", "username", "email", "email address"),
)
_NAMES = ("student", "full name")
_MARKUS_TOTALS = ("total mark", "final grade", "total", "bonus/deductions")


def _platform(names: list[str]) -> str | None:
    if "id" in names and ("student" in names or "lastname" in names):
        return "canvas"
    if "identifier" in names and "grade" in names:
        return "moodle"
    # The oldest MarkUs spreadsheets leave their first header blank.
    if "group name" in names or "user name" in names or (names[:1] == [""] and any(names)):
        return "markus"
    return None


class Gradebook:
    """`outline` is a result with the assignment's questions and nothing earned."""

    def __init__(self, path: Path, column: str | None, outline: Result) -> None:
        wanted = "the columns of a Canvas gradebook, a Moodle grading worksheet or MarkUs marks"
        self._sheet = sheet = Sheet(path, lambda names: bool(_platform(names)), wanted)
        self._platform = _platform(sheet.names)
        self._outline = outline
        self._ids = [n for n, name in enumerate(sheet.names) if name in _IDS]
        if not sheet.names[0]:
            self._ids.append(0)
        self._group = sheet.column("group name", "group")
        self._name = sheet.column(*_NAMES)
        self._rows = sheet.filled_rows()
        self._maxima: Row | None = None
        if self._platform == "canvas":
            maxima = (row for row in self._rows[:5] if "points possible" in map(key, row.cells))
            self._maxima = next(maxima, None)
        elif self._platform == "markus":
            self._maxima = next(iter(self._rows), None)
            if self._maxima is None or self._maxima[self._group or 0].casefold() not in (
                "",
                "out of",
            ):
                raise sheet.header.error("the next row should hold each column's maximum")
        self._rows = [
            row
            for row in self._rows
            if row is not self._maxima and any(row[c] for c in [*self._ids, self._group])
        ]
        self._columns = self._choose_columns(column)
        self._owners: dict[int, str] = {}  # row number -> student

    def match(self, students: Sequence[Student], layout: str) -> None:
        """Find each student's rows, and teach the student the IDs that those rows have."""
        sheet = self._sheet
        # A platform's own number must not be taken for anybody's student number, or the reverse.
        own = [sheet.column("id" if self._platform == "canvas" else "identifier")]
        native = layout == self._platform != "markus"
        by_id = self._index(own if native else [c for c in self._ids if c not in own])
        by_group, by_name = self._index([self._group]), self._index([self._name])
        claims: dict[int, list[Student]] = defaultdict(list)
        for student in students:
            # Moodle numbers its teams apart from its participants, so a team goes by its name.
            rows = by_group.get(_plain(student.name if layout == "moodle" else student.id), [])
            if not rows:
                numbered = layout in ("canvas", "moodle") and not native
                ids = [] if numbered else [student.id, *student.aliases]
                found = {row.number: row for i in ids for row in by_id.get(_plain(i), [])}
                rows = list(found.values())
                if native and layout == "moodle" and self._name is not None:
                    rows = [r for r in rows if _plain(r[self._name]) == _plain(student.name)]
                if not rows and layout == "folder":
                    rows = by_name.get(_plain(student.id), [])
                rows = rows if len(rows) == 1 else []
            for row in rows:
                claims[row.number].append(student)
        for row in self._rows:
            if len(claims[row.number]) == 1:
                (student,) = claims[row.number]
                self._owners[row.number] = student.id
                known_as = [row[column] for column in [*self._ids, self._name] if row[column]]
                student.aliases = [*student.aliases, *known_as]

    def fill(self, summaries: Mapping[str, Summary]) -> tuple[bytes, list[str]]:
        """The filled file, and what staff must know about it."""
        named: dict[str, list[str]] = defaultdict(list)
        scales: Counter[float] = Counter()
        for row in self._rows:
            if row.number not in self._owners:
                who = next(row[c] for c in [self._name, self._group, *self._ids] if row[c])
                named["Left as they were, with no submission found"].append(who)
                continue
            summary = summaries[self._owners[row.number]]
            if not summary.final:
                named["Left as they were, until staff finish marking"].append(summary.label)
                continue
            for column, question in self._columns.items():
                if row[column].upper() == "EX":
                    named["Left excused"].append(summary.label)
                    continue
                mark, total, extra = self._share(summary, question)
                limit = self._maximum(row, column)
                if limit and total and round(limit - total, 2) not in (0, round(extra, 2)):
                    mark *= limit / total
                    scales[limit / total] += 1
                if self._platform != "canvas" and limit is not None and round(mark, 2) > limit:
                    named["Cut to the maximum, as more is refused"].append(summary.label)
                    mark = limit
                row.put(column, self._spell(mark))
        matched = set(self._owners.values())
        for student, summary in summaries.items():
            if student not in matched:
                named["Not entered, as no one row is theirs"].append(summary.label)
        notes = [f"{what}: {', '.join(dict.fromkeys(who))}." for what, who in named.items()]
        notes += [f"Marks are multiplied by {scale:g}, to fit its maximum." for scale in scales]
        content = self._sheet.text().encode(self._sheet.encoding)
        return content, [f"Gradebook: {note}" for note in notes]

    def _index(self, columns: Iterable[int | None]) -> dict[str, list[Row]]:
        columns = list(columns)
        index: dict[str, list[Row]] = defaultdict(list)
        for row in self._rows:
            for text in {_plain(row[column]) for column in columns if row[column]}:
                index[text].append(row)
        return index

    def _choose_columns(self, asked: str | None) -> dict[int, str | None]:
        """The columns to fill, each with its question, or with None for the whole mark."""
        sheet, outline = self._sheet, self._outline
        if self._platform == "moodle":
            return {sheet.names.index("grade"): None}
        titles = {
            column: key(re.sub(r"\s*\((\d+|bonus)\)$", "", name))
            for column, name in enumerate(sheet.names)
            if (re.search(r"\(\d+\)$", name) or (self._maxima and is_number(self._maxima[column])))
            and name not in _MARKUS_TOTALS
        }
        names = [key(asked)] if asked else [key(outline.assignment), key(outline.title)]
        found = [c for c, title in titles.items() if title in names or sheet.names[c] in names]
        if len(found) == 1:
            return {found[0]: None}
        # A lone column that has marks already may well be another assignment's.
        if not asked and len(titles) == 1 and not any(r[c] for r in self._rows for c in titles):
            return dict.fromkeys(titles)
        counted = [question for question in outline.questions if outline.counts(question)]
        questions = {key(n): q.id for q in counted for n in (q.id, f"q{q.id}", q.title)}
        criteria = {c: questions[title] for c, title in titles.items() if title in questions}
        if not asked and sorted(criteria.values()) == sorted(question.id for question in counted):
            return {**criteria}
        choices = ", ".join(repr(sheet.header[column]) for column in titles) or "(there are none)"
        raise UsageError(f"{sheet.path}: name the column to fill with --column, one of {choices}.")

    def _share(self, summary: Summary, question: str | None) -> tuple[float, float, float]:
        """A column's mark, what that is out of, and the extra credit that it can have on top."""
        outline = self._outline
        counted = [each for each in outline.questions if outline.counts(each)]
        worth = {q.id: sum(item.max_score for item in outline.items_of(q)) for q in counted}
        if question is None:
            return summary.score, outline.max_score, sum(worth.values()) - outline.max_score
        # MarkUs imports no deductions, so they are spread over its criteria to keep the total.
        weights = summary.questions
        if question not in weights:  # staff marked the submission as a whole
            weights = {q.id: 0.0 if q.extra_credit else worth[q.id] for q in counted}
        mark = summary.score * weights[question] / (sum(weights.values()) or 1)
        return mark, worth[question], 0.0

    def _maximum(self, row: Row, column: int) -> float | None:
        if self._maxima:
            return self._maxima.number_in(column)
        return row.number_in(self._sheet.column("maximum grade"))

    def _spell(self, mark: float) -> str:
        """With the decimal mark that the file's own maxima have."""
        maxima = [self._maxima[column] for column in self._columns] if self._maxima else []
        maxima.append(self._rows[0][self._sheet.column("maximum grade")])
        text = points(round(mark, 2))
        return text.replace(".", ",") if "," in "".join(maxima) else text


def _plain(text: str) -> str:
    """An ID or a name without what file names and spreadsheets do to it."""
    text = fold(text).removeprefix("participant ")
    return without_zeros(re.sub(r"""[\s_'"`:|<>&/\\]+""", "", text))
