"""A random result, by a test of its distribution. docs/measures.md proves its false-alarm rate."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from grader.errors import AssignmentError, GraderError
from grader.rubric.parts import BasicPart, require_amounts
from grader.rubric.ranks import excess, landmarks
from grader.rubric.recipes import LARGE, Recipe, no_input
from grader.rubric.summaries import stacked, statistics
from grader.values.failure import Failure, Problem, require
from grader.values.forms import Array

FALSE_ALARM = 1e-7  # at most, for right code on a whole check
FEWEST_DRAWS = 100
REPEATS = 20  # seeds that are given a second time
PATIENCE = 4  # times the assignment's limit, which is meant for a hundred calls

Sampler = Callable[..., Any]


class _Expected(NamedTuple):
    """What a case keeps of the right distribution's draws. A kit has it as a plain tuple."""

    shapes: dict[str, tuple[int, ...]]
    landmarks: Array
    slack: Array


def distribution(
    part: BasicPart,
    target: str,
    recipe: Recipe = no_input,
    *,
    points: float,
    follows: Sampler | Sequence[Sampler] = (),
    draw: Callable[..., Any] | None = None,
    output: str | None = None,
    seeded: bool = False,
    any_order: bool = False,
    draws: int = 1000,
    cases: int = 5,
    rtol: float = 1e-5,
    atol: float = 1e-8,
    title: str = "",
    seconds: float | None = None,
    public: bool = True,
) -> None:
    """Over many calls, the random result is distributed as the solution's is.

    Right code fails with a chance below 1e-7, however it draws its numbers.

    `follows(rng, *case)` states the distribution in place of the solution, by drawing one result;
    of a list of these, any will do. `draw(code, *case)` gets one result where a plain call does
    not, as from a method. With `seeded`, each call gets a new seed as its last argument, which
    must decide the result. With `any_order`, the order of a result's rows is free.

    Example:
        part.distribution("dropout", activations, points=3)
        part.distribution("split", tables, seeded=True, any_order=True, points=2)
        part.distribution("init", sizes, follows=lambda rng, n: rng.normal(0, 0.1, n), points=1)
    """
    declared = part._assignment.target(target)
    samplers = list(follows) if isinstance(follows, Sequence) else [follows]
    names = list(declared.returns)
    require_amounts(draws=draws, cases=cases, rtol=rtol, atol=atol)
    if not isinstance(recipe, Recipe):
        raise AssignmentError(f"{recipe!r} is not a recipe: decorate it with `@recipe(...)`")
    if declared.is_value or ("." in target and draw is None):
        raise AssignmentError(f"{target} is no plain function: say how to call it, with `draw=`")
    if not all(map(callable, samplers)):
        raise AssignmentError("`follows` takes a function `(rng, *case)` that draws one result")
    if output is not None and (output not in names or draw):
        raise AssignmentError(f"`output` should be one of {names}, and cannot go with `draw`")
    if not (isinstance(draws, int) and draws >= FEWEST_DRAWS):
        raise AssignmentError(f"`draws` should be a whole number, {FEWEST_DRAWS} or more")
    if not (recipe.is_random or recipe.choices):  # one large sample shows more than several small
        draws, cases = draws * cases, 1

    def results_of(code: Any, args: tuple[Any, ...], seed: int, count: int) -> list[Any]:
        seeds = np.random.RandomState(seed).randint(2**31 - 1, size=count).tolist()
        calls = [(*args, each) if seeded else args for each in seeds]
        if draw:
            return [_by_name(draw(code, *call), names) for call in calls]
        return [_by_name(each, names) for each in getattr(code, target).each(calls)]

    def stated(sampler: Sampler, args: tuple[Any, ...], seed: int, count: int) -> list[Any]:
        rng = np.random.default_rng(seed)
        return [_by_name(sampler(rng, *args), [output] if output else names) for _ in range(count)]

    def chosen(result: dict[str, Any]) -> dict[str, Any]:
        return {output: result[output]} if output in result else result

    def expected_of(sample: Callable[[int], list[Any]], seed: int) -> tuple[Any, ...]:
        try:
            if sum(each.size for each in stacked([chosen(sample(1)[0])], "").values()) > LARGE:
                raise GraderError(f"a random result should have at most {LARGE} numbers")
            outputs = stacked(list(map(chosen, sample(draws))), "")
        except Failure as failure:
            raise GraderError(f"in the expected draws, {failure}") from None
        return tuple(_summarised(outputs, seed, any_order, rtol, atol))

    def build(rng: np.random.Generator, reference: Any = None, **parameters: Any) -> Any:
        supplied = {"rng": rng} if recipe.is_random else {}
        supplied |= {"reference": reference} if recipe.needs_reference else {}
        args = recipe.build(**parameters, **supplied)
        args = args if isinstance(args, tuple) else (args,)
        seed = int(rng.integers(2**30))
        samples = [partial(stated, each, args, seed) for each in samplers]
        samples = samples or [partial(results_of, reference, args, seed + 1)]
        return args, seed, [expected_of(sample, seed) for sample in samples]

    def body(student: Any, args: tuple[Any, ...], seed: int, allowed: list[Any]) -> None:
        results = list(map(chosen, results_of(student, args, seed + 2, draws)))
        outputs, rate = stacked(results, ""), FALSE_ALARM / cases
        if seeded:
            again = stacked(list(map(chosen, results_of(student, args, seed + 2, REPEATS))), "")
            require(
                all(np.array_equal(again.get(n, ()), a[:REPEATS]) for n, a in outputs.items()),
                "The same seed should give the same result, but it gave two different ones.",
            )
        faults = [_fault(outputs, _Expected(*each), seed, any_order, rate) for each in allowed]
        if all(faults):
            name, first = next(iter(results[0].items()))
            raise Failure(Problem(faults[0], f"first {name}", first))

    needed = ["rng", *recipe.choices, *["reference"] * (recipe.needs_reference or not samplers)]
    keywords = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in needed]
    vars(build)["__signature__"] = inspect.Signature(keywords)
    build.__name__ = f"draws on {recipe.name}"
    checks = part._assignment.checks
    name = f"distribution_of_{output}" if output else "distribution"
    is_taken = any(check.id == f"{part._question.id}.{target}.{name}" for check in checks)
    body.__name__ = f"{name}_on_{recipe.name}" if is_taken else name
    body.__doc__ = title or f"The distribution of `{output or target}`"
    limit = PATIENCE * part._assignment.seconds if seconds is None else seconds
    with_draws = Recipe(build, recipe.choices, recipe.handout)
    part.holds(target, with_draws, points=points, cases=cases, seconds=limit, public=public)(body)
    checks[-1].shows_attempt = True


