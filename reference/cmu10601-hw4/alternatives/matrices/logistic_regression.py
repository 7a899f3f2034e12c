"""Synthetic: (1, 1) results, labels of -1 and 1 inside, and an update in place."""

import numpy as np


def augment(X):
    return np.insert(X, 0, 1, axis=1)


def LR_CalcObj(XTrain, yTrain, wHat):
    margins = (2 * yTrain - 1) * (augment(XTrain) @ wHat)
    return -np.ones((1, len(margins))) @ np.log1p(np.exp(-margins))


def LR_CalcGrad(XTrain, yTrain, wHat):
    signed = (2 * yTrain - 1) * augment(XTrain)
    return (signed / (1 + np.exp(signed @ wHat))).sum(axis=0, keepdims=True).T


def LR_UpdateParams(wHat, grad, eta):
    wHat += grad * eta
    return wHat


def LR_CheckConv(oldObj, newObj, tol):
    return (oldObj - newObj) ** 2 < tol**2


def LR_GradientAscent(XTrain, yTrain):
    wHat = np.zeros((1 + XTrain.shape[1], 1))
    objVals = LR_CalcObj(XTrain, yTrain, wHat)
    while True:
        grad = LR_CalcGrad(XTrain, yTrain, wHat)
        LR_UpdateParams(wHat, grad, 0.01)
        objVals = np.vstack([objVals, LR_CalcObj(XTrain, yTrain, wHat)])
        if LR_CheckConv(objVals[-2], objVals[-1], 0.001):
            return [wHat, objVals]


def LR_PredictLabels(XTest, yTest, wHat):
    yHat = (np.sign(augment(XTest) @ wHat) + 1) / 2
    return yHat, np.abs(yHat - yTest).sum(axis=0)
