"""How a score becomes points."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from numbers import Real

from msgspec import Struct

from grader.errors import AssignmentError


class Scale(Struct, frozen=True):
    """Scores with their points, the worst first. On a line, the scores between earn a share."""

    marks: tuple[tuple[float, float], ...]
    is_line: bool
    lower_is_better: bool

    def is_better(self, score: float, other: float) -> bool:
        return score < other if self.lower_is_better else score > other

    def points(self, score: float) -> float:
        reached = [points for needed, points in self.marks if not self.is_better(needed, score)]
        if self.is_line and len(reached) == 1:
            (worst, _), (best, most) = self.marks
            # Down to a hundredth, so that only the best score has every point.
            return math.floor(round(100 * most * (score - worst) / (best - worst), 6)) / 100
        return reached[-1] if reached else 0.0

    def __str__(self) -> str:
        if self.is_line:
            (worst, _), (best, most) = self.marks
            return f"The points rise evenly from 0 at {worst:g} to {most:g} at {best:g}."
        side = "less" if self.lower_is_better else "more"
        steps = (f"{score:g} or {side} earns {points:g}" for score, points in self.marks)
        return f"A score of {', '.join(steps)}."


def scale_of(
    points: float,
    between: Sequence[float] | None,
    thresholds: Mapping[float, float] | None,
    lower_is_better: bool | None,
) -> Scale:
    """The scale that an author's options describe. With two scores, it shows its own direction."""
    if (between is None) == (thresholds is None):
        raise AssignmentError(
            "a score needs either `between=(worst, best)` or `thresholds={score: points}`"
        )
    if between is not None:
        if not (isinstance(between, list | tuple) and len(between) == 2):
            raise AssignmentError("`between` takes two scores: for no points, and for all of them")
        marks = [(between[0], 0.0), (between[1], points)]
    elif isinstance(thresholds, Mapping) and thresholds:
        marks = list(thresholds.items())
    else:
        raise AssignmentError("`thresholds` gives the points for each score, as in `{0.9: 5}`")
    if not all(isinstance(n, Real) and math.isfinite(n) for mark in marks for n in mark):
        raise AssignmentError("the scores and points of a scale should be numbers")
    marks.sort(key=lambda mark: mark[1])
    if marks[0][1] < 0 or marks[-1][1] != points:
        raise AssignmentError(f"the points of `thresholds` should rise to the check's {points}")
    scores = [score for score, _ in marks]
    if len(scores) > 1 and lower_is_better is None:
        lower_is_better = scores[-1] < scores[0]
    if lower_is_better is None:
        raise AssignmentError("say whether a lower score is better, with `lower_is_better=`")
    if scores != sorted(set(scores), reverse=lower_is_better):
        better = "lower" if lower_is_better else "higher"
        raise AssignmentError(f"more points should take a {better} score, which is the better one")
    return Scale(tuple(marks), between is not None, lower_is_better)
