"""A synthetic submission, which leaves problem 2's questions to its write-up."""

import numpy as np


def mean(w, x1, x2):
    return w[0] + w[1] * x1 + w[2] * x2 + w[3] * x1**2


def density(w, x1, x2, y, sigma):
    return np.exp(-0.5 * ((y - mean(w, x1, x2)) / sigma) ** 2) / np.sqrt(2 * np.pi * sigma**2)


def log_likelihood(w, x1, x2, y, sigma):
    return -sum((y - mean(w, x1, x2)) ** 2)


def objective(w, x1, x2, y, sigma):
    return sum((y - mean(w, x1, x2)) ** 2)


def objective_gradient(w, x1, x2, y, sigma):
    r = y - mean(w, x1, x2)
    return [-2 * sum(r), -2 * sum(r * x1), -2 * sum(r * x2), -2 * sum(r * x1**2)]


def descent_update(w, gradient, eta):
    return w - eta * gradient
