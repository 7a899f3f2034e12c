"""The class as a whole, gathered one student at a time: marks.csv and the class page."""

from __future__ import annotations

import statistics
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime

from grader.classroom.grading.lacking import lacked_by
from grader.classroom.marks.marking import STANDING_WORDS, Summary
from grader.classroom.sheets import as_text, points, to_csv
from grader.report.templating import environment
from grader.report.wording import printable
from grader.result import WAITING, Item, Measure, Result

_BANDS = 10
_TO_INSTALL = (
    "It is not installed, so some of their checks are pending. If the handout allows it, install "
    "it where they are graded (in Docker, with EXTRA_PACKAGES) and run again. Nobody else is "
    "regraded."
)


@dataclass
class SharedError:
    """Something that several students may have in common, with the first one's item to show it."""

    target: str
    title: str
    text: str
    students: list[str] = field(default_factory=list)


@dataclass
class Leaderboard:
    """Everyone's score in one check, with the first one's item for its heading."""

    item: Item
    measures: dict[str, Measure] = field(default_factory=dict)  # by student

    def ranked(self) -> list[tuple[int, str, float]]:
        """Each rank, student and score, the best first. Equal scores share a rank."""
        ranks: dict[float, int] = {}
        rows = sorted(
            self.measures.items(),
            key=lambda row: row[1].value if row[1].lower_is_better else -row[1].value,
        )
        return [
            (ranks.setdefault(measure.value, place), student, measure.value)
            for place, (student, measure) in enumerate(rows, 1)
        ]


class Overview:
    def __init__(self, outline: Result, due: datetime | None) -> None:
        self.outline, self.due = outline, due
        self.questions = [question for question in outline.questions if outline.counts(question)]
        self.summaries: dict[str, Summary] = {}
        self.links: dict[str, str] = {}
        self._marked: Counter[str] = Counter()  # by item
        self._passed: Counter[str] = Counter()
        self.graded = self.failures = 0  # in this run
        self.unattributed: list[str] = []
        self.warnings: list[str] = []
        self.leaderboards: dict[str, Leaderboard] = {}  # by item
        self._mistakes: dict[tuple[str, str], SharedError] = {}
        self._outputs: dict[tuple[str, str], SharedError] = {}
        self._importers: dict[str, list[str]] = {}  # by the library that is not installed

    def add(self, result: Result, summary: Summary, link: str) -> None:
        student = summary.student.id
        self.summaries[student], self.links[student] = summary, link
        for library in lacked_by(result):
            self._importers.setdefault(library, []).append(student)
        for item in result.items:
            self._marked[item.id] += item.status not in WAITING
            self._passed[item.id] += item.status == "passed"
            if item.measure:
                board = self.leaderboards.setdefault(item.id, Leaderboard(item))
                board.measures[student] = item.measure
            if item.status == "passed":
                continue
            if item.mistake:
                finding = SharedError(item.target, item.mistake, item.diagnosis or "")
                found = self._mistakes.setdefault((item.target, item.mistake), finding)
            elif item.fingerprint and not item.diagnosis and not item.caused_by:
                finding = SharedError(item.target, f"fails “{item.title}”", item.message)
                found = self._outputs.setdefault((item.id, item.fingerprint), finding)
            else:
                continue
            if found.students[-1:] != [student]:
                found.students.append(student)

    def pass_rate(self, items: list[Item]) -> float | None:
        """The share of these checks that passed, among those that are marked."""
        marked = sum(self._marked[item.id] for item in items)
        return sum(self._passed[item.id] for item in items) / marked if marked else None

    def mistakes(self) -> list[SharedError]:
        return sorted(self._mistakes.values(), key=lambda finding: -len(finding.students))

    def shared_outputs(self) -> list[SharedError]:
        """One wrong function fails several checks, and its students are listed once."""
        distinct: dict[tuple[str, ...], SharedError] = {}
        for finding in self._outputs.values():
            if len({self.summaries[id].student.group or id for id in finding.students}) > 1:
                distinct.setdefault((finding.target, *finding.students), finding)
        return sorted(distinct.values(), key=lambda finding: -len(finding.students))

    def missing_libraries(self) -> list[tuple[str, list[str]]]:
        """What to tell staff of each, and who imports it. The commonest is first."""
        notices = []
        for library, students in sorted(self._importers.items(), key=lambda pair: -len(pair[1])):
            who = f"{len(students)} students import" if students[1:] else "1 student imports"
            notices.append((f"{who} {printable(library, 60)}. {_TO_INSTALL}", students))
        return notices

    def standings(self) -> Counter[str]:
        return Counter(summary.standing for summary in self.summaries.values())

    def to_csv(self) -> bytes:
        header = ["student", "name", "score", "max_score", "pending", "status"]
        header += [f"question {question.id}" for question in self.questions]
        rows = [[*header, "adjustments", "group", "submitted", "late", "notes", "report"]]
        for id, summary in self.summaries.items():
            earned = [summary.questions.get(question.id) for question in self.questions]
            rows.append(
                [
                    as_text(id),
                    as_text(summary.student.name),
                    points(summary.score) if summary.has_score else "",
                    points(summary.max_score),
                    points(summary.pending),
                    summary.standing,
                    *("" if value is None else points(value) for value in earned),
                    points(summary.adjustments),
                    as_text(summary.student.group),
                    summary.submitted.isoformat(" ", "seconds") if summary.submitted else "",
                    summary.late,
                    as_text(" ".join(summary.notes)),
                    self.links[id],
                ]
            )
        return to_csv(rows).encode("utf-8-sig")  # without the mark, Excel misreads accents

    def to_html(self) -> bytes:
        scores = [summary.score for summary in self.summaries.values() if summary.has_score]
        total = self.outline.max_score or 1
        bands = Counter(min(int(round(_BANDS * score / total, 6)), _BANDS - 1) for score in scores)
        page = environment().get_template("classroom/templates/index.html")
        return page.render(
            overview=self,
            words=STANDING_WORDS,
            bands=[bands[band] for band in range(_BANDS)],
            median=statistics.median(scores or [0]),
            mean=statistics.fmean(scores or [0]),
        ).encode()
