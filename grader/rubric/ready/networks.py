"""Checks of PyTorch code, on its values and on the gradients that flow through it.

PyTorch is imported only when one of them runs, since most assignments do without it.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from math import prod
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import msgspec
import numpy as np

from grader.errors import AssignmentError, GraderError
from grader.rubric.drivers import Driver
from grader.rubric.parts import BasicPart, Options
from grader.rubric.ready import pairing
from grader.rubric.ready.arguments import Names, argument_places, listed
from grader.rubric.ready.pairing import Listed, Pairing
from grader.rubric.recipes import Recipe
from grader.rubric.targets import Target
from grader.values.compare import difference
from grader.values.containers import mapped
from grader.values.failure import Failure, Problem, allowing, defer, require
from grader.values.forms import describe
from grader.values.kind import Tolerance
from grader.values.kinds import listed_as

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")
#: Gives a snippet's first lines and then what it calls. Its arguments are those of `Driver.retell`.
_Opening = Callable[[Callable[[str], str], list[str]], list[str]]

# Two right ways of writing a network differ by less than this in float32.
RTOL, ATOL = 1e-3, 1e-4
MODULE_CASES, FUNCTION_CASES = 10, 30
SEARCH_ALLOWANCE = 6  # times the usual limit, since trying pairings is on the student's time
MOST_EXTRA_NUMBERS = 2_000_000  # beyond the solution's, in a module that is still tried
_DETACHED = (
    "No gradient flows back from the result. `.detach()`, `.item()`, `torch.no_grad()`, "
    "`torch.tensor(...)` and a trip through NumPy all cut it off."
)
_UNREADABLE = "Its results could not be read."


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
    wrt: Names | None = None,
    name: str = "outputs_and_gradients",
    title: str = "With the same weights, its outputs and gradients are right",
    rtol: float = RTOL,
    atol: float = ATOL,
    **options: Unpack[Options],
) -> None:
    """An `nn.Module` with the solution's weights gives the solution's outputs and gradients.

    The target is a class, or a function that returns a module. It is built from the case's
    arguments before the first array, or else from the first `built_from`, and from the keywords
    in `settings`. The other arguments are its inputs, and are treated as by `autograd`.

    It runs in eval mode, unless `training`. The student's parameters may have any names and
    order, and layers may be fused or split into heads, unless `by_name`.

    Example:
        part.module("Attention", arrays(width="= 2*d", heads=2, x="b t 2*d"), points=6)
    """
    if not (built_from is None or (type(built_from) is int and built_from >= 0)):
        raise AssignmentError("`built_from` is the number of arguments that the constructor takes")
    if not isinstance(settings, Mapping | None):
        raise AssignmentError("`settings` is a dict of keywords for the constructor")
    declared = _method_or_function(part, target, "forward")
    is_class = "." in declared.name
    labels = list(part._assignment.parameters(declared.name)) if is_class else []
    outputs = list(declared.returns) if is_class else []
    places = None if wrt is None else _places_among(labels, wrt, declared.name)

    def network(code: Any, args: Sequence[Any]) -> _Network:
        first = next((place for place, arg in enumerate(args) if _is_array(arg)), len(args))
        split = first if built_from is None else built_from
        if split >= len(args):
            raise GraderError(f"the recipe leaves no input for {declared.root}: give `built_from`")

        def build() -> Any:
            return getattr(code, declared.root)(*_tensors(args[:split], ()), **settings or {})

        return _Network(code, build, training, _Inputs(args[split:], labels, places), outputs)

    def add_weights(rng: np.random.Generator, reference: Any, args: Sequence[Any]) -> Any:
        solution = network(reference, args)
        try:
            wanted = solution.list_parameters()
            weights = np.concatenate([[], *(_drawn(rng, each).ravel() for each in wanted)])
            own = pairing.laid_out(wanted)
            right = solution.run(list(zip(own, own, strict=True)), weights).outputs
        except Failure as failure:
            raise GraderError(f"the solution's {declared.root} fails: {failure}") from None
        return list(map(tuple, wanted)), weights, right

    def body(code: Any, *args: Any) -> dict[str, Any]:
        theirs, weights, right = args[-1]
        ours, theirs = network(code, args[:-1]), [Listed(*each) for each in theirs]
        mine = ours.list_parameters()
        size = sum(prod(each.shape) for each in mine)
        require(size < len(weights) + MOST_EXTRA_NUMBERS, f"It has {size:,} parameters, too many.")
        if by_name:
            _require_names(mine, theirs)
        own, wanted = pairing.in_play(pairing.laid_out(mine), pairing.laid_out(theirs))

        def agrees(seen: _Seen) -> bool:
            with allowing(frozenset(["non-finite", "empty"])):
                return not difference(seen.outputs, right, Tolerance(rtol, atol))

        def paired() -> _Seen:
            """It tries the likeliest pairings first, and stops at one whose outputs agree."""
            if len(pairs := pairing.namesakes(own, wanted)) == len(own) or by_name:
                seen = ours.run(pairs, weights)
                if by_name or agrees(seen):
                    return seen
            pairings, doubt = pairing.search(own, wanted)
            for most in sorted({min(pairing.FEW_PAIRINGS, len(pairings)), len(pairings)}):
                seen = ours.run(ours.closest(pairings[:most], weights, right), weights)
                if agrees(seen):
                    return seen
            if doubt:
                defer(f"Your module {doubt}, and its outputs differ, so a person will read it.")
            return seen

        found = paired()
        pieces = found.for_weights.split([prod(each.shape) for each in theirs])
        for each, piece in zip(theirs, pieces, strict=True):
            found.gradients[f"gradient for {each.name}"] = piece.reshape(each.shape)
        return {"number of parameters": pairing.count(own), **found.outputs, **found.gradients}

    options.setdefault("cases", MODULE_CASES)
    options.setdefault("seconds", SEARCH_ALLOWANCE * part._assignment.seconds)
    part.compares(
        declared.name,
        _extended(recipe, add_weights),
        points=points,
        name=name,
        title=title,
        rtol=rtol,
        atol=atol,
        **options,
    )(body)
    part._assignment.checks[-1].spread = pairing.MOST_PAIRINGS  # wrong code is tried on them all


def autograd(
    part: BasicPart,
    target: str,
    recipe: Recipe,
    *,
    points: float,
    wrt: Names | None = None,
    name: str = "autograd",
    title: str = "Its values, and the gradients that flow through it, are right",
    rtol: float = RTOL,
    atol: float = ATOL,
    **options: Unpack[Options],
) -> None:
    """A function on tensors gives the solution's values, and lets the same gradients through.

    The gradients are for the arguments that `wrt` names, or else for every tensor of real numbers
    but masks and labels. Arrays become tensors, with floats as float32. The target may be a
    `torch.autograd.Function`.

    Example:
        part.autograd("attention", arrays(q="n d", k="m d", v="m e"), points=4)
    """
    declared = _method_or_function(part, target, "backward")
    if "." in declared.name:
        source = part._assignment.target(f"{declared.root}.forward")
        labels = [each for each in part._assignment.parameters(source.name) if each != "ctx"]
        places = None if wrt is None else _places_among(labels, wrt, source.name)
    else:
        source, labels = declared, list(part._assignment.parameters(declared.name))
        places = argument_places(part, source.name, recipe, () if wrt is None else wrt)
        places = None if wrt is None else places

    def opening(imported: Callable[[str], str], _: list[str]) -> list[str]:
        return [imported(declared.root) + ".apply" * (source is not declared)]

    def body(code: Any, *args: Any) -> dict[str, Any]:
        inputs = _Inputs(args, labels, places)
        function = partial(_tracing().run_function, name=declared.root)
        result, gradients = inputs.trace(function, code, opening, {})
        return _named(result, list(source.returns)) | inputs.named(gradients)

    options.setdefault("cases", FUNCTION_CASES)
    part.compares(
        declared.name,
        recipe,
        points=points,
        name=name,
        title=title,
        rtol=rtol,
        atol=atol,
        **options,
    )(body)


class _Inputs:
    """One case's tensors, with the names that the solution gives them."""

    def __init__(self, args: Sequence[Any], labels: list[str], places: list[int] | None) -> None:
        self._values = _tensors(args, places)
        spare = (f"input_{place + 1}" for place in range(len(labels), len(args)))
        self._labels = [*labels, *spare][: len(args)]

    def drive(self, function: Callable[..., Any], code: Any, *first: Any) -> Any:
        """Run one of the functions of `tracing`, whose last arguments are the inputs."""
        return Driver(function)(code, *first, *self._values)

    def trace(
        self,
        function: Callable[..., Any],
        code: Any,
        opening: _Opening,
        first: Mapping[str, Any],
    ) -> tuple[Any, list[Any]]:
        """The result, and the gradients for the inputs and then for any weights in `first`."""
        result = None

        def retell(imported: Callable[[str], str], written: list[str]) -> list[str]:
            *lines, callee = opening(imported, written[: len(first)])
            return lines + self._retold(callee, written[len(first) :], result)

        driver = Driver(function)
        driver.retell = retell
        names = [f"{name}_" if name in self._labels else name for name in ("code", *first)]
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        parameters = [inspect.Parameter(name, kind) for name in names + self._labels]
        vars(driver)["__signature__"] = inspect.Signature(parameters)  # for the report
        reply = driver(code, *first.values(), *self._values)
        result, gradients = _checked(reply, tuple[Any, list[Any] | None])
        size = len(self._leaves(self._labels)) + len(first.get("weights", ()))
        require(result is not None, "The result is None. Is a `return` missing?")
        require(_tensors_in(result), f"The result should be a tensor, but is {describe(result)}.")
        require(gradients is not None or not size, _DETACHED)
        gradients = gradients or []
        require(len(gradients) == size and all(map(_is_tensor, gradients)), _UNREADABLE)
        return mapped(result, lambda v, _: v.detach() if _is_tensor(v) else v), gradients

    def named(self, gradients: list[Any]) -> dict[str, Any]:
        labels = (f"gradient for {label}" for label in self._leaves(self._labels))
        return dict(zip(labels, gradients, strict=False))

    def _leaves(self, names: list[str]) -> list[str]:
        """The code for each tensor that has a gradient, if the inputs have these names."""
        found = map(_tracing().by_path, self._values, names)
        return [path for each in found for path, tensor in each.items() if tensor.requires_grad]

    def _retold(self, callee: str, names: list[str], result: Any) -> list[str]:
        """What `tracing.with_gradients` does in this case, as a student would write it."""
        args = (
            f"{name}.clone()" if _is_tensor(value) and value.requires_grad else name
            for name, value in zip(names, self._values, strict=True)
        )
        lines = [f"result = {callee}({', '.join(args)})", "print(result)"]
        outputs = _tracing().by_path(result, "result")
        if not any(each.requires_grad for each in outputs.values()):
            return lines
        flat = ", ".join(f"{path}.flatten()" for path in outputs)
        return [
            *lines,
            "",
            "# The gradients are those of this weighted sum.",
            f"entries = torch.cat([{flat}])" if len(outputs) > 1 else f"entries = {flat}",
            "(entries * torch.arange(1, len(entries) + 1).cos()).sum().backward()",
            *(f"print({f'gradient for {leaf}'!r}, {leaf}.grad)" for leaf in self._leaves(names)),
        ]


