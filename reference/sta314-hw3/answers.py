"""Typed answers. Type each number to three decimal places, or work it out with your own code.

In question 2 the points are numbered 1, 2 and 3, in the handout's order. A configuration is a list
of clusters, a cluster is a pair (its points, its mean), and an answer is a list of configurations.
Order does not matter. With four points, an answer of just one configuration might be

    [[([1, 4], (0.5, 2)), ([2, 3], (-1, 7))]]
"""

from logistic_regression import evaluate, logistic_predict, run_logistic_regression
from utils import load_test, load_train, load_valid

LAMBDAS = [0.0, 0.001, 0.01, 0.1, 1.0]  # GIVEN
_SETTINGS = {"learning_rate": 0.2, "num_iterations": 200}


def _fit(lam: float, small: bool):
    return run_logistic_regression({**_SETTINGS, "weight_regularization": lam}, small)[0]


def _scores(weights, inputs, targets) -> tuple[float, float]:
    return evaluate(targets, logistic_predict(weights, inputs))


def _results() -> dict:
    weights = run_logistic_regression()[0]
    sets = {"train": load_train(), "valid": load_valid(), "test": load_test()}
    return {name: _scores(weights, *examples) for name, examples in sets.items()}


def _best(small: bool) -> tuple[float, float, float]:
    fits = {lam: _fit(lam, small) for lam in LAMBDAS}
    valid = load_valid()
    best = min(fits, key=lambda lam: _scores(fits[lam], *valid)[0])
    return best, *_scores(fits[best], *load_test())


# 1 (b): the settings that run_logistic_regression() uses when it has no arguments, as
# {"learning_rate": ..., "num_iterations": ...}.
CHOSEN_SETTINGS = _SETTINGS

# 1 (b): the final (cross-entropy, accuracy) of that run on each set, as
# {"train": (..., ...), "valid": (..., ...), "test": (..., ...)}.
FINAL_RESULTS = _results()

# 1 (e): from your sweep on digits_train, (the best of LAMBDAS in validation, its test
# cross-entropy, its test accuracy).
BEST_ON_TRAIN = _best(small=False)

# 1 (e): the same three numbers for digits_train_small.
BEST_ON_TRAIN_SMALL = _best(small=True)

# 2 (a): every globally optimal configuration for K = 1 and the Euclidean norm.
ONE_MEAN_OPTIMA = [[([1, 2, 3], (4 / 3, 0))]]

# 2 (b): every globally optimal configuration for K = 2 and the Euclidean norm.
TWO_MEANS_OPTIMA = [[([1, 2], (0, 0)), ([3], (4, 0))]]

# 2 (c): every globally optimal configuration for K = 2 and the scaled metric.
SCALED_METRIC_OPTIMA = [
    [([1, 3], (2, 0.5)), ([2], (0, -1))],
    [([2, 3], (2, -0.5)), ([1], (0, 1))],
]
