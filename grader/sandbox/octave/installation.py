"""Where Octave is, and how to start the driver in it."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple, NoReturn

from grader.errors import GraderError

#: In a worker's scratch folder, where the driver and the program are.
HOME = ".grader"


def find_octave() -> str:
    found = shutil.which("octave-cli")
    if found is None:
        raise GraderError(
            "this is Octave code, and Octave is not installed here. Install it, so that "
            "`octave-cli` is on the PATH, or use the Docker image that includes it."
        )
    return os.path.realpath(found)


class Needs(NamedTuple):
    """What a confined Octave must be able to open."""

    executables: list[str]  # itself, and the system's loader
    libraries: list[str]
    folders: list[Path]


def needs_of(octave: str) -> Needs:
    """On Linux, whose loader can list a program's libraries without running it."""
    environment = {**os.environ, "LD_TRACE_LOADED_OBJECTS": "1"}
    listing = subprocess.run(
        [octave],
        stdin=subprocess.DEVNULL,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    prefix = Path(octave).parents[1]
    patterns = ("share/octave", "lib*/octave", "lib/*-linux-*/octave")
    return Needs(
        [octave, *re.findall(r"^\t(/\S*) \(0x", listing.stdout, re.MULTILINE)],
        [os.path.normpath(path) for path in re.findall(r"=> (/.*) \(0x", listing.stdout)],
        [folder for pattern in patterns for folder in prefix.glob(pattern)],
    )


def command(octave: str) -> list[str]:
    """To be run in the scratch folder."""
    options = ["--quiet", "--norc", "--no-history", "--no-line-editing", "--no-window-system"]
    return [octave, *options, "--path", os.path.abspath(f"{HOME}/driver"), "--eval", "grader_serve"]


def become(octave: str, requests: int, replies: int, dump: int) -> NoReturn:
    """Replace this process, which stays as confined as it is, and keeps its clock and its pid."""
    for standard, descriptor in enumerate((requests, replies, dump)):
        os.dup2(descriptor, standard)
    os.closerange(3, 1 << 16)
    try:
        os.execv(octave, command(octave))
    except OSError as error:
        os.write(2, f"{octave} could not be run: {error}".encode())
        os._exit(1)
