"""The comments that mark code as given, or a gap in a function that is given in part."""

from __future__ import annotations

import io
import re
import tokenize
from difflib import SequenceMatcher
from pathlib import Path

from grader.errors import AssignmentError

BEGIN = "# BEGIN SOLUTION"
END = "# END SOLUTION"
GIVEN = "# GIVEN"


def given_markers(source: str) -> dict[int, str]:
    """Each line that ends in the marker, and the code before it."""
    return {
        token.start[0]: token.line[: token.start[1]].rstrip()
        for token in _comments(source)
        if token.string.rstrip() == GIVEN
    }


def gaps(source: str, path: Path) -> list[range]:
    """The lines of each gap, markers included. Anything that is nearly a marker is an error."""
    found, opened = [], None
    for token in _comments(source):
        if not _is_like_marker(token.string):
            continue
        line, wanted = token.start[0], BEGIN if opened is None else END
        if token.line.strip() != wanted:
            raise AssignmentError(f"{path}, line {line}: expected `{wanted}`, alone on its line")
        if opened is None:
            opened = line
        else:
            found.append(range(opened, line + 1))
            opened = None
    if opened is not None:
        raise AssignmentError(f"{path}, line {opened}: this `{BEGIN}` has no `{END}`")
    return found


def _comments(source: str) -> list[tokenize.TokenInfo]:
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    return [token for token in tokens if token.type == tokenize.COMMENT]


def _is_like_marker(comment: str) -> bool:
    words = re.findall("[a-z]+", comment.lower())
    if "solution" in words and len(words) <= 3:
        return True
    letters = "".join(words)
    return any(
        letters.startswith(marker) or SequenceMatcher(None, letters, marker).ratio() >= 0.75
        for marker in ("beginsolution", "endsolution")
    )
