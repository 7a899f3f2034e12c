"""A summed gradient, 2 lambda, a random start, and one example at a time."""

import math
import random

import matplotlib.pyplot as plt
import numpy as np


class LogisticRegression:
    def __init__(self, eta, lam):
        self.eta = eta
        self.lam = lam
        self.runs = 2000

    def __softmax(self, star):
        scores = [w[0] * star[0] + w[1] * star[1] + w[2] for w in self.weights]
        powers = [math.exp(score - max(scores)) for score in scores]
        return [power / sum(powers) for power in powers]

    def fit(self, X, y):
        self.weights = [[random.random() for _ in range(3)] for _ in range(3)]
        self.history = []
        stars = X.tolist()
        for _ in range(self.runs):
            gradient = [[2 * self.lam * value for value in w] for w in self.weights]
            loss = 0
            for star, label in zip(stars, y.tolist(), strict=True):
                p = self.__softmax(star)
                loss -= math.log(p[label] + 1e-9)
                for k in range(3):
                    for j, feature in enumerate([*star, 1]):
                        gradient[k][j] += (p[k] - (label == k)) * feature
            for k in range(3):
                for j in range(3):
                    self.weights[k][j] -= self.eta * gradient[k][j]
            self.history.append(loss)

    def predict(self, X_pred):
        return np.array([np.argmax(self.__softmax(star)) for star in X_pred])

    def visualize_loss(self, output_file, show_charts=False):
        plt.figure()
        plt.plot(range(1, self.runs + 1), self.history)
        plt.xlabel("Number of Iterations")
        plt.ylabel("Negative Log-Likelihood Loss")
        plt.savefig(output_file + ".png")
        if show_charts:
            plt.show()
