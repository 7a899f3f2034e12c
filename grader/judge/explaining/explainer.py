"""Gathers the `Facts` about each check of one submission. It runs what they need, and no more."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from msgspec.structs import replace

from grader.intake.submission import Submission
from grader.judge.explaining.attempts import Attempts
from grader.judge.explaining.diagnosis import Diagnoses, is_one_mistake
from grader.judge.explaining.follow_through import FollowThrough
from grader.judge.explaining.obstacles import (
    drift_behind,
    lack_behind,
    misfit,
    mostly_unfinished,
    unfinished,
    unread_work,
)
from grader.judge.explaining.sharing import Sharers
from grader.judge.explaining.shrink import telling_failure
from grader.judge.explaining.speed import timed
from grader.judge.explaining.trials import Trial, Trials
from grader.judge.marking.facts import Diagnosis, Facts, NonAttempt
from grader.judge.marking.rules import mark
from grader.judge.running.runner import describe_error
from grader.judge.running.session import OutOfTime
from grader.judge.running.substitutes import SOLUTION
from grader.judge.running.table import Table
from grader.program import Breach, Fault, Outline
from grader.rubric.checks import Check, Scored
from grader.rubric.recipes import Case
from grader.values.failure import Failure, Problem


class Explainer:
    def __init__(self, trials: Trials, submission: Submission) -> None:
        self.trials = trials
        self._runner = trials.runner
        self._targets = trials.assignment.targets
        self._submission = submission
        self._diagnoses = Diagnoses(trials)
        attempts = Attempts(trials, self._diagnoses)
        self._follow_through = FollowThrough(trials, self._diagnoses, attempts)
        self._sharers = Sharers(trials, self._follow_through, self._alone)
        self._known: dict[Check, Facts] = {}

    def facts(self, check: Check) -> Facts:
        try:
            facts = self._alone(check)
            return facts if facts.is_slow else replace(facts, sharing=self._sharers.of(facts))
        except OutOfTime:
            return Facts(check=check, is_out_of_time=True)
        except Exception as error:
            return Facts(check=check, error=describe_error(error))

    def _alone(self, check: Check) -> Facts:
        """The facts, but for a mistake that the target may share with another."""
        if check not in self._known:
            facts = Facts(check=check)
            if check.style != "prose":
                facts.in_write_up = self._in_write_up
                self._read(facts)
                if not self._runner.can_run(check):
                    self._preview(facts)
                elif not (facts.unreadable or facts.absence or facts.breach):
                    (self._try_rule if check.rule else self._try)(facts)
                    if check.rule or facts.verdict == "right":
                        facts.absence = mostly_unfinished(check.target, self.trials)
                    self._note_doubt(facts)
            self._known[check] = facts
        return self._known[check]

    @cached_property
    def _in_write_up(self) -> set[str]:
        """A blank in the template's own place stands, unless a write-up came with it."""
        found, has_write_up = self.trials.outline.definitions, self._submission.has_write_up
        return {
            name
            for name, target in self._targets.items()
            if target.in_write_up and (has_write_up or target.root not in found)
        }

    def _read(self, facts: Facts) -> None:
        """What the source shows, without running it."""
        check, outline = facts.check, self.trials.outline
        root = self._targets[check.target].root
        facts.unreadable = outline.ambiguous.get(root, "")
        facts.absence = self.trials.absence(check.target)
        if facts.absence and not facts.unreadable:
            facts.unreadable = unread_work(self._targets[check.target], self._submission, outline)
        facts.breach = self._breach(check, outline)
        if facts.absence or facts.breach:
            solution = self._runner.outline(SOLUTION)
            breach = self._breach(check, solution)
            if fault := breach.message if breach else solution.absent.get(root):
                facts.error = f"This check could not be run: the reference fails it: {fault}"

    def _breach(self, check: Check, outline: Outline) -> Breach | None:
        for breach in outline.breaches:
            rule = self.trials.assignment.rules[breach.rule]
            is_binding = rule.forbids or rule is check.rule
            if breach.target == check.target and is_binding and breach.is_certain:
                return breach
        return None

    def _note_doubt(self, facts: Facts) -> None:
        breaches = (b for b in self.trials.outline.breaches if b.target == facts.check.target)
        doubt = next((breach for breach in breaches if not breach.is_certain), None)
        if doubt and not facts.problem:
            where = doubt.frame.place
            facts.unreadable = f"{where} may use a forbidden function, so a person will read it."

    def _preview(self, facts: Facts) -> None:
        """The self-check cannot say whether a typed value is right, but can if it is misshapen."""
        facts.is_withheld = True
        if self._targets[facts.check.target].is_value and not facts.absence:
            probe = facts.check.probe([Case({}, (), 0)], body=None, output=None)
            for outcome in self._runner.run(self.trials.student, probe).outcomes:
                facts.problem = (
                    None if outcome.problem and outcome.problem.oddity else outcome.problem
                )

    def _try_rule(self, facts: Facts) -> None:
        """A rule that the source keeps counts for an attempt, and a required call must happen."""
        target, trials = facts.check.target, self.trials
        own = [trials.of(c) for c in trials.assignment.checks if c.target == target and not c.rule]
        if own and all(trial.table.error for trial in own):
            facts.error = own[0].table.error
        elif non_attempt := self._non_attempt(target):
            self._refuse(facts, non_attempt)
        elif facts.check.rule and (names := self._never_called(facts.check.rule.names, own)):
            message = f"`{target}` never reaches its call to {names}, which the handout requires."
            start = trials.outline.definitions[target].listing.start
            facts.breach = Breach(
                trials.assignment.rules.index(facts.check.rule), target, message, start
            )

    def _never_called(self, required: tuple[str, ...], own: list[Trial]) -> str:
        """The required functions that the student's code never calls, though the solution does."""

        def uncalled(tables: Iterable[Table]) -> set[str]:
            known = [table.uncalled for table in tables if table.uncalled is not None]
            return set(required).intersection(*known) if known else set()

        stopped = (trial for trial in own if required and not trial.table.has_values)
        others = filter(None, (self._follow_through.of(trial).on_solution for trial in stopped))
        if never := uncalled(trial.table for trial in (*own, *others)):
            never -= uncalled(self._runner.run(SOLUTION, trial.check) for trial in own)
        return ", ".join(f"`{name}`" for name in required if name in never)

    def _try(self, facts: Facts) -> None:
        trial = self.trials.of(facts.check)
        if not trial.table:
            facts.error = trial.table.error or "This check could not be run: it has no cases."
        elif deferred := next((p for p in trial.problems if p and p.deferred), None):
            facts.unreadable = deferred.message
        elif facts.check.weigh:
            self._weigh_score(facts, trial)
        elif facts.check.style == "speed":
            self._weigh_speed(facts, trial)
        elif facts.check.style == "property":
            self._weigh_property(facts, trial)
        elif not trial.passed:
            self._follow(facts, trial)
            if facts.verdict != "right":
                self._explain(facts, trial)

    def _follow(self, facts: Facts, trial: Trial) -> None:
        facts.problem = None if trial.passed else telling_failure(trial)[2]
        following = self._follow_through.of(trial)
        facts.faulty_helpers, facts.verdict = following.faulty_helpers, following.verdict
        facts.is_doubtful = following.is_doubtful

    def _weigh_score(self, facts: Facts, trial: Trial) -> None:
        """A score that beats every constant guess is its own proof of an attempt (law 5)."""
        facts.scored = _scored(trial)
        if trial.passed:
            return
        self._follow(facts, trial)
        if facts.verdict != "right":
            self._explain(facts, trial)
            on_solution = self._follow_through.of(trial).on_solution
            if other := on_solution and _scored(on_solution):
                facts.scored_on_solution = other.points

    def _weigh_speed(self, facts: Facts, warm_up: Trial) -> None:
        """Slowness comes first, so that no excuse for a wrong value wins its points (law 2)."""
        timing = timed(self.trials, warm_up)
        trial = timing.trial if warm_up.passed else warm_up
        facts.is_slow = timing.is_slow or timing.trial.was_cut_short
        if timing.is_slow_to_load:
            facts.unreadable = f"{timing} Much of that is loading code, so a person will read it."
        elif timing.is_slow:
            facts.problem = Problem(str(timing))
        elif not trial.passed:
            self._follow(facts, trial)
            if facts.verdict != "right":
                self._explain(facts, trial)
            elif timing.trial.table.faults:  # it may be right in itself, but has not been timed
                facts.is_doubtful = True
            if trial.was_cut_short and timing.allowed > facts.check.seconds:
                facts.error = f"This check could not be run: it needs {timing.allowed:.1f} s."
        else:
            self._require_right(facts)
        facts.diagnosis = facts.diagnosis and replace(facts.diagnosis, credit=0.0)

    def _require_right(self, facts: Facts) -> None:
        """Leaving out the hard cases is no way to be fast."""
        for trial in self.trials.of_target(facts.check.target, "comparison"):
            if mark(other := self._alone(trial.check.original)).lost:
                facts.problem = Problem("Speed counts only once the results are right.")
                if other.diagnosis and other.diagnosis.mistake:  # which another target may pay for
                    facts.diagnosis = other.diagnosis

    def _weigh_property(self, facts: Facts, trial: Trial) -> None:
        """Unlike a comparison, a property may hold and still earn nothing (laws 2 and 5)."""
        target, judged = facts.check.target, self._non_attempt
        called, is_typed = self._follow_through.called(trial), self._targets[target].is_value
        non_attempts = sorted(filter(None, map(judged, called)), key=lambda each: not each.is_idle)
        if is_typed and non_attempts and non_attempts[0].is_idle:
            self._refuse(facts, non_attempts[0])
            return
        # A typed number also rests on all the code behind the run that it is said to come from.
        behind = map(judged, self.trials.reach(*called)) if is_typed else ()
        nonsense = [each for each in behind if each and each.kind == "nonsense"]
        twin = self._twin(trial) if trial.passed else None
        if not trial.passed or non_attempts or nonsense or twin:
            self._follow(facts, trial)
        is_excused = facts.verdict == "right"
        if nonsense and not is_excused:
            self._refuse(facts, nonsense[0])
        elif not (is_excused or trial.passed):
            self._explain(facts, trial)
        elif twin and not is_excused:
            facts.verdict, (name, facts.diagnosis) = "wrong", twin
            facts.problem = Problem(f"This holds only because `{name}` has the same mistake.")
        elif facts.check.points:
            # On the solution's functions, code has shown its own worth. A typed number has not.
            rests_on = non_attempts if is_typed or not is_excused else []
            self._refuse(facts, judged(target) or next(iter(rests_on), None))

    def _twin(self, trial: Trial) -> tuple[str, Diagnosis] | None:
        """A function that the property calls and that has the target's mistake, and the mistake.

        If they could vouch for each other, making it twice would cost less than once (law 2).
        """
        found = self._diagnoses.of_target
        for name in self._follow_through.called(trial):
            for theirs in found(name):
                for ours in found(trial.check.target):
                    if is_one_mistake(ours, theirs, in_one_question=True):
                        return name, ours
        return None

    def _explain(self, facts: Facts, trial: Trial) -> None:
        """The failure is not excused, or not yet."""
        problem = facts.problem
        assert problem is not None
        self._note_lack(facts, *(each.fault for each in trial.problems if each))
        facts.lacking = facts.lacking or misfit(trial, self.trials) or drift_behind(trial)
        kind = problem.fault.kind if problem.fault else None
        if kind == "missing" and not facts.faulty_helpers:
            facts.absence = problem.message
        else:
            facts.absence = unfinished(trial, self.trials)
        seconds = self._runner.run(SOLUTION, trial.check).seconds
        if kind == "timeout" and seconds > trial.check.seconds:
            facts.error = f"This check could not be run: the reference takes {seconds:.1f} s."
        # Any code can fail a demand, so only an attempt is said to have a particular mistake.
        found, target = self._diagnosis(trial), trial.check.target
        facts.diagnosis = None if found and self._non_attempt(target) else found

    def _diagnosis(self, trial: Trial) -> Diagnosis | None:
        """Under faulty helpers, a pattern in the output may be their doing, so it is not named."""
        own, on_solution = self._diagnoses.of(trial), self._follow_through.of(trial).on_solution
        if on_solution is None or (own and own.mistake):
            return own
        other = self._diagnoses.of(on_solution)
        return other if other and (other.mistake or other.credit) else None

    def _non_attempt(self, target: str) -> NonAttempt | None:
        """Trying a random function on other data can mislead, so better evidence comes first."""
        checks = (c for c in self.trials.assignment.checks if c.target == target)
        proofs = () if self.trials.absence(target) else (c for c in checks if c.shows_attempt)
        if any(self.trials.of(check).passed for check in proofs):
            return None
        return self._follow_through.non_attempt(target)

    def _refuse(self, facts: Facts, non_attempt: NonAttempt | None) -> None:
        facts.non_attempt = non_attempt
        if non_attempt and non_attempt.fault:
            self._note_lack(facts, non_attempt.fault)
            misfits = (
                misfit(each, self.trials) for each in self.trials.decisive(non_attempt.target)
            )
            facts.lacking = facts.lacking or next(filter(None, misfits), "")

    def _note_lack(self, facts: Facts, *faults: Fault | None) -> None:
        for fault in filter(None, faults):
            if reason := lack_behind(fault, self._runner):
                facts.lacking, facts.library = reason, fault.library
                return


def _scored(trial: Trial) -> Scored | None:
    """What the predictions of a score's trial earn, if it got any."""
    for case, outcome in zip(trial.table.cases, trial.table.outcomes, strict=True):
        # A failure holds the predictions only if they have a score.
        problem = outcome.problem
        has_score = not problem or (problem.actual is not None and not problem.is_misshapen)
        if trial.check.weigh and has_score:
            with suppress(Failure):
                return trial.check.weigh(case.args, outcome.steps[-1].reply.value)
    return None
