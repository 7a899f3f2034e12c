"""`logistic` hands over to `logistic_pen`, whose loss keeps the prior's constant."""

import numpy as np
from utils import sigmoid


def with_ones(data):
    return np.hstack((data, np.ones((data.shape[0], 1))))


def logistic_predict(weights, data):
    return sigmoid(np.dot(with_ones(data), weights))


def evaluate(targets, y):
    ce = -np.dot(targets.T, np.log(y)) - np.dot(1 - targets.T, np.log(1 - y))
    return ce[0, 0], (np.round(y) == targets).sum() / targets.size


def logistic(weights, data, targets, hyperparameters):
    y = logistic_predict(weights, data)
    if hyperparameters["weight_regularization"] is True:
        f, df = logistic_pen(weights, data, targets, hyperparameters)
    else:
        f, df = evaluate(targets, y)[0], np.dot(with_ones(data).T, y - targets)
    return f, df, y


def logistic_pen(weights, data, targets, hyperparameters):
    alpha, w = hyperparameters["weight_decay"], weights[:-1]
    z = np.dot(with_ones(data), weights)
    constant = len(w) / 2 * np.log(2 * np.pi / alpha)
    f = np.sum((1 - targets) * z + np.log1p(np.exp(-z))) + alpha / 2 * np.vdot(w, w) + constant
    df = np.dot(with_ones(data).T, 1 - targets - sigmoid(-z))
    df[:-1] += alpha * w
    return f, df
