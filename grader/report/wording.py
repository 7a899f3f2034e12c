"""The words that the page and the terminal share. `Backticks` mark code."""

from __future__ import annotations

import re
from collections.abc import Sequence

from grader.result import WAITING, Item, Question, Result, Status

STATUS_WORDS: dict[Status, str] = {
    "passed": "passed",
    "partial": "part marks",
    "failed": "failed",
    "missing": "missing",
    "crashed": "crashed",
    "timeout": "out of time",
    "pending": "pending",
    "grader_error": "our fault",
}
MAX_TEXT = 10_000

# Control characters, those that reorder or break lines, and halves of surrogate pairs.
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str, limit: int = MAX_TEXT) -> str:
    """Shorten the text, and spell out what would act on a screen instead of showing on it."""
    if len(text) > limit:
        text = text[:limit] + "..."
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def number(value: float) -> str:
    return f"{round(value, 2) + 0.0:g}"


def signed(value: float) -> str:
    return ("+" if value > 0 else "") + number(value)


def points(value: float) -> str:
    return counted(value, "point")


def counted(amount: float, noun: str) -> str:
    return f"{number(amount)} {noun}{'' if number(amount) == '1' else 's'}"


def names(targets: Sequence[str]) -> str:
    *others, last = (f"`{target}`" for target in targets)
    return f"{', '.join(others)} and {last}" if others else last


def mark(items: Sequence[Item]) -> str:
    """Such as "3 / 4, 2 pending". Points that wait stay out of the fraction: they are not lost."""
    marked = [item for item in items if item.status not in WAITING]
    waiting = sum(item.max_score for item in items if item.status in WAITING)
    parts = []
    if possible := sum(item.max_score for item in marked):
        parts.append(f"{number(sum(item.score for item in marked))} / {number(possible)}")
    if waiting:
        parts.append(f"{number(waiting)} pending")
    return ", ".join(parts)


def pending(result: Result) -> str:
    if not result.pending:
        return ""
    who = "at grading" if result.self_check else "by staff"
    extra = sum(
        item.max_score
        for question in result.questions
        if question.extra_credit and result.counts(question)
        for item in result.items_of(question)
        if item.status in WAITING
    )
    of_which = f" ({number(extra)} of extra credit)" if extra else ""
    return f"{points(result.pending)} pending{of_which}: still to be marked {who}, not lost."


def standing(result: Result, question: Question) -> str:
    """How a question stands apart from the total, if it does."""
    if not result.counts(question):
        return "does not count"
    return "extra credit" if question.extra_credit else ""


def notices(result: Result) -> list[str]:
    """What a reader must know to understand the mark."""
    found = []
    if result.has_grader_error:
        found.append(
            "The grader failed on some checks. That is our fault, not yours: their points are "
            "pending. Please tell the course staff."
        )
    if result.self_check:
        found.append(
            "This is a self-check, not your mark. Checks that run only at grading are pending."
        )
    if result.only:
        found.append(f"Only {names(result.only)} ran, so this is not the whole assignment's mark.")
    if not all(map(result.counts, result.questions)):
        found.append(
            "Staff choose which of the alternative questions counts. The others are checked for "
            "your information, and add nothing to the mark."
        )
    return found + [
        f"{item.title}: {item.measure.value:g} ({mark([item]) or 'no points'})."
        for item in result.items
        if item.measure
    ]


def cause(item: Item) -> str:
    """What an item's verdict owes to something other than the student's work on it."""
    if item.status == "grader_error":
        return "This is our fault, not yours, and it costs you nothing."
    if not item.caused_by:
        return ""
    helpers = names(item.caused_by)
    if item.status == "passed" and item.message:
        return f"A mistake costs only once, and this one costs in {helpers}."
    if item.status == "passed":
        return f"Right, given your {helpers}: a mistake costs only once."
    return f"Fix {helpers} first, since a mistake there can show here too."
