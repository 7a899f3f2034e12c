"""Question 1 (c) and (d): experiments with your classifier.

A plotting function may show, save or return its figures. Run this file to see them all.
"""

import matplotlib.pyplot as plt
from logistic_regression import run_logistic_regression

LAMBDAS = [0.0, 0.001, 0.01, 0.1, 1.0]  # GIVEN


def draw_training_curves() -> None:
    """1 (c): call run_logistic_regression(), and plot the cross-entropy at each iteration.

    Draw the training set's curve and the validation set's in one plot. Label both axes, and name
    the curves in a legend.
    """
    _, train_ce, valid_ce = run_logistic_regression()
    _, axes = plt.subplots()
    axes.plot(train_ce, label="Training set")
    axes.plot(valid_ce, label="Validation set")
    axes.set(xlabel="Iteration", ylabel="Cross-entropy")
    axes.legend()


def draw_lambda_sweep() -> None:
    """1 (d): plot the final validation cross-entropy, without the penalty, against lambda.

    Make one plot for digits_train and one for digits_train_small, and label their axes. For each,
    call run_logistic_regression(hyperparameters, small) with every value in LAMBDAS, and keep the
    other settings fixed. The values of lambda may be spaced in any way along the axis.
    """
    settings = {"learning_rate": 0.2, "num_iterations": 200}
    for small, name in ((False, "digits_train"), (True, "digits_train_small")):
        losses = []
        for lam in LAMBDAS:
            hyperparameters = {**settings, "weight_regularization": lam}
            _, _, valid_ce = run_logistic_regression(hyperparameters, small)
            losses.append(valid_ce[-1])
        _, axes = plt.subplots()
        axes.plot([str(lam) for lam in LAMBDAS], losses, marker="o")
        axes.set(xlabel="Lambda", ylabel="Validation cross-entropy", title=name)


if __name__ == "__main__":  # GIVEN
    draw_training_curves()
    draw_lambda_sweep()
    plt.show()