class _Seen(NamedTuple):
    outputs: dict[str, Any]
    gradients: dict[str, Any]  # for the inputs
    for_weights: Any  # a vector, in the solution's order


class _Network:
    """One program's module, on one case."""

    def __init__(
        self,
        code: Any,
        build: Callable[[], Any],
        training: bool,
        inputs: _Inputs,
        outputs: list[str],
    ) -> None:
        self._code, self._build = code, build
        self._training, self._inputs, self._outputs = training, inputs, outputs

    def list_parameters(self) -> list[Listed]:
        self._model = self._build()
        function = partial(_tracing().list_parameters, training=self._training)
        reply = self._inputs.drive(function, self._code, self._model)
        require(reply is not None, "It should make a `torch.nn.Module`.")
        self._listed = _checked(reply, list[Listed])
        require(len({each.name for each in self._listed}) == len(self._listed), _UNREADABLE)
        return self._listed

    def run(self, pairs: Pairing, weights: Any) -> _Seen:
        import torch

        vector = self._unpaired()
        for ours, theirs in pairs:
            vector[ours.places] = weights[theirs.places]
        pieces = torch.tensor(vector).float().split([prod(each.shape) for each in self._listed])
        state = {p.name: v.reshape(p.shape) for p, v in zip(self._listed, pieces, strict=True)}
        function = partial(_tracing().run_module, training=self._training)
        first = {"model": self._build(), "weights": state}
        result, gradients = self._inputs.trace(function, self._code, self._opening, first)
        named = self._inputs.named(gradients)
        flat = [each.detach().to_dense().flatten() for each in gradients[len(named) :]]
        own, moved = torch.cat([torch.zeros(0), *flat]), torch.zeros(len(weights))
        require(len(own) == len(vector) and not own.is_complex(), _UNREADABLE)
        for ours, theirs in pairs:
            moved[torch.tensor(theirs.places)] = own[torch.tensor(ours.places)].float()
        return _Seen(_named(result, self._outputs), named, moved)

    def closest(self, pairings: list[Pairing], weights: Any, right: dict[str, Any]) -> Pairing:
        """The pairing whose outputs are nearest to the solution's.

        Two programs that differ only in their names choose alike, even if both are wrong. So a
        known mistake or a convention is recognised under any names.
        """
        if len(pairings) == 1:
            return pairings[0]
        pairs = dict.fromkeys(pair for each in pairings for pair in each)
        numbers = {pair: number for number, pair in enumerate(pairs, 1)}
        unpaired = self._unpaired()
        pieces = [(np.arange(len(unpaired)), unpaired)]
        pieces += [(ours.places.ravel(), weights[theirs.places.ravel()]) for ours, theirs in pairs]
        choices = [[0, *(numbers[pair] for pair in each)] for each in pairings]
        first = self._model, _tensors(pieces, ()), choices
        reply = self._inputs.drive(_tracing().try_weights, self._code, *first)
        wanted = _tensors_in(list(right.values()))
        distances = [_distance(_tensors_in(each), wanted) for each in _checked(reply, list[Any])]
        require(len(distances) == len(pairings), _UNREADABLE)
        return pairings[int(np.argmin(distances))]

    def _opening(self, _: object, written: list[str]) -> list[str]:
        model, weights = written
        mode = "train" if self._training else "eval"
        return [f"{model}.{mode}().load_state_dict({weights}, strict=False)", model]

    def _unpaired(self) -> Any:
        """Weights that the solution lacks are not left at zero, where they could hide."""
        sizes = (prod(each.shape) for each in self._listed)
        return np.concatenate([[], *(0.5 * np.cos(np.arange(size)) for size in sizes)])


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


