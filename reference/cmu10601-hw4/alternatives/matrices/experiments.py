"""Synthetic: percentages, with the largest subset first."""

import matplotlib.pyplot as plt
import numpy as np
from logistic_regression import LR_GradientAscent, LR_PredictLabels


def count_test_errors(XTrain, yTrain, XTest, yTest):
    wHat, _ = LR_GradientAscent(XTrain, yTrain)
    return np.abs(LR_PredictLabels(XTest, yTest, wHat)[0] - yTest).sum()


def plot_objective(objVals):
    plt.figure()
    plt.plot(np.reshape(objVals, (-1, 1)))
    plt.gca().set(xlabel="t", ylabel="l(w)", title="Objective")


def plot_learning_curve(XTrain, yTrain, XTest, yTest):
    rows = []
    for k in range(500, 0, -10):
        subset = np.random.permutation(500)[:k]
        X, y = XTrain[subset], yTrain[subset]
        w, _ = LR_GradientAscent(X, y)
        on_subset, on_test = LR_PredictLabels(X, y, w)[1], LR_PredictLabels(XTest, yTest, w)[1]
        rows.append([k, 100 * on_subset.item() / k, 100 * on_test.item() / len(yTest)])
    k, train, test = np.transpose(rows)
    plt.plot(k, train, c="navy", label="Train (%)")
    plt.plot(k, test, c="darkred", label="Test (%)")
    plt.legend()


def plot_decision_boundary(XTest, yTest, wHat):
    k, j = np.argsort(wHat[1:, 0] ** 2)[-2:]
    plt.scatter(XTest[:, j], XTest[:, k], c=np.where(yTest[:, 0] == 1, "b", "r"))
    up = np.linspace(-2, 2, 9)
    plt.plot(-(wHat[0] + wHat[k + 1] * up) / wHat[j + 1], up, "k--")
