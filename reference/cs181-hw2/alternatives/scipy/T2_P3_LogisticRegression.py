"""Averages the gradient and the penalty together, spares the bias, and may stop early."""

import numpy as np
from matplotlib import pyplot
from scipy.special import softmax

generator = np.random.default_rng()


class LogisticRegression:
    def __init__(self, eta, lam):
        self.eta = eta
        self.lam = lam

    def fit(self, X, y):
        self.coef, self.intercept = generator.normal(size=(3, 2)), generator.normal(size=3)
        self.log = {}
        for step in range(3000):
            errors = softmax(X @ self.coef.T + self.intercept, axis=1)
            if step % 10 == 0:
                self.log[step] = -np.log(errors[range(len(y)), y]).mean()
            errors[range(len(y)), y] -= 1
            change = self.eta * (errors.T @ X + self.lam * self.coef) / len(X)
            self.coef -= change
            self.intercept -= self.eta * errors.mean(axis=0)
            if np.abs(change).max() < 1e-7:
                break

    def predict(self, X_pred):
        return softmax(X_pred @ self.coef.T + self.intercept, axis=1).argmax(axis=1)

    def visualize_loss(self, output_file, show_charts=False):
        pyplot.semilogy(list(self.log), list(self.log.values()), ".")
        pyplot.xlabel("iteration")
        pyplot.ylabel("NLL")
        pyplot.savefig(output_file)
        pyplot.clf()
