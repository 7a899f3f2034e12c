"""Gradescope: runs `run_autograder` as root in /autograder, and reads results/results.json."""

from __future__ import annotations

import io
import json
import stat
import time
import zipfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from grader.platforms.platform import (
    ARCHIVE,
    SETUP,
    Job,
    Output,
    Parts,
    Platform,
    TestEntry,
    rows,
    split_points,
)
from grader.report import render_text, wording
from grader.result import Result

_Time = Annotated[datetime, Meta(tz=True)]


class _Deadline(Struct):
    due_date: _Time | None = None


class _User(Struct):
    assignment: _Deadline | None = None  # this student's own dates, with any extension


class _Metadata(Struct):
    created_at: _Time
    assignment: _Deadline
    users: list[_User] = []

    @property
    def lateness(self) -> timedelta:
        """A group has the latest of its members' due dates."""
        own = [user.assignment and user.assignment.due_date for user in self.users] or [None]
        dates = [due for date in own if (due := date or self.assignment.due_date)]
        return self.created_at - max(dates) if dates else timedelta(0)


class Gradescope(Platform):
    seconds = 600
    megabytes = 768
    archive = f"source/{ARCHIVE}"
    submission = "submission"

    def files(self, job: Job, parts: Parts) -> dict[str, bytes]:
        contents = {SETUP: parts.setup, "run_autograder": parts.launcher, ARCHIVE: parts.archive}
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, content in contents.items():
                member = zipfile.ZipInfo(name, time.localtime()[:6])
                member.external_attr = (stat.S_IFREG | (0o600 if name == ARCHIVE else 0o755)) << 16
                archive.writestr(member, content, zipfile.ZIP_DEFLATED)
        return {_zip_name(job): buffer.getvalue()}

    def steps(self, job: Job) -> Iterator[str]:
        automatic, by_staff = split_points(job.blank)
        yield (
            f"Create a programming assignment with {automatic} for the autograder, "
            f"and manual grading for the other {by_staff}."
        )
        yield f"Under Configure Autograder, upload {_zip_name(job)}. Keep the Ubuntu base image."
        yield f"In the settings, allow the autograder at least {job.seconds / 60:g} minutes."
        if job.late:
            yield "Set the due date. The autograder applies the assignment's late rule from it."

    def adjust(self, job: Job, result: Result, folder: Path) -> None:
        if job.late is None:
            return
        try:
            text = (folder / "submission_metadata.json").read_bytes()
            lateness = msgspec.json.decode(text, type=_Metadata).lateness
        except (OSError, msgspec.DecodeError):
            result.notes.append("The submission's time is unknown, so no late rule was applied.")
            return
        if penalty := job.late.adjustment(result, lateness):
            result.adjustments.append(penalty)
            if result.pending:
                result.notes.append("Staff apply the late rule to the points that are pending.")

    def output(self, job: Job, result: Result) -> Output:
        tests = [_test(row) for row in rows(result)]
        tests += [{"name": a.reason, "score": a.points, "max_score": 0} for a in result.adjustments]
        summary = render_text(result)
        if job.visibility != "visible":  # the summary gives marks away, but the notes do not
            tests.insert(0, {"name": "Summary", "output": summary})
            summary = "\n".join(
                ["The marks are not shown yet.", *map(wording.printable, result.notes)]
            )
        results = {
            "score": result.score,
            "output": summary,
            "output_format": "text",  # the default is HTML
            "test_output_format": "text",
            "test_name_format": "text",
            "stdout_visibility": "hidden",
            "extra_data": {"pending": result.pending, "isolation": result.isolation},
            "tests": [{**test, "visibility": job.visibility} for test in tests],
        }
        if board := _leaderboard(result):
            results["leaderboard"] = board
        return Output(files={"results/results.json": json.dumps(results, allow_nan=False)})


def _zip_name(job: Job) -> str:
    return f"{job.blank.assignment}-gradescope.zip"


def _leaderboard(result: Result) -> list[dict[str, object]]:
    """Gradescope makes a column of each name, and ranks the highest first unless told."""
    return [
        {"name": item.id, "value": measure.value}
        | ({"order": "asc"} if measure.lower_is_better else {})
        for item in result.items
        if (measure := item.measure)
    ]


def _test(row: TestEntry) -> dict[str, object]:
    test: dict[str, object] = {"name": row.name, "output": row.text}
    if row.counts and not row.is_pending:  # without these, it shows as neither passed nor failed
        status = "passed" if row.item.status == "passed" else "failed"
        test |= {"score": row.score, "max_score": row.max_score, "status": status}
    return test
