"""Flat weights and shuffled rows, with the log worked out after the descent."""

import logistic as model
import numpy as np
from utils import load_test, load_train, load_train_small, load_valid


def run_logistic_regression(hyperparameters, small=False, test=False):
    inputs, targets = (load_train_small if small else load_train)()
    order = np.random.permutation(len(targets))
    sets = [(inputs[order], targets[order]), (load_test if test else load_valid)()]
    loss = model.logistic_pen if hyperparameters["weight_regularization"] else model.logistic
    path, losses = [np.zeros(inputs.shape[1] + 1)], []
    for _ in range(hyperparameters["num_iterations"]):
        f, df = loss(path[-1], *sets[0], hyperparameters)[:2]
        losses.append(f)
        path.append(path[-1] - df * hyperparameters["learning_rate"] / len(targets))
    scores = [
        [model.evaluate(t, model.logistic_predict(weights, x)) for weights in path[:-1]]
        for x, t in sets
    ]
    return np.column_stack([losses, *scores])
