"""Turns IPython's additions into Python, line for line."""

from __future__ import annotations

import re
import textwrap

_CELL_MAGIC = re.compile(r"\A(\s*)%%(\w+).*")
_PYTHON_CELLS = {"time", "timeit", "capture", "prun", "writefile", "file"}
_REWRITES = [
    (r"%time +", ""),
    (r"%run +(?:-\w +)*(?:\S*/)?(\w+)(?:\.py|\.ipynb)?\b.*", r"from \2 import *"),
    (r"%pylab\b.*", "from pylab import *"),
    (r"(?:\w+ *= *)?(?:%[a-zA-Z]|!(?!=)).*", "pass"),
    (r"(?:pip3?|conda) install .*|\?+[\w.]+ *$|[\w.]+\?+ *$", "pass"),
]


def plain_python(text: str) -> str:
    magic = _CELL_MAGIC.match(text)
    if magic and magic[2] not in _PYTHON_CELLS:
        return ""
    text = textwrap.dedent(_CELL_MAGIC.sub(r"\1", text))
    for pattern, replacement in _REWRITES:
        text = re.sub(rf"(?m)^([ \t]*)(?:{pattern})", rf"\g<1>{replacement}", text)
    return text
