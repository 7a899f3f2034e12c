"""The names that a submission seems to define, found without parsing it."""

from __future__ import annotations

import re

from grader.intake.submission import Submission
from grader.intake.text import code_of

# Each pattern is tried once a line and its repetitions are bounded, so a scan is linear.
PYTHON_DEFINITION = re.compile(r"^[ \t]{0,40}(?:def|class)[ \t]{1,20}(\w{1,100}) {0,9}[(:]", re.M)
OCTAVE_DEFINITION = re.compile(r"^[ \t]{0,40}function\b(?:[^=(%#]{0,200}=)? {0,9}(\w{1,100})", re.M)
_PATTERNS = {"py": PYTHON_DEFINITION, "ipynb": PYTHON_DEFINITION, "m": OCTAVE_DEFINITION}


def mentioned_names(submission: Submission) -> set[str]:
    """The functions and classes of its Python, notebook and Octave files."""
    return {
        name
        for path, content in submission.files.items()
        if (pattern := _PATTERNS.get(path.rpartition(".")[2]))
        for name in pattern.findall(code_of(path, content))
    }
