"""What a check holds in place of the student's functions and objects."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import wraps
from typing import Any, NoReturn, TypeVar

from msgspec import Struct

from grader.figures.data import Axes, Figure
from grader.judge.running.exchange import Link, Named, blame, exchange, is_method
from grader.judge.running.outputs import conform, held_outputs
from grader.judge.running.session import Session
from grader.program import Watched
from grader.result import Picture
from grader.rubric.drivers import Driver, names_used
from grader.rubric.targets import Target
from grader.sandbox.protocol import Call, Reply
from grader.values.compare import digest
from grader.values.failure import Failure, Problem, allowed, defer
from grader.values.forms import anything

_OPERATORS = "add sub mul truediv floordiv mod pow matmul"
#: What Python looks up on a handle's type. `==` is not among them: a check must compare values.
_SPECIAL = [
    *(f"{side}{name}" for name in _OPERATORS.split() for side in ("", "r")),
    *("neg", "abs", "lt", "le", "gt", "ge", "getitem", "setitem", "delitem", "contains", "next"),
]

T = TypeVar("T")


class Run(Struct):
    """A call's value, with what it drew, called, and did to its arguments."""

    value: Any
    figures: list[Figure]
    watched: list[Watched]
    counts: dict[str, int]
    args: tuple[Any, ...] = ()  # as they are after the call
    kwargs: dict[str, Any] = {}

    @property
    def axes(self) -> list[Axes]:
        """Every plot that shows something, whichever figure it is on."""
        return [axes for figure in self.figures for axes in figure.axes if axes.series]

    def calls_to(self, name: str) -> list[Watched]:
        return [call for call in self.watched if call.name == name]


