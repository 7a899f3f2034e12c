"""The rules of marking, in order. The first to give an item decides. See docs/marking.md."""

from __future__ import annotations

from collections.abc import Callable

from grader.judge.marking.facts import Facts
from grader.result import Evidence, Item, Status
from grader.rubric.checks import Check
from grader.values.failure import Problem

_FAULT_STATUS: dict[str, Status] = {
    "missing": "missing",
    "timeout": "timeout",
    "crashed": "crashed",
}


def mark(facts: Facts) -> Item:
    item = next(item for rule in RULES if (item := rule(facts)))
    if facts.scored:
        item.measure = facts.scored.measure
    return item


def new_item(check: Check, status: Status, message: str = "") -> Item:
    score = check.points if status == "passed" else 0.0
    heading = check.id, check.question, check.target, check.title, check.kind
    return Item(*heading, status, score, check.points, message)


def _item(facts: Facts, status: Status, message: str = "") -> Item:
    item = new_item(facts.check, status, message)
    item.caused_by = facts.faulty_helpers
    return item


def _failure(facts: Facts, status: Status, problem: Problem) -> Item:
    """Its evidence is left empty, for the judge to fill in with the smallest failing case."""
    item = _item(facts, status, problem.message)
    item.evidence = Evidence()
    if facts.diagnosis:
        item.diagnosis, item.mistake = facts.diagnosis.text, facts.diagnosis.name
    return item


def _left_to_a_person(facts: Facts) -> Item:
    message = (
        f"This may fail only because of `{facts.faulty_helpers[0]}`, so a person will read it."
    )
    return _item(facts, "pending", message)


def prose_waits(facts: Facts) -> Item | None:
    return _item(facts, "pending", "A person marks this.") if facts.check.style == "prose" else None


def our_fault_waits(facts: Facts) -> Item | None:
    """Law 1."""
    return _item(facts, "grader_error", facts.error) if facts.error else None


def unfinished_check_waits(facts: Facts) -> Item | None:
    if facts.is_out_of_time:
        message = "The time for the whole submission ran out before this check was done."
        return _item(facts, "pending", message)
    if facts.is_withheld and not facts.problem:
        return _item(facts, "pending", "This check runs only at grading.")
    return None


def unreadable_work_waits(facts: Facts) -> Item | None:
    """Law 7."""
    return _item(facts, "pending", facts.unreadable) if facts.unreadable else None


def write_up_may_hold_it(facts: Facts) -> Item | None:
    target, idle = facts.check.target, facts.non_attempt
    absent = target if facts.absence else idle and idle.kind == "missing" and idle.target
    if absent in facts.in_write_up:
        message = f"`{absent}` is not in your code, so a person will look in your write-up."
        return _item(facts, "pending", message)
    return None


def absent_work_earns_nothing(facts: Facts) -> Item | None:
    return _item(facts, "missing", facts.absence) if facts.absence else None


def broken_rule_earns_nothing(facts: Facts) -> Item | None:
    if facts.breach is None:
        return None
    item = _item(facts, "failed", facts.breach.message)
    item.evidence = Evidence(frames=[facts.breach.frame])
    return item


def our_lack_waits(facts: Facts) -> Item | None:
    """Law 7."""
    if not facts.lacking:
        return None
    item = _item(facts, "pending", facts.lacking)
    if facts.library:
        item.library = facts.library
    return item


def allowed_form_waits(facts: Facts) -> Item | None:
    """The work is in a form that the author knows, and that the checks cannot call."""
    mistake = facts.diagnosis.mistake if facts.diagnosis else None
    if mistake is None or mistake.credit is not None:
        return None
    item = _item(facts, "pending", f"{mistake.hint} A person will mark this.")
    item.mistake = mistake.name
    return item


