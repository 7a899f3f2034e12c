"""`grader grade`, the main job."""

from __future__ import annotations

import os
import shlex
import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from grader.cli.options import add_course_options, add_only_option, add_trust_option
from grader.errors import UsageError
from grader.sandbox import open_sandbox

if TYPE_CHECKING:
    from grader.result import Result
    from grader.sandbox.protocol import Sandbox

STANDARD_INPUT = Path("-")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "submission",
        type=Path,
        help="an archive, a folder, a .py file or a notebook; "
        "with -, read standard input and write the report to standard output",
    )
    parser.add_argument("--assignment", metavar="ID", help="default: worked out from the files")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="where report.html and result.json go (default: beside the submission)",
    )
    add_only_option(parser, "grade")
    add_course_options(parser)
    add_trust_option(parser)


def run(args: Namespace) -> int:
    is_piped = args.submission == STANDARD_INPUT
    if not is_piped and not args.submission.exists():
        raise UsageError(_not_found(args.submission))
    private = [path for path in (args.submission, args.course, args.data) if path and path.exists()]
    # The sandbox warms up while the rest of the engine is imported.
    with closing(open_sandbox(trust=args.trust, private=private)) as sandbox:
        result = _grade(args, sandbox)

    from grader.report import render_html, render_text, write_reports

    folder = args.out or (None if is_piped else _beside(args.submission))
    page = write_reports(result, folder) if folder else None
    if is_piped:
        sys.stdout.buffer.write(render_html(result).encode())
    terminal = sys.stderr if is_piped else sys.stdout
    colour = terminal.isatty() and not os.environ.get("NO_COLOR")
    print(render_text(result, colour=colour) + (f"\nReport: {page}" if page else ""), file=terminal)
    return 1 if result.has_grader_error else 0


def _grade(args: Namespace, sandbox: Sandbox) -> Result:
    from grader.intake import mentioned_names, read_submission
    from grader.judge import Judge
    from grader.judge.judge import select
    from grader.judge.running.substitutes import SOLUTION
    from grader.report import warm_up
    from grader.rubric.course import Course

    course = Course(args.course)
    assignment = course.assignment(args.assignment, args.data) if args.assignment else None
    if args.submission != STANDARD_INPUT:
        submission = read_submission(args.submission)
    elif sys.stdin.isatty():
        raise UsageError("Nothing is piped in. Use: grader - < submission.zip > report.html")
    else:
        submission = read_submission(sys.stdin.buffer, "standard input")
    names = mentioned_names(submission)
    if assignment is None:
        file_names = {path.rpartition("/")[2] for path in submission.files}
        assignment = course.recognise(names | file_names, args.data)
    with closing(Judge(assignment, sandbox)) as judge:
        checks = [check for check in select(assignment, args.only) if check.target in names]
        judge.runner.prepare(SOLUTION, checks)
        warm_up()
        return judge.grade(submission, args.only)


def _beside(submission: Path) -> Path:
    """The folder that holds the submission; for `.`, that folder itself."""
    return submission if submission.name in ("", "..") else submission.parent


def _not_found(path: Path) -> str:
    if not os.environ.get("GRADER_IN_DOCKER") or any(Path().iterdir()):
        return f"There is no file or folder {path}."
    name = shlex.quote(path.name)
    return (
        f"The container cannot see {path}. In the folder that holds it, run one of:\n"
        f'  docker run --rm -v "$PWD:/work" grader {name}\n'
        f"  docker run --rm -i grader - < {name} > report.html"
    )
