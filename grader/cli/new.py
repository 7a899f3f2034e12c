"""`grader new`."""

from __future__ import annotations

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from grader.authoring.new import create
from grader.errors import UsageError
from grader.rubric.course import Course


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="the assignment's name, such as hw1")
    parser.add_argument(
        "--course", type=Path, metavar="DIR", help="your course's folder (default: this one)"
    )


def run(args: Namespace) -> int:
    course = args.course or Path()
    if args.course is None and course.resolve() == Course().folder.resolve():
        raise UsageError("This folder holds the bundled homeworks. Name your own with --course.")
    for path in create(course, args.id):
        print(path)
    print("\nEdit these files, then run:")
    for command in ("stubs", "audit", "kit"):
        print(f"  grader {command} {args.id} --course {shlex.quote(str(course))}")
    return 0
