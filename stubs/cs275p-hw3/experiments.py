"""The figures of questions 2 and 3. Run this file to see them, and the numbers to report.

A plotting function may show, save or return its figure.
"""

import matplotlib.pyplot as plt
import numpy as np
from answers import SIGMA, bayes_rule, naive_bayes_rule
from classifiers import (
    gamma_logistic_regression_model,
    generate_features,
    toy_linear_regression_model,
    toy_logistic_regression_model,
)
from utils import OPTIONS, load_gamma, load_toy, plotter_classifier


def plot_least_squares(
    phi_train: np.ndarray, phi_test: np.ndarray, train_labels: np.ndarray, test_labels: np.ndarray
) -> None:
    """2 (a) to (c): call toy_linear_regression_model, and plot its decision boundaries.

    The arguments come from `load_toy`. Show the training points too. `plotter_classifier` may help.
    """
    raise NotImplementedError("plot_least_squares (question 2a) is not implemented")


def plot_logistic_regression(
    phi_train: np.ndarray, phi_test: np.ndarray, train_labels: np.ndarray, test_labels: np.ndarray
) -> None:
    """2 (b) and (c): the same plot for toy_logistic_regression_model."""
    raise NotImplementedError("plot_logistic_regression (question 2b) is not implemented")


def plot_rule(rule: np.ndarray) -> None:
    """3 (a) to (d): draw, as a line, the decision boundary of a rule (w0, w1, w2) from answers.py.

    Put x1 on the horizontal axis and x2 on the vertical one. The line may have any direction.
    """
    raise NotImplementedError("plot_rule (question 3a) is not implemented")


if __name__ == "__main__":
    train, test, *labels = load_gamma()
    for feature_type in range(3):
        features = [generate_features(x, feature_type) for x in (train, test)]
        scores = gamma_logistic_regression_model(*features, *labels, OPTIONS)
        print(f"Feature type {feature_type}:", *(f"{score:.4f}" for score in scores))

    for name in ("partA_two_clouds", "partB_three_triangle", "partC_three_linear"):
        toy = load_toy(name)
        print(name, "least squares test error:", toy_linear_regression_model(*toy)[1])
        print(name, "logistic test error:", toy_logistic_regression_model(*toy, OPTIONS)[1])
        plot_least_squares(*toy)
        plot_logistic_regression(*toy)

    for derive in (bayes_rule, naive_bayes_rule):
        for mu1 in ([2.0, 0.0], [2.0, 2.0]):
            plot_rule(derive(np.array(mu1), SIGMA))
            plt.title(f"{derive.__name__}, mu1 = {mu1}")
    plt.show()
