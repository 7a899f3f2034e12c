"""Sums written out, gains in nats, a tree of dicts, and percentages."""

import math

import numpy as np
from check_grad import check_grad
from logistic import logistic_pen
from logistic_regression_template import run_logistic_regression
from run_knn import run_knn
from utils import load_test, load_train, load_valid


def probability(w, w0, x):
    return 1 / (1 + math.exp(-w0 - np.dot(w, x)))


def negative_log_posterior(w, w0, X, t, alpha):
    likelihood = 1
    for x, target in zip(X, t, strict=True):
        likelihood *= probability(w, w0, x) ** target * (1 - probability(w, w0, x)) ** (1 - target)
    prior = np.prod(np.sqrt(alpha / (2 * np.pi)) * np.exp(-alpha * w**2 / 2))
    return -math.log(likelihood * prior)


def loss_gradient_w(w, w0, X, t, alpha):
    return [
        alpha * w[i] + sum(X[n, i] * (probability(w, w0, X[n]) - t[n]) for n in range(len(t)))
        for i in range(len(w))
    ]


def loss_gradient_w0(w, w0, X, t, alpha):
    return sum(probability(w, w0, x) for x in X) - sum(t)


def descend_on_loss(w, w0, X, t, alpha, eta, steps):
    if steps == 0:
        return w, w0
    dw, dw0 = loss_gradient_w(w, w0, X, t, alpha), loss_gradient_w0(w, w0, X, t, alpha)
    return descend_on_loss(w - eta * np.array(dw), w0 - eta * dw0, X, t, alpha, eta, steps - 1)


ROOT_GAINS = {"Rude waiter?": 0.12, "Waiting time": 0.01, "Overcooked pasta?": 0.29}
LATER_GAINS = {"overcooked": 0, "rude": 0.64, "waiting": 0.17}
DECISION_TREE = {"Overcooked": {"Yes": {"Rude": {"Yes": "No", "No": "Yes"}}, "No": "Yes"}}
PERSON_6 = "Satisfied"
PERSON_7 = "Not satisfied"
PERSON_8 = "Yes"


def percent_correct(k, load):
    inputs, targets = load()
    return 100 * np.mean(run_knn(k, *load_train(), inputs) == targets)


CHOSEN_K = max(range(1, 10, 2), key=lambda k: percent_correct(k, load_valid))
KNN_TEST_RATES = {k: percent_correct(k, load_test) for k in (CHOSEN_K, CHOSEN_K + 2)}
if CHOSEN_K > 1:
    KNN_TEST_RATES[CHOSEN_K - 2] = percent_correct(CHOSEN_K - 2, load_test)


def last_row(learning_rate, num_iterations, alpha, test=False):
    hyperparameters = {
        "learning_rate": learning_rate,
        "num_iterations": num_iterations,
        "weight_regularization": alpha > 0,
        "weight_decay": alpha,
    }
    f, ce, correct, other_ce, other_correct = run_logistic_regression(hyperparameters, False, test)[
        -1
    ]
    return f, [round(ce, 2), 100 - 100 * correct], [round(other_ce, 2), 100 - 100 * other_correct]


PLAIN_RESULTS = {
    "learning_rate": 0.05,
    "num_iterations": 150,
    "train": last_row(0.05, 150, 0)[1],
    "valid": last_row(0.05, 150, 0)[2],
    "test": last_row(0.05, 150, 0, test=True)[2],
}


def penalised_gradient_error(weights, data, targets, hyperparameters):
    return check_grad(lambda w: logistic_pen(w, data, targets, hyperparameters), weights, 1e-5)


def sweep_over_alpha(learning_rate, num_iterations):
    rows = [last_row(learning_rate, num_iterations, 10.0**power) for power in range(-3, 1)]
    return np.array([[f, validation[1]] for f, _, validation in rows])


best = 10.0 ** (np.argmin(sweep_over_alpha(0.05, 150)[:, 1]) - 3)
PENALISED_RESULTS = {
    "learning_rate": 0.05,
    "num_iterations": 150,
    "weight_decay": best,
    "test_error": last_row(0.05, 150, best, test=True)[2][1],
}
