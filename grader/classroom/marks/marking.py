"""From a stored result to a student's mark: the chosen question, staff marks and lateness."""

from __future__ import annotations

import difflib
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Literal

from msgspec import UNSET, Struct

from grader.classroom.marks.policy import Policy
from grader.classroom.marks.staff import DEDUCTION, LATE, Request, StaffMark
from grader.classroom.roster import Student, fold
from grader.classroom.sheets import points
from grader.classroom.store import Record
from grader.late import describe
from grader.result import WAITING, Adjustment, Item, Question, Result

if TYPE_CHECKING:
    from grader.rubric.assignment import Assignment

#: The one item of a submission that could not be graded, which staff can mark as a whole.
WHOLE = "submission"

Standing = Literal["final", "pending", "unreadable", "grader_error"]
STANDING_WORDS: dict[Standing, str] = {
    "final": "final",
    "pending": "waiting for staff",
    "unreadable": "unreadable",
    "grader_error": "to retry",
}


class Summary(Struct, kw_only=True):
    """All that is kept in memory of one student."""

    student: Student
    standing: Standing
    has_score: bool  # false until staff mark a submission that could not be graded
    score: float
    max_score: float
    pending: float
    questions: dict[str, float]  # points earned before adjustments, where any are marked
    adjustments: float
    submitted: datetime | None
    lateness: timedelta | None
    notes: list[str]
    requests: list[Request]

    @property
    def final(self) -> bool:
        return self.standing == "final"

    @property
    def late(self) -> str:
        if self.lateness is None:
            return "flagged" if self.student.flagged_late else ""
        return describe(self.lateness) if self.lateness else ""

    @property
    def label(self) -> str:
        name, id = self.student.name, self.student.id
        return f"{name} ({id})" if name and name != id else id


def outline_of(assignment: Assignment, chosen: str | None) -> Result:
    """The assignment's questions and items, with nothing marked."""
    items = [
        Item(c.id, c.question, c.target, c.title, c.kind, "pending", 0.0, c.points)
        for c in assignment.checks
    ]
    return Result(
        assignment=assignment.id,
        title=assignment.title,
        submission="",
        chosen=chosen or next(iter(assignment.options), None),
        questions=assignment.questions,
        items=items,
    ).tally()


class ClassMarker:
    """`digest` is that of an up-to-date record."""

    def __init__(
        self, assignment: Assignment, digest: str, chosen: str | None, policy: Policy
    ) -> None:
        self._digest = digest
        self.outline = outline_of(assignment, chosen)
        self._undecided = chosen is None and bool(assignment.options)
        self.guides = assignment.guides
        self._rule = assignment.late
        self._policy = policy
        items = [DEDUCTION, LATE, WHOLE, *(item.id for item in self.outline.items)]
        self._known = {fold(item): item for item in items}

    def mark(
        self, record: Record, student: Student, marks: list[StaffMark]
    ) -> tuple[Result, Summary]:
        """Changes the record's result, and returns it."""
        result = record.result or self._without_result(record)
        result.chosen = self.outline.chosen
        case = _Marking(student, result)
        if record.problem:
            case.notes.append(record.problem)
        elif all(item.status in ("missing", "pending") for item in result.items if item.target):
            case.notes.append("None of the assignment's code was found.")
        for mark in marks:
            mark.item = self._item_named_by(mark)
        current = [mark for mark in marks if mark.attempt == student.attempt]
        case.apply(current)
        case.review([mark for mark in marks if mark.attempt != student.attempt], current)
        lateness = self._policy.lateness(student)
        if self._apply_lateness(case, lateness):
            case.request_waiting_items()
        else:
            case.requests.clear()  # no mark can change a zero

        outdated = record.grader != self._digest
        if outdated:
            case.notes.append("The rubric or the grader has changed: give that download again.")
        waits = case.requests or self._undecided or outdated
        standing: Standing = "pending" if waits else "final"
        if case.requests and any(item.status in WAITING for item in result.items):
            if result.has_grader_error:
                standing = "grader_error"
            elif record.problem:
                standing = "unreadable"
        summary = Summary(
            student=student,
            standing=standing,
            has_score=not (record.problem and case.requests and result.pending),
            score=result.score,
            max_score=result.max_score,
            pending=result.pending if case.requests else 0.0,
            questions=_earned(result),
            adjustments=sum(adjustment.points for adjustment in result.adjustments),
            submitted=self._policy.submitted(student),
            lateness=lateness,
            notes=case.notes,
            requests=case.requests,
        )
        result.submission = summary.label
        return result, summary

    def _without_result(self, record: Record) -> Result:
        outline, title = self.outline, "The whole submission"
        status: Literal["grader_error", "pending"] = "grader_error" if record.retry else "pending"
        item = Item(
            WHOLE, WHOLE, "", title, "prose", status, 0.0, outline.max_score, record.problem
        )
        return Result(
            assignment=outline.assignment,
            title=outline.title,
            submission="",
            questions=[Question(WHOLE, "Not graded automatically")],
            items=[item],
        )

    def _item_named_by(self, mark: StaffMark) -> str:
        if fold(mark.item) in self._known:
            return self._known[fold(mark.item)]
        close = difflib.get_close_matches(mark.item, self._known.values(), n=1)
        advice = f"Did you mean {close[0]!r}?" if close else "The class page lists the items."
        raise mark.row.error(f"there is no item {mark.item!r}. {advice}")

    def _apply_lateness(self, case: _Marking, lateness: timedelta | None) -> bool:
        """Returns whether the work is accepted."""
        result, decided = case.result.tally(), case.decided.get(LATE)
        penalty = None
        if decided:
            penalty = _taken_off(decided, "Late penalty")
        elif lateness and self._rule:
            penalty = self._rule.adjustment(result, lateness)
        elif lateness:
            case.request(LATE, f"{describe(lateness)} late, and there is no late rule.")
        elif lateness is None and case.student.flagged_late:
            case.request(LATE, "The download says late, but not by how much.")
        elif lateness is None and self._policy.due and case.student.flagged_late is None:
            case.request(LATE, "Nothing says when this was handed in.")
        if penalty:
            result.adjustments.append(penalty)
            result.tally()
        return bool(decided or not lateness or not self._rule or self._rule.accepts(lateness))


