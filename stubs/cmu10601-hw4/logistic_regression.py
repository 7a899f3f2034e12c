"""Problem 2 (c): logistic regression, fitted by gradient ascent.

Throughout, X is (n, p) with one example in each row and no column of ones; y is (n, 1) and holds
0s and 1s; wHat is (p + 1, 1) with the bias first. Take n and p from the arguments.
"""

import numpy as np


def LR_CalcObj(XTrain: np.ndarray, yTrain: np.ndarray, wHat: np.ndarray) -> float:
    """The conditional log-likelihood of the labels, summed (not averaged) over the examples.

    XTrain is (n, p) with no column of ones, yTrain is (n, 1) and holds 0s and 1s, and wHat is
    (p + 1, 1) with the bias first. Use natural logarithms. Return one number.
    """
    raise NotImplementedError("LR_CalcObj (question 2c) is not implemented")


def LR_CalcGrad(XTrain: np.ndarray, yTrain: np.ndarray, wHat: np.ndarray) -> np.ndarray:
    """The gradient of LR_CalcObj with respect to wHat, summed over the examples.

    The arguments are those of LR_CalcObj. Return a (p + 1, 1) array with the bias's entry first.
    """
    raise NotImplementedError("LR_CalcGrad (question 2c) is not implemented")


def LR_UpdateParams(wHat: np.ndarray, grad: np.ndarray, eta: float) -> np.ndarray:
    """The weights after one step of gradient ascent with step size eta.

    wHat, grad and the result are all (p + 1, 1).
    """
    raise NotImplementedError("LR_UpdateParams (question 2c) is not implemented")


def LR_CheckConv(oldObj: float, newObj: float, tol: float) -> bool:
    """Whether the objective has changed by less than tol, up or down."""
    raise NotImplementedError("LR_CheckConv (question 2c) is not implemented")


def LR_GradientAscent(XTrain: np.ndarray, yTrain: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fit the weights, by calling LR_CalcObj, LR_CalcGrad, LR_UpdateParams and LR_CheckConv.

    Start with every weight at zero, use eta = 0.01, and stop once an update has converged with
    tol = 0.001. Return (wHat, objVals): the (p + 1, 1) weights, and a vector of the objective after
    each update, which may also have the starting value in front.
    """
    raise NotImplementedError("LR_GradientAscent (question 2c) is not implemented")


def LR_PredictLabels(
    XTest: np.ndarray, yTest: np.ndarray, wHat: np.ndarray
) -> tuple[np.ndarray, int]:
    """Give each example its more probable label, and count the errors.

    XTest is (m, p), yTest is (m, 1), and wHat is (p + 1, 1) with the bias first.
    Return (yHat, numErrors): (m, 1) labels, 0 or 1, and how many of them differ from yTest.
    """
    raise NotImplementedError("LR_PredictLabels (question 2c) is not implemented")
