"""Properties of any iterative method: a step goes the right way, and the objective improves."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from grader.judge.running.proxies import Code
from grader.rubric.parts import BasicPart
from grader.rubric.properties import in_shape
from grader.rubric.ready.arguments import output_places, outputs_of, plain_function
from grader.rubric.recipes import Recipe
from grader.stock.options import StockOptions
from grader.values.failure import require
from grader.values.forms import Array, vector

if TYPE_CHECKING:
    from typing_extensions import Unpack

ROUNDING = 1e-9


def follows_gradient(
    part: BasicPart,
    target: str,
    recipe: Recipe,
    *,
    points: float,
    ascent: bool = False,
    **options: Unpack[StockOptions],
) -> None:
    """`target(weights, gradient, ...)` first returns weights that lie downhill, or else uphill.

    Example:
        follows_gradient(part, "sgd_step", arrays(w="d", grad="d", rate=[0.1]), points=1)
    """
    declared = plain_function(part, target, options)
    way = "in the direction of" if ascent else "against"
    options.setdefault("name", "goes_uphill" if ascent else "goes_downhill")
    options.setdefault("title", f"A step goes {way} the gradient")

    @part.holds(target, recipe, points=points, **options)
    def follows(student: Code, weights: Array, gradient: Array, *rest: Any) -> None:
        result = outputs_of(declared, getattr(student, target)(weights, gradient, *rest))[0]
        step = in_shape(result, next(iter(declared.returns)), np.shape(weights)) - weights
        rise = np.sum(step * gradient)
        require(rise > 0 if ascent else rise < 0, f"The step does not go {way} the gradient.")


def always_improves(
    part: BasicPart,
    target: str,
    recipe: Recipe,
    *,
    points: float,
    output: str | int | None = None,
    ascent: bool = False,
    **options: Unpack[StockOptions],
) -> None:
    """The objective falls, or with `ascent` rises, and no step goes back.

    That is so for k-means, for EM, and for gradient descent with a small step. The function's last
    output, or else `output`, lists the objective after each step.

    Example:
        always_improves(part, "em", mixture, output="log_likelihoods", ascent=True, points=1)
    """
    declared = plain_function(part, target, options)
    (place,) = output_places(declared, len(declared.returns) - 1 if output is None else output)
    move, undo = ("rise", "lowers") if ascent else ("fall", "raises")
    options.setdefault("name", "climbs" if ascent else "descends")
    options.setdefault("title", f"The objective {move}s, and no step {undo} it")

    @part.holds(target, recipe, points=points, **options)
    def improves(student: Code, *case: Any) -> None:
        result = outputs_of(declared, getattr(student, target)(*case))[place]
        gains = np.diff(vector(result, list(declared.returns)[place])) * (1 if ascent else -1)
        require((gains > -ROUNDING).all(), f"A step {undo} the objective.")
        require(gains.sum() > 0, f"The objective does not {move}.")
