import math
import random

import matplotlib.pyplot as plt
import numpy as np


def basis1(x):
    return np.array([[1, value] for value in x])


def basis2(x):
    return np.array([[1, value, value * value] for value in x])


def basis3(x):
    return np.array([[value**power for power in range(7)] for value in x])


BASES = {1: basis1, 2: basis2, 6: basis3}


def probability(w, row):
    logit = 0.0
    for weight, feature in zip(w, row, strict=True):
        logit += weight * feature
    return (1 + math.tanh(logit / 2)) / 2


class LinearClassifier:
    def __init__(self, eta):
        self.eta = eta

    def fit(self, x, y, steps=10000):
        w = [random.uniform(-5, 5) for _ in x[0]]
        examples = list(zip(x.tolist(), y[:, 0].tolist(), strict=True))
        for _ in range(steps):
            new = list(w)
            for row, label in examples:
                error = probability(w, row) - label
                for j in range(len(w)):
                    new[j] -= self.eta * error * row[j] / len(examples)
            w = new
        self.W = np.array([w]).T

    def predict(self, x, threshold=0.5):
        return [probability(self.W[:, 0], row) > threshold for row in x]


def plot_best_runs(x, y, degree, weights):
    losses = []
    for W in weights:
        loss = 0
        for row, label in zip(BASES[degree](x), y[:, 0], strict=True):
            p = probability(W[:, 0], row)
            loss -= label * math.log(p + 0.000001) + (1 - label) * math.log(1 - p + 0.000001)
        losses.append(loss)
    plt.figure()
    plt.plot(x, y, "ro")
    grid = np.linspace(-10, 7, 135)
    for index in np.argsort(losses)[:10]:
        w = weights[index][:, 0]
        plt.plot(grid, [probability(w, row) > 0.5 for row in BASES[degree](grid)])
    plt.savefig(f"degree{degree}.png")
    plt.close()


def compare_bases(x, y, steps=10000):
    for degree, basis in BASES.items():
        model = LinearClassifier(0.001)
        weights = []
        for _ in range(25):
            model.fit(basis(x), y, steps=steps)
            weights.append(model.W)
        plot_best_runs(x, y, degree, weights)
