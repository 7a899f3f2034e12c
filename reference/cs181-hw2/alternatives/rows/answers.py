"""Sums written out, the gradient for a symmetric matrix, and classes by number."""

import numpy as np
from T2_P3 import compare_classifiers, load_stars
from T2_P3_GaussianGenerativeModel import GaussianGenerativeModel

VARIANCE_WITH_MORE_DATA = "Lower"


def data_nll(Y, densities, pi):
    return -sum(np.log(densities[i, k] * pi[k]) for i, k in enumerate(Y.argmax(axis=1)))


def prior_estimate(Y):
    return [sum(Y[:, k]) / len(Y) for k in range(Y.shape[1])]


def mean_gradient(X, Y, mu, Sigma, k):
    total = sum(Y[i, k] * (X[i] - mu[k]) for i in range(len(X)))
    return -np.linalg.inv(Sigma) @ total[:, None]


def mean_estimate(X, Y, k):
    return X[Y[:, k] == 1].mean(axis=0)


def scatter(X, Y, mu):
    return sum(np.outer(X[i] - mu[k], X[i] - mu[k]) for i, k in enumerate(Y.argmax(axis=1)))


def covariance_gradient(X, Y, mu, Sigma):
    inverse = np.linalg.inv(Sigma).T
    free = len(X) / 2 * inverse - inverse @ scatter(X, Y, mu) @ inverse / 2
    return free + free.T - np.diag(np.diag(free))


def covariance_estimate(X, Y, mu):
    return scatter(X, Y, mu) / Y.sum()


X, y = load_stars()
shared, separate = GaussianGenerativeModel(True), GaussianGenerativeModel(False)
shared.fit(X, y)
separate.fit(X, y)
SHARED_LOSS = np.round(shared.negative_log_likelihood(X, y), 1)
SEPARATE_LOSS = np.round(separate.negative_log_likelihood(X, y), 1)
STAR_CLASSES = compare_classifiers(X, y)
