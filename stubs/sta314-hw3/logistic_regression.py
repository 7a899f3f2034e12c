"""Question 1 (a) and (b): penalised logistic regression, fitted by gradient descent.

Throughout, data is (N, D) with one example in each row and no column of ones; targets is (N, 1) and
holds 0s and 1s; weights is (D + 1, 1) with the bias last. Take N and D from the arguments.
hyperparameters is a dict with the keys "learning_rate", "weight_regularization" (lambda) and
"num_iterations". The first three functions must have no loops, and so no comprehensions.
"""

import numpy as np
from utils import load_train, load_train_small, load_valid, sigmoid


def logistic_predict(weights: np.ndarray, data: np.ndarray) -> np.ndarray:
    """The probability that each example's target is 1, as an (N, 1) array.

    weights is (D + 1, 1) with the bias last, and data is (N, D).
    """
    raise NotImplementedError("logistic_predict (question 1a) is not implemented")


def evaluate(targets: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Score the (N, 1) probabilities y against the (N, 1) targets. Return (ce, frac_correct).

    ce is the cross-entropy, in natural logarithms and averaged over the examples. frac_correct,
    from 0 to 1, is the share of examples whose more probable label is their target.
    """
    raise NotImplementedError("evaluate (question 1a) is not implemented")


def logistic(
    weights: np.ndarray, data: np.ndarray, targets: np.ndarray, hyperparameters: dict
) -> tuple[float, np.ndarray, np.ndarray]:
    """The handout's penalised loss, with lambda = hyperparameters["weight_regularization"].

    Return (f, df, y): the loss; its (D + 1, 1) gradient with respect to weights, the bias's entry
    last; and the (N, 1) probabilities. The bias is not penalised.
    """
    raise NotImplementedError("logistic (question 1a) is not implemented")


def run_logistic_regression(
    hyperparameters: dict | None = None, small: bool = False
) -> tuple[np.ndarray, list[float], list[float]]:
    """Train by plain gradient descent, calling `logistic` on the whole training set at each step.

    Without arguments, train on digits_train with the best settings that you found for lambda = 0.
    Part (d) passes other hyperparameters, and small=True for digits_train_small. Start where you
    like, and take "num_iterations" steps.

    Return (weights, train_ce, valid_ce): the final weights, and the cross-entropy on the training
    and on the validation set at each iteration.
    """
    raise NotImplementedError("run_logistic_regression (question 1b) is not implemented")


if __name__ == "__main__":
    _, train_ce, valid_ce = run_logistic_regression()
    print(f"Cross-entropy: {train_ce[-1]:.4f} in training, {valid_ce[-1]:.4f} in validation")
