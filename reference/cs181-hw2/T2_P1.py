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
    return np.vander(x, 3, increasing=True)


def basis3(x: np.ndarray) -> np.ndarray:
    """The features [1, x, x^2, ..., x^6]: x is (N,) and the result is (N, 7)."""
    return np.vander(x, 7, increasing=True)


def features(x: np.ndarray, degree: int) -> np.ndarray:
    """x in the basis of degree 1, 2 or 6."""
    return {1: basis1, 2: basis2, 6: basis3}[degree](x)


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -logits))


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
        self.W = np.random.randn(x.shape[1], 1)
        for _ in range(steps):
            self.W -= self.eta * x.T @ (_sigmoid(x @ self.W) - y) / len(x)

    def predict(self, x: np.ndarray, threshold: float = 0.5) -> np.ndarray:
        """(N, 1) labels for the (N, d) features x: 1 where P(y = 1) is above the threshold, else 0.

        Use the weights that self.W holds now.
        """
        return (_sigmoid(x @ self.W) > threshold).astype(int)


def plot_best_runs(x: np.ndarray, y: np.ndarray, degree: int, weights: list[np.ndarray]) -> None:
    """1.2: on a new plot, mark the data and draw the prediction functions of the best 10 runs.

    x is (N,) and y is (N, 1). `weights` holds each run's self.W, for the basis of this degree.
    The best runs have the lowest logistic loss on x and y. Draw each one's predicted label, 0 or 1,
    at 100 or more evenly spaced points that span x.
    """

    def loss(W: np.ndarray) -> float:
        logits = features(x, degree) @ W
        return np.sum(np.logaddexp(0, logits) - y * logits)

    _, axes = plt.subplots()
    axes.scatter(x, y, color="black", zorder=3)
    grid = np.linspace(x.min(), x.max(), 400)
    model = LinearClassifier(eta=0)
    for W in sorted(weights, key=loss)[:10]:
        model.W = W
        axes.plot(grid, model.predict(features(grid, degree)), alpha=0.5)
    axes.set(xlabel="x", ylabel="y", title=f"The best 10 runs of degree {degree}")


def compare_bases(x: np.ndarray, y: np.ndarray, steps: int = 10_000) -> None:
    """1.1 and 1.2: for each basis, fit 25 classifiers and hand their weights to plot_best_runs.

    x is (N,) and y is (N, 1). Use eta = 0.001, and pass `steps` on to each fit.
    """
    for degree in (1, 2, 6):
        models = [LinearClassifier(eta=0.001) for _ in range(25)]
        for model in models:
            model.fit(features(x, degree), y, steps)
        plot_best_runs(x, y, degree, [model.W for model in models])


if __name__ == "__main__":
    x = np.array([-8.0, -3, -2, -1, 0, 1, 2, 3, 4, 5])
    y = np.array([1.0, 0, 1, 0, 0, 0, 1, 1, 1, 1]).reshape(-1, 1)
    compare_bases(x, y)
    plt.show()
