"""Recognises a failure that says nothing of whether the work is right (law 7)."""

from __future__ import annotations

from grader.intake.submission import Submission
from grader.judge.explaining.trials import Trial, Trials
from grader.judge.running.runner import Runner
from grader.judge.running.table import Step
from grader.program import Cause, Drift, Fault, Outline
from grader.rubric.targets import Target

_REASONS: dict[Cause | None, str] = {
    "library": "That is not installed here, so a person will mark this.",
    "removed": "It may have run with your version, so a person will mark this.",
    "download": "A person will mark this.",
    "file": "It may have run on your machine, so a person will mark this.",
    "figure": "A person will look at yours.",
    "keyboard": "A person will mark this.",
}
_DRIFTS: dict[Drift, str] = {
    "chained assignment": "Since pandas 3.0, `df[column][rows] = x` and "
    "`df[column].fillna(x, inplace=True)` leave `df` as it is. Assign to `df.loc[rows, column]` "
    "or to `df[column]` instead.",
    "empty groups": "Since pandas 3.0, `groupby` leaves out the categories that have no rows, "
    "unless it is given `observed=False`.",
}


def lack_behind(fault: Fault, runner: Runner) -> str:
    """What the code needs and this machine does not give it, if that is why it failed."""
    if reason := _REASONS.get(fault.cause):
        where = f" ({fault.frames[-1].place})" if fault.frames else ""
        return f"{fault.message.rstrip('.')}{where}. {reason}"
    promised, given = runner.assignment.megabytes, runner.megabytes
    if fault.cause == "memory" and given < promised:
        limits = f"It has {given} MB here, not the assignment's {promised} MB"
        return f"Your code ran out of memory. {limits}, so staff will mark this."
    return ""


def drift_behind(trial: Trial) -> str:
    """What an older library would have done otherwise, if every failed case has met it."""
    met = [
        {drift for step in trial.table.outcomes[index].steps for drift in step.reply.drifts}
        for index in trial.failures
    ]
    return f"{_DRIFTS[min(met[0])]} {_REASONS['removed']}" if met and all(met) else ""


def misfit(trial: Trial, trials: Trials) -> str:
    """Why the check cannot use this form of the work, if that is why it failed."""
    for outcome in trial.table.outcomes:
        fault = outcome.fault or outcome.swallowed
        step = next((step for step in outcome.steps if step.reply.fault is fault), None)
        if fault and step and (reason := _misfit(step, fault, trials)):
            return f"{reason}, so a person will read your work."
    return ""


def _misfit(step: Step, fault: Fault, trials: Trials) -> str:
    call, target = step.call, trials.assignment.targets.get(step.target)
    if fault.cause == "arguments" and call.action == "get":
        return f"The check reads `{call.name}` of your `{step.target}`, which has no such attribute"
    if fault.cause == "arguments" and call.action == "drive":
        return f"The check cannot use your code as it is written ({fault.message})"
    if fault.cause == "arguments":
        found = trials.outline.definitions.get(step.target)
        takes = f", but yours takes `({', '.join(found.parameters)})`" if found else ""
        named = "".join(f" and `{name}=`" for name in call.kwargs)
        count = f"{len(call.args)} argument{'s' * (len(call.args) != 1)}{named}"
        return f"The check gives `{step.target}` {count}, as the handout does{takes}"
    has_settings = any(isinstance(argument, dict) for argument in call.args)
    if target and target.in_write_up and fault.cause == "key" and has_settings:
        return f"`{step.target}` wants a setting that the check does not pass ({fault.message})"
    if target and target.is_value and fault.kind == "timeout" and fault.frames:
        return f"Working out `{step.target}` takes too long here ({fault.frames[0].place})"
    return ""


def unfinished(trial: Trial, trials: Trials) -> str:
    """Where a part of the template is left, if that is why the check got no result at all."""
    outcomes = trial.table.outcomes
    if not all(o.problem and (o.fault or o.problem.is_misshapen) for o in outcomes):
        return ""
    found = trials.outline.definitions.get(trial.check.target)
    return f"`{trial.check.target}` {found.placeholder}." if found and found.placeholder else ""


def mostly_unfinished(target: str, trials: Trials) -> str:
    """Likewise for most of a target's checks. The rest of it is then the template's own code."""
    found = trials.outline.definitions.get(target)
    decisive = trials.decisive(target) if found and found.placeholder else []
    reasons = list(filter(None, (unfinished(trial, trials) for trial in decisive)))
    return reasons[0] if 2 * len(reasons) > len(decisive) else ""


def unread_work(target: Target, submission: Submission, outline: Outline) -> str:
    """Where a function that the code lacks may be, in a form that we cannot run."""
    if target.root in outline.definitions:
        return ""
    for name in (target.root, *target.aliases):
        if path := submission.quoted.get(name):
            return f"`{name}` is in {path}, which the grader cannot run, so a person will read it."
    if submission.unread:
        path = submission.unread[0]
        return (
            f"`{target.root}` may be in {path}, which the grader cannot read. A person will look."
        )
    return ""
