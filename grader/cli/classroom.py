"""`grader class`: mark a whole class, from the download to the gradebook."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from grader.cli.options import add_course_options, add_trust_option
from grader.errors import UsageError

if TYPE_CHECKING:
    from grader.classroom.marks.overview import Overview
    from grader.classroom.store import ClassFolder, Settings

_FORGET = "none"
_LISTED = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "The class folder remembers all but --workers, --scheduler and --trust, so the next run "
        f"needs only --out. Give an option the value `{_FORGET}` to forget it."
    )
    add = parser.add_argument
    add(
        "download",
        nargs="?",
        metavar="DOWNLOAD",
        help="a folder of submissions, or a bulk download",
    )
    add("--assignment", metavar="ID", help="as `grader list` names it")
    add("--out", metavar="DIR", type=Path, required=True, help="the class folder")
    add(
        "--layout",
        choices=["folder", "canvas", "gradescope", "markus", "moodle", _FORGET],
        help="the download's layout, if its file names mislead",
    )
    add_course_options(parser)

    add = parser.add_argument_group("policy, which regrades nothing").add_argument
    add("--due", metavar="TIME", help="such as '2027-03-14 23:59'")
    add("--timezone", metavar="ZONE", help="of every time without an offset, such as Europe/Paris")
    add("--times", metavar="CSV", help="submission times: columns student and submitted")
    add("--extensions", metavar="CSV", help="columns student, and due, days or hours")
    add("--choose", metavar="OPTION", help="which of the alternative questions counts")
    add("--gradebook", metavar="CSV", help="your Canvas, Moodle or MarkUs export, to fill in")
    add("--column", metavar="NAME", help="the gradebook's column for this assignment")

    add = parser.add_argument_group("workers").add_argument
    add("--workers", metavar="N", type=int, help="processes on this machine (default: every core)")
    add("--scheduler", metavar="ADDRESS", help="grade on this private Dask cluster")
    add_trust_option(parser)


def run(args: argparse.Namespace) -> int:
    from grader.classroom.grading.pool import usable_cores
    from grader.classroom.run import Workers, run_class
    from grader.classroom.store import ClassFolder

    if args.workers is not None and args.workers < 1:
        raise UsageError("--workers takes a number from 1 up.")
    workers = Workers(args.workers or usable_cores(), args.scheduler, args.trust)
    folder = ClassFolder(args.out)
    _settings(args, folder)  # refuse a wrong call before making the folder
    with folder.locked():
        overview = run_class(folder, _settings(args, folder), workers)
    _print(overview, args.out, folder)
    return 1 if overview.failures else 0


def _settings(args: argparse.Namespace, folder: ClassFolder) -> Settings:
    """The settings of the last run, overridden by those of this call."""
    from grader.classroom.store import PATHS

    settings = folder.read_settings()
    if args.assignment and settings.assignment not in (None, args.assignment):
        raise UsageError(f"{args.out} holds marks for {settings.assignment}. Choose another --out.")
    for name in settings.__struct_fields__:
        given = getattr(args, name, None)
        if str(given) == _FORGET:
            setattr(settings, name, None)
        elif given is not None:
            setattr(settings, name, str(Path(given).resolve()) if name in PATHS else given)
    if not settings.download or not settings.assignment:
        raise UsageError("The first run in a class folder needs DOWNLOAD and --assignment.")
    if Path(settings.download) == folder.path:
        raise UsageError("--out cannot be the download itself. Name a new folder.")
    return settings


def _print(overview: Overview, out: Path, folder: ClassFolder) -> None:
    from grader.classroom.marks.marking import STANDING_WORDS
    from grader.report.wording import counted, printable

    total, standings = len(overview.summaries), overview.standings()
    counts = [
        f"{standings[key]} {words}" for key, words in STANDING_WORDS.items() if standings[key]
    ]
    lines = [
        f"{counted(total, 'student')} ({overview.graded} graded now): {', '.join(counts)}.",
    ]
    # Work with no mark comes first, then whatever else this run found, then what the download said.
    urgent = sorted(
        overview.summaries.values(), key=lambda s: (s.has_score, s.notes == s.student.notes)
    )
    notes = [f"{s.label}: {' '.join(s.notes)}" for s in urgent if s.notes]
    strays = [f"No known owner, so not graded: {path}" for path in overview.unattributed]
    libraries = [notice for notice, _ in overview.missing_libraries()]
    for group in (notes, strays, libraries, overview.warnings):
        lines += [f"  {printable(line, 300)}" for line in group[:_LISTED]]
        if group[_LISTED:]:
            lines.append(f"  ... and {len(group) - _LISTED} more on the class page.")
    if overview.failures:
        lines.append(f"The grader failed on {overview.failures}. Run again to retry them.")
    files = {"Class page": folder.page, "Marks": folder.marks, "Staff marks": folder.staff_sheet}
    files["Gradebook"] = folder.gradebook
    lines += [f"{name + ':':13}{out / path.name}" for name, path in files.items() if path.exists()]
    print("\n".join(lines))
