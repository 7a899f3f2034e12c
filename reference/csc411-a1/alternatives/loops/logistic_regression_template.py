"""A random start, and a log that is filled in after each step."""

import numpy as np
import utils
from logistic import evaluate, logistic, logistic_pen, logistic_predict


def run_logistic_regression(hyperparameters, small=False, test=False):
    train = utils.load_train_small() if small else utils.load_train()
    held_out = utils.load_test() if test else utils.load_valid()
    n, d = train[0].shape
    weights = np.random.default_rng().normal(scale=0.01, size=(d + 1, 1))
    log = np.zeros((hyperparameters["num_iterations"], 5))
    for row in log:
        if hyperparameters["weight_regularization"]:
            f, df = logistic_pen(weights, *train, hyperparameters)[:2]
        else:
            f, df = logistic(weights, *train, hyperparameters)[:2]
        weights -= hyperparameters["learning_rate"] / n * df.reshape(-1, 1)
        scores = [evaluate(t, logistic_predict(weights, x)) for x, t in (train, held_out)]
        row[:] = np.hstack([f, *scores[0], *scores[1]])
    return log
