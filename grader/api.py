"""The names that an assignment's author imports from `grader`."""

from grader.figures.checks import (
    colour_of,
    find_boundary,
    find_curve,
    require_labels,
    require_legend,
    series_of,
    shows_points,
)
from grader.judge.running.proxies import Code, Handle, shared
from grader.judge.running.regions import show_regions
from grader.late import Late
from grader.rubric.assignment import Assignment
from grader.rubric.drivers import driver
from grader.rubric.edits import Convention, Mistake
from grader.rubric.properties import expect_gradient, expect_row_by_row, shuffled
from grader.rubric.recipes import assume, recipe
from grader.rubric.shapes import arrays
from grader.rubric.strategies import drawn_from
from grader.rubric.training import (
    expect_best,
    expect_reported,
    find_descent,
    require_effect,
    require_training_label,
)
from grader.values.compare import expect
from grader.values.failure import Failure, defer, require
from grader.values.forms import (
    anything,
    column,
    flag,
    handle,
    mapping,
    matrix,
    scalar,
    sequence,
    text,
    vector,
)
from grader.values.library_forms import frame, series, tensor

__all__ = [
    "Assignment",
    "Code",
    "Convention",
    "Failure",
    "Handle",
    "Late",
    "Mistake",
    "anything",
    "arrays",
    "assume",
    "colour_of",
    "column",
    "defer",
    "drawn_from",
    "driver",
    "expect",
    "expect_best",
    "expect_gradient",
    "expect_reported",
    "expect_row_by_row",
    "find_boundary",
    "find_curve",
    "find_descent",
    "flag",
    "frame",
    "handle",
    "mapping",
    "matrix",
    "recipe",
    "require",
    "require_effect",
    "require_labels",
    "require_legend",
    "require_training_label",
    "scalar",
    "sequence",
    "series",
    "series_of",
    "shared",
    "show_regions",
    "shows_points",
    "shuffled",
    "tensor",
    "text",
    "vector",
]
