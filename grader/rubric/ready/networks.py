"""Checks of PyTorch code, on its values and on the gradients that flow through it."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from math import prod
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

import msgspec
import numpy as np

from grader.errors import AssignmentError, GraderError
from grader.rubric.drivers import driver
from grader.rubric.parts import BasicPart, Options
from grader.rubric.ready import pairing, tracing
from grader.rubric.ready.arguments import Names, argument_places, plain_function
from grader.rubric.ready.pairing import Pairing, Parameter
from grader.rubric.recipes import Recipe
from grader.rubric.targets import Target
from grader.values.compare import expect
from grader.values.failure import Failure, Problem, defer, require
from grader.values.forms import Array

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")

# Two right ways of writing a network differ by this much in float32.
RTOL, ATOL = 1e-3, 1e-4
MODULE_CASES, FUNCTION_CASES = 10, 30
_DETACHED = (
    "No gradient flows back from the result. `.detach()`, `.item()`, `torch.no_grad()`, "
    "`torch.tensor(...)` and a trip through NumPy all cut it off."
)


def module(
    part: BasicPart,
    target: str,
    recipe: Recipe,
    *,
    points: float,
    built_from: int | None = None,
    settings: Mapping[str, Any] | None = None,
    training: bool = False,
    by_name: bool = False,
    name: str = "outputs_and_gradients",
    title: str = "With the same weights, its outputs and gradients are right",
    rtol: float = RTOL,
    atol: float = ATOL,
    **options: Unpack[Options],
) -> None:
    """An `nn.Module` with the solution's weights gives the solution's outputs and gradients.

    The target is a class, or a function that returns a module. It is built from the case's
    arguments before the first array, or else from the first `built_from`, and from the keywords
    in `settings`. The other arguments are its input. Arrays become tensors, floats as float32.

    It runs in eval mode, unless `training`. The student's parameters may have any names and
    order, unless `by_name`. As many numbers in other shapes are left to a person.

    Example:
        part.module("Attention", arrays(width="= 2*d", heads=2, x="b t 2*d"), points=6)
    """
    if not (built_from is None or (type(built_from) is int and built_from >= 0)):
        raise AssignmentError("`built_from` is the number of arguments that the constructor takes")
    if not isinstance(settings, Mapping | None):
        raise AssignmentError("`settings` is a dict of keywords for the constructor")
    declared = _method_or_function(part, target, "forward")

    def network(code: Any, args: Sequence[Any]) -> _Network:
        first = next((place for place, arg in enumerate(args) if _is_array(arg)), len(args))
        split = first if built_from is None else built_from
        if split >= len(args):
            raise GraderError(f"the recipe leaves no input for {declared.root}: give `built_from`")
        design = declared.root, tuple(args[:split]), dict(settings or {}), training
        labels = _argument_labels(part, declared) if "." in declared.name else []
        return _Network(code, design, tuple(args[split:]), labels)

    def add_weights(rng: np.random.Generator, reference: Any, args: Sequence[Any]) -> Any:
        solution = network(reference, args)
        wanted = solution.parameters()
        weights = {each.name: _drawn(rng, each) for each in wanted}
        seen = solution.observe([(each, each) for each in wanted], weights)
        return [msgspec.structs.astuple(each) for each in wanted], weights, seen

    def body(code: Any, *args: Any) -> dict[str, Any]:
        *args_, (listed, weights, right) = args
        ours = network(code, args_)
        own, wanted = pairing.in_play(ours.parameters(), [Parameter(*each) for each in listed])
        if by_name:
            _require_names(own, wanted)
        elif pairing.is_rearranged(own, wanted):
            defer(
                "Your module keeps its parameters in other shapes than the solution, as when "
                "layers are fused, so a person will read it."
            )
        seen = ours.observe(pairing.plainest(own, wanted), weights)
        if not (by_name or _agree(seen, right, rtol, atol)):
            search = pairing.search(own, wanted)
            if search.pairings:
                seen = ours.observe(ours.closest(search.pairings, weights, right), weights)
            is_settled = search.is_complete or pairing.have_same_names(own, wanted)
            if not (is_settled or _agree(seen, right, rtol, atol)):
                defer(
                    "Your module has too many parameters of one shape to tell which is which, "
                    "so a person will read it."
                )
        return {"number of parameters": pairing.count(own), **seen}

    options.setdefault("cases", MODULE_CASES)
    extended = _extended(recipe, add_weights)
    part.compares(
        declared.name, extended, points=points, name=name, title=title, rtol=rtol, atol=atol, **options
    )(body)


def autograd(
    part: BasicPart,
    target: str,
    recipe: Recipe,
    *,
    points: float,
    wrt: Names | None = None,
    forward: str | None = None,
    name: str = "autograd",
    title: str = "",
    rtol: float = RTOL,
    atol: float = ATOL,
    **options: Unpack[Options],
) -> None:
    """A function on tensors gives the solution's values, and lets the same gradients through.

    The gradients are for the arguments that `wrt` names, or else for every one of real numbers.
    Arrays become tensors, floats as float32. The target may be a `torch.autograd.Function`.

    With `forward`, the target is a backward pass that is written by hand, and must agree with
    autograd of the student's own forward pass. If that returns `(out, cache)`, the target is
    called as `target(upstream, cache)`, and otherwise as `target(upstream, *case)`.

    Example:
        part.autograd("attention", arrays(q="n d", k="m d", v="m e"), points=4)
        part.autograd("relu_backward", arrays(x="n d"), forward="relu_forward", points=2)
    """
    if forward:
        declared = plain_function(part, target, options)
        source = plain_function(part, forward, {})
    else:
        source = declared = _method_or_function(part, target, "backward")
        if "." in declared.name:
            source = part._assignment.target(f"{declared.root}.forward")
    labels = _argument_labels(part, source)
    if "." in source.name:
        labels = labels[1:] if labels[:1] == ["ctx"] else labels
        places = None if wrt is None else _places_among(labels, wrt, source.name)
    else:
        places = None if wrt is None else argument_places(part, source.name, recipe, wrt)
        part._require_order(source.name, recipe)

    def flows(code: Any, *args: Any) -> dict[str, Any]:
        trace = driver(tracing.function_trace)(code, declared.root, places, *args)
        return _named(trace, list(declared.returns) if source is declared else [], labels)

    def agrees(student: Any, *args: Any) -> None:
        names, has_cache = (source.name, declared.name), len(source.returns) > 1
        reply = driver(tracing.backward_trace)(student, names, has_cache, places, *args)
        written, found = _checked(reply, tuple[list[Any], dict[int, Any] | None])
        if found is None:
            defer(f"Autograd cannot follow your `{source.name}`, so a person will read this.")
        written = written if places is None or len(written) == len(places) else []
        require(written, f"It should return one gradient for each of {len(found)} arguments.")
        wanted = min(len(found), len(declared.returns))
        require(len(written) >= wanted, f"It should return {wanted} gradients.")
        message = f"A gradient does not agree with autograd of your own `{source.name}`."
        for ours, (place, theirs) in zip(written, found.items(), strict=False):
            expect(ours, theirs, message, name=_gradient_label(place, labels), rtol=rtol, atol=atol)

    if forward:
        title = title or f"It agrees with autograd of your `{forward}`"
        part.holds(target, recipe, points=points, name=name, title=title, **options)(agrees)
        return
    options.setdefault("cases", FUNCTION_CASES)
    title = title or "Its values, and the gradients that flow through it, are right"
    part.compares(
        declared.name, recipe, points=points, name=name, title=title, rtol=rtol, atol=atol, **options
    )(flows)


class _Network(NamedTuple):
    """One program's module, on one case."""

    code: Any
    design: tracing.Design
    inputs: tuple[Any, ...]
    labels: list[str]

    def parameters(self) -> list[Parameter]:
        reply = driver(tracing.parameters_of)(self.code, self.design, *self.inputs)
        require(reply is not None, f"`{self.design[0]}` should make a `torch.nn.Module`.")
        return _checked(reply, list[Parameter])

    def observe(self, pairs: Pairing, weights: dict[str, Array]) -> dict[str, Any]:
        """Its outputs and gradients, which are named and shaped as the solution has them."""
        own = {ours.name: _weight_for(ours, theirs, weights) for ours, theirs in pairs}
        trace = driver(tracing.module_trace)(self.code, self.design, own, *self.inputs)
        seen = _named(trace, [], self.labels)
        gradients = {ours: seen.pop(f"gradient for {ours.name}", None) for ours, _ in pairs}
        for ours, theirs in sorted(pairs, key=lambda pair: pair[1].name):
            gradient = gradients[ours]
            if isinstance(gradient, np.ndarray) and gradient.shape == ours.shape:
                gradient = _respelt(gradient, ours, theirs)
            seen[f"gradient for {theirs.name}"] = gradient
        return seen

    def closest(
        self, pairings: list[Pairing], weights: dict[str, Array], right: dict[str, Any]
    ) -> Pairing:
        """The pairing whose outputs are nearest to the solution's.

        Two programs that differ only in their names choose alike, even if both are wrong. So a
        known mistake or a convention is recognised under any names.
        """
        pairs = list(dict.fromkeys(pair for each in pairings for pair in each))
        places = {pair: place for place, pair in enumerate(pairs)}
        arrays = [_weight_for(*pair, weights) for pair in pairs]
        choices = [{pair[0].name: places[pair] for pair in each} for each in pairings]
        reply = driver(tracing.module_outputs)(self.code, self.design, arrays, choices, *self.inputs)
        wanted = [value for label, value in right.items() if label.startswith("output")]
        distances = [_distance(each, wanted) for each in _checked(reply, list[list[Any]])]
        require(len(distances) == len(pairings), "Its outputs could not be read.")
        return pairings[int(np.argmin(distances))]


