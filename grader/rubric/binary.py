"""Another name for `grader.stock.binary`, under which existing rubrics import it."""

from grader.stock.binary import *  # noqa: F403
