"""A whole line for each pair of classes, on a figure that is returned."""

import numpy as np
from classifiers import toy_linear_regression_model, toy_logistic_regression_model
from matplotlib import pyplot as plt
from utils import OPTIONS


def draw_line(axes, bias, a, b):
    if b == 0:
        axes.axvline(-bias / a)
    else:
        across = np.linspace(-3, 3, 7)
        axes.plot(across, -(bias + a * across) / b)


def draw_pairs(w, phi, labels):
    figure, axes = plt.subplots()
    axes.scatter(phi[:, 1], phi[:, 2], c=labels.argmax(axis=1))
    for k in range(w.shape[1]):
        for other in range(k):
            draw_line(axes, *(w[:, k] - w[:, other]))
    axes.axis([-1.1, 1.1, -1.1, 1.1])
    return figure


def plot_least_squares(phi_train, phi_test, train_labels, test_labels):
    _, _, w = toy_linear_regression_model(phi_train, phi_test, train_labels, test_labels)
    return draw_pairs(w, phi_train, train_labels)


def plot_logistic_regression(phi_train, phi_test, train_labels, test_labels):
    _, _, w = toy_logistic_regression_model(
        phi_train, phi_test, train_labels, test_labels, options=OPTIONS, alpha=1e-6
    )
    return draw_pairs(w, phi_train, train_labels)


def plot_rule(rule):
    figure, axes = plt.subplots()
    draw_line(axes, *rule)
    return figure
