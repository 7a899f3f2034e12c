"""Unbiased covariances with a tiny ridge, through Cholesky factors."""

import numpy as np


class GaussianGenerativeModel:
    def __init__(self, is_shared_covariance=False):
        self.pooled = is_shared_covariance
        self.classes = {}

    def fit(self, X, y):
        centred = {k: X[y == k] - X[y == k].mean(axis=0) for k in set(y)}
        for k, own in centred.items():
            rows, lost = (np.vstack(list(centred.values())), 3) if self.pooled else (own, 1)
            root = np.linalg.cholesky(rows.T @ rows / (len(rows) - lost) + 1e-6 * np.eye(2))
            self.classes[k] = len(own) / len(X), X[y == k].mean(axis=0), root

    def cost(self, X, k):
        prior, mean, root = self.classes[k]
        whitened = np.linalg.solve(root, (X - mean).T)
        return (whitened**2).sum(axis=0) / 2 + np.log(2 * np.pi * np.diag(root).prod() / prior)

    def predict(self, X_pred):
        return np.argmin([self.cost(X_pred, k) for k in sorted(self.classes)], axis=0)[:, None]

    def negative_log_likelihood(self, X, y):
        return np.array([[sum(self.cost(X[y == k], k).sum() for k in self.classes)]])
