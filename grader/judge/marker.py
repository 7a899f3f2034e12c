"""Turning the facts about one submission into an item for each check."""

from __future__ import annotations

import traceback
from pathlib import Path
from typing import Any

import numpy as np

from grader.errors import GraderError
from grader.judge.diagnosis import Diagnoses
from grader.judge.evidence import evidence
from grader.judge.follow_through import FollowThrough
from grader.judge.proxies import Code, digest
from grader.judge.session import OutOfTime
from grader.judge.shrink import smallest_failure
from grader.judge.trials import Trial, Trials
from grader.program import Breach
from grader.result import Evidence, Item, Status
from grader.rubric.checks import Check
from grader.rubric.course import RUBRIC
from grader.rubric.failure import Failure

FAULT_STATUS: dict[str, Status] = {
    "missing": "missing",
    "error": "failed",
    "timeout": "timeout",
    "crashed": "crashed",
}


def new_item(check: Check, status: Status, message: str = "") -> Item:
    return Item(
        id=check.id,
        question=check.question,
        target=check.target,
        title=check.title,
        kind=check.kind,
        status=status,
        score=check.points if status == "passed" else 0.0,
        max_score=check.points,
        message=message,
    )


def our_fault(check: Check, error: Exception) -> Item:
    reason = str(error) if isinstance(error, GraderError) else f"{type(error).__name__}: {error}"
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if Path(frame.filename).name == RUBRIC]
    where = f" ({RUBRIC}, line {lines[-1]})" if lines else ""
    return new_item(check, "grader_error", f"This check could not be run{where}: {reason}")


