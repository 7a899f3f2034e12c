"""Question 3: experiments with your classifiers.

A plotting function may show, save or return its figures. Label the axes of every plot, and name
its curves in a legend if it has two. Run this file to see them all.
"""

import matplotlib.pyplot as plt
import numpy as np
from logistic_regression_template import run_logistic_regression
from run_knn import run_knn
from utils import load_train, load_valid

KS = [1, 3, 5, 7, 9]


def draw_knn_rates() -> None:
    """3.1: plot the validation classification rate of kNN on mnist_train against each k in KS."""
    training, (inputs, targets) = load_train(), load_valid()
    rates = [np.mean(np.ravel(run_knn(k, *training, inputs)) == targets.ravel()) for k in KS]
    _, axes = plt.subplots()
    axes.plot(KS, rates, marker="o")
    axes.set(xlabel="k", ylabel="Validation classification rate", xticks=KS)


def _draw_curves(training: np.ndarray, validation: np.ndarray, loss: str, small: bool) -> None:
    _, axes = plt.subplots()
    axes.plot(training, label="Training set")
    axes.plot(validation, label="Validation set")
    axes.set(xlabel="Iteration", ylabel=loss, title="mnist_train_small" if small else "mnist_train")
    axes.legend()


def draw_cross_entropy_curves(hyperparameters: dict) -> None:
    """3.2.2: plot the training and the validation cross-entropy against the iteration.

    Make one plot for each training set, from the log of
    run_logistic_regression(hyperparameters, small). The losses may be sums, or per example.
    """
    for small in (False, True):
        _, training, _, validation, _ = run_logistic_regression(hyperparameters, small).T
        _draw_curves(training, validation, "Cross-entropy", small)


def draw_posterior_curves(hyperparameters: dict) -> None:
    """3.3.1: the same two plots for the negative log posterior, when the penalty is in use.

    Both curves include the penalty, which you can recover from the log.
    """
    for small in (False, True):
        f, training, _, validation, _ = run_logistic_regression(hyperparameters, small).T
        _draw_curves(f, validation + f - training, "Negative log posterior", small)


if __name__ == "__main__":
    settings = {"learning_rate": 0.1, "num_iterations": 100, "weight_decay": 0.1}  # to be tuned
    draw_knn_rates()
    draw_cross_entropy_curves({**settings, "weight_regularization": False})
    draw_posterior_curves({**settings, "weight_regularization": True})
    plt.show()
