"""Problem 1: bias and variance. Do not use sklearn or scipy.optimize.

A plotting function may show, save or return its figures. Run this file to see all three.
"""

import matplotlib.pyplot as plt
import numpy as np


def basis1(x: np.ndarray) -> np.ndarray:
    """The features [1, x]: x is (N,) and the result is (N, 2)."""
    return np.column_stack([np.ones(len(x)), x])


def basis2(x: np.ndarray) -> np.ndarray:
    """The features [1, x, x^2]: x is (N,) and the result is (N, 3)."""
    raise NotImplementedError("basis2 (question 1.1) is not implemented")


def basis3(x: np.ndarray) -> np.ndarray:
    """The features [1, x, x^2, ..., x^6]: x is (N,) and the result is (N, 7)."""
    raise NotImplementedError("basis3 (question 1.1) is not implemented")


def features(x: np.ndarray, degree: int) -> np.ndarray:
    """x in the basis of degree 1, 2 or 6."""
    return {1: basis1, 2: basis2, 6: basis3}[degree](x)


class LinearClassifier:
    """Logistic regression on features that a basis has made. Its weights are self.W, (d, 1)."""

    def __init__(self, eta: float) -> None:
        self.eta = eta

    def fit(self, x: np.ndarray, y: np.ndarray, steps: int = 10_000) -> None:
        """Set self.W by gradient descent on the logistic loss, with step size self.eta.

        x is (N, d), already in its basis: use it as it is. y is (N, 1) and holds 0s and 1s.
        Start from small random weights, new ones at each call, and average the gradient over
        the N points in each of the steps.
        """
        raise NotImplementedError("LinearClassifier.fit (question 1.1) is not implemented")

    def predict(self, x: np.ndarray, threshold: float = 0.5) -> np.ndarray:
        """(N, 1) labels for the (N, d) features x: 1 where P(y = 1) is above the threshold, else 0.

        Use the weights that self.W holds now.
        """
        raise NotImplementedError("LinearClassifier.predict (question 1.1) is not implemented")


def plot_best_runs(x: np.ndarray, y: np.ndarray, degree: int, weights: list[np.ndarray]) -> None:
    """1.2: on a new plot, mark the data and draw the prediction functions of the best 10 runs.

    x is (N,) and y is (N, 1). `weights` holds each run's self.W, for the basis of this degree.
    The best runs have the lowest logistic loss on x and y. Draw each one's predicted label, 0 or 1,
    at 100 or more evenly spaced points that span x.
    """
    raise NotImplementedError("plot_best_runs (question 1.2) is not implemented")


def compare_bases(x: np.ndarray, y: np.ndarray, steps: int = 10_000) -> None:
    """1.1 and 1.2: for each basis, fit 25 classifiers and hand their weights to plot_best_runs.

    x is (N,) and y is (N, 1). Use eta = 0.001, and pass `steps` on to each fit.
    """
    raise NotImplementedError("compare_bases (question 1.2) is not implemented")


if __name__ == "__main__":
    x = np.array([-8.0, -3, -2, -1, 0, 1, 2, 3, 4, 5])
    y = np.array([1.0, 0, 1, 0, 0, 0, 1, 1, 1, 1]).reshape(-1, 1)
    compare_bases(x, y)
    plt.show()