class Marker:
    def __init__(self, trials: Trials, *, has_write_up: bool) -> None:
        self._trials = trials
        self._targets = trials.assignment.targets
        self._has_write_up = has_write_up
        self._diagnoses = Diagnoses(trials)
        self._follow_through = FollowThrough(trials, self._diagnoses)

    def item(self, check: Check, *, can_run: bool = True) -> Item:
        try:
            with np.errstate(all="ignore"):  # a student's numbers may overflow in a comparison
                return self._mark(check) if can_run else self._preview(check)
        except OutOfTime:
            message = "The time for the whole submission ran out before this check was done."
            return new_item(check, "pending", message)
        except Exception as error:
            return our_fault(check, error)

    def _preview(self, check: Check) -> Item:
        """The self-check cannot say whether a typed value is right, but can if it is misshapen."""
        student = self._trials.student
        if self._targets[check.target].is_value and not self._trials.absence(check.target):
            student.allow(check.seconds)
            student.begin_case(0)
            try:
                getattr(Code(student), check.target)
            except Failure as failure:
                return new_item(check, "failed", failure.problem.message)
        return new_item(check, "pending", "This check runs only at grading.")

    def _mark(self, check: Check) -> Item:
        trials = self._trials
        if check.style == "prose":
            return new_item(check, "pending", "A person marks this.")
        if rivals := trials.outline.ambiguous.get(self._targets[check.target].root):
            return new_item(check, "pending", rivals)
        if absence := trials.absence(check.target):
            return self._missing(check, absence)
        if breaches := trials.breaches(check.target, "no_imports"):
            return _breach(check, breaches[0])
        if check.rule is not None:
            return self._rule(check, check.rule.kind)
        for helper in trials.assignment.helpers_of(check.target):
            if not trials.absence(helper):
                trials.decisive(helper)  # one that hangs must be known before its caller runs
        trial = trials.of(check)
        item = self._passed(trial) if trial.passed else self._failed(trial)
        item.figures = trial.outcomes[0].figures
        return item

    def _missing(self, check: Check, reason: str) -> Item:
        if self._may_be_in_write_up(check.target):
            return _for_a_reader(check, check.target)
        return new_item(check, "missing", reason)

    def _may_be_in_write_up(self, target: str) -> bool:
        return self._has_write_up and self._targets[target].in_write_up

    def _rule(self, check: Check, kind: str) -> Item:
        trials = self._trials
        if trials.is_missing(check.target) and not self._follow_through.culprits(check.target):
            return self._missing(check, f"`{check.target}` is not implemented.")
        if breaches := trials.breaches(check.target, kind):
            return _breach(check, breaches[0])
        if not self._does_something(check.target):
            return _idle(check)
        return new_item(check, "passed")

    def _does_something(self, target: str) -> bool:
        """Keeping a rule or a property is easy for a function that computes nothing."""
        trials = self._trials
        decisive = trials.decisive(target)
        returns = any(o.problem is None for trial in decisive for o in trial.outcomes)
        if not decisive or (returns and not trials.is_trivial(target)):
            return True
        return not self._follow_through.is_wrong(target)

    def _passed(self, trial: Trial) -> Item:
        check = trial.check
        if check.style == "property" and not self._does_something(check.target):
            return _idle(check)
        if self._targets[check.target].is_value:  # a number that agrees with one's own run
            called = {step.target for outcome in trial.outcomes for step in outcome.steps}
            for name in self._targets:
                if name in called - {check.target} and self._trials.is_trivial(name):
                    return _idle(check, name)
        return new_item(check, "passed")

    def _failed(self, trial: Trial) -> Item:
        check, follow_through = trial.check, self._follow_through
        if deferred := next((p for p in trial.problems if p and p.deferred), None):
            return new_item(check, "pending", deferred.message)
        if self._may_be_in_write_up(check.target) and _takes_other_arguments(trial):
            message = f"`{check.target}` takes other arguments, so a person will read your work."
            return new_item(check, "pending", message)
        culprits = follow_through.culprits(check.target)
        if follow_through.excuses(trial):
            return _excused(check, culprits)
        if follow_through.cannot_tell(trial):
            message = f"This cannot run until `{culprits[0]}` does, so a person will read it."
            return new_item(check, "pending", message)
        if follow_through.may_excuse(trial):
            message = f"This may fail only because of `{culprits[0]}`, so a person will read it."
            return new_item(check, "pending", message)
        bystanders = [name for name in follow_through.bystanders(trial) if name not in culprits]
        if bystanders:
            rerun = follow_through.rerun_without(trial, bystanders)
            is_compared = bool(self._trials.for_target(check.target, "comparison"))
            if rerun and rerun.passed and (not is_compared or self._does_something(check.target)):
                return _excused(check, bystanders)
            if self._may_be_in_write_up(bystanders[0]) and self._trials.is_missing(bystanders[0]):
                return _for_a_reader(check, bystanders[0])
            if rerun and not rerun.passed:
                return self._lost(rerun, culprits, shrink=False)
        if payer := self._diagnoses.charged_elsewhere(trial):
            return _excused(check, [payer])
        return self._lost(trial, culprits + bystanders, shrink=True)

    def _lost(self, trial: Trial, caused_by: list[str], *, shrink: bool) -> Item:
        check, trials = trial.check, self._trials
        _, outcome, problem = smallest_failure(trials, trial, search=shrink)
        status = FAULT_STATUS[problem.fault.kind] if problem.fault else "failed"
        if status == "missing" and not caused_by:
            return self._missing(check, problem.message)
        item = new_item(check, status, problem.message)
        item.caused_by = caused_by
        item.evidence = evidence(self._targets[check.target], outcome, problem, trials.outline)
        if diagnosis := self._diagnoses.of(trial):
            item.diagnosis, item.mistake = diagnosis.text, diagnosis.name
            if diagnosis.credit and (diagnosis.variant or self._does_something(check.target)):
                item.status, item.score = "partial", round(diagnosis.credit * check.points, 6)
        elif trial.expected is not None and not trial.fault_kinds:
            values = [trial.outcomes[index].value for index in trial.failures[:3]]
            item.fingerprint = digest((problem.message, _rounded(values))).hex()[:12]
        return item


def _takes_other_arguments(trial: Trial) -> bool:
    """The call did not fit its parameters, or it wants a setting that the check does not pass."""
    for step in (step for outcome in trial.outcomes for step in outcome.steps):
        if fault := step.reply.fault:
            has_settings = any(isinstance(arg, dict) for arg in step.call.args)
            if fault.message.startswith("KeyError") and has_settings:
                return True
            if fault.message.startswith("TypeError") and not fault.frames:
                return True
    return False


def _for_a_reader(check: Check, absent: str) -> Item:
    message = f"`{absent}` is not in your code, so a person will look in your write-up."
    return new_item(check, "pending", message)


def _idle(check: Check, function: str = "") -> Item:
    name = function or check.target
    message = f"This counts once `{name}` gives results that depend on its input."
    return new_item(check, "failed", message)


def _excused(check: Check, causes: list[str]) -> Item:
    item = new_item(check, "passed")
    item.caused_by = causes
    return item


def _breach(check: Check, breach: Breach) -> Item:
    item = new_item(check, "failed", breach.message)
    item.evidence = Evidence(frames=[breach.frame])
    return item


def _rounded(value: Any) -> Any:
    """Without the last digits, in which two students with one mistake may differ."""
    if isinstance(value, dict):
        return _rounded(list(value.values()))
    if isinstance(value, np.ndarray):
        return _rounded(value.ravel()[:20].tolist())
    if isinstance(value, list | tuple):
        return [_rounded(entry) for entry in value]
    return f"{round(value, 6) + 0.0:.3g}" if isinstance(value, float) else value
