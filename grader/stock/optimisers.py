"""Checks on a function that trains by `scipy.optimize.minimize`, and is given a dict of options.

The method and the tolerance are the student's choice.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from grader.errors import AssignmentError
from grader.judge.running.proxies import Code, Function, Run
from grader.rubric.deferring import may_be_slow
from grader.rubric.parts import BasicPart
from grader.rubric.recipes import Recipe
from grader.stock.options import StockOptions
from grader.values.compare import expect
from grader.values.failure import Failure, defer, require

if TYPE_CHECKING:
    from typing_extensions import Unpack

#: For code that reads an option by its name.
USUAL_OPTIONS = {
    "maxiter": 5000,
    "maxfun": 15000,
    "ftol": 1e-9,
    "gtol": 1e-5,
    "tol": 1e-9,
    "disp": False,
}
CONVERGED, STOPPED_SHORT = 0.01, 0.06  # above the lowest loss, as a share of it


def run_optimiser(train: Function, args: Sequence[Any], watch: Sequence[str] = ()) -> Run:
    """`train.run(*args)`. Code that reads more of SciPy's options than it is given gets those too.

    Example:
        run = run_optimiser(student.train, (X, y, {"maxiter": 5000}), watch=["gradient"])
    """
    try:
        return train.run(*args, watch=watch)
    except Failure as failure:
        if failure.cause != "key":
            raise
    args = [USUAL_OPTIONS | arg if isinstance(arg, dict) else arg for arg in args]
    return train.run(*args, watch=watch)


def require_own_gradient(train: Function, args: Sequence[Any], gradient: str) -> None:
    """The optimiser follows the student's `gradient`, and not finite differences.

    If that function is not called, as when one helper gives both the loss and the gradient,
    SciPy's options show what is used.

    Example:
        require_own_gradient(student.train, (X, y, {"maxiter": 5000}), "gradient")
    """
    run = run_optimiser(train, args, watch=[gradient])
    if run.counts.get(gradient, 0) > 1:
        return

    def is_moved_by(**options: float) -> bool:
        other = run_optimiser(train, _with_options(args, options)).value
        before, after = (np.concatenate(each, axis=None) for each in _as_tuples(run.value, other))
        return before.shape != after.shape or not np.allclose(before, after, atol=1e-3)

    if is_moved_by() or not is_moved_by(gtol=1e9):
        defer(f"The optimiser does not call `{gradient}`, so a person will see what it follows.")
    message = "The optimiser approximates the gradient. Give yours to `minimize` as `jac`."
    require(not is_moved_by(eps=1.0, finite_diff_rel_step=1.0), message)


def converges(
    part: BasicPart,
    target: str,
    recipe: Recipe,
    *,
    points: float,
    loss: Callable[..., float],
    **options: Unpack[StockOptions],
) -> None:
    """`loss(reference, result, *case)` is within 1% of the solution's.

    Up to 6% is left to a person, as is a time-out. Use data on which an optimiser needs dozens of
    steps, such as `datasets.uneven_features`.

    Example:
        converges(part, "train", slow, points=2, loss=lambda ref, w, X, y, _: ref.loss(w, X, y))
    """

    def converges(student: Code, *case: Any, reference: Code) -> None:
        """It runs to convergence, also where that takes dozens of steps."""
        lowest = loss(reference, getattr(reference, target)(*case), *case)
        for tolerance in ({}, {"ftol": 1e-12}):
            with may_be_slow():
                run = run_optimiser(getattr(student, target), _with_options(case, tolerance))
            reached = loss(reference, run.value, *case)
            if abs(reached - lowest) < CONVERGED * abs(lowest):
                return
        message = "This is far from the lowest loss. Does the optimiser stop before it converges?"
        expect(reached, lowest, message, name="training loss", rtol=STOPPED_SHORT)
        defer("The loss is a little off the lowest, so a person will see whether it converges.")

    part.holds(target, recipe, points=points, **options)(converges)


def _with_options(args: Sequence[Any], options: dict[str, float]) -> list[Any]:
    if sum(isinstance(arg, dict) for arg in args) != 1:
        raise AssignmentError("exactly one of the arguments must be the dict of SciPy's options")
    return [arg | options if isinstance(arg, dict) else arg for arg in args]


def _as_tuples(*results: Any) -> list[tuple[Any, ...]]:
    return [result if isinstance(result, tuple) else (result,) for result in results]
