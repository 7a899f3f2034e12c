"""Loops, an epsilon in the logarithms, and a third value from logistic_pen."""

import numpy as np


def logistic_predict(weights, data):
    y = np.zeros((len(data), 1))
    for i, row in enumerate(data):
        y[i] = 1 / (1 + np.exp(-np.append(row, 1).dot(weights)))
    return y


def evaluate(targets, y):
    ce, correct = 0, 0
    for t, p in zip(targets, y, strict=True):
        ce = ce - (np.log(p + 1e-7) if t == 1 else np.log(1 - p + 1e-7))
        correct += int((p[0] >= 0.5) == t[0])
    return ce, correct / len(y)


def logistic(weights, data, targets, hyperparameters):
    y = logistic_predict(weights, data)
    df = np.zeros(weights.shape)
    for i, row in enumerate(data):
        df[:, 0] += (y[i] - targets[i]) * np.append(row, 1)
    return evaluate(targets, y)[0], df, y


def logistic_pen(weights, data, targets, hyperparameters):
    alpha = hyperparameters["weight_decay"]
    f, df, y = logistic(weights, data, targets, hyperparameters)
    for j in range(len(weights) - 1):
        f = f + 0.5 * alpha * weights[j, 0] ** 2
        df[j, 0] += alpha * weights[j, 0]
    return f, df, y
