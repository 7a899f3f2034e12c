"""Options that several commands share."""

from __future__ import annotations

from argparse import ArgumentParser
from pathlib import Path


def add_ids_argument(parser: ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="default: every assignment")


def add_course_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--course",
        type=Path,
        metavar="DIR",
        help="your own folder of reference/, stubs/ and data/ (default: the bundled homeworks)",
    )


def add_course_options(parser: ArgumentParser) -> None:
    add_course_option(parser)
    parser.add_argument(
        "--data", type=Path, metavar="DIR", help="use these data files in place of the assignment's"
    )


def add_only_option(parser: ArgumentParser, verb: str) -> None:
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="NAME",
        help=f"{verb} just this question, function or class; may be repeated",
    )


def add_trust_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--trust",
        action="store_true",
        help="the code is your own: run it even where this system cannot confine it",
    )
