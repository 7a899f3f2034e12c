"""What the checks of PyTorch code run inside a worker. They observe, and give no verdict."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from grader.values.forms import Array

#: How a module is made: its class or function, the arguments, the keywords, and if it is training.
Design = tuple[str, tuple[Any, ...], dict[str, Any], bool]
#: The outputs, whether any of them has a gradient, and the gradients by argument or parameter.
Trace = tuple[list[Any], bool, dict[int | str, Array]]


def parameters_of(code: Any, design: Design, *inputs: Any) -> Any:
    """The fields of a `Parameter` for each trainable one, or None if it is no module."""
    import torch

    if (model := _built(code, design)) is None:
        return None
    args, leaves = _tracked(inputs, range(len(inputs)))
    outputs = _flat(model(*args))  # first, since a lazy layer makes its parameters only now
    named = {name: p for name, p in model.named_parameters() if p.requires_grad}
    depths = _depths(outputs, [*named.values(), *leaves.values()], len(named))
    found = []
    for (name, parameter), depth in zip(named.items(), depths, strict=False):
        owner = name.rpartition(".")[0]
        layer = model.get_submodule(owner)
        is_stock = type(layer).__module__.startswith("torch.") and not isinstance(
            layer, torch.nn.ParameterList | torch.nn.ParameterDict
        )
        start = "ones" if (parameter == 1).all() else "" if parameter.any() else "zeros"
        shape = tuple(parameter.shape)
        found.append((name, shape, f"{owner}." if is_stock else "", start, depth))
    return found


def module_trace(code: Any, design: Design, weights: dict[str, Array], *inputs: Any) -> Trace:
    model = _ready(code, design, inputs)
    _load(model, weights)
    parameters = {name: p for name, p in model.named_parameters() if name in weights}
    args, leaves = _tracked(inputs, range(len(inputs)))
    return _trace(model(*args), leaves | parameters)


def module_outputs(
    code: Any, design: Design, arrays: list[Array], choices: list[dict[str, int]], *inputs: Any
) -> list[list[Any]]:
    """The outputs with each choice of weights, which are given by their places in `arrays`."""
    import torch

    model, found = _ready(code, design, inputs), []
    for choice in choices:
        _load(model, {name: arrays[place] for name, place in choice.items()})
        with torch.no_grad():
            found.append(list(map(_numbers, _flat(model(*_tracked(inputs, ())[0])))))
    return found


def function_trace(code: Any, name: str, places: list[int] | None, *inputs: Any) -> Trace:
    args, leaves = _tracked(inputs, range(len(inputs)) if places is None else places)
    function = getattr(code, name)
    return _trace((function.apply if isinstance(function, type) else function)(*args), leaves)


def backward_trace(
    code: Any, names: tuple[str, str], has_cache: bool, places: list[int] | None, *inputs: Any
) -> tuple[list[Any], dict[int | str, Array] | None]:
    """The gradients by the backward pass, and by autograd of the forward pass if it has any."""
    forward, backward = (getattr(code, name) for name in names)
    result = forward(*_tracked(inputs, ())[0])
    out = result[0] if has_cache else result
    upstream = _upstream(out, 0)
    rest = result[1:] if has_cache else _tracked(inputs, ())[0]
    written = list(map(_numbers, _flat(backward(upstream.clone(), *rest))))
    args, leaves = _tracked(inputs, range(len(inputs)) if places is None else places)
    try:
        result = forward(*args)
        _, flows, gradients = _trace(result[0] if has_cache else result, leaves)
    except RuntimeError:  # it works in place, or through NumPy
        return written, None
    return written, gradients if flows else None


def _built(code: Any, design: Design) -> Any:
    import torch

    name, args, settings, is_training = design
    model = getattr(code, name)(*_tracked(args, ())[0], **settings)
    return model.train(is_training) if isinstance(model, torch.nn.Module) else None


def _ready(code: Any, design: Design, inputs: Sequence[Any]) -> Any:
    import torch

    model = _built(code, design)
    if any(map(torch.nn.parameter.is_lazy, model.parameters())):
        model(*_tracked(inputs, ())[0])
    return model


def _load(model: Any, weights: dict[str, Array]) -> None:
    """A parameter that the solution lacks is moved too, so that it cannot hide by being zero."""
    import torch

    with torch.no_grad():
        for name, parameter in model.named_parameters():
            if name in weights:
                parameter.copy_(torch.tensor(weights[name]).reshape(parameter.shape))
            elif parameter.requires_grad:
                parameter.copy_(0.5 * _upstream(parameter, 1))


def _tracked(inputs: Sequence[Any], places: Sequence[int]) -> tuple[list[Any], dict[Any, Any]]:
    """Fresh arguments, and the leaves that the real numbers in these places are copies of."""
    import torch

    args, leaves = [], {}
    for place, value in enumerate(inputs):
        if isinstance(value, np.ndarray):
            value = torch.tensor(value, dtype=torch.float32 if value.dtype.kind == "f" else None)
        if isinstance(value, torch.Tensor):
            value = value.detach()
            if place in places and value.is_floating_point():
                leaves[place] = value.requires_grad_()
            value = value.clone()  # unlike a leaf, this may be changed in place
        args.append(value)
    return args, leaves


def _trace(result: Any, leaves: dict[Any, Any]) -> Trace:
    """The gradients are those of one fixed mixture of all the outputs' entries."""
    import torch

    outputs = _flat(result)
    numbers = list(map(_numbers, outputs))
    terms = [
        (output * _upstream(output, place)).sum()
        for place, output in enumerate(outputs)
        if getattr(output, "requires_grad", False)
    ]
    if not (terms and leaves):
        return numbers, not leaves, {}
    found = torch.autograd.grad(sum(terms), list(leaves.values()), allow_unused=True)
    gradients = {
        key: _numbers(torch.zeros_like(leaf) if gradient is None else gradient)
        for (key, leaf), gradient in zip(leaves.items(), found, strict=True)
    }
    return numbers, True, gradients


