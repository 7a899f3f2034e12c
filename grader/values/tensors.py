"""PyTorch's tensors, with their dtype, `requires_grad` and `.grad`, but not their graph."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch

from grader.result import Shown
from grader.values import forms
from grader.values.arrays import Arrays, require_close
from grader.values.kind import (
    Change,
    Part,
    Tolerance,
    ValueKind,
    Write,
    doubt,
    mismatch,
    misshapen,
)

_IN_NUMPY = (torch.float16, torch.float32, torch.float64)


class Tensors(ValueKind):
    def parts(self, value: Any) -> Iterable[Any]:
        is_parameter = isinstance(value, torch.nn.Parameter)
        details = value.requires_grad, is_parameter, value.is_sparse, _gradient(value)
        return [self.as_array(value), str(value.dtype), *details]

    def cost(self, parts: list[Any]) -> int:
        """A change of dtype may widen each entry, and a sparse one gains its coordinates."""
        array, dtype, _, _, is_sparse, _ = parts
        is_converted = dtype != f"torch.{array.dtype}"
        return 1024 + int(array.size * (16 * is_converted + 8 * array.ndim * bool(is_sparse)))

    def whole(self, type_name: str, parts: list[Any]) -> Any:
        array, dtype, requires_grad, is_parameter, is_sparse, gradient = parts
        tensor = torch.from_numpy(array).to(_dtype_named(dtype))
        tensor = tensor.to_sparse() if is_sparse else tensor
        tensor = torch.nn.Parameter(tensor, False) if is_parameter else tensor
        tensor.requires_grad_(requires_grad)
        tensor.grad = gradient
        return tensor

    def compare(
        self, actual: Any, expected: Any, name: str, tolerance: Tolerance
    ) -> Iterable[Part]:
        """Shapes are exact, since PyTorch would broadcast a column against a flat vector."""
        right = self.as_array(expected)
        if not isinstance(actual, torch.Tensor):
            if expected.ndim or not isinstance(actual, int | float):
                complaint = f"should be a tensor, but is {forms.describe(actual)}"
                raise misshapen(name, actual, expected, complaint)
            actual = torch.tensor(forms.scalar(actual, name), dtype=torch.float64)
        elif actual.shape != expected.shape:
            shapes = f"should have shape {right.shape}, but has shape {tuple(actual.shape)}"
            raise misshapen(name, actual, expected, shapes)
        if expected.is_complex() or actual.is_complex() or forms.is_huge(right):
            return [(self.as_array(actual), right, name)]
        sizes = (each.element_size() for each in (actual, expected) if each.is_floating_point())
        precision = max(min(sizes, default=8), min(expected.element_size(), 4))
        require_close(self.as_array(actual).astype(float), right, name, tolerance, precision)
        if expected.requires_grad and not actual.requires_grad:
            raise doubt(name, actual, expected, "no gradient can flow back through it")
        if expected.ndim and _family(actual) != _family(expected):
            raise doubt(name, actual, expected, f"its dtype is {actual.dtype}")
        gradient = _gradient(expected)
        return [] if gradient is None else [(_gradient(actual), gradient, f"{name}.grad")]

    def show(self, name: str, value: Any, differing: Any) -> Shown:
        shown = Arrays().show(name, self.as_array(value), differing)
        shown.shape += f" {value.dtype}" + ", requires_grad" * value.requires_grad
        return shown

    def literal(self, value: Any, write: Write) -> str:
        array = self.as_array(value)
        if array.dtype == np.float32:  # in the fewest digits that give the same numbers
            array = array.astype(str).astype(float)
        start = f"tensor({write(array.tolist())}" if array.size else f"empty({array.shape}"
        code: str = f"torch.{start}, dtype={value.dtype})" + ".to_sparse()" * value.is_sparse
        if isinstance(value, torch.nn.Parameter):
            code = f"torch.nn.Parameter({code}, {value.requires_grad})"
        elif value.requires_grad:
            code += ".requires_grad_()"
        if (gradient := _gradient(value)) is not None:
            return f"with_grad({code}, {write(gradient)})"
        return code

    def as_array(self, value: Any) -> Any:
        tensor = value.detach()
        tensor = tensor if tensor.layout == torch.strided else tensor.to_dense()
        if tensor.is_floating_point() and tensor.dtype not in _IN_NUMPY:
            tensor = tensor.float()
        return tensor.numpy(force=True)

    def renumbered(self, value: Any, change: Change) -> Any:
        if (array := Arrays().renumbered(self.as_array(value), change)) is None:
            return None
        return self.whole("", [array, *list(self.parts(value))[1:]])


class TensorSettings(ValueKind):
    """A dtype or a device."""

    def parts(self, value: Any) -> Iterable[Any]:
        return [str(value)]

    def whole(self, type_name: str, parts: list[Any]) -> Any:
        (text,) = parts
        return _dtype_named(text) if type_name == "torch.dtype" else torch.device(text[:20])

    def compare(
        self, actual: Any, expected: Any, name: str, tolerance: Tolerance
    ) -> Iterable[Part]:
        if type(actual) is not type(expected) or actual != expected:
            raise mismatch(name, actual, expected)
        return ()

    def literal(self, value: Any, write: Write) -> str:
        return str(value) if isinstance(value, torch.dtype) else f"torch.device({str(value)!r})"


def _gradient(tensor: Any) -> Any:
    return tensor.grad if tensor.is_leaf or tensor.retains_grad else None


def _family(tensor: Any) -> tuple[bool, bool]:
    return tensor.is_floating_point(), tensor.dtype == torch.bool


def _dtype_named(text: str) -> Any:
    dtype = vars(torch)[text.removeprefix("torch.")]
    if not isinstance(dtype, torch.dtype) or "q" in text or "bits" in text:
        raise TypeError("not a dtype of numbers")
    return dtype
