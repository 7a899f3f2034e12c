"""The judge of a kit, which has no reference to ask."""

from __future__ import annotations

from grader.judge import Judge
from grader.judge.trials import Trials
from grader.result import WAITING, Item
from grader.rubric.checks import Check

UNDECIDED = "Only grading can tell whether this is right in itself."


class KitJudge(Judge):
    def mark(
        self, trials: Trials, checks: list[Check], *, has_write_up: bool = False
    ) -> list[Item]:
        """What may be another function's fault is pending, for grading may well excuse it."""
        items = super().mark(trials, checks, has_write_up=has_write_up)
        for item in items:
            if is_failure(item) and item.caused_by and not item.diagnosis:
                item.status, item.message = "pending", f"{item.message} {UNDECIDED}"
        return items


def is_failure(item: Item) -> bool:
    return item.status not in ("passed", *WAITING)