def shared_mistake_costs_once(facts: Facts) -> Item | None:
    """Law 4, for a private helper, the state of an object, or a mistake written out again."""
    if (sharing := facts.sharing) is None:
        return None
    if sharing.code:
        message = (
            f"This and `{sharing.payer}` both fail, and both use `{sharing.code}`. "
            "One mistake costs only once, so a person will read this."
        )
        item = _item(facts, "pending", message)
        item.evidence = Evidence() if facts.problem else None
    else:
        item = _item(facts, "passed", f"This has the same mistake as `{sharing.payer}`.")
    item.caused_by = [sharing.payer]
    return item


def only_an_attempt_earns(facts: Facts) -> Item | None:
    """Law 5."""
    if (idle := facts.non_attempt) is None:
        return None
    is_own = idle.target == facts.check.target
    # Code that merely crashes or has the wrong shape has cost its own marks already.
    if idle.kind == "doubtful" or (idle.kind in ("broken", "misshapen") and not is_own):
        return _item(
            facts, "pending", f"`{idle.target}` {idle.reason}, so a person will read this."
        )
    subject = "It" if is_own else f"It rests on `{idle.target}`, which"
    message = f"This counts only for an attempt at the task. {subject} {idle.reason}."
    return _item(facts, "missing" if idle.kind == "missing" else "failed", message)


def doubtful_excuse_waits(facts: Facts) -> Item | None:
    """Law 2: a second mistake must not win back the marks of one that it hides."""
    return _left_to_a_person(facts) if facts.is_doubtful else None


def helpers_mistake_costs_once(facts: Facts) -> Item | None:
    """Law 4, for a caller."""
    return _item(facts, "passed") if facts.verdict == "right" else None


def undecided_caller_waits(facts: Facts) -> Item | None:
    """Law 4, when neither route of follow-through can be run."""
    if facts.verdict == "only at grading":
        return _item(facts, "pending", "Only grading can tell whether this is right in itself.")
    return _left_to_a_person(facts) if facts.verdict == "unknown" else None


def score_earns_its_points(facts: Facts) -> Item | None:
    """A diagnosis gives its credit on the points that the scale does not give."""
    own, most = facts.scored, facts.check.points
    earned = max(own.points if own else 0.0, facts.scored_on_solution)
    if not facts.problem:
        return _item(facts, "passed", own.message) if own else None
    if not earned:
        return None
    item = _failure(facts, "partial", facts.problem)
    if not own or earned > own.points:
        item.message += f" With the solution's helpers it earns {earned:g}, which is what counts."
    credit = facts.diagnosis.credit if facts.diagnosis else 0.0
    item.score = round(earned + credit * (most - earned), 6)
    return item


def diagnosis_gives_its_credit(facts: Facts) -> Item | None:
    if not (facts.problem and facts.diagnosis and facts.diagnosis.credit):
        return None
    item = _failure(facts, "partial", facts.problem)
    item.score = round(facts.diagnosis.credit * facts.check.points, 6)
    return item


def failure_earns_nothing(facts: Facts) -> Item | None:
    """Law 3: an exception, a crash and a time-out are failures like any other."""
    if (problem := facts.problem) is None:
        return None
    kind = problem.fault.kind if problem.fault else ""
    return _failure(facts, _FAULT_STATUS.get(kind, "failed"), problem)


def the_rest_passes(facts: Facts) -> Item:
    return _item(facts, "passed")


RULES: list[Callable[[Facts], Item | None]] = [
    prose_waits,
    our_fault_waits,
    unfinished_check_waits,
    unreadable_work_waits,
    write_up_may_hold_it,
    absent_work_earns_nothing,
    broken_rule_earns_nothing,
    our_lack_waits,
    allowed_form_waits,
    shared_mistake_costs_once,
    only_an_attempt_earns,
    doubtful_excuse_waits,
    helpers_mistake_costs_once,
    undecided_caller_waits,
    score_earns_its_points,
    diagnosis_gives_its_credit,
    failure_earns_nothing,
    the_rest_passes,
]
