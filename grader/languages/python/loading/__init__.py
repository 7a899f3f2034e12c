"""Finds the wanted names in a program's Python files, and runs the files as Python would."""

from grader.languages.python.loading.faults import Unavailable
from grader.languages.python.loading.loader import Loader
from grader.languages.python.loading.supervision import Host

__all__ = ["Host", "Loader", "Unavailable"]
