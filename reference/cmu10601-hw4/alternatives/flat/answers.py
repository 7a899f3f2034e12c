"""Synthetic: full constants, other scalings, and a probability for the boundary."""

import numpy as np
from logistic_regression import LR_GradientAscent, LR_PredictLabels
from scipy.io import loadmat


def design(x1, x2):
    return np.stack([np.ones_like(x1), x1, x2, x1 * x1], axis=-1)


def density(w, x1, x2, y, sigma):
    return (2 * np.pi * sigma**2) ** -0.5 * np.exp(-0.5 * ((y - design(x1, x2) @ w) / sigma) ** 2)


def log_likelihood(w, x1, x2, y, sigma):
    squares = (y - design(x1, x2) @ w) ** 2
    return np.sum(-np.log(sigma * np.sqrt(2 * np.pi)) - squares / (2 * sigma**2))


def objective(w, x1, x2, y, sigma):
    return np.mean((design(x1, x2) @ w - y) ** 2)


def objective_gradient(w, x1, x2, y, sigma):
    return 2 * design(x1, x2).T @ (design(x1, x2) @ w - y) / len(y)


def descent_update(w, gradient, eta):
    return [a - eta * b for a, b in zip(w, gradient, strict=True)]


def sigmoid(X, w):
    return 1 / (1 + np.exp(-np.c_[np.ones(len(X)), X] @ w))


def logistic_log_likelihood(X, y, w):
    return np.log(np.where(y == 1, sigmoid(X, w), 1 - sigmoid(X, w))).sum()


def partial_w0(X, y, w):
    return y.sum() - sigmoid(X, w).sum()


def partial_wj(X, y, w, j):
    return ((y - sigmoid(X, w)) * X[:, j - 1]).sum()


def boundary(w, x):
    return 0.5 - sigmoid(x[None], w)


data = loadmat("HW4Data.mat")
weights, values = LR_GradientAscent(data["XTrain"], data["yTrain"])
TEST_ERRORS = float(LR_PredictLabels(data["XTest"], data["yTest"], weights)[1])
ITERATIONS = len(values)
BOUNDARY_SHAPE = " Hyperplane"
