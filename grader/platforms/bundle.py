"""Makes what an instructor uploads: the engine, one assignment, and the scripts around them."""

from __future__ import annotations

import gzip
from collections.abc import Iterable

import msgspec

from grader.errors import UsageError
from grader.files import engine_files
from grader.judge.marking.rules import new_item
from grader.platforms import PLATFORMS
from grader.platforms.platform import COURSE, JOB, Job, Parts, tarred
from grader.platforms.supervisor import unfinished
from grader.report.templating import render_text_file
from grader.result import Result
from grader.rubric.assignment import Assignment

SHORTEST_SECONDS = 20
#: For the judge, the libraries and the reference's workers.
RESERVED_MEGABYTES = 400
SMALLEST_MEGABYTES = 512
CANNOT_START = "The grader could not start. The server may lack what its setup.sh installs."

_NOT_FOR_GRADING = ("authoring", "classroom", "cli", "selfcheck", "__main__.py")


def plan(
    assignment: Assignment,
    platform: str,
    *,
    seconds: int | None = None,
    megabytes: int | None = None,
    choice: str | None = None,
) -> Job:
    """`seconds` and `megabytes` are the platform's limits, where they are not its defaults."""
    seconds = PLATFORMS[platform].seconds if seconds is None else seconds
    megabytes = PLATFORMS[platform].megabytes if megabytes is None else megabytes
    if seconds < SHORTEST_SECONDS:
        raise UsageError(f"--time-limit is in seconds, and must be at least {SHORTEST_SECONDS}.")
    if megabytes is not None and megabytes < SMALLEST_MEGABYTES:
        raise UsageError(f"--memory is in MB, and must be at least {SMALLEST_MEGABYTES}.")
    if choice is not None and choice not in assignment.options:
        choices = " or ".join(assignment.options) or f"nothing for {assignment.id}"
        raise UsageError(f"--choose takes {choices}.")
    blank = Result(
        assignment=assignment.id,
        title=assignment.title,
        submission="submission",
        chosen=choice or next(iter(assignment.options), None),
        questions=assignment.questions,
        items=[new_item(check, "pending", "A person marks this.") for check in assignment.checks],
    )
    room = assignment.megabytes if megabytes is None else megabytes - RESERVED_MEGABYTES
    return Job(
        platform=platform,
        blank=blank.tally(),
        seconds=seconds,
        worker_megabytes=min(assignment.megabytes, room),
        late=assignment.late,
        visibility=assignment.visibility,
    )


def build(job: Job, assignment: Assignment, requirements: Iterable[str]) -> dict[str, bytes]:
    """The files to upload, by name. `requirements` are the libraries to install."""
    platform = PLATFORMS[job.platform]
    archive = {
        JOB: msgspec.json.encode(job),
        **engine_files(_NOT_FOR_GRADING),
        **{f"{COURSE}/{name}": content for name, content in assignment.staff_files().items()},
    }
    launcher = render_text_file(
        "platforms/templates/launcher.sh.in",
        archive=platform.archive,
        backstop=job.seconds - job.margin // 3,
        fallback=platform.output(job, unfinished(job, "grader_error", CANNOT_START)),
    )
    setup = render_text_file(
        "platforms/templates/setup.sh.in",
        octave=bool(assignment.octave_files),
        requirements=list(requirements),
    )
    return platform.files(job, Parts(gzip.compress(tarred(archive)), launcher, setup))
