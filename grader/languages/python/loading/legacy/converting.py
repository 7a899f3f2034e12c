"""Converts Python 2 source with fissix, the successor of lib2to3, keeping every line's number."""

from __future__ import annotations

import re
from functools import cache
from importlib import import_module
from typing import Any

# Builtins such as `xrange` and methods such as `has_key` are supplied at run time.
_FIXERS = "print except raise exec ne repr numliterals paren imports"
#: The start of the name of a parameter that was a tuple. The tuple's text follows, in hexadecimal.
TUPLE = "_tuple_"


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
    symbols = import_module("fissix.pygram").python_symbols
    nested = (symbols.tfplist, symbols.vfplist)
    for node in list(tree.pre_order()):
        if node.type in (symbols.tfpdef, symbols.vfpdef) and node.parent.type not in nested:
            _name_tuple(node)
    converted, line = [], 1
    for leaf in tree.leaves():
        if leaf.type == import_module("fissix.pgen2.token").STRING:
            leaf.value = _string(leaf.value)
        piece = str(leaf)
        line += piece.count("\n")
        # A fixer may have joined a statement's lines.
        if leaf.value == "\n" and (lost := leaf.lineno + 1 - line) > 0:
            piece += "\n" * lost
            line += lost
        converted.append(piece)
    return "".join(converted)


def _name_tuple(node: Any) -> None:
    """Turn the parameter `(a, b)` into one name, from which the parsed tree can unpack it."""
    first, *others = leaves = list(node.leaves())
    name = TUPLE + "".join(leaf.value for leaf in leaves).encode().hex()
    first.value = name
    for leaf in others:
        leaf.value = leaf.prefix = ""


def _string(literal: str) -> str:
    """Outside a Unicode string, `\\U` was no escape, as in a path on Windows."""
    if literal[:2].lower() == "ur":
        return literal[1:]
    if literal[0] not in "'\"":
        return literal
    return re.sub(r"\\(.)", lambda escape: "\\" * (escape[1] in "uUN") + escape[0], literal)
