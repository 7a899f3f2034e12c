"""Whether a target is right in itself, when functions that its check depends on are not (law 4).

Route one runs the student's target on the solution's helpers. Route two runs the solution's target
on the student's helpers, and asks whether that gives the student's values.

A class cannot answer from another process, so only its known mistakes can be tried.
"""

from __future__ import annotations

from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from grader.judge.explaining.attempts import Attempts
from grader.judge.explaining.diagnosis import Diagnoses, is_one_mistake
from grader.judge.explaining.swaps import Swaps
from grader.judge.explaining.trials import Trial, Trials, conventions
from grader.judge.marking.facts import NonAttempt, Verdict
from grader.judge.running.substitutes import SOLUTION, Replacing, Substitute
from grader.judge.running.table import Table, is_same
from grader.rubric.checks import Check
from grader.rubric.edits import Variant


class Following(Struct, frozen=True):
    """What came of following one check through."""

    verdict: Verdict | None = None  # None if it depends on nothing that is faulty
    is_doubtful: bool = False
    faulty_helpers: list[str] = []
    #: Route one. It has seen the solution's answers, so no value or line of it may be shown.
    on_solution: Trial | None = None
    called: list[str] = []  # with those that the check reaches only once a faulty one is replaced


class Suspects(Struct, frozen=True):
    """The functions that may be the cause of a check's failure, other than its target."""

    names: list[str]
    inside: list[str]  # those that the student's own code calls, and not only the check
    slow: list[str]  # they pass their own checks, and ran out of time in this one
    undeclared: set[str]  # the student's code calls them, though the rubric does not say so


