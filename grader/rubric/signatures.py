"""What the syntax tree of one definition shows: its parameters, its outputs and what it names."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

#: Each name that an import binds, with the number of its leading dots and what it stands for.
Imports = tuple[tuple[str, int, tuple[str, ...]], ...]

_FORMS = {"float": "scalar", "int": "scalar", "bool": "flag"}
_CONVERSIONS = {"array", "asarray", "tensor", "float", "int", "bool", "list", "tuple"}


def parameters(node: ast.FunctionDef, *, is_method: bool) -> tuple[str, ...]:
    """Those that can be passed by position, without `self`."""
    is_static = any(ast.unparse(each) == "staticmethod" for each in node.decorator_list)
    names = tuple(each.arg for each in (*node.args.posonlyargs, *node.args.args))
    return names[is_method and not is_static :]


def returned(node: ast.AST) -> Iterator[ast.expr]:
    """What its own `return` statements give, and not those of a function inside it."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Return):
            yield child.value or ast.Constant(None)
        elif not isinstance(child, ast.expr | ast.FunctionDef | ast.ClassDef):
            yield from returned(child)


def has_result(node: ast.FunctionDef) -> bool:
    return any(ast.unparse(each) not in ("None", "self") for each in returned(node))


def outputs(node: ast.FunctionDef) -> dict[str, str]:
    """Each output's name, and the name of its form."""
    values, annotation = list(returned(node)), _unquoted(node.returns)
    rows = [value.elts for value in values if _is_plain_tuple(value)]  # type: ignore[attr-defined]
    forms = [_form(each) for each in _entries(annotation)]
    if not forms and len(rows) == len(values) and len({len(row) for row in rows}) == 1:
        forms = ["anything"] * len(rows[0])
    if len(forms) < 2:
        return {_shared_name(values) or "result": _form(annotation)}
    rows = [row for row in rows if len(row) == len(forms)]
    names = [_shared_name([row[place] for row in rows]) for place in range(len(forms))]
    return {
        name if name and names.count(name) == 1 else f"output_{place}": form
        for place, (name, form) in enumerate(zip(names, forms, strict=True), 1)
    }


def form_of_value(node: ast.stmt) -> str:
    """The case of a typed word is free. That of a function's string may be the whole task."""
    annotation = _unquoted(node.annotation) if isinstance(node, ast.AnnAssign) else None
    return "text" if annotation and ast.unparse(annotation) == "str" else _form(annotation)


def names_read(node: ast.stmt) -> tuple[list[tuple[str, ...]], Imports]:
    """The dotted names that it takes from its module or from `self`, and its own imports."""
    paths: list[tuple[str, ...]] = []
    imports: Imports = ()
    local: set[str] = set()
    waiting: list[ast.AST] = [node]
    for each in waiting:  # grows as it goes
        attributes: tuple[str, ...] = ()
        inner = each
        while isinstance(inner, ast.Attribute):
            attributes = (inner.attr, *attributes)
            inner = inner.value
        if isinstance(inner, ast.Name):
            if isinstance(inner.ctx, ast.Load):
                paths.append((inner.id, *attributes))
            else:
                local.add(inner.id)
            continue
        if isinstance(inner, ast.arg):
            local.add(inner.arg)
        elif isinstance(inner, ast.Import | ast.ImportFrom):
            imports += tuple(imported(inner))
        waiting += ast.iter_child_nodes(inner)
    if isinstance(node, ast.ClassDef):  # one method's variable hides nothing from another
        local = set()
    local -= {"self", "cls"}
    return [path for path in dict.fromkeys(paths) if path[0] not in local], imports


def imported(node: ast.AST) -> Iterator[tuple[str, int, tuple[str, ...]]]:
    if isinstance(node, ast.Import):
        for alias in node.names:
            path = tuple(alias.name.split("."))
            yield (alias.asname, 0, path) if alias.asname else (path[0], 0, path[:1])
    elif isinstance(node, ast.ImportFrom):
        module = tuple(node.module.split(".")) if node.module else ()
        for alias in node.names:
            origin = module if alias.name == "*" else (*module, alias.name)
            yield alias.asname or alias.name, node.level, origin


def _is_plain_tuple(value: ast.expr) -> bool:
    return isinstance(value, ast.Tuple) and not any(isinstance(e, ast.Starred) for e in value.elts)


def _unquoted(annotation: ast.expr | None) -> ast.expr | None:
    if isinstance(annotation, ast.Constant) and isinstance(annotation.value, str):
        try:
            return ast.parse(annotation.value, mode="eval").body
        except SyntaxError:
            return None
    return annotation


def _entries(annotation: ast.expr | None) -> list[ast.expr]:
    """The entries of `tuple[A, B]`. A tuple of any length has none."""
    match annotation:
        case ast.Subscript(value=kind, slice=ast.Tuple(elts=entries)):
            is_tuple = ast.unparse(kind).rpartition(".")[2] in ("tuple", "Tuple")
            return entries if is_tuple and ast.unparse(entries[-1]) != "..." else []
    return []


def _form(annotation: ast.expr | None) -> str:
    return _FORMS.get(annotation.id, "anything") if isinstance(annotation, ast.Name) else "anything"


def _shared_name(values: Sequence[ast.expr]) -> str:
    """The one variable that these expressions name, if there is one."""
    names = {name for name in map(_name, values) if name and name != "self"}
    return names.pop() if len(names) == 1 else ""


def _name(value: ast.expr) -> str:
    match value:
        case ast.Name(id=name) if not name.startswith("_"):
            return name
        case ast.Call(func=ast.Name(id=call) | ast.Attribute(attr=call), args=[inner]):
            return _name(inner) if call in _CONVERSIONS else ""
    return ""
