"""Questions 3.2 and 3.3: training by gradient descent."""

import numpy as np
from logistic import evaluate, logistic, logistic_pen, logistic_predict
from utils import load_test, load_train, load_train_small, load_valid


def run_logistic_regression(
    hyperparameters: dict, small: bool = False, test: bool = False
) -> np.ndarray:
    """Train on mnist_train, or on mnist_train_small if `small`, from any start that you choose.

    Take "num_iterations" steps of plain gradient descent. Each gets f and df for the whole training
    set from `logistic`, or from `logistic_pen` if "weight_regularization" is true, and uses
    "learning_rate" on df divided by the number of training examples.

    Return a (num_iterations, 5) log. Its columns are f, the two results of `evaluate` on the
    training set, and the two on the validation set or, for your final figures, on the `test` set.
    """
    inputs, targets = load_train_small() if small else load_train()
    held_inputs, held_targets = load_test() if test else load_valid()
    objective = logistic_pen if hyperparameters["weight_regularization"] else logistic
    weights = np.zeros((inputs.shape[1] + 1, 1))
    log = []
    for _ in range(hyperparameters["num_iterations"]):
        f, df, *_ = objective(weights, inputs, targets, hyperparameters)
        training = evaluate(targets, logistic_predict(weights, inputs))
        held_out = evaluate(held_targets, logistic_predict(weights, held_inputs))
        log.append([f, *training, *held_out])
        weights = weights - hyperparameters["learning_rate"] * df / len(inputs)
    return np.array(log)
