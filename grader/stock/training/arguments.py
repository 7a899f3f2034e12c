"""Checks that a training function does as its arguments say, and gives what the stub asks for."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Literal

import numpy as np

from grader.errors import AssignmentError
from grader.judge.running.proxies import Code
from grader.rubric.deferring import left_to_a_person
from grader.rubric.parts import BasicPart
from grader.rubric.recipes import Recipe
from grader.rubric.training import Descent
from grader.stock.datasets import Examples
from grader.stock.options import StockOptions
from grader.stock.training.loop import BasicLoop, History, Quantity, Settings
from grader.values.compare import expect
from grader.values.failure import Failure, require
from grader.values.forms import Array, column, mapping

if TYPE_CHECKING:
    from typing_extensions import Unpack

TRIAL_STEPS = 10

Role = Literal["training", "validation"]
SCORES: dict[Role, tuple[Quantity, Quantity]] = {
    "training": ("training_loss", "training_accuracy"),
    "validation": ("validation_loss", "validation_accuracy"),
}


def follows_arguments(
    loop: BasicLoop,
    part: BasicPart,
    settings: Settings,
    *,
    points: float,
    **options: Unpack[StockOptions],
) -> None:
    """It trains with these `settings` on each training set, and gives what it `returns`.

    A function without the stub's parameters passes if it trains at all.

    Example:
        loop.follows_arguments(part, {"learning_rate": 0.03, "num_iterations": 10}, points=1)
    """
    require_schedule_keys(loop, settings)

    @loop.holds(part, loop.target, points, options)
    def follows_arguments(student: Code) -> None:
        """If it has our template's arguments, it follows them and returns what that asks for."""
        loop.run(student, *([] if loop.optional else [settings]))
        for name in loop.training_sets if loop.is_standard(student) else ():
            value, descent = loop.run(student, settings, *loop.switches_for(name))
            _require_settings(loop, descent, settings)
            _require_set(loop, descent, name)
            if loop.returns:
                with left_to_a_person():  # a handout seldom says what to return
                    history = loop.history(value)
                _require_ends(loop, student, descent, history)


def follows_switches(
    loop: BasicLoop,
    part: BasicPart,
    settings: Settings,
    *,
    points: float,
    **options: Unpack[StockOptions],
) -> None:
    """Each switch selects its set, and the penalty's setting selects the objective.

    `settings` are those of a short run without the penalty. A function without the stub's
    parameters passes if it trains at all.

    Example:
        loop.follows_switches(part, {"learning_rate": 0.002, "num_iterations": 10}, points=1)
    """
    require_schedule_keys(loop, settings)
    if "test" in loop.switches.values() and not set(SCORES["validation"]) & set(loop.logs):
        raise AssignmentError('a switch to "test" shows only in `logs` of the validation scores')
    variants = [settings, {**settings, loop.penalty: True}][: len(loop.objectives)]

    @loop.holds(part, loop.target, points, options)
    def follows_switches(student: Code) -> None:
        """If it has our template's switches, it follows them."""
        descents = [loop.run(student, each)[1] for each in variants]
        if not loop.is_standard(student):
            return
        for name in loop.training_sets[1:]:
            _, descent = loop.run(student, settings, *loop.switches_for(name))
            is_followed = descent.steps[-1].is_on(*loop.data(name))
            is_stuck = descents[0].steps[-1].is_on(*loop.data(name))
            require(is_followed and not is_stuck, f"It takes no notice of `{_switch(loop, name)}`.")
        if "test" in loop.switches.values():
            message = f"It takes no notice of `{_switch(loop, 'test')}`."
            require(not _ignores_test(loop, student, settings), message)
        if loop.objectives[1:]:
            plain, penalised = (_is_plain(loop, student, each, settings) for each in descents)
            message = f"The penalty does not come and go with `{loop.penalty}`."
            require(plain and not penalised, message)


def logs_progress(
    loop: BasicLoop,
    part: BasicPart,
    recipe: Recipe,
    *,
    points: float,
    **options: Unpack[StockOptions],
) -> None:
    """Each column of its result has what `logs` says, for the `recipe`'s settings.

    A row may be from before its step or after it, and an accuracy may be a percentage.

    Example:
        loop.logs_progress(part, short_run, points=1, cases=3)
    """
    if not loop.logs:
        raise AssignmentError(f"say what {loop.target} `logs`, in its `TrainingLoop`")

    @loop.holds(part, loop.target, points, options, recipe)
    def logs_progress(student: Code, settings: Settings) -> None:
        """The log has the results of each iteration."""
        value, descent = loop.run(student, settings)
        step = descent.steps[1]
        own = step.data, step.targets
        # Without the stub's switches, students get their test results by editing the function.
        held_out = ["valid"] if loop.is_standard(student) else ["valid", "test"]
        with loop.as_the_stub_asks(student):
            log = loop.history(value, settings)
            has_objective = _starts_with(log, "objective", loop.in_any_unit(step.loss, own))
            require(has_objective, "The log's column for the objective holds something else.")
            is_logged = _is_logged(loop, student, log, descent, "training", own)
            require(is_logged, "The log's columns for the training set are not its results.")
            is_logged = any(
                _is_logged(loop, student, log, descent, "validation", loop.data(name))
                for name in held_out
            )
            require(is_logged, "The log's columns for the validation set are not its results.")


