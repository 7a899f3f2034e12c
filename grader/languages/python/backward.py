"""Lets PyTorch's gradients flow through a function that answers from another process."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from typing import Any

#: As a stand-in's first argument, this asks for `pull_back` of the arguments that follow.
PULL_BACK = "\0pull back"


def differentiably(stand_in: Callable[..., Any], args: Sequence[Any]) -> Any:
    """In the caller's worker: `stand_in(*args)`, as a step of autograd's graph."""
    import torch

    kept = [_leaf(each) if torch.is_tensor(each) else each for each in args]

    def forward(context: Any, *_: Any) -> Any:
        result = stand_in(*kept)
        outputs = list(filter(torch.is_tensor, _outputs(result)))
        context.mark_non_differentiable(*(each for each in outputs if not each.requires_grad))
        for each in outputs:
            each.requires_grad_(False)
        return result

    def backward(context: Any, *upstream: Any) -> Any:
        return tuple(stand_in(PULL_BACK, kept, upstream))

    methods = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    step: Any = type("StandIn", (torch.autograd.Function,), methods)
    return step.apply(*args)


def pull_back(code: Any, name: str, args: list[Any], upstream: Sequence[Any]) -> list[Any]:
    """In the helper's worker: the gradient for each argument, given those for the outputs."""
    import torch

    function = getattr(code, name)
    taken = args[: len(inspect.signature(function).parameters)]  # the caller's may have more
    copies = (each.clone() if torch.is_tensor(each) else each for each in taken)
    pairs = zip(_outputs(function(*copies)), upstream, strict=True)
    terms = [(out * weights).sum() for out, weights in pairs if getattr(out, "requires_grad", 0)]
    torch.stack(terms).sum().backward()
    return [getattr(each, "grad", None) for each in args]


def _leaf(tensor: Any) -> Any:
    return tensor.detach().clone().requires_grad_(tensor.requires_grad)


def _outputs(result: Any) -> tuple[Any, ...]:
    return result if type(result) is tuple else (result,)
