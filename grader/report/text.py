"""A result as plain text: the terminal's summary, and one item's whole feedback."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from grader.report import wording
from grader.report.outline import Fix, Section, outline
from grader.report.wording import STATUS_WORDS, number, printable
from grader.result import Evidence, Item, Result, Shown, Status

MOST_NOTES = 12
WIDTH = 80
MAX_FIXES = 5
MAX_PARAGRAPH = 600

_BOLD, _DIM, _RED, _GREEN, _YELLOW, _CYAN = "1", "2", "31", "32", "33", "36"
_STATUS_STYLES: dict[Status, str] = {
    "passed": _GREEN,
    "partial": _YELLOW,
    "pending": _CYAN,
    "grader_error": _CYAN,
}


class _Terminal:
    """Lines for a terminal. All text enters through `span`, which disarms it."""

    def __init__(self, colour: bool) -> None:
        self.colour = colour
        self.lines: list[str] = []

    def span(self, text: str, style: str = "") -> str:
        text = printable(text, MAX_PARAGRAPH).replace("\n", " ").replace("\t", " ")
        return f"\x1b[{style}m{text}\x1b[0m" if self.colour and style and text else text

    def row(self, *spans: tuple[str, str]) -> None:
        self.lines.append("".join(self.span(text, style) for text, style in spans).rstrip())

    def heading(self, text: str) -> None:
        self.row()
        self.row((text, _BOLD))

    def paragraph(self, text: str, indent: int = 0, style: str = "") -> None:
        text = printable(text, MAX_PARAGRAPH)
        for line in textwrap.wrap(text, WIDTH - indent, break_on_hyphens=False):
            self.row((" " * indent, ""), (line, style))


def render_text(result: Result, *, colour: bool = False) -> str:
    """The summary for a terminal: the mark, what to fix first, and a line for each question."""
    view, screen = outline(result), _Terminal(colour)
    screen.row((result.title, _BOLD), (f"  {result.submission}", _DIM))
    extra = f" (with {number(view.extra_credit)} extra credit)" if view.extra_credit else ""
    screen.row((f"Mark: {number(result.score)} / {number(result.max_score)}", _BOLD), (extra, ""))
    screen.paragraph(wording.pending(result), style=_CYAN)
    for adjustment in result.adjustments:
        screen.paragraph(f"{adjustment.reason}: {wording.signed(adjustment.points)}")
    for notice in wording.notices(result):
        screen.paragraph(notice, style=_YELLOW)
    for note in result.notes[:MOST_NOTES]:
        screen.paragraph(f"Note: {note}")
    if (more := len(result.notes) - MOST_NOTES) > 0:
        screen.paragraph(f"Note: the full report has {more} more.")
    _fixes(screen, view.fixes)
    _questions(screen, view.sections)
    if result.advice:
        screen.heading("Advice (costs nothing)")
    for advice in result.advice:
        screen.paragraph(": ".join(filter(None, (advice.target, advice.message))), 2)
    return "\n".join(screen.lines)


def _fixes(screen: _Terminal, fixes: list[Fix]) -> None:
    if fixes:
        screen.heading("Fix first")
    for rank, fix in enumerate(fixes[:MAX_FIXES], 1):
        facts = ", ".join(filter(None, (wording.points(fix.lost) if fix.lost else "", fix.place)))
        screen.row((f"  {rank}. ", ""), (fix.target, _BOLD), (facts and f"  ({facts})", _DIM))
        screen.paragraph(fix.message, 5)
        screen.paragraph(fix.diagnosis, 5, _YELLOW)
        screen.paragraph(fix.cause, 5)
    if later := [fix.target for fix in fixes[MAX_FIXES:]]:
        screen.paragraph(f"Then {wording.names(later)}.", 2)


def _questions(screen: _Terminal, sections: list[Section]) -> None:
    screen.heading("Questions")
    id_width = max((len(section.question.id) for section in sections), default=0)
    mark_width = max((len(section.mark) for section in sections), default=0)
    for section in sections:
        screen.row(
            (f"  {section.question.id:<{id_width}}  ", ""),
            (f"{STATUS_WORDS[section.status]:<11}", _STATUS_STYLES.get(section.status, _RED)),
            (f" {section.mark:>{mark_width}}  {section.question.title}", ""),
            (section.standing and f" ({section.standing})", _DIM),
        )
        items = [item for topic in section.topics for item in topic.items]
        remarks = [wording.cause(item) for item in items if item.status == "passed"]
        remarks += [f"From staff: {item.comment}" for item in items if item.comment]
        for remark in dict.fromkeys(remarks):
            screen.paragraph(remark, id_width + 4, _DIM)


def render_item_text(item: Item) -> str:
    """All the feedback on one check, for a platform's text box or a test's failure."""
    parts = [item.message, item.diagnosis, wording.cause(item)]
    parts.append(item.comment and f"From staff: {item.comment}")
    if item.evidence:
        parts += _evidence(item.evidence)
    text = "\n\n".join(printable(part) for part in parts if part)
    return text or f"{STATUS_WORDS[item.status].capitalize()}."


def _evidence(evidence: Evidence) -> Iterator[str]:
    frames = []
    for frame in evidence.frames:
        frames.append(frame.place + (frame.function and f", in {frame.function}"))
        frames.append(f"  {frame.text.strip()}")
        frames += [f"  {name} has shape {shape}" for name, shape in frame.shapes.items()]
    yield _block("Where", "\n".join(filter(str.strip, frames)))
    yield _block("Input", "\n".join(_value(shown, shown.name) for shown in evidence.inputs))
    compared = [(evidence.actual, "Yours"), (evidence.expected, "Expected")]
    lines = [_value(shown, f"{label} ({shown.name})") for shown, label in compared if shown]
    if any(shown.marked for shown, _ in compared if shown):
        place = evidence.actual.place if evidence.actual else ""
        lines.append(f"* marks the entries that differ{place and f', first at {place}'}.")
    if evidence.tolerance:
        lines.append(f"Tolerance: {evidence.tolerance}")
    yield "\n".join(lines)
    yield _block("Your code printed", evidence.printed)
    # Not indented, so that it can be pasted as it is.
    yield evidence.snippet and f"To reproduce:\n{evidence.snippet.rstrip()}"


def _block(title: str, body: str) -> str:
    return body and f"{title}:\n{textwrap.indent(body.rstrip(), '  ')}"


def _value(shown: Shown, label: str) -> str:
    label += shown.shape and f", shape {shown.shape}"
    if not shown.rows:
        return _block(label, shown.text) if "\n" in shown.text else f"{label}: {shown.text}"
    marked = set(shown.marked)
    rows = [
        [cell + " *"[(r, c) in marked] for c, cell in enumerate(row)]
        for r, row in enumerate(shown.rows)
    ]
    rows = [[f"{name} " for name in shown.column_labels]] * bool(shown.column_labels) + rows
    widths = [max(map(len, column)) for column in zip(*rows, strict=False)]
    widths = widths if shown.column_labels else [max(widths, default=0)] * len(widths)
    lines = [" ".join(map(str.rjust, row, widths)) for row in rows]
    if shown.row_labels:
        names = [""] * bool(shown.column_labels) + shown.row_labels
        width = max(map(len, names))
        lines = [f"{name:<{width}}  {line}" for name, line in zip(names, lines, strict=True)]
    return _block(label + (shown.text and f", {shown.text}"), "\n".join(map(str.rstrip, lines)))
