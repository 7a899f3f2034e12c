"""The kit's copy of rubric.py, which lacks the `public=False` checks and what only they use.

The rubric is run once, to see which lines declare what. Every line that stays keeps its number,
since the key knows a failed demand by its line.
"""

from __future__ import annotations

import ast
import inspect
import io
import sys
import tokenize
from collections.abc import Iterable, Iterator
from types import FrameType
from typing import NamedTuple

from grader.errors import AssignmentError
from grader.rubric.assignment import Assignment
from grader.rubric.course import RUBRIC, load_rubric

ADVICE = "Declare the check in a statement of its own, and name its values there."

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_Block = ast.For | ast.While | ast.If | ast.With
_Jump = ast.Return | ast.Raise | ast.Break | ast.Continue | ast.Global | ast.Nonlocal
_Import = ast.Import | ast.ImportFrom


class _Unit(NamedTuple):
    """A statement, with the names that it and the blocks around it involve."""

    statement: ast.stmt
    reads: set[str]
    writes: set[str]
    looped: set[str]  # bound by the blocks around it


def public_rubric(assignment: Assignment) -> bytes:
    """Raises `AssignmentError` where a hidden value cannot be parted from the public code."""
    path = assignment.folder / RUBRIC
    if not any(check.is_private for check in assignment.checks):
        return path.read_bytes()
    with tokenize.open(path) as file:
        source = file.read()
    cutter = _Cutter(assignment)
    cutter.cut_from(ast.parse(source))
    return _without_comments(_blanked(source, cutter.cut)).encode()


class _Cutter:
    def __init__(self, assignment: Assignment) -> None:
        self.cut: list[ast.stmt] = []
        self._path = assignment.folder / RUBRIC
        self._private, self._public = _declaring_lines(assignment)
        self._announced: set[str] = set()  # the names in what the kit lists, such as the points

    def cut_from(self, scope: ast.Module | _Function) -> set[str]:
        """Cut in this scope, and give the names from outside it that the cut code used."""
        used = self._cut_checks(scope.body)
        units = list(_units(scope.body, set(), set()))
        needed = self._needed(units)
        local = _parameters(scope).union(*(unit.writes | unit.looped for unit in units))
        spare = local.difference(*(unit.reads for unit in needed))
        others = [unit for unit in units if unit not in needed]
        # Whatever else mentions a secret goes too, and may take more with it.
        while gone := [unit for unit in others if (unit.reads | unit.writes) & used & spare]:
            self.cut += [unit.statement for unit in gone]
            used = used.union(*(unit.reads | unit.writes for unit in gone))
            others = [unit for unit in others if unit not in gone]
        secrets = (used & spare) - self._announced
        self._refuse(scope, secrets & _parameters(scope))
        for unit in (*needed, *others):
            self._refuse(unit.statement, secrets & (unit.writes | unit.looped))
        self._forget(scope.body)
        return used - local

    def _cut_checks(self, body: list[ast.stmt]) -> set[str]:
        """Cut the statements that declare private checks and nothing else."""
        used: set[str] = set()
        for statement in list(body):
            if not _spans(statement, self._private):
                continue
            if not _spans(statement, self._public):
                self.cut.append(statement)
                self._announced |= _announced(statement)
                used |= _reads(statement)
                body.remove(statement)
            elif isinstance(statement, _Function):
                used |= self.cut_from(statement)
            elif isinstance(statement, _Block):
                used = used.union(*map(self._cut_checks, _bodies(statement)))
        return used

    def _needed(self, units: list[_Unit]) -> list[_Unit]:
        """The public declarations, and the statements that give them their names."""
        needed = [
            unit
            for unit in units
            if isinstance(unit.statement, _Jump) or _spans(unit.statement, self._public)
        ]
        for unit in needed:  # grows as it goes
            needed += [each for each in units if each.writes & unit.reads and each not in needed]
        return needed

    def _forget(self, body: list[ast.stmt]) -> None:
        """Take what is cut out of the tree, with any block that it leaves empty."""
        for block in (statement for statement in body if isinstance(statement, _Block)):
            for inner in _bodies(block):
                self._forget(inner)
            if not any(_bodies(block)):
                inside = range(block.lineno, (block.end_lineno or 0) + 1)
                self.cut = [*(each for each in self.cut if each.lineno not in inside), block]
        body[:] = [statement for statement in body if statement not in self.cut]

    def _refuse(self, node: ast.AST, names: set[str]) -> None:
        if names:
            raise AssignmentError(
                f"{self._path}, line {getattr(node, 'lineno', 1)}: only a `public=False` check "
                f"uses `{min(names)}`, but the kit needs the code that sets it. {ADVICE}"
            )


