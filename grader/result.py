"""The outcome of grading one submission: the one type behind the terminal, JSON and HTML."""

from __future__ import annotations

from typing import Literal

import msgspec
from msgspec import UNSET, Struct, UnsetType

FORMAT = 1

Status = Literal[
    "passed", "partial", "failed", "missing", "crashed", "timeout", "pending", "grader_error"
]
Kind = Literal["code", "answer", "figure", "prose"]

#: Statuses whose points wait for a person and are never shown as lost.
WAITING: tuple[Status, ...] = ("pending", "grader_error")


class Frame(Struct, omit_defaults=True):
    """One line of the student's own code."""

    file: str
    line: int
    text: str = ""
    function: str = ""
    cell: int | None = None  # in a notebook, `line` counts from the top of this cell
    shapes: dict[str, str] = {}  # the arrays named on this line, such as {"X": "(3, 2)"}

    @property
    def place(self) -> str:
        cell = "" if self.cell is None else f", cell {self.cell}"
        return f"{self.file}{cell}, line {self.line}"


class Listing(Struct, omit_defaults=True):
    """The student's own source of one function, class or answer."""

    start: Frame
    code: str
    language: str = "python"


class Shown(Struct, omit_defaults=True):
    """A value laid out for reading: a table of cells, or plain text."""

    name: str
    text: str = ""  # the value when there is no table
    shape: str = ""
    rows: list[list[str]] = []  # already shortened, with "…" for what is left out
    marked: list[tuple[int, int]] = []  # (row, column) in `rows` of the entries that differ
    row_labels: list[str] = []  # one for each of `rows`, if they have labels
    column_labels: list[str] = []
    place: str = ""  # the labels or the full index of the first entry that differs


class Evidence(Struct, omit_defaults=True):
    """What a student needs to see and reproduce one failure."""

    inputs: list[Shown] = []
    actual: Shown | None = None
    expected: Shown | None = None
    tolerance: str = ""
    frames: list[Frame] = []  # outermost first
    printed: str = ""
    snippet: str = ""
    language: str = "python"


class Picture(Struct, tag=True):
    """A figure that the student's code drew."""

    caption: str
    png: bytes


class Regions(Struct, tag=True):
    """A classifier's decision regions beside the reference's, on one grid (bottom row first)."""

    caption: str
    extent: tuple[float, float, float, float]  # left, right, bottom, top
    axis_labels: tuple[str, str]
    class_names: list[str]
    actual: list[list[int]]
    expected: list[list[int]]
    points: list[tuple[float, float, int]] = []  # training points: x, y, class


class Measure(Struct):
    """A score on hidden data, which a leaderboard ranks."""

    name: str  # of the metric
    value: float
    lower_is_better: bool


class Item(Struct):
    """The verdict of one check."""

    id: str
    question: str
    target: str  # `name` or `Class.method`; empty for prose
    title: str
    kind: Kind
    status: Status
    score: float
    max_score: float
    message: str = ""
    diagnosis: str | None = None
    mistake: str | None = None  # the short name of what `diagnosis` describes
    caused_by: list[str] = []  # faulty helpers; if the item passed, it did so by follow-through
    fingerprint: str | None = None  # equal for students who gave the same wrong output
    evidence: Evidence | None = None
    figures: list[Picture | Regions] = []
    comment: str = ""  # from staff
    library: str | UnsetType = UNSET  # only if it is pending because this module is not installed
    measure: Measure | UnsetType = UNSET  # only if it is a score, and the predictions have one

    @property
    def lost(self) -> float:
        return 0.0 if self.status in WAITING else self.max_score - self.score


class Question(Struct):
    """A numbered part of the handout."""

    id: str
    title: str
    extra_credit: bool = False
    option: str | None = None  # counts only when this is `Result.chosen`


class Advice(Struct):
    """A remark that costs nothing."""

    target: str
    message: str


class Adjustment(Struct):
    """A change to the whole mark, such as a late penalty. A deduction is negative."""

    reason: str
    points: float


class Result(Struct, kw_only=True):
    """Call `tally` after changing the items, the adjustments or `chosen`."""

    format: int = FORMAT
    assignment: str
    title: str
    submission: str
    score: float = 0.0  # includes extra credit and adjustments
    max_score: float = 0.0  # excludes extra credit
    pending: float = 0.0
    isolation: list[str] = []
    only: list[str] = []  # when not empty, the totals cover just these questions and targets
    chosen: str | None = None
    self_check: bool = False
    notes: list[str] = []  # what was done to read the submission
    fix_first: list[str] = []  # targets, most urgent first
    questions: list[Question] = []
    items: list[Item] = []
    advice: list[Advice] = []
    adjustments: list[Adjustment] = []
    listings: dict[str, Listing] = {}  # by target, for those that lost marks

    def counts(self, question: Question) -> bool:
        return question.option in (None, self.chosen)

    def items_of(self, question: Question) -> list[Item]:
        return [item for item in self.items if item.question == question.id]

    @property
    def has_grader_error(self) -> bool:
        return any(item.status == "grader_error" for item in self.items)

    def tally(self) -> Result:
        """Work out the totals, in place."""
        counted = {question.id: question for question in self.questions if self.counts(question)}
        items = [item for item in self.items if item.question in counted]
        earned = sum(item.score for item in items) + sum(a.points for a in self.adjustments)
        self.score = _points(max(earned, 0.0))
        self.max_score = _points(
            sum(item.max_score for item in items if not counted[item.question].extra_credit)
        )
        self.pending = _points(sum(item.max_score for item in items if item.status in WAITING))
        return self

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self), indent=1) + b"\n"

    @staticmethod
    def from_json(text: bytes) -> Result:
        return msgspec.json.decode(text, type=Result)


def _points(value: float) -> float:
    """Drop the noise that adding fractions of a point leaves."""
    return round(float(value), 4)
