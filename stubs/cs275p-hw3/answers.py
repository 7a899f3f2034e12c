"""Typed answers. Write each formula as a small function; it is checked on numbers.

Type in the numbers that your own code gives with the data and OPTIONS of utils.py and alpha = 1e-6.
Give accuracies to three decimal places, and losses to the nearest whole number or better.
"""

import numpy as np
from utils import gamma_scores


def partial_wkm(
    W: np.ndarray, phi: np.ndarray, T: np.ndarray, alpha: float, k: int, m: int
) -> float:
    """1 (a): the partial derivative of f(w) with respect to class k's weight for feature m.

    W is (M, K), so that weight is W[m, k]. phi is (N, M), and T is (N, K) with one-hot rows.
    """
    raise NotImplementedError("partial_wkm (question 1a) is not implemented")


# 1 (b): the training accuracy on the gamma data, as a list for feature types 0, 1 and 2.
TRAIN_ACCURACIES = None

# 1 (b): the training loss, likewise.
TRAIN_LOSSES = None

# 1 (c): the test accuracy, likewise.
TEST_ACCURACIES = None

# 1 (c): the test loss, likewise.
TEST_LOSSES = None

# 1 (d): which is more accurate on the test set, "naive Bayes" or "logistic regression"?
MORE_ACCURATE = None

# 2 (a): the test accuracy of least squares on partA_two_clouds.
CLOUDS_ACCURACY = None

# 2 (b): the test accuracies on partB_three_triangle, as [least squares, logistic regression].
TRIANGLE_ACCURACIES = None

# 2 (c): the test accuracies on partC_three_linear, likewise.
LINE_ACCURACIES = None

# The shared covariance of question 3.
SIGMA = np.array([[1.0, 0.5], [0.5, 1.0]])


def bayes_rule(mu1: np.ndarray, sigma: np.ndarray) -> np.ndarray:
    """3 (a) and (b): the rule that minimises the probability of error.

    Class 0 has mean (0, 0), and class 1 has mean mu1, which is (2, 0) or (2, 2). sigma is their
    shared 2 x 2 covariance: any, not only SIGMA. Return (w0, w1, w2), or a positive multiple,
    such that the rule predicts class 1 where w0 + w1 x1 + w2 x2 > 0.
    """
    raise NotImplementedError("bayes_rule (question 3a) is not implemented")


def naive_bayes_rule(mu1: np.ndarray, sigma: np.ndarray) -> np.ndarray:
    """3 (c) and (d): the rule that naive Bayes approaches as N grows.

    The arguments and the result are as for bayes_rule, and sigma is again the true covariance.
    """
    raise NotImplementedError("naive_bayes_rule (question 3c) is not implemented")


# 3 (c): with SIGMA and mu1 = (2, 0), is naive Bayes as accurate as the optimal rule? True or False.
AS_ACCURATE_IN_C = None

# 3 (d): and with SIGMA and mu1 = (2, 2)?
AS_ACCURATE_IN_D = None
