"""Synthetic: the pyplot style, error rates, saved figures and a contour for the boundary."""

import matplotlib.pyplot as plt
import numpy as np
from logistic_regression import LR_GradientAscent, LR_PredictLabels


def count_test_errors(XTrain, yTrain, XTest, yTest):
    return LR_PredictLabels(XTest, yTest, LR_GradientAscent(XTrain, yTrain)[0])[1]


def plot_objective(objVals):
    plt.scatter(np.arange(len(objVals)) + 1, objVals)
    plt.xlabel("iteration")
    plt.ylabel("objective")
    plt.suptitle("Convergence")
    plt.savefig("figures/objective.png")
    plt.close()


def plot_learning_curve(XTrain, yTrain, XTest, yTest):
    rng = np.random.default_rng()
    sizes = np.arange(1, 51) * 10
    errors = np.zeros((len(sizes), 2))
    for i, k in enumerate(sizes):
        rows = rng.choice(len(XTrain), size=k, replace=False)
        w = LR_GradientAscent(XTrain[rows], yTrain[rows].ravel())[0]
        errors[i, 0] = LR_PredictLabels(XTrain[rows], yTrain[rows], w)[1] / k
        errors[i, 1] = LR_PredictLabels(XTest, yTest, w)[1] / len(XTest)
    plt.plot(sizes, errors[:, 1], "r.-", sizes, errors[:, 0], "b.-")
    plt.legend(["test", "train"])
    plt.show()


def plot_decision_boundary(XTest, yTest, wHat):
    w = wHat.ravel()
    j, k = np.argsort(-np.abs(w[1:]))[:2]
    plt.scatter(XTest[:, j], XTest[:, k], c=yTest.ravel(), cmap="bwr_r")
    a, b = np.meshgrid(np.linspace(-3, 3, 50), np.linspace(-3, 3, 50))
    plt.contour(a, b, 1 / (1 + np.exp(-w[0] - w[j + 1] * a - w[k + 1] * b)), [0.5], colors="k")
    return plt.gcf()
