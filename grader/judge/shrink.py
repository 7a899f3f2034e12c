"""Finding the smallest input on which a check fails. It never changes a mark."""

from __future__ import annotations

import random
import tempfile
from typing import Any

import numpy as np

from grader.judge.key import LiveKey
from grader.judge.observe import Outcome, problems
from grader.judge.session import OutOfTime, Setting
from grader.judge.trials import Trial, Trials
from grader.rubric.failure import Problem
from grader.rubric.recipes import Case

MOST_CALLS = 40
SLOW_CASE = 0.02  # seconds; a search with slower cases is not worth the wait

Example = tuple[Case, Outcome, Problem]


def smallest_failure(trials: Trials, trial: Trial, *, search: bool) -> Example:
    failures = [
        (case, outcome, problem)
        for case, outcome, problem in zip(trial.cases, trial.outcomes, trial.problems, strict=True)
        if problem
    ]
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
    """Let Hypothesis shrink over the recipe's parameters, with round numbers."""
    check, recipe = trial.check, trial.check.recipe
    tried: dict[Any, Example | None] = {}

    def attempt(drawn: tuple[tuple[int, ...], int]) -> Example | None:
        if drawn not in tried and len(tried) < MOST_CALLS:
            places, seed = drawn
            chosen = zip(recipe.choices.items(), places, strict=True)
            case = recipe.round_case({n: values[i] for (n, values), i in chosen}, seed, key.code)
            is_comparison = check.style == "comparison"
            expected = key.under(None, check, trial.convention, [case]) if is_comparison else None
            [outcome] = trials.launch(check, [case])()
            [problem] = problems(check, [outcome], expected)
            tried[drawn] = (case, outcome, problem) if problem else None
        return tried.get(drawn)

    with tempfile.TemporaryDirectory() as home:
        from hypothesis import configuration, errors, find, settings, strategies

        configuration.set_hypothesis_home_dir(home)  # or it writes in the user's folder
        places = [strategies.integers(0, len(values) - 1) for values in recipe.choices.values()]
        draws = strategies.tuples(strategies.tuples(*places), strategies.integers(0, 9))
        options = settings(max_examples=MOST_CALLS // 2, database=None, deadline=None)
        try:
            with trials.student.within(Setting()):  # a hang here must not stop the target
                best = find(
                    draws, lambda d: bool(attempt(d)), settings=options, random=random.Random(0)
                )
        except (errors.NoSuchExample, OutOfTime):
            return None
        return tried[best]
