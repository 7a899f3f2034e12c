"""Builds small programs for the loader."""

import json
import textwrap

from grader.languages.python.hosting import QuietHost
from grader.languages.python.loading import Loader
from grader.program import Program, Wanted


def encoded(files):
    return {
        path: text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode()
        for path, text in files.items()
    }


def load(files, wanted="f", given=None, host=None, **options):
    """`files` may be just the text of hw.py, and `wanted` names that belong in it."""
    files = files if isinstance(files, dict) else {"hw.py": files}
    if isinstance(wanted, str):
        wanted = [Wanted(name, "hw.py") for name in wanted.split()]
    program = Program(files=encoded(files), wanted=wanted, given=encoded(given or {}), **options)
    return Loader(program, host or QuietHost())


def notebook(*cells, output=""):
    """A notebook with a heading, so that its first code cell is cell 2."""
    outputs = [{"output_type": "stream", "name": "stdout", "text": [output]}]
    heading = {"cell_type": "markdown", "metadata": {}, "source": ["# Homework\n", "def note():"]}
    code = [
        {
            "cell_type": "code",
            "metadata": {},
            "execution_count": None,
            "outputs": outputs,
            "source": cell.splitlines(keepends=True),
        }
        for cell in cells
    ]
    document = {"cells": [heading, *code], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(document, indent=1).encode()
