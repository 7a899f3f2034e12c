"""Question 3.1: k-nearest neighbours."""

import numpy as np
from l2_distance import l2_distance


def run_knn(
    k: int, train_data: np.ndarray, train_labels: np.ndarray, valid_data: np.ndarray
) -> np.ndarray:
    """Label each row of valid_data by the majority of its k nearest training examples.

    train_data is (N, D), train_labels is (N, 1) and holds 0s and 1s, and valid_data is (M, D).
    Distances are Euclidean, and you may break ties as you like. Return (M, 1) labels.
    """
    raise NotImplementedError("run_knn (question 3.1) is not implemented")
