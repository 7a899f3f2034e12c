"""Sending a check's calls, and keeping track of the objects that they leave in the worker."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from grader.errors import GraderError
from grader.judge.running.heap import Family, renumbered_calls
from grader.judge.running.session import Session
from grader.judge.running.table import Step
from grader.sandbox.protocol import Call, Reply
from grader.values.compare import digest
from grader.values.containers import mapped
from grader.values.failure import Failure, Problem
from grader.values.kind import Opaque, Remote
from grader.values.shipping import Callback

ARGUMENTS = ".arguments"  # begins the path of an object that a call was given, and did not give


class Link(Remote):
    """What a handle knows. Its names are private, since all others are the object's."""

    _session: Session
    _family: Family
    _owner: str  # the target that gave it
    _is_instance: bool  # of that target's class, so it has the declared methods

    def __init__(self, **fields: Any) -> None:
        vars(self).update({f"_{name}": value for name, value in fields.items()})

    def __deepcopy__(self, memo: object) -> Link:
        return self


class Named(Callback):
    """A function or a class that a program defines, which can be an argument too.

    Its own program gets the real thing, and any other a function that calls it through the judge.
    """

    _session: Session

    def _fetch(self) -> Any:
        """Its handle."""
        raise NotImplementedError


def exchange(
    session: Session, calls: list[Call], link: type[Link], on: Link | None = None
) -> list[Reply]:
    """Make the calls, and log them. A fault fails the check. Each object arrives as a `link`."""
    if not calls:
        return []
    families = [on._family] if on else []
    calls = [_outgoing(session, call, families) for call in calls]
    heap, generation = session.heap, session.worker.generation
    lost = {each.whole for each in families if each.whole.generation != generation}
    past = sorted((call for each in lost for call in each.calls), key=lambda call: call.number)
    joined = heap.join(families, generation) if families else None
    for call in calls:
        call.number, call.on = next(heap.numbers), on._opaque if on else None
    replies = _send(session, past, calls, tuple(joined.calls) if joined else ())
    arrived = []
    for call, reply in zip(calls, replies, strict=True):
        if not (reply.has_handles or reply.originals):
            if joined and call.action != "get":
                joined.calls.append(call)
        elif on and call.action == "get" and not call.held and is_method(reply.value):
            heap.forget(call.number)  # it is called by its name
        else:
            family = joined or heap.join([], generation)
            family.calls.append(call)
            reply = _incoming(session, call, reply, family, link, on)
        arrived.append(reply)
    return arrived


def replay(session: Session, calls: Sequence[Call]) -> Reply:
    """The last reply to calls that were once made, perhaps to another program."""
    family = session.heap.join([], session.worker.generation)
    *past, last = family.calls = renumbered_calls(calls, session.heap.numbers)
    return _send(session, past, [last], tuple(past))[0]


def is_method(value: Any) -> bool:
    return type(value) is Opaque and value.type_name in ("method", "builtin_function_or_method")


def as_data(value: Any) -> Any:
    """Without its handles, which cannot be compared or stored."""
    return mapped(value, lambda part, _: part._opaque if isinstance(part, Link) else part)


def blame(session: Session, target: str, problem: Problem) -> Exception:
    if session.is_oracle and not problem.oddity:
        return GraderError(f"the reference's {target} failed: {problem.message}")
    return Failure(problem)


def _send(
    session: Session, past: list[Call], calls: list[Call], history: tuple[Call, ...]
) -> list[Reply]:
    """The `past` calls make again the objects that the worker has lost.

    They go in the same batch, since the process may be replaced after each.
    """
    if session.seed is not None:
        calls[0].seed, session.seed = session.seed, None
    target, batch = calls[0].target, past + calls
    sent = [replace(batch[0], forget=session.heap.take_forgotten()), *batch[1:]]
    replies = session.call(target, sent)
    for place, (call, reply) in enumerate(zip(sent, replies, strict=True)):
        if place >= len(past) or reply.fault:
            session.steps.append(Step(target, call, reply, history))
        if reply.fault is not None:
            raise blame(session, target, Problem(reply.fault.message, fault=reply.fault))
    return replies[len(past) :]


def _outgoing(session: Session, call: Call, families: list[Family]) -> Call:
    """The call with a key for each object of this worker's, whose family joins `families`."""
    copies = session.heap.copies

    def keyed(value: Any, path: str) -> Any:
        if isinstance(value, Named) and value._session is session:
            value = value._fetch()
        if isinstance(value, Link):
            if value._session is not session:  # it cannot go from one process to another
                return replace(value._opaque, key=None)
            families.append(value._family)
            return value._opaque
        if (copy := copies.get(id(value))) and digest(value) == copy[1]:
            families.append(copy[3])
            return copy[2]
        return value

    return replace(call, args=mapped(call.args, keyed), kwargs=mapped(call.kwargs, keyed))


def _incoming(
    session: Session, call: Call, reply: Reply, family: Family, link: type[Link], on: Link | None
) -> Reply:
    """The reply with handles. The worker says only in which place it keeps each object."""
    places = {id(copy): place for copy, (_, place) in reply.originals}
    owner = on._owner if on else call.target
    definition = session.worker.outline.definitions.get(root := owner.partition(".")[0])
    classes = {root, definition.name if definition else root}

    def handled(value: Any, path: str) -> Any:
        if type(value) is Opaque and value.key:
            opaque = Opaque(value.type_name, (call.number, value.key[1]), path)
            is_instance = call.action == "new" or value.type_name in classes
            return link(
                opaque=opaque, session=session, family=family, owner=owner, is_instance=is_instance
            )
        return value

    def note_copy(value: Any, path: str) -> Any:
        if id(value) in places and not isinstance(value, str | int | float | None):
            opaque = Opaque(type(value).__name__, (call.number, places[id(value)]), path)
            held = mapped(value, handled, path)
            session.heap.copies[id(held)] = held, digest(held), opaque, family
            return held
        return handled(value, path)

    arguments = mapped(reply.arguments, note_copy, ARGUMENTS)
    return replace(reply, value=mapped(reply.value, note_copy), arguments=arguments)
