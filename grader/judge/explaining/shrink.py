"""Finding the smallest input on which a check fails. It never changes a mark."""

from __future__ import annotations

import random
import tempfile
from collections.abc import Callable
from contextlib import suppress

from grader.errors import GraderError
from grader.judge.explaining.trials import Trial, Trials
from grader.judge.running.session import OutOfTime
from grader.judge.running.substitutes import Subject
from grader.judge.running.table import Outcome
from grader.rubric.recipes import Case
from grader.values.failure import Problem
from grader.values.kinds import size_of

MOST_CALLS = 60
SEEDS = 12
SLOW_CASE = 0.02  # seconds; a search with slower cases is not worth the wait

Example = tuple[Case, Outcome, Problem]
#: The place of each of a recipe's parameters among its values, and a seed.
Draw = tuple[tuple[int, ...], int]


def telling_failure(trial: Trial) -> Example:
    """The smallest of the check's own failing cases, or the one that ended the worker."""
    rows = zip(trial.table.cases, trial.table.outcomes, trial.problems, strict=True)
    failures = [(case, outcome, problem) for case, outcome, problem in rows if problem]
    # A limit on memory may be noticed some cases after it is passed.
    crashes = [each for each in failures if each[2].fault and each[2].fault.kind == "crashed"]
    is_simplest = trial.problems[0] and trial.check.is_rounded
    return (
        (crashes or failures)[0] if trial.was_cut_short or is_simplest else min(failures, key=_size)
    )


def smallest_failure(trials: Trials, trial: Trial) -> Example:
    known, table = telling_failure(trial), trial.table
    if trial.problems[0] or trial.was_cut_short or table.seconds > SLOW_CASE * len(table.cases):
        return known
    with suppress(OutOfTime, GraderError, OSError):  # none may change the mark
        return min(filter(None, [_search(trials, trial), known]), key=_size)
    return known


def _size(example: Example) -> int:
    return sum(map(size_of, example[0].args))


def _search(trials: Trials, trial: Trial) -> Example | None:
    """Tries cases in round numbers, and lets Hypothesis shrink the recipe's parameters."""
    check, recipe, runner = trial.check, trial.check.recipe, trials.runner
    tried: dict[Draw, Example | None] = {}

    def attempt(draw: Draw) -> Example | None:
        if draw not in tried and len(tried) < MOST_CALLS:
            places, seed = draw
            chosen = zip(recipe.choices.items(), places, strict=True)
            case = recipe.round_case({n: v[i] for (n, v), i in chosen}, seed, runner.reference)
            probe, tried[draw] = check.probe([case]), None
            right = runner.run(Subject.solution(trial.convention), probe)
            if not right:
                raise GraderError("the solution cannot be asked about other cases")
            for own in (
                () if right.outcomes[0].problem else runner.run(trials.student, probe).outcomes
            ):
                problem = own.differs_from(right.outcomes[0], check.tolerance)
                is_shown = (
                    problem and not problem.deferred and not (own.fault and own.fault.ends_worker)
                )
                tried[draw] = (case, own, problem) if problem and is_shown else None
        return tried.get(draw)

    simplest = (0,) * len(recipe.choices)
    for seed in range(SEEDS):
        if example := attempt((simplest, seed)):
            return example
    sizes = [len(values) for values in recipe.choices.values()]
    best = _shrunk(sizes, lambda draw: attempt(draw) is not None)
    return tried[best] if best else None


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
