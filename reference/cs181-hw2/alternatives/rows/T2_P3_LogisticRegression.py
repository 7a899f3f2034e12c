"""Standardises its inputs, and plots several configurations at once."""

import matplotlib.pyplot as plt
import numpy as np


class LogisticRegression:
    def __init__(self, eta, lam):
        self.rate, self.strength = eta, lam

    def columns(self, X):
        return np.vstack([((X - self.centre) / self.scale).T, np.ones(len(X))])

    def fit(self, X, y):
        self.data = X, y
        self.centre, self.scale = X.mean(axis=0), X.std(axis=0)
        inputs, hot = self.columns(X), y == np.arange(3)[:, None]
        self.theta = np.random.randn(3, 3)
        self.trace = np.zeros(2000)
        for step in range(2000):
            p = np.exp(self.theta @ inputs)
            p /= p.sum(axis=0)
            self.trace[step] = self.strength / 2 * (self.theta**2).sum() - np.log(p[hot]).sum()
            self.theta += self.rate * ((hot - p) @ inputs.T - self.strength * self.theta)

    def predict(self, X_pred):
        return [float(np.argmax(scores)) for scores in (self.theta @ self.columns(X_pred)).T]

    def visualize_loss(self, output_file, show_charts=False):
        figure, axes = plt.subplots()
        for eta in (0.01, 0.001):
            model = LogisticRegression(eta, self.strength)
            model.fit(*self.data)
            axes.plot(model.trace, label=f"eta = {eta}")
        axes.set(xlabel="Number of iterations", ylabel="Loss")
        axes.legend()
        return figure
