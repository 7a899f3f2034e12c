"""Staff code that runs beside the student's, in the worker."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import update_wrapper, wraps
from types import CodeType, FunctionType
from typing import Any

from grader.errors import AssignmentError
from grader.rubric.targets import Returns, Target
from grader.values.forms import anything
from grader.values.shipping import Shipped


class Driver(Shipped):
    #: Gives a snippet's lines in place of the driver's source. It takes a function that imports a
    #: name of the program's, and the arguments as they are written.
    retell: Callable[[Callable[[str], str], list[str]], list[str]] | None = None

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.name: str = getattr(function, "func", function).__name__  # it may be a `partial`
        update_wrapper(self, function)

    def __call__(self, code: Any, /, *args: Any, **kwargs: Any) -> Any:
        if not hasattr(type(code), "_drive"):
            raise AssignmentError(f"the driver {self.name} takes the check's `student` first")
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


def formed(body: Callable[..., Any], returns: Returns) -> Callable[..., dict[str, Any]]:
    """A driver meets the program's results raw, so a check's forms apply to its own."""
    target = Target(name=body.__name__, file="", kind="code", returns={"result": anything})
    target.returns = target.overridden(returns)

    @wraps(body)
    def observe(code: Any, *case: Any) -> dict[str, Any]:
        outputs = target.outputs(body(code, *case))
        return {name: target.returns[name](value, name) for name, value in outputs.items()}

    return observe


def names_used(values: Iterable[Any]) -> set[str]:
    """The names that a driver may look up: those in its code, its helpers' and its arguments.

    They are read here, since the worker's own account could be forged.
    """
    names: set[str] = set()
    waiting, seen = list(values), set()
    for value in waiting:  # grows as it goes
        if isinstance(value, str):
            names.add(value)
        elif isinstance(value, tuple):
            waiting += value
        elif isinstance(value, Driver):
            waiting.append(value.function)
        elif isinstance(value, CodeType):
            names.update(value.co_names)
            waiting += value.co_consts
        elif isinstance(value, FunctionType) and value not in seen:
            seen.add(value)
            found = map(value.__globals__.get, value.__code__.co_names)
            own = [f for f in found if getattr(f, "__module__", None) == value.__module__]
            waiting += [value.__code__, *own]
    return names
