"""Recognising code that is right at the handout's sizes or constants, and not at others."""

from __future__ import annotations

import math
from collections.abc import Mapping
from itertools import islice
from typing import Any

from grader.errors import GraderError
from grader.judge.explaining.relations import CHANCE, has_values
from grader.judge.explaining.trials import Trial, Trials
from grader.judge.marking.facts import Diagnosis
from grader.judge.running.substitutes import SOLUTION

CREDIT = 0.5
MOST_PROBES = 20


def find(trials: Trials, trial: Trial) -> Diagnosis | None:
    """It names one of the handout's values if that is enough, and otherwise all of them."""
    handout = trial.check.recipe.handout
    if not (handout and _is_right_with(handout, trials, trial)):
        return None
    singles = ({name: value} for name, value in handout.items())
    fixed = next((each for each in singles if _is_right_with(each, trials, trial)), handout)
    values = " and ".join(f"{name} = {value}" for name, value in fixed.items())
    text = (
        f"This is right when {values}, as in the handout, but not for other values. "
        "Take sizes and constants from the arguments."
    )
    return Diagnosis("handout-only", text, CREDIT)


def _is_right_with(fixed: Mapping[str, Any], trials: Trials, trial: Trial) -> bool:
    """Whether it passes more cases with these values than chance explains, and fails none."""
    handout = trial.check.recipe.handout
    inside, outside = [], []
    for case, problem in zip(trial.table.cases, trial.problems, strict=True):
        if not has_values(fixed)(case.parameters):
            outside.append(problem is None)
        # A case with all of the handout's values does not show that one of them is enough.
        elif problem or len(fixed) == len(handout) or not has_values(handout)(case.parameters):
            inside.append(problem is None)
    if not all(inside):
        return False
    luck = (sum(outside) + 0.5) / (len(outside) + 1)  # never 0, however few the cases
    lacking = max(2, math.ceil(math.log(CHANCE, luck))) - len(inside)
    return lacking <= 0 or (lacking <= MOST_PROBES and _passes_more(lacking, fixed, trials, trial))


def _passes_more(count: int, fixed: Mapping[str, Any], trials: Trials, trial: Trial) -> bool:
    runner, check = trials.runner, trial.check
    cases = check.recipe.cases_with(fixed, trials.assignment.seed, runner.reference)
    try:
        probe = check.probe(list(islice(cases, count)))
    except GraderError:  # the recipe cannot mix these values, or needs a solution that is not here
        return False
    if trial.expected and not runner.run(SOLUTION, probe):
        return False
    return trials.of(probe, trial.replacing).passed
