"""Painted regions, `plot` for the points, and `axline` for a rule."""

import classifiers
import matplotlib.pyplot as plt
import numpy as np


def paint(w, phi, labels):
    x1, x2 = np.meshgrid(np.arange(-1.2, 1.2, 0.02), np.arange(-1.2, 1.2, 0.02))
    classes = (np.c_[np.ones(x1.size), x1.ravel(), x2.ravel()] @ w).argmax(1)
    plt.figure()
    plt.pcolormesh(x1, x2, classes.reshape(x1.shape), cmap="Pastel1")
    for column in labels.T:
        plt.plot(phi[column == 1, 1], phi[column == 1, 2], "o")
    plt.show()


def plot_least_squares(*data):
    paint(classifiers.toy_linear_regression_model(*data)[2], data[0], data[2])


def plot_logistic_regression(*data):
    paint(classifiers.toy_logistic_regression_model(*data, {"maxiter": 500})[2], data[0], data[2])


def plot_rule(rule):
    bias, a, b = rule
    nearest = -bias * np.array([a, b]) / (a * a + b * b)
    plt.scatter([0], [0])
    plt.axline(nearest, nearest + np.array([-b, a]))
    plt.xlim(-2, 4)
    plt.ylim(-2, 4)
    plt.savefig("rule.png")
