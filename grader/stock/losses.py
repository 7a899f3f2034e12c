"""A loss that students may write with or without its constant terms."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from grader.errors import AssignmentError
from grader.judge.running.proxies import Code
from grader.rubric.item_options import ItemOptions
from grader.rubric.parts import BasicPart
from grader.rubric.recipes import Recipe
from grader.values.forms import scalar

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
    **options: Unpack[ItemOptions],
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
