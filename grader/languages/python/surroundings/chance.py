"""Makes every source of random numbers repeat."""

from __future__ import annotations

import os
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import numpy as np
import numpy.random

from grader.languages.python.loading import clock
from grader.languages.python.loading.hooks import when_imported

_entropy = random.Random()  # in place of the system's
_seed = 0  # the last one, for a library that is imported later


def seed(number: int) -> None:
    global _seed
    _seed = number
    random.seed(number)
    np.random.seed(number % 2**32)
    _entropy.seed(number + 1)
    clock.restart(number)
    # Where NumPy asks the system for entropy, as `default_rng()` does.
    vars(np.random.bit_generator)["randbits"] = _entropy.getrandbits
    if generator := _torch_generator():
        generator.manual_seed(number)


def _torch_generator() -> Any:
    return getattr(sys.modules.get("torch"), "default_generator", None)


@contextmanager
def set_aside() -> Iterator[None]:
    """Start afresh, and afterwards go on as if nothing had been drawn meanwhile."""
    global _seed
    number, generator = _seed, _torch_generator()
    of_torch = generator and generator.get_state()
    states: Any = random.getstate(), np.random.get_state(), _entropy.getstate()
    seed(0)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
        _entropy.setstate(states[2])
        clock.restart(0)
        _seed = number
        if generator:
            generator.set_state(of_torch)
        elif generator := _torch_generator():  # it was imported meanwhile
            generator.manual_seed(number)


def prepare() -> None:
    """Answers the standard library's requests for entropy too, as from `random.Random()`."""
    real_seed = random.Random.seed

    def seed_steadily(self: random.Random, a: Any = None, version: int = 2) -> None:
        real_seed(self, _entropy.getrandbits(128) if a is None else a, version)

    generators: Any = random.Random
    generators.seed = seed_steadily
    vars(random).update(seed=vars(random)["_inst"].seed, _urandom=_entropy.randbytes)
    vars(os)["urandom"] = _entropy.randbytes
    when_imported("torch", _seed_torch)


def _seed_torch(torch: ModuleType) -> None:
    def reseed() -> int:
        return int(torch.default_generator.manual_seed(_entropy.getrandbits(63)).initial_seed())

    torch.default_generator.manual_seed(_seed)
    vars(torch)["seed"] = vars(torch.random)["seed"] = reseed
