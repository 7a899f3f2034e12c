"""A call's result as the outputs that its target declares."""

from __future__ import annotations

from typing import Any

from grader.judge.running.session import Session
from grader.rubric.targets import Target
from grader.values import forms


def held_outputs(target: Target) -> tuple[bool, ...]:
    """For each output, whether it stays in the worker. Empty if none does."""
    held = tuple(form is forms.handle for form in target.returns.values())
    return held if any(held) else ()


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
