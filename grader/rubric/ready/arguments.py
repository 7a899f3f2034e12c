"""How a ready-made check finds the arguments and the outputs that its author names."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from grader.errors import AssignmentError
from grader.rubric.parts import BasicPart, Options
from grader.rubric.recipes import Recipe
from grader.rubric.shapes import ShapeRecipe
from grader.rubric.targets import Target

#: One argument or output or several, each by its name or by its place, counted from 0.
Names = str | int | Sequence[str | int]


def plain_function(part: BasicPart, name: str, options: Options) -> Target:
    target = part._declared(name, options)
    if "." in name or target.is_value:
        raise AssignmentError(f"{name} is not a top-level function: check it with `holds`")
    return target


def argument_places(part: BasicPart, function: str, recipe: Recipe, names: Names) -> list[int]:
    """A name is one of the solution's parameters, or else a keyword of `arrays`."""
    part._require_order(function, recipe)
    parameters = part._assignment.parameters(function)
    keywords = list(recipe.shapes) if isinstance(recipe, ShapeRecipe) else []
    found = []
    for name in listed(names):
        known = keywords if name in keywords and name not in parameters else parameters
        found.append(_place(name, known, f"{function} has no parameter"))
        if keywords and found[-1] >= len(keywords):
            raise AssignmentError(f"the recipe does not give the argument {name!r}")
    return found


def output_places(target: Target, names: Names) -> list[int]:
    outputs = list(target.returns)
    places = [_place(name, outputs, f"{target.name} has no output") for name in listed(names)]
    if places and max(places) >= len(outputs):
        raise AssignmentError(f"{target.name} has no output {max(places)}: say what it `returns=`")
    return places


def outputs_of(target: Target, value: Any) -> Sequence[Any]:
    """What a call gave, with one entry for each output."""
    return value if len(target.returns) > 1 else [value]


def listed(names: Names) -> list[str | int]:
    return list(names) if isinstance(names, list | tuple | range) else [names]  # type: ignore[list-item]


def _place(name: str | int, known: Sequence[str], complaint: str) -> int:
    if type(name) is int and name >= 0:
        return name
    if name not in known:
        raise AssignmentError(f"{complaint} {name!r}. It has: {', '.join(known) or 'none'}")
    return known.index(name)
