"""MarkUs: runs a custom tester among the student's files, and reads one JSON object per test."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence

from grader.platforms.platform import (
    ARCHIVE,
    LAUNCHER,
    SETUP,
    Job,
    Output,
    Parts,
    Platform,
    TestEntry,
    is_prose,
    rows,
    split_points,
)
from grader.report import render_html, render_text
from grader.result import Result

REPORT = "grader-report.html"
TAG = {"name": "Pending marks", "description": "Some automatic checks are left to staff."}

_STATUS = {"passed": "pass", "partial": "partial", "pending": "partial", "grader_error": "error"}


class MarkUs(Platform):
    seconds = 600
    own_files = (LAUNCHER, ARCHIVE, SETUP, REPORT)

    def files(self, job: Job, parts: Parts) -> dict[str, bytes]:
        return {LAUNCHER: parts.launcher, ARCHIVE: parts.archive, SETUP: parts.setup}

    def steps(self, job: Job) -> Iterator[str]:
        automatic, by_staff = split_points(job.blank)
        yield f"Have {SETUP} run as root on the autotester, which needs Linux with Landlock."
        yield f"Add a criterion worth {automatic}, and others for the {by_staff} that staff mark."
        yield f"Under Automated Testing, upload {LAUNCHER} and {ARCHIVE}, and no other code."
        yield (
            f"Add a custom tester with one test group: the script {LAUNCHER}, a timeout of "
            f"{job.seconds} seconds, the feedback file {REPORT}, and that criterion."
        )
        yield (
            "List the required files, and let students submit only those. Some versions of the "
            "autotester would import a stray file themselves, before the grader can confine it."
        )
        if job.visibility != "visible":
            yield "Let only instructors run the group and see its output."

    def output(self, job: Job, result: Result) -> Output:
        files = {REPORT: render_html(result)}
        every = list(rows(result))
        automatic = [row for row in every if row.counts and not is_prose(row.item)]
        waiting = sum(row.is_pending for row in automatic)
        tags = [{"tags": [TAG]}] if waiting else []
        if waiting == len(automatic):  # a group with no tests leaves its criterion unmarked
            return Output(files=files, stdout=_lines(tags), stderr=f"{render_text(result)}\n")
        return Output(files=files, stdout=_lines([*map(_test, every), *tags]))


def _test(row: TestEntry) -> dict[str, object]:
    """MarkUs scales marks to the criterion, so an automatic check's total stays though it waits."""
    return {
        "name": row.name,
        "output": row.text,
        "marks_earned": row.score,
        "marks_total": 0 if is_prose(row.item) else row.max_score,
        "status": _STATUS.get(row.item.status, "fail"),
        "time": None,
    }


def _lines(objects: Sequence[object]) -> str:
    return "".join(f"{json.dumps(each, allow_nan=False)}\n" for each in objects)
