"""What a check holds in place of the student's functions and objects."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from grader.errors import GraderError
from grader.figures.data import Axes, Figure
from grader.judge.running.session import Session
from grader.judge.running.table import Step
from grader.program import Watched
from grader.result import Picture
from grader.rubric.targets import Target
from grader.sandbox.protocol import Call, Reply
from grader.values import forms
from grader.values.compare import digest
from grader.values.failure import Failure, Problem, allowed

T = TypeVar("T")


class Run(Struct):
    """A call's value, with what it drew and which watched functions it called."""

    value: Any
    figures: list[Figure]
    watched: list[Watched]
    counts: dict[str, int]

    @property
    def axes(self) -> list[Axes]:
        """Every plot that shows something, whichever figure it is on."""
        return [axes for figure in self.figures for axes in figure.axes if axes.series]

    def calls_to(self, name: str) -> list[Watched]:
        return [call for call in self.watched if call.name == name]


class Code:
    """`code.name` is a declared function, class or value."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def __getattr__(self, name: str) -> Any:
        session = self._session.delegates.get(name, self._session)
        self._session.times_helped += session is not self._session
        targets = session.assignment.targets
        if name in targets:
            if targets[name].is_value:
                return Function(session, targets[name]).request([Call(name, action="get")])[0]
            return Function(session, targets[name])
        if any(target.root == name for target in targets.values()):
            return lambda *args, **kwargs: Object(session, Call(name, args, kwargs, "new"))
        raise AttributeError(f"{name} is not declared in the rubric")


class Function:
    """Returns values in their declared forms: one, or a tuple. A fault fails the check."""

    def __init__(self, session: Session, target: Target, owner: Object | None = None) -> None:
        self._session = session
        self._target = target
        self._owner = owner
        self._name = target.name.rpartition(".")[2]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.request([Call(self._name, args, kwargs)])[0]

    def each(self, arguments: Iterable[Sequence[Any]]) -> list[Any]:
        """Many calls in one round trip."""
        return self.request([Call(self._name, tuple(args)) for args in arguments])

    @property
    def is_written(self) -> bool:
        return self._target.root not in self._session.worker.outline.absent

    @property
    def parameters(self) -> list[str]:
        """As the program names them."""
        definition = self._session.worker.outline.definitions.get(self._target.name)
        return definition.parameters if definition else []

    def run(self, *args: Any, watch: Sequence[str] = (), draws: bool = False, **kwargs: Any) -> Run:
        """Call, and record the calls to the `watch`ed functions.

        Figures are recorded if it `draws`, by its declaration or for this call.
        """
        call = Call(self._name, args, kwargs, watch=tuple(watch))
        if draws or self._target.kind == "figure":
            call.figures = "pictures" if self._session.pictures else "data"
        reply = self._exchange([call])[0]
        self._session.figures += [
            Picture(f"Drawn by {self._target.name}", figure.png)
            for figure in reply.figures
            if figure.png
        ]
        return Run(self._value(reply), reply.figures, reply.watched, reply.counts)

    def request(self, calls: list[Call]) -> list[Any]:
        return [self._value(reply) for reply in self._exchange(calls)]

    def _exchange(self, calls: list[Call]) -> list[Reply]:
        if self._owner is not None:
            return self._owner._exchange(self._target.name, calls)
        return _exchange(self._session, self._target.name, calls)

    def _value(self, reply: Reply) -> Any:
        try:
            values = tuple(conform(self._target, reply.value, self._session).values())
        except Failure as failure:
            raise _blame(self._session, self._target.name, failure.problem) from None
        return values[0] if len(values) == 1 else values


class Object:
    """An instance in the worker. Declared methods are called; other attributes are read and set."""

    _session: Session
    _history: list[Call]
    _handle: int
    _generation: int

    def __init__(self, session: Session, creation: Call) -> None:
        vars(self).update(_session=session, _history=[creation])
        self._create()

    def __getattr__(self, name: str) -> Any:
        owner = self._history[0].name
        if method := self._session.assignment.targets.get(f"{owner}.{name}"):
            return Function(self._session, method, self)
        return self._exchange(owner, [Call(name, action="get")])[0].value

    def __setattr__(self, name: str, value: Any) -> None:
        self._exchange(self._history[0].name, [Call(name, (value,), action="set")])

    def _create(self) -> None:
        creation = self._history[0]
        handle = _exchange(self._session, creation.name, [creation])[0].value
        if type(handle) is not int:
            raise _blame(self._session, creation.name, Problem("The object could not be made."))
        vars(self).update(_handle=handle, _generation=self._session.worker.generation)

    def _exchange(self, target: str, calls: list[Call]) -> list[Reply]:
        session, replay = self._session, []
        if self._generation != session.worker.generation and target not in session.stopped:
            # The process was replaced, so bring a new object to the same state.
            self._create()
            replay = self._history[1:]
        batch = [replace(call, on=self._handle) for call in replay + calls]
        replies = _exchange(session, target, batch, tuple(self._history))
        self._history.extend(call for call in batch[len(replay) :] if call.action != "get")
        return replies[len(replay) :]


def conform(
    target: Target, value: Any, session: Session, only: str | None = None
) -> dict[str, Any]:
    """A call's raw value as named outputs, each in its declared form."""
    outputs = {}
    for name, raw in target.outputs(value).items():
        if only in (None, name):
            outputs[name] = formed = target.returns[name](raw, name)
            if (integers := forms.integers_of(raw, formed)) is not None:
                session.integers[id(formed)] = formed, integers
    return outputs


def with_integers(value: Any, session: Session) -> Any:
    """Forms give floats. Where a check hands one on unchanged, put its integers back."""
    if not session.integers:
        return value
    if type(value) is dict:
        return {key: with_integers(entry, session) for key, entry in value.items()}
    if type(value) in (list, tuple):
        return [with_integers(entry, session) for entry in value]
    return session.integers.get(id(value), (value, value))[1]


def shared(function: Callable[..., T]) -> Callable[..., T]:
    """Run `function(code, ...)` once for the same arguments, so that checks share a slow fit."""

    @wraps(function)
    def once(code: Code, *args: Any) -> T:
        session = code._session
        key = (function, digest(*args), allowed())
        if key not in session.memo:
            first_step, first_figure = len(session.steps), len(session.figures)
            helped_before = session.times_helped
            session.seed = 0  # the same, whichever check comes first
            outcome: T | Failure
            try:
                outcome = function(code, *args)
            except Failure as failure:
                outcome = failure
            steps, figures = session.steps[first_step:], session.figures[first_figure:]
            session.memo[key] = outcome, steps, figures, session.times_helped - helped_before
        else:
            outcome, steps, figures, times_helped = session.memo[key]
            session.times_helped += times_helped
            session.steps += steps
            session.figures += figures
        if isinstance(outcome, Failure):
            raise outcome
        return outcome

    return once


def _exchange(
    session: Session, target: str, calls: list[Call], history: tuple[Call, ...] = ()
) -> list[Reply]:
    replies = session.call(target, calls)
    for call, reply in zip(calls, replies, strict=True):
        session.steps.append(Step(target, call, reply, history))
        if reply.fault is not None:
            raise _blame(session, target, Problem(reply.fault.message, fault=reply.fault))
    return replies


def _blame(session: Session, target: str, problem: Problem) -> Exception:
    if session.is_oracle and not problem.oddity:
        return GraderError(f"the reference's {target} failed: {problem.message}")
    return Failure(problem)
