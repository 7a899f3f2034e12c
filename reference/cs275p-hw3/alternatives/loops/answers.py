"""Sums written out, the 2 x 2 inverse by hand, rescaled rules, and percentages."""

import math

import numpy as np
from utils import gamma_scores

TRAIN_ACCURACIES = tuple(np.round(100 * gamma_scores()[0], 1))
TRAIN_LOSSES = np.round(gamma_scores()[1])
TEST_ACCURACIES = tuple(np.round(100 * gamma_scores()[2], 2))
TEST_LOSSES = np.round(gamma_scores()[3])
MORE_ACCURATE = "Logistic Regression"
CLOUDS_ACCURACY = 100
TRIANGLE_ACCURACIES = [100, 100]
LINE_ACCURACIES = [73.33, 100]
AS_ACCURATE_IN_C = 0
AS_ACCURATE_IN_D = 1
SIGMA = np.array([[1.0, 0.5], [0.5, 1.0]])


def partial_wkm(W, phi, T, alpha, k, m):
    total = alpha * W[m][k]
    for row, label in zip(phi, T, strict=True):
        odds = [math.exp(row.dot(column)) for column in W.T]
        total -= (label[k] - odds[k] / sum(odds)) * row[m]
    return total


def bayes_rule(mu1, sigma):
    (a, b), (_, d) = sigma
    w1, w2 = d * mu1[0] - b * mu1[1], a * mu1[1] - b * mu1[0]
    return [-w1 * mu1[0] - w2 * mu1[1], 2 * w1, 2 * w2]


def naive_bayes_rule(mu1, sigma):
    if mu1[1] == 0:
        return (-1, 1, 0)
    return (-sigma[0, 0] - sigma[1, 1], sigma[1, 1], sigma[0, 0])
