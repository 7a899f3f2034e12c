"""Typed answers. Write each formula as a small function; it is checked on numbers.

Problem 1 is about the model y = w0 + w1 x1 + w2 x2 + w3 x1^2 + noise, where the noise is normal
with mean 0 and standard deviation sigma. There, w is the 1-D array (w0, w1, w2, w3).
"""

import numpy as np


def _residuals(w: np.ndarray, x1: np.ndarray, x2: np.ndarray, y: np.ndarray) -> np.ndarray:
    return y - (w[0] + w[1] * x1 + w[2] * x2 + w[3] * x1**2)


def density(w: np.ndarray, x1: float, x2: float, y: float, sigma: float) -> float:
    """1 (a): P(y | x1, x2) for one observation."""
    return np.exp(-(_residuals(w, x1, x2, y) ** 2) / (2 * sigma**2)) / (np.sqrt(2 * np.pi) * sigma)


def log_likelihood(
    w: np.ndarray, x1: np.ndarray, x2: np.ndarray, y: np.ndarray, sigma: float
) -> float:
    """1 (b): the conditional log-likelihood of n observations; x1, x2 and y have shape (n,).

    You may drop terms that do not depend on w, and factors of 2 and of the variance.
    """
    return -np.sum(_residuals(w, x1, x2, y) ** 2) / (2 * sigma**2)


def objective(w: np.ndarray, x1: np.ndarray, x2: np.ndarray, y: np.ndarray, sigma: float) -> float:
    """1 (c): a function f(w) to minimise, which is lower wherever the likelihood is higher."""
    return np.sum(_residuals(w, x1, x2, y) ** 2)


def objective_gradient(
    w: np.ndarray, x1: np.ndarray, x2: np.ndarray, y: np.ndarray, sigma: float
) -> np.ndarray:
    """1 (d): the gradient of your own f from 1 (c), with shape (4,)."""
    features = np.array([np.ones_like(x1), x1, x2, x1**2])
    return -2 * features @ _residuals(w, x1, x2, y)


def descent_update(w: np.ndarray, gradient: np.ndarray, eta: float) -> np.ndarray:
    """1 (e): w after one step of gradient descent with step size eta, given f's gradient at w."""
    return w - eta * gradient


def logistic_log_likelihood(X: np.ndarray, y: np.ndarray, w: np.ndarray) -> float:
    """2 (a): the conditional log-likelihood of logistic regression, summed over the examples.

    X is (n, p), y is (n,) and holds 0s and 1s, and w is (p + 1,) with the bias w0 first.
    """
    logits = w[0] + X @ w[1:]
    return np.sum(y * logits - np.log1p(np.exp(logits)))


def _errors(X: np.ndarray, y: np.ndarray, w: np.ndarray) -> np.ndarray:
    return y - 1 / (1 + np.exp(-w[0] - X @ w[1:]))


def partial_w0(X: np.ndarray, y: np.ndarray, w: np.ndarray) -> float:
    """2 (b): the partial derivative of 2 (a) with respect to w0."""
    return np.sum(_errors(X, y, w))


def partial_wj(X: np.ndarray, y: np.ndarray, w: np.ndarray, j: int) -> float:
    """2 (b): the partial derivative with respect to w[j], for j from 1 to p.

    w[j] is the weight of the feature X[:, j - 1].
    """
    return X[:, j - 1] @ _errors(X, y, w)


# 2 (e): how many test examples of HW4Data.mat does your classifier get wrong?
TEST_ERRORS = 10

# 2 (f): how many iterations does your gradient ascent take on HW4Data.mat?
ITERATIONS = 89


def boundary(w: np.ndarray, x: np.ndarray) -> float:
    """2 (h): an expression that is zero on the decision boundary, and changes sign across it.

    w is (p + 1,) with the bias first, and x is one point, with shape (p,).
    """
    return w[0] + w[1:] @ x


# 2 (h): is the boundary a "sigmoid", a "hyperplane", a "paraboloid" or an "ellipsoid"?
BOUNDARY_SHAPE = "hyperplane"
