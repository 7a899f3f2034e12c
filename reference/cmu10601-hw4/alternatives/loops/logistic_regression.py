"""Synthetic: Python loops and lists, the other spelling, and no first objective value."""

import math


def probability(row, w):
    z = w[0][0] + sum(x * weight[0] for x, weight in zip(row, w[1:], strict=True))
    return 1 / (1 + math.exp(-z))


def LR_CalcObj(XTrain, yTrain, wHat):
    total = 0.0
    for row, label in zip(XTrain, yTrain, strict=True):
        p = probability(row, wHat)
        total += math.log(p if label[0] == 1 else 1 - p)
    return total


def LR_CalcGrad(XTrain, yTrain, wHat):
    grad = [[0.0] for _ in wHat]
    for row, label in zip(XTrain, yTrain, strict=True):
        error = label[0] - probability(row, wHat)
        for j, x in enumerate([1, *row]):
            grad[j][0] += error * x
    return grad


def LR_UpdateParams(wHat, grad, eta):
    return [[w[0] + eta * g[0]] for w, g in zip(wHat, grad, strict=True)]


def LR_CheckConvg(oldObj, newObj, tol):
    return 1 if -tol <= newObj - oldObj <= tol else 0


def LR_GradientAscent(XTrain, yTrain):
    XTrain, yTrain = XTrain.tolist(), yTrain.tolist()
    w = [[0.0] for _ in range(len(XTrain[0]) + 1)]
    old = LR_CalcObj(XTrain, yTrain, w)
    values = []
    for _ in range(100_000):
        w = LR_UpdateParams(w, LR_CalcGrad(XTrain, yTrain, w), 0.01)
        values.append(LR_CalcObj(XTrain, yTrain, w))
        if LR_CheckConvg(old, values[-1], 0.001):
            break
        old = values[-1]
    return w, values


def LR_PredictLabels(XTest, yTest, wHat):
    labels = [int(probability(row, wHat) >= 0.5) for row in XTest]
    return labels, sum(a != b[0] for a, b in zip(labels, yTest, strict=True))
