"""Properties of losses, estimates and features that hold whatever the formula.

Each is for a function of one output. `rows` names the arguments that hold the points, as
the solution does; by default it is the first.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from grader.errors import AssignmentError
from grader.judge.running.proxies import Code
from grader.rubric.parts import BasicPart
from grader.rubric.properties import row_count, shuffled
from grader.rubric.ready.arguments import Names, argument_places, plain_function
from grader.rubric.ready.row_order import by_row
from grader.rubric.recipes import Recipe
from grader.stock.options import StockOptions
from grader.values.compare import expect

if TYPE_CHECKING:
    from typing_extensions import Unpack


def is_row_by_row(
    part: BasicPart,
    target: str,
    recipe: Recipe,
    *,
    points: float,
    rows: Names = 0,
    **options: Unpack[StockOptions],
) -> None:
    """The result has a row for each example, which depends on that example alone.

    Example:
        is_row_by_row(part, "predict", arrays(w="d", X="n d"), points=1, rows="X")
    """
    places = _places(part, target, recipe, rows)
    [name] = plain_function(part, target, options).returns

    def is_row_by_row(student: Code, *case: Any) -> None:
        """An example's result depends on that example alone."""
        size = row_count(case[places[0]])
        kept = max(2, size // 2)
        reordered, first = (
            _changed(case, places, change)
            for change in (lambda a: shuffled(a)[0], lambda a: a[:kept])
        )
        results = getattr(student, target).each([case, reordered, first])
        whole = by_row(results[0], name, size)
        message = "The results change when the same rows come in another order."
        expect(by_row(results[1], name, size), shuffled(whole)[0], message, name=name)
        message = "The results for the first rows change when the other rows are left out."
        expect(by_row(results[2], name, min(kept, size)), whole[:kept], message, name=name)

    part.holds(target, recipe, points=points, **options)(is_row_by_row)


def adds_over_points(
    part: BasicPart,
    target: str,
    recipe: Recipe,
    *,
    points: float,
    rows: Names = 0,
    **options: Unpack[StockOptions],
) -> None:
    """A loss is a sum over the rows of the `rows` arguments.

    Example:
        adds_over_points(part, "negative_log_likelihood", examples, points=1, rows=["X", "y"])
    """
    places = _places(part, target, recipe, rows)

    def adds_over_points(student: Code, *case: Any) -> None:
        """The losses of independent points add up."""
        pieces = _changed(case, places, lambda a: a[:1]), _changed(case, places, lambda a: a[1:])
        whole, first, rest = getattr(student, target).each([case, *pieces])
        expect(whole, first + rest, "The loss is not the sum of its parts' losses.", name="loss")

    part.holds(target, recipe, points=points, **options)(adds_over_points)


def moves_with_points(
    part: BasicPart,
    target: str,
    recipe: Recipe,
    *,
    points: float,
    rows: Names = 0,
    **options: Unpack[StockOptions],
) -> None:
    """An estimate of a place, such as a mean, moves as far as the `rows` arguments.

    Example:
        moves_with_points(part, "centroids", clusters, points=1)
    """
    places = _places(part, target, recipe, rows)

    def moves_with_points(student: Code, *case: Any) -> None:
        """Moving all the points moves it as far."""
        before, after = getattr(student, target).each(
            [case, _changed(case, places, lambda a: a + 3)]
        )
        expect(after, before + 3, "It does not move with the points.")

    part.holds(target, recipe, points=points, **options)(moves_with_points)


def scales_as_variance(
    part: BasicPart,
    target: str,
    recipe: Recipe,
    *,
    points: float,
    rows: Names = 0,
    **options: Unpack[StockOptions],
) -> None:
    """An estimate of a variance grows with the square of the `rows` arguments.

    Example:
        scales_as_variance(part, "covariance", points_and_mean, points=1, rows=["X", "mean"])
    """
    places = _places(part, target, recipe, rows)

    def scales_as_variance(student: Code, *case: Any) -> None:
        """Doubling the points makes it four times as large."""
        before, after = getattr(student, target).each(
            [case, _changed(case, places, lambda a: 2 * a)]
        )
        expect(after, 4 * before, "It does not grow with the square of the points.")

    part.holds(target, recipe, points=points, **options)(scales_as_variance)


def _places(part: BasicPart, target: str, recipe: Recipe, rows: Names) -> list[int]:
    if len(plain_function(part, target, {}).returns) > 1:
        raise AssignmentError(f"{target} has several outputs: check it with `holds`")
    if not (places := argument_places(part, target, recipe, rows)):
        raise AssignmentError('say which arguments hold the points, as in `rows=["X", "y"]`')
    return places


def _changed(case: Sequence[Any], places: list[int], change: Callable[[Any], Any]) -> list[Any]:
    changed = list(case)
    for place in places:
        changed[place] = change(case[place])
    return changed
