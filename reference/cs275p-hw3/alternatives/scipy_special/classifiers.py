"""M x K weights, SciPy's softmax, a loose tolerance, rounded results, and lists."""

from itertools import combinations_with_replacement

import numpy as np
from scipy.optimize import minimize as minimise
from scipy.special import log_softmax, softmax


def generate_features(x, feature_type):
    pairs = combinations_with_replacement(range(x.shape[1]), 2)
    kept = [(i, j) for i, j in pairs if feature_type == 2 or (feature_type == 1 and i == j)]
    products = [x[:, [i]] * x[:, [j]] for i, j in kept]
    return np.concatenate([x[:, :1] ** 0, *products, x], axis=1)


def loss_func_logistic(w, x, t, K, alpha):
    W = np.reshape(w, (x.shape[1], K))
    log_p = log_softmax(W.T @ x.T, axis=0)
    return alpha * np.trace(W.T @ W) / 2 - np.take_along_axis(log_p, t[None], axis=0).sum()


def gradient_loss_func_logistic(w, x, t, K, alpha):
    W = np.reshape(w, (x.shape[1], K))
    p = softmax(W.T @ x.T, axis=0)
    p[t, range(len(t))] -= 1
    return list(((p @ x).T + alpha * W).flat)


def train(x, t, K, alpha, options):
    result = minimise(
        lambda w: loss_func_logistic(w, x, t, K, alpha),
        np.random.default_rng().normal(size=x.shape[1] * K),
        jac=lambda w: np.array(gradient_loss_func_logistic(w, x, t, K, alpha)),
        tol=1e-3,
        options=options,
    )
    return result.x.reshape(x.shape[1], K)


def gamma_logistic_regression_model(
    phi_train, phi_test, train_labels, test_labels, options, alpha=1e-6
):
    W = train(phi_train, train_labels, 2, alpha, options)

    def evaluate(x, t):
        accuracy = np.mean((softmax(x @ W, axis=1)[:, 1] > 0.5) == t)
        return round(accuracy, 3), round(loss_func_logistic(W.ravel(), x, t, 2, alpha), 2)

    return evaluate(phi_train, train_labels) + evaluate(phi_test, test_labels)


def error(W, x, labels):
    return round(1 - labels[np.arange(len(x)), np.argmax(x @ W, axis=1)].mean(), 3)


def toy_linear_regression_model(phi_train, phi_test, train_labels, test_labels):
    W = np.linalg.inv(phi_train.T.dot(phi_train)).dot(phi_train.T).dot(train_labels)
    return [error(W, phi_train, train_labels), error(W, phi_test, test_labels), W.tolist()]


def toy_logistic_regression_model(
    phi_train, phi_test, train_labels, test_labels, options, alpha=1e-6
):
    W = train(phi_train, train_labels.argmax(axis=1), train_labels.shape[1], alpha, options)
    W -= W[:, :1]
    return [error(W, phi_train, train_labels), error(W, phi_test, test_labels), W]
