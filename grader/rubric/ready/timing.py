"""Speed, as a multiple of the solution's CPU time. `judge/explaining/speed.py` measures it."""

from __future__ import annotations

from grader.errors import AssignmentError
from grader.rubric.parts import BasicPart, require_amounts
from grader.rubric.recipes import Recipe
from grader.values.kind import ATOL, RTOL

LEAST_MULTIPLE = 3  # the CPU time of one program can double on a busy machine


def speed(
    part: BasicPart,
    target: str,
    recipe: Recipe,
    *,
    points: float,
    within: float = 10,
    cases: int = 3,
    rtol: float = RTOL,
    atol: float = ATOL,
    title: str = "",
    seconds: float | None = None,
) -> None:
    """The function gives the solution's values, in at most `within` times its CPU time.

    Make the inputs large enough that the solution takes some milliseconds. It runs only at grading.

    Example:
        part.speed("distances", arrays(A="n d", B="m d", n=500, m=400, d=20), points=2)
    """
    require_amounts(within=within)
    if within < LEAST_MULTIPLE:
        raise AssignmentError(f"`within` should be {LEAST_MULTIPLE} or more, or noise would decide")
    if "." in target or part._assignment.target(target).is_value:
        raise AssignmentError(f"only a top-level function can be timed, and {target} is none")
    if isinstance(recipe, Recipe) and not recipe.is_random:
        raise AssignmentError(f"{recipe.name} needs `rng`: a result that repeats can be remembered")
    checks = part._assignment.checks
    is_taken = any(check.id == f"{part._question.id}.{target}.speed" for check in checks)
    part.matches(
        target,
        recipe,
        points=points,
        name=f"speed_on_{recipe.name}" if is_taken else "speed",
        title=title or f"Takes at most {within:g} times as long as the solution",
        rtol=rtol,
        atol=atol,
        cases=cases,
        seconds=part._assignment.seconds if seconds is None else seconds,
    )
    check = checks[-1]
    check.style, check.within, check.public, check.is_rounded = "speed", within, False, False
