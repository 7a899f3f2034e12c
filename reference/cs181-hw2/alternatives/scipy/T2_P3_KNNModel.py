import numpy as np
from scipy.spatial import KDTree


class KNNModel:
    def __init__(self, k):
        self.k = k

    def fit(self, X, y):

        self.tree, self.labels = KDTree(X / [3, 1]), y

    def predict(self, X_pred):
        _, nearest = self.tree.query(X_pred / [3, 1], k=list(range(1, self.k + 1)))
        return [np.bincount(row).argmax() for row in self.labels[nearest]]
