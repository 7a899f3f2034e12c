"""One Python file or notebook, parsed when it is first needed."""

from __future__ import annotations

import ast
import posixpath
import re
import textwrap
import warnings
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property

from grader.languages.python.loading import syntax
from grader.languages.python.loading.cells import CELL_MAGIC, CodeCell, code_cells, written_file
from grader.languages.python.loading.effects import Callee
from grader.languages.python.loading.faults import UNREADABLE, syntax_fault
from grader.languages.python.loading.statements import Statement, top_level
from grader.languages.python.loading.unwrapping import keeping_output, unwrapped, without_cell_magic
from grader.program import Fault
from grader.result import Frame, Listing

_PASTED_SPACES = {0xA0: " ", 0x202F: " ", 0x3000: " ", 0x200B: "", 0xFEFF: ""}
_OUTPUT = re.compile(r"\b(?:_\d*|Out)\b")
_MAYBE_IPYTHON = re.compile(r"(?m)^[ \t]*(?:[%!?]|>>> |pip3? |conda )|= *[%!]|\? *$")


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
        #: The assignment's package that it belongs to, with dots. `Files` sets it.
        self.package = ""
        self.given = given
        self.accepts_python2 = accepts_python2
        self.is_notebook = not path.endswith(".py")
        self.filename = f"<given>/{path}" if given else path  # in its code objects
        self._content = content
        self._wanted = wanted
        self._shown_as = path
        #: The definitions of wanted functions, which later statements may wrap but not overwrite.
        self.pinned: dict[str, Statement] = {}
        self._callees: dict[ast.stmt, Callee] = {}
        # Parsing fills these in.
        self.is_python2 = False
        self.has_pasted_spaces = False
        self.errors: dict[int, Fault] = {}  # by the first line of the code that does not parse

    @property
    def module_name(self) -> str:
        """What it is imported as, from the folder that students work in."""
        if self.stem == "__init__" and self.package:
            return self.package
        return f"{self.package}.{self.stem}".lstrip(".")

    @cached_property
    def _cells(self) -> list[CodeCell]:
        return code_cells(self.path, self._content)

    def written_files(self) -> list[Source]:
        """The Python files that its `%%writefile` cells make."""
        made: dict[str, Source] = {}
        for cell in self._cells if re.search(rb"%%(write)?file|'writefile'", self._content) else ():
            name, appends = written_file(cell) or ("", False)
            path = posixpath.normpath(posixpath.join(self.folder, name.lstrip("/")))
            if not name.endswith(".py"):
                continue
            if not (appends and path in made):
                made[path] = Source(path, b"", self._wanted, accepts_python2=self.accepts_python2)
                made[path]._shown_as, made[path]._cells = self.path, []
            made[path]._cells.append(cell._replace(text=CELL_MAGIC.sub(r"\1", cell.text)))
        return list(made.values())

    @cached_property
    def _lines_before(self) -> list[int]:
        counts = [0]
        for cell in self._cells[:-1]:
            counts.append(counts[-1] + cell.text.count("\n") + 1)
        return counts

    @cached_property
    def text(self) -> str:
        return "\n".join(cell.text for cell in self._cells)

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def statements(self) -> list[Statement]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # such as an invalid escape in a plot's label
            pairs = zip(self._cells, self._lines_before, strict=False)
            cells = [self._read(without_cell_magic(cell), before) for cell, before in pairs]
        if self.is_notebook and _reads_outputs(self.text, cells):
            counts = (cell.runs or number for number, cell in enumerate(self._cells, 1))
            cells = list(map(keeping_output, cells, counts))
        body = [node for cell in cells for node in cell]
        return top_level(body, is_main=self.is_notebook)

    @cached_property
    def _definitions(self) -> dict[str, list[syntax.Definition]]:
        """Its functions and classes by name, and each class by the names of its methods too."""
        found: dict[str, list[syntax.Definition]] = {}
        for node in (b for s in self.statements for each in s.binds.values() for b in each):
            if isinstance(node, syntax.DEFINITIONS):
                members = node.body if isinstance(node, ast.ClassDef) else []
                for named in (node, *(m for m in members if isinstance(m, syntax.FUNCTIONS))):
                    found.setdefault(named.name, []).append(node)
        return found

    def callees_among(self, names: Iterable[str]) -> list[Callee]:
        """Those of its functions and classes that these names may lead to."""
        nodes = {
            node for name in self._definitions.keys() & names for node in self._definitions[name]
        }
        self._callees |= {node: Callee(node) for node in nodes - self._callees.keys()}
        return [self._callees[node] for node in nodes]

    def calls(self, name: str) -> bool:
        """Whether any of its functions calls that name."""
        return any(name in callee.calls for callee in self.callees_among(self._definitions))

    def setters(self, name: str) -> list[Statement]:
        """The statements that the name's value comes from, without try-outs of graded code."""
        pin, found = self.pinned.get(name), []
        has_own = any(name in s.binds and not s.guarded for s in self.statements)
        for statement in reversed(self.statements):
            if pin and statement.position > pin.position and statement.overwrites(name):
                continue
            if statement.guarded and has_own and statement is not pin:
                continue
            if self._sets(statement, name):
                found.append(statement)
                if statement.replaces(name) and not self._is_try_out(statement):
                    break
        in_earnest = [s for s in found if s is pin or not self._is_try_out(s)]
        return (found if name in self._wanted and not pin else in_earnest or found)[::-1]

    def _sets(self, statement: Statement, name: str) -> bool:
        if name in statement.binds or statement.stars:
            return True
        callees = self.callees_among(statement.effects.calls)
        return any(name in part.changes for part in (statement.effects, *callees))

    def _is_try_out(self, statement: Statement) -> bool:
        callees = self.callees_among(statement.effects.calls)
        return any(part.calls & self._wanted for part in (statement.effects, *callees))

    def _read(self, text: str, before: int) -> list[ast.stmt]:
        try:
            return self.parse(text, before)
        except UNREADABLE:
            plain = text.translate(_PASTED_SPACES)
        self.has_pasted_spaces |= plain != text
        plain = textwrap.dedent(plain)
        if _MAYBE_IPYTHON.search(plain):
            from grader.languages.python.loading.ipython import plain_python

            plain = plain_python(plain)
        try:
            return self.parse(plain, before)
        except UNREADABLE:
            from grader.languages.python.loading.recovery import recover

            return recover(self, plain, before)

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
        return unwrapped(tree.body, text)

    def fault(self, error: BaseException, first: int, last: int) -> Fault:
        """The fault for a syntax error somewhere in these lines."""
        line = min(max(getattr(error, "lineno", None) or first, first), last)
        return syntax_fault(error, self.frame(line))

    def cell_of(self, statement: Statement) -> int:
        return bisect_right(self._lines_before, statement.node.lineno - 1)

    def frame(self, line: int, function: str = "") -> Frame:
        text = self._lines[line - 1].strip() if 0 < line <= len(self._lines) else ""
        index = max(bisect_right(self._lines_before, line - 1) - 1, 0)
        cell = self._cells[index] if self._cells else CodeCell("")
        line = cell.line + (0 if cell.is_folded else line - self._lines_before[index] - 1)
        function = "" if function == "<module>" else function
        return Frame(self._shown_as, line, text[:500], function, cell.number)

    def code(self, node: ast.stmt) -> str:
        return "\n".join(self._lines[syntax.first_line(node) - 1 : node.end_lineno])

    def listing(self, node: ast.stmt, name: str) -> Listing:
        return Listing(self.frame(syntax.first_line(node), name), self.code(node))


def _reads_outputs(text: str, cells: list[list[ast.stmt]]) -> bool:
    if not _OUTPUT.search(text):
        return False
    nodes = (node for cell in cells for statement in cell for node in ast.walk(statement))
    names = (n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load))
    return any(map(_OUTPUT.fullmatch, names))
