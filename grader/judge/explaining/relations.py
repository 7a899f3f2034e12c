"""Diagnoses that need no authoring: simple relations between wrong and right output."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from itertools import combinations, permutations
from typing import Any, NamedTuple

import numpy as np

from grader.judge.explaining.trials import Trial
from grader.judge.marking.facts import Diagnosis
from grader.rubric.recipes import Case
from grader.rubric.targets import Target
from grader.values.compare import difference, digest
from grader.values.failure import Failure
from grader.values.forms import Array
from grader.values.kinds import as_array, listed_as

ENOUGH_VALUES = 4  # fewer different numbers than this fit some relation by chance
CHANCE = 1e-4  # how unlikely a pattern of passed cases must be before it is named

NAMED_FACTORS = {
    2.0: "twice",
    0.5: "half",
    math.log(2): "ln 2 (0.693) times",
    1 / math.log(2): "1 / ln 2 (1.443) times",
}


class Pair(NamedTuple):
    actual: Array
    expected: Array
    case: Case


def find(trial: Trial, target: Target) -> Diagnosis | None:
    """The first relation between the outputs that holds in every case."""
    return (_by_order(trial, target) or _by_values(trial)) if trial.expected else None


def _by_order(trial: Trial, target: Target) -> Diagnosis | None:
    names = list(target.returns)
    if trial.check.body is not None or not 2 <= len(names) <= 4:
        return None
    raw = [outcome.steps[0].reply.value for outcome in trial.table.outcomes]
    if not all(isinstance(value, list | tuple) and len(value) == len(names) for value in raw):
        return None

    def fits(value: Any, expected: Any, order: tuple[int, ...]) -> bool:
        try:
            pairs = zip(names, order, strict=True)
            outputs = {n: target.returns[n](value[i], n) for n, i in pairs if n in expected}
        except Failure:
            return False
        return difference(outputs, expected, trial.check.tolerance) is None

    pairs = list(zip(raw, trial.expected.outcomes, strict=True))
    for order in permutations(range(len(names))):
        if all(fits(value, right.value, order) for value, right in pairs):
            text = f"The values are returned in another order. Return `({', '.join(names)})`."
            return Diagnosis("returned-in-another-order", text)
    return None


def _by_values(trial: Trial) -> Diagnosis | None:
    name = next(problem.name for problem in trial.problems if problem)
    pairs = _pairs(trial, name)
    if not pairs or any(problem and problem.name != name for problem in trial.problems):
        return None
    is_rich = len({number for pair in pairs for number in pair.expected.flat[:8]}) >= ENOUGH_VALUES
    within = trial.check.tolerance.within

    def holds(transform: Callable[[Pair], Any]) -> bool:
        """Undoing the relation gives the expected value, in every case."""
        return all(
            np.shape(undone := transform(pair)) == pair.expected.shape
            and within(undone, pair.expected).all()
            for pair in pairs
        )

    if sum(pair.expected.size for pair in pairs) < 2 * ENOUGH_VALUES:
        return None
    if holds(lambda pair: pair.actual):  # the numbers are right, and their form is not
        return None
    if holds(lambda pair: pair.actual.T):
        return Diagnosis("transposed", f"Your `{name}` is the transpose of the expected one.")
    if any(pair.actual.shape != pair.expected.shape for pair in pairs):
        return None
    if holds(lambda pair: 1 - pair.actual):
        text = f"Your `{name}` is 1 minus the expected value, as if the two outcomes were swapped."
        return Diagnosis("one-minus", text)
    if not is_rich:
        return None
    for relation, undo in _candidates(name, pairs):
        if holds(undo):
            return relation
    return None


def _candidates(name: str, pairs: list[Pair]) -> Iterator[tuple[Diagnosis, Callable[[Pair], Any]]]:
    """Each relation, with the way to undo it. Its constant is read from the largest entry."""
    yours = f"Your `{name}`"
    yield Diagnosis("negated", f"{yours} has the wrong sign throughout."), lambda p: -p.actual

    largest = max(pairs, key=lambda pair: np.abs(pair.expected).max())
    index = np.abs(largest.expected).argmax()
    actual, expected = float(largest.actual.flat[index]), float(largest.expected.flat[index])
    for factor, words in NAMED_FACTORS.items():
        ask = " Which base does your logarithm have?" if "ln" in words else ""
        yield Diagnosis("factor", f"{yours} is {words} the expected value.{ask}"), _unscale(factor)
    for size, value in largest.case.parameters.items():
        for power, words in ((1, "times"), (-1, "divided by")):
            if type(value) is int and all(pair.case.parameters[size] for pair in pairs):
                text = f"{yours} is the expected value {words} {size}. Is it a sum, or a mean?"
                yield Diagnosis("factor-of-size", text), _unscale_by(size, power)
    if actual and expected:
        text = f"{yours} is always {actual / expected:.4g} times the expected value."
        yield Diagnosis("factor", text), _unscale(actual / expected)
    offset = actual - expected
    side = "above" if offset > 0 else "below"
    text = f"{yours} is always {abs(offset):.4g} {side} the expected value."
    yield Diagnosis("offset", text), lambda pair: pair.actual - offset

    if all(pair.expected.size > 1 for pair in pairs):
        for place, words in ((0, "first"), (-1, "last")):
            text = f"{yours} is right except in its {words} entry."
            yield Diagnosis(f"{words}-entry", text), _mend(place)
        text = f"{yours} has the right numbers in another order."
        yield Diagnosis("reordered", text), _reorder


def _unscale(factor: float) -> Callable[[Pair], Array]:
    return lambda pair: pair.actual / factor


def _unscale_by(size: str, power: int) -> Callable[[Pair], Array]:
    return lambda pair: pair.actual / float(pair.case.parameters[size]) ** power


def _mend(place: int) -> Callable[[Pair], Array]:
    def mended(pair: Pair) -> Array:
        values = pair.actual.copy()
        values.flat[place] = pair.expected.flat[place]
        return values

    return mended


def _reorder(pair: Pair) -> Array:
    ranks = pair.expected.argsort(axis=None).argsort()
    return np.sort(pair.actual, axis=None)[ranks].reshape(pair.expected.shape)


def _pairs(trial: Trial, name: str) -> list[Pair] | None:
    """The named output in every case, if it is always numeric."""
    pairs = []
    for case, ours, right in zip(
        trial.table.cases, trial.table.outcomes, trial.expected.outcomes, strict=True
    ):
        both: list[Any] = [
            v.get(name) if isinstance(v, dict) else v for v in (ours.value, right.value)
        ]
        if _labels(both[0]) != _labels(both[1]):
            return None
        both = [v if isinstance(v, float | int) else as_array(v) for v in both]
        if not all(v is not None and np.size(v) for v in both):
            return None
        actual, expected = (np.atleast_1d(np.squeeze(v)) for v in both)
        if {actual.dtype.kind, expected.dtype.kind} - set("biuf") or not np.isfinite(actual).all():
            return None
        pairs.append(Pair(actual.astype(float), expected.astype(float), case))
    return pairs


def _labels(value: Any) -> list[bytes]:
    """Numbers under other labels have no relation that a student could use."""
    is_table = listed_as(type(value)) in ("pandas.DataFrame", "pandas.Series")
    return [digest(axis.tolist()) for axis in value.axes] if is_table else []


def find_condition(trial: Trial) -> Diagnosis | None:
    """Right for some sizes or constants and not for others."""
    passed = [problem is None for problem in trial.problems]
    if sum(passed) < 2 or math.comb(len(passed), sum(passed)) * CHANCE <= 1:
        return None
    for words, test in _conditions(trial):
        if [test(case.parameters) for case in trial.table.cases] == passed:
            return Diagnosis("some-sizes", f"This is right only when {words}.")
    return None


def has_values(fixed: Mapping[str, Any]) -> Callable[[dict[str, Any]], bool]:
    return lambda parameters: all(parameters[name] == value for name, value in fixed.items())


def _conditions(trial: Trial) -> Iterator[tuple[str, Callable[[dict[str, Any]], bool]]]:
    good = [
        case.parameters
        for case, bad in zip(trial.table.cases, trial.problems, strict=True)
        if not bad
    ]
    if not good:
        return
    sizes = [name for name, value in good[0].items() if type(value) is int]
    for name, value in good[0].items():
        yield f"{name} = {value}", has_values({name: value})
    for a, b in combinations(sizes, 2):
        for words, low, high in (("=", 0, 0), (">", 1, math.inf), ("<", -math.inf, -1)):
            yield f"{a} {words} {b}", _between(a, b, low, high)
    for name in sizes:
        least, most = min(p[name] for p in good), max(p[name] for p in good)
        yield f"{name} is at most {most}", _between(name, None, -math.inf, most)
        yield f"{name} is at least {least}", _between(name, None, least, math.inf)


def _between(a: str, b: str | None, low: float, high: float) -> Callable[[dict[str, Any]], bool]:
    return lambda parameters: low <= parameters[a] - (parameters[b] if b else 0) <= high
