"""A gradient against finite differences of the student's own objective."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from grader.errors import AssignmentError, GraderError
from grader.rubric.parts import BasicPart, Options
from grader.rubric.properties import expect_gradient, in_shape
from grader.rubric.ready.arguments import (
    Names,
    argument_places,
    listed,
    output_places,
    outputs_of,
    plain_function,
)
from grader.rubric.recipes import Recipe
from grader.rubric.targets import Target
from grader.values.compare import digest
from grader.values.failure import require
from grader.values.forms import Array, mapping, matrix, scalar, sequence

if TYPE_CHECKING:
    from typing_extensions import Unpack

MOST_COORDINATES = 100  # of one array in one case, since each costs two calls

#: Gives the objective for each of a list of values of one argument.
Objectives = Callable[[list[Any]], Sequence[float]]


def gradient(
    part: BasicPart,
    target: str,
    recipe: Recipe,
    *,
    points: float,
    wrt: Names | None = None,
    of: str | None = None,
    forward: str | None = None,
    output: Names | None = None,
    objective: str | int = 0,
    any_factor: bool = False,
    depends_on: Names = (),
    name: str = "gradient",
    title: str = "",
    **options: Unpack[Options],
) -> None:
    """The target's gradients agree with finite differences of the student's own objective.

    `wrt` names the arguments, one for each gradient. The objective is the function `of`, which
    takes the same arguments, or else the target's own first output. With `forward`, the target is
    a backward pass: `forward(*case)` gives `(out, cache)`, and `target(upstream, cache)` gives the
    gradients, by default for the first arguments. Where the outputs come in another order,
    `objective` and `output` name the objective and the gradients.

    With `any_factor`, a multiple of a gradient will do. Where no other check fixes the objective,
    a made-up one would agree with itself: `depends_on` names arguments that must then move the
    gradient when 1 is added to them.

    Example:
        part.gradient("grad", examples, of="loss", wrt="w", points=2)
        part.gradient("loss_and_grads", examples, wrt=["W", "b"], points=2)
        part.gradient("affine_backward", layer, forward="affine_forward", points=3)
    """
    if of and forward:
        raise AssignmentError("a gradient is either `of` an objective or of a `forward` pass")
    derived = plain_function(part, target, options)
    measured = plain_function(part, of or forward or target, {})
    (objective_at,) = output_places(measured, objective)
    gradients_at = [
        place
        for place in range(len(derived.returns))
        if measured is not derived or place != objective_at
    ]
    gradients_at = gradients_at if output is None else output_places(derived, output)
    if not gradients_at:
        raise AssignmentError(f"{target} has one output, so name its objective with `of=`")
    if forward and len(measured.returns) != 2:
        raise AssignmentError(f"{forward} should return two values, its output and a cache")
    if wrt is None and not forward and len(part._assignment.parameters(measured.name)) != 1:
        raise AssignmentError('say which argument the gradient is for, as in `wrt="w"`')
    varied = range(len(gradients_at)) if wrt is None else wrt
    arguments_at = argument_places(part, measured.name, recipe, varied)
    if len(arguments_at) != len(gradients_at):
        raise AssignmentError(
            f"`wrt` has {len(arguments_at)} entries, but {target} gives {len(gradients_at)} "
            "gradients. Choose among them with `output=`"
        )

    if forward and listed(depends_on):
        raise AssignmentError("`depends_on` is for a gradient that takes the arguments itself")
    movers = argument_places(part, target, recipe, depends_on) if listed(depends_on) else []

    def agrees(student: Any, *case: Any) -> None:
        function, args, upstream = getattr(student, measured.name), case, None
        label = _label(measured, objective_at, f"the result of {measured.name}")
        if forward:
            results = function(*case)
            upstream = _upstream(_numbers(results[objective_at], label).shape)
            args = _like(results[objective_at], upstream), results[1 - objective_at]
        gradients = outputs_of(derived, getattr(student, target)(*args))

        def measure(result: Any) -> float:
            value = _plain(outputs_of(measured, result)[objective_at])
            if upstream is None:
                return scalar(value, label)
            return float(np.sum(matrix(value, label, shape=upstream.shape) * upstream))

        for place, at in zip(arguments_at, gradients_at, strict=True):

            def objectives(values: list[Any], place: int = place) -> list[float]:
                calls = ((*case[:place], value, *case[place + 1 :]) for value in values)
                return list(map(measure, function.each(calls)))

            shown = _label(derived, at, "gradient")
            _expect_slopes(gradients[at], objectives, case[place], shown, any_factor)
        for argument, place in zip(listed(depends_on), movers, strict=True):
            moved = getattr(student, target)(*case[:place], case[place] + 1, *case[place + 1 :])
            pairs = ((gradients[at], outputs_of(derived, moved)[at]) for at in gradients_at)
            is_constant = all(digest(_plain(a)) == digest(_plain(b)) for a, b in pairs)
            require(not is_constant, f"The gradient should depend on `{argument}`.")

    own = "objective" if measured is derived else f"`{measured.name}`"
    if any_factor:
        title = title or "It is right apart from its sign or a common factor"
    title = title or f"It agrees with finite differences of your own {own}"
    part.holds(target, recipe, points=points, name=name, title=title, **options)(agrees)


def _expect_slopes(
    gradient: Any, objectives: Objectives, argument: Any, name: str, any_factor: bool
) -> None:
    """An argument that is a dict or a list of arrays has a gradient of the same layout."""
    is_list = isinstance(argument, list | tuple) and any(hasattr(e, "shape") for e in argument)
    if not (is_list or isinstance(argument, dict)):
        _expect_slopes_of_array(_plain(gradient), objectives, argument, name, any_factor)
        return
    entries = dict(enumerate(argument)) if is_list else argument
    gradients: Any = (
        sequence(gradient, name, size=len(entries))
        if is_list
        else mapping(gradient, name, keys=entries)
    )
    for key, entry in entries.items():

        def of_entry(values: list[Any], key: Any = key) -> Sequence[float]:
            changed = [entries | {key: value} for value in values]
            return objectives([type(argument)(c.values()) for c in changed] if is_list else changed)

        _expect_slopes(gradients[key], of_entry, entry, f"{name}[{key!r}]", any_factor)


def _expect_slopes_of_array(
    gradient: Any, objectives: Objectives, argument: Any, name: str, any_factor: bool
) -> None:
    point = np.asarray(_plain(argument))
    if point.dtype.kind not in "iuf":
        raise GraderError(f"`{name}` is a gradient for an argument that is not real numbers")
    point = point.astype(float)
    if point.size <= MOST_COORDINATES:
        expect_gradient(
            gradient,
            lambda ps: objectives([_like(argument, p) for p in ps]),
            point,
            name=name,
            any_factor=any_factor,
        )
        return
    # Each case has its own sample, and every sample has the two ends.
    rng = np.random.default_rng(list(digest(point)))
    inner = rng.choice(np.arange(1, point.size - 1), MOST_COORDINATES - 2, replace=False)
    sample = np.r_[0, np.sort(inner), point.size - 1]

    def whole(entries: Array) -> Any:
        moved = point.copy()
        moved.flat[sample] = entries
        return _like(argument, moved)

    expect_gradient(
        in_shape(gradient, name, point.shape).flat[sample],
        lambda ps: objectives(list(map(whole, ps))),
        point.flat[sample],
        name=f"{name}, at {MOST_COORDINATES} of its entries",
        any_factor=any_factor,
    )


def _label(target: Target, place: int, otherwise: str) -> str:
    name = list(target.returns)[place]
    return otherwise if name == "result" else name


def _upstream(shape: tuple[int, ...]) -> Array:
    """Round numbers of both signs, with no 0 and no 1 to hide a missing factor."""
    rng = np.random.default_rng(shape)
    return np.asarray(rng.choice([-1, 1], shape) * (rng.integers(2, 20, shape) + 0.5) / 10)


def _numbers(value: Any, name: str) -> Array:
    """An array of any rank. Whatever else it is, a form rejects it."""
    try:
        shape = np.shape(_plain(value))
    except ValueError:
        shape = ()
    return matrix(_plain(value), name, shape=shape)


def _plain(value: Any) -> Any:
    """A tensor's numbers, as an array."""
    return value.detach().double().numpy() if _is_tensor(value) else value


def _like(model: Any, numbers: Array) -> Any:
    """The numbers as a tensor, a frame, a list or a number, if that is what `model` is."""
    if _is_tensor(model):
        floats = model if model.is_floating_point() else model.float()
        return floats.new_tensor(numbers).requires_grad_(model.requires_grad and model.is_leaf)
    if hasattr(type(model), "iloc"):
        return model * 0.0 + numbers
    return numbers if isinstance(model, np.ndarray) else numbers.tolist()


def _is_tensor(value: Any) -> bool:
    return hasattr(type(value), "requires_grad")
