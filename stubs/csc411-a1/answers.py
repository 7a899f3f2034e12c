"""Typed answers. Write each formula as a small function; it is checked on numbers.

In question 1, w is (D,), w0 is a number, X is (N, D), and t is (N,) and holds 0s and 1s.
In question 2, the attributes are "overcooked" and "rude", each "yes" or "no", and "waiting", which
is "long" or "short". The labels are "satisfied" and "unsatisfied".
Type each number to three decimal places, or work it out with your own code.
Classification and error rates are fractions, from 0 to 1.
"""

import numpy as np
from check_grad import check_grad
from logistic import logistic_pen
from logistic_regression_template import run_logistic_regression
from run_knn import run_knn
from utils import load_test, load_train, load_valid, sigmoid

KS = [1, 3, 5, 7, 9]
ALPHAS = [0.001, 0.01, 0.1, 1.0]


def negative_log_posterior(
    w: np.ndarray, w0: float, X: np.ndarray, t: np.ndarray, alpha: float
) -> float:
    """1.1: the loss. You may drop terms that depend on neither w nor w0."""
    raise NotImplementedError("negative_log_posterior (question 1.1) is not implemented")


def loss_gradient_w(
    w: np.ndarray, w0: float, X: np.ndarray, t: np.ndarray, alpha: float
) -> np.ndarray:
    """1.2: the partial derivatives of the loss with respect to each w[i], with shape (D,)."""
    raise NotImplementedError("loss_gradient_w (question 1.2) is not implemented")


def loss_gradient_w0(w: np.ndarray, w0: float, X: np.ndarray, t: np.ndarray, alpha: float) -> float:
    """1.2: the partial derivative of the loss with respect to w0."""
    raise NotImplementedError("loss_gradient_w0 (question 1.2) is not implemented")


def descend_on_loss(
    w: np.ndarray, w0: float, X: np.ndarray, t: np.ndarray, alpha: float, eta: float, steps: int
) -> tuple[np.ndarray, float]:
    """1.3: (w, w0) after exactly `steps` steps of gradient descent on the loss, with step size eta.

    Call your two functions from 1.2.
    """
    raise NotImplementedError("descend_on_loss (question 1.3) is not implemented")


# 2.1: the information gain of each attribute at the root, in bits, as {attribute: gain}.
ROOT_GAINS = None

# 2.1: a list with one such dict for each further split, of the attributes that are left there.
LATER_GAINS = None

# 2.1: the tree. A leaf is a label, and a split is (attribute, {value: tree, value: tree}).
DECISION_TREE = None

# 2.2: the label that your tree gives person 6.
PERSON_6 = None

# 2.2: the label that your tree gives person 7.
PERSON_7 = None

# 2.2: the label that your tree gives person 8.
PERSON_8 = None


# 3.1.1: k*, the k from KS that you choose by its validation rate.
CHOSEN_K = None

# 3.1.1: the test classification rates for k* - 2 (if that is positive), k* and k* + 2, as
# {k: rate}.
KNN_TEST_RATES = None


# 3.2.1: your best settings without the penalty, and the final (cross-entropy, error rate) on each
# set when run_logistic_regression trains on mnist_train with them, as {"learning_rate": ...,
# "num_iterations": ..., "train": (..., ...), "valid": (..., ...), "test": (..., ...)}.
PLAIN_RESULTS = None


def penalised_gradient_error(
    weights: np.ndarray, data: np.ndarray, targets: np.ndarray, hyperparameters: dict
) -> float:
    """3.3: the relative error that check_grad finds in your logistic_pen, on these arguments."""
    raise NotImplementedError("penalised_gradient_error (question 3.3) is not implemented")


# 3.3.1: settings with the penalty, the best of ALPHAS in validation, and their test error rate, as
# {"learning_rate": ..., "num_iterations": ..., "weight_decay": ..., "test_error": ...}.
PENALISED_RESULTS = None


def sweep_over_alpha(learning_rate: float, num_iterations: int) -> list[tuple[float, float]]:
    """3.3.2: (the last training loss f, the last validation error rate) for each alpha in ALPHAS.

    Take them from the log of run_logistic_regression, with the penalty and on mnist_train.
    """
    raise NotImplementedError("sweep_over_alpha (question 3.3.2) is not implemented")
