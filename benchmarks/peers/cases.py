"""What every peer checks: the six functions against the solution, with `allclose`."""

import numpy as np
import solution

NAMES = [
    "LR_CalcObj",
    "LR_CalcGrad",
    "LR_UpdateParams",
    "LR_CheckConv",
    "LR_GradientAscent",
    "LR_PredictLabels",
]


def arguments(name, seed):
    rng = np.random.default_rng(seed)
    n, p = (100, 5) if name == "LR_GradientAscent" else (rng.integers(3, 25), rng.integers(2, 14))
    X, w = rng.normal(size=(n, p)), rng.normal(size=(p + 1, 1)) / np.sqrt(p)
    y = (rng.random((n, 1)) < 0.65).astype(float)
    return {
        "LR_UpdateParams": (w, rng.normal(size=w.shape), 0.01),
        "LR_CheckConv": (-5.0, -5.0 + rng.normal(scale=0.002), 0.001),
        "LR_GradientAscent": (X, y),
    }.get(name, (X, y, w))


def check_case(name, function, seed):
    actual, expected = (f(*arguments(name, seed)) for f in (function, getattr(solution, name)))
    if isinstance(expected, tuple):
        actual, expected = actual[0], expected[0]
    assert np.allclose(np.ravel(actual), np.ravel(expected), rtol=1e-3)


def check(name, function):
    """103 cases over the six functions."""
    for seed in range(3 if name == "LR_GradientAscent" else 20):
        check_case(name, function, seed)
