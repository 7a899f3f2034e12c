"""`grader stubs`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from grader.cli.options import add_course_option, add_ids_argument
from grader.files import files_under, write_atomically
from grader.languages.choosing import stubs
from grader.languages.python.stubs import Stub
from grader.rubric.course import Course


def add_arguments(parser: ArgumentParser) -> None:
    add_ids_argument(parser)
    parser.add_argument(
        "--check", action="store_true", help="write nothing, and exit 1 if stubs/ is stale"
    )
    add_course_option(parser)


def run(args: Namespace) -> int:
    course = Course(args.course)
    assignments = [course.assignment(id) for id in ([args.id] if args.id else course.ids())]
    # All are generated first, so that a mistake in one writes nothing.
    generated = [stubs(assignment) for assignment in assignments]
    status = 0
    for assignment, files in zip(assignments, generated, strict=True):
        folder = course.folder / "stubs" / assignment.id
        present = files_under(folder)
        stale = [name for name in files if present.get(name) != files[name]]
        extra = sorted(set(present) - set(files))
        if args.check:
            print(
                f"{folder}: "
                + (f"stale: {', '.join(stale + extra)}" if stale or extra else "up to date")
            )
            status |= bool(stale or extra)
            continue
        for name in stale:
            write_atomically(folder / name, files[name])
        print(f"{folder}: {', '.join(files)}")
        if given := [n for file in assignment.files for n in Stub(assignment, file).given_names]:
            print(f"  given to students as they are: {', '.join(given)}")
        if extra:
            print(f"  not generated, so delete or move them: {', '.join(extra)}")
    return status
