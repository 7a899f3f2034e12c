"""Checks on a function that trains by gradient descent, on its plots and on its results."""

from grader.stock.training import arguments, results, steps
from grader.stock.training.loop import BasicLoop


class TrainingLoop(BasicLoop):
    """A function that trains by plain gradient descent, and the checks on it.

    The start is the student's, so there is no value to compare. The steps are read from its calls
    to the student's own objective. `BasicLoop.__init__` describes the options.

    Example:
        loop = TrainingLoop("train", objective="loss_and_gradient", data=load, scores=scores)
        loop.steps_downhill(part, short_run, points=2)
    """

    steps_downhill = steps.steps_downhill
    uses_training_set = steps.uses_training_set
    lowers_loss = steps.lowers_loss
    follows_arguments = arguments.follows_arguments
    follows_switches = arguments.follows_switches
    logs_progress = arguments.logs_progress
    are_own_settings = results.are_own_settings
    are_own_results = results.are_own_results
    has_best_setting = results.has_best_setting