def _upstream(like: Any, seed: int) -> Any:
    """NumPy draws it, since a student's PyTorch may draw other numbers than the staff's."""
    import torch

    rng, shape = np.random.RandomState(seed), tuple(np.shape(like))
    numbers = rng.uniform(0.5, 1.5, shape) * rng.choice([-1, 1], shape) if shape else 1.5
    return torch.tensor(numbers, dtype=like.dtype if torch.is_tensor(like) else torch.float32)


def _flat(result: Any) -> list[Any]:
    if isinstance(result, dict):
        result = [result[key] for key in sorted(result, key=str)]
    if isinstance(result, list | tuple):
        return [entry for each in result for entry in _flat(each)]
    return [result]


def _numbers(value: Any) -> Any:
    import torch

    if not isinstance(value, torch.Tensor):
        return value
    dense = value.detach().to_dense()
    return (dense.double() if dense.is_floating_point() else dense).numpy().copy()


def _depths(outputs: list[Any], leaves: list[Any], parameters: int) -> list[int]:
    """For each leaf, how many matrices have had a part where it first meets another leaf."""
    bits = {id(leaf): 1 << place for place, leaf in enumerate(leaves)}
    matrices = sum(bits[id(leaf)] for leaf in leaves[:parameters] if leaf.squeeze().ndim > 1)
    behind: dict[Any, int] = {}
    for node in _upwards([output.grad_fn for output in outputs if hasattr(output, "grad_fn")]):
        behind[node] = bits.get(id(getattr(node, "variable", None)), 0)
        for source in _sources(node):
            behind[node] |= behind[source]
    meetings = sorted(set(behind.values()), key=lambda each: (each & matrices).bit_count())

    def depth(bit: int) -> int:
        first = next((each for each in meetings if each & bit and each != bit), None)
        if first is None:
            return 0 if bit in meetings else -1
        return (first & matrices).bit_count()

    return list(map(depth, bits.values()))


def _sources(node: Any) -> list[Any]:
    return [source for source, _ in node.next_functions if source is not None]


def _upwards(ends: list[Any]) -> Iterator[Any]:
    """The nodes of autograd's graph, each after its sources. A long sequence makes it deep."""
    seen, waiting = set(), [(node, False) for node in ends if node is not None]
    while waiting:
        node, is_ready = waiting.pop()
        if is_ready:
            yield node
        elif node not in seen:
            seen.add(node)
            waiting += [(node, True), *((source, False) for source in _sources(node))]
