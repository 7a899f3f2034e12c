"""Small automatic changes to the solution, which strict checks should all catch."""

from __future__ import annotations

import ast
import copy
import difflib
from collections import Counter
from collections.abc import Iterator
from textwrap import indent

from msgspec import Struct

from grader.languages.python.stubs import Stub
from grader.rubric.assignment import Assignment
from grader.rubric.fragments import named

OPERATORS: dict[type[ast.AST], type[ast.operator]] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Pow: ast.Mult,
}
# Never `<` for `<=`: ties are not marked.
COMPARISONS: dict[type[ast.AST], type[ast.cmpop]] = {
    ast.Lt: ast.Gt,
    ast.LtE: ast.Gt,
    ast.Gt: ast.Lt,
    ast.GtE: ast.Lt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
}
_PAIRS = [("sum", "mean"), ("min", "max"), ("argmin", "argmax"), ("zeros", "ones")]
_PAIRS += [("amin", "amax"), ("tril", "triu"), ("median", "mean")]
FUNCTIONS = {**dict(_PAIRS), **{b: a for a, b in reversed(_PAIRS)}, "log": "log2", "exp": "exp2"}

#: Methods of PyTorch and pandas whose call is easily forgotten.
OMITTED = {"zero_grad", "backward", "step", "masked_fill", "dropna", "fillna"}


class Mutant(Struct):
    id: str  # "definition: old -> new", which outlasts edits elsewhere in the file
    definition: str
    file: str
    source: str
    change: dict[str, str]  # the lines that it replaces, and their replacement

    @property
    def diff(self) -> str:
        [(old, new)] = self.change.items()
        return f"{indent(old, '-')}\n{indent(new, '+')}"


def mutants(assignment: Assignment) -> Iterator[Mutant]:
    """Of just the code that students write."""
    seen: Counter[str] = Counter()
    for file in assignment.files:
        stub = Stub(assignment, file)
        for name, definition in named(stub.tree):
            target = assignment.targets.get(name)
            is_figure = target is not None and target.kind == "figure"
            for node, replacement in _changes(definition, is_figure=is_figure):
                if stub.is_solution(node.lineno):
                    label = f"{name}: {ast.unparse(node)} -> {ast.unparse(replacement)}"
                    seen[label] += 1
                    id = label if seen[label] == 1 else f"{label} #{seen[label]}"
                    source = _spliced(stub.source, node, replacement)
                    yield Mutant(id, name, file, source, _changed_lines(stub.source, source))


def _changes(
    definition: ast.stmt, *, is_figure: bool
) -> Iterator[tuple[ast.expr | ast.stmt, ast.AST]]:
    if isinstance(definition, ast.ClassDef):
        return  # its methods come by themselves
    nodes = [node for part in getattr(definition, "body", [definition]) for node in ast.walk(part)]
    # A -1 in a reshape means "the rest", and so does any other negative number.
    wildcards = {
        inner
        for node in nodes
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("reshape", "view")
        for argument in node.args
        for inner in ast.walk(argument)
    }
    for node in nodes:
        # In a plot, most constants are a matter of taste.
        is_taste = is_figure and isinstance(node, ast.Constant)
        if isinstance(node, ast.expr | ast.AugAssign) and node not in wildcards and not is_taste:
            yield from ((node, replacement) for replacement in _replacements(node))


def _replacements(node: ast.expr | ast.AugAssign) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) if type(op) in OPERATORS:
            yield _with(node, op=OPERATORS[type(op)]())
            if isinstance(node, ast.BinOp):
                yield node.left
                if isinstance(op, ast.Add | ast.Mult):
                    yield node.right
        case ast.UnaryOp(op=ast.USub() | ast.Not() | ast.Invert(), operand=operand):
            yield operand
        case ast.Compare(ops=[op]) if type(op) in COMPARISONS:
            yield _with(node, ops=[COMPARISONS[type(op)]()])
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)):  # an index, an axis or a number
            yield ast.Constant(1 - value if value in (0, 1) else value + 1)
        case ast.Constant(value=float(value)):
            yield ast.Constant(2 * value or 1.0)
        case ast.Attribute(attr="T", value=value):
            yield value
        case ast.Attribute(attr=name) if name in FUNCTIONS:
            yield _with(node, attr=FUNCTIONS[name])
        case ast.Call(func=ast.Name(id="abs") | ast.Attribute(attr="abs" | "sqrt"), args=[inner]):
            yield inner
        case ast.Call(func=ast.Attribute(attr=name, value=owner)) if name in OMITTED:
            yield owner


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _spliced(source: str, node: ast.expr | ast.stmt, replacement: ast.AST) -> str:
    """The tree counts columns in bytes."""
    lines = source.encode().split(b"\n")
    last = node.end_lineno or node.lineno
    text = ast.unparse(replacement)
    if isinstance(replacement, ast.BinOp | ast.UnaryOp | ast.Compare | ast.BoolOp | ast.IfExp):
        text = f"({text})"
    before, after = (
        lines[node.lineno - 1][: node.col_offset],
        lines[last - 1][node.end_col_offset :],
    )
    lines[node.lineno - 1 : last] = [before + text.encode() + after]
    return b"\n".join(lines).decode()


def _changed_lines(old: str, new: str) -> dict[str, str]:
    lines = list(difflib.unified_diff(old.split("\n"), new.split("\n"), n=0))[3:]
    removed, added = ("\n".join(line[1:] for line in lines if line[0] == sign) for sign in "-+")
    return {removed: added}
