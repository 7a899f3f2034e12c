"""Checks, data and mistakes that many machine-learning homeworks share. See docs/stock.md.

A check takes the part first and adds an item to it. A `require_` or an `expect_` is a demand to
make inside a check of one's own.

Example:
    from grader import stock

    stock.up_to_a_constant(part, "negative_log_likelihood", examples, points=4)
"""

from grader.rubric.deferring import left_to_a_person, may_be_slow, prerequisites
from grader.stock import binary, datasets, mistakes
from grader.stock.answers import (
    choice,
    class_label,
    expect_own_number,
    fraction,
    fractions,
    wording,
)
from grader.stock.datasets import with_bias
from grader.stock.derivatives import is_analytic, keeps_one_layout, require_formula
from grader.stock.equivalence import ranks_alike, separates_alike, up_to_a_constant
from grader.stock.invariants import (
    adds_over_points,
    is_row_by_row,
    moves_with_points,
    scales_as_variance,
)
from grader.stock.iteration import always_improves, follows_gradient
from grader.stock.models.classifiers import (
    breaks_ties_fairly,
    expect_same_regions,
    fitted,
    follows_labels,
    grid_predictors,
    plot_and_fit,
    predicted_classes,
)
from grader.stock.models.linear import (
    error_rates,
    expect_own_errors,
    expect_same_labels,
    expect_same_softmax,
    linear_predictor,
    require_own_accuracies,
    require_plot_of_fit,
    unit_rule,
    winning_margin,
)
from grader.stock.models.selection import ModelSelection
from grader.stock.models.softmax import SoftmaxRegression, separable_points
from grader.stock.models.weights import GivenWeights
from grader.stock.optimisers import converges, require_own_gradient, run_optimiser
from grader.stock.plots.boundaries import (
    clear_of_boundaries,
    require_boundaries_drawn,
    require_edges_on_boundaries,
    require_line,
)
from grader.stock.plots.curves import (
    find_any_curve,
    looks_made_up,
    require_axis_words,
    require_label_curves,
)
from grader.stock.plots.learning_curve import LearningCurve
from grader.stock.plots.progress import ProgressPlot
from grader.stock.plots.scatter import require_class_colours, scatter_plot
from grader.stock.training import TrainingLoop
from grader.stock.training.loss_curves import LossCurves
from grader.stock.training.sweep import Sweep

__all__ = [
    "GivenWeights",
    "LearningCurve",
    "LossCurves",
    "ModelSelection",
    "ProgressPlot",
    "SoftmaxRegression",
    "Sweep",
    "TrainingLoop",
    "adds_over_points",
    "always_improves",
    "binary",
    "breaks_ties_fairly",
    "choice",
    "class_label",
    "clear_of_boundaries",
    "converges",
    "datasets",
    "error_rates",
    "expect_own_errors",
    "expect_own_number",
    "expect_same_labels",
    "expect_same_regions",
    "expect_same_softmax",
    "find_any_curve",
    "fitted",
    "follows_gradient",
    "follows_labels",
    "fraction",
    "fractions",
    "grid_predictors",
    "is_analytic",
    "is_row_by_row",
    "keeps_one_layout",
    "left_to_a_person",
    "linear_predictor",
    "looks_made_up",
    "may_be_slow",
    "mistakes",
    "moves_with_points",
    "plot_and_fit",
    "predicted_classes",
    "prerequisites",
    "ranks_alike",
    "require_axis_words",
    "require_boundaries_drawn",
    "require_class_colours",
    "require_edges_on_boundaries",
    "require_formula",
    "require_label_curves",
    "require_line",
    "require_own_accuracies",
    "require_own_gradient",
    "require_plot_of_fit",
    "run_optimiser",
    "scales_as_variance",
    "scatter_plot",
    "separable_points",
    "separates_alike",
    "unit_rule",
    "up_to_a_constant",
    "winning_margin",
    "with_bias",
    "wording",
]
