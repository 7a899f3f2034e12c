"""Flat vectors, shuffled rows, and `logistic` called on the validation set too."""

import numpy as np
from utils import load_train, load_train_small, load_valid, sigmoid


def logistic_predict(weights, data):
    *w, b = np.ravel(weights)
    return sigmoid(np.einsum("nd,d->n", data, w) + b)


def evaluate(targets, y):
    t, p = np.ravel(targets), np.clip(np.ravel(y), 1e-12, 1 - 1e-12)
    ce = np.where(t == 1, -np.log(p), -np.log1p(-p)).mean()
    return ce, 1 - np.abs((p >= 0.5) - t).mean()


def logistic(weights, data, targets, hyperparameters):
    lam = hyperparameters.get("weight_regularization", 0)
    w, y = np.ravel(weights)[:-1], logistic_predict(weights, data)
    error = y - np.ravel(targets)
    df = np.append((error[:, None] * data).mean(axis=0) + lam * w, error.mean())
    return evaluate(targets, y)[0] + lam * w.dot(w) / 2, df, y


def run_logistic_regression(hyperparameters=None, small=False):
    settings = {"learning_rate": 0.2, "weight_regularization": 0.0, "num_iterations": 200}
    settings.update(hyperparameters or {})
    inputs, targets = (load_train_small if small else load_train)()
    order = np.random.permutation(len(inputs))
    inputs, targets = inputs[order], targets[order]
    valid = load_valid()
    weights = np.zeros(inputs.shape[1] + 1)
    curves = []
    while len(curves) < settings["num_iterations"]:
        _, df, y = logistic(weights, inputs, targets, settings)
        valid_ce = logistic(weights, *valid, {"weight_regularization": 0})[0]
        curves.append([evaluate(targets, y)[0], valid_ce])
        weights = weights - settings["learning_rate"] * df
    return weights, *np.transpose(curves)
