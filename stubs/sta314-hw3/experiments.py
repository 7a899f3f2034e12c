"""Question 1 (c) and (d): experiments with your classifier.

A plotting function may show, save or return its figures. Run this file to see them all.
"""

import matplotlib.pyplot as plt
from logistic_regression import run_logistic_regression

LAMBDAS = [0.0, 0.001, 0.01, 0.1, 1.0]


def draw_training_curves() -> None:
    """1 (c): call run_logistic_regression(), and plot the cross-entropy at each iteration.

    Draw the training set's curve and the validation set's in one plot. Label both axes, and name
    the curves in a legend.
    """
    raise NotImplementedError("draw_training_curves (question 1c) is not implemented")


def draw_lambda_sweep() -> None:
    """1 (d): plot the final validation cross-entropy, without the penalty, against lambda.

    Make one plot for digits_train and one for digits_train_small, and label their axes. For each,
    call run_logistic_regression(hyperparameters, small) with every value in LAMBDAS, and keep the
    other settings fixed. The values of lambda may be spaced in any way along the axis.
    """
    raise NotImplementedError("draw_lambda_sweep (question 1d) is not implemented")


if __name__ == "__main__":
    draw_training_curves()
    draw_lambda_sweep()
    plt.show()
