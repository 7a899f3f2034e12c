"""Typed answers. Write each formula as a small function; it is checked on numbers.

In problem 2, X is (n, m) with one point in each row, and Y is (n, c) with the one-hot labels.
mu is (c, m) with one class's mean in each row, and Sigma is the (m, m) shared covariance.
"""

import numpy as np
from T2_P3 import load_stars
from T2_P3_GaussianGenerativeModel import GaussianGenerativeModel

# 1.4: with triple the data, would the variance be "higher", "lower" or "the same"?
VARIANCE_WITH_MORE_DATA = None


def data_nll(Y: np.ndarray, densities: np.ndarray, pi: np.ndarray) -> float:
    """2.1: the negative log-likelihood -ln p(D; pi), with no term dropped.

    densities is (n, c) and holds p(x_i | y = C_k) in row i and column k. pi is (c,).
    """
    raise NotImplementedError("data_nll (question 2.1) is not implemented")


def prior_estimate(Y: np.ndarray) -> np.ndarray:
    """2.2: the maximum-likelihood estimate of pi, with shape (c,)."""
    raise NotImplementedError("prior_estimate (question 2.2) is not implemented")


def mean_gradient(
    X: np.ndarray, Y: np.ndarray, mu: np.ndarray, Sigma: np.ndarray, k: int
) -> np.ndarray:
    """2.3: the gradient of the negative log-likelihood with respect to mu[k], with shape (m,)."""
    raise NotImplementedError("mean_gradient (question 2.3) is not implemented")


def mean_estimate(X: np.ndarray, Y: np.ndarray, k: int) -> np.ndarray:
    """2.4: the maximum-likelihood estimate of mu[k], with shape (m,). k counts from 0."""
    raise NotImplementedError("mean_estimate (question 2.4) is not implemented")


def covariance_gradient(
    X: np.ndarray, Y: np.ndarray, mu: np.ndarray, Sigma: np.ndarray
) -> np.ndarray:
    """2.5: the gradient of the negative log-likelihood with respect to Sigma, with shape (m, m)."""
    raise NotImplementedError("covariance_gradient (question 2.5) is not implemented")


def covariance_estimate(X: np.ndarray, Y: np.ndarray, mu: np.ndarray) -> np.ndarray:
    """2.6: the maximum-likelihood estimate of Sigma, given the estimates mu, with shape (m, m)."""
    raise NotImplementedError("covariance_estimate (question 2.6) is not implemented")


# 3.3: your two Gaussian models' negative log-likelihoods on hr.csv, to one decimal place or more.
SHARED_LOSS = None
SEPARATE_LOSS = None

# 3.4: the class that each of your classifiers gives the star at (6, 2), as a dict from "softmax",
# "shared", "separate", "knn1", "knn3" and "knn5" to "Dwarf", "Giant" or "Supergiant".
STAR_CLASSES = None
