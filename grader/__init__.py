"""An autograder for machine-learning homework. These names are the API for an assignment's author.

They load on first use, so that a command starts its sandbox before it pays for NumPy.
"""

from importlib import import_module
from typing import Any

_MODULES = {
    "grader.late": ["Late"],
    "grader.rubric.assignment": ["Assignment"],
    "grader.values.compare": ["expect"],
    "grader.values.failure": ["Failure", "defer", "require"],
    "grader.values.forms": [
        "anything",
        "column",
        "flag",
        "mapping",
        "matrix",
        "scalar",
        "sequence",
        "text",
        "vector",
    ],
    "grader.figures.checks": [
        "colour_of",
        "find_boundary",
        "find_curve",
        "require_labels",
        "require_legend",
        "series_of",
        "shows_points",
    ],
    "grader.rubric.properties": ["expect_gradient", "expect_row_by_row", "shuffled"],
    "grader.rubric.recipes": ["assume", "recipe"],
    "grader.rubric.training": [
        "expect_best",
        "expect_reported",
        "find_descent",
        "require_effect",
        "require_training_label",
    ],
    "grader.rubric.edits": ["Convention", "Mistake"],
    "grader.judge.running.proxies": ["shared"],
    "grader.judge.running.regions": ["show_regions"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'grader' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
