"""Problem 3 (a): softmax regression. Do not use sklearn or scipy.optimize."""

import numpy as np


class LogisticRegression:
    """Three-class logistic regression, with learning rate eta and L2 strength lam."""

    def __init__(self, eta: float, lam: float) -> None:
        self.eta = eta
        self.lam = lam

    def fit(self, X: np.ndarray, y: np.ndarray) -> None:
        """Run gradient descent on the negative log-likelihood plus an L2 penalty.

        X is (N, 2), with no column of ones: the model needs its own bias terms. y is (N,) and holds
        0, 1 and 2. Use self.eta and self.lam, and take enough steps to converge. You may sum or
        average the gradient, halve the penalty or not, penalise the biases or not, and start from
        zero or from small random weights. Use X as it is, or scaled to zero mean and unit variance.
        Keep the loss as you go, for visualize_loss.
        """
        raise NotImplementedError("LogisticRegression.fit (question 3a) is not implemented")

    def predict(self, X_pred: np.ndarray) -> np.ndarray:
        """The most probable class of each row of the (M, 2) array X_pred, with shape (M,)."""
        raise NotImplementedError("LogisticRegression.predict (question 3a) is not implemented")

    def visualize_loss(self, output_file: str, show_charts: bool = False) -> None:
        """3.2: plot the loss during the last fit, and save the plot as output_file + ".png".

        Label the horizontal axis "Number of Iterations", and the vertical one
        "Negative Log-Likelihood Loss". Show the plot too if show_charts is true.
        """
        raise NotImplementedError("LogisticRegression.visualize_loss (question 3.2) is not implemented")
