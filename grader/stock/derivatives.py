"""Checks on the gradient of a classifier's objective, beyond its values."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from grader.judge.running.proxies import Code
from grader.rubric.parts import BasicPart
from grader.rubric.ready.arguments import plain_function
from grader.rubric.recipes import Recipe
from grader.stock.options import StockOptions
from grader.values.failure import require
from grader.values.forms import Array, vector

if TYPE_CHECKING:
    from typing_extensions import Unpack


def require_formula(derivative: Callable[[Array, Any], Any]) -> bool:
    """`derivative(x, labels)` is no numerical approximation. It returns whether the labels matter.

    Take the derivative at zero weights. It is given five examples of two features, all of class 0
    or all of class 1. A formula responds to that however small x is, while differences are lost
    in rounding.

    Example:
        require_formula(lambda x, t: student.gradient(np.zeros(2), x, t))
    """
    # Only float32 loses the third size, and only a complex step loses the fourth.
    plain, small, tiny, least = (
        not np.array_equal(*(derivative(np.full((5, 2), size), np.full(5, k)) for k in (0, 1)))
        for size in (1, 1e-18, 1e-60, 1e-318)
    )
    message = "It is a numerical approximation: for tiny features, it does not follow the labels."
    require(not plain or (small and (least or not tiny)), message)
    return plain


def is_analytic(
    part: BasicPart,
    target: str,
    arguments: Callable[[Array, Any], Sequence[Any]],
    *,
    points: float,
    **options: Unpack[StockOptions],
) -> None:
    """The gradient is a formula. `arguments(x, labels)` is as for `require_formula`.

    Example:
        is_analytic(part, "gradient", lambda x, t: (np.zeros(2), x, t), points=1)
    """

    def is_analytic(student: Code) -> None:
        """It comes from a formula, and is not a numerical approximation."""
        gradient = getattr(student, target)
        uses_labels = require_formula(lambda x, labels: gradient(*arguments(x, labels)))
        require(uses_labels, "It does not depend on the labels.")

    part.holds(target, points=points, **options)(is_analytic)


def keeps_one_layout(
    part: BasicPart,
    target: str,
    recipe: Recipe,
    *,
    points: float,
    of: str,
    **options: Unpack[StockOptions],
) -> None:
    """A gradient reads flat weights as the objective `of` does: M x K, or K x M.

    A case is `(w, x, labels, ...)`, with M features in x and K classes. An objective in neither
    layout has a mistake of its own, which does not count here.

    Example:
        keeps_one_layout(part, "gradient", examples, of="loss", points=1, cases=3)
    """
    plain_function(part, of, {})

    def keeps_one_layout(code: Code, w: Array, x: Array, _: Any, *settings: Any) -> bool:
        """It lays the weights out as your objective does."""
        M, K = x.shape[1], w.size // x.shape[1]
        # Switching the first feature on shows which entries of w are its weights.
        rows = np.eye(M)[0], np.zeros(M)
        probes = [(np.tile(row, (3, 1)), np.zeros(3, int), *settings) for row in rows]
        layouts = [list(range(K)), list(range(0, M * K, M))]
        on, off = getattr(code, target).each((0 * w, *probe) for probe in probes)
        on = vector(on, "gradient")
        in_gradient = _changes(on, vector(off, "gradient", size=len(on)))
        message = "The entries follow neither the M x K nor the K x M layout."
        require(in_gradient in layouts, message)
        losses = (getattr(code, of).each((v, *probe) for v in np.eye(M * K)) for probe in probes)
        in_objective = _changes(*(vector(each, "loss") for each in losses))
        require(
            in_objective == in_gradient or in_objective not in layouts,
            "Your objective and your gradient lay w out differently: one as M x K, one as K x M.",
        )
        return True

    # As a comparison, a failure counts as the gradient's, and so excuses its callers.
    part.compares(target, recipe, points=points, **options)(keeps_one_layout)


def _changes(before: Array, after: Array) -> list[int]:
    return [int(place) for place in np.flatnonzero(~np.isclose(before, after))]
