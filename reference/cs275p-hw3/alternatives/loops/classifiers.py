"""Loops over classes and features, column-major weights, one callback, and counts of errors."""

import numpy as np
from scipy import optimize


def generate_features(x, feature_type):
    d = x.shape[1]
    columns = [np.ones(len(x))]
    for i in range(d):
        columns.append(x[:, i])
        if feature_type > 0:
            columns.append(np.square(x[:, i]))
        if feature_type > 1:
            columns.extend(x[:, i] * x[:, j] for j in range(i + 1, d))
    return np.column_stack(columns)


def scores_and_normaliser(w, x, K):
    scores = np.array([x.dot(block) for block in np.split(w, K)])
    top = scores.max(axis=0)
    return scores, top + np.log(np.exp(scores - top).sum(axis=0))


def loss_func_logistic(w, x, t, K, alpha):
    scores, normaliser = scores_and_normaliser(w, x, K)
    total = normaliser.sum() + alpha * np.linalg.norm(w) ** 2 / 2
    for k in range(K):
        total -= scores[k][t == k].sum()
    return np.array([total])


def gradient_loss_func_logistic(w, x, t, K, alpha):
    scores, normaliser = scores_and_normaliser(w, x, K)
    gradient = alpha * w.reshape((-1, K), order="F")
    for k in range(K):
        gradient[:, k] += (np.exp(scores[k] - normaliser) - (t == k)).dot(x)
    return gradient.reshape((-1, 1), order="F")


def train(x, t, K, alpha, options):
    def both(w):
        gradient = gradient_loss_func_logistic(w, x, t, K, alpha)
        return loss_func_logistic(w, x, t, K, alpha)[0], gradient[:, 0]

    return optimize.minimize(both, np.ones(K * x.shape[1]), jac=True, options=options)["x"]


def gamma_logistic_regression_model(
    phi_train, phi_test, train_labels, test_labels, options, alpha=1e-6
):
    w = train(phi_train, train_labels, 2, alpha, options)
    first, second = np.split(w, 2)
    results = []
    for x, t in ((phi_train, train_labels), (phi_test, test_labels)):
        results.append(np.count_nonzero((x @ second >= x @ first) == t) / len(t))
        results.append(loss_func_logistic(w, x, t, 2, alpha))
    return results


def count_errors(w, x, labels):
    return sum(label[np.argmax(row @ w)] == 0 for row, label in zip(x, labels, strict=True))


def toy_linear_regression_model(phi_train, phi_test, train_labels, test_labels):
    w = np.column_stack([np.linalg.lstsq(phi_train, t, rcond=None)[0] for t in train_labels.T])
    return count_errors(w, phi_train, train_labels), count_errors(w, phi_test, test_labels), w


def toy_logistic_regression_model(
    phi_train, phi_test, train_labels, test_labels, options, alpha=1e-6
):
    K = train_labels.shape[1]
    t = np.array([list(label).index(1) for label in train_labels])
    w = np.column_stack(np.split(train(phi_train, t, K, alpha, options), K))
    return count_errors(w, phi_train, train_labels), count_errors(w, phi_test, test_labels), w
