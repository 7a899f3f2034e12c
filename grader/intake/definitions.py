"""Finds the definitions in a file's text, without parsing it."""

from __future__ import annotations

import re

from grader.intake.text import code_of

# Each pattern is tried once a line and its repetitions are bounded, so a scan is linear.
PYTHON_DEFINITION = re.compile(r"^[ \t]{0,40}(?:def|class)[ \t]{1,20}(\w{1,100}) {0,9}[(:]", re.M)
OCTAVE_DEFINITION = re.compile(r"^[ \t]{0,40}function\b(?:[^=(%#]{0,200}=)? {0,9}(\w{1,100})", re.M)
_R_DEFINITION = re.compile(r"^[ \t]{0,40}(\w{1,100}) {0,9}(?:<-|=) {0,9}function\b", re.M)
_TAG = re.compile(r"<[^<>]{1,200}>")


def beyond_python(path: str, content: bytes) -> list[str]:
    """What a file defines in another language, or in Python where it is only quoted."""
    if path.endswith(".py") or b"\0" in content[:512]:
        return []
    text = code_of(path, content)
    if path.lower().endswith((".html", ".htm")):
        text = _TAG.sub("", text)
    patterns = [OCTAVE_DEFINITION, _R_DEFINITION] if "function" in text else []
    if "def " in text and not path.endswith(".ipynb"):
        patterns.append(PYTHON_DEFINITION)
    return [name for pattern in patterns for name in pattern.findall(text)]
