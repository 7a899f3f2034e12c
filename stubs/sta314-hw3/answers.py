"""Typed answers. Type each number to three decimal places, or work it out with your own code.

In question 2 the points are numbered 1, 2 and 3, in the handout's order. A configuration is a list
of clusters, a cluster is a pair (its points, its mean), and an answer is a list of configurations.
Order does not matter. With four points, an answer of just one configuration might be

    [[([1, 4], (0.5, 2)), ([2, 3], (-1, 7))]]
"""

from logistic_regression import evaluate, logistic_predict, run_logistic_regression
from utils import load_test, load_train, load_valid

LAMBDAS = [0.0, 0.001, 0.01, 0.1, 1.0]


# 1 (b): the settings that run_logistic_regression() uses when it has no arguments, as
# {"learning_rate": ..., "num_iterations": ...}.
CHOSEN_SETTINGS = None

# 1 (b): the final (cross-entropy, accuracy) of that run on each set, as
# {"train": (..., ...), "valid": (..., ...), "test": (..., ...)}.
FINAL_RESULTS = None

# 1 (e): from your sweep on digits_train, (the best of LAMBDAS in validation, its test
# cross-entropy, its test accuracy).
BEST_ON_TRAIN = None

# 1 (e): the same three numbers for digits_train_small.
BEST_ON_TRAIN_SMALL = None

# 2 (a): every globally optimal configuration for K = 1 and the Euclidean norm.
ONE_MEAN_OPTIMA = None

# 2 (b): every globally optimal configuration for K = 2 and the Euclidean norm.
TWO_MEANS_OPTIMA = None

# 2 (c): every globally optimal configuration for K = 2 and the scaled metric.
SCALED_METRIC_OPTIMA = None
