"""The names that a submission seems to define, found without parsing it."""

from __future__ import annotations

import re

from grader.intake.submission import Submission

# Every repetition is bounded, so the scan is linear. In a notebook a line may follow `"` or `\n`.
_PYTHON = re.compile(rb"(?:\b|(?<=\\[nt]))(?:def|class)[ \t]{1,20}(\w{1,100})[ \t]{0,20}[(:]")
_OCTAVE = re.compile(rb"\bfunction\b(?:[^=(\n%#]{0,200}=)?[ \t]{0,20}(\w{1,100})")
_PATTERNS = {"py": _PYTHON, "ipynb": _PYTHON, "m": _OCTAVE}


def mentioned_names(submission: Submission) -> set[str]:
    """The functions and classes of its Python, notebook and Octave files."""
    return {
        name.decode()
        for path, content in submission.files.items()
        if (pattern := _PATTERNS.get(path.rpartition(".")[2].lower()))
        for name in pattern.findall(content)
    }
