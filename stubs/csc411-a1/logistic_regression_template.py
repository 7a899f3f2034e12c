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
    raise NotImplementedError("run_logistic_regression (question 3.2) is not implemented")
