"""Checks that take one line. A new one is a module here and a line in `Part`."""

from grader.rubric.parts import BasicPart
from grader.rubric.ready import (
    distributions,
    estimators,
    gradients,
    networks,
    row_order,
    scores,
    tables,
    timing,
)


class Part(BasicPart):
    """A numbered part of the handout. Its points are the sum of its checks'.

    Example:
        part = hw.question("1", "The loss")
        part.matches("loss", examples, points=4)
    """

    autograd = networks.autograd
    distribution = distributions.distribution
    estimator = estimators.estimator
    examples = tables.examples
    gradient = gradients.gradient
    ignores_row_order = row_order.ignores_row_order
    module = networks.module
    score = scores.score
    speed = timing.speed
