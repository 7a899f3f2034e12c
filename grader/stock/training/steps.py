"""Checks on the steps that a training function takes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from grader.judge.running.proxies import Code
from grader.rubric.deferring import left_to_a_person
from grader.rubric.parts import BasicPart
from grader.rubric.recipes import Recipe, no_input
from grader.rubric.training import Iterate
from grader.stock.options import StockOptions
from grader.stock.training.loop import BasicLoop, Settings
from grader.values.compare import expect
from grader.values.failure import defer, require

if TYPE_CHECKING:
    from typing_extensions import Unpack


def steps_downhill(
    loop: BasicLoop,
    part: BasicPart,
    recipe: Recipe = no_input,
    *,
    points: float,
    **options: Unpack[StockOptions],
) -> None:
    """The steps go against the gradient. With a `recipe` of settings, they follow those too.

    Example:
        loop.steps_downhill(part, short_run, points=2)
    """

    @loop.holds(part, loop.target, points, options, recipe)
    def steps_downhill(student: Code, *args: Settings) -> None:
        """It takes steps against the gradient that your own code gives."""
        steps = max(loop.run(student, *args)[1].runs, key=len)
        require(steps[0].rate > 0, "The steps go with the gradient, so uphill.")
        if args:
            with loop.as_the_stub_asks(student):
                _require_schedule(loop, student, steps, args[0])


def uses_training_set(
    loop: BasicLoop,
    part: BasicPart,
    recipe: Recipe = no_input,
    *,
    points: float,
    **options: Unpack[StockOptions],
) -> None:
    """It trains on a training set, and not on a held-out one. Other data is left to a person.

    Example:
        loop.uses_training_set(part, short_run, points=1, cases=1)
    """

    @loop.holds(part, loop.target, points, options, recipe)
    def uses_training_set(student: Code, *args: Settings) -> None:
        """It trains on a training set."""
        first, *_, last = loop.run(student, *args)[1].steps

        def is_on(name: str) -> bool:
            return first.is_on(*loop.data(name)) or last.is_on(*loop.data(name))

        require(not is_on("valid"), "It trains on the validation set.")
        require(not is_on("test"), "It trains on the test set.")
        if not any(map(is_on, loop.training_sets)):
            defer("It trains on no training set as it is given, so a person will read it.")


def lowers_loss(
    loop: BasicLoop,
    part: BasicPart,
    recipe: Recipe = no_input,
    *,
    points: float,
    **options: Unpack[StockOptions],
) -> None:
    """The objective falls by a tenth. Less is left to a person, since students try other rates.

    Example:
        loop.lowers_loss(part, points=1)
    """

    @loop.holds(part, loop.target, points, options, recipe)
    def lowers_loss(student: Code, *args: Settings) -> None:
        """Training brings the loss down."""
        _, descent = loop.run(student, *args)
        losses = [step.loss for step in descent.steps if np.isfinite(step.loss)]
        require(losses, "The loss is never a finite number.")
        with left_to_a_person(descent.steps[0].rate > 0 and not loop.is_main_run(descent, *args)):
            require(min(losses) < losses[0], "The loss never falls below its first value.")
        with left_to_a_person():
            has_fallen = losses[0] - min(losses) > 0.1 * abs(losses[0])
            require(has_fallen, "The loss falls by less than a tenth.")


def _require_schedule(
    loop: BasicLoop, student: Code, steps: list[Iterate], settings: Settings
) -> None:
    rates = np.array([step.rate for step in steps])
    expected = np.full(len(steps), settings[loop.rate])
    if loop.summed and np.allclose(rates, expected):
        require(not loop.is_standard(student), "The steps are N times too long.")
    else:
        rates *= len(steps[0].data) if loop.summed else 1
        message = "The steps have another length."
        expect(rates, expected, message, name="learning rate of each step", atol=0)
    unseen = settings[loop.steps] - len(steps)  # no call need follow the last step
    require(unseen in (0, 1), f"The number of steps is not `{loop.steps}`.")
