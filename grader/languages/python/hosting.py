"""Keeps a program's top-level code apart from the call during which it happens to be run."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np

from grader.languages.python.console import Console
from grader.languages.python.loading import Host
from grader.languages.python.loading.hooks import when_imported
from grader.languages.python.surroundings import chance, downloads


class QuietHost(Host):
    """What top-level code prints, draws or takes from the random numbers leaves no trace."""

    def __init__(self) -> None:
        self._outermost: ExitStack | None = None

    @contextmanager
    def loading(self) -> Iterator[None]:
        if self._outermost:  # one file imports another
            yield
            return
        refusals = list(downloads.refusals)
        with Console(), chance.set_aside(), np.errstate(all="ignore"), ExitStack() as stack:
            self._outermost = stack
            when_imported("matplotlib.pyplot", lambda _: self._hide_figures(stack))
            try:
                yield
            finally:
                self._outermost = None
                downloads.refusals[:] = refusals

    def end_cell(self) -> None:
        """As in Jupyter, the next cell starts on a new figure."""
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")

    def _hide_figures(self, stack: ExitStack) -> None:
        if stack is self._outermost:
            from grader.figures.drawn import unseen

            stack.enter_context(unseen())
