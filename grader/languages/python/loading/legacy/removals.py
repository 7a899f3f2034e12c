"""Recognises an error that an older version of a library would not have raised."""

from __future__ import annotations

from grader.languages.python.loading.legacy import old_numpy


def explain(error: BaseException) -> str | None:
    """What was removed, in which version, and what to write instead. None for any other error."""
    return old_numpy.explain(error)
