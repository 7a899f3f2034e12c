"""Synthetic: the classifier through its module, and `plot` for points."""

import random

import logistic_regression as lr
from matplotlib import pyplot


def count_test_errors(XTrain, yTrain, XTest, yTest):
    weights, _ = lr.LR_GradientAscent(XTrain, yTrain)
    labels, _ = lr.LR_PredictLabels(XTest, yTest, weights)
    return sum(1 for guess, truth in zip(labels, yTest, strict=True) if guess != truth[0])


def plot_objective(objVals):
    figure, axes = pyplot.subplots(figsize=(4, 3))
    axes.plot(range(len(objVals)), objVals, "o-")
    axes.set(xlabel="step", ylabel="log-likelihood", title="Training")
    return figure


def plot_learning_curve(XTrain, yTrain, XTest, yTest):
    train, test = {}, {}
    for k in range(10, 510, 10):
        rows = random.sample(range(len(XTrain)), k)
        weights, _ = lr.LR_GradientAscent(XTrain[rows], yTrain[rows])
        train[k] = lr.LR_PredictLabels(XTrain[rows], yTrain[rows], weights)[1]
        test[k] = lr.LR_PredictLabels(XTest, yTest, weights)[1]
    pyplot.plot(list(train), list(train.values()), color="tab:blue", label="training")
    pyplot.plot(list(test), list(test.values()), color="crimson", label="test")
    pyplot.legend()


def plot_decision_boundary(XTest, yTest, wHat):
    j, k = sorted(range(1, len(wHat)), key=lambda i: abs(wHat[i][0]))[-2:]
    for row, label in zip(XTest, yTest, strict=True):
        pyplot.plot(row[j - 1], row[k - 1], "bo" if label[0] else "ro")
    slope, intercept = -wHat[j][0] / wHat[k][0], -wHat[0][0] / wHat[k][0]
    pyplot.axline((0, intercept), slope=slope, color="black")
