"""np.cov's unbiased covariances, pooled by the size of each class."""

import numpy as np
from scipy.stats import multivariate_normal as mvn


class GaussianGenerativeModel:
    def __init__(self, is_shared_covariance=False):
        self.is_shared_covariance = is_shared_covariance

    def fit(self, X, y):
        self.pi = np.bincount(y) / len(y)
        covariances = [np.cov(X[y == k], rowvar=False) for k in np.unique(y)]
        if self.is_shared_covariance:
            covariances = [np.average(covariances, axis=0, weights=self.pi)] * 3
        self.normals = [mvn(X[y == k].mean(0), cov) for k, cov in enumerate(covariances)]

    def predict(self, X_pred):
        densities = np.column_stack([normal.pdf(X_pred) for normal in self.normals])
        return (densities * self.pi).argmax(1)

    def negative_log_likelihood(self, X, y):
        points = sum(normal.logpdf(X[y == k]).sum() for k, normal in enumerate(self.normals))
        return -points - np.bincount(y) @ np.log(np.bincount(y) / len(y))
