"""The `grader` command. Each subcommand is a module with `add_arguments` and `run`."""

from __future__ import annotations

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from grader.errors import GraderError, UsageError

#: name -> (module, summary). Only the module of the command in use is imported.
COMMANDS = {
    "grade": ("grade", "mark one submission and write its report (the default)"),
    "list": ("listing", "show the assignments, their files and their points"),
    "class": ("classroom", "mark a whole class, from the download to the gradebook"),
    "new": ("new", "start an assignment of your own"),
    "stubs": ("stubs", "generate the students' templates from the solution"),
    "audit": ("audit", "prove that an assignment's checks are fair and strict"),
    "kit": ("kit", "build the zip that students download"),
    "export": ("export", "write the bundle for Gradescope, Autolab or MarkUs"),
}

EPILOG = """\
examples:
  grader submission.zip                 short for: grader grade submission.zip
  grader class download.zip --assignment ID --out marks
  grader COMMAND --help

exit status: 0 done, whatever the mark; 2 the call or the submission is unusable; 1 our fault"""


def program() -> NoReturn:
    """`main` as a whole process, which starts and ends as quickly as it can."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the workers need the other cores
    gc.set_threshold(100_000)  # importing makes many objects and little garbage
    status = main()
    gc.freeze()  # spares the collections at exit
    sys.exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name must not stop a run on an ASCII terminal
        sys.stdout.reconfigure(errors="backslashreplace")
    words = _with_command(list(sys.argv[1:] if argv is None else argv))
    parser = argparse.ArgumentParser(
        prog="grader",
        description="An autograder for machine-learning homework that names the mistake.",
        epilog=EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, (module_name, summary) in COMMANDS.items():
        description = f"{summary[0].upper()}{summary[1:]}."
        command = commands.add_parser(name, help=summary, description=description)
        if name == words[0]:
            module = import_module(f"grader.cli.{module_name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(words)
    try:
        status: int = args.run(args)
    except UsageError as error:
        return _stop(str(error), 2)
    except BrokenPipeError:  # as in `grader list | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + 13
    except OSError as error:
        return _stop(f"{error.filename}: {error.strerror}." if error.filename else str(error), 2)
    except GraderError as error:
        return _stop(f"This is the grader's fault, not the submission's: {error}", 1)
    except KeyboardInterrupt:
        return _stop("Interrupted.", 130)
    return status


def _with_command(words: list[str]) -> list[str]:
    """Put the command first; without one, it is `grade`."""
    if not words or words[0] in ("-h", "--help"):
        return ["--help"]
    if words[0] == "--course" and words[2:3] and words[2] in COMMANDS:
        return [words[2], *words[:2], *words[3:]]
    return words if words[0] in COMMANDS else ["grade", *words]


def _stop(message: str, status: int) -> int:
    print(f"grader: {message}", file=sys.stderr)
    return status
