"""Dates and times as people type them. One that could mean two moments is refused."""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil import parser, tz

from grader.errors import UsageError

_EXAMPLE = "Write it like 2027-03-14 23:59"
# Two defaults that differ in every field show which fields the text left out.
_EARLY, _LATE = datetime(2000, 1, 1), datetime(2004, 3, 2, 23, 59, 59, 999999)


def time_zone(name: str | None) -> ZoneInfo | None:
    try:
        return ZoneInfo(name) if name else None
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UsageError(f"{name!r} is not a time zone such as America/Toronto.") from None


def read_deadline(text: str, zone: tzinfo | None, day_first: bool | None = None) -> datetime:
    """The last instant of the minute, or of the day, that `text` names."""
    first, last = _read(text, zone, day_first)
    if first.hour == last.hour and first.minute != last.minute:  # "5pm" is not 5:59
        last = last.replace(minute=0)
    return _placed(last, text, zone)


def read_time(text: str, zone: tzinfo | None, day_first: bool | None = None) -> datetime:
    first, last = _read(text, zone, day_first)
    if first.hour != last.hour:
        raise ValueError(f"{text!r} has no time of day. {_EXAMPLE}")
    return _placed(first, text, zone)


def has_day_first(column: Iterable[str]) -> bool | None:
    """Whether dates such as 1/2/2027 start with the day, if others in their column show it."""
    dates = [match for text in column if (match := re.match(r"(\d\d?)\W(\d\d?)\W\d{4}", text))]
    day_first, month_first = (any(int(date[part]) > 12 for date in dates) for part in (1, 2))
    return None if day_first == month_first else day_first


def between(start: datetime, end: datetime) -> timedelta:
    """Elapsed time. Plain subtraction within one zone would ignore a change of clocks."""
    return end.astimezone(timezone.utc) - start.astimezone(timezone.utc)


def _read(text: str, zone: tzinfo | None, day_first: bool | None) -> tuple[datetime, datetime]:
    """The first and the last instant that `text` covers."""

    def named_zone(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        if name is None:
            return None
        # People write EST all year round, so the zone's own abbreviations just mean the zone.
        if zone and name in {datetime.now(zone).replace(day=1, month=m).tzname() for m in (1, 7)}:
            return None
        raise ValueError(name)

    # dateutil reads UTC+2 the POSIX way, as two hours behind.
    plain = re.sub(r"(UTC|GMT)\s*(?=[-+]\d)", "", " ".join(text.split()))
    day_first = False if re.match(r"\d{4}", plain) else day_first
    one, other = (False, True) if day_first is None else (day_first, day_first)
    try:
        first, last, swapped = (
            parser.parse(plain, default=default, dayfirst=swap, tzinfos=named_zone)
            for default, swap in [(_EARLY, one), (_LATE, one), (_EARLY, other)]
        )
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is not a date and time. {_EXAMPLE}") from None
    if first.date() != last.date() or not re.search(r"(?<![\d+-])\d{4}|-\d{4}\s", plain + " "):
        raise ValueError(f"{text!r} needs a day, a month and a four-digit year. {_EXAMPLE}")
    if first != swapped:
        raise ValueError(
            f"{text!r} could have the day or the month first. Write it like 2027-03-14T23:59, "
            "which spreadsheets leave as it is"
        )
    return first, last


def _placed(moment: datetime, text: str, zone: tzinfo | None) -> datetime:
    if moment.tzinfo:
        return moment.astimezone(zone) if zone else moment
    if zone is None:
        raise ValueError(f"{text!r} has no time zone. Give one, as in --timezone America/Toronto")
    moment = moment.replace(tzinfo=zone)
    if moment.utcoffset() != moment.replace(fold=1).utcoffset():
        what = "comes twice" if tz.datetime_exists(moment) else "is skipped"
        raise ValueError(
            f"{text!r} {what} when the clocks change. Add its offset, such as {moment:%z}"
        )
    return moment
