import numpy as np
from matplotlib import pyplot
from scipy.special import expit as sigmoid

generator = np.random.default_rng(181)


def basis1(x):
    return np.stack([np.ones(len(x)), x], axis=1)


def basis2(x):
    return np.stack([np.ones(len(x)), x, x**2], axis=1)


def basis3(x):
    return np.polynomial.polynomial.polyvander(x, 6)


def features(x, degree):
    return basis1(x) if degree == 1 else basis2(x) if degree == 2 else basis3(x)


class LinearClassifier:
    def __init__(self, eta):
        self.eta = eta

    def __gradient(self, x, y):
        return np.dot(x.T, sigmoid(np.dot(x, self.W)) - y) / y.size

    def fit(self, x, y, steps=10000):
        self.W = generator.random((x.shape[1], 1))
        for _ in range(1, steps):
            self.W = self.W - self.eta * self.__gradient(x, y)

    def predict(self, x, threshold=0.5):
        return sigmoid(np.dot(x, self.W)) >= threshold


def plot_best_runs(x, y, degree, weights):
    stacked = np.hstack(weights)
    p = np.clip(sigmoid(features(x, degree) @ stacked), 1e-6, 1 - 1e-6)
    losses = -np.log(np.where(y == 1, p, 1 - p)).mean(axis=0)
    grid = np.linspace(min(x), max(x), 100)
    labels = features(grid, degree) @ stacked[:, losses.argsort()[:10]] > 0
    pyplot.scatter(x, y, c=y)
    pyplot.plot(grid, labels + 0.01 * np.arange(10))
    pyplot.axhline(0.5, linestyle=":")
    pyplot.show()


def compare_bases(x, y, steps=10000):
    def run(degree):
        model = LinearClassifier(eta=1e-3)
        model.fit(x=features(x, degree), y=y, steps=steps)
        return model.W

    for degree in (6, 2, 1):
        plot_best_runs(x, y, weights=[run(degree) for _ in range(25)], degree=degree)
