"""What a rubric says of a training function, and how its runs are read."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from typing import Any, Literal, get_args

import numpy as np

from grader.errors import AssignmentError
from grader.judge.running.proxies import Code, Run, shared
from grader.program import Watched
from grader.rubric.checks import Body
from grader.rubric.deferring import left_to_a_person
from grader.rubric.parts import BasicPart, require_lists
from grader.rubric.recipes import Recipe, no_input
from grader.rubric.training import Descent, Iterate, find_descent, require_effect
from grader.stock.answers import fraction
from grader.stock.datasets import Examples
from grader.stock.options import StockOptions
from grader.values.failure import Failure, Problem, defer
from grader.values.forms import Array, column, matrix, sequence, vector

Settings = Mapping[str, Any]
Quantity = Literal[
    "weights",
    "objective",
    "training_loss",
    "training_accuracy",
    "validation_loss",
    "validation_accuracy",
]
History = dict[Quantity, Array]


class BasicLoop:
    """A training function's description, which the stock checks are built from."""

    def __init__(
        self,
        target: str,
        *,
        objective: str,
        data: Callable[[str], Examples],
        scores: Callable[[Code, Array, Array, Array], tuple[float, float]],
        switches: Mapping[str, str] | None = None,
        optional: str = "",
        returns: Sequence[Quantity] = (),
        logs: Sequence[Quantity] = (),
        summed: bool = False,
        rate: str = "learning_rate",
        steps: str = "num_iterations",
        penalty: str = "",
        penalised_objective: str = "",
        seconds: float = 60,
    ) -> None:
        """Describe `target(settings, *switches)`, whose settings are a dict.

        `objective(weights, inputs, targets, settings)` is the student's function that gives a loss
        and then its gradient. `data(name)` gives the sets "train", "valid" and "test", and
        `scores(student, weights, inputs, targets)` the student's own loss and accuracy.

        `switches` maps each further parameter to the set that it selects when true: "test" takes
        the place of the validation set, and any other that of the training set. `optional` is the
        name of the first parameter, if the function is also called without it.

        The result is a tuple of what `returns` lists, or a table with a row for each step and the
        columns that `logs` lists. A `summed` objective adds up the examples' losses: a step then
        divides by their number, and a loss may be shown either way.

        `rate`, `steps` and `penalty` are keys of the settings. The penalty is on when its value is
        true, and training then uses the `penalised_objective`, if that is a function of its own.

        Example:
            TrainingLoop("train", objective="cost", data=load, scores=scores, returns=["weights"])
        """
        require_lists(returns=returns, logs=logs)
        if unknown := {*returns, *logs} - set(get_args(Quantity)):
            known = ", ".join(get_args(Quantity))
            raise AssignmentError(f"{target} cannot give {min(unknown)!r}: choose from {known}")
        if "weights" in logs or (returns and logs):
            raise AssignmentError(f"{target} either `returns` a tuple, or `logs` rows of numbers")
        if penalised_objective and not penalty:
            raise AssignmentError("a `penalised_objective` needs the `penalty` that turns it on")
        if not (callable(data) and callable(scores)):
            raise AssignmentError("`data` and `scores` should be functions")
        self.target = target
        self.objectives = [name for name in (objective, penalised_objective) if name]
        self.data = data
        self.switches = dict(switches or {})
        self.training_sets = ["train", *(s for s in self.switches.values() if s != "test")]
        self.optional = optional
        self.returns = list(returns)
        self.logs = list(logs)
        self.summed = summed
        self.rate, self.steps, self.penalty = rate, steps, penalty
        self.seconds = seconds
        self.scores_as_given = scores
        self._run = shared(self.rerun)
        self._drawing = shared(self._draw)

    # For a rubric's own checks.

    def is_standard(self, student: Code) -> bool:
        """Whether it has the stub's parameters. One that was written from a handout may not.

        Example:
            if loop.is_standard(student): ...
        """
        first, *rest = getattr(student, self.target).parameters or [""]
        return self.optional in ("", first) and rest[: len(self.switches)] == list(self.switches)

    def as_the_stub_asks(self, student: Code) -> AbstractContextManager[None]:
        """For demands that only the stub makes: of any other function, they are left to a person.

        Example:
            with loop.as_the_stub_asks(student):
                require(len(log) == 10, "It should log each step.")
        """
        return left_to_a_person(not self.is_standard(student))

    def run(self, student: Code, *args: Any) -> tuple[Any, Descent]:
        """The result and the descent of a call, which all the checks share.

        Example:
            _, descent = loop.run(student, settings)
        """
        return self._run(student, *args)

    def rerun(self, student: Code, *args: Any) -> tuple[Any, Descent]:
        """Like `run`, but a new call each time, so that a random start shows.

        Example:
            weights = loop.rerun(student, settings)[1].ends[-1]
        """
        try:
            run = getattr(student, self.target).run(*args, watch=self.objectives)
        except Failure as failure:
            if args and failure.cause == "key" and not self.is_standard(student):
                defer("It may need a hyperparameter of your own, so a person will read it.")
            raise
        return run.value, self.descent_in(run, *args[:1])

    def scores(self, student: Code, weights: Array, examples: Examples) -> tuple[float, float]:
        """The student's own loss, and accuracy as a fraction.

        Example:
            loss, accuracy = loop.scores(student, weights, load("valid"))
        """
        loss, accuracy = self.scores_as_given(student, weights, *examples)
        return loss, fraction(accuracy, "accuracy")

    def history_in(self, run: Run, settings: Settings, name: str = "train") -> History:
        """What the function gave, when a `run` that watches it called it so on the set `name`.

        Example:
            run = student.tune.run(watch=["train"])
            losses = loop.history_in(run, settings)["validation_loss"]
        """
        for call in reversed(self.calls_in(run, name)):
            used = call.args[0] if call.args and isinstance(call.args[0], dict) else {}
            if all(key in used and np.array_equal(used[key], settings[key]) for key in settings):
                return self.history(call.value, settings)
        message = f"It does not call `{self.target}` with these settings on the set {name!r}."
        raise Failure(Problem(message))

    # For the stock checks.

    def holds(
        self,
        part: BasicPart,
        target: str,
        points: float,
        options: StockOptions,
        recipe: Recipe = no_input,
    ) -> Callable[[Body], Body]:
        """`part.holds`, with the loop's time limit unless the options have one."""
        return part.holds(
            target, recipe, points=points, **(StockOptions(seconds=self.seconds) | options)
        )

    def is_penalised(self, settings: Settings | None = None) -> bool:
        """Whether these settings call for the penalised objective."""
        return bool(self.objectives[1:] and settings and settings.get(self.penalty))

    def objective_for(self, settings: Settings | None = None) -> str:
        """The name of the objective that these settings call for."""
        return self.objectives[-1 if self.is_penalised(settings) else 0]

    def descent_in(self, run: Run, settings: Settings | None = None) -> Descent:
        """Either objective may be used, and one may call the other, so the apt one goes first."""
        names = self.objectives[:: -1 if self.is_penalised(settings) else 1]
        *others, last = [name for name in names if run.calls_to(name)] or names[:1]
        for name in others:
            with suppress(Failure):
                return find_descent(run.calls_to(name), name)
        return find_descent(run.calls_to(last), last)

    def switches_for(self, name: str) -> tuple[bool, ...]:
        """The arguments after the settings that select the set `name`."""
        return tuple(each == name for each in self.switches.values())

    def calls_in(self, run: Run, name: str) -> list[Watched]:
        """The watched calls to the function that select the set `name`."""

        def selects(call: Watched) -> bool:
            passed = [np.array_equal(each, True) for each in call.args[1:]]
            passed += [False] * len(self.switches)
            return tuple(passed[: len(self.switches)]) == self.switches_for(name)

        return list(filter(selects, run.calls_to(self.target)))

    def gives(self, student: Code, run: Run, *quantities: Quantity) -> bool:
        """Whether the run called the function, and these can be read from its result."""
        is_listed = set(quantities) <= {*self.returns, *self.logs}
        return is_listed and self.is_standard(student) and bool(run.calls_to(self.target))

    def history(self, value: Any, settings: Settings | None = None) -> History:
        """A result's parts, by name."""
        if self.logs:
            rows = settings[self.steps] if settings else len(matrix(value, "log"))
            columns = matrix(value, "log", shape=(rows, len(self.logs))).T
            return dict(zip(self.logs, columns, strict=True))
        name = f"the result of {self.target}"
        parts = sequence(value, name, size=len(self.returns)) if self.returns[1:] else [value]
        return {
            key: (column if key == "weights" else vector)(part, key)
            for key, part in zip(self.returns, parts, strict=False)
        }

    def in_any_unit(self, loss: Any, examples: Examples) -> list[Any]:
        """The loss, and if it is a sum, the same per example."""
        return [loss, loss / len(examples[0])] if self.summed else [loss]

    def is_main_run(self, descent: Descent, *args: Any) -> bool:
        """Students edit the function for each experiment, so any of them may be left in it.

        The main one is on the set "train". If no settings are passed, it has no penalty, and one
        learning rate.
        """
        ends = descent.steps[0], descent.steps[-1]
        if any(step.is_on(*self.data(name)) for step in ends for name in self.training_sets[1:]):
            return False
        has_one_rate = np.isclose(ends[0].rate, ends[1].rate, rtol=1e-3)
        has_penalty = any(np.any(setting(step, self.penalty)) for step in ends)
        return bool(args or (has_one_rate and not has_penalty))

    def main_descent(self, student: Code, *args: Any) -> Descent:
        """The descent of the main run. Numbers cannot be checked against any other."""
        _, descent = self.run(student, *args)
        if not self.is_main_run(descent, *args):
            defer("Your code is set up for another experiment, so a person will mark this.")
        return descent

    def require_training(self, student: Code, weights: Array, examples: Examples) -> None:
        """The weights have another loss than an untrained model's."""
        require_effect(lambda w: self.scores(student, w, examples)[0], 0 * weights, weights)

    def drawing(self, student: Code, name: str, *args: Any, traced: bool = True) -> Run:
        """The shared run of a function that draws. Watching the objective is slow, so optional."""
        return self._drawing(student, name, traced, *args)

    def _draw(self, student: Code, name: str, traced: bool, *args: Any) -> Run:
        watch = [self.target, *(self.objectives if traced else ())]
        run: Run = getattr(student, name).run(*args, watch=watch, draws=True)
        return run


def setting(step: Iterate, key: str) -> Any:
    """One of the settings that the objective was given, or None."""
    return step.settings.get(key) if isinstance(step.settings, dict) else None
