"""Properties of losses, estimates and features that hold whatever the formula.

Each is for a function of one output. `data` names the arguments that hold the points, as
the solution does; by default it is the first.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from grader.errors import AssignmentError
from grader.rubric.options import StockOptions
from grader.rubric.parts import BasicPart
from grader.rubric.ready.arguments import Names, argument_places, plain_function
from grader.rubric.recipes import Recipe
from grader.values.compare import expect

if TYPE_CHECKING:
    from typing_extensions import Unpack


def treats_points_alone(
    part: BasicPart,
    target: str,
    recipe: Recipe,
    *,
    points: float,
    data: Names = 0,
    **options: Unpack[StockOptions],
) -> None:
    """Check that each row of the result depends on that row of the `data` arguments alone.

    Example:
        treats_points_alone(part, "polynomial_features", inputs, points=1)
    """
    places = _places(part, target, recipe, data)

    def treats_points_alone(student: Any, *case: Any) -> None:
        """Each row of the result depends on its own point alone."""
        whole, rest = getattr(student, target).each([case, _changed(case, places, lambda a: a[1:])])
        expect(rest, whole[1:], "The other rows change when the first point is left out.")

    part.holds(target, recipe, points=points, **options)(treats_points_alone)


def adds_over_points(
    part: BasicPart,
    target: str,
    recipe: Recipe,
    *,
    points: float,
    data: Names = 0,
    **options: Unpack[StockOptions],
) -> None:
    """Check that a loss is a sum over the rows of the `data` arguments.

    Example:
        adds_over_points(part, "negative_log_likelihood", examples, points=1, data=["X", "y"])
    """
    places = _places(part, target, recipe, data)

    def adds_over_points(student: Any, *case: Any) -> None:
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
    data: Names = 0,
    **options: Unpack[StockOptions],
) -> None:
    """Check that an estimate of a place, such as a mean, moves as far as the `data` arguments.

    Example:
        moves_with_points(part, "centroids", clusters, points=1)
    """
    places = _places(part, target, recipe, data)

    def moves_with_points(student: Any, *case: Any) -> None:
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
    data: Names = 0,
    **options: Unpack[StockOptions],
) -> None:
    """Check that an estimate of a variance grows with the square of the `data` arguments.

    Example:
        scales_as_variance(part, "covariance", points_and_mean, points=1, data=["X", "mean"])
    """
    places = _places(part, target, recipe, data)

    def scales_as_variance(student: Any, *case: Any) -> None:
        """Doubling the points makes it four times as large."""
        before, after = getattr(student, target).each(
            [case, _changed(case, places, lambda a: 2 * a)]
        )
        expect(after, 4 * before, "It does not grow with the square of the points.")

    part.holds(target, recipe, points=points, **options)(scales_as_variance)


def _places(part: BasicPart, target: str, recipe: Recipe, data: Names) -> list[int]:
    if len(plain_function(part, target, {}).returns) > 1:
        raise AssignmentError(f"{target} has several outputs: check it with `holds`")
    if not (places := argument_places(part, target, recipe, data)):
        raise AssignmentError('say which arguments hold the points, as in `data=["X", "y"]`')
    return places


def _changed(case: Sequence[Any], places: list[int], change: Callable[[Any], Any]) -> list[Any]:
    changed = list(case)
    for place in places:
        changed[place] = change(case[place])
    return changed
