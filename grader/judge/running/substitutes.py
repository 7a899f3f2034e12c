"""The programs that can be run, and how one answers in place of another's function."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from msgspec import Struct

from grader.errors import GraderError
from grader.judge.running.proxies import conform, with_integers
from grader.judge.running.session import Session
from grader.rubric.edits import Variant
from grader.sandbox.protocol import Call
from grader.values.compare import digest
from grader.values.failure import Failure


class Subject(Struct, frozen=True, eq=False):
    """A program to run: a submission's `files`, or else the solution with some `edits`."""

    digest: bytes
    files: dict[str, bytes] | None = None
    edits: Variant = ()

    @staticmethod
    def submission(files: dict[str, bytes]) -> Subject:
        return Subject(digest(files), files)

    @staticmethod
    def solution(edits: Variant = ()) -> Subject:
        """Its digest holds only within the store's setting, and gives nothing away in a kit."""
        return Subject(digest(*sorted(edit.number for edit in edits)), edits=edits)


SOLUTION = Subject.solution()


class Substitute(Struct, frozen=True):
    """Another program's function or class, which answers from its own process."""

    subject: Subject
    name: str
    is_inside: bool = True  # it answers the program's own calls too, and not just the check's
    columns: tuple[int, ...] = ()  # flat arguments in these places are given to it as columns
    is_flat: bool = False  # its columns come back as flat vectors


#: What answers for each replaced name.
Replacing = Mapping[str, Substitute]


def digest_of(replacing: Replacing) -> bytes:
    entries = [
        (name, each.subject.digest, each.name, each.is_inside, each.columns, each.is_flat)
        for name, each in replacing.items()
    ]
    return digest(*sorted(entries)) if entries else b""


def stand_in(substitute: Substitute, session: Session) -> Callable[..., Any]:
    """If the substitute cannot answer, the run shows nothing, and ends with a `GraderError`."""
    name, target = substitute.name, session.assignment.targets.get(substitute.name)

    def answer(*args: Any) -> Any:
        spelt = (_column(a) if place in substitute.columns else a for place, a in enumerate(args))
        [reply] = session.call(name, [Call(name, tuple(spelt))])
        if reply.fault:
            raise GraderError(f"`{name}` cannot answer these arguments")
        if session.is_staff or target is None:
            return _flat(reply.value) if substitute.is_flat else reply.value
        try:  # the solution expects the declared forms
            outputs = with_integers(conform(target, reply.value, session), session).values()
        except Failure as failure:
            raise GraderError(f"`{name}` gives nothing that can be used") from failure
        return tuple(outputs) if len(outputs) > 1 else next(iter(outputs))

    return answer


def _column(value: Any) -> Any:
    is_flat = isinstance(value, list) or (isinstance(value, np.ndarray) and value.ndim == 1)
    return np.reshape(value, (-1, 1)) if is_flat else value


def _flat(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_flat, value))
    return value.ravel() if isinstance(value, np.ndarray) and value.shape[1:] == (1,) else value
