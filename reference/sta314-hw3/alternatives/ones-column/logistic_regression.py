"""A column of ones for the bias, an epsilon in the logarithms, and a random start."""

import numpy as np
import utils


def with_ones(data):
    return np.concatenate((data, np.ones((data.shape[0], 1))), axis=1)


def logistic_predict(weights, data):
    return 1 / (1 + np.exp(-np.dot(with_ones(data), weights)))


def evaluate(targets, y, eps=1e-8):
    n = targets.shape[0]
    ce = -(targets.T @ np.log(y + eps) + (1 - targets).T @ np.log(1 - y + eps)) / n
    return ce, np.count_nonzero(np.round(y) == targets) / n


def logistic(weights, data, targets, hyperparameters):
    lam = hyperparameters["weight_regularization"]
    y = logistic_predict(weights, data)
    ce, _ = evaluate(targets, y)
    df = with_ones(data).T.dot(y - targets) / data.shape[0]
    df[:-1] += lam * weights[:-1]
    return ce + 0.5 * lam * np.linalg.norm(weights[:-1]) ** 2, df, y


def run_logistic_regression(hyperparameters=None, small=False):
    if hyperparameters is None:
        hyperparameters = {"learning_rate": 0.2, "weight_regularization": 0, "num_iterations": 200}
    x, t = utils.load_train_small() if small else utils.load_train()
    valid_x, valid_t = utils.load_valid()
    weights = 0.05 * np.random.randn(x.shape[1] + 1, 1)
    train_ce, valid_ce = [], []
    for _ in range(hyperparameters["num_iterations"]):
        weights -= hyperparameters["learning_rate"] * logistic(weights, x, t, hyperparameters)[1]
        train_ce.append(evaluate(t, logistic_predict(weights, x))[0].item())
        valid_ce.append(evaluate(valid_t, logistic_predict(weights, valid_x))[0].item())
    return weights, train_ce, valid_ce
