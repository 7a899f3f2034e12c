"""Pyplot's state machine, saved figures, and lambda on a logarithmic axis."""

import matplotlib.pyplot as plt
import numpy as np
from logistic_regression import evaluate, logistic_predict, run_logistic_regression
from utils import load_valid


def draw_training_curves():
    _, train_ce, valid_ce = run_logistic_regression()
    iterations = np.arange(1, len(train_ce) + 1)
    plt.plot(iterations, valid_ce, "r--", iterations, train_ce, "b")
    plt.legend(["validation", "train"])
    plt.xlabel("iteration")
    plt.ylabel("CE")
    plt.savefig("curves.png")


def draw_lambda_sweep():
    inputs, targets = load_valid()
    lambdas = [0, 0.001, 0.01, 0.1, 1]
    for small in (True, False):
        settings = {"learning_rate": 0.2, "num_iterations": 200}
        ce = []
        for lam in lambdas:
            settings["weight_regularization"] = lam
            weights = run_logistic_regression(small=small, hyperparameters=settings)[0]
            ce.append(float(np.squeeze(evaluate(targets, logistic_predict(weights, inputs))[0])))
        plt.semilogx([max(lam, 1e-4) for lam in lambdas], ce, "o-")
        plt.xlabel("lambda (0 is drawn at 0.0001)")
        plt.ylabel("validation CE")
        plt.show()
