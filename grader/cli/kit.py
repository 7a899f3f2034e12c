"""`grader kit`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from grader.authoring.kit import build
from grader.cli.options import add_course_options, add_ids_argument
from grader.errors import UsageError
from grader.files import write_atomically
from grader.rubric.course import Course


def add_arguments(parser: ArgumentParser) -> None:
    add_ids_argument(parser)
    parser.add_argument(
        "--out", type=Path, default=Path(), metavar="DIR", help="where ID.zip goes (default: here)"
    )
    add_course_options(parser)


def run(args: Namespace) -> int:
    if args.data and not args.id:
        raise UsageError("--data needs an assignment's ID.")
    course = Course(args.course)
    for id in [args.id] if args.id else course.ids():
        archive, private = build(course.assignment(id, args.data))
        path = args.out / f"{id}.zip"
        write_atomically(path, archive)
        print(f"{path}: {len(archive) / 1e6:.1f} MB")
        for check in private:
            print(f"  only at grading: {check}")
    return 0
