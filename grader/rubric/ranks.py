"""An exact test of whether two samples come from one distribution. See docs/measures.md."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grader.values.forms import Array

#: Where in the expected sample the other is compared with it. Its least value is compared too.
SHARES = (0.002, 0.005, 0.01, 0.02, 0.035, *np.linspace(0.05, 0.95, 19), 0.98, 0.995)


class Excess(NamedTuple):
    """Too many draws of one statistic lie beyond a value."""

    statistic: int
    side: str
    value: float
    share: float
    expected_share: float


def landmarks(sample: Array) -> Array:
    """All that the test needs of the expected sample, which has a column for each statistic."""
    ordered, ranks = np.sort(sample, axis=0), _ranks(len(sample))
    return np.stack([ordered[ranks - 1], ordered[-ranks]])


def excess(sample: Array, expected: Array, slack: Array, rate: float) -> Excess | None:
    """The plainest difference from the `landmarks` of a sample of the same size.

    If the rows of both are independent draws from one distribution, and this sample's are then
    moved by at most `slack`, the chance of finding any is at most `rate`.
    """
    size = len(sample)
    ranks, limits = _ranks(size), _limits(size, rate / expected.size)
    below = (sample < (expected[0] - slack)[:, None]).sum(axis=1)
    above = (sample > (expected[1] + slack)[:, None]).sum(axis=1)
    counts = np.stack([below, above])
    is_too_many = counts >= limits[:, None]
    if not is_too_many.any():
        return None
    surplus = np.where(is_too_many, counts - ranks[:, None], 0)
    statistic = int(np.argmax(surplus.max(axis=(0, 1)) >= surplus.max() / 2))  # simplest first
    side, place = np.unravel_index(surplus[..., statistic].argmax(), surplus.shape[:2])
    at = side, place, statistic
    shares = counts[at] / size, (ranks[place] - 1) / size
    return Excess(statistic, ("below", "above")[side], expected[at], *shares)


@cache
def _ranks(size: int) -> NDArray[np.int_]:
    return np.unique([1, *np.ceil(size * np.array(SHARES)).astype(int)])


@cache
def _limits(size: int, rate: float) -> NDArray[np.int_]:
    """For each rank, the least count that a right sample reaches with a chance of `rate` or less.

    All orders of the two samples are equally likely, so count those in which just `count` of one
    come before the other's draw of that rank.
    """
    log_factorial = np.append(0, np.log(np.arange(1, 2 * size + 1)).cumsum())

    def log_orders(first: Any, second: Any) -> Any:
        return log_factorial[first + second] - log_factorial[first] - log_factorial[second]

    rank, count = _ranks(size)[:, None], np.arange(size + 1)
    orders = log_orders(rank - 1, count) + log_orders(size - rank, size - count)
    at_least = np.exp(orders - log_orders(size, size))[:, ::-1].cumsum(axis=1)
    return np.asarray((at_least > rate).sum(axis=1))
