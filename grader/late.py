"""What lateness costs."""

from __future__ import annotations

import math
from datetime import timedelta

from msgspec import Struct

from grader.errors import AssignmentError
from grader.result import Adjustment, Result

DAY = timedelta(hours=24)


class Late(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A handout's rule for late work, declared as `Assignment(late=Late(...))`.

    A day is 24 elapsed hours, whatever the clocks do, and a day begun counts in full.
    An assignment with no rule has `late=None`, and lateness costs nothing by itself.

    Example:
        Late(days=2, credit=0.5)   # half credit for 48 hours, then none
        Late(days=3, per_day=0.1)  # 10% of the total per day for 3 days, then not accepted
        Late(days=2)               # at most 2 late days, which cost nothing
    """

    days: float  # work that is later than this earns nothing
    credit: float = 1.0  # the share of its points that late work keeps
    per_day: float = 0.0  # the share of the assignment's total that each day costs

    def __post_init__(self) -> None:
        if not (0 <= self.days <= 365 and 0 <= self.credit <= 1 and 0 <= self.per_day <= 1):
            raise AssignmentError(
                f"{self!r}: days must be from 0 to 365, and credit and per_day from 0 to 1"
            )

    def accepts(self, lateness: timedelta) -> bool:
        return lateness <= self.days * DAY

    def adjustment(self, result: Result, lateness: timedelta) -> Adjustment | None:
        """The penalty on a tallied result that has none yet, or None if the work is on time."""
        if lateness <= timedelta(0):
            return None
        reason = f"Handed in {describe(lateness)} late"
        if not self.accepts(lateness):
            limit = describe(self.days * DAY)
            return Adjustment(f"{reason}, past the limit of {limit}", 0.0 - result.score)
        terms = []
        if self.credit < 1:
            terms.append(f"{self.credit * 100:g}% credit")
        if self.per_day:
            terms.append(f"{self.per_day * 100:g}% of the total off per day")
        daily = self.per_day * math.ceil(lateness / DAY) * result.max_score
        kept = max(result.score * self.credit - daily, 0.0)
        return Adjustment(
            f"{reason}: {' and '.join(terms) or 'no penalty'}", round(kept - result.score, 4)
        )


def describe(lateness: timedelta) -> str:
    """A length of time in words, rounded up to the minute, such as "1 day 5 minutes"."""
    hours, minutes = divmod(math.ceil(lateness.total_seconds() / 60), 60)
    counts = {"day": hours // 24, "hour": hours % 24, "minute": minutes}
    words = [f"{n} {unit}{'' if n == 1 else 's'}" for unit, n in counts.items() if n]
    return " ".join(words) or "0 minutes"