def _drawn(rng: np.random.Generator, parameter: Listed) -> Any:
    """Weights that keep a signal's size, and among which no two layers are alike."""
    sizes = [size for size in parameter.shape if size != 1]
    if len(sizes) > 1:
        return np.asarray(rng.normal(0, max(prod(sizes[1:]), 1) ** -0.5, parameter.shape))
    if parameter.start == "ones" or not sizes:  # a scale, or a temperature
        return np.asarray(rng.uniform(0.5, 1.5, parameter.shape))
    return np.asarray(rng.normal(0, 0.5, parameter.shape))


def _tensors(args: Sequence[Any], places: Sequence[int] | None) -> list[Any]:
    """Arrays become tensors, and those in these places require a gradient."""
    import torch

    def convert(value: Any, place: int) -> Any:
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            value = torch.tensor(value, dtype=torch.float32 if value.dtype.kind == "f" else None)
        if not (torch.is_tensor(value) and value.is_floating_point()):
            return value
        size = value.abs()
        is_code = ((size == 0) | (size == 1) | (size >= 1e4)).all()  # a mask, or labels
        return value.detach().requires_grad_(not is_code if places is None else place in places)

    return [mapped(arg, lambda v, _, p=p: convert(v, p)) for p, arg in enumerate(args)]  # type: ignore[misc]


