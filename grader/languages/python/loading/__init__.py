"""Finds the wanted names in a program's Python files, and runs only what they need."""

from grader.languages.python.loading.faults import Unavailable
from grader.languages.python.loading.loader import Loader

__all__ = ["Loader", "Unavailable"]
