"""Finding the smallest input on which a check fails. It never changes a mark."""

from __future__ import annotations

import random
import tempfile
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from grader.judge.key import LiveKey
from grader.judge.observe import Outcome, problems
from grader.judge.session import OutOfTime, Setting
from grader.judge.trials import Trial, Trials
from grader.rubric.failure import Problem
from grader.rubric.recipes import Case

MOST_CALLS = 60
SEEDS = 12
SLOW_CASE = 0.02  # seconds; a search with slower cases is not worth the wait

Example = tuple[Case, Outcome, Problem]
Draw = tuple[tuple[int, ...], int]


def smallest_failure(trials: Trials, trial: Trial, *, search: bool) -> Example:
    failures = [
        (case, outcome, problem)
        for case, outcome, problem in zip(trial.cases, trial.outcomes, trial.problems, strict=True)
        if problem
    ]
    if "crashed" in trial.fault_kinds:  # the limit may be noticed some cases after it is passed
        return next(f for f in failures if f[2].fault and f[2].fault.kind == "crashed")
    if trial.problems[0] or trial.was_cut_short:  # a recipe's first case is its simplest already
        return failures[0]
    smallest = min(failures, key=_size)
    if not search or trials.live is None or trial.seconds > SLOW_CASE * len(trial.cases):
        return smallest
    found = _search(trials, trials.live, trial)
    return found if found and _size(found) <= _size(smallest) else smallest


def _size(example: Example) -> int:
    return sum(arg.size for arg in example[0].args if isinstance(arg, np.ndarray))


def _search(trials: Trials, key: LiveKey, trial: Trial) -> Example | None:
    """Among round numbers, by the places of the recipe's parameters and a seed."""
    check, recipe = trial.check, trial.check.recipe
    tried: dict[Draw, Example | None] = {}

    def attempt(draw: Draw) -> Example | None:
        if draw not in tried and len(tried) < MOST_CALLS:
            places, seed = draw
            chosen = zip(recipe.choices.items(), places, strict=True)
            case = recipe.round_case({n: values[i] for (n, values), i in chosen}, seed, key.code)
            is_comparison = check.style == "comparison"
            expected = key.under(None, check, trial.convention, [case]) if is_comparison else None
            [outcome] = trials.launch(check, [case])()
            [problem] = problems(check, [outcome], expected)
            tried[draw] = (case, outcome, problem) if problem else None
        return tried.get(draw)

    # A hang here must not stop the target, nor the end of the budget change its mark.
    with trials.student.within(Setting()), suppress(OutOfTime):
        simplest = (0,) * len(recipe.choices)
        for seed in range(SEEDS):
            if example := attempt((simplest, seed)):
                return example
        sizes = [len(values) for values in recipe.choices.values()]
        best = _shrunk(sizes, lambda draw: attempt(draw) is not None)
        return tried[best] if best else None
    return None


def _shrunk(sizes: list[int], fails: Callable[[Draw], bool]) -> Draw | None:
    with tempfile.TemporaryDirectory() as home:
        from hypothesis import configuration, errors, find, settings, strategies

        configuration.set_hypothesis_home_dir(home)  # or it writes in the user's folder
        places = strategies.tuples(*(strategies.integers(0, size - 1) for size in sizes))
        draws = strategies.tuples(places, strategies.integers(0, SEEDS - 1))
        options = settings(max_examples=MOST_CALLS // 3, database=None, deadline=None)
        try:
            best: Draw = find(draws, fails, settings=options, random=random.Random(0))
        except errors.NoSuchExample:
            return None
    return best
