"""Problem 2 (d), (f), (g) and (i): experiments with your classifier.

A plotting function may show, save or return its figure. Run this file to see all three.
"""

import matplotlib.pyplot as plt
import numpy as np
from logistic_regression import LR_GradientAscent, LR_PredictLabels
from scipy.io import loadmat


def load_data() -> tuple[np.ndarray, ...]:
    """XTrain, yTrain, XTest and yTest from HW4Data.mat."""
    data = loadmat("data/HW4Data.mat")
    return tuple(data[name].astype(float) for name in ("XTrain", "yTrain", "XTest", "yTest"))


def count_test_errors(
    XTrain: np.ndarray, yTrain: np.ndarray, XTest: np.ndarray, yTest: np.ndarray
) -> int:
    """2 (d): train on the training set, and return the number of errors on the test set."""
    wHat, _ = LR_GradientAscent(XTrain, yTrain)
    _, numErrors = LR_PredictLabels(XTest, yTest, wHat)
    return numErrors


def plot_objective(objVals: np.ndarray) -> None:
    """2 (f): plot the vector objVals against the iteration number, counted from 0 or from 1.

    Label both axes and give the plot a title.
    """
    _, axes = plt.subplots()
    axes.plot(objVals)
    axes.set_xlabel("Iteration")
    axes.set_ylabel("Log-likelihood")
    axes.set_title("Gradient ascent")


def plot_learning_curve(
    XTrain: np.ndarray, yTrain: np.ndarray, XTest: np.ndarray, yTest: np.ndarray
) -> None:
    """2 (g): plot the training and test error against the size k of the training set.

    For each k in 10, 20, ..., 500, call LR_GradientAscent once, on k training examples drawn at
    random without replacement. Draw the error on those k examples in blue, and the error on the
    whole test set in red: both as counts, or both as rates. Name the two lines in a legend.
    """
    sizes = range(10, 501, 10)
    training_errors, test_errors = [], []
    for k in sizes:
        rows = np.random.permutation(len(XTrain))[:k]
        wHat, _ = LR_GradientAscent(XTrain[rows], yTrain[rows])
        training_errors.append(LR_PredictLabels(XTrain[rows], yTrain[rows], wHat)[1])
        test_errors.append(LR_PredictLabels(XTest, yTest, wHat)[1])
    _, axes = plt.subplots()
    axes.plot(sizes, training_errors, color="blue", label="Training set")
    axes.plot(sizes, test_errors, color="red", label="Test set")
    axes.set(xlabel="Training examples", ylabel="Misclassified examples")
    axes.legend()


def plot_decision_boundary(XTest: np.ndarray, yTest: np.ndarray, wHat: np.ndarray) -> None:
    """2 (i): plot the examples in the two features whose weights are largest in absolute value.

    The bias is not a feature. Mark label 1 in blue and label 0 in red. Draw the decision boundary
    as a black line, with every other feature held at zero.
    """
    bias, weights = wHat[0, 0], wHat[1:, 0]
    j, k = np.argsort(np.abs(weights))[-2:]
    _, axes = plt.subplots()
    for label, colour in ((1, "blue"), (0, "red")):
        examples = XTest[yTest.ravel() == label]
        axes.scatter(examples[:, j], examples[:, k], color=colour)
    ends = np.array([XTest[:, j].min(), XTest[:, j].max()])
    axes.plot(ends, -(bias + weights[j] * ends) / weights[k], color="black")
    axes.set(xlabel=f"Feature {j}", ylabel=f"Feature {k}")


if __name__ == "__main__":
    XTrain, yTrain, XTest, yTest = load_data()
    print("Test errors:", count_test_errors(XTrain, yTrain, XTest, yTest))
    wHat, objVals = LR_GradientAscent(XTrain, yTrain)
    print("Objective values:", len(objVals))
    plot_objective(objVals)
    plot_learning_curve(XTrain, yTrain, XTest, yTest)
    plot_decision_boundary(XTest, yTest, wHat)
    plt.show()
