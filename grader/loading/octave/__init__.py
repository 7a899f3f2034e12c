"""Finds the wanted functions in a program's .m files. Nothing here runs Octave."""

from grader.loading.octave.finding import Finder
from grader.loading.octave.outlining import outline
from grader.loading.octave.source import Function

__all__ = ["Finder", "Function", "outline"]
