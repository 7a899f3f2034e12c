"""A model that is fitted to some rows, and then asked about others."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from grader.errors import AssignmentError, GraderError
from grader.rubric.parts import BasicPart, Options
from grader.rubric.recipes import Recipe
from grader.rubric.targets import Target
from grader.values.compare import expect
from grader.values.failure import reject, require
from grader.values.forms import describe
from grader.values.kind import ATOL, RTOL

if TYPE_CHECKING:
    from typing_extensions import Unpack

CASES = 20


def estimator(
    part: BasicPart,
    target: str,
    recipe: Recipe,
    *,
    points: float,
    settings: Mapping[str, Any] | None = None,
    built_from: int = 0,
    refit: bool = True,
    row_by_row: bool = True,
    name: str = "fresh_rows",
    title: str = "",
    rtol: float = RTOL,
    atol: float = ATOL,
    **options: Unpack[Options],
) -> None:
    """A fitted model gives on fresh rows what the solution's does.

    The recipe gives `(*training, fresh_rows)`. The target is a class with `fit` and `predict` or
    `transform`, or a function that returns a fitted model. `"Class.predict_proba"` and
    `"function.transform"` name another method. A class is built from the case's first `built_from`
    arguments. `settings` are keywords for the class or the function.

    With `refit`, an earlier fit to other rows must leave no trace. With `row_by_row`, the result
    for a row must not depend on the other rows or on their order.

    Example:
        rows = arrays(X="n d", y="n", fresh="m d")
        part.estimator("Ridge", rows, settings={"alpha": 2}, points=5)
    """
    if not isinstance(settings, Mapping | None):
        raise AssignmentError("`settings` is a dict of keywords for the constructor")
    if type(built_from) is not int or built_from < 0:
        raise AssignmentError("`built_from` is the number of arguments that the constructor takes")
    declared, method = _model(part, target)
    is_class = "." in declared.name
    label = "predictions" if method == "predict" else f"{method}(fresh rows)"

    def body(code: Any, *args: Any) -> dict[str, Any]:
        if len(args) < built_from + 2:
            raise GraderError("an estimator's recipe should give training data, then fresh rows")
        start, (*training, fresh) = args[:built_from], args[built_from:]

        def fitted(*histories: Sequence[Any]) -> Callable[[Any], Any]:
            make = getattr(code, declared.root)
            model: Any = make(*start, **settings or {}) if is_class else None
            for data in histories:
                if is_class:
                    model.fit(*data)
                else:
                    model = make(*start, *data, **settings or {})
            require(hasattr(model, method), f"It should return a model that has `{method}`.")
            return lambda rows: _one_for_each(getattr(model, method)(rows), _size(rows), label)

        def expect_same(actual: Any, expected: Any, message: str) -> None:
            expect(_cells(actual), _cells(expected), message, name=label, rtol=rtol, atol=atol)

        predict = fitted(training)
        results, size = predict(fresh), _size(fresh)
        if row_by_row:
            for rows, message in (
                (np.roll(np.arange(size)[::-1], 1), "the same rows come in another order"),
                (np.arange(size)[-1:], "the last row comes alone"),
            ):
                changed = predict(_rows(fresh, rows))
                expect_same(changed, _rows(results, rows), f"The result changes when {message}.")
        if refit:
            again = fitted(_reweighted(training), training)(fresh)
            expect_same(again, results, "The result depends on an earlier fit to other rows.")
        return {label: results}

    options.setdefault("cases", CASES)
    title = title or f"After fitting, `{method}` is right on fresh rows"
    part.compares(
        declared.name,
        recipe,
        points=points,
        name=name,
        title=title,
        rtol=rtol,
        atol=atol,
        **options,
    )(body)


def _model(part: BasicPart, name: str) -> tuple[Target, str]:
    """The declared target, and the method that is asked about the fresh rows."""
    find = part._assignment.target
    if not isinstance(name, str):
        find(name)  # which complains
    owner, _, method = name.partition(".")
    for each in [method] if method else ["predict", "transform"]:
        with suppress(AssignmentError):
            declared = find(f"{owner}.{each}")
            break
    else:
        with suppress(AssignmentError):
            if not find(owner).is_value:
                return find(owner), method or "predict"
        wanted = f"`{method}`" if method else "`predict` or `transform`"
        raise AssignmentError(
            f"the solution has no function {owner}, nor such a class with {wanted}"
        )
    find(f"{owner}.fit")
    return declared, each


def _size(table: Any) -> int:
    """The number of its rows, which is 0 for a setting."""
    if isinstance(table, list):
        return len(table)
    return int((*getattr(table, "shape", ()), 0)[0])


def _rows(table: Any, places: Any) -> Any:
    if isinstance(table, list):
        return [table[place] for place in places]
    return table.iloc[places] if hasattr(table, "iloc") else table[places]


def _reweighted(training: Sequence[Any]) -> list[Any]:
    """Other data that can be fitted just as well: every row, and the first half twice."""
    size = _size(training[0])
    places = np.concatenate([np.arange(size), np.arange(size // 2)])
    tables = (_rows(each, places) if 0 < size == _size(each) else each for each in training)
    return [each.reset_index(drop=True) if hasattr(each, "iloc") else each for each in tables]


def _cells(table: Any) -> Any:
    return table.to_numpy().tolist() if hasattr(table, "columns") else table


def _one_for_each(result: Any, rows: int, name: str) -> Any:
    """A DataFrame keeps its labels. Anything else is an array, which is flat if it can be."""
    if hasattr(result, "columns") and _size(result) == rows:
        return result
    array = None
    with suppress(ValueError, TypeError):  # it is ragged
        if isinstance(result, list | tuple | int | float | str) or hasattr(result, "shape"):
            dense = result.toarray() if hasattr(result, "toarray") else result
            array = np.asarray(dense.detach() if hasattr(dense, "detach") else dense)
            array = np.array(array.tolist()) if array.dtype == object else array
    if array is not None and array.size == rows == max(array.shape, default=1):
        return array.ravel()
    if array is not None and rows == 1 and array.ndim == 1:  # it has been squeezed
        return array[None]
    if array is None or _size(array) != rows:
        reject(
            name, result, f"should have an entry for each of {rows} rows, but is {describe(result)}"
        )
    return array