def _declaring_lines(assignment: Assignment) -> tuple[set[int], set[int]]:
    """The lines that are running when a private check is declared, and when anything else is."""
    private: set[int] = set()
    public: set[int] = set()
    declarations = inspect.getfile(Assignment)

    def note(frame: FrameType, event: str, _: object) -> None:
        if event != "call" or frame.f_code.co_filename != declarations:
            return
        if frame.f_code is Assignment.add.__code__:
            (private if frame.f_locals["check"].is_private else public).update(_lines(frame))
        elif frame.f_back and _is_rubric(frame.f_back):
            public.update(_lines(frame))

    profiler = sys.getprofile()
    sys.setprofile(note)
    try:
        load_rubric(assignment.folder / RUBRIC, assignment.id, assignment.data_folder)
    finally:
        sys.setprofile(profiler)
    return private, public


def _is_rubric(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__") == "rubric"


def _lines(frame: FrameType) -> Iterator[int]:
    while frame.f_back:
        frame = frame.f_back
        if _is_rubric(frame):
            yield frame.f_lineno


def _first_line(statement: ast.stmt) -> int:
    return min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))


def _spans(statement: ast.stmt, lines: set[int]) -> bool:
    return not lines.isdisjoint(range(_first_line(statement), (statement.end_lineno or 0) + 1))


def _bodies(block: _Block) -> list[list[ast.stmt]]:
    return [block.body, getattr(block, "orelse", [])]


def _units(body: list[ast.stmt], reads: set[str], looped: set[str]) -> Iterator[_Unit]:
    for statement in body:
        if isinstance(statement, _Block):
            heading = [n for n in ast.iter_child_nodes(statement) if not isinstance(n, ast.stmt)]
            around = reads.union(*map(_reads, heading)), looped.union(*map(_binds, heading))
            for inner in _bodies(statement):
                yield from _units(inner, *around)
        elif not isinstance(statement, _Import):
            yield _Unit(statement, reads | _reads(statement), _writes(statement), looped)


def _parameters(node: ast.AST) -> set[str]:
    if not isinstance(node, _Function | ast.Lambda):
        return set()
    return {each.arg for each in ast.iter_child_nodes(node.args) if isinstance(each, ast.arg)}


def _reads(node: ast.AST) -> set[str]:
    """The names that it takes from the scope around it."""
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Load) else set()
    names = _union(map(_reads, ast.iter_child_nodes(node)))
    if isinstance(node, _Comprehension):
        own = _union(_binds(each.target) for each in node.generators)
        return (names - own) | _reads(node.generators[0].iter)
    if isinstance(node, _Function | ast.Lambda):
        body = node.body if isinstance(node.body, list) else []
        shared = (n.names for n in ast.walk(node) if isinstance(n, ast.Global | ast.Nonlocal))
        own = _parameters(node).union(*map(_binds, body)).difference(*shared)
        return (names - own).union(*map(_reads, [node.args, *getattr(node, "decorator_list", ())]))
    return names


def _binds(node: ast.AST) -> set[str]:
    if isinstance(node, _Function | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.Name):
        return set() if isinstance(node.ctx, ast.Load) else {node.id}
    if isinstance(node, _Comprehension | ast.Lambda):
        return set()
    return _union(map(_binds, ast.iter_child_nodes(node)))


def _writes(statement: ast.stmt) -> set[str]:
    """The names that it binds, or fills in, as `TABLE[key] = 1` and `TABLE.update(...)` do."""
    names, changed = _binds(statement), list[ast.expr]()
    if isinstance(statement, ast.Assign):
        changed = statement.targets
    elif isinstance(statement, ast.AugAssign | ast.AnnAssign):
        changed = [statement.target]
    elif isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        changed = [each for each in [statement.value.func] if isinstance(each, ast.Attribute)]
    for node in changed:
        while isinstance(node, ast.Attribute | ast.Subscript):
            node = node.value
        names |= {node.id} if isinstance(node, ast.Name) else set()
    return names


def _announced(statement: ast.stmt) -> set[str]:
    """The names in a check's question, target and options, as opposed to its recipe and body."""
    names: set[str] = set()
    for call in (node for node in ast.walk(statement) if isinstance(node, ast.Call)):
        options = {each.arg: each.value for each in call.keywords if each.arg != "recipe"}
        if "public" in options:
            names = names.union(*map(_reads, [call.func, *call.args[:1], *options.values()]))
    return names


def _union(sets: Iterable[set[str]]) -> set[str]:
    return set[str]().union(*sets)


def _blanked(source: str, statements: list[ast.stmt]) -> str:
    """Each statement becomes `pass`, and as many line breaks as it had."""
    lines = source.encode().split(b"\n")  # the tree counts columns in bytes
    for statement in sorted(statements, key=lambda s: (s.lineno, s.col_offset), reverse=True):
        first, last = _first_line(statement) - 1, (statement.end_lineno or 0) - 1
        rest = lines[last][statement.end_col_offset :]
        lines[first] = lines[first][: statement.col_offset] + b"pass" + rest
        lines[first + 1 : last + 1] = [b""] * (last - first)
    return b"\n".join(lines).decode()


def _without_comments(source: str) -> str:
    """There is no telling which comments are about the code that was cut."""
    lines = source.split("\n")
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT:
            row, column = token.start
            lines[row - 1] = lines[row - 1][:column].rstrip()
    return "\n".join(lines)
