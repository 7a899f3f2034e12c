"""Flat vectors throughout, and clipped probabilities."""

import numpy as np


def logistic_predict(weights, data):
    weights = np.ravel(weights)
    return (1 + np.tanh((data.dot(weights[:-1]) + weights[-1]) / 2)) / 2


def evaluate(targets, y):
    t, p = np.ravel(targets), np.clip(np.ravel(y), 1e-12, 1 - 1e-12)
    return -np.log(np.where(t == 1, p, 1 - p)).sum(), np.mean(np.abs(t - p) < 0.5)


def loss_and_gradient(weights, data, targets, alpha):
    w, y = np.ravel(weights)[:-1], logistic_predict(weights, data)
    error = y - np.ravel(targets)
    f = evaluate(targets, y)[0] + alpha * w.dot(w) / 2
    return f, np.append(error.dot(data) + alpha * w, error.sum()), y


def logistic(weights, data, targets, hyperparameters):
    return loss_and_gradient(weights, data, targets, 0)


def logistic_pen(weights, data, targets, hyperparameters):
    return loss_and_gradient(weights, data, targets, hyperparameters["weight_decay"])[:2]
