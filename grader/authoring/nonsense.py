"""Turns the solution's functions into nonsense that varies. The audit hands this file in with it.

Each result keeps its shape, and its numbers have nothing to do with the data.
"""

from __future__ import annotations

import math
import sys
import traceback
from collections.abc import Callable
from functools import partial, wraps
from typing import Any

import numpy as np


def _garbling(draw: Callable[[int, int], Any], function: Callable[..., Any]) -> Callable[..., Any]:
    def garble(value: Any, size: int) -> Any:
        if isinstance(value, list | tuple | set):
            return [garble(entry, size + place) for place, entry in enumerate(value)]
        if isinstance(value, dict):
            return {key: garble(entry, size) for key, entry in value.items()}
        if isinstance(value, str):
            return f"{draw(1, size)[0]:.3f}"
        if hasattr(value, "new_tensor"):
            return value.new_tensor(garble(value.detach().numpy(), size))
        if hasattr(value, "iloc") and value.ndim == 1:
            array = value.to_numpy()
            entries = garble(array.tolist() if array.dtype == object else array, size)
            return type(value)(entries, value.index, name=value.name)
        if hasattr(value, "iloc"):
            return value.apply(garble, size=size)
        if not isinstance(value, np.ndarray | np.generic | int | float):
            return value
        array = np.asarray(value)
        if array.dtype.kind not in "biuf":
            return value
        numbers = draw(array.size, size).reshape(array.shape)
        return (numbers if array.dtype.kind == "f" else numbers.round()).astype(array.dtype)[()]

    @wraps(function)
    def garbled(*args: Any, **kwargs: Any) -> Any:
        value = function(*args, **kwargs)
        callers = (frame.f_code for frame, _ in traceback.walk_stack(sys._getframe(1)))
        if sys._getframe().f_code in callers:  # inner calls stay right, so that loops still end
            return value
        return garble(value, sum(math.prod(arg.shape) for arg in args if _is_table(arg)))

    return garbled


def _is_table(value: Any) -> bool:
    return isinstance(value, np.ndarray) or hasattr(value, "iloc") or hasattr(value, "new_tensor")


by_size = partial(_garbling, lambda count, size: np.sin(size + np.arange(count)) ** 2)
at_random = partial(_garbling, lambda count, size: np.random.random(count))
