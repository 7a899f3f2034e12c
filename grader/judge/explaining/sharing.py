"""Finding one mistake in several targets, so that it costs in only one of them (law 4).

The target that loses most pays, so a second mistake can never move the charge to a cheaper one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

from grader.judge.explaining.diagnosis import is_one_mistake
from grader.judge.explaining.follow_through import FollowThrough
from grader.judge.explaining.trials import Trials
from grader.judge.marking.facts import Facts, Sharing
from grader.judge.marking.rules import mark
from grader.judge.running.session import OutOfTime
from grader.judge.running.substitutes import SOLUTION, Replacing, Substitute
from grader.rubric.checks import Check


class Sharers:
    def __init__(
        self, trials: Trials, follow_through: FollowThrough, facts: Callable[[Check], Facts]
    ) -> None:
        self._trials = trials
        self._follow_through = follow_through
        self._facts = facts
        self._assignment = trials.assignment

    def of(self, facts: Facts) -> Sharing | None:
        target = facts.check.target
        if not _loss(facts) or facts.absence or facts.breach:
            return None
        if facts.non_attempt:  # it is no attempt because of its failures, so it goes with them
            is_own = facts.non_attempt.target == target
            failures = [each for each in self._failures(target) if not each.non_attempt]
            return self.of(failures[0]) if is_own and failures else None
        found = []
        for payer in self._payers(facts):
            with suppress(OutOfTime):
                found += [s for other in self._failures(payer) if (s := self._link(facts, other))]
        return min(found, key=lambda sharing: bool(sharing.code), default=None)

    def _failures(self, target: str) -> list[Facts]:
        checks = (c for c in self._assignment.checks if c.target == target and c.style != "speed")
        return [f for f in map(self._facts, checks) if _loss(f) and (f.problem or f.non_attempt)]

    def _payers(self, facts: Facts) -> Iterator[str]:
        """The targets that may have this mistake and that lose more, the costliest first."""
        check, names = facts.check, list(self._assignment.targets)
        related = {name for name in names if self._code_of(name) & self._code_of(check.target)}
        if _raising_line(facts) and self._assignment.targets[check.target].is_value:
            related.update(name for name in names if "." in name)  # a class may compute it
        if facts.diagnosis:
            namesakes = (m for m in self._assignment.mistakes if m.name == facts.diagnosis.name)
            related.update(name for mistake in namesakes for name in mistake.targets)
            related.update(names if facts.diagnosis.credit and not facts.diagnosis.mistake else ())
        ranks = {}
        for name in {*related, check.target}:
            with suppress(OutOfTime):
                ranks[name] = round(sum(map(_loss, self._failures(name))), 6), -names.index(name)
        ranked = sorted(ranks, key=ranks.__getitem__, reverse=True)
        yield from ranked[: ranked.index(check.target)] if check.target in ranks else ()

    def _link(self, ours: Facts, theirs: Facts) -> Sharing | None:
        questions = {question.id: question for question in self._assignment.questions}
        own, other = questions[ours.check.question], questions[theirs.check.question]
        payer = theirs.check.target
        if (
            not theirs.problem
            or other.option not in (None, own.option)
            or other.extra_credit > own.extra_credit
        ):
            return None  # a loss that may not count pays for nothing else
        if is_one_mistake(ours.diagnosis, theirs.diagnosis, in_one_question=own is other):
            return Sharing(payer)
        suspects = []
        for name in sorted(self._code_in(ours.check) & self._code_in(theirs.check)):
            is_apart = any(self._raises_only_outside(name, each.check) for each in (ours, theirs))
            if not is_apart and not self._is_proven_right(name, ours.check):
                if self._is_cured(name, ours.check, theirs.check):
                    return Sharing(payer)
                suspects.append(name)
        if (line := _raising_line(ours)) and line == _raising_line(theirs):
            suspects.append(line)
        are_named = all(each.diagnosis and each.diagnosis.mistake for each in (ours, theirs))
        return Sharing(payer, suspects[0]) if suspects and not are_named else None

    def _code_of(self, target: str) -> set[str]:
        """The target's private helpers, constants and class, but no other declared function."""
        root, declared = target.partition(".")[0], self._assignment.targets
        names = {target, root, *self._trials.uses(target), *self._trials.uses(root)}
        return {name for name in names if "." in name or name not in declared}

    def _code_in(self, check: Check) -> set[str]:
        """The code that a check runs in its target, the other methods of its object included."""
        root = check.target.partition(".")[0]
        steps = [s for s in self._trials.of(check).table.steps if s.target.split(".")[0] == root]
        code = {each for name in {step.target for step in steps} for each in self._code_of(name)}
        # A value is not followed through a class that computes it, so it shares the faulty methods.
        targets = self._assignment.targets
        for name, method in targets.items() if targets[check.target].is_value else ():
            if method.root in code - {root} and "." in name and self._trials.is_faulty(name):
                code |= self._code_of(name)
        return code - {root}

    def _raises_only_outside(self, code: str, check: Check) -> bool:
        """Whether the target is right wherever it returns, and its errors avoid this code."""
        trial, function = self._trials.of(check), code.rpartition(".")[2]
        faults = trial.table.faults
        are_outside = all(
            f.frames and function not in (x.function for x in f.frames) for f in faults
        )
        return trial.table.has_values and len(faults) == len(trial.failures) and are_outside

    def _is_proven_right(self, code: str, check: Check) -> bool:
        """A right target uses it, or the solution's helper of that name changes nothing.

        Labels and counts can be right in spite of it, so the target must give real numbers.
        """
        for name in self._assignment.targets:
            if name != code and code in self._code_of(name):
                compared, others = (
                    self._trials.of_target(name, s) for s in ("comparison", "property")
                )
                is_right = all(trial.passed for trial in compared + others)
                if is_right and any(trial.expected.has_fractions for trial in compared):
                    return True
        return any(
            each[code].name == code and not self._changes(check, each)
            for each in self._counterparts(code, check)
        )

    def _is_cured(self, code: str, ours: Check, theirs: Check) -> bool:
        """Whether a solution's helper, in place of `code`, mends our check and all of the payer.

        A payer that it does not mend has a second mistake, and may be paying for that one.
        """
        failed = (each.check for each in self._trials.decisive(theirs.target) if not each.passed)
        checks = [ours, theirs, *failed]
        return any(
            all(self._trials.of(c, {**self._base(c), code: each[code]}).passed for c in checks)
            for each in self._counterparts(code, ours)
        )

    def _counterparts(self, code: str, check: Check) -> Iterator[Replacing]:
        definition = self._trials.runner.outline(SOLUTION).definitions.get(check.target)
        names = [n for n in (definition.uses if definition else ()) if "." not in n + code]
        private = [name for name in names if name not in self._assignment.targets]
        for name in [code] if code in private else private:
            yield {**self._base(check), code: Substitute(SOLUTION, name)}

    def _base(self, check: Check) -> Replacing:
        on_solution = self._follow_through.of(self._trials.of(check)).on_solution
        return on_solution.replacing if on_solution else {}

    def _changes(self, check: Check, replacing: Replacing) -> bool:
        before, after = (self._trials.of(check, each) for each in (self._base(check), replacing))
        return before.was_cut_short or not before.table.is_like(after.table, check.tolerance)


def _raising_line(facts: Facts) -> str:
    """Where the code raised, unless follow-through has already weighed the failure."""
    fault = facts.problem.fault if facts.problem and facts.verdict is None else None
    return fault.frames[-1].place if fault and fault.frames else ""


def _loss(facts: Facts) -> float:
    return mark(facts).lost
