"""A table of fixed examples."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, cycle
from typing import TYPE_CHECKING, Any

from grader.errors import AssignmentError
from grader.rubric.parts import BasicPart, Options, require_amounts
from grader.rubric.ready.arguments import outputs_of, plain_function
from grader.rubric.recipes import Case, Recipe
from grader.rubric.targets import Target
from grader.values.compare import expect
from grader.values.failure import Failure
from grader.values.forms import integers_of
from grader.values.kind import ATOL, RTOL

if TYPE_CHECKING:
    from typing_extensions import Unpack


class RowNumbers(Recipe):
    """Each row of a table is a case of its own, so a failure shows that row alone."""

    def __init__(self, count: int) -> None:
        def table(rng: object, row: int) -> int:
            return row

        super().__init__(table, {"row": range(count)}, {})

    def cases(self, seed: str, reference: Callable[[], Any]) -> Iterator[Case]:
        """The first comes twice, since a first case that the solution fails is left out."""
        return (Case({"row": row}, (row,), row) for row in chain([0], cycle(self.choices["row"])))


def examples(
    part: BasicPart,
    target: str,
    table: Sequence[tuple[Any, Any]] | Mapping[Any, Any],
    *,
    points: float,
    name: str = "examples",
    title: str = "It gives the right result for each example",
    rtol: float = RTOL,
    atol: float = ATOL,
    **options: Unpack[Options],
) -> None:
    """The function gives the expected value in each row `(arguments, expected)` of the table.

    The arguments are a tuple, or else the only one. A dict will do for a table. Students can read
    it unless `public=False`, so let `matches` carry most of the points.

    Example:
        part.examples("clip", [((5, 0, 3), 3), ((-1, 0, 3), 0), ((2, 0, 3), 2)], points=1)
    """
    declared = plain_function(part, target, options)
    require_amounts(rtol=rtol, atol=atol)
    rows = list(table.items()) if isinstance(table, Mapping) else table
    if not (isinstance(rows, list | tuple) and rows):
        raise AssignmentError("the table should be a list of rows `(arguments, expected)`")
    for number, row in enumerate(rows, 1):
        if not (isinstance(row, list | tuple) and len(row) == 2):
            raise AssignmentError(f"row {number} of the table should be `(arguments, expected)`")
        try:
            _expected(declared, row[1])
        except Failure as failure:
            raise AssignmentError(f"row {number} of the table does not fit: {failure}") from None

    def agrees(student: Any, row: int) -> None:
        args, result = rows[row]
        value = getattr(student, target)(*(args if isinstance(args, tuple) else [args]))
        pairs = zip(outputs_of(declared, value), _expected(declared, result), strict=True)
        for label, (actual, expected) in zip(declared.returns, pairs, strict=True):
            expect(actual, expected, name=label, rtol=rtol, atol=atol)

    options["cases"] = len(rows) + 1
    part.holds(target, RowNumbers(len(rows)), points=points, name=name, title=title, **options)(
        agrees
    )


def _expected(target: Target, result: Any) -> list[Any]:
    """Each output in its form, as the student's will be. Integers stay exact."""
    outputs = []
    for name, raw in target.outputs(result).items():
        formed = target.returns[name](raw, name)
        integers = integers_of(raw, formed)
        outputs.append(formed if integers is None else integers)
    return outputs
