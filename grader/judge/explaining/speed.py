"""Timing the student's function beside the solution's.

The check's own cases only warm both programs up. Each round then has cases that neither has seen,
so that no result can be remembered. Noise only adds time, so one quick round is enough.
"""

from __future__ import annotations

from itertools import islice

from msgspec import Struct

from grader.errors import GraderError
from grader.judge.explaining.trials import Trial, Trials
from grader.judge.running.substitutes import SOLUTION

ROUNDS = 3
GRACE = 0.01  # seconds. The kernel may count a running process's time only this often.
HOPELESS = 10  # times the allowance, which no noise explains


class Timing(Struct, frozen=True):
    """One round."""

    trial: Trial
    solution_seconds: float

    @property
    def seconds(self) -> float:
        """Nothing is excused here, since it is the worker that says what it is busy with."""
        return self.trial.table.cpu_seconds

    @property
    def allowed(self) -> float:
        return self.trial.check.within * self.solution_seconds + GRACE

    @property
    def is_slow(self) -> bool:
        return not self.trial.table.faults and self.seconds > self.allowed

    @property
    def is_slow_to_load(self) -> bool:
        """It would be quick enough without what it reports as imports and top-level code."""
        return self.is_slow and self.trial.table.seconds <= self.allowed

    def __str__(self) -> str:
        return (
            f"It takes {1000 * self.seconds:.0f} ms of CPU time where the solution takes "
            f"{1000 * self.solution_seconds:.1f} ms, and may take {self.trial.check.within:g} "
            "times as long as that."
        )


def timed(trials: Trials, warm_up: Trial) -> Timing:
    """The round that decides: the first that is not slow, or else the best."""
    runner, check = trials.runner, warm_up.check
    if warm_up.table.faults:
        return Timing(warm_up, runner.run(SOLUTION, check).seconds)
    cases = check.recipe.cases_with({}, f"{trials.assignment.seed}/{check.id}", runner.reference)
    rounds = []
    for _ in range(ROUNDS):
        probe = check.probe(list(islice(cases, check.cases)))
        # The machine may be busier now than when the solution was timed for an earlier student.
        runner.store.tables.pop(runner.key(SOLUTION, probe), None)
        solution = runner.run(SOLUTION, probe)
        rounds.append(timing := Timing(trials.of(probe), solution.seconds))
        if error := timing.trial.table.error:
            raise GraderError(error.partition(": ")[2] or error)
        if not timing.is_slow:
            return timing
        if timing.trial.table.seconds > HOPELESS * timing.allowed:
            break
    return min(rounds, key=lambda each: each.seconds / each.allowed)
