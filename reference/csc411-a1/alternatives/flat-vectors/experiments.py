"""Percentages as dots, and losses per example in the two halves of one figure."""

import matplotlib.pyplot as plt
import numpy as np
from logistic_regression_template import run_logistic_regression
from run_knn import run_knn
from utils import load_train, load_valid


def draw_knn_rates():
    inputs, targets = load_valid()
    for k in range(1, 10, 2):
        correct = np.ravel(run_knn(k, *load_train(), inputs)) == targets.ravel()
        plt.scatter(k, 100 * correct.mean())
    plt.xlabel("neighbours")
    plt.ylabel("% correct")
    plt.savefig("knn.png")


def draw(hyperparameters, with_penalty):
    figure, halves = plt.subplots(1, 2)
    for axes, small, n in zip(halves, (True, False), (10, 200), strict=True):
        log = run_logistic_regression(hyperparameters, small=small)
        penalty = (log[:, 0] - log[:, 1]) * with_penalty
        iterations = 1 + np.arange(len(log))
        axes.plot(iterations, (log[:, 3] + penalty) / 50, "--")
        axes.plot(iterations, (log[:, 1] + penalty) / n)
        axes.legend(["valid", "train"])
        axes.set_xlabel("step")
        axes.set_ylabel("loss per example")
    return figure


def draw_cross_entropy_curves(hyperparameters):
    return draw(hyperparameters, with_penalty=False)


def draw_posterior_curves(hyperparameters):
    return draw(hyperparameters, with_penalty=True)
