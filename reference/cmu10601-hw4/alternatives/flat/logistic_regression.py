"""Synthetic: 1-D vectors, an epsilon in the logarithms, extra parameters, one more update."""

import numpy as np


def predict(X, w):
    w = np.ravel(w)
    return 1 / (1 + np.exp(-(w[0] + X.dot(w[1:]))))


def LR_CalcObj(XTrain, yTrain, wHat, epsilon=1e-6):
    p, y = predict(XTrain, wHat), np.ravel(yTrain)
    return y @ np.log(p + epsilon) + (1 - y) @ np.log(1 - p + epsilon)


def LR_CalcGrad(XTrain, yTrain, wHat):
    errors = np.ravel(yTrain) - predict(XTrain, wHat)
    return np.append(errors.sum(), errors @ XTrain)


def LR_UpdateParams(wHat, grad, eta=0.01):
    return np.ravel(wHat) + eta * np.ravel(grad)


def LR_CheckConv(oldObj, newObj, tol=0.001):
    return np.abs(oldObj - newObj) <= tol


def LR_GradientAscent(XTrain, yTrain):
    w = np.zeros(XTrain.shape[1] + 1)
    objVals = []
    while len(objVals) < 2 or not LR_CheckConv(objVals[-2], objVals[-1]):
        objVals.append(LR_CalcObj(XTrain, yTrain, w))
        w = LR_UpdateParams(w, LR_CalcGrad(XTrain, yTrain, w))
    return w, objVals


def LR_PredictLabels(XTest, yTest, wHat):
    yHat = predict(XTest, wHat) > 0.5
    return yHat, np.count_nonzero(yHat != np.ravel(yTest))
