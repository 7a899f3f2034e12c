"""Catches the matplotlib figures that a call draws. Runs in the worker."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grader.sandbox.drawn import Drawn


@contextmanager
def capture(pictures: bool) -> Iterator[Drawn]:
    """Record the figures drawn inside; with `pictures`, each gets a PNG beside its data.

    Nothing is shown or written meanwhile, and no figure or setting outlives the block.
    """
    from grader.sandbox.drawn import Drawn  # imports matplotlib, which most calls never need

    drawn = Drawn(pictures)
    with drawn.recording():
        yield drawn
