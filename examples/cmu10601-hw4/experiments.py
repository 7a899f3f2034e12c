"""A synthetic submission, in which one plot lacks its title."""

import matplotlib.pyplot as plt
import numpy as np
from logistic_regression import LR_GradientAscent, LR_PredictLabels


def count_test_errors(XTrain, yTrain, XTest, yTest):
    return LR_PredictLabels(XTest, yTest, LR_GradientAscent(XTrain, yTrain)[0])[1]


def plot_objective(objVals):
    plt.plot(range(1, len(objVals) + 1), objVals)
    plt.xlabel("iteration")
    plt.ylabel("objective")
    plt.show()


def plot_learning_curve(XTrain, yTrain, XTest, yTest):
    ks = np.arange(10, 510, 10)
    train, test = [], []
    for k in ks:
        subset = np.random.choice(len(XTrain), k, replace=False)
        w, _ = LR_GradientAscent(XTrain[subset], yTrain[subset])
        train.append(LR_PredictLabels(XTrain[subset], yTrain[subset], w)[1] / k)
        test.append(LR_PredictLabels(XTest, yTest, w)[1] / len(yTest))
    plt.plot(ks, train, "b", ks, test, "r")
    plt.legend(["train", "test"])
    plt.xlabel("k")
    plt.ylabel("error rate")
    plt.show()
