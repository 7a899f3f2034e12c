"""The objects that a worker keeps for the judge, and the judge's functions that it may call."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from grader.sandbox.protocol import Call
from grader.values.kind import Opaque
from grader.values.packing import Keep


class Kept:
    """Implements `packing.Keeper`."""

    ask: Callable[..., Any]  # calls a function in the judge by its name

    def __init__(self) -> None:
        self._objects: dict[int, list[Any]] = {}  # by the number of the call that gave them

    def begin(self, call: Call) -> None:
        for number in (*call.forget, call.number):
            self._objects.pop(number, None)

    def keeper(self, call: Call) -> Keep | None:
        def keep(value: Any) -> Opaque:
            objects = self._objects.setdefault(call.number, [])
            objects.append(value)
            return Opaque(type(value).__name__, (call.number, len(objects) - 1))

        return keep if call.number else None

    def held(self, call: Call, result: Any) -> Any:
        """The result, with a handle for each output that must stay here whatever it is."""
        keep = self.keeper(call) or (lambda value: Opaque(type(value).__name__))

        def hold(value: Any) -> Any:
            return None if value is None else keep(value)

        if call.action == "new" or call.held == (True,):
            return hold(result)
        if not (any(call.held) and isinstance(result, list | tuple)):
            return result
        places = {place for place, is_held in enumerate(call.held) if is_held}
        return tuple(hold(each) if i in places else each for i, each in enumerate(result))

    def find(self, opaque: Opaque) -> Any:
        """A call that is repeated on another program may name what that one never gave."""
        number, place = opaque.key or (0, 0)
        objects = self._objects.get(number, [])
        return objects[place] if 0 <= place < len(objects) else opaque

    def callback(self, name: str) -> Callable[..., Any]:
        def function(*args: Any, **kwargs: Any) -> Any:
            return self.ask(name, *args, **kwargs)

        return function
