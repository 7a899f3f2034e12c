"""`python selfcheck.py`."""

from __future__ import annotations

import io
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from grader.errors import GraderError, UsageError
from grader.judge import Judge
from grader.report import render_text, write_reports
from grader.report.outline import needs_work
from grader.result import Result
from grader.sandbox.portable import PortableSandbox
from grader.selfcheck.kit import REPORT_PREFIX, Kit


def main(folder: str) -> int:
    parser = ArgumentParser(
        prog="python selfcheck.py",
        description="Check your work with the public checks, and write a report.",
        epilog="exit status: 0 nothing failed; 1 a check failed; 2 the checks could not be run",
    )
    jobs = parser.add_mutually_exclusive_group()
    jobs.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="NAME",
        help="check just this question, function or class; may be repeated",
    )
    jobs.add_argument("--pack", action="store_true", help="write the zip to hand in")
    args = parser.parse_args()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a Windows pipe is not UTF-8
    try:
        kit = Kit(Path(folder))
        if not args.pack:
            return _check(kit, args.only)
        from grader.selfcheck.packing import pack

        print(pack(kit))
    except (UsageError, GraderError, OSError) as error:
        print(f"selfcheck: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _check(kit: Kit, only: Sequence[str]) -> int:
    with closing(PortableSandbox()) as sandbox:
        result = Judge(kit.assignment, sandbox, kit.store).grade(kit.read(kit.work()), only)
    result.self_check = True
    result.notes += kit.version_notes()
    page = write_reports(result, kit.folder, prefix=REPORT_PREFIX)
    colour = sys.stdout.isatty() and os.name != "nt" and not os.environ.get("NO_COLOR")
    print(render_text(result, colour=colour))
    if lines := _only_at_grading(kit, result):
        print("\nChecked only at grading", *lines, sep="\n  ")
    print(f"\nReport: {page}")
    return 2 if result.has_grader_error else int(any(map(needs_work, result.items)))


def _only_at_grading(kit: Kit, result: Result) -> list[str]:
    private = {check.id for check in kit.assignment.checks if not check.public}
    items = [item for item in result.items if item.id in private]
    return [f"{item.question}  {item.target}: {item.title}" for item in items]
