"""Breaks tied votes at random."""

import numpy as np


class KNNModel:
    def __init__(self, k):
        self.neighbours = k

    def fit(self, X, y):
        self.table = np.column_stack([X, y])

    def predict(self, X_pred):
        squares = np.square(self.table[None, :, :2] - X_pred[:, None, :]) @ [1 / 9, 1]
        nearest = np.argpartition(squares, self.neighbours - 1)[:, : self.neighbours]
        votes = np.array([(self.table[nearest, 2] == k).sum(axis=1) for k in range(3)])
        return (votes + np.random.rand(*votes.shape) / 2).argmax(axis=0).astype(float)
