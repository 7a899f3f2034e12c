"""Lists, tuples, sets and dicts."""

from __future__ import annotations

from collections import Counter, OrderedDict
from collections.abc import Callable, Iterable
from pkgutil import resolve_name
from typing import Any

from grader.values import forms
from grader.values.failure import reject_unless_allowed
from grader.values.kind import Part, Tolerance, ValueKind, Write, brief
from grader.values.kinds import listed_as

_TYPES: dict[str, Callable[[Any], Any]] = {
    **{cls.__name__: cls for cls in (list, tuple, set, frozenset, dict)},
    **{f"collections.{cls.__name__}": cls for cls in (Counter, OrderedDict)},
    "torch.Size": lambda lengths: resolve_name("torch:Size")(lengths),
}


class Sequences(ValueKind):
    """A set's entries are compared in sorted order, so it may be spelt as a list in any order."""

    def parts(self, value: Any) -> Iterable[Any]:
        return value  # type: ignore[no-any-return]

    def whole(self, type_name: str, parts: list[Any]) -> Any:
        return _TYPES[type_name](parts)

    def compare(
        self, actual: Any, expected: Any, name: str, tolerance: Tolerance
    ) -> Iterable[Part]:
        entries = forms.sequence(actual, name, size=len(expected))
        if isinstance(expected, set | frozenset):
            entries, expected = forms.in_order(entries), forms.in_order(expected)
        return [(entries[index], entry, f"{name}[{index}]") for index, entry in enumerate(expected)]

    def literal(self, value: Any, write: Write) -> str:
        entries = ", ".join(map(write, value))
        if isinstance(value, tuple):
            return f"({entries}{',' * (len(value) == 1)})"
        return f"[{entries}]" if isinstance(value, list) else f"{type(value).__name__}([{entries}])"


class Dicts(ValueKind):
    def parts(self, value: Any) -> Iterable[Any]:
        return (part for pair in value.items() for part in pair)

    def whole(self, type_name: str, parts: list[Any]) -> Any:
        return _TYPES[type_name](dict(zip(parts[::2], parts[1::2], strict=True)))

    def compare(
        self, actual: Any, expected: Any, name: str, tolerance: Tolerance
    ) -> Iterable[Part]:
        found = forms.mapping(actual, name, keys=expected)
        if extra := [key for key in found if key not in expected]:
            complaint = f"should not have the key {brief.repr(extra[0])}"
            reject_unless_allowed("extra keys", name, found, complaint)
        # The keys of a whole result are the names of its outputs.
        return [
            (found[key], entry, str(key) if name == "result" else f"{name}[{brief.repr(key)}]")
            for key, entry in expected.items()
        ]

    def literal(self, value: Any, write: Write) -> str:
        entries = "{" + ", ".join(f"{write(k)}: {write(v)}" for k, v in value.items()) + "}"
        return f"collections.Counter({entries})" if isinstance(value, Counter) else entries


def mapped(value: Any, change: Callable[[Any, str], Any], path: str = "") -> Any:
    """The value with `change(part, path)` for each part, the outermost first.

    A part that changes is not entered, and a container in which nothing changes is not copied.
    """
    if (changed := change(value, path)) is not value:
        return changed
    if type(value) in (list, tuple):
        entries = [mapped(entry, change, f"{path}[{i}]") for i, entry in enumerate(value)]
        is_same = all(new is old for new, old in zip(entries, value, strict=True))
        return value if is_same else type(value)(entries)
    if type(value) in (dict, OrderedDict):
        items = {key: mapped(entry, change, f"{path}[{key!r}]") for key, entry in value.items()}
        is_same = all(new is old for new, old in zip(items.values(), value.values(), strict=True))
        return value if is_same else type(value)(items)
    return value


def has_graph(value: Any) -> bool:
    """Whether it holds a tensor that requires a gradient."""
    if isinstance(value, list | tuple | dict):
        return any(map(has_graph, value.values() if isinstance(value, dict) else value))
    return listed_as(type(value)) == "torch.Tensor" and bool(value.requires_grad)
