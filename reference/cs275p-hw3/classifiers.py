"""Questions 1 and 2: multinomial logistic regression, and least squares as a classifier.

Throughout there are N examples, M features and K classes. Take them from the arguments.
"""

import numpy as np
from scipy.optimize import minimize


def generate_features(x: np.ndarray, feature_type: int) -> np.ndarray:
    """The (N, M) features of the (N, D) inputs x. Do not rescale the inputs.

    Type 0 is a constant 1 and the inputs. Type 1 adds the square of each input. Type 2 adds to
    those the product of each pair of different inputs, once. The constant is the first column;
    the others may come in any fixed order.
    """
    columns = [np.ones((len(x), 1)), x]
    if feature_type >= 1:
        columns.append(x**2)
    if feature_type == 2:
        first, second = np.triu_indices(x.shape[1], k=1)
        columns.append(x[:, first] * x[:, second])
    return np.hstack(columns)


def _as_matrix(w: np.ndarray, K: int) -> np.ndarray:
    """The flat weights, with one column for each class."""
    return w.reshape(-1, K)


def _log_softmax(logits: np.ndarray) -> np.ndarray:
    return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)


def loss_func_logistic(w: np.ndarray, x: np.ndarray, t: np.ndarray, K: int, alpha: float) -> float:
    """The handout's f(w): the negative log-likelihood, summed over the examples, plus the penalty.

    x is (N, M) and holds features. t is (N,) and holds integer labels from 0 to K - 1, not all of
    which need occur. w is (M * K,): an M x K or a K x M matrix, flattened row by row. Choose one
    layout and keep it. The prior covers every weight. Use natural logarithms, and add no constant.
    """
    log_probabilities = _log_softmax(x @ _as_matrix(w, K))
    log_likelihood = np.sum(log_probabilities[np.arange(len(t)), t])
    return float(alpha / 2 * np.sum(w**2) - log_likelihood)


def gradient_loss_func_logistic(
    w: np.ndarray, x: np.ndarray, t: np.ndarray, K: int, alpha: float
) -> np.ndarray:
    """The gradient of loss_func_logistic, as an (M * K,) array in the same layout as w.

    The arguments are the same. Use your formula from 1 (a), not a numerical approximation.
    """
    probabilities = np.exp(_log_softmax(x @ _as_matrix(w, K)))
    errors = probabilities - np.eye(K)[t]
    gradient = x.T @ errors
    return gradient.ravel() + alpha * w


def _fit(phi: np.ndarray, t: np.ndarray, K: int, alpha: float, options: dict) -> np.ndarray:
    """The flat MAP weights."""
    return minimize(
        loss_func_logistic,
        np.zeros(phi.shape[1] * K),
        args=(phi, t, K, alpha),
        jac=gradient_loss_func_logistic,
        method="BFGS",
        options=options,
    ).x


def _accuracy(w_hat: np.ndarray, phi: np.ndarray, t: np.ndarray) -> float:
    return float(np.mean(np.argmax(phi @ w_hat, axis=1) == t))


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
    w = _fit(phi_train, train_labels, 2, alpha, options)
    return (
        _accuracy(_as_matrix(w, 2), phi_train, train_labels),
        loss_func_logistic(w, phi_train, train_labels, 2, alpha),
        _accuracy(_as_matrix(w, 2), phi_test, test_labels),
        loss_func_logistic(w, phi_test, test_labels, 2, alpha),
    )


def _error(w_hat: np.ndarray, phi: np.ndarray, labels: np.ndarray) -> float:
    return 1 - _accuracy(w_hat, phi, labels.argmax(axis=1))


def toy_linear_regression_model(
    phi_train: np.ndarray, phi_test: np.ndarray, train_labels: np.ndarray, test_labels: np.ndarray
) -> tuple[float, float, np.ndarray]:
    """Fit the least squares classifier to the training set, whose labels are one-hot, (N, K).

    Return (train_error, test_error, w_hat): the share of each set that it misclassifies, and the
    (M, K) weights.
    """
    w_hat = np.linalg.solve(phi_train.T @ phi_train, phi_train.T @ train_labels)
    return _error(w_hat, phi_train, train_labels), _error(w_hat, phi_test, test_labels), w_hat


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
    K = train_labels.shape[1]
    w_hat = _as_matrix(_fit(phi_train, train_labels.argmax(axis=1), K, alpha, options), K)
    return _error(w_hat, phi_train, train_labels), _error(w_hat, phi_test, test_labels), w_hat
