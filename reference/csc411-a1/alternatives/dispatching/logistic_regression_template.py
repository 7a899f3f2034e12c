"""Only ever calls `logistic`, and checks the gradient first."""

import numpy as np
from check_grad import check_grad
from logistic import evaluate, logistic, logistic_predict
from utils import load_test, load_train, load_train_small, load_valid


def run_logistic_regression(hyperparameters, small=False, test=False):
    toy = np.random.randn(7, 9), np.round(np.random.rand(7, 1)), hyperparameters
    print("Gradient error:", check_grad(logistic, np.random.randn(10, 1), 0.001, *toy))
    inputs, targets = load_train_small() if small else load_train()
    other_inputs, other_targets = load_test() if test else load_valid()
    weights = np.full((inputs.shape[1] + 1, 1), 0.001)
    log = []
    while len(log) < hyperparameters["num_iterations"]:
        f, df, y = logistic(weights, inputs, targets, hyperparameters)
        ce, correct = evaluate(targets, y)
        weights = weights - hyperparameters["learning_rate"] * df / len(targets)
        other_ce, other_correct = evaluate(other_targets, logistic_predict(weights, other_inputs))
        log.append((f, ce, correct, other_ce, other_correct))
    return np.array(log)
