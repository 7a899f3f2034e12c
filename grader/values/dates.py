"""Dates, times and durations, from the standard library or NumPy."""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterable
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from grader.result import Shown
from grader.values import forms
from grader.values.kind import Part, Tolerance, ValueKind, mismatch, misshapen


class Times(ValueKind):
    """A date is its midnight, and one moment is the same in every time zone."""

    def parts(self, value: Any) -> Iterable[Any]:
        if isinstance(value, np.generic):
            return [np.asarray(value)]
        if isinstance(value, datetime.timedelta):
            return [value.days, value.seconds, value.microseconds]
        zone = getattr(value, "tzinfo", None)
        return [value.isoformat(), zone.key if isinstance(zone, ZoneInfo) else None]

    def whole(self, type_name: str, parts: list[Any]) -> Any:
        if type_name.startswith("numpy"):
            if parts[0].dtype.kind not in "Mm" or parts[0].ndim:
                raise ValueError("not a date")
            return parts[0][()]
        if type_name == "datetime.timedelta":
            return datetime.timedelta(*parts)
        text, zone = parts
        value = getattr(datetime, type_name.partition(".")[2]).fromisoformat(text)
        return value.astimezone(zone_named(zone)) if zone and value.tzinfo else value

    def compare(
        self, actual: Any, expected: Any, name: str, tolerance: Tolerance
    ) -> Iterable[Part]:
        (kind, ours), (wanted, theirs) = _standard(actual), _standard(expected)
        if kind != wanted:
            found = kind or forms.describe(actual)
            raise misshapen(name, actual, expected, f"should be {wanted}, but is {found}")
        if ours != theirs:
            raise mismatch(name, actual, expected)
        return ()

    def show(self, name: str, value: Any, differing: Any) -> Shown:
        return Shown(name, str(value))


def zone_named(name: str) -> ZoneInfo:
    if not re.fullmatch(r"[A-Za-z][\w+-]*(/[\w+-]+)*", name):
        raise ValueError("not a time zone")
    return ZoneInfo(name)


def _standard(value: Any) -> tuple[str, Any]:
    """What it is, and a spelling that is the same for the same time."""
    if isinstance(value, np.datetime64 | np.timedelta64):
        kind = "a date" if isinstance(value, np.datetime64) else "a duration"
        return kind, str(value.astype(f"{value.dtype.kind}8[us]"))
    if isinstance(value, datetime.timedelta):
        return _standard(np.timedelta64(value))
    if isinstance(value, datetime.date) and value != value:  # pandas's missing date
        return "a date", "NaT"
    if isinstance(value, datetime.datetime) and (offset := value.utcoffset()) is not None:
        local = np.datetime64(value.replace(tzinfo=None))
        return "a date with a time zone", _standard(local - np.timedelta64(offset))[1]
    if isinstance(value, datetime.date):
        return _standard(np.datetime64(value))
    return ("a time of day", value) if isinstance(value, datetime.time) else ("", None)
