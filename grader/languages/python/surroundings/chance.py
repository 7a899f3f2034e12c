"""Makes every source of random numbers repeat."""

from __future__ import annotations

import os
import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import numpy.random

from grader.languages.python.loading import clock

_entropy = random.Random()  # in place of the system's


def seed(number: int) -> None:
    random.seed(number)
    np.random.seed(number % 2**32)
    _entropy.seed(number + 1)
    clock.restart(number)
    # Where NumPy asks the system for entropy, as `default_rng()` does.
    vars(np.random.bit_generator)["randbits"] = _entropy.getrandbits


@contextmanager
def set_aside() -> Iterator[None]:
    """Start afresh, and afterwards go on as if nothing had been drawn meanwhile."""
    states: Any = random.getstate(), np.random.get_state(), _entropy.getstate()
    seed(0)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
        _entropy.setstate(states[2])
        clock.restart(0)


def prepare() -> None:
    """Answers the standard library's requests for entropy too, as from `random.Random()`."""
    real_seed = random.Random.seed

    def seed_steadily(self: random.Random, a: Any = None, version: int = 2) -> None:
        real_seed(self, _entropy.getrandbits(128) if a is None else a, version)

    generators: Any = random.Random
    generators.seed = seed_steadily
    vars(random).update(seed=vars(random)["_inst"].seed, _urandom=_entropy.randbytes)
    vars(os)["urandom"] = _entropy.randbytes
