"""A result arranged for reading, with everything said once."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable

from msgspec import Struct

from grader.report import wording
from grader.result import WAITING, Item, Listing, Picture, Question, Regions, Result, Status


class Feedback(Struct):
    """Checks of one target with the same explanation, grouped by their message."""

    diagnosis: str
    cause: str
    alike: list[list[Item]]


class Topic(Struct):
    """What there is to say about one target in one question."""

    target: str
    items: list[Item]
    findings: list[Feedback]
    anchor: str = ""  # on the first topic in which the target lost marks
    listing: Listing | None = None  # likewise
    failing_lines: set[int] = set()


class Section(Struct):
    question: Question
    status: Status
    standing: str
    mark: str
    topics: list[Topic]
    passes: list[Item]  # those with nothing more to say
    figures: list[Picture | Regions]
    folded: bool  # nothing in it needs reading


class Fix(Struct):
    target: str
    anchor: str
    lost: float
    place: str
    diagnosis: str
    message: str
    cause: str


class Arrangement(Struct):
    fixes: list[Fix]
    sections: list[Section]
    lost: float  # of `Result.max_score`
    extra_credit: float  # earned


def outline(result: Result) -> Arrangement:
    sections = [_section(result, q) for q in result.questions if result.items_of(q)]
    counted = [section for section in sections if result.counts(section.question)]
    _place_listings(result, counted + [s for s in sections if not result.counts(s.question)])
    required = {s.question.id for s in counted if not s.question.extra_credit}
    extra = {s.question.id for s in counted} - required
    anchors = {t.target: t.anchor for section in sections for t in section.topics if t.anchor}
    return Arrangement(
        fixes=[
            _fix(result, t, anchors[t], required | extra) for t in result.fix_first if t in anchors
        ],
        sections=sections,
        lost=_lost(item for item in result.items if item.question in required),
        extra_credit=sum(item.score for item in result.items if item.question in extra),
    )


def needs_work(item: Item) -> bool:
    return item.status != "passed" and item.status not in WAITING


def overall_status(items: list[Item]) -> Status:
    statuses = {item.status for item in items}
    if len(statuses) == 1:
        return statuses.pop()
    if any(map(needs_work, items)):
        return "partial" if any(item.score for item in items) else "failed"
    return "grader_error" if "grader_error" in statuses else "pending"


def _lost(items: Iterable[Item]) -> float:
    return sum(item.max_score - item.score for item in items if needs_work(item))


def _grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups: dict[Hashable, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())


def _is_plain_pass(item: Item) -> bool:
    return item.status == "passed" and not (item.caused_by or item.comment)


def _section(result: Result, question: Question) -> Section:
    items = result.items_of(question)
    notable = [item for item in items if not _is_plain_pass(item)]
    figures: list[Picture | Regions] = []
    for item in items:
        figures += [figure for figure in item.figures if not _is_among(figure, figures)]
    return Section(
        question=question,
        status=overall_status(items),
        standing=wording.standing(result, question),
        mark=wording.mark(items),
        topics=[_topic(group) for group in _grouped(notable, lambda item: item.target)],
        passes=list(filter(_is_plain_pass, items)),
        figures=figures,
        folded=not figures and all(i.status == "pending" and not i.comment for i in notable),
    )


def _is_among(figure: Picture | Regions, others: list[Picture | Regions]) -> bool:
    if isinstance(figure, Picture):
        return any(isinstance(other, Picture) and other.png == figure.png for other in others)
    return figure in others


def _topic(items: list[Item]) -> Topic:
    groups = _grouped(items, lambda item: (item.diagnosis, wording.cause(item)))
    findings = [
        Feedback(
            diagnosis=group[0].diagnosis or "",
            cause=wording.cause(group[0]),
            alike=_grouped(group, lambda item: item.message or item.id),
        )
        for group in groups
    ]
    findings.sort(key=lambda finding: not finding.diagnosis)
    return Topic(items[0].target, items, findings)


def _place_listings(result: Result, sections: list[Section]) -> None:
    """Give each target's source, and its anchor, to the first topic in which it needs work."""
    placed: set[str] = set()
    for topic in (topic for section in sections for topic in section.topics):
        if topic.target in placed or not any(map(needs_work, topic.items)):
            continue
        placed.add(topic.target)
        topic.anchor = f"fix-{len(placed)}"
        if listing := result.listings.get(topic.target):
            topic.listing = listing
            topic.failing_lines = {
                frame.line
                for item in result.items
                if item.evidence and item.target == topic.target
                for frame in item.evidence.frames
                if (frame.file, frame.cell) == (listing.start.file, listing.start.cell)
            }


def _fix(result: Result, target: str, anchor: str, counted: set[str]) -> Fix:
    items = [item for item in result.items if item.target == target and needs_work(item)]
    telling = min(items, key=lambda item: (item.question not in counted, not item.diagnosis))
    frames = telling.evidence.frames if telling.evidence else []
    listing = result.listings.get(target)
    return Fix(
        target=target,
        anchor=anchor,
        lost=_lost(item for item in items if item.question in counted),
        place=frames[-1].place if frames else listing.start.place if listing else "",
        diagnosis=telling.diagnosis or "",
        message=telling.message or telling.title,
        cause=wording.cause(telling),
    )
