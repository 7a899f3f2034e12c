"""The functions, methods and typed values that students write."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct

from grader.errors import AssignmentError
from grader.result import Kind
from grader.values import forms
from grader.values.failure import Failure, Problem
from grader.values.forms import Form, describe

#: An author's word on a function's outputs: their forms, their names, or both.
Returns = Form | str | Sequence[Form | str] | Mapping[str, Form]


class Declaration(Struct):
    """A target as plain data, which is read from the solution and which a kit carries."""

    name: str
    file: str
    returns: dict[str, str]  # each form by its name in `grader.values.forms`
    is_value: bool = False
    parameters: tuple[str, ...] = ()
    draws: bool = False
    uses: tuple[str, ...] = ()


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

    def declaration(self, parameters: tuple[str, ...]) -> Declaration:
        """A form that the rubric defines has no name here, so the rubric must give it again."""
        stock = {id(form): name for name, form in vars(forms).items()}
        returns = {name: stock.get(id(form), "anything") for name, form in self.returns.items()}
        draws = self.kind == "figure"
        return Declaration(
            self.name, self.file, returns, self.is_value, parameters, draws, self.uses
        )

    def overridden(self, returns: Returns) -> dict[str, Form]:
        """Its outputs, with the names or the forms that an author gives in place of their own."""
        if isinstance(returns, Mapping):
            pairs = list(returns.items())
        else:
            entries = returns if isinstance(returns, list | tuple) else [returns]
            own = list(self.returns.items())
            if len(entries) != len(own):
                several = [f"output_{n + 1}" for n in range(len(entries))]
                own = [(name, forms.anything) for name in (several if several[1:] else ["result"])]
            pairs = [
                (entry, form) if isinstance(entry, str) else (name, entry)  # type: ignore[misc]
                for entry, (name, form) in zip(entries, own, strict=False)
            ]
        if not pairs or len(dict(pairs)) < len(pairs) or (self.is_value and len(pairs) > 1):
            raise AssignmentError(f"`returns` should have one entry for each output of {self.name}")
        require_forms(dict(pairs))
        return dict(pairs)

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


def require_forms(returns: Mapping[str, Form]) -> None:
    for output, form in returns.items():
        if not callable(form) or form in (float, int, bool, str, list, dict):
            raise AssignmentError(f"the form of {output} should be `scalar`, `vector`, ...")
