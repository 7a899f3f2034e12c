"""The loss straight from the logits, a mask for the bias, and curves that begin at the start."""

import numpy as np
from utils import load_train, load_train_small, load_valid

DEFAULTS = {"learning_rate": 0.2, "weight_regularization": 0.0, "num_iterations": 200}


def logits(weights, data):
    return np.pad(data, ((0, 0), (0, 1)), constant_values=1) @ weights


def logistic_predict(weights, data):
    return (1 + np.tanh(logits(weights, data) / 2)) / 2


def evaluate(targets, y):
    ones = targets == 1
    total = np.log(y[ones]).sum() + np.log(1 - y[~ones]).sum()
    return [-total / y.size, np.mean(np.abs(targets - y) < 0.5)]


def logistic(weights, data, targets, hyperparameters):
    strength = np.full(weights.shape, hyperparameters["weight_regularization"], dtype=float)
    strength[-1] = 0
    z, y = logits(weights, data), logistic_predict(weights, data)
    f = np.mean(np.logaddexp(0, z) - targets * z) + np.sum(strength * weights * weights) / 2
    df = np.r_[data.T @ (y - targets), [sum(y - targets)]] / len(y) + strength * weights
    return f, df, y


def run_logistic_regression(hyperparameters=DEFAULTS, small=False):
    train = load_train_small() if small else load_train()
    path = [np.zeros((train[0].shape[1] + 1, 1))]
    for _ in range(hyperparameters["num_iterations"]):
        df = logistic(path[-1], *train, hyperparameters)[1]
        path.append(path[-1] - df * hyperparameters["learning_rate"])
    curves = [
        [evaluate(targets, logistic_predict(weights, inputs))[0] for weights in path]
        for inputs, targets in (train, load_valid())
    ]
    return path[-1], curves[0], curves[1]
