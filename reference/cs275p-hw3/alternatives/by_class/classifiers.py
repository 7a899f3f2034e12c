"""K x M weights, L-BFGS-B from a random start, plain exponentials, and percentages."""

import numpy as np
import scipy.optimize as opt


def generate_features(x, feature_type):
    n, d = x.shape
    padded = np.c_[np.ones(n), x]
    if feature_type == 2:
        return np.array([padded[:, i] * padded[:, j] for i in range(d + 1) for j in range(i + 1)]).T
    return np.c_[padded, x * x] if feature_type == 1 else padded


def softmax(w, x, K):
    odds = np.exp(w.reshape(K, -1) @ x.T)
    return odds / odds.sum(axis=0)


def indicators(t, K):
    return np.arange(K)[:, None] == t


def loss_func_logistic(w, x, t, K, alpha):
    chosen = (indicators(t, K) * softmax(w, x, K)).sum(axis=0)
    return 0.5 * alpha * w.dot(w) - np.log(chosen + 1e-12).sum()


def gradient_loss_func_logistic(w, x, t, K, alpha):
    return alpha * w - ((indicators(t, K) - softmax(w, x, K)) @ x).flatten()


def train(x, t, K, alpha, options):
    start = 0.01 * np.random.randn(K * x.shape[1])
    return opt.minimize(
        fun=loss_func_logistic,
        x0=start,
        args=(x, t, K, alpha),
        method="L-BFGS-B",
        jac=gradient_loss_func_logistic,
        options={"ftol": 1e-7, **options},
    )


def gamma_logistic_regression_model(
    phi_train, phi_test, train_labels, test_labels, options, alpha=1e-6
):
    result = train(phi_train, train_labels, 2, alpha, options)
    train_accuracy = 100 * np.mean(softmax(result.x, phi_train, 2).argmax(0) == train_labels)
    test_accuracy = 100 * np.mean(softmax(result.x, phi_test, 2).argmax(0) == test_labels)
    test_loss = loss_func_logistic(w=result.x, x=phi_test, t=test_labels, K=2, alpha=alpha)
    return train_accuracy, result.fun, test_accuracy, test_loss


def percent_wrong(weights, x, labels):
    return 100 * np.mean((x @ weights).argmax(1) != labels.argmax(1))


def toy_linear_regression_model(phi_train, phi_test, train_labels, test_labels):
    w = np.linalg.pinv(phi_train) @ train_labels
    return percent_wrong(w, phi_train, train_labels), percent_wrong(w, phi_test, test_labels), w


def toy_logistic_regression_model(
    phi_train, phi_test, train_labels, test_labels, options, alpha=1e-6
):
    K = len(train_labels[0])
    w = train(phi_train, np.nonzero(train_labels)[1], K, alpha, options).x.reshape(K, -1).T
    return percent_wrong(w, phi_train, train_labels), percent_wrong(w, phi_test, test_labels), w
