"""One item of the rubric, and the probes that the judge derives from it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from grader.program import Rule
from grader.result import Kind, Measure
from grader.rubric.recipes import Case, Recipe, no_input
from grader.values.compare import digest
from grader.values.failure import Oddity
from grader.values.kind import Tolerance

Body = Callable[..., Any]
Style = Literal["comparison", "property", "speed", "rule", "prose"]


class Scored(Struct, frozen=True):
    """What some predictions score, and what that earns."""

    measure: Measure
    points: float
    is_full: bool  # it reaches the top of the scale
    message: str


class Check(Struct, kw_only=True, eq=False, dict=True):
    id: str
    question: str
    target: str
    title: str
    style: Style
    kind: Kind
    points: float
    recipe: Recipe = no_input
    cases: int = 1
    body: Body | None = None  # a comparison without one calls the target on the case
    output: str | None = None  # of a comparison without a body: compare just this output
    tolerance: Tolerance = Tolerance()
    seconds: float = 0.0
    spread: float = 20  # times the solution's time, before a variant of it counts as hanging
    is_of_value: bool = False  # its target is a typed value
    needs_reference: bool = False
    public: bool = True  # runs in the students' self-check
    is_private: bool = False  # its author wrote `public=False`, so a kit has none of its code
    rule: Rule | None = None
    shows_attempt: bool = False  # only an attempt can pass it, as with a comparison
    within: float = 0.0  # of a check of speed: how many times the solution's CPU time it allows
    #: Of a score: takes the case's arguments and the result of its last call. Raises `Failure`.
    weigh: Callable[[tuple[Any, ...], Any], Scored] | None = None

    # A check that is derived from another may change these too.
    origin: Check | None = None
    label: object = None
    allows: frozenset[Oddity] = frozenset()
    is_rounded: bool = True  # its first case is in round numbers
    inputs: tuple[Case, ...] = ()  # in place of the recipe's cases
    adapt: Callable[..., tuple[Any, ...]] | None = None  # changes each case's arguments

    @cached_property
    def digest(self) -> bytes:
        return digest(self.origin.digest if self.origin else self.id, self.label)

    @property
    def uses_solution(self) -> bool:
        """Whether what it expects may come from the solution."""
        return self.style == "comparison" or self.needs_reference or self.recipe.needs_reference

    @property
    def is_hidden(self) -> bool:
        """Whether what it expects is in effect the answer, and so is never shown to a student.

        The solution's output on one of many random cases is not: it earns nothing on the others.
        """
        check = self.original
        is_only_answer = check.is_of_value or not check.recipe.is_random
        is_secret = check.is_private or check.weigh is not None
        return is_secret or (check.uses_solution and is_only_answer)

    @property
    def original(self) -> Check:
        return self.origin.original if self.origin else self

    def derive(self, label: object, **changes: Any) -> Check:
        """`label` must tell it from every other check that is derived from this one."""
        return replace(self, origin=self, label=label, **changes)

    def probe(self, cases: Sequence[Case], **changes: Any) -> Check:
        """The same check on other cases, which carry no marks."""
        label = [(case.args, case.seed) for case in cases], sorted(changes)
        return self.derive(label, inputs=tuple(cases), public=True, **changes)
