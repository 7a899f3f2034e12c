"""The names that a submission seems to define, found without parsing it."""

from __future__ import annotations

from grader.intake.definitions import OCTAVE_DEFINITION, PYTHON_DEFINITION
from grader.intake.submission import Submission
from grader.intake.text import code_of

_PATTERNS = {"py": PYTHON_DEFINITION, "ipynb": PYTHON_DEFINITION, "m": OCTAVE_DEFINITION}


def mentioned_names(submission: Submission) -> set[str]:
    """The functions and classes of its code, and those that its other files quote."""
    return set(submission.quoted) | {
        name
        for path, content in submission.files.items()
        if (pattern := _PATTERNS.get(path.rpartition(".")[2]))
        for name in pattern.findall(code_of(path, content))
    }
