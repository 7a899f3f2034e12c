"""Splits Octave source into statements, in linear time and whether or not it parses."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

LOOPS = {"for", "parfor", "while", "do"}
OPENERS = {*LOOPS, "if", "switch", "try", "unwind_protect", "function"}
CLOSERS = {"end", "until", "end_try_catch", "end_unwind_protect", *(f"end{o}" for o in OPENERS)}
_KEYWORDS = {*OPENERS, *CLOSERS, "else", "elseif", "case", "otherwise", "catch"}

_TOKEN = re.compile(
    r"""(?P<blank>[ \t]+|[%#].*|\.\.\..*\n?)
    |(?P<name>[A-Za-z_]\w*)
    |(?P<number>\d\w*(?:\.(?!\.\.)\w*)?)
    |(?P<string>"(?:[^"\\\n]|\\[\s\S])*"?)
    |(?P<symbol>[=~!<>]=|\.'|[\s\S])""",
    re.VERBOSE | re.ASCII,
)
_QUOTED = re.compile(r"(?P<string>'(?:[^'\n]|'')*'?)")
_BLOCK_COMMENT = re.compile(r"^[ \t]*[%#]([{}])[ \t]*$", re.MULTILINE)


class Token(NamedTuple):
    kind: str  # keyword, name, field, number, string or symbol
    text: str
    line: int
    start: int
    depth: int  # how many brackets are open around it

    @property
    def end(self) -> int:
        return self.start + len(self.text)


Statement = list[Token]


def statements(text: str) -> Iterator[Statement]:
    """A keyword always begins a statement. Comments and separators are left out."""
    current: Statement = []
    brackets: list[str] = []
    position, line = 0, 1
    while match := _TOKEN.match(text, position):
        if match[0] == "'" and _opens_string(current, position, brackets):
            match = _QUOTED.match(text, position) or match
        kind, word, end = match.lastgroup or "", match[0], match.end()
        if kind == "blank" and word.rstrip() in ("%{", "#{"):
            end = max(end, _end_of_comment(text, position))
        elif kind == "name" and current and current[-1].text == "." and current[-1].end == position:
            kind = "field"
        elif word in _KEYWORDS and (word != "end" or not brackets):
            kind = "keyword"
            brackets.clear()  # any that are open are a syntax error, which should end here
        elif word in (")", "]", "}"):
            del brackets[-1:]
        separates = word in (";", ",", "\n") and not brackets
        if current and (separates or kind == "keyword"):
            yield current
            current = []
        if kind != "blank" and not separates:
            current.append(Token(kind, word, line, position, len(brackets)))
        if word in ("(", "[", "{"):
            brackets.append(word)
        line += text.count("\n", position, end)
        position = end
    if current:
        yield current


def _opens_string(before: Statement, position: int, brackets: list[str]) -> bool:
    """A quote after a value transposes it, unless a space makes it a new element or a word."""
    if not before:
        return True
    last = before[-1]
    if last.kind == "keyword" or (last.kind == "symbol" and last.text[-1] not in ")]}'"):
        return True
    return last.end < position and (brackets[-1] != "(" if brackets else len(before) == 1)


def _end_of_comment(text: str, position: int) -> int:
    """Block comments nest, and their marks stand alone on their lines."""
    start = text.rfind("\n", 0, position) + 1
    if not _BLOCK_COMMENT.match(text, start):
        return position
    depth = 0
    for mark in _BLOCK_COMMENT.finditer(text, start):
        depth += 1 if mark[1] == "{" else -1
        if not depth:
            return mark.end()
    return len(text)
