"""Finding a piece of the solution's text, however the solution has been reformatted since."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache

#: A file's name, and where in it the text starts and ends.
Place = tuple[str, int, int]

_LAYOUT = str.maketrans("", "", " \t\n\\'\"(),")
_PIECE = re.compile(r"(?<![\w.])\d+(?:_\d+)*\.?\d*(?:e-?\d+)?(?![\w.])|\S")
_GROUP = re.compile(r"(?<![\w)\]])\(((?:[^()]|\([^()]*\))*)\)")


def find(fragment: str, files: dict[str, str], targets: Collection[str]) -> list[Place]:
    """The edit's one place in the files, or else one in each target that has it once.

    Where only Python's own layout has it, the file is rewritten in that.
    """
    places, best = _places(re.escape(fragment), files, targets), files
    bare = fragment.translate(_LAYOUT)
    written = sum(source.count(fragment) for source in files.values())
    if places and written == sum(_bare(source).count(bare) for source in files.values()):
        return places
    standard = {name: _standard(source) for name, source in files.items()}
    # Python's layout has no brackets that it can do without.
    unbracketed = [fragment.replace(group[0], group[1], 1) for group in _GROUP.finditer(fragment)]
    for layout, spelling in [(files, fragment), *((standard, s) for s in (fragment, *unbracketed))]:
        if len(loose := _places(_pattern(spelling), layout, targets)) > len(places):
            places, best = loose, layout
    files.update({name: best[name] for name, _, _ in places})
    return places


def named(tree: ast.Module) -> Iterator[tuple[str, ast.stmt]]:
    """The top-level functions, classes and values, and the methods as `Class.method`."""
    for node in tree.body:
        match node:
            case ast.FunctionDef(name=name):
                yield name, node
            case ast.ClassDef(name=name):
                yield name, node
                methods = (child for child in node.body if isinstance(child, ast.FunctionDef))
                yield from ((f"{name}.{method.name}", method) for method in methods)
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                yield name, node


def _places(pattern: str, files: Mapping[str, str], targets: Collection[str]) -> list[Place]:
    found = [(name, *m.span()) for name, text in files.items() for m in re.finditer(pattern, text)]
    if len(found) == 1:
        return found
    by_target = (
        [place for place in found if place[0] == name and start <= place[1] and place[2] <= end]
        for name in dict.fromkeys(name for name, _, _ in found)
        for target, (start, end) in _spans(files[name]).items()
        if target in targets
    )
    return [places[0] for places in by_target if len(places) == 1]


def _pattern(fragment: str) -> str:
    """Spaces, line breaks, quotes, last commas and the spelling of numbers are all free."""

    def piece(text: str) -> str:
        if text[0].isdigit() and len(text) > 1:
            number = int(text) if text.replace("_", "").isdigit() else float(text)
            return f"(?:{re.escape(text)}|{re.escape(repr(number))})"
        if text in ")]}":
            return r",?\s*" + re.escape(text)
        return {"'": "['\"]", '"': "['\"]", ",": r"(?:,|(?=\s*[)\]}]))"}.get(text, re.escape(text))

    body = r"\s*".join(map(piece, _PIECE.findall(fragment)))
    indent = fragment[: len(fragment) - len(fragment.lstrip(" "))]
    return (f"(?:{indent})?" if indent else "") + body + r"\n" * fragment.endswith("\n")


@lru_cache(maxsize=64)
def _bare(source: str) -> str:
    return source.translate(_LAYOUT)


@lru_cache(maxsize=64)
def _standard(source: str) -> str:
    """As `ast.unparse` writes it, but without the brackets that people leave out."""
    try:
        tree = ast.parse(source)
    except SyntaxError:  # a file of another kind, or an edit that is half made
        return source
    for node in reversed(list(ast.walk(tree))):
        match node:
            case (
                ast.Return(value=ast.Tuple(elts=[_, _, *_]) as value)
                | ast.Assign(value=ast.Tuple(elts=[_, _, *_]) as value)
            ):
                node.value = ast.Name(ast.unparse(value)[1:-1])
            case ast.Call(args=[ast.GeneratorExp() as value], keywords=[]):
                node.args = [ast.Name(ast.unparse(value)[1:-1])]
    return ast.unparse(tree) + "\n"


@lru_cache(maxsize=64)
def _spans(source: str) -> dict[str, tuple[int, int]]:
    """Where each definition starts and ends, in characters."""
    lengths = [len(line) + 1 for line in source.split("\n")]
    return {
        name: (sum(lengths[: node.lineno - 1]), sum(lengths[: node.end_lineno]))
        for name, node in named(ast.parse(source))
    }
