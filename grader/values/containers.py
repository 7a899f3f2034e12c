"""Lists, tuples, sets and dicts."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from grader.values import forms
from grader.values.failure import reject_unless_allowed
from grader.values.kind import Part, Tolerance, ValueKind, brief


class Sequences(ValueKind):
    """A set's entries are compared in sorted order, so it may be spelt as a list in any order."""

    types = (list, tuple, set, frozenset)

    def parts(self, value: Any) -> Iterable[Any]:
        return value  # type: ignore[no-any-return]

    def compare(
        self, actual: Any, expected: Any, name: str, tolerance: Tolerance
    ) -> Iterable[Part]:
        entries = forms.sequence(actual, name, size=len(expected))
        if isinstance(expected, set | frozenset):
            entries, expected = forms.in_order(entries), forms.in_order(expected)
        return [(entries[index], entry, f"{name}[{index}]") for index, entry in enumerate(expected)]


class Dicts(ValueKind):
    types = (dict,)

    def parts(self, value: Any) -> Iterable[Any]:
        return (part for pair in value.items() for part in pair)

    def whole(self, cls: type, parts: list[Any]) -> Any:
        return dict(zip(parts[::2], parts[1::2], strict=True))

    def compare(
        self, actual: Any, expected: Any, name: str, tolerance: Tolerance
    ) -> Iterable[Part]:
        found = forms.mapping(actual, name, keys=expected)
        if extra := [key for key in found if key not in expected]:
            complaint = f"should not have the key {brief.repr(extra[0])}"
            reject_unless_allowed("extra keys", name, found, complaint)
        return [(found[key], entry, str(key)) for key, entry in expected.items()]