def _method_or_function(part: BasicPart, name: str, method: str) -> Target:
    find = part._assignment.target
    if not isinstance(name, str):
        return find(name)  # which complains
    owner = name.removesuffix(f".{method}")
    with suppress(AssignmentError):
        return find(f"{owner}.{method}")
    if "." in owner or find(owner).is_value:
        raise AssignmentError(f"{name} should be a function, or a class that has `{method}`")
    return find(owner)


def _extended(recipe: Recipe, extra: Callable[[Any, Any, Sequence[Any]], Any]) -> Recipe:
    """Each case ends with `extra(rng, reference, args)`. A kit stores it, and no worker gets it."""
    if not isinstance(recipe, Recipe):
        raise AssignmentError(f"{recipe!r} is not a recipe: decorate it with `@recipe(...)`")
    own = list(inspect.signature(recipe.build).parameters)

    def build(**given: Any) -> tuple[Any, ...]:
        args = recipe.build(**{key: value for key, value in given.items() if key in own})
        args = args if isinstance(args, tuple) else (args,)
        return (*args, extra(given["rng"], given["reference"], args))

    names = dict.fromkeys(["rng", "reference", *recipe.choices])
    keywords = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in names]
    vars(build)["__signature__"], build.__name__ = inspect.Signature(keywords), recipe.name
    return Recipe(build, recipe.choices, recipe.handout)


