from collections import Counter

import numpy as np


class KNNModel:
    def __init__(self, k):
        self.K = k

    def fit(self, X, y):
        self.stars = list(zip(X.tolist(), y.tolist(), strict=True))

    def predict(self, X_pred):
        preds = []
        for mag, temp in X_pred.tolist():
            ranked = sorted((((mag - m) / 3) ** 2 + (temp - t) ** 2, c) for (m, t), c in self.stars)
            preds.append(Counter(c for _, c in ranked[: self.K]).most_common(1)[0][0])
        return np.array(preds)
