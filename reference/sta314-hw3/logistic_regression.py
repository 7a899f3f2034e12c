"""Question 1 (a) and (b): penalised logistic regression, fitted by gradient descent.

Throughout, data is (N, D) with one example in each row and no column of ones; targets is (N, 1) and
holds 0s and 1s; weights is (D + 1, 1) with the bias last. Take N and D from the arguments.
hyperparameters is a dict with the keys "learning_rate", "weight_regularization" (lambda) and
"num_iterations". The first three functions must have no loops, and so no comprehensions.
"""

import numpy as np
from utils import load_train, load_train_small, load_valid, sigmoid

_SETTINGS = {"learning_rate": 0.2, "weight_regularization": 0.0, "num_iterations": 200}
_TINY = np.finfo(float).tiny  # keeps a probability that has rounded to 0 or 1 out of log(0)


def logistic_predict(weights: np.ndarray, data: np.ndarray) -> np.ndarray:
    """The probability that each example's target is 1, as an (N, 1) array.

    weights is (D + 1, 1) with the bias last, and data is (N, D).
    """
    return sigmoid(data @ weights[:-1] + weights[-1])


def evaluate(targets: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Score the (N, 1) probabilities y against the (N, 1) targets. Return (ce, frac_correct).

    ce is the cross-entropy, in natural logarithms and averaged over the examples. frac_correct,
    from 0 to 1, is the share of examples whose more probable label is their target.
    """
    likelihoods = targets * y + (1 - targets) * (1 - y)
    ce = -np.mean(np.log(np.maximum(likelihoods, _TINY)))
    return float(ce), float(np.mean((y > 0.5) == targets))


def logistic(
    weights: np.ndarray, data: np.ndarray, targets: np.ndarray, hyperparameters: dict
) -> tuple[float, np.ndarray, np.ndarray]:
    """The handout's penalised loss, with lambda = hyperparameters["weight_regularization"].

    Return (f, df, y): the loss; its (D + 1, 1) gradient with respect to weights, the bias's entry
    last; and the (N, 1) probabilities. The bias is not penalised.
    """
    lam = hyperparameters["weight_regularization"]
    penalised = np.vstack([weights[:-1], 0])
    y = logistic_predict(weights, data)
    errors = (y - targets) / len(data)
    f = evaluate(targets, y)[0] + lam / 2 * np.sum(penalised**2)
    df = np.vstack([data.T @ errors, errors.sum()]) + lam * penalised
    return float(f), df, y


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
    hyperparameters = hyperparameters or _SETTINGS
    inputs, targets = load_train_small() if small else load_train()
    valid_inputs, valid_targets = load_valid()
    weights = np.zeros((inputs.shape[1] + 1, 1))
    train_ce, valid_ce = [], []
    for _ in range(hyperparameters["num_iterations"]):
        _, df, y = logistic(weights, inputs, targets, hyperparameters)
        train_ce.append(evaluate(targets, y)[0])
        valid_ce.append(evaluate(valid_targets, logistic_predict(weights, valid_inputs))[0])
        weights = weights - hyperparameters["learning_rate"] * df
    return weights, train_ce, valid_ce


if __name__ == "__main__":  # GIVEN
    _, train_ce, valid_ce = run_logistic_regression()
    print(f"Cross-entropy: {train_ce[-1]:.4f} in training, {valid_ce[-1]:.4f} in validation")
