"""Problem 3 (a): softmax regression. Do not use sklearn or scipy.optimize."""

import matplotlib.pyplot as plt
import numpy as np

_ITERATIONS = 7000


def _design(X: np.ndarray) -> np.ndarray:
    """X with a first column of ones, which multiplies the biases."""
    return np.column_stack([np.ones(len(X)), X])


class LogisticRegression:
    """Three-class logistic regression, with learning rate eta and L2 strength lam."""

    def __init__(self, eta: float, lam: float) -> None:
        self.eta = eta
        self.lam = lam

    def fit(self, X: np.ndarray, y: np.ndarray) -> None:
        """Run gradient descent on the negative log-likelihood plus an L2 penalty.

        X is (N, 2), with no column of ones: the model needs its own bias terms. y is (N,) and holds
        0, 1 and 2. Use self.eta and self.lam, and take at least 2,000 steps. You may sum or average
        the gradient, halve the penalty or not, penalise the biases or not, and start from zero or
        from small random weights. Keep the loss as you go, for visualize_loss.
        """
        design, targets = _design(X), np.eye(3)[y]
        self.W = np.zeros((design.shape[1], 3))
        self.losses = []
        for _ in range(_ITERATIONS):
            logits = design @ self.W
            log_probabilities = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
            self.losses.append(-np.vdot(targets, log_probabilities))
            gradient = design.T @ (np.exp(log_probabilities) - targets) / len(X)
            self.W -= self.eta * (gradient + self.lam * self.W)

    def predict(self, X_pred: np.ndarray) -> np.ndarray:
        """The most probable class of each row of the (M, 2) array X_pred, with shape (M,)."""
        return np.argmax(_design(X_pred) @ self.W, axis=1)

    def visualize_loss(self, output_file: str, show_charts: bool = False) -> None:
        """3.2: plot the loss during the last fit, and save the plot as output_file + ".png".

        Label the horizontal axis "Number of Iterations", and the vertical one
        "Negative Log-Likelihood Loss". Show the plot too if show_charts is true.
        """
        figure, axes = plt.subplots()
        axes.plot(self.losses)
        axes.set_xlabel("Number of Iterations")
        axes.set_ylabel("Negative Log-Likelihood Loss")
        axes.set_title(f"eta = {self.eta:g}, lambda = {self.lam:g}")
        figure.savefig(f"{output_file}.png")
        if show_charts:
            plt.show()
