"""Stock checks for experiments: training by gradient descent, its plots, and model selection.

They stand above the judge, since they share slow runs through it. See docs/stock.md.
"""

from grader.stock import arguments, results, steps
from grader.stock.curves import LossCurves
from grader.stock.forms import fraction, wording
from grader.stock.loop import BasicLoop
from grader.stock.losses import up_to_a_constant
from grader.stock.selection import Selection
from grader.stock.sweeps import Sweep

__all__ = [
    "LossCurves",
    "Selection",
    "Sweep",
    "TrainingLoop",
    "fraction",
    "up_to_a_constant",
    "wording",
]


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
    own_settings = results.own_settings
    own_results = results.own_results
    best_setting = results.best_setting