def _tracing() -> Any:
    return import_module("grader.rubric.tracing")


def _tensors_in(value: Any) -> list[Any]:
    return list(_tracing().tensors_in(value))


def _is_tensor(value: Any) -> bool:
    return listed_as(type(value)) == "torch.Tensor"


def _require_names(own: list[Listed], wanted: list[Listed]) -> None:
    shapes = {each.name: each.shape for each in own}
    for each in wanted:
        message = f"It should have a parameter `{each.name}` of shape {each.shape}."
        require(shapes.get(each.name) == each.shape, message)


def _named(result: Any, names: list[str]) -> dict[str, Any]:
    if len(names) < 2:
        return {"output" if names in ([], ["result"]) else names[0]: result}
    is_whole = isinstance(result, list | tuple) and len(result) == len(names)
    require(is_whole, f"It should return {len(names)} values: {', '.join(names)}.")
    return dict(zip(names, result, strict=True))


def _places_among(labels: list[str], names: Names, owner: str) -> list[int]:
    if unknown := [each for each in listed(names) if isinstance(each, str) and each not in labels]:
        raise AssignmentError(f"{owner} has no parameter {unknown[0]!r}")
    return [labels.index(each) if isinstance(each, str) else each for each in listed(names)]


def _checked(reply: Any, form: type[T]) -> T:
    """A reply comes from the student's process, so it may be anything."""
    try:
        return msgspec.convert(reply, form)
    except msgspec.ValidationError:
        raise Failure(Problem(_UNREADABLE)) from None


def _is_array(value: Any) -> bool:
    return hasattr(value, "shape") and not np.isscalar(value)


def _distance(outputs: list[Any], wanted: list[Any]) -> float:
    total = 0.0
    for ours, theirs in zip(outputs, wanted, strict=False):
        if ours.shape == theirs.shape:
            ours, theirs = ours.detach().to_dense().double(), theirs.to_dense().double()
            total += float((ours - theirs)[ours != theirs].square().sum())
    return np.inf if np.isnan(total) else total
