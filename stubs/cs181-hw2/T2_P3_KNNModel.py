"""Problem 3 (d): k nearest neighbours. Do not use sklearn or scipy.optimize."""

import numpy as np


class KNNModel:
    """Lets the k nearest training stars vote, under the handout's distance."""

    def __init__(self, k: int) -> None:
        self.K = k

    def fit(self, X: np.ndarray, y: np.ndarray) -> None:
        """Keep the training stars.

        X is (N, 2): magnitude, then temperature. y is (N,) and holds 0, 1 and 2, in any order.
        """
        raise NotImplementedError("KNNModel.fit (question 3d) is not implemented")

    def predict(self, X_pred: np.ndarray) -> np.ndarray:
        """The commonest class among the neighbours of each row of X_pred, with shape (M,).

        X_pred is (M, 2). A training star counts as its own neighbour. Any tied class may win.
        """
        raise NotImplementedError("KNNModel.predict (question 3d) is not implemented")
