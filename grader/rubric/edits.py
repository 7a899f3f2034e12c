"""Known mistakes and accepted conventions, each written as a few changes to the solution's text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from grader.errors import AssignmentError
from grader.rubric import fragments


class Misfit(AssignmentError):
    """The text that an edit changes is not in the solution."""


class Edit:
    """`change` maps text of the solution to its replacement.

    The text must occur once in the solution, or else once in each target that has it.
    """

    number = 0  # its place among the assignment's edits, which is all that a kit knows of it

    def __init__(self, targets: str | Sequence[str], name: str, change: Mapping[str, str]) -> None:
        self.targets = (targets,) if isinstance(targets, str) else tuple(targets)
        self.name = name
        self.change = dict(change)

    @property
    def id(self) -> str:
        return f"{self.targets[0]}/{self.name}"

    def apply(self, files: dict[str, str]) -> None:
        for old, new in self.change.items():
            places = fragments.find(old, files, self.targets)
            if not places:
                raise Misfit(f"{self.id}: {old!r} is not in the solution exactly once")
            for file, start, end in sorted(places, reverse=True):
                source = files[file]
                # The text may end inside a string, whose quotes may have changed.
                quotes = zip(
                    *(re.findall("['\"]", t) for t in (old, source[start:end])), strict=True
                )
                swap = {
                    ord(ours): theirs for ours, theirs in quotes if "'" not in new or '"' not in new
                }
                files[file] = source[:start] + new.translate(swap) + source[end:]


class Convention(Edit):
    """A choice that the handout leaves open. Output that follows it in every case is right.

    Example:
        Convention("variance", "over-n-minus-1", change={"ddof=0": "ddof=1"})
    """

    def __init__(
        self, targets: str | Sequence[str], name: str, *, change: Mapping[str, str]
    ) -> None:
        super().__init__(targets, name, change)


class Mistake(Edit):
    """Named, with its `hint`, when the changed solution reproduces the student's output.

    `credit` is the share of the lost points that it keeps, and None leaves them to a person. A
    mistake that only ever raises an error needs `works_on`, which turns a case's arguments into
    ones that the mistaken code accepts.

    Example:
        Mistake("loss", "sum-for-mean", change={"np.mean": "np.sum"}, hint="Take the mean.")
    """

    def __init__(
        self,
        targets: str | Sequence[str],
        name: str,
        *,
        change: Mapping[str, str],
        hint: str,
        credit: float | None = 0.0,
        works_on: Callable[..., tuple[Any, ...]] | None = None,
    ) -> None:
        if credit is not None and not 0 <= credit < 1:
            raise AssignmentError(f"the credit for {name} must be at least 0 and less than 1")
        super().__init__(targets, name, change)
        self.hint = hint
        self.credit = credit
        self.works_on = works_on


#: The solution with these edits; the empty variant is the solution itself.
Variant = tuple[Edit, ...]


def edited(solution: Mapping[str, bytes], edits: Iterable[Edit]) -> dict[str, bytes]:
    """Raises `Misfit` if an edit does not fit, as when two change the same text."""
    files = {name: source.decode().replace("\r\n", "\n") for name, source in solution.items()}
    for edit in edits:
        edit.apply(files)
    return {name: source.encode() for name, source in files.items()}
