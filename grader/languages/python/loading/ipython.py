"""Turns IPython's additions into Python, line for line. IPython is slow to import."""

from __future__ import annotations

import re
from contextlib import suppress

from IPython.core.inputtransformer2 import TransformerManager

_CONTINUED_COMMAND = re.compile(r"(?m)^[ \t]*[!%].*\\\n(?:.*\\\n)*.*")
_BARE_INSTALL = re.compile(r"(?m)^(?=(?:pip3?|conda) install )")


def plain_python(text: str) -> str:
    """Each magic and shell line becomes a call on `get_ipython()`, as it does in Jupyter."""
    text = _CONTINUED_COMMAND.sub(_joined, _BARE_INSTALL.sub("!", text))
    blank = re.match(r"(?:[ \t]*\n)*", text)
    assert blank is not None
    with suppress(SyntaxError, RuntimeError):  # Python's own parser will say what is wrong
        manager = TransformerManager()  # type: ignore[no-untyped-call]
        return blank[0] + str(manager.transform_cell(text[blank.end() :]))
    return text


def _joined(command: re.Match[str]) -> str:
    return command[0].replace("\\\n", " ") + "\n" * command[0].count("\n")
