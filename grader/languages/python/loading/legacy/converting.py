"""Converts Python 2 source with fissix, the successor of lib2to3, keeping every line's number."""

from __future__ import annotations

import re
from functools import cache
from importlib import import_module
from typing import Any

# Builtins such as `xrange` are supplied at run time, since their fixers add lines.
_FIXERS = "print except raise exec ne repr numliterals paren has_key dict imports"


@cache
def _tool() -> Any:
    # By default the grammar is cached as a pickle under the home folder, which may be shut.
    driver: Any = import_module("fissix.pgen2.driver")
    driver.load_grammar = import_module("fissix.pgen2.pgen").generate_grammar
    fixers = [f"fissix.fixes.fix_{name}" for name in _FIXERS.split()]
    return import_module("fissix.refactor").RefactoringTool(fixers)


def convert(text: str) -> str:
    """Raises `SyntaxError` if the text is not Python 2 either."""
    tool = _tool()
    text = re.sub(r"(?m)^[ \t]+", lambda indent: indent[0].expandtabs(8), text)
    refusals = (
        import_module("fissix.pgen2.parse").ParseError,
        import_module("fissix.pgen2.tokenize").TokenError,
    )
    try:
        tree = tool.refactor_string(text + "\n", "")
    except refusals as error:
        line = error.context[1][0] if hasattr(error, "context") else error.args[1][0]
        raise SyntaxError("invalid syntax", ("", line, 1, "")) from None
    converted, line = [], 1
    for leaf in tree.leaves():
        piece = str(leaf)
        line += piece.count("\n")
        # A fixer may have joined a statement's lines.
        if leaf.value == "\n" and (lost := leaf.lineno + 1 - line) > 0:
            piece += "\n" * lost
            line += lost
        converted.append(piece)
    return "".join(converted)
