"""Naming the mistake behind a failed check. A wrong diagnosis is worse than none (law 8)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from grader.judge.explaining import handout, relations
from grader.judge.explaining.trials import Trial, Trials, conventions
from grader.judge.marking.facts import Diagnosis
from grader.judge.running.runner import NOTHING
from grader.judge.running.substitutes import Replacing, Subject
from grader.rubric.checks import Check
from grader.rubric.edits import Mistake, Variant


def adapted(check: Check, mistake: Mistake) -> Check:
    """The check on arguments that code with this mistake accepts."""
    return check.derive(("works on", mistake.number), adapt=mistake.works_on)


class Diagnoses:
    def __init__(self, trials: Trials) -> None:
        self._trials = trials
        self._runner = trials.runner
        self._found: dict[Trial, Diagnosis | None] = {}

    def of(self, trial: Trial) -> Diagnosis | None:
        if trial not in self._found:
            self._found[trial] = self._diagnose(trial)
        return self._found[trial]

    def of_target(self, target: str) -> list[Diagnosis]:
        failed = (trial for trial in self._trials.decisive(target, NOTHING) if not trial.passed)
        return list(filter(None, map(self.of, failed)))

    def reproducers(
        self, trial: Trial, variants: Iterable[Variant], replacing: Replacing = NOTHING
    ) -> Iterator[Variant]:
        """The variants of the solution that give the student's table. A hang ends the search."""
        check, own, first = trial.check, trial.table, next(iter(trial.failures), 0)
        for variant in variants:
            subject = Subject.solution(variant)
            if (outcome := self._runner.outcome(subject, check, first, replacing)) is None:
                continue
            if outcome.fault and outcome.fault.kind == "timeout":
                return
            is_likely = own.outcomes[first].is_like(outcome, check.tolerance)
            if is_likely and own.is_like(
                self._runner.run(subject, check, replacing), check.tolerance
            ):
                yield variant

    def _diagnose(self, trial: Trial) -> Diagnosis | None:
        trials, target = self._trials, trial.check.target
        is_blank = any(fault.kind == "missing" for fault in trial.table.faults)
        if not trial.failures or trial.was_cut_short or is_blank:
            return None
        peers = trials.decisive(target, trial.replacing)
        if trial not in peers:
            if not all(peer.passed for peer in peers):
                return self._inherit(trial, peers)
            peers = trials.of_target(target, "property", trial.replacing)
        return (
            self._known_mistake(trial, peers)
            or relations.find(trial, trials.assignment.targets[target])
            or handout.find(trials, trial)
            or relations.find_condition(trial)
        )

    def _inherit(self, trial: Trial, comparisons: list[Trial]) -> Diagnosis | None:
        """A property fails for the comparisons' reason, if that mistake breaks it too."""
        found = [self.of(each) for each in comparisons if not each.passed]
        for diagnosis in filter(None, found):
            if diagnosis.mistake is None:
                # Part marks say that it is right somewhere, so every output must be right there.
                if not diagnosis.credit or all(each and each.credit for each in found):
                    return diagnosis
                continue
            table = self._runner.run(Subject.solution(diagnosis.variant), trial.check)
            if any(outcome.problem for outcome in table.outcomes):
                return diagnosis
        return None

    def _known_mistake(self, trial: Trial, peers: list[Trial]) -> Diagnosis | None:
        """The mistake must reproduce every one of the `peers` that it affects, and no rival may."""
        known = [m for m in self._trials.assignment.mistakes if trial.check.target in m.targets]
        for mistake in known:  # their workers then start side by side
            if self._runner.stored(Subject.solution((mistake,)), trial.check) is None:
                self._runner.prepare(Subject.solution((mistake,)))
        fitting = {each: variant for each in known if (variant := self._fit(each, trial, peers))}
        if len(fitting) > 1:
            fitting = {
                mistake: variant
                for mistake, variant in fitting.items()
                if all(any(self.reproducers(peer, [variant])) for peer in peers)
            }
        if len(fitting) != 1:
            return None
        [(mistake, variant)] = fitting.items()
        return Diagnosis(mistake.name, mistake.hint, mistake.credit or 0.0, mistake, variant)

    def _fit(self, mistake: Mistake, trial: Trial, peers: list[Trial]) -> Variant | None:
        allowed = conventions(self._trials.assignment, trial.check.target)
        for variant in self.reproducers(trial, ((*each, mistake) for each in allowed)):
            if self._is_specific(variant, mistake, trial) and all(
                any(self.reproducers(peer, [variant])) or self._spares(variant, peer)
                for peer in peers
            ):
                return variant
        return None

    def _spares(self, variant: Variant, trial: Trial) -> bool:
        table = self._runner.run(Subject.solution(variant), trial.check)
        if table and trial.expected:
            return not any(table.differences(trial.expected, trial.check.tolerance))
        return bool(table) and not any(outcome.problem for outcome in table.outcomes)

    def _is_specific(self, variant: Variant, mistake: Mistake, trial: Trial) -> bool:
        """Raising an error in every case is something that many mistakes have in common."""
        if trial.table.has_values or mistake.works_on is None:
            return trial.table.has_values
        check = adapted(trial.check, mistake)
        expected = self._runner.run(Subject.solution(variant), check)
        if not expected.has_values:
            return False
        table = self._runner.run(self._trials.student, check, trial.replacing)
        return bool(table) and table.is_like(expected, check.tolerance)


def is_one_mistake(
    first: Diagnosis | None, second: Diagnosis | None, *, in_one_question: bool
) -> bool:
    """Within a question, an author's name for a mistake means one thing."""
    if first is None or second is None or first.name != second.name:
        return False
    if first.mistake and second.mistake:
        return first.mistake is second.mistake or in_one_question
    return bool(first.credit) and first == second
