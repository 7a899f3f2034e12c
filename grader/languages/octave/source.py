"""One .m file, and the functions in it."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import PurePosixPath

from grader.intake.text import decode
from grader.languages.octave.tokens import CLOSERS, OPENERS, Statement, statements
from grader.result import Frame, Listing

#: How a template's `error(...)` ends.
NOT_IMPLEMENTED = "is not implemented"
_CONSTANTS = {"zeros", "ones", "true", "false", "NaN", "nan", "Inf", "inf"}


class MFile:
    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        self.stem, self.folder = PurePosixPath(path).stem, PurePosixPath(path).parent
        self.text = decode(content).replace("\N{NO-BREAK SPACE}", " ")
        self.lines = self.text.split("\n")
        self.functions: list[MFunction] = []
        #: What calling the file by its name calls. A script has none.
        self.primary: MFunction | None = None
        #: The statements outside any function.
        self.script: list[Statement] = []
        blocks: list[MFunction | None] = []  # for each open block, the function that it is in
        for statement in statements(self.text):
            word, inside = statement[0].text, blocks[-1] if blocks else None
            if word == "function":
                inside = MFunction(self, statement)
                self.functions.append(inside)
            else:
                (inside.body if inside else self.script).append(statement)
            if not self.script and self.functions:
                self.primary = self.functions[0]
            if word in OPENERS:
                blocks.append(inside)
            elif word in CLOSERS:
                del blocks[-1:]

    def frame(self, line: int, function: str = "") -> Frame:
        line = min(max(line, 1), len(self.lines))
        return Frame(self.path, line, self.lines[line - 1].strip(), function)


@dataclass(eq=False)
class MFunction:
    source: MFile
    header: Statement
    body: list[Statement] = field(default_factory=list)

    @property
    def declared_name(self) -> str:
        names = (t.text for t in _after_assignment(self.header) if t.kind == "name")
        return next(names, "")

    @property
    def is_primary(self) -> bool:
        return self is self.source.primary

    @property
    def name(self) -> str:
        """Octave goes by the file's name, whatever the header says."""
        stem = self.source.stem
        return stem if self.is_primary and stem.isidentifier() else self.declared_name

    @property
    def parameters(self) -> list[str]:
        """An ignored one, `~`, is named after its position."""
        tokens = _after_assignment(self.header)
        firsts = [
            token
            for before, token in pairwise(tokens)
            if token.depth == 1 and before.text in ("(", ",") and token.text != "varargin"
        ]
        return [t.text if t.kind == "name" else f"arg{place}" for place, t in enumerate(firsts)]

    @property
    def line(self) -> int:
        return self.header[0].line

    @property
    def code(self) -> str:
        return self.source.text[self.header[0].start : [self.header, *self.body][-1][-1].end]

    @property
    def as_file(self) -> str:
        """A function file for it, with every line at its own number."""
        return self.source.text if self.is_primary else "\n" * (self.line - 1) + self.code + "\n"

    @property
    def listing(self) -> Listing:
        """A function file is shown to its end, for the sake of its subfunctions."""
        code = self.as_file.split("\n", self.line - 1)[-1].rstrip()
        return Listing(self.source.frame(self.line, self.name), code, "octave")

    @property
    def is_written(self) -> bool:
        if self.header[-1].depth:
            return True  # an unclosed bracket has swallowed the body
        # A constant is no answer, unless there is nothing for the answer to depend on.
        may_be_constant = not self.parameters and any(map(assigned_names, self.body))
        return may_be_constant or not all(map(_is_placeholder, self.body))


def assigned_names(statement: Statement) -> set[str]:
    left = statement[: len(statement) - len(_after_assignment(statement))]
    depth = int(any(token.text == "[" for token in left[:2]))
    return {token.text for token in left if token.kind == "name" and token.depth == depth}


def _after_assignment(statement: Statement) -> Statement:
    signs = (i for i, token in enumerate(statement) if token.text == "=" and not token.depth)
    return statement[next(signs, -1) + 1 :]


def _is_placeholder(statement: Statement) -> bool:
    """It ends the function, says that it is not written, or assigns a constant."""
    first = statement[0].text
    if first == "error":
        return any(NOT_IMPLEMENTED in token.text for token in statement)
    value = _after_assignment(statement)
    if len(value) == len(statement):
        return first == "return" or first in CLOSERS
    return all(token.text in _CONSTANTS for token in value if token.kind == "name")
