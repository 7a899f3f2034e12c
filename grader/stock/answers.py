"""Forms and demands for typed answers: a choice of words, a class, a fraction, a result."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grader.errors import AssignmentError
from grader.values.compare import expect
from grader.values.failure import Failure, defer, reject
from grader.values.forms import Array, Form, scalar, text, vector

RANDOM_SLACK = 3  # times the tolerance, where each run ends in a slightly different place


def choice(*words: str) -> Form:
    """The form of an answer that is one of these words, in any case and spacing.

    Example:
        hw.declare("VARIANCE", choice("higher", "lower", "the same"))
    """
    if len(words) < 2 or not all(isinstance(word, str) for word in words):
        raise AssignmentError('a choice needs two words or more, as in `choice("yes", "no")`')
    allowed = [text(word) for word in words]

    def form(value: Any, name: str = "result") -> str:
        if (word := text(value, name)) not in allowed:
            reject(name, value, "should be one of " + ", ".join(f'"{each}"' for each in words))
        return word

    return form


def wording(value: Any, name: str, meanings: Mapping[str, Collection[str]]) -> str:
    """The one of the `meanings` that is typed, as itself or in one of its other spellings.

    Case and a closing stop are free, and True and False are "yes" and "no". Any other wording may
    be right too, so it is left to a person.

    Example:
        wording(student.VERDICT, "verdict", {"convex": ["yes"], "not convex": ["no"]})
    """
    is_flag = isinstance(value, int | np.integer | np.bool_) and value in (0, 1)
    typed = ("no", "yes")[int(value)] if is_flag else text(value, name).strip(".?")
    known = {text(word): key for key, words in meanings.items() for word in (key, *words)}
    if typed not in known:
        defer(f"The {name} {typed!r} is not one that is known here, so a person will read it.")
    return known[typed]


def class_label(*names: str) -> Form:
    """The form of a class, given by its name or by its number. It returns the number.

    Example:
        hw.declare("FLOWER", class_label("Setosa", "Versicolor", "Virginica"))
    """
    named, numbers = choice(*names), {text(each): k for k, each in enumerate(names)}

    def form(value: Any, name: str = "result") -> float:
        return scalar(numbers[named(value, name)] if isinstance(value, str) else value, name)

    return form


def fractions(value: Any, name: str = "result") -> Array:
    """The form of a list of fractions, or of percentages if one is above 1. It returns fractions.

    Example:
        hw.declare("TEST_ACCURACIES", fractions)
    """
    numbers = vector(value, name)
    return numbers / 100 if numbers.max(initial=0) > 1 else numbers


def fraction(value: Any, name: str = "result") -> float:
    """The form of a fraction, or of a percentage if it is above 1. It returns the fraction.

    Example:
        hw.declare("TEST_ACCURACY", fraction)
    """
    return float(fractions(scalar(value, name), name).item())


def expect_own_number(
    reported: ArrayLike,
    own: ArrayLike,
    name: str,
    is_random: Callable[[], object] = lambda: False,
    *,
    rtol: float = 0.0,
    atol: float = 0.0,
) -> None:
    """The typed number is the one that the student's own code gives.

    `is_random()` is asked only after a miss. If the code is random, the tolerance is tripled.

    Example:
        expect_own_number(student.TEST_LOSS, student.loss(w, X, y), "TEST_LOSS", atol=0.1)
    """
    message = "This is not what your own code gives."
    try:
        expect(reported, own, message, name=name, rtol=rtol, atol=atol)
    except Failure:
        if not is_random():
            raise
        expect(
            reported, own, message, name=name, rtol=RANDOM_SLACK * rtol, atol=RANDOM_SLACK * atol
        )


def spelt_out(values: Sequence[float]) -> str:
    """Numbers, as part of a sentence."""
    return ", ".join(f"{value:g}" for value in values)