class _Marking:
    """One student's result, while staff marks are applied to it."""

    def __init__(self, student: Student, result: Result) -> None:
        self.student, self.result = student, result
        self.items = {item.id: item for item in result.items}
        self.notes = list(student.notes)
        self.requests: list[Request] = []
        self.decided: dict[str, StaffMark] = {}

    def apply(self, marks: list[StaffMark]) -> None:
        for mark in marks:
            item = self.items.get(mark.item)
            if mark.item == DEDUCTION:
                if mark.points is None:
                    raise mark.row.error("a deduction needs its points, even if they are 0")
                self._check_range(mark, abs(mark.points), self.result.tally().max_score)
                self.result.adjustments.append(_taken_off(mark, "Deduction by staff"))
            elif mark.item == LATE or item:
                self._decide(mark, item)
            else:
                reason = "was graded after all" if mark.item == WHOLE else "has no result"
                self.notes.append(f"The staff mark for {mark.item} is unused: the work {reason}.")
        lost = {item.target for item in self.result.items if item.status != "passed"}
        self.result.fix_first = [target for target in self.result.fix_first if target in lost]

    def _decide(self, mark: StaffMark, item: Item | None) -> None:
        if item and mark.comment not in item.comment:
            item.comment = f"{item.comment}\n{mark.comment}".strip()
        if mark.points is None:
            return
        other = self.decided.setdefault(mark.item, mark)
        if other.points != mark.points:
            raise mark.row.error(f"row {other.row.number} gives this item a different mark")
        if item is None:
            self._check_range(mark, abs(mark.points), self.result.tally().max_score)
            return
        if mark.out_of not in (None, item.max_score, round(item.max_score, 4)):
            now, then = points(item.max_score), points(mark.out_of or 0)
            raise mark.row.error(
                f"{item.id} is now out of {now}, and this mark is out of {then}. "
                f"Give the mark out of {now}, and put {now} under `out of`."
            )
        # The sheet shows four decimals, so full marks can be a little off a third of a point.
        score = item.max_score if mark.points == round(item.max_score, 4) else mark.points
        self._check_range(mark, score, item.max_score)
        if item.status in WAITING:
            item.message = item.message if item.id == WHOLE else ""
        elif other is mark and score != item.score:
            changed = f"Changed from {points(item.score)} to {points(score)}."
            item.comment = f"{changed} {item.comment}".strip()
        item.score, item.library = score, UNSET
        item.status = "passed" if score == item.max_score else "partial" if score else "failed"

    def _check_range(self, mark: StaffMark, value: float, limit: float) -> None:
        if not 0 <= value <= limit:
            raise mark.row.error(f"{mark.item} takes 0 to {points(limit)}, not {points(value)}")

    def review(self, older: list[StaffMark], current: list[StaffMark]) -> None:
        """A mark for other files than these does not count, and staff are asked for a new one."""
        settled = {mark.item for mark in current if mark.points is not None}
        for mark in older:
            applies = mark.item in self.items or mark.item in (DEDUCTION, LATE)
            if mark.points is not None and mark.item not in settled and applies:
                settled.add(mark.item)
                was = f"{points(mark.points)} for {mark.item}"
                self.request(mark.item, f"Staff gave {was} on an older attempt.")

    def request(self, item: str, why: str) -> None:
        self.notes.append(why)
        advice = "Mark it again." if item in self.items else "Give the points to take off, or 0."
        self._ask(item, f"{why} {advice}")

    def request_waiting_items(self) -> None:
        counted = {q.id for q in self.result.questions if self.result.counts(q)}
        for item in self.result.items:
            if item.status in WAITING and item.question in counted:
                failed = item.id == WHOLE or item.status == "grader_error"
                self._ask(item.id, item.message if failed else item.title)

    def _ask(self, item: str, about: str) -> None:
        if all(request.item != item for request in self.requests):
            student = self.student
            out_of = self.items[item].max_score if item in self.items else None
            who = (student.group, "") if student.group else (student.id, student.name)
            self.requests.append(Request(*who, item, out_of, about, student.attempt))


def _earned(result: Result) -> dict[str, float]:
    counted = {question.id for question in result.questions if result.counts(question)}
    earned: dict[str, float] = {}
    for item in result.items:
        if item.question in counted and item.status not in WAITING:
            earned[item.question] = earned.get(item.question, 0.0) + item.score
    return earned


def _taken_off(mark: StaffMark, default_reason: str) -> Adjustment:
    """Staff write a deduction as 2 or as -2, and mean the same."""
    return Adjustment(mark.comment or default_reason, 0.0 - abs(mark.points or 0.0))
