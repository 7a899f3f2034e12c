"""Forms for answers that students type in more than one way."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from grader.values.failure import defer
from grader.values.forms import scalar, text


def fraction(value: Any, name: str = "result") -> float:
    """A fraction, or a percentage if it is above 1.

    Example:
        answers.value("TEST_ACCURACY", fraction)
    """
    number = scalar(value, name)
    return number / 100 if number > 1 else number


def wording(value: Any, name: str, meanings: Mapping[str, Collection[str]]) -> str:
    """The one of the `meanings` that is typed, as itself or in one of its other spellings.

    Case and a closing stop are free, and True and False are "yes" and "no". Any other wording may
    be right too, so it is left to a person.

    Example:
        wording(student.VERDICT, "verdict", {"convex": ["yes"], "not convex": ["no"]})
    """
    is_flag = isinstance(value, int | np.integer | np.bool_) and value in (0, 1)
    typed = ("no", "yes")[int(value)] if is_flag else text(value, name).strip(".?")
    for meaning, spellings in meanings.items():
        if typed in (text(each) for each in (meaning, *spellings)):
            return meaning
    defer(f"The {name} {typed!r} is not one that is known here, so a person will read it.")
