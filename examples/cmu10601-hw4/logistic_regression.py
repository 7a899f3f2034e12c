"""A synthetic submission with three mistakes: in LR_CalcGrad, LR_CheckConv and LR_PredictLabels."""

import numpy as np


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


def LR_CalcObj(XTrain, yTrain, wHat):
    p = sigmoid(with_ones(XTrain) @ wHat)
    return np.sum(yTrain * np.log(p) + (1 - yTrain) * np.log(1 - p))


def LR_CalcGrad(XTrain, yTrain, wHat):
    X = with_ones(XTrain)
    errors = yTrain - sigmoid(X @ wHat)
    return X.T @ errors / len(X)


def LR_UpdateParams(wHat, grad, eta):
    wHat += eta * grad
    return wHat


def LR_CheckConv(oldObj, newObj, tol):
    return newObj - oldObj < tol


def LR_GradientAscent(XTrain, yTrain):
    wHat = np.zeros((XTrain.shape[1] + 1, 1))
    objVals = [LR_CalcObj(XTrain, yTrain, wHat)]
    converged = False
    while not converged:
        grad = LR_CalcGrad(XTrain, yTrain, wHat)
        wHat = LR_UpdateParams(wHat, grad, 0.01)
        objVals.append(LR_CalcObj(XTrain, yTrain, wHat))
        converged = LR_CheckConv(objVals[-2], objVals[-1], 0.001)
    return wHat, objVals


def LR_PredictLabels(XTest, yTest, wHat):
    yHat = with_ones(XTest) @ wHat > 0.5
    return yHat, np.sum(yHat != yTest)
