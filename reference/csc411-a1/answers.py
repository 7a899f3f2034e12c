"""Typed answers. Write each formula as a small function; it is checked on numbers.

In question 1, w is (D,), w0 is a number, X is (N, D), and t is (N,) and holds 0s and 1s.
In question 2, the attributes are "overcooked" and "rude", each "yes" or "no", and "waiting", which
is "long" or "short". The labels are "satisfied" and "unsatisfied".
Type each number to three decimal places, or work it out with your own code.
"""

import numpy as np
from check_grad import check_grad
from logistic import logistic_pen
from logistic_regression_template import run_logistic_regression
from run_knn import run_knn
from utils import load_test, load_train, load_valid, sigmoid

KS = [1, 3, 5, 7, 9]  # GIVEN
ALPHAS = [0.001, 0.01, 0.1, 1.0]  # GIVEN


def negative_log_posterior(
    w: np.ndarray, w0: float, X: np.ndarray, t: np.ndarray, alpha: float
) -> float:
    """1.1: the loss. You may drop terms that depend on neither w nor w0."""
    z = X @ w + w0
    return np.sum(np.logaddexp(0, z) - t * z) + alpha / 2 * w @ w


def loss_gradient_w(
    w: np.ndarray, w0: float, X: np.ndarray, t: np.ndarray, alpha: float
) -> np.ndarray:
    """1.2: the partial derivatives of the loss with respect to each w[i], with shape (D,)."""
    return X.T @ (sigmoid(X @ w + w0) - t) + alpha * w


def loss_gradient_w0(w: np.ndarray, w0: float, X: np.ndarray, t: np.ndarray, alpha: float) -> float:
    """1.2: the partial derivative of the loss with respect to w0."""
    return np.sum(sigmoid(X @ w + w0) - t)


def descend_on_loss(
    w: np.ndarray, w0: float, X: np.ndarray, t: np.ndarray, alpha: float, eta: float, steps: int
) -> tuple[np.ndarray, float]:
    """1.3: (w, w0) after exactly `steps` steps of gradient descent on the loss, with step size eta.

    Call your two functions from 1.2.
    """
    for _ in range(steps):
        point = (w, w0, X, t, alpha)
        w = w - eta * loss_gradient_w(*point)
        w0 = w0 - eta * loss_gradient_w0(*point)
    return w, w0


# 2.1: the information gain of each attribute at the root, in bits, as {attribute: gain}.
ROOT_GAINS = {"overcooked": 0.420, "waiting": 0.020, "rude": 0.171}

# 2.1: a list with one such dict for each further split, of the attributes that are left there.
LATER_GAINS = [{"waiting": 0.252, "rude": 0.918}]

# 2.1: the tree. A leaf is a label, and a split is (attribute, {value: tree, value: tree}).
DECISION_TREE = (
    "overcooked",
    {"no": "satisfied", "yes": ("rude", {"no": "satisfied", "yes": "unsatisfied"})},
)

# 2.2: the label that your tree gives person 6.
PERSON_6 = "satisfied"

# 2.2: the label that your tree gives person 7.
PERSON_7 = "unsatisfied"

# 2.2: the label that your tree gives person 8.
PERSON_8 = "satisfied"


def _knn_rate(k: int, inputs: np.ndarray, targets: np.ndarray) -> float:
    return np.mean(np.ravel(run_knn(k, *load_train(), inputs)) == targets.ravel())


# 3.1.1: k*, the k from KS that you choose by its validation rate.
CHOSEN_K = max(reversed(KS), key=lambda k: _knn_rate(k, *load_valid()))

# 3.1.1: the test classification rates for k* - 2 (if that is positive), k* and k* + 2, as
# {k: rate}.
KNN_TEST_RATES = {
    k: _knn_rate(k, *load_test()) for k in (CHOSEN_K - 2, CHOSEN_K, CHOSEN_K + 2) if k > 0
}

_SETTINGS = {"learning_rate": 0.1, "num_iterations": 50}


def _final_scores(alpha: float = 0, test: bool = False) -> list[tuple[float, float]]:
    """(cross-entropy, error rate) on the training set, and on the validation or the test set."""
    hyperparameters = {**_SETTINGS, "weight_regularization": bool(alpha), "weight_decay": alpha}
    _, *scores = run_logistic_regression(hyperparameters, test=test)[-1]
    return [(ce, 1 - frac_correct) for ce, frac_correct in (scores[:2], scores[2:])]


def _plain_results() -> dict:
    train, valid = _final_scores()
    _, test = _final_scores(test=True)
    return {**_SETTINGS, "train": train, "valid": valid, "test": test}


def _penalised_results() -> dict:
    best = min(ALPHAS, key=lambda alpha: _final_scores(alpha)[1])
    _, (_, test_error) = _final_scores(best, test=True)
    return {**_SETTINGS, "weight_decay": best, "test_error": test_error}


# 3.2.1: your best settings without the penalty, and the final (cross-entropy, error rate) on each
# set when run_logistic_regression trains on mnist_train with them, as {"learning_rate": ...,
# "num_iterations": ..., "train": (..., ...), "valid": (..., ...), "test": (..., ...)}.
PLAIN_RESULTS = _plain_results()


def penalised_gradient_error(
    weights: np.ndarray, data: np.ndarray, targets: np.ndarray, hyperparameters: dict
) -> float:
    """3.3: the relative error that check_grad finds in your logistic_pen, on these arguments."""
    return check_grad(logistic_pen, weights, 0.001, data, targets, hyperparameters)


# 3.3.1: settings with the penalty, the best of ALPHAS in validation, and their test error rate, as
# {"learning_rate": ..., "num_iterations": ..., "weight_decay": ..., "test_error": ...}.
PENALISED_RESULTS = _penalised_results()


def sweep_over_alpha(learning_rate: float, num_iterations: int) -> list[tuple[float, float]]:
    """3.3.2: (the last training loss f, the last validation error rate) for each alpha in ALPHAS.

    Take them from the log of run_logistic_regression, with the penalty and on mnist_train.
    """
    settings = {"learning_rate": learning_rate, "num_iterations": num_iterations}
    results = []
    for alpha in ALPHAS:
        hyperparameters = {**settings, "weight_regularization": True, "weight_decay": alpha}
        f, *_, frac_correct = run_logistic_regression(hyperparameters)[-1]
        results.append((f, 1 - frac_correct))
    return results
