"""Naming the mistake behind a failed check. A wrong diagnosis is worse than none."""

from __future__ import annotations

from functools import partial

from msgspec import Struct

from grader.judge import relations
from grader.judge.key import conventions
from grader.judge.observe import alike, has_values, problems
from grader.judge.trials import Trial, Trials
from grader.rubric.variants import Mistake, Variant


class Diagnosis(Struct):
    name: str
    text: str
    credit: float = 0.0
    variant: Variant = ()  # of a known mistake: the edits that reproduce the student's output


class Diagnoses:
    def __init__(self, trials: Trials) -> None:
        self._trials = trials
        self._found: dict[str, Diagnosis | None] = {}

    def of(self, trial: Trial) -> Diagnosis | None:
        if trial.check.id not in self._found:
            self._found[trial.check.id] = self._diagnose(trial)
        return self._found[trial.check.id]

    def variant_of(self, target: str) -> Variant | None:
        """The variant of the solution that explains all of the target's failures, if one does."""
        failed = [trial for trial in self._trials.decisive(target) if not trial.passed]
        variants = {found.variant if (found := self.of(trial)) else () for trial in failed}
        return variants.pop() or None if len(variants) == 1 else None

    def charged_elsewhere(self, trial: Trial) -> str | None:
        """The other method that pays for the mistake behind this failure, if there is one."""
        found = self.of(trial)
        if found is None or not found.variant or not isinstance(found.variant[-1], Mistake):
            return None
        mistake, target = found.variant[-1], trial.check.target
        payer = mistake.charged_in(target)
        return payer if payer != target and mistake in (self.variant_of(payer) or ()) else None

    def helper_mistakes(self, target: str) -> Variant:
        """The known mistakes in the functions that the target uses."""
        helpers = self._trials.assignment.helpers_of(target)
        present = (name for name in helpers if not self._trials.is_missing(name))
        edits = (edit for name in present for edit in self.variant_of(name) or ())
        return tuple(dict.fromkeys(edit for edit in edits if isinstance(edit, Mistake)))

    def _diagnose(self, trial: Trial) -> Diagnosis | None:
        trials, target = self._trials, trial.check.target
        if trial.was_cut_short or "missing" in trial.fault_kinds:
            return None
        decisive = trials.decisive(target)
        if not any(other is trial for other in decisive):
            if not all(other.passed for other in decisive):
                return self._inherit(trial, decisive)
            decisive = trials.for_target(target, "property")
        if known := self._known_mistake(trial, decisive):
            return known
        if any(map(trials.is_faulty, trials.assignment.helpers_of(target))):
            return None  # a pattern in the output may be the helper's doing
        found = relations.find(trial, trials.assignment.targets[target])
        return Diagnosis(*found) if found else None

    def _inherit(self, trial: Trial, comparisons: list[Trial]) -> Diagnosis | None:
        """A property fails for the comparisons' reason, if that mistake breaks it too."""
        for diagnosis in (self.of(other) for other in comparisons if not other.passed):
            if diagnosis is None:
                continue
            if not diagnosis.variant:
                return diagnosis
            outcomes = self._trials.key.outcomes(trial.check, diagnosis.variant)
            if outcomes and any(outcome.problem for outcome in outcomes):
                return diagnosis
        return None

    def _known_mistake(self, trial: Trial, peers: list[Trial]) -> Diagnosis | None:
        """The mistake must reproduce every one of the `peers` that it affects, and no rival may."""
        target = trial.check.target
        known = [each for each in self._trials.assignment.mistakes if target in each.targets]
        for mistake in known:  # their workers then start side by side
            self._trials.key.outcomes(trial.check, (mistake,))
        fitting = {each: variant for each in known if (variant := self._fit(each, trial, peers))}
        if len(fitting) > 1:
            fitting = {
                mistake: variant
                for mistake, variant in fitting.items()
                if all(self._reproduces(variant, peer) for peer in peers)
            }
        if len(fitting) != 1:
            return None
        [(mistake, variant)] = fitting.items()
        return Diagnosis(mistake.name, mistake.hint, mistake.credit, variant)

    def _fit(self, mistake: Mistake, trial: Trial, peers: list[Trial]) -> Variant | None:
        target = trial.check.target
        inherited = tuple(edit for edit in self.helper_mistakes(target) if edit is not mistake)
        run = partial(self._trials.key.outcomes, trial.check)
        for base in dict.fromkeys([(), inherited]):
            styles = conventions(self._trials.assignment, target)
            for variant in trial.reproducers(((*base, *style, mistake) for style in styles), run):
                if self._is_specific(variant, mistake, trial) and all(
                    self._reproduces(variant, peer) or self._spares(variant, peer) for peer in peers
                ):
                    return variant
        return None

    def _reproduces(self, variant: Variant, trial: Trial) -> bool:
        return any(trial.reproducers([variant], partial(self._trials.key.outcomes, trial.check)))

    def _spares(self, variant: Variant, trial: Trial) -> bool:
        outcomes = self._trials.key.outcomes(trial.check, variant)
        return outcomes is not None and not any(problems(trial.check, outcomes, trial.expected))

    def _is_specific(self, variant: Variant, mistake: Mistake, trial: Trial) -> bool:
        """Raising an error in every case is something that many mistakes have in common."""
        check, key = trial.check, self._trials.key
        if has_values(trial.outcomes):
            return True
        if mistake.works_on is None or check.body is not None:
            ours = [outcome.problem and outcome.problem.message for outcome in trial.outcomes]
            theirs = key.outcomes(check, variant) or []
            return ours == [outcome.problem and outcome.problem.message for outcome in theirs]
        expected = key.outcomes(check, variant, mistake)
        if expected is None or not has_values(expected):
            return False
        outcomes = self._trials.launch(check, key.cases(check, mistake))()
        return alike(outcomes, expected, check.tolerance)
