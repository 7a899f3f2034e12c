"""`grader audit`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from grader.authoring.audit import Audited, audit
from grader.cli.options import add_course_options, add_ids_argument, add_only_option
from grader.errors import UsageError
from grader.rubric.course import Course


def add_arguments(parser: ArgumentParser) -> None:
    add_ids_argument(parser)
    add_only_option(parser, "audit")
    parser.add_argument("--no-mutants", action="store_true", help="skip the slowest part")
    add_course_options(parser)


def run(args: Namespace) -> int:
    if (args.only or args.data) and not args.id:
        raise UsageError("--only and --data need an assignment's ID.")
    failed = False
    for id in [args.id] if args.id else Course(args.course).ids():
        subject = Audited(args.course, id, args.data, tuple(args.only))
        print(id, flush=True)
        for finding in audit(subject, with_mutants=not args.no_mutants):
            print(finding, flush=True)
            failed |= finding.level == "FAILED"
    return int(failed)
