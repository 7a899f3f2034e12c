"""Staff code that runs beside the student's, in the worker."""

from __future__ import annotations

from collections.abc import Callable
from functools import update_wrapper
from typing import Any

from grader.errors import AssignmentError
from grader.values.shipping import Shipped


class Driver(Shipped):
    is_driver = True

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        update_wrapper(self, function)

    def __call__(self, code: Any, /, *args: Any, **kwargs: Any) -> Any:
        if not hasattr(type(code), "_drive"):
            name = self.function.__name__
            raise AssignmentError(f"the driver {name} takes the check's `student` first")
        return code._drive(self, args, kwargs)


def driver(function: Callable[..., Any]) -> Driver:
    """Run `function(code, ...)` in the worker, where `code` holds the program's real objects.

    It returns values, and the judge compares them with what it returns on the solution.

    Example:
        @part.compares("train_step", batches, points=3)
        @driver
        def one_step(code, x, y):
            model = code.Net()
            code.train_step(model, torch.optim.SGD(model.parameters(), 0.1), x, y)
            return model(x)
    """
    return Driver(function)
