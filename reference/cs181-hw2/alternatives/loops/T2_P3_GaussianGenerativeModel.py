"""Maximum likelihood, with densities in place of their logarithms."""

import math

import numpy as np


class GaussianGenerativeModel:
    def __init__(self, is_shared_covariance=False):
        self.shared = is_shared_covariance

    def fit(self, X, y):
        self.counts, totals = [0, 0, 0], np.zeros((3, 2))
        for star, label in zip(X, y, strict=True):
            self.counts[label] += 1
            totals[label] += star
        self.mu = [totals[k] / self.counts[k] for k in range(3)]
        scatter = np.zeros((3, 2, 2))
        for star, label in zip(X, y, strict=True):
            scatter[label] += np.outer(star - self.mu[label], star - self.mu[label])
        if self.shared:
            self.sigma = [sum(scatter) / len(y)] * 3
        else:
            self.sigma = [scatter[k] / self.counts[k] for k in range(3)]

    def joint(self, star, k):
        (a, b), (_, d) = self.sigma[k].tolist()
        u, v = (star - self.mu[k]).tolist()
        determinant = a * d - b * b
        exponent = -(d * u * u - 2 * b * u * v + a * v * v) / determinant / 2
        density = math.exp(exponent) / (2 * math.pi * math.sqrt(determinant))
        return density * self.counts[k] / sum(self.counts)

    def predict(self, X_pred):
        return np.array([max(range(3), key=lambda k: self.joint(star, k)) for star in X_pred])

    def negative_log_likelihood(self, X, y):
        loss = 0
        for star, label in zip(X, y, strict=True):
            loss -= math.log(self.joint(star, label) + 1e-6)
        return loss
