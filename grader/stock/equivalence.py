"""Formulas that have many right forms, and so are compared only in what those forms share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from grader.errors import AssignmentError
from grader.judge.running.proxies import Code, Function
from grader.rubric.parts import BasicPart
from grader.rubric.ready.arguments import argument_places
from grader.rubric.recipes import Recipe
from grader.stock.options import StockOptions
from grader.values.forms import Array, scalar

if TYPE_CHECKING:
    from typing_extensions import Unpack

TOLERANCE = 1e-3  # a difference of two losses has fewer digits than either


def up_to_a_constant(
    part: BasicPart,
    target: str,
    recipe: Recipe,
    *,
    points: float,
    weights: int = 1,
    **options: Unpack[StockOptions],
) -> None:
    """The first output is the solution's, up to terms that do not depend on the weights.

    `weights` says how many of the first arguments hold them. The loss must be finite at zero.

    Example:
        up_to_a_constant(part, "negative_log_posterior", examples, points=4)
    """
    if not isinstance(weights, int) or weights < 1:
        raise AssignmentError("`weights` counts the first arguments, so it should be 1 or more")

    @part.compares(target, recipe, points=points, rtol=TOLERANCE, atol=TOLERANCE, **options)
    def up_to_a_constant(code: Code, *case: Any) -> dict[str, float]:
        """The loss is right, up to terms that do not depend on the weights."""
        zeroed = (*(abs(0 * each) for each in case[:weights]), *case[weights:])
        loss, at_zero = (
            scalar(result[0] if isinstance(result, tuple) else result, "loss")
            for result in getattr(code, target).each([case, zeroed])
        )
        return {"the loss, less the loss at zero weights": loss - at_zero}


def ranks_alike(
    part: BasicPart,
    target: str,
    recipe: Recipe,
    *,
    points: float,
    over: str | int,
    **options: Unpack[StockOptions],
) -> None:
    """It orders some rivals as the solution does, so any rising function of the solution is right.

    The recipe gives the rivals as the rows of the argument `over`.

    Example:
        ranks_alike(part, "loss_to_minimise", arrays(w="6 d", X="n d", y="n"), over="w", points=4)
    """
    (place,) = argument_places(part, target, recipe, over)

    @part.compares(target, recipe, points=points, **options)
    def ranks(code: Code, *case: Any) -> dict[str, Array]:
        """It ranks rivals in the right order."""
        values = _for_each_row(getattr(code, target), case, place)
        return {
            f"ranks of {len(values)} {over}, from the lowest": (values[:, None] > values).sum(1)
        }


def separates_alike(
    part: BasicPart,
    target: str,
    recipe: Recipe,
    *,
    points: float,
    over: str | int,
    **options: Unpack[StockOptions],
) -> None:
    """It changes sign where the solution does. Which side is positive is free.

    The recipe gives points that keep clear of the boundary, as the rows of the argument `over`.

    Example:
        separates_alike(part, "boundary", weights_and_points, over="x", points=3)
    """
    (place,) = argument_places(part, target, recipe, over)

    @part.compares(target, recipe, points=points, **options)
    def separates(code: Code, *case: Any) -> dict[str, Array]:
        """It changes sign where the predicted label changes."""
        signs = np.sign(_for_each_row(getattr(code, target), case, place))
        return {"on the first point's side (1) or the other (-1)": signs * signs[0]}


def _for_each_row(function: Function, case: tuple[Any, ...], place: int) -> Array:
    calls = ((*case[:place], row, *case[place + 1 :]) for row in case[place])
    return np.array([scalar(value) for value in function.each(calls)])
