"""The functions, methods and typed values that students write."""

from __future__ import annotations

from typing import Any

from msgspec import Struct

from grader.result import Kind
from grader.values.failure import Failure, Problem
from grader.values.forms import Form, describe


class Target(Struct, kw_only=True):
    """A function, a method (`Class.method`) or a typed value that the student writes."""

    name: str
    file: str
    kind: Kind
    returns: dict[str, Form]
    is_value: bool = False
    spare_outputs: int = 0
    uses: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    in_write_up: bool = False  # when absent, a write-up may hold it instead

    @property
    def root(self) -> str:
        """The top-level name: its own, or its class's."""
        return self.name.partition(".")[0]

    def outputs(self, value: Any) -> dict[str, Any]:
        """A call's result by the names of its outputs, which are still raw."""
        names = list(self.returns)
        if len(names) == 1:
            return {names[0]: value}
        if isinstance(value, list | tuple) and 0 <= len(value) - len(names) <= self.spare_outputs:
            return dict(zip(names, value, strict=False))
        wanted = f"{len(names)} values, `({', '.join(names)})`"
        message = f"It should return {wanted}, but its result is {describe(value)}."
        raise Failure(Problem(message, "result", value, is_misshapen=True))
