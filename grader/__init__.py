"""An autograder for machine-learning homework. Its names are those of `grader.api`.

They load on first use, so that a command starts its sandbox before it pays for NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grader.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        return getattr(import_module("grader.api"), name)