class FollowThrough:
    def __init__(self, trials: Trials, diagnoses: Diagnoses, attempts: Attempts) -> None:
        self._trials = trials
        self._diagnoses = diagnoses
        self._attempts = attempts
        self._swaps = Swaps(trials, diagnoses)
        self._targets = trials.assignment.targets
        self._found: dict[Trial, Following] = {}

    def of(self, trial: Trial) -> Following:
        if trial not in self._found:
            self._found[trial] = Following()  # two checks may each call the other's target
            self._found[trial] = self._under_classes(trial, self._follow(trial))
        return self._found[trial]

    def non_attempt(self, target: str) -> NonAttempt | None:
        """A target is an attempt if it is one on its own helpers, or on the solution's."""
        trials = () if self._targets[target].is_value else self._trials.decisive(target)
        failed = (trial for trial in trials if not trial.passed)
        following = next((each for each in map(self.of, failed) if each.on_solution), Following())
        other = following.on_solution
        if other and other.table and not self._attempts.non_attempt(target, other.replacing):
            return None
        own = self._attempts.non_attempt(target)
        may_be_excused = following.verdict not in (None, "wrong")
        return replace(own, kind="doubtful") if own and may_be_excused else own

    def called(self, trial: Trial) -> list[str]:
        """The other targets that the check itself calls, such as a gradient check's objective."""
        return (not trial.passed and self.of(trial).called) or self._called_in(trial)

    def _called_in(self, *trials: Trial) -> list[str]:
        root = self._targets[trials[0].check.target].root
        names = {name for trial in trials for step in trial.table.steps for name in step.names}
        return [n for n, t in self._targets.items() if t.root != root and names & {n, t.root}]

    def _follow(self, trial: Trial, *earlier_tries: Trial) -> Following:
        called = self._called_in(trial, *earlier_tries)
        suspects = self._suspects(trial, called)
        if not suspects.names:
            return Following()
        on_solution = self._route_one(trial, suspects)
        if self._called_in(trial, *earlier_tries, on_solution) != called:
            # The check now gets further, and what it calls there may be faulty too.
            return self._follow(trial, *earlier_tries, on_solution)
        verdict, routes_disagree = self._verdict(trial, on_solution, suspects.inside)
        origins = [name for name in suspects.names if not self._is_excused(name)]
        # A time-out is no pass (law 3). Nor may one fetch an answer by calling any wrong function.
        is_doubtful = verdict == "right" and (
            routes_disagree
            or bool(suspects.slow)
            or not all(map(self._diagnoses.of_target, suspects.undeclared.intersection(origins)))
        )
        return Following(verdict, is_doubtful, origins or suspects.names, on_solution, called)

    def _under_classes(self, own: Trial, following: Following) -> Following:
        """A failure that its functions do not excuse may come from a class that the target uses."""
        target, diagnoses = self._targets[own.check.target], self._diagnoses
        if own.passed or following.verdict == "right" or target.is_value:
            return following
        used = self._trials.classes_used(target.name)
        methods = [name for name, each in self._targets.items() if each.root in used]
        origins = [n for n in methods if self._trials.is_faulty(n) and not self._is_excused(n)]
        if not origins or self._is_blank(own) or ((found := diagnoses.of(own)) and found.mistake):
            return following
        origins += [name for name in following.faulty_helpers if name not in origins]
        known = self._known_mistakes(origins)
        allowed = conventions(self._trials.assignment, target.name)
        is_comparable = known and own.expected and own.table.has_values
        variants = [(*known, *each) for each in allowed if is_comparable]
        verdict: Verdict = "right" if any(diagnoses.reproducers(own, variants)) else "unknown"
        return replace(following, verdict=verdict, faulty_helpers=origins, is_doubtful=False)

    def _known_mistakes(self, targets: list[str]) -> Variant:
        found = (each for name in targets for each in self._diagnoses.of_target(name))
        return tuple(dict.fromkeys(each.mistake for each in found if each.mistake))

    def _is_blank(self, trial: Trial) -> bool:
        """Whether the target, or its own class, stops at a part that is not written."""
        found = self._trials.outline.definitions.get(self._targets[trial.check.target].root)
        ends = (f.frames[-1] for f in trial.table.faults if f.kind == "missing" and f.frames)
        return found is not None and any(
            end.file == found.listing.start.file
            and 0 <= end.line - found.listing.start.line <= found.listing.code.count("\n")
            for end in ends
        )

    def _suspects(self, trial: Trial, called: list[str]) -> Suspects:
        trials, target, is_faulty = self._trials, trial.check.target, self._trials.is_faulty
        faults = [(step.target, step.reply.fault) for step in trial.table.steps if step.reply.fault]
        hung = {name for name, fault in faults if fault.kind == "timeout"}
        slow = [name for name in called if name in hung and not is_faulty(name)]
        # What is replaced as a whole needs none of its own helpers replaced.
        kept = [target, *(name for name in called if name not in slow and not is_faulty(name))]
        declared = {helper for name in kept for helper in trials.assignment.helpers_of(name)}
        driven = (step.names for step in trial.table.steps if step.call.action == "drive")
        declared |= {name for names in driven for name in names if name in called}
        # A value has no uses on record, but its traceback shows the code that computes it.
        frames = (frame for name, fault in faults if name == target for frame in fault.frames)
        used = [f.function for f in frames if self._targets[target].is_value]
        reached = trials.reach(target, *self._targets.keys() & used)
        helpers = declared | {name for name in reached if "." not in name}
        depended_on = helpers.union(called) - {target}
        names = [n for n in self._targets if n in slow or (n in depended_on and is_faulty(n))]
        return Suspects(names, [n for n in names if n in helpers], slow, helpers - declared)

    def _is_excused(self, target: str) -> bool:
        failed = [trial for trial in self._trials.decisive(target) if not trial.passed]
        return bool(failed) and all(self.of(trial).verdict == "right" for trial in failed)

    def _verdict(self, own: Trial, on_solution: Trial, inside: list[str]) -> tuple[Verdict, bool]:
        """The verdict, and whether the two routes disagree about it."""
        if on_solution.passed or self._passes_as_the_solution_does(on_solution):
            return "right", False
        is_refuted, agrees = self._is_refuted(own, on_solution), self._route_two(own, inside)
        diagnosis = self._diagnoses.of(own)
        theirs = (each for name in inside for each in self._diagnoses.of_target(name))
        # With a copy of a helper's known mistake it is wrong, and `sharing` says which one pays.
        is_copy = is_refuted and any(
            is_one_mistake(diagnosis, each, in_one_question=True) for each in theirs
        )
        if agrees and not is_copy:
            # If it calls the helpers and still fails on the solution's, its own may hide a mistake.
            return "right", is_refuted and on_solution.table.used_substitute
        if is_refuted or (diagnosis and diagnosis.mistake):
            return "wrong", False
        was_tried = on_solution.table or on_solution.table.error
        return "unknown" if was_tried else "only at grading", False

    def _route_one(self, own: Trial, suspects: Suspects) -> Trial:
        """The first replacement that passes, or else the first that was tried."""
        tried: list[Trial] = []
        for replacing in self._swaps.candidates(own.check.target, suspects.names, suspects.inside):
            # One hang is enough to wait for, with each set of helpers.
            if not any(
                each.was_cut_short and each.replacing.keys() == replacing.keys() for each in tried
            ):
                tried.append(self._trials.of(own.check.original, replacing))
                if tried[-1].passed or not tried[0].table.used_substitute:
                    break
        return tried[-1] if tried[-1].passed else tried[0]

    def _passes_as_the_solution_does(self, trial: Trial) -> bool:
        """A helper in another process draws other random numbers, for the solution too."""
        if not (trial.expected and trial.table.has_values):
            return False
        expected = self._trials.runner.run(SOLUTION, trial.check, _as_declared(trial.replacing))
        return bool(expected) and not any(trial.table.differences(expected, trial.check.tolerance))

    def _is_refuted(self, own: Trial, on_solution: Trial) -> bool:
        """Whether route one failed through the target's own fault, and not through the swap."""
        if not on_solution.failures or any(p and p.deferred for p in on_solution.problems):
            return False
        swapped = self._trials.runner.run(SOLUTION, own.check, _as_declared(on_solution.replacing))
        if not swapped or any(outcome.problem for outcome in swapped.outcomes):
            return False
        helpers = (trial for name in on_solution.replacing for trial in self._trials.decisive(name))
        if any(step.reply.changed for trial in helpers for step in trial.table.steps):
            return False  # it may rely on an update in place, which another process cannot make
        if not (faults := on_solution.table.faults):
            return True
        if any(frame.function in on_solution.replacing for frame in faults[0].frames):
            return False  # top-level code, which runs only once, has the student's own helper
        if faults[0].ends_worker:
            return own.was_cut_short
        # An error may come from a spelling or a format of the student's own, such as a cache's.
        places = {frame.place for fault in own.table.faults for frame in fault.frames[-1:]}
        is_met_anyway = any(frame.place in places for frame in faults[0].frames[-1:])
        return is_met_anyway or not faults[0].may_be_refusal or faults[0].cause == "arguments"

    def _route_two(self, own: Trial, inside: list[str]) -> bool:
        """Whether the solution's target, on the student's helpers, gives the student's values.

        A difference refutes nothing, since wrong helpers can magnify a rounding error.
        """
        check, runner, diagnoses = own.check, self._trials.runner, self._diagnoses
        is_idle = any(each and each.is_idle for each in map(self._attempts.non_attempt, inside))
        if not inside or own.was_cut_short or not own.table.has_values or is_idle:
            return False  # that both hang, both raise, or both give a constant proves nothing
        replacing = {name: Substitute(self._trials.student, name) for name in inside}
        if check.style == "property":
            return _same_results(check, own.table, runner.run(SOLUTION, check, replacing))
        allowed = list(conventions(runner.assignment, check.target))
        # The solution with the helpers' known mistakes is the same run, and a kit has it stored.
        known = self._known_mistakes(inside)
        stored = diagnoses.reproducers(own, [(*known, *each) for each in allowed if known])
        return next(chain(stored, diagnoses.reproducers(own, allowed, replacing)), None) is not None


def _as_declared(replacing: Replacing) -> Replacing:
    """The same swap, as it would affect the solution."""
    return {name: Substitute(SOLUTION, s.name) for name, s in replacing.items() if s.is_inside}


def _same_results(check: Check, ours: Table, theirs: Table) -> bool:
    """A property has no value of its own, so what the target returned in it is compared."""
    own, other = (
        [step.reply.value for step in table.steps if step.target == check.target]
        for table in (ours, theirs)
    )
    is_alike = ours.is_like(theirs, check.tolerance) and is_same(own, other, check.tolerance)
    return is_alike and any(value is not None for value in own)