def _drawn(rng: np.random.Generator, parameter: Parameter) -> Array:
    """Weights that keep a signal's size, and among which no two layers are alike."""
    inputs = prod(parameter.sizes[1:])
    if len(parameter.sizes) > 1:
        return np.asarray(rng.normal(0, inputs**-0.5, parameter.shape))
    if parameter.start == "ones" or not parameter.sizes:  # a scale, or a temperature
        return np.asarray(rng.uniform(0.5, 1.5, parameter.shape))
    return np.asarray(rng.normal(0, 0.5, parameter.shape))


def _weight_for(ours: Parameter, theirs: Parameter, weights: dict[str, Array]) -> Array:
    return _respelt(weights[theirs.name], theirs, ours)


def _respelt(array: Array, source: Parameter, goal: Parameter) -> Array:
    array = array.squeeze()
    return (array.T if source.is_flipped != goal.is_flipped else array).reshape(goal.shape)


def _require_names(own: list[Parameter], wanted: list[Parameter]) -> None:
    shapes = {each.name: each.shape for each in own}
    for each in wanted:
        message = f"It should have a parameter `{each.name}` of shape {each.shape}."
        require(shapes.get(each.name) == each.shape, message)


def _named(trace: Any, names: list[str], labels: list[str]) -> dict[str, Any]:
    outputs, flows, gradients = _checked(trace, tuple[list[Any], bool, dict[int | str, Any]])
    require(flows, _DETACHED)
    if len(names) != len(outputs):
        numbered = [f"output {place}" for place, _ in enumerate(outputs, 1)]
        names = numbered if len(outputs) > 1 else ["output"]
    named = dict(zip(names, outputs, strict=False))
    return named | {_gradient_label(key, labels): value for key, value in gradients.items()}


def _gradient_label(key: int | str, labels: list[str]) -> str:
    if isinstance(key, int):
        key = labels[key] if 0 <= key < len(labels) else f"argument {key + 1}"
    return f"gradient for {key}"


def _argument_labels(part: BasicPart, target: Target) -> list[str]:
    return list(part._assignment.parameters(target.name))


def _places_among(labels: list[str], names: Names, owner: str) -> list[int]:
    listed = [names] if isinstance(names, str | int) else list(names)
    if unknown := [each for each in listed if isinstance(each, str) and each not in labels]:
        raise AssignmentError(f"{owner} has no parameter {unknown[0]!r}")
    return [labels.index(each) if isinstance(each, str) else each for each in listed]


def _checked(reply: Any, form: type[T]) -> T:
    """A reply comes from the student's process, so it may be anything."""
    try:
        return cast(T, msgspec.convert(reply, form))
    except msgspec.ValidationError:
        raise Failure(Problem("Its results could not be read.")) from None


def _is_array(value: Any) -> bool:
    return hasattr(value, "shape") and not np.isscalar(value)


def _are_alike(ours: Any, theirs: Any) -> bool:
    are_arrays = isinstance(ours, np.ndarray) and isinstance(theirs, np.ndarray)
    return are_arrays and ours.shape == theirs.shape and ours.dtype.kind in "biuf"


def _agree(seen: dict[str, Any], right: dict[str, Any], rtol: float, atol: float) -> bool:
    return seen.keys() == right.keys() and all(
        _are_alike(seen[key], value) and np.allclose(seen[key], value, rtol, atol, equal_nan=True)
        for key, value in right.items()
        if isinstance(value, np.ndarray)
    )


def _distance(outputs: list[Any], wanted: list[Any]) -> float:
    pairs = [pair for pair in zip(outputs, wanted, strict=False) if _are_alike(*pair)]
    with np.errstate(all="ignore"):
        gaps = (np.where(a == b, 0, np.square(a.astype(float) - b)) for a, b in pairs)
        return float(np.nan_to_num(sum(gap.sum() for gap in gaps), nan=np.inf))
