"""Deriving the students' templates from the solution, on its syntax tree."""

from __future__ import annotations

import ast
import copy
from pathlib import Path

from grader.errors import AssignmentError
from grader.languages.language import Filler, task
from grader.languages.python import given
from grader.languages.python.markers import BEGIN, GIVEN, gaps, given_markers
from grader.rubric.assignment import Assignment
from grader.rubric.fragments import named
from grader.rubric.targets import Target

#: Students will need these, whatever their solution is.
_BASICS = {"numpy", "pandas", "torch", "torch.nn", "torch.nn.functional", "jax", "jax.numpy"}


def generate(assignment: Assignment, filler: Filler | None = None) -> dict[str, bytes]:
    for name, content in assignment.given_files.items():
        if BEGIN.encode() in content:
            raise AssignmentError(
                f"{assignment.folder / name}: students get a `given` file whole, with its "
                f"`{BEGIN}` parts. Declare it with `hw.file` instead."
            )
    return {name: Stub(assignment, name, filler).text.encode() for name in assignment.files}


class Stub:
    """One file with its solutions cut out, and whatever only they need."""

    def __init__(self, assignment: Assignment, name: str, filler: Filler | None = None) -> None:
        self._assignment = assignment
        self._path = assignment.folder / name
        self._filler = filler or (lambda t: f'raise NotImplementedError("{task(assignment, t)}")')
        self.source = assignment.solution[name].decode("utf-8-sig").replace("\r\n", "\n")
        self._lines = self.source.split("\n")
        self._new: dict[int, str | None] = {}  # line number -> its replacement; None drops it
        self._marked: list[ast.stmt] = []  # as given
        try:
            self.tree = ast.parse(self.source)
        except SyntaxError as error:
            raise self._error(error.lineno or 1, error.msg) from error
        self._cut_solutions({t.name: t for t in assignment.targets.values() if t.file == name})
        self._drop_unused(self._unmarked())
        self._drop_imports()

    @property
    def text(self) -> str:
        lines = (self._new.get(number, line) for number, line in enumerate(self._lines, 1))
        return "\n".join(line for line in lines if line is not None).strip("\n") + "\n"

    def is_solution(self, line: int) -> bool:
        return line in self._new

    @property
    def given_names(self) -> list[str]:
        """The undeclared functions that students receive as they are."""
        return [
            name
            for name, node in named(self.tree)
            if isinstance(node, ast.FunctionDef)
            and name not in self._assignment.targets
            and not self.is_solution(node.lineno)
        ]

    def _cut_solutions(self, targets: dict[str, Target]) -> None:
        unplaced = gaps(self.source, self._path)
        found = [(targets[name], node) for name, node in named(self.tree) if name in targets]
        if absent := set(targets) - {target.name for target, _ in found}:
            raise self._error(1, f"the rubric declares {min(absent)}, which is not defined here")
        for target, node in found:
            if not isinstance(node, ast.FunctionDef):
                self._cut_value(target, node)
                continue
            own = [gap for gap in unplaced if gap.start in self._extent(node)]
            unplaced = [gap for gap in unplaced if gap not in own]
            for gap in own:
                self._cut_gap(target, node, gap)
            if not own:
                self._cut_body(target, node)
        if unplaced:
            raise self._error(unplaced[0].start, "this marker is not in a declared function")

    def _cut_value(self, target: Target, node: ast.stmt) -> None:
        if not target.is_value or node.col_offset:
            raise self._error(node.lineno, f"{target.name} needs a `def` or a line of its own")
        self._replace(self._extent(node), f"{target.name} = None")

    def _cut_body(self, target: Target, node: ast.FunctionDef) -> None:
        has_docstring = ast.get_docstring(node) is not None
        first = node.body[min(has_docstring, len(node.body) - 1)]
        indent = self._lines[first.lineno - 1][: first.col_offset]
        if indent.strip():
            raise self._error(first.lineno, "start the solution on a line of its own")
        start = _end(node.body[0]) + 1 if has_docstring else _start(first)
        self._replace(range(start, self._extent(node).stop), indent + self._filler(target))
        for line in range(node.lineno, _start(node.body[0])):
            if self._lines[line - 1].lstrip().startswith("#"):
                self._new[line] = None

    def _cut_gap(self, target: Target, node: ast.FunctionDef, gap: range) -> None:
        statements = [child for child in ast.walk(node) if isinstance(child, ast.stmt)]
        inside = [child for child in statements if child.lineno in gap]
        is_split = any(
            (child.lineno in gap) != (_end(child) in gap)
            for child in statements
            if child.lineno in gap or not hasattr(child, "body")
        )
        if not inside or is_split or gap[-1] not in self._extent(node):
            raise self._error(gap.start, "a gap must hold whole statements of one function")
        first = min(inside, key=lambda child: (child.lineno, child.col_offset))
        self._replace(gap, self._lines[first.lineno - 1][: first.col_offset] + self._filler(target))

    def _unmarked(self) -> list[tuple[str, ast.stmt]]:
        """The undeclared statements that are not marked as given. The markers go."""
        statements = list(given.undeclared(self.tree, self._assignment.targets))
        classes = [("", node) for node in self.tree.body if isinstance(node, ast.ClassDef)]
        imports = [("", n) for n in self.tree.body if isinstance(n, ast.Import | ast.ImportFrom)]
        marked = self._marked
        for line, code in given_markers(self.source).items():
            at = line if code else line + 1
            found = [node for _, node in statements + classes + imports if at in _header(node)]
            if not found or line in self._new:
                raise self._error(
                    line, f"`{GIVEN}` belongs on an undeclared statement's first line"
                )
            marked += found
            self._lines[line - 1] = code
            if not code:
                self._new[line] = None
        whole = {node.name for node in marked if isinstance(node, ast.ClassDef)}
        return [
            (owner, node)
            for owner, node in statements
            if node not in marked and (owner not in whole or given.is_for_staff(node))
        ]

    def _drop_unused(self, unused: list[tuple[str, ast.stmt]]) -> None:
        """Keep what kept code uses. The rest goes if it is private, and is an error if not."""
        while True:
            hidden = {line for _, node in unused for line in self._extent(node)}
            used = given.names_read(self.tree, hidden | set(self._new))
            rest = [
                (owner, node)
                for owner, node in unused
                if used.isdisjoint(f".{name}" if owner else name for name in given.names_of(node))
            ]
            if len(rest) == len(unused):
                break
            unused = rest
        for _, node in unused:
            if self.is_solution(node.lineno):  # gone with its class
                continue
            if not given.is_for_staff(node):
                raise self._error(node.lineno, _would_leak(node))
            start = _start(node)
            while start > 1 and self._lines[start - 2].lstrip().startswith("#"):
                start -= 1
            while start > 1 and not self._lines[start - 2].strip():
                start -= 1
            self._replace(range(start, self._extent(node).stop), None)

    def _drop_imports(self) -> None:
        """The array libraries and the homework's own files give nothing away, so they stay."""
        names = self._assignment.files + self._assignment.given
        own = {"__future__", *(part for n in names for part in Path(n).with_suffix("").parts)}
        used = given.names_read(self.tree, self._new)
        for node in self.tree.body:
            if not isinstance(node, ast.Import | ast.ImportFrom) or node in self._marked:
                continue
            origin = f"{'.' * node.level}{node.module}." if isinstance(node, ast.ImportFrom) else ""
            kept = copy.copy(node)
            kept.names = [
                alias
                for alias in node.names
                if (alias.asname or alias.name).partition(".")[0] in used
                or alias.name == "*"
                or origin + alias.name in _BASICS
                or (
                    (origin + alias.name).partition(".")[0] in {"", *own}
                    and not (origin and given.is_private(alias.name))
                )
            ]
            if len(kept.names) < len(node.names):
                self._replace(self._extent(node), ast.unparse(kept) if kept.names else None)

    def _extent(self, node: ast.stmt) -> range:
        """The statement's lines, with the comments that trail inside its body."""
        last = _end(node)
        for number, line in enumerate(self._lines[last:], last + 1):
            if line.lstrip().startswith("#") and len(line) - len(line.lstrip()) > node.col_offset:
                last = number
            elif line.strip():
                break
        return range(_start(node), last + 1)

    def _replace(self, lines: range, text: str | None) -> None:
        self._new.update(dict.fromkeys(lines))
        if lines:
            self._new[lines[0]] = text

    def _error(self, line: int, message: str) -> AssignmentError:
        return AssignmentError(f"{self._path}, line {line}: {message}")


def _would_leak(node: ast.stmt) -> str:
    names = given.names_of(node)
    subject = f"`{names[0]}`" if names else "this statement"
    if not names:
        otherwise = "move it into a function or under the main guard"
    elif names[0].endswith("__"):
        otherwise = "declare it in the rubric"
    else:
        otherwise = f"call it `_{names[0]}`, or declare it in the rubric"
    return (
        f"students would get {subject}, which may be part of the solution. "
        f"To give it to them, end this line with `{GIVEN}`. To keep it from them, {otherwise}."
    )


def _header(node: ast.stmt) -> range:
    """The lines before its body, or all of a statement that has none."""
    body = getattr(node, "body", None)
    return range(_start(node), max(_start(body[0]), node.lineno + 1) if body else _end(node) + 1)


def _start(node: ast.stmt) -> int:
    return min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])


def _end(node: ast.stmt) -> int:
    return node.end_lineno or node.lineno