def _by_name(result: Any, names: list[str]) -> dict[str, Any]:
    if len(names) > 1 and isinstance(result, tuple) and len(result) == len(names):
        return dict(zip(names, result, strict=True))
    return {names[0] if len(names) == 1 else "result": result}


def _summarised(
    outputs: Mapping[str, Array], seed: int, any_order: bool, rtol: float, atol: float
) -> _Expected:
    slack = {}
    for name, array in outputs.items():
        slack[name] = atol + rtol * np.abs(array).max(initial=0)
        if not (array % 1).any():  # however large, whole numbers are told apart
            slack[name] = min(slack[name], 0.25)
    if not (found := list(statistics(outputs, seed, any_order))):
        raise GraderError("the expected draws are empty")
    return _Expected(
        {name: array.shape[1:] for name, array in outputs.items()},
        landmarks(np.column_stack([each.values for each in found])),
        np.array([max(map(slack.__getitem__, each.outputs)) for each in found]),
    )


def _fault(
    outputs: Mapping[str, Array], expected: _Expected, seed: int, any_order: bool, rate: float
) -> str:
    if outputs.keys() != expected.shapes.keys():
        return f"The result should consist of {', '.join(f'`{n}`' for n in expected.shapes)}."
    for name, shape in expected.shapes.items():
        if outputs[name].shape[1:] != shape:
            return f"`{name}` should have shape {shape}, but has shape {outputs[name].shape[1:]}."
    found = list(statistics(outputs, seed, any_order))
    sample = np.column_stack([each.values for each in found])
    if not (worst := excess(sample, expected.landmarks, expected.slack, rate)):
        return ""
    if all((array == array[0]).all() for array in outputs.values()):
        return f"All {len(sample)} draws gave one and the same result, which is not as expected."
    due = f"at most about {worst.expected_share:.1%}" if worst.expected_share else "hardly any"
    return (
        f"The distribution is not right: {found[worst.statistic].label} is {worst.side} "
        f"{worst.value:.5g} in {worst.share:.1%} of {len(sample)} draws, and should be in {due}."
    )
