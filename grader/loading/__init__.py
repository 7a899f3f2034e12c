"""Finds the wanted names in a program's Python files, and runs only what they need."""

from grader.loading.faults import Unavailable
from grader.loading.loader import Loader

__all__ = ["Loader", "Unavailable"]
