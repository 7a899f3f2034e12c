"""Keeping the answer to a hidden check out of everything that a student gets.

Whatever such a check has worked out may hold the answer: its messages, the names and values that
it compares, and the shape that it demands. So only what the student's own code gave is shown.
"""

from __future__ import annotations

from msgspec.structs import replace

from grader.judge.explaining.trials import Trial, Trials
from grader.judge.marking.facts import Facts
from grader.judge.running.table import Outcome
from grader.result import Evidence, Item, Regions
from grader.rubric.targets import Target
from grader.values.compare import digest
from grader.values.failure import Failure, Problem, allowing

WRONG = "This is not right. The check is hidden, so what it expects is not shown."
DEFERRED = "The check cannot decide this, so a person will read it."


def is_hidden(trial: Trial) -> bool:
    """A random recipe that keeps repeating a few inputs is no better than a fixed one."""
    check, cases = trial.check, trial.table.cases
    if check.is_hidden or not check.uses_solution:
        return check.is_hidden
    seen = set()
    for case in cases:
        seen.add(digest(case.args))
        if 2 * len(seen) > len(cases):
            return False
    return bool(cases)


def own_part(problem: Problem, outcome: Outcome, trial: Trial, target: Target) -> Problem:
    """The problem, told from the student's result and the target's declared forms alone."""
    if problem.fault:
        return Problem(problem.fault.message, fault=problem.fault)
    results = [step.reply for step in outcome.steps if step.target == target.name]
    if not results or results[-1].fault:
        return Problem(WRONG)
    try:
        with allowing(trial.check.allows):
            outputs = target.outputs(results[-1].value)
            shown = {n: raw for n, raw in outputs.items() if trial.check.output in (None, n)}
            for name, raw in shown.items():
                target.returns[name](raw, name)
    except Failure as failure:
        return Problem(failure.problem.message, failure.problem.name, failure.problem.actual)
    name, value = shown.popitem() if len(shown) == 1 else ("result", shown)
    return Problem(WRONG) if value is None else Problem(WRONG, name, value)


def show_lines_only(item: Item, problem: Problem) -> None:
    """A score's inputs are hidden too, and so is what the code printed when it had them."""
    item.evidence = Evidence(frames=problem.fault.frames if problem.fault else [])
    if item.status == "pending":
        item.message = f"{item.message} {problem.message}"


def conceal(item: Item, facts: Facts, trials: Trials) -> None:
    """Take out of an item what would give an answer away. `illustrate` sees to its evidence."""
    check, trial = facts.check, trials.already_run(facts.check)
    diagnosis = facts.diagnosis
    # A relation, such as a factor, leads from the student's value to the right one.
    if diagnosis and not (diagnosis.mistake or diagnosis.credit) and _may_relate(facts, trials):
        item.diagnosis = item.mistake = None
    if check.is_hidden and check.body and item.status == "grader_error":
        # The text of an exception may quote a value. The line is enough for staff to find it.
        item.message = f"{item.message.partition(':')[0]}. It is hidden, so no reason is shown."
    if not trial or (trial.passed and not item.figures) or not is_hidden(trial):
        return
    if any(each and each.deferred and each.message == item.message for each in trial.problems):
        item.message = DEFERRED
    if check.is_private or not trial.passed:  # code that passes has found the regions itself
        item.figures = [
            replace(figure, expected=[]) if isinstance(figure, Regions) else figure
            for figure in item.figures
        ]


def _may_relate(facts: Facts, trials: Trials) -> bool:
    """Whether the diagnosis may be that of a hidden check. A property inherits a comparison's."""
    sources = [facts.check]
    if facts.check.style == "property":
        own = (check for check in trials.assignment.checks if check.target == facts.check.target)
        sources += [check for check in own if check.style == "comparison"]
    run = filter(None, map(trials.already_run, sources))
    return any(trial.failures and is_hidden(trial) for trial in run)
