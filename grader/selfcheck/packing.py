"""`python selfcheck.py --pack`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from grader.files import write_atomically
from grader.intake.submission import Submission
from grader.languages.choosing import find
from grader.rubric.assignment import Assignment
from grader.selfcheck.kit import Kit

_BREAKPOINT = re.compile(rb"^[^#\n]*\b(?:breakpoint|set_trace)\(\)", re.M)


def has_breakpoint(path: str, content: bytes) -> bool:
    return path.endswith(".py") and bool(_BREAKPOINT.search(content))


def pack(kit: Kit) -> str:
    """Write the zip to hand in, and say what it holds and lacks. None of the code is run."""
    work = kit.work()
    submission = kit.read(work)
    path = kit.folder / kit.archive_name
    write_atomically(path, work.zipped())
    sections = {
        f"Wrote {path}, with:": list(work.files),
        "Left out:": work.left_out,
        "Missing:": list(_missing(kit.assignment, submission)),
        "Remove the breakpoints, which fail at grading, from:": [
            name for name, content in submission.files.items() if has_breakpoint(name, content)
        ],
    }
    return "\n".join("\n  ".join([title, *lines]) for title, lines in sections.items() if lines)


def _missing(assignment: Assignment, submission: Submission) -> Iterator[str]:
    outline = find(assignment, submission.files)
    yield from outline.absent.values()
    yield from outline.ambiguous.values()
    prose = dict.fromkeys(check.question for check in assignment.checks if check.style == "prose")
    if prose and not submission.has_write_up:
        yield f"A write-up, such as a PDF, for {', '.join(prose)}. Put it in this folder."
