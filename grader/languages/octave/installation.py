"""Where Octave is, and how to start the driver in it."""

from __future__ import annotations

import shutil
from pathlib import Path

from grader.errors import GraderError
from grader.program import Interpreter

#: In a worker's scratch folder, where the driver and the program are.
HOME = ".grader"


def interpreter() -> Interpreter:
    """Its command is to be run in the scratch folder."""
    found = shutil.which("octave-cli")
    if found is None:
        raise GraderError(
            "this is Octave code, and Octave is not installed here. Install it, so that "
            "`octave-cli` is on the PATH, or use the Docker image that includes it."
        )
    octave = Path(found).resolve()
    options = ["--quiet", "--norc", "--no-history", "--no-line-editing", "--no-window-system"]
    start = f"addpath ([pwd '/{HOME}/driver']); grader_serve"
    patterns = ("share/octave", "lib*/octave", "lib/*-linux-*/octave")
    folders = [str(folder) for pattern in patterns for folder in octave.parents[1].glob(pattern)]
    return Interpreter([str(octave), *options, "--eval", start], folders)
