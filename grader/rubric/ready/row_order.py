"""The order of the examples does not matter."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from grader.errors import AssignmentError, GraderError
from grader.rubric.parts import BasicPart, Options, require_amounts
from grader.rubric.properties import row_count, shuffled
from grader.rubric.ready.arguments import (
    Names,
    argument_places,
    listed,
    output_places,
    outputs_of,
    plain_function,
)
from grader.rubric.recipes import Recipe
from grader.rubric.shapes import ShapeRecipe
from grader.values.compare import digest, expect
from grader.values.failure import require
from grader.values.forms import vector
from grader.values.kind import ATOL, RTOL

if TYPE_CHECKING:
    from typing_extensions import Unpack


def ignores_row_order(
    part: BasicPart,
    target: str,
    recipe: Recipe,
    *,
    points: float,
    rows: Names | None = None,
    per_row: Names | bool = False,
    output: Names | None = None,
    depends_on: Names = (),
    name: str = "ignores_row_order",
    title: str = "The order of the examples does not matter",
    rtol: float = RTOL,
    atol: float = ATOL,
    **options: Unpack[Options],
) -> None:
    """The result stays the same when the rows of the arguments `rows` are shuffled together.

    With an `arrays` recipe, those are by default the ones whose first size is the first array's.
    The outputs that are `per_row`, or all if it is True, must move with their rows instead.
    `output` leaves the other outputs out. Code that ignores an argument would pass too easily, so
    `depends_on` names arguments, such as the labels, that must change the result when set to 0.

    Example:
        part.ignores_row_order("loss", arrays(X="n d", y="n", w="d"), points=1)
        part.ignores_row_order("predict", examples, rows="X", per_row=True, points=1)
    """
    declared = plain_function(part, target, options)
    require_amounts(rtol=rtol, atol=atol)
    rows_at = argument_places(part, target, recipe, _usual_rows(recipe) if rows is None else rows)
    if not rows_at:
        raise AssignmentError('say which arguments hold the examples, as in `rows=["X", "y"]`')
    every = range(len(declared.returns))
    checked = output_places(declared, every if output is None else output)
    moving = output_places(
        declared, every if per_row is True else () if per_row is False else per_row
    )

    needed = argument_places(part, target, recipe, depends_on)

    def holds(student: Any, *case: Any) -> None:
        sizes = {row_count(case[place]) for place in rows_at}
        if len(sizes) > 1:
            raise GraderError("the arguments that `rows` names have different numbers of rows")
        moved = dict(zip(rows_at, shuffled(*(case[place] for place in rows_at)), strict=True))
        results = getattr(student, target).each(
            [case, [moved.get(place, argument) for place, argument in enumerate(case)]]
        )
        for place in checked:
            label = list(declared.returns)[place]
            before, after = (outputs_of(declared, result)[place] for result in results)
            message = f"`{label}` changes when the rows come in another order."
            if place in moving:
                before, after = (by_row(each, label, min(sizes)) for each in (before, after))
                (before,) = shuffled(before)
                message = f"An entry of `{label}` changes when its row comes in another place."
            expect(after, before, message, name=label, rtol=rtol, atol=atol)
        for place, argument in zip(needed, listed(depends_on), strict=True):
            zeroed = getattr(student, target)(*case[:place], 0 * case[place], *case[place + 1 :])
            require(digest(zeroed) != digest(results[0]), f"It does not depend on `{argument}`.")

    part.holds(target, recipe, points=points, name=name, title=title, **options)(holds)


def _usual_rows(recipe: Recipe) -> list[int]:
    shapes = recipe.shapes.values() if isinstance(recipe, ShapeRecipe) else ()
    firsts = {place: axes[0] for place, axes in enumerate(shapes) if axes}
    return [place for place, size in firsts.items() if size == firsts[min(firsts)]]


def by_row(value: Any, name: str, size: int) -> Any:
    """The output with one entry for each row, and without labels for the rows."""
    has_shape = hasattr(type(value), "shape") and value.shape
    has_rows = has_shape or isinstance(value, list | tuple)
    if not has_rows or row_count(value) != size:
        return vector(value, name, size=size)
    return value.reset_index(drop=True) if hasattr(value, "iloc") else value
