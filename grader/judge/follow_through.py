"""Deciding whether a failed check is another function's fault, so that one mistake costs once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from grader.judge.diagnosis import Diagnoses
from grader.judge.key import LiveKey, conventions
from grader.judge.observe import Outcome, has_values
from grader.judge.proxies import Code
from grader.judge.session import Setting
from grader.judge.stand_ins import MadeUp, limited
from grader.judge.trials import Trial, Trials
from grader.rubric.checks import Check
from grader.rubric.variants import Variant
from grader.sandbox.protocol import StandIns


class FollowThrough:
    def __init__(self, trials: Trials, diagnoses: Diagnoses) -> None:
        self._trials = trials
        self._diagnoses = diagnoses
        self._excused: dict[Check, bool] = {}
        self._settings: dict[tuple[object, ...], Setting] = {}  # kept, so that fits are shared

    def culprits(self, target: str) -> list[str]:
        """The target's helpers that are wrong in themselves."""
        return [name for name in self._trials.assignment.helpers_of(target) if self.is_wrong(name)]

    def is_wrong(self, target: str) -> bool:
        trials = self._trials
        if not trials.is_faulty(target):
            return False
        failed = [trial for trial in trials.decisive(target) if not trial.passed]
        return trials.is_missing(target) or not failed or not all(map(self.excuses, failed))

    def excuses(self, trial: Trial) -> bool:
        """The failure comes from the helpers alone. A missing or trivial one excuses nothing."""
        if trial.check not in self._excused:
            culprits = self._attempted_culprits(trial.check.target)
            decide = self._comparison if trial.check.style == "comparison" else self._property
            self._excused[trial.check] = bool(culprits) and decide(trial, culprits)
        return self._excused[trial.check]

    def cannot_tell(self, trial: Trial) -> bool:
        """A helper stops the caller, and even the reference fails this check on stand-ins."""
        live, culprits = self._trials.live, self._attempted_culprits(trial.check.target)
        faults = [problem.fault for problem in trial.problems if problem and problem.fault]
        places = {frame.function for fault in faults for frame in fault.frames}
        if live is None or not places & set(culprits):
            return False
        return any(o.problem for o in live.on_stand_ins(trial.check, (), tuple(culprits)) or ())

    def may_excuse(self, trial: Trial) -> bool:
        """The check wants the true result, which no caller of these helpers can give."""
        check = trial.check
        if not check.needs_reference or self._trials.for_target(check.target, "comparison"):
            return False
        culprits = self._attempted_culprits(check.target)
        return bool(culprits) and self._reference_fails_too(trial, culprits)

    def bystanders(self, trial: Trial) -> list[str]:
        """Faulty functions that the check itself called, such as a gradient check's objective."""
        trials, targets = self._trials, self._trials.assignment.targets
        own = targets[trial.check.target]
        called = {step.target for index in trial.failures for step in trial.outcomes[index].steps}
        found = [
            name
            for name, other in targets.items()
            if name in called and other.root != own.root and trials.is_faulty(name)
        ]
        # A number that is said to come from one's own run needs that run.
        return [] if own.is_value and any(map(trials.is_missing, found)) else found

    def rerun_without(self, trial: Trial, bystanders: list[str]) -> Trial | None:
        """The same check, with the reference answering its calls to the bystanders."""
        trials, student = self._trials, self._trials.student
        if trials.live is None:
            return None
        roots = [trials.assignment.targets[name].root for name in bystanders]
        reruns = []
        for convention in conventions(trials.assignment, *bystanders):
            if (oracle := trials.live.oracle_with(convention)) is None:
                continue
            setting = Setting(None, dict.fromkeys(roots, oracle), student.setting.stopped)
            with student.within(self._settings.setdefault((*convention, *roots), setting)):
                reruns.append(trials.run(trial.check))
            if reruns[-1].try_conventions():
                return reruns[-1]
        return reruns[0]

    def _attempted_culprits(self, target: str) -> list[str]:
        culprits = self.culprits(target)
        return culprits if all(map(self._trials.is_attempted, culprits)) else []

    def _comparison(self, trial: Trial, culprits: list[str]) -> bool:
        """The caller does what the reference caller does, given the same helpers."""
        check, key, live = trial.check, self._trials.key, self._trials.live
        if live is not None and self._passes_on_stand_ins(check, culprits, live):
            return True
        if trial.try_conventions():
            return True
        # The key has the reference caller's output on helpers with known mistakes.
        mistakes = self._diagnoses.helper_mistakes(check.target)
        if mistakes and self._reproduced(trial, lambda c: key.outcomes(check, (*mistakes, *c))):
            return True
        return live is not None and self._reproduced(
            trial, partial(self._reference_on_helpers, check, culprits, live)
        )

    def _property(self, trial: Trial, culprits: list[str]) -> bool:
        check, trials = trial.check, self._trials
        if comparisons := trials.for_target(check.target, "comparison"):
            failed = [other for other in comparisons if not other.passed]
            if failed:
                return all(map(self.excuses, failed))
        live = trials.live
        if live is not None and self._passes_on_stand_ins(check, culprits, live):
            return True
        # If the reference caller fails here too, the caller's other checks have to speak for it.
        others = comparisons + trials.for_target(check.target, "property")
        return any(other.passed for other in others) and self._reference_fails_too(trial, culprits)

    def _reference_fails_too(self, trial: Trial, culprits: list[str]) -> bool:
        check, trials, live = trial.check, self._trials, self._trials.live
        mistakes = self._diagnoses.helper_mistakes(check.target)
        outcomes = trials.key.outcomes(check, mistakes) if mistakes else None
        if outcomes is None and live is not None:
            outcomes = self._reference_on_helpers(check, culprits, live, ())
        return outcomes is not None and _messages(trial.outcomes) <= _messages(outcomes)

    def _reproduced(self, trial: Trial, run: Callable[[Variant], Sequence[Outcome] | None]) -> bool:
        if "timeout" in trial.fault_kinds or not has_values(trial.outcomes):
            return False  # that both hang, or both raise, proves nothing
        variants = conventions(self._trials.assignment, trial.check.target)
        return next(trial.reproducers(variants, run), None) is not None

    def _passes_on_stand_ins(self, check: Check, culprits: list[str], live: LiveKey) -> bool:
        expectation = partial(live.on_stand_ins, check, names=tuple(culprits))
        with self._trials.student.within(Setting(MadeUp(culprits, live.oracle))):
            return self._trials.run(check, expectation).passed

    def _reference_on_helpers(
        self, check: Check, culprits: list[str], live: LiveKey, convention: Variant
    ) -> Sequence[Outcome] | None:
        student = self._trials.student
        if any(name in student.setting.stopped for name in culprits):
            return None

        def helpers() -> StandIns:
            student.allow(check.seconds)
            student.begin_case(0)
            return limited({name: getattr(Code(student), name) for name in culprits})

        return live.under(helpers, check, convention, live.cases(check))


def _messages(outcomes: Sequence[Outcome]) -> set[str]:
    return {outcome.problem.message for outcome in outcomes if outcome.problem}
