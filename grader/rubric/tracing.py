"""What the checks of PyTorch code run inside a worker. They observe, and give no verdict."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch.utils._pytree import tree_map_only


def run_function(code: Any, *inputs: Any, name: str) -> Any:
    function = getattr(code, name)
    return with_gradients(getattr(function, "apply", function), inputs)


def run_module(code: Any, model: Any, weights: Any, *inputs: Any, training: bool) -> Any:
    model.train(training).load_state_dict(weights, strict=False)
    return with_gradients(model, inputs, [model.get_parameter(name) for name in weights])


def with_gradients(function: Any, inputs: Any, parameters: Sequence[Any] = ()) -> Any:
    """The result, and the gradients of a fixed weighted sum of its entries."""
    result = function(*tree_map_only(torch.Tensor, torch.clone, inputs))
    entries = torch.cat([torch.zeros(0), *(each.flatten() for each in tensors_in(result))])
    if not entries.requires_grad:
        return result, None
    total = (entries * torch.arange(1, len(entries) + 1).cos()).sum()
    leaves = [each for each in tensors_in([inputs, parameters]) if each.requires_grad]
    return result, leaves and torch.autograd.grad(total, leaves, materialize_grads=True)


def tensors_in(value: Any) -> list[Any]:
    return list(by_path(value).values())


def by_path(value: Any, path: str = "") -> dict[str, Any]:
    """Each tensor in nested lists and dicts, under the subscripts that lead to it."""
    if isinstance(value, dict):
        entries = sorted(value.items(), key=lambda entry: str(entry[0]))
    elif isinstance(value, list | tuple):
        entries = list(enumerate(value))
    else:
        return {path: value} if torch.is_tensor(value) else {}
    return {p: t for key, each in entries for p, t in by_path(each, f"{path}[{key!r}]").items()}


def list_parameters(code: Any, model: Any, *inputs: Any, training: bool) -> Any:
    """The fields of a `pairing.Listed` for each trainable one, or None if it is no module."""
    if not isinstance(model, torch.nn.Module):
        return None
    # This comes first, since a lazy layer makes its parameters only when it is called.
    result = model.train(training)(*tree_map_only(torch.Tensor, torch.clone, inputs))
    named = _trainable(model)
    depths = _depths(tensors_in(result), list(named.values()), tensors_in(inputs))
    found = []
    for (name, parameter), depth in zip(named.items(), depths, strict=True):
        owner = name.rpartition(".")[0]
        layer = model.get_submodule(owner)
        is_stock = type(layer).__module__.startswith("torch.") and not isinstance(
            layer, torch.nn.ParameterList | torch.nn.ParameterDict
        )
        start = "ones" if (parameter == 1).all() else "" if parameter.any() else "zeros"
        found.append((name, tuple(parameter.shape), f"{owner}." if is_stock else "", start, depth))
    return found


def try_weights(
    code: Any, model: Any, pieces: list[Any], choices: list[list[int]], *inputs: Any
) -> list[list[Any]]:
    """The outputs with each choice of pieces.

    A piece is some places in the vector of all the trainable numbers, and the numbers to put there.
    """
    parameters, found = list(_trainable(model).values()), []
    sizes = [each.numel() for each in parameters]
    vector = torch.zeros(sum(sizes))
    with torch.no_grad():
        for choice in choices:
            for places, numbers in (pieces[index] for index in choice):
                vector[places] = numbers
            for parameter, numbers in zip(parameters, vector.split(sizes), strict=True):
                parameter.copy_(numbers.view_as(parameter))
            result = model(*tree_map_only(torch.Tensor, torch.clone, inputs))
            found.append([each.clone() for each in tensors_in(result)])
    return found


def _trainable(model: Any) -> dict[str, Any]:
    return {name: each for name, each in model.named_parameters() if each.requires_grad}


def _depths(outputs: list[Any], parameters: list[Any], inputs: list[Any]) -> list[int]:
    """For each parameter, how many matrices have had a part where it first meets another leaf."""
    bits = {id(leaf): 1 << place for place, leaf in enumerate([*parameters, *inputs])}
    matrices = sum(bits[id(each)] for each in parameters if each.squeeze().ndim > 1)
    behind: dict[Any, int] = {}
    for node in _upwards([output.grad_fn for output in outputs]):
        behind[node] = bits.get(id(getattr(node, "variable", None)), 0)
        for source in _sources(node):
            behind[node] |= behind[source]
    meetings = sorted(set(behind.values()), key=lambda each: (each & matrices).bit_count())

    def depth(bit: int) -> int:
        first = next((each for each in meetings if each & bit and each != bit), None)
        if first is None:
            return 0 if bit in meetings else -1
        return (first & matrices).bit_count()

    return [depth(bits[id(each)]) for each in parameters]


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
