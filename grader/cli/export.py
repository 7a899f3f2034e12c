"""`grader export`."""

from __future__ import annotations

import textwrap
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from grader.authoring.requirements import for_bundle
from grader.cli.options import add_course_options
from grader.files import write_atomically
from grader.platforms import PLATFORMS
from grader.platforms.bundle import build, plan
from grader.platforms.platform import Job
from grader.report.text import WIDTH
from grader.rubric.assignment import Assignment
from grader.rubric.course import Course


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("id", metavar="ID", help="the assignment")
    add("--to", required=True, type=str.lower, choices=PLATFORMS, help="the platform")
    add("--out", type=Path, metavar="DIR", help="where the files go (default: ID-PLATFORM)")
    defaults = ", ".join(f"{platform.seconds} on {name}" for name, platform in PLATFORMS.items())
    add(
        "--time-limit",
        type=int,
        metavar="SECONDS",
        help=f"what you allow a job on the platform (default: {defaults})",
    )
    add("--memory", type=int, metavar="MB", help="a job's memory, if not the platform's default")
    add("--choose", metavar="OPTION", help="which of the alternative questions counts")
    add(
        "--package",
        action="append",
        default=[],
        metavar="NAME",
        help="a further library that students may import; may be repeated",
    )
    add_course_options(parser)


def run(args: Namespace) -> int:
    assignment = Course(args.course).assignment(args.id, args.data)
    job = plan(
        assignment, args.to, seconds=args.time_limit, megabytes=args.memory, choice=args.choose
    )
    folder = args.out or Path(f"{args.id}-{args.to}")
    files = build(job, assignment, for_bundle(assignment, args.package))
    for name, content in files.items():
        write_atomically(folder / name, content)
        if content.startswith(b"#!"):
            (folder / name).chmod(0o755)
    print(*(f"Wrote {folder / name}" for name in files), sep="\n")
    print("The bundle holds the solution, so keep it from students.\n\nNext:")
    steps = [*PLATFORMS[args.to].steps(job), "Hand in the solution once, and check its mark."]
    for number, step in enumerate(steps, 1):
        sentence, *listing = step.split("\n")
        print(_wrapped(sentence, f"  {number}. "), *(f"     {line}" for line in listing), sep="\n")
    for remark in _remarks(job, assignment):
        print("\n" + _wrapped(remark, "Note: "))
    return 0


def _remarks(job: Job, assignment: Assignment) -> Iterator[str]:
    if assignment.options:
        yield f"Option {job.blank.chosen} of the alternative questions counts. See --choose."
    if (
        longest := max((check.seconds for check in assignment.checks), default=0)
    ) > job.seconds / 4:
        yield (
            f"One check may take {longest:g} seconds of CPU time. Checks that do not fit in "
            f"{job.seconds} seconds stay pending: allow more on the platform, with --time-limit."
        )


def _wrapped(text: str, label: str) -> str:
    return textwrap.fill(
        text,
        WIDTH,
        initial_indent=label,
        subsequent_indent=" " * len(label),
        break_on_hyphens=False,
    )
