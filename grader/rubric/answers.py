"""Forms and demands for typed answers: a choice of words, a class, an accuracy, a result."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from grader.errors import AssignmentError
from grader.values.compare import expect
from grader.values.failure import Failure, reject
from grader.values.forms import Array, Form, scalar, text, vector

RANDOM_SLACK = 3  # times the tolerance, where each run ends in a slightly different place


def choice(*words: str) -> Form:
    """The form of an answer that is one of these words, in any case and spacing.

    Example:
        answers.value("VARIANCE", choice("higher", "lower", "the same"))
    """
    if len(words) < 2 or not all(isinstance(word, str) for word in words):
        raise AssignmentError('a choice needs two words or more, as in `choice("yes", "no")`')
    allowed = [text(word) for word in words]

    def form(value: Any, name: str = "result") -> str:
        if (word := text(value, name)) not in allowed:
            reject(name, value, "should be one of " + ", ".join(f'"{each}"' for each in words))
        return word

    return form


def class_label(*names: str) -> Form:
    """The form of a class, given by its name or by its number. It returns the number.

    Example:
        answers.value("FLOWER", class_label("Setosa", "Versicolor", "Virginica"))
    """
    named, numbers = choice(*names), {text(each): k for k, each in enumerate(names)}

    def form(value: Any, name: str = "result") -> float:
        return scalar(numbers[named(value, name)] if isinstance(value, str) else value, name)

    return form


def accuracies(value: Any, name: str = "result") -> Array:
    """The form of a list of fractions or of percentages. It returns fractions.

    Example:
        answers.value("TEST_ACCURACIES", accuracies)
    """
    numbers = vector(value, name)
    return numbers / 100 if numbers.max(initial=0) > 1 else numbers


def accuracy(value: Any, name: str = "result") -> float:
    """The form of a fraction or a percentage. It returns the fraction.

    Example:
        answers.value("TEST_ACCURACY", accuracy)
    """
    return float(accuracies(scalar(value, name), name).item())


def expect_own(
    reported: Any,
    own: Any,
    name: str,
    *,
    rtol: float = 0.0,
    atol: float = 0.0,
    is_random: Callable[[], object] = lambda: False,
) -> None:
    """The typed number is the one that the student's own code gives.

    `is_random()` is asked only after a miss. If the code is random, the tolerance is tripled.

    Example:
        expect_own(student.TEST_LOSS, student.loss(w, X, y), "TEST_LOSS", atol=0.1)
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
