"""Questions 3.2 and 3.3: logistic regression, without and with a penalty.

Throughout, data is (N, D) with one example in each row and no column of ones; targets is (N, 1) and
holds 0s and 1s; weights is (D + 1, 1) with the bias last. Take N and D from the arguments.
hyperparameters is a dict with the keys "learning_rate", "num_iterations", "weight_regularization"
(whether to train with the penalty) and "weight_decay" (alpha).
"""

import numpy as np
from utils import sigmoid


def logistic_predict(weights: np.ndarray, data: np.ndarray) -> np.ndarray:
    """The probability that each example's target is 1, as an (N, 1) array.

    weights is (D + 1, 1) with the bias last, and data is (N, D).
    """
    raise NotImplementedError("logistic_predict (question 3.2) is not implemented")


def evaluate(targets: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Score the (N, 1) probabilities y against the (N, 1) targets. Return (ce, frac_correct).

    ce is the cross-entropy, in natural logarithms and summed over the examples. frac_correct,
    from 0 to 1, is the share of examples whose more probable label is their target.
    """
    raise NotImplementedError("evaluate (question 3.2) is not implemented")


def logistic(
    weights: np.ndarray, data: np.ndarray, targets: np.ndarray, hyperparameters: dict
) -> tuple[float, np.ndarray, np.ndarray]:
    """The negative log-likelihood, summed over the examples and without any penalty.

    Return (f, df, y): the loss; its (D + 1, 1) gradient with respect to weights, the bias's entry
    last; and the (N, 1) probabilities.
    """
    raise NotImplementedError("logistic (question 3.2) is not implemented")


def logistic_pen(
    weights: np.ndarray, data: np.ndarray, targets: np.ndarray, hyperparameters: dict
) -> tuple[float, np.ndarray]:
    """The negative log posterior of question 1, with alpha = hyperparameters["weight_decay"].

    Return (f, df): the loss, with or without the terms that do not depend on the weights, and its
    (D + 1, 1) gradient. The bias has no prior.
    """
    raise NotImplementedError("logistic_pen (question 3.3) is not implemented")
