"""The programs that can be run, and how one answers in place of another's function."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple

from grader.errors import GraderError
from grader.judge.running.outputs import conform, with_integers
from grader.judge.running.session import Session
from grader.languages.python.backward import PULL_BACK, pull_back
from grader.rubric.drivers import Driver
from grader.rubric.edits import Variant
from grader.sandbox.protocol import Call
from grader.values.compare import digest
from grader.values.containers import has_graph
from grader.values.failure import Failure


class Subject(Struct, frozen=True, eq=False):
    """A program to run: a submission's `files`, or else the solution with some `edits`."""

    digest: bytes
    files: dict[str, bytes] | None = None
    edits: Variant = ()
    prefers_python2: bool = False

    @property
    def is_submission(self) -> bool:
        return self.files is not None

    @staticmethod
    def submission(files: dict[str, bytes], *, prefers_python2: bool = False) -> Subject:
        return Subject(digest(files, prefers_python2), files, prefers_python2=prefers_python2)

    @staticmethod
    def solution(edits: Variant = ()) -> Subject:
        """Its digest holds only within the store's setting, and gives nothing away in a kit."""
        return Subject(digest(*sorted(edit.number for edit in edits)), edits=edits)


SOLUTION = Subject.solution()


#: The shape to give a vector, such as (-1, 1). An empty one only makes an array of a list.
Spelling = tuple[int, ...] | None


class Substitute(Struct, frozen=True):
    """Another program's function or class, which answers from its own process."""

    subject: Subject
    name: str
    is_inside: bool = True  # it answers calls from inside the program, and not just the check's
    arguments: tuple[Spelling, ...] = ()  # how it needs a list or a flat vector in each place
    outputs: tuple[Spelling, ...] = ()  # how the caller expects each of its results


#: What answers for each replaced name.
Replacing = Mapping[str, Substitute]


def digest_of(replacing: Replacing) -> bytes:
    entries = [(name, each.subject.digest, *astuple(each)[1:]) for name, each in replacing.items()]
    return digest(*sorted(entries, key=str)) if entries else b""


def stand_in(substitute: Substitute, session: Session) -> Callable[..., Any]:
    """If the substitute cannot answer, the run shows nothing, and ends with a `GraderError`."""
    name, target = substitute.name, session.assignment.targets.get(substitute.name)

    definition = session.worker.outline.definitions.get(name)
    # The student's own version may have more parameters, with defaults.
    arity = len(definition.parameters) if definition and session.is_staff else None

    def ask(call: Call) -> Any:
        [reply] = session.call(name, [call])
        if reply.fault:
            raise GraderError(f"`{name}` cannot answer these arguments")
        return reply.value

    def answer(*args: Any) -> Any:
        if args and type(args[0]) is str and args[0] == PULL_BACK:
            return ask(Call(name, (Driver(pull_back), name, *args[1:]), action="drive"))
        if any(has_graph(each) for each in args if isinstance(each, list | tuple | dict)):
            raise GraderError(f"no gradient can flow through `{name}` to the entries of a list")
        value = ask(Call(name, _respelt(args[: arity or None], substitute.arguments)))
        outputs = value if type(value) is tuple else (value,)
        if target and not session.is_staff:  # the solution expects the declared forms
            try:
                outputs = tuple(with_integers(conform(target, value, session), session).values())
            except Failure as failure:
                raise GraderError(f"`{name}` gives nothing that can be used") from failure
        outputs = _respelt(outputs, substitute.outputs)
        return outputs if len(outputs) != 1 else outputs[0]

    return answer


def _respelt(values: tuple[Any, ...], spellings: tuple[Spelling, ...]) -> tuple[Any, ...]:
    respelt = list(values)
    for place, shape in enumerate(spellings[: len(values)]):
        if shape is not None and isinstance(values[place], list | np.ndarray | float):
            with suppress(ValueError):  # a ragged list stays as it is
                array = np.asarray(values[place])
                is_vector = array.size == max(array.shape, default=1)
                respelt[place] = array.reshape(shape) if shape and is_vector else array
    return tuple(respelt)
