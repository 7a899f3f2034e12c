"""Reads a file that has syntax errors, so that each costs only the function that it is in.

parso finds where the statements and methods start. Python's own parser then reads each one, and
one that it refuses is replaced by a stub that raises the error.
"""

from __future__ import annotations

import ast
import keyword
import re
from itertools import pairwise
from typing import Protocol

import parso

from grader.languages.python.loading import syntax
from grader.languages.python.loading.faults import BROKEN, UNREADABLE
from grader.program import Fault

_HEADER = re.compile(r"^([ \t]*)(?:async +)?(def|class)\b *(\w*)", re.M)
_AT_THE_MARGIN = re.compile(r"(?:def|class|import|from) |\w+ *=(?!=)")
_CONTINUES = re.compile(r"(?:else|elif|except|finally|return)\b|[)\]}]")
_ASSIGNED = re.compile(r"([\w, ]+?) *(?::[^=\n]+)?=(?!=)|(?:from +\S+ +)?import +([\w, .()]+)")


class Parser(Protocol):
    """The file that is being read."""

    errors: dict[int, Fault]

    def parse(self, text: str, before: int) -> list[ast.stmt]: ...

    def fault(self, error: BaseException, first: int, last: int) -> Fault: ...


def recover(source: Parser, text: str, before: int) -> list[ast.stmt]:
    return _Recovery(source, text, before).module()


class _Recovery:
    """Lines are counted from 0 within `text`, and a piece runs from `start` up to `stop`."""

    def __init__(self, source: Parser, text: str, before: int) -> None:
        self._source = source
        self._text = text
        self._lines = text.split("\n")
        self._before = before

    def module(self) -> list[ast.stmt]:
        pieces = self._pieces(self._statement_starts(), 0, len(self._lines))
        body: list[ast.stmt] = []
        previous = 0
        for start, stop in pieces:
            try:
                body += self._parse(start, stop)
            except UNREADABLE as error:
                if body and self._has_slipped(error, start, body[-1]):
                    body.pop()
                    body += self._class(previous, stop) or self._stub(error, previous, stop)
                else:
                    body += self._broken(start, stop)
            previous = start
        return body

    def _has_slipped(self, error: BaseException, start: int, above: ast.stmt) -> bool:
        """Whether this is the rest of a definition, from a line that lost its indent."""
        if not isinstance(above, syntax.DEFINITIONS) or _HEADER.match(self._lines[start]):
            return False
        stray = getattr(error, "msg", "") in ("unexpected indent", "'return' outside function")
        return stray and not isinstance(above.body[-1], ast.Return)

    def _statement_starts(self) -> list[int]:
        try:
            children = parso.parse(self._text).children  # type: ignore[no-untyped-call]
        except RecursionError:
            return []
        starts = [child.start_pos[0] - 1 for child in children if child.start_pos[1] == 0]
        return [n for n in starts if n < len(self._lines) and not _CONTINUES.match(self._lines[n])]

    def _pieces(self, starts: list[int], start: int, stop: int) -> list[tuple[int, int]]:
        cuts = {start, stop}
        for line in starts:
            while line > start and self._lines[line - 1].lstrip().startswith("@"):
                line -= 1
            cuts.add(line)
        return list(pairwise(sorted(cuts)))

    def _headers(self, indent: str, start: int, stop: int) -> list[int]:
        found = ((n, _HEADER.match(self._lines[n])) for n in range(start, stop))
        return [n for n, header in found if header and header[1] == indent]

    def _parse(self, start: int, stop: int, method: bool = False) -> list[ast.stmt]:
        text = "\n".join(self._lines[start:stop])
        if not method:
            return self._source.parse(text, self._before + start)
        [wrapper] = self._source.parse(f"class _:\n{text}", self._before + start - 1)[:1]
        assert isinstance(wrapper, ast.ClassDef)
        return wrapper.body

    def _broken(self, start: int, stop: int) -> list[ast.stmt]:
        # An unclosed string or bracket hides the statements that follow it.
        body: list[ast.stmt] = []
        starts = [n for n in range(start, stop) if _AT_THE_MARGIN.match(self._lines[n])]
        for first, last in self._pieces(starts, start, stop):
            try:
                body += self._parse(first, last)
            except UNREADABLE as error:
                body += self._class(first, last) or self._stub(error, first, last)
        return body

    def _class(self, start: int, stop: int) -> list[ast.stmt]:
        """The class with stubs for its broken methods; empty if it is none, or is past saving."""
        headers = list(_HEADER.finditer("\n".join(self._lines[start:stop])))
        if len(headers) < 2 or headers[0][2] != "class" or not headers[1][1]:
            return []
        indent = headers[1][1]
        (_, end), *methods = self._pieces(self._headers(indent, start, stop), start, stop)
        heading = "\n".join([*self._lines[start:end], f"{indent}pass"])
        try:
            node = self._source.parse(heading, self._before + start)[-1]
        except UNREADABLE:
            return []
        if not isinstance(node, ast.ClassDef):
            return []
        for first, last in methods:
            try:
                node.body += self._parse(first, last, method=True)
            except UNREADABLE as error:
                node.body += self._stub(error, first, last)
        node.end_lineno = node.body[-1].end_lineno
        return [node]

    def _stub(self, error: BaseException, start: int, stop: int) -> list[ast.stmt]:
        text = "\n".join(self._lines[start:stop]).rstrip()
        first = self._before + start + 1
        last = first + text.count("\n")
        self._source.errors[first] = self._source.fault(error, first, last)
        header = _HEADER.search(text)
        if header and _is_name(header[3]):
            stub = f"def {header[3]}(*_, **__): {BROKEN}({first})"
        elif assigned := _ASSIGNED.match(text):
            names = filter(_is_name, re.findall(r"\w+", assigned[1] or assigned[2]))
            stub = " = ".join([*names, f"{BROKEN}({first})"])
        else:
            return []
        [node] = ast.parse("\n" * (first - 1) + stub).body
        node.end_lineno = last
        return [node]


def _is_name(word: str) -> bool:
    return word.isidentifier() and not keyword.iskeyword(word)
