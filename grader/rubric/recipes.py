"""Seeded inputs that are well conditioned by construction."""

from __future__ import annotations

import inspect
import math
import random
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from itertools import count
from typing import Any

import numpy as np
from msgspec import Struct

from grader.errors import AssignmentError, GraderError

REDRAWS = 1000
HANDOUT_EVERY = 5  # one case in this many has the handout's own sizes
LARGE = 2000  # numbers in a case
MOST_LARGE_CASES = 2  # at the handout's sizes, since code with loops is slow on them


class Case(Struct, eq=False):
    parameters: dict[str, Any]
    args: tuple[Any, ...]
    seed: int  # for the student's own random numbers


class _Unsuitable(Exception):
    pass


def assume(condition: object) -> None:
    """In a recipe: draw again unless `condition` holds. Use it to keep clear of ties.

    Example:
        assume(np.abs(X @ w).min() > 0.01)
    """
    if not condition:
        raise _Unsuitable


class _RoundNumbers(np.random.Generator):
    """Draws few digits, for an input that a student can work through by hand."""

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        return _rounded(super().normal(loc, scale, size), scale, -np.inf, np.inf)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        return _rounded(super().uniform(low, high, size), np.subtract(high, low), low, high)


def _rounded(numbers: Any, spread: Any, low: Any, high: Any) -> Any:
    """Never to zero or to an end of the range, which the recipe itself would not draw."""
    places = max(1, int(np.ceil(-np.log10(np.abs(spread).min() or 1))))
    step = 10.0**-places
    rounded = np.round(numbers, places)
    rounded = np.where(rounded == 0, np.copysign(step, numbers), rounded)
    inward = np.round(rounded + step * (rounded <= low) - step * (rounded >= high), places)
    return np.where((low < inward) & (inward < high) & (inward != 0), inward, numbers)[()]


class Recipe:
    """Makes a check's arguments from a random generator and a few parameters."""

    def __init__(
        self,
        build: Callable[..., Any],
        choices: Mapping[str, Sequence[Any]],
        handout: Mapping[str, Any],
    ) -> None:
        self.build = build
        self.name: str = build.__name__
        self.choices = choices
        self.handout = handout
        parameters = inspect.signature(build).parameters
        self.is_random = "rng" in parameters
        self.needs_reference = "reference" in parameters
        unknown = {*choices, *handout} - set(parameters) or set(handout) - set(choices)
        if unknown:
            raise AssignmentError(f"the recipe {self.name} has no parameter {min(unknown)}")
        for name, values in choices.items():
            if isinstance(values, str) or not isinstance(values, Sized) or not len(values):
                raise AssignmentError(f"the recipe {self.name} needs a list of values for {name}")

    def cases(self, seed: str, reference: Callable[[], Any]) -> Iterator[Case]:
        """The same endless cases for the same seed; the first is the simplest, in round numbers.

        These carry marks, so Hypothesis does not draw them: what it draws for a seed depends on
        the modules that happen to be installed.
        """
        chooser = random.Random(f"{seed}/{self.name}")
        rng = np.random.default_rng(chooser.getrandbits(64))
        simplest = {name: values[0] for name, values in self.choices.items()}
        yield self.round_case(simplest, chooser.getrandbits(31), reference)
        large = 0
        for index in count(1):
            is_handout = index % HANDOUT_EVERY == 1 and large < MOST_LARGE_CASES
            case = self._case(self.handout if is_handout else {}, chooser, rng, reference)
            size = sum(math.prod(arg.shape) for arg in case.args if _is_array(arg))
            large += is_handout and size > LARGE
            yield case

    def cases_with(
        self, fixed: Mapping[str, Any], seed: str, reference: Callable[[], Any]
    ) -> Iterator[Case]:
        """Endless other cases, in which these parameters have these values."""
        chooser = random.Random(f"{seed}/{self.name}/{sorted(fixed)}")
        rng = np.random.default_rng(chooser.getrandbits(64))
        while True:
            yield self._case(fixed, chooser, rng, reference)

    def round_case(
        self, parameters: dict[str, Any], seed: int, reference: Callable[[], Any]
    ) -> Case:
        rng = _RoundNumbers(np.random.PCG64(seed))
        return Case(parameters, self._draw(rng, parameters, seed, reference), seed)

    def _case(
        self,
        fixed: Mapping[str, Any],
        chooser: random.Random,
        rng: np.random.Generator,
        reference: Callable[[], Any],
    ) -> Case:
        parameters = {name: chooser.choice(values) for name, values in self.choices.items()}
        parameters.update(fixed)
        seed = chooser.getrandbits(31)
        return Case(parameters, self._draw(rng, parameters, seed, reference), seed)

    def _draw(
        self,
        rng: np.random.Generator,
        parameters: dict[str, Any],
        seed: int,
        reference: Callable[[], Any],
    ) -> tuple[Any, ...]:
        """PyTorch's own generator is seeded too, so that `torch.randn` in a recipe repeats."""
        if "torch" not in sys.modules:
            state = rng.bit_generator.state
            args = self._suitable(rng, parameters, reference)
            if "torch" not in sys.modules:
                return args
            rng.bit_generator.state = state  # the recipe has just imported it, so start again
        # The student's code gets `seed` itself, and should not draw the case's own numbers.
        sys.modules["torch"].default_generator.manual_seed(seed + 1)
        return self._suitable(rng, parameters, reference)

    def _suitable(
        self, rng: np.random.Generator, parameters: dict[str, Any], reference: Callable[[], Any]
    ) -> tuple[Any, ...]:
        supplied = dict(parameters)
        if self.is_random:
            supplied["rng"] = rng
        if self.needs_reference:
            supplied["reference"] = reference()
        for _ in range(REDRAWS):
            try:
                args = self.build(**supplied)
            except _Unsuitable:
                continue
            return args if isinstance(args, tuple) else (args,)
        raise GraderError(f"the recipe {self.name} found no suitable input for {parameters}")


def _is_array(value: Any) -> bool:
    """Tensors and frames count too."""
    return isinstance(getattr(value, "shape", None), tuple) and not np.isscalar(value)


def recipe(
    *, handout: Mapping[str, Any] | None = None, **choices: Sequence[Any]
) -> Callable[[Callable[..., Any]], Recipe]:
    """Turn `function(rng, n, d, ...) -> arguments` into a recipe.

    Each keyword lists a parameter's values, simplest first. `handout` gives the values that the
    handout uses; code that is right only there gets part marks. Without `rng` the recipe is one
    fixed case. With a parameter `reference` it can call the staff's solution.

    Example:
        @recipe(n=range(3, 25), d=range(2, 14), handout={"d": 10})
        def examples(rng, n, d):
            return rng.normal(size=(n, d)), rng.normal(size=d)
    """
    return lambda build: Recipe(build, choices, handout or {})


@recipe()
def no_input() -> tuple[()]:
    return ()
