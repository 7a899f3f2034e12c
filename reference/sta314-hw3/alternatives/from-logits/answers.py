"""Percentages, lambda chosen by accuracy, and clusters in other orders and containers."""

from logistic_regression import DEFAULTS, evaluate, logistic_predict, run_logistic_regression
from utils import load_test, load_train, load_valid


def score(weights, load):
    inputs, targets = load()
    ce, accuracy = evaluate(targets, logistic_predict(weights, inputs))
    return [round(ce, 3), round(100 * accuracy, 1)]


def best(small):
    rows = []
    for lam in (0, 0.001, 0.01, 0.1, 1):
        weights = run_logistic_regression(dict(DEFAULTS, weight_regularization=lam), small)[0]
        rows.append((score(weights, load_valid)[1], lam, *score(weights, load_test)))
    return max(rows)[1:]


CHOSEN_SETTINGS = DEFAULTS
fitted = run_logistic_regression()[0]
FINAL_RESULTS = {
    "test": score(fitted, load_test),
    "valid": score(fitted, load_valid),
    "train": score(fitted, load_train),
}
BEST_ON_TRAIN = best(False)
BEST_ON_TRAIN_SMALL = best(True)

ONE_MEAN_OPTIMA = [[({3, 2, 1}, [1.33, 0])]]
TWO_MEANS_OPTIMA = [
    [((3,), (4, 0)), ((2, 1), (0, 0))],
    [((1, 2), (0, 0)), ((3,), (4, 0))],
]
SCALED_METRIC_OPTIMA = (
    ((1, (0, 1)), ([3, 2], (2, -1 / 2))),
    ((2, (0, -1)), ([3, 1], (2, 1 / 2))),
)
