"""Questions 1 and 2: multinomial logistic regression, and least squares as a classifier.

Throughout there are N examples, M features and K classes. Take them from the arguments.
"""

import numpy as np


def generate_features(x: np.ndarray, feature_type: int) -> np.ndarray:
    """The (N, M) features of the (N, D) inputs x. Do not rescale the inputs.

    Type 0 is a constant 1 and the inputs. Type 1 adds the square of each input. Type 2 adds to
    those the product of each pair of different inputs, once. The constant is the first column;
    the others may come in any fixed order.
    """
    raise NotImplementedError("generate_features (question 1b) is not implemented")


def loss_func_logistic(w: np.ndarray, x: np.ndarray, t: np.ndarray, K: int, alpha: float) -> float:
    """The handout's f(w): the negative log-likelihood, summed over the examples, plus the penalty.

    x is (N, M) and holds features. t is (N,) and holds integer labels from 0 to K - 1, not all of
    which need occur. w is (M * K,): an M x K or a K x M matrix, flattened row by row. Choose one
    layout and keep it. The prior covers every weight. Use natural logarithms, and add no constant.
    """
    raise NotImplementedError("loss_func_logistic (question 1b) is not implemented")


def gradient_loss_func_logistic(
    w: np.ndarray, x: np.ndarray, t: np.ndarray, K: int, alpha: float
) -> np.ndarray:
    """The gradient of loss_func_logistic, as an (M * K,) array in the same layout as w.

    The arguments are the same. Use your formula from 1 (a), not a numerical approximation.
    """
    raise NotImplementedError("gradient_loss_func_logistic (question 1b) is not implemented")


def gamma_logistic_regression_model(
    phi_train: np.ndarray,
    phi_test: np.ndarray,
    train_labels: np.ndarray,
    test_labels: np.ndarray,
    options: dict,
    alpha: float = 1e-6,
) -> tuple[float, float, float, float]:
    """Fit the model with K = 2 to the training set, and evaluate it on both sets.

    The labels are 1-D and hold 0s and 1s. Give scipy.optimize.minimize your two functions above
    and the `options`, and let it converge. Return (train_accuracy, train_loss, test_accuracy,
    test_loss). An accuracy is the share of right labels; a loss is f(w) on that set, penalty
    included.
    """
    raise NotImplementedError("gamma_logistic_regression_model (question 1b) is not implemented")


def toy_linear_regression_model(
    phi_train: np.ndarray, phi_test: np.ndarray, train_labels: np.ndarray, test_labels: np.ndarray
) -> tuple[float, float, np.ndarray]:
    """Fit the least squares classifier to the training set, whose labels are one-hot, (N, K).

    Return (train_error, test_error, w_hat): the share of each set that it misclassifies, and the
    (M, K) weights.
    """
    raise NotImplementedError("toy_linear_regression_model (question 2a) is not implemented")


def toy_logistic_regression_model(
    phi_train: np.ndarray,
    phi_test: np.ndarray,
    train_labels: np.ndarray,
    test_labels: np.ndarray,
    options: dict,
    alpha: float = 1e-6,
) -> tuple[float, float, np.ndarray]:
    """Fit logistic regression to the training set, whose labels are one-hot, (N, K).

    Give scipy.optimize.minimize your objective, your gradient and the `options`. Return what
    toy_linear_regression_model does. w_hat is (M, K), whichever layout your flat weights have.
    """
    raise NotImplementedError("toy_logistic_regression_model (question 2b) is not implemented")
