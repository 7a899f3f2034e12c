"""Keeps its weights flat, and trains as soon as it is imported."""

import matplotlib.pyplot as plt
import numpy as np


def basis1(x):
    return np.c_[np.ones_like(x), x]


def basis2(x):
    return np.c_[basis1(x), np.square(x)]


def basis3(x):
    return x[:, np.newaxis] ** np.arange(7)


def features(x, degree):
    return {1: basis1, 2: basis2, 6: basis3}[degree](x)


class LinearClassifier:
    def __init__(self, eta):
        self.rate = eta

    def fit(self, x, y, steps=10000):
        self.W = np.random.rand(len(x[0]))
        signs = 2 * y.flatten() - 1
        for _ in range(steps):
            self.W += self.rate / len(x) * (signs / (1 + np.exp(signs * (x @ self.W)))) @ x

    def predict(self, x, threshold=0.5):
        return np.where(np.log(threshold / (1 - threshold)) < self.W @ x.T, 1.0, 0.0)


def plot_best_runs(x, y, degree, weights):
    signs = 2 * y.flatten() - 1
    flat = [W.flatten() for W in weights]
    flat.sort(key=lambda w: np.log1p(np.exp(-signs * (features(x, degree) @ w))).sum())
    figure, axes = plt.subplots()
    for label in (0, 1):
        axes.plot(x[y.flatten() == label], y[y == label], "x")
    grid = np.arange(-8, 5.1, 0.05)
    for w in flat[:10]:
        axes.scatter(grid, features(grid, degree) @ w > 0, s=2)
    return figure


def compare_bases(x, y, steps=10000):
    weights = {1: [], 2: [], 6: []}
    for _ in range(25):
        for degree in weights:
            model = LinearClassifier(0.001)
            model.fit(features(x, degree), y, steps)
            weights[degree].append(model.W)
    return [plot_best_runs(x, y, degree, np.array(weights[degree])) for degree in weights]


x = np.array([-8, -3, -2, -1, 0, 1, 2, 3, 4, 5])
y = np.array([[1, 0, 1, 0, 0, 0, 1, 1, 1, 1]]).T
compare_bases(x, y)
plt.show()
