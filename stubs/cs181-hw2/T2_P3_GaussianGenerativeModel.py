"""Problem 3 (b) and (c): Gaussian generative classifiers. Do not use sklearn or scipy.optimize."""

import numpy as np


class GaussianGenerativeModel:
    """Three Gaussian classes, with one covariance matrix for all of them or with one each."""

    def __init__(self, is_shared_covariance: bool = False) -> None:
        self.is_shared_covariance = is_shared_covariance

    def fit(self, X: np.ndarray, y: np.ndarray) -> None:
        """Estimate the priors, means and covariances by maximum likelihood.

        X is (N, 2), and y is (N,) and holds 0, 1 and 2, in any order and in any numbers.
        Unbiased estimates of the covariances are accepted too.
        """
        raise NotImplementedError("GaussianGenerativeModel.fit (question 3b) is not implemented")

    def predict(self, X_pred: np.ndarray) -> np.ndarray:
        """The most probable class of each row of the (M, 2) array X_pred, with shape (M,)."""
        raise NotImplementedError("GaussianGenerativeModel.predict (question 3b) is not implemented")

    def negative_log_likelihood(self, X: np.ndarray, y: np.ndarray) -> float:
        """3.3: -ln p(X, y) under the fitted model: the joint likelihood of the points and labels.

        X and y are as in fit. Sum over the points, and keep every constant.
        """
        raise NotImplementedError("GaussianGenerativeModel.negative_log_likelihood (question 3.3) is not implemented")
