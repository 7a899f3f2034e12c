"""One Python file or notebook, parsed when it is first needed."""

from __future__ import annotations

import ast
import posixpath
import warnings
from bisect import bisect_right
from functools import cached_property

from grader.intake.text import decode, read_notebook
from grader.languages.python.loading import syntax
from grader.languages.python.loading.faults import UNREADABLE, syntax_fault
from grader.languages.python.loading.slicing import Slicer
from grader.languages.python.loading.statements import Statement, top_level
from grader.program import Fault
from grader.result import Frame, Listing

_PASTED_SPACES = {0xA0: " ", 0x202F: " ", 0x3000: " ", 0x200B: "", 0xFEFF: ""}


class Source:
    """A notebook's code cells are numbered as one file, and `frame` maps the lines back."""

    def __init__(
        self,
        path: str,
        content: bytes = b"",
        wanted: frozenset[str] = frozenset(),
        *,
        given: bool = False,
        accepts_python2: bool = False,
    ) -> None:
        self.path = path
        self.folder, name = posixpath.split(path)
        self.stem = name.rpartition(".")[0]
        self.given = given
        self.accepts_python2 = accepts_python2
        self.is_notebook = path.endswith(".ipynb")
        self.filename = f"<given>/{path}" if given else path  # in its code objects
        self._content = content
        self._wanted = wanted
        # Parsing fills these in.
        self.is_python2 = False
        self.has_magics = False
        self.has_pasted_spaces = False
        self.errors: dict[int, Fault] = {}  # by the first line of the code that does not parse

    @cached_property
    def _cells(self) -> list[tuple[int | None, str]]:
        notebook = read_notebook(self._content) if self.is_notebook else None
        if notebook is None:
            return [(None, decode(self._content))]
        numbered = enumerate(notebook.cells, 1)
        return [(n, cell.text) for n, cell in numbered if cell.cell_type == "code"]

    @cached_property
    def _lines_before(self) -> list[int]:
        counts = [0]
        for _, text in self._cells[:-1]:
            counts.append(counts[-1] + text.count("\n") + 1)
        return counts

    @cached_property
    def text(self) -> str:
        return "\n".join(text for _, text in self._cells)

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def statements(self) -> list[Statement]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # such as an invalid escape in a plot's label
            cells = zip(self._lines_before, self._cells, strict=False)
            return top_level([n for before, (_, text) in cells for n in self._read(text, before)])

    @cached_property
    def slicer(self) -> Slicer:
        return Slicer(self.statements, self._wanted)

    def _read(self, text: str, before: int) -> list[ast.stmt]:
        try:
            return self.parse(text, before)
        except UNREADABLE:
            from grader.languages.python.loading.ipython import plain_python

            spaced = text.translate(_PASTED_SPACES)
            plain = plain_python(spaced)
        self.has_pasted_spaces |= spaced != text
        try:
            body = self.parse(plain, before)
        except UNREADABLE:
            from grader.languages.python.loading.recovery import recover

            return recover(self, plain, before)
        self.has_magics |= plain.split() != spaced.split()
        return body

    def parse(self, text: str, before: int) -> list[ast.stmt]:
        """Parse a part of the file, which has `before` lines above it."""
        text = "\n" * before + text
        if self.accepts_python2:
            from grader.languages.python.loading.legacy import parse_either

            tree, converted = parse_either(text, self.filename)
            self.is_python2 |= converted
        else:
            tree = ast.parse(text, self.filename)
        for node in tree.body:
            if isinstance(node, ast.Return):  # the function above it would return None unawares
                raise SyntaxError("'return' outside function", ("", node.lineno, 1, ""))
        return tree.body

    def fault(self, error: BaseException, first: int, last: int) -> Fault:
        """The fault for a syntax error somewhere in these lines."""
        line = min(max(getattr(error, "lineno", None) or first, first), last)
        return syntax_fault(error, self.frame(line))

    def frame(self, line: int, function: str = "") -> Frame:
        text = self._lines[line - 1].strip() if 0 < line <= len(self._lines) else ""
        index = max(bisect_right(self._lines_before, line - 1) - 1, 0)
        cell = self._cells[index][0] if self._cells else None
        function = "" if function == "<module>" else function
        return Frame(self.path, line - self._lines_before[index], text[:500], function, cell)

    def code(self, node: ast.stmt) -> str:
        return "\n".join(self._lines[syntax.first_line(node) - 1 : node.end_lineno])

    def listing(self, node: ast.stmt, name: str) -> Listing:
        return Listing(self.frame(syntax.first_line(node), name), self.code(node))