class Code:
    """A program, as a check sees it: `code.name` is a declared function, class or value.

    Example:
        def loss_falls(student: Code, X, y):
            require(student.loss(student.fit(X, y), X, y) < 0.1, "The loss stays high.")
    """

    def __init__(self, session: Session) -> None:
        self._session = session

    def __getattr__(self, name: str) -> Any:
        session = self._session.delegates.get(name, self._session)
        self._session.times_helped += session is not self._session
        targets = session.assignment.targets
        if name in targets:
            if targets[name].is_value:
                return Function(session, targets[name])._read()
            return Function(session, targets[name])
        if any(target.root == name for target in targets.values()):
            return Maker(session, name)
        raise AttributeError(f"{name} is not declared in the rubric")

    def _drive(self, driver: Driver, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        session, targets = self._session, self._session.assignment.targets
        used = names_used((driver, *args))
        if used & (session.delegates.keys() - session.stand_ins.keys()):
            defer("A driver cannot use a class of another program's.")
        # It counts as a call of the check's own target, unless it uses only others.
        named = [name for name, target in targets.items() if target.root in used]
        is_own = not named or session.target in named
        target = (session.target or driver.name) if is_own else named[0]
        call = Call(driver.name, (driver, *args), kwargs, "drive", target=target)
        return exchange(session, [call], Handle)[0].value


class Maker(Named):
    """A class. Calling it gives a handle."""

    def __init__(self, session: Session, name: str) -> None:
        self._session = session
        self._name = name

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        call = Call(self._name, args, kwargs, "new", target=self._name)
        return exchange(self._session, [call], Handle)[0].value

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(self._fetch(), name)

    def _fetch(self) -> Any:
        call = Call(self._name, action="get", target=self._name, held=(True,))
        return exchange(self._session, [call], Handle)[0].value


class Function(Named):
    """Returns values in their declared forms: one, or a tuple. A fault fails the check."""

    def __init__(
        self, session: Session, target: Target, owner: Handle | None = None, name: str = ""
    ) -> None:
        self._session = session
        self._target = target
        self._owner = owner
        self._name = name or target.name

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._value(self._send([self._call(args, kwargs)])[0])

    def each(self, arguments: Iterable[Sequence[Any]]) -> list[Any]:
        """Many calls in one round trip."""
        return list(map(self._value, self._send([self._call(tuple(a), {}) for a in arguments])))

    @property
    def is_written(self) -> bool:
        return self._target.root not in self._session.worker.outline.absent

    @property
    def parameters(self) -> list[str]:
        """As the program names them."""
        definition = self._session.worker.outline.definitions.get(self._target.name)
        return definition.parameters if definition else []

    def run(self, *args: Any, watch: Sequence[str] = (), draws: bool = False, **kwargs: Any) -> Run:
        """Call, and record the arguments afterwards and the calls to the `watch`ed functions.

        Figures are recorded if it `draws`, by its declaration or for this call.
        """
        call = self._call(args, kwargs, watch=tuple(watch), returns_arguments=True)
        if draws or self._target.kind == "figure":
            call.figures = "pictures" if self._session.pictures else "data"
        reply = self._send([call])[0]
        self._session.figures += [
            Picture(f"Drawn by {self._target.name}", figure.png)
            for figure in reply.figures
            if figure.png
        ]
        args = tuple(reply.arguments.get(place, each) for place, each in enumerate(args))
        kwargs = {name: reply.arguments.get(name, each) for name, each in kwargs.items()}
        return Run(self._value(reply), reply.figures, reply.watched, reply.counts, args, kwargs)

    def _read(self) -> Any:
        return self._value(self._send([self._call((), {}, action="get")])[0])

    def _fetch(self) -> Any:
        call = Call(self._name, action="get", target=self._target.name, held=(True,))
        return self._send([call])[0].value

    def _call(self, args: tuple[Any, ...], kwargs: dict[str, Any], **fields: Any) -> Call:
        held = held_outputs(self._target)
        return Call(self._name, args, kwargs, target=self._target.name, held=held, **fields)

    def _send(self, calls: list[Call]) -> list[Reply]:
        return exchange(self._session, calls, Handle, self._owner)

    def _value(self, reply: Reply) -> Any:
        return declared_value(self._session, self._target, reply.value)


class Handle(Link):
    """An object in a worker. It can be called, read, set, indexed and passed back.

    Example:
        model: Handle = student.train(X, y)
        expect(model.predict(X), y)
    """

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name.endswith("__"):  # as when NumPy looks for an array
            raise AttributeError(name)
        return self._member(name)

    def _member(self, name: str) -> Any:
        """A method to call, or the value of an attribute."""
        session, root = self._session, self._owner.partition(".")[0]
        # Calling a PyTorch module runs its `forward`.
        names = [name, "forward"] if name == "__call__" else [name]
        declared = (session.assignment.targets.get(f"{root}.{each}") for each in names)
        if self._is_instance and (target := next(filter(None, declared), None)):
            return Function(session, target, self, name)
        if not name.endswith("__"):
            read = Call(name, action="get", target=self._owner)
            if not is_method(value := exchange(session, [read], Handle, self)[0].value):
                return value
        method = Target(name=f"{root}.{name}", file="", kind="code", returns={"result": anything})
        return Function(session, method, self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        call = Call(name, (value,), action="set", target=self._owner)
        exchange(self._session, [call], Handle, self)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._member("__call__")(*args, **kwargs)

    def __len__(self) -> int:
        length = self._member("__len__")()
        if type(length) is not int or not 0 <= length < 2**62:
            raise blame(self._session, self._owner, Problem("Its length is not a whole number."))
        return length

    def __iter__(self) -> Iterator[Any]:
        entries = self._member("__iter__")()
        if type(entries) is not list:
            raise blame(self._session, self._owner, Problem("It cannot be iterated over."))
        return iter(entries)

    def __bool__(self) -> bool:
        return True

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise ValueError(f"it is of type {self._opaque.type_name}")

    def __repr__(self) -> str:
        return f"<{self._opaque.type_name} {self._opaque.key}>"


def _forwarding(name: str) -> Callable[..., Any]:
    return lambda handle, *args: handle._member(name)(*args)


for _name in _SPECIAL:
    setattr(Handle, f"__{_name}__", _forwarding(f"__{_name}__"))


def declared_value(session: Session, target: Target, raw: Any) -> Any:
    try:
        values = tuple(conform(target, raw, session).values())
    except Failure as failure:
        raise blame(session, target.name, failure.problem) from None
    return values[0] if len(values) == 1 else values


def shared(function: Callable[..., T]) -> Callable[..., T]:
    """Run `function(code, ...)` once for the same arguments, so that checks share a slow fit.

    Example:
        @shared
        def fitted(code, X, y):
            return code.train(X, y)
    """

    @wraps(function)
    def once(code: Code, *args: Any) -> T:
        session = code._session
        key = (function, digest(*args), allowed())
        if key not in session.memo:
            first_step, first_figure = len(session.steps), len(session.figures)
            helped_before = session.times_helped
            session.seed = 0  # the same, whichever check comes first
            was_sharing, session.heap.is_sharing = session.heap.is_sharing, True
            outcome: T | Failure
            try:
                outcome = function(code, *args)
            except Failure as failure:
                outcome = failure
            finally:
                session.heap.is_sharing = was_sharing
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
