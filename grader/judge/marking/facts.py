"""Everything that is known about one check of one submission, before it has a mark."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from grader.program import Breach, Fault
from grader.rubric.checks import Check, Scored
from grader.rubric.edits import Mistake, Variant
from grader.values.failure import Problem

#: What follow-through finds a target to be in itself, apart from its faulty helpers.
Verdict = Literal["right", "wrong", "unknown", "only at grading"]


class Diagnosis(Struct, frozen=True):
    """A known mistake, or a relation between the wrong output and the right one."""

    name: str
    text: str
    credit: float = 0.0
    mistake: Mistake | None = None
    variant: Variant = ()  # the edits, that mistake among them, that reproduce the output


class NonAttempt(Struct, frozen=True):
    """Why a function's results do not count as an attempt."""

    target: str
    kind: Literal["missing", "broken", "misshapen", "nonsense", "doubtful"]
    reason: str  # completes a sentence that starts with the function's name
    fault: Fault | None = None

    @property
    def is_idle(self) -> bool:
        """There is no work in it, as opposed to work that has gone wrong."""
        return self.kind in ("missing", "nonsense")


class Sharing(Struct, frozen=True):
    """Another target, which loses at least as much, has this mistake too, or may have."""

    payer: str
    code: str = ""  # if it is not certain: what the two have in common


class Facts(Struct, kw_only=True):
    check: Check
    error: str = ""  # the check raised, or the solution does not pass it
    is_withheld: bool = False  # it runs only at grading
    is_out_of_time: bool = False
    unreadable: str = ""  # why only a person can tell what the work is
    absence: str = ""
    breach: Breach | None = None
    problem: Problem | None = None  # of the case to show; None if every case passed
    lacking: str = ""  # what the code needs, and neither this machine nor the check gives it
    library: str = ""  # the module, if that is what it lacks
    non_attempt: NonAttempt | None = None  # the target, or a function that vouches for it
    faulty_helpers: list[str] = []  # among the functions that the check depends on
    verdict: Verdict | None = None  # None if the check was not followed through
    is_doubtful: bool = False  # the verdict is "right", on evidence that may mislead
    diagnosis: Diagnosis | None = None
    sharing: Sharing | None = None
    scored: Scored | None = None  # of a score, if the student's own predictions have one
    scored_on_solution: float = 0.0  # the points that it reaches on the solution's helpers
    is_slow: bool = False  # of a check of speed; no other target's mistake excuses that
    in_write_up: set[str] = set()  # the targets that a write-up may hold, if the code does not