def set_for_testing(loop: BasicLoop, student: Code, settings: Settings | None = None) -> Examples:
    """The test set, or the validation set if the function ignores its switch for the test set.

    That mistake costs in `follows_switches`, so the results that rest on it must not pay again.
    """
    with suppress(Failure):
        if settings and _ignores_test(loop, student, {**settings, loop.steps: TRIAL_STEPS}):
            return loop.data("valid")
    return loop.data("test")


def require_schedule_keys(loop: BasicLoop, settings: Settings) -> None:
    """An author's settings name the learning rate and the number of steps."""
    if not (isinstance(settings, dict) and loop.rate in settings and loop.steps in settings):
        raise AssignmentError(f"the settings should be a dict with {loop.rate} and {loop.steps}")


def _switch(loop: BasicLoop, name: str) -> str:
    return next(switch for switch, selected in loop.switches.items() if selected == name)


def _require_settings(loop: BasicLoop, descent: Descent, settings: Settings) -> None:
    step = descent.steps[-1]
    used = mapping(step.settings, "hyperparameters", keys=settings)
    message = "It does not pass on the hyperparameters that it is given."
    expect({key: used[key] for key in settings}, settings, message, name="hyperparameters")
    # Whether the steps go uphill is another check's concern.
    rate = abs(step.rate) * (len(step.data) if loop.summed else 1)
    message = "It does not use the learning rate that it is given."
    expect(rate, settings[loop.rate], message, name="learning rate")
    has_count = abs(len(descent.steps) - settings[loop.steps]) <= 1
    require(has_count, f"The number of steps is not `{loop.steps}`.")


def _require_set(loop: BasicLoop, descent: Descent, wanted: str) -> None:
    for name in loop.training_sets[1:]:
        is_followed = descent.steps[-1].is_on(*loop.data(name)) == (name == wanted)
        require(is_followed, f"It does not follow `{_switch(loop, name)}={name == wanted}`.")


def _require_ends(loop: BasicLoop, student: Code, descent: Descent, history: History) -> None:
    """What it returns is from where the descent ended."""
    if (weights := history.get("weights")) is not None:
        is_final = any(len(weights) == len(w) and np.allclose(weights, w) for w in descent.ends)
        require(is_final, "It should return its final weights.")
    step = descent.steps[-1]
    own = step.data, step.targets
    finals: dict[Quantity, list[Array]] = {}
    for (loss, accuracy), examples in zip(SCORES.values(), (own, loop.data("valid")), strict=True):
        if loss in history or accuracy in history:
            losses, accuracies = np.transpose(
                [loop.scores(student, w, examples) for w in descent.ends]
            )
            finals[loss] = loop.in_any_unit(losses, examples)
            finals[accuracy] = [accuracies, 100 * accuracies]
    if "objective" in history:
        objective = getattr(student, loop.objective_for(step.settings))
        losses = np.array([objective(w, *own, step.settings)[0] for w in descent.ends])
        finals["objective"] = loop.in_any_unit(losses, own)
    for key, curve in history.items():
        if key != "weights":
            has_end = len(curve) > 2 and np.isclose(curve[-1], finals[key]).any()
            remark = ", without any penalty" if loop.penalty and key.endswith("loss") else ""
            message = f"It should return the {key.replace('_', ' ')} at each step{remark}."
            require(has_end, message)


def _is_plain(loop: BasicLoop, student: Code, descent: Descent, settings: Settings) -> bool:
    """The last step followed the gradient of the objective that has no penalty."""
    step = descent.steps[-1]
    outputs = getattr(student, loop.objectives[0])(step.weights, step.data, step.targets, settings)
    return np.allclose(step.gradient, column(outputs[1]), rtol=0, atol=1e-7)


def _ignores_test(loop: BasicLoop, student: Code, settings: Settings) -> bool:
    if "test" not in loop.switches.values() or not loop.is_standard(student):
        return False
    value, descent = loop.run(student, settings, *loop.switches_for("test"))
    log = loop.history(value, settings)
    has_valid, has_test = (
        _is_logged(loop, student, log, descent, "validation", loop.data(name))
        for name in ("valid", "test")
    )
    return has_valid and not has_test


def _is_logged(
    loop: BasicLoop, student: Code, log: History, descent: Descent, role: Role, examples: Examples
) -> bool:
    loss, accuracy = loop.scores(student, descent.steps[1].weights, examples)
    has_loss = _starts_with(log, SCORES[role][0], loop.in_any_unit(loss, examples))
    return has_loss and _starts_with(log, SCORES[role][1], [accuracy, 100 * accuracy])


def _starts_with(log: History, key: Quantity, values: list[float]) -> bool:
    """The column, if the log has it, has one of these values in its first or its second row."""
    return key not in log or bool(np.isclose(log[key][:2, None], values).any())
