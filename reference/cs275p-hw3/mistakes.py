"""Choices that the handout leaves open, and the mistakes that students make."""

import numpy as np

from grader import Convention, Mistake
from grader.stock import mistakes

LOSS, GRADIENT = "loss_func_logistic", "gradient_loss_func_logistic"
GAMMA = "gamma_logistic_regression_model"
LINEAR, LOGISTIC = "toy_linear_regression_model", "toy_logistic_regression_model"

PENALTY = "alpha / 2 * np.sum(w**2)"
LOSS_LOGITS = "log_probabilities = _log_softmax(x @ _as_matrix(w, K))"
GRADIENT_LOGITS = "np.exp(_log_softmax(x @ _as_matrix(w, K)))"
TEST_LOSS = "loss_func_logistic(w, phi_test, test_labels, 2, alpha)"
TEST_ERROR = "_error(w_hat, phi_test, test_labels)"
MIXED_LAYOUTS = (
    "Each function is right by itself, but they disagree about which entry of `w` is which weight, "
    "so the optimiser is misled. Reshape `w` in the same way in both."
)


def by_class(code: str) -> dict[str, str]:
    return {code: code.replace("_as_matrix(w, K)", "w.reshape(K, -1).T")}


CONVENTIONS = [
    Convention(
        [LOSS, GRADIENT],
        "K-by-M",
        change={
            "return w.reshape(-1, K)": "return w.reshape(K, -1).T",
            "= x.T @ errors": "= errors.T @ x",
        },
    ),
]

MISTAKES = [
    Mistake(
        "generate_features",
        "no-bias",
        change={"[np.ones((len(x), 1)), x]": "[x]"},
        hint="The constant feature is missing. Every feature set starts with a column of ones.",
        credit=0.25,
    ),
    Mistake(
        "generate_features",
        "bias-last",
        change={"np.hstack(columns)": "np.hstack(columns[1:] + columns[:1])"},
        hint="Your constant feature is the last column. The handout puts it first.",
        credit=0.5,
    ),
    Mistake(
        "generate_features",
        "cubes",
        change={"x**2": "x**3"},
        hint="You cube the inputs. The quadratic features are their squares.",
        credit=0.5,
    ),
    Mistake(
        "generate_features",
        "squares-twice",
        change={"k=1": "k=0"},
        hint="Your pairs include each input with itself, so every square appears twice.",
        credit=0.5,
    ),
    Mistake(
        "generate_features",
        "pairs-twice",
        change={"np.triu_indices(x.shape[1], k=1)": "np.nonzero(1 - np.eye(x.shape[1]))"},
        hint="Each product appears twice, once for each order of its two inputs.",
        credit=0.5,
    ),
    Mistake(
        "generate_features",
        "no-squares-with-pairs",
        change={"feature_type >= 1": "feature_type == 1"},
        hint="Your third feature set has no squares. It includes all of the second.",
        credit=0.5,
    ),
    Mistake(
        [LOSS, GRADIENT],
        "softmax-over-examples",
        change={"reduce(logits, axis=1": "reduce(logits, axis=0"},
        hint="Your probabilities sum to one over the examples. They should over the classes.",
    ),
    Mistake(
        [LOSS, GRADIENT],
        "one-hot-expected",
        change={
            "log_probabilities[np.arange(len(t)), t]": "log_probabilities * t",
            "probabilities - np.eye(K)[t]": "probabilities - t",
            "args=(phi, t,": "args=(phi, np.eye(K)[t],",
            "(w, phi_train, train_labels,": "(w, phi_train, np.eye(2)[train_labels],",
            "(w, phi_test, test_labels,": "(w, phi_test, np.eye(2)[test_labels],",
        },
        works_on=lambda w, x, t, K, alpha: (w, x, np.eye(K)[t], K, alpha),
        hint="Your code takes one-hot labels, as the handout does. The checks pass class numbers.",
        credit=None,
    ),
    mistakes.mean_for_sum(LOSS, {"np.sum(log_probabilities": "np.mean(log_probabilities"}),
    Mistake(
        LOSS,
        "wrong-sign",
        change={"- log_likelihood": "+ log_likelihood"},
        hint="You add the log-likelihood. An objective to be minimised needs its negative.",
        credit=0.5,
    ),
    Mistake(
        LOSS,
        "no-penalty",
        change={PENALTY: "0"},
        hint="The prior plays no part in your objective. Where does `alpha` come in?",
        credit=0.5,
    ),
    Mistake(
        LOSS,
        "penalty-not-halved",
        change={PENALTY: "alpha * np.sum(w**2)"},
        hint="Your penalty is twice too large. Look at the exponent of the Gaussian prior.",
        credit=0.5,
    ),
    Mistake(
        LOSS,
        "norm-not-squared",
        change={PENALTY: "alpha / 2 * np.linalg.norm(w)"},
        hint="You penalise the length of `w`. A Gaussian prior penalises its square.",
        credit=0.5,
    ),
    Mistake(
        LOSS,
        "bias-not-penalised",
        change={PENALTY: "alpha / 2 * np.sum(_as_matrix(w, K)[1:] ** 2)"},
        hint="You leave the biases out of the penalty. In this homework the prior covers them too.",
        credit=0.5,
    ),
    Mistake(
        GRADIENT,
        "wrong-sign",
        change={"probabilities - np.eye(K)[t]": "np.eye(K)[t] - probabilities"},
        hint="The data's term has the wrong sign: f holds the negative of the log-likelihood.",
        credit=0.5,
    ),
    Mistake(
        GRADIENT,
        "mean-for-sum",
        change={"gradient.ravel()": "gradient.ravel() / len(t)"},
        hint="You average over the examples. The objective is a sum, so its gradient is a sum too.",
        credit=0.5,
    ),
    Mistake(
        GRADIENT,
        "no-penalty",
        change={" + alpha * w": ""},
        hint="The gradient of the penalty is missing. Where does `alpha` come in?",
        credit=0.5,
    ),
    Mistake(
        GRADIENT,
        "penalty-doubled",
        change={"+ alpha * w": "+ 2 * alpha * w"},
        hint="The penalty's term is twice too large. What becomes of the half in the objective?",
        credit=0.5,
    ),
    Mistake(
        GRADIENT,
        "only-gradient-by-class",
        change={**by_class(GRADIENT_LOGITS), "= x.T @ errors": "= errors.T @ x"},
        hint=MIXED_LAYOUTS,
    ),
    Mistake(GRADIENT, "only-objective-by-class", change=by_class(LOSS_LOGITS), hint=MIXED_LAYOUTS),
    Mistake(
        [GAMMA, LOGISTIC],
        "no-gradient-given",
        change={"jac=gradient_loss_func_logistic,": ""},
        hint="Without `jac`, `minimize` approximates the gradient, which the handout rules out.",
    ),
    Mistake(
        GAMMA,
        "test-loss-without-penalty",
        change={TEST_LOSS: TEST_LOSS.replace("alpha", "0")},
        hint="Your test loss leaves out the penalty. The handout asks for the regularised one.",
        credit=0.5,
    ),
    Mistake(
        GAMMA,
        "refitted-on-test-set",
        change={TEST_LOSS: TEST_LOSS.replace("(w,", "(_fit(phi_test, test_labels, 2, alpha, {}),")},
        hint="You fit again on the test set. Evaluate the weights from the training set on it.",
    ),
    Mistake(
        GAMMA,
        "errors-for-accuracies",
        change={
            "_accuracy(_as_matrix(w, 2), phi_train": "1 - _accuracy(_as_matrix(w, 2), phi_train",
            "_accuracy(_as_matrix(w, 2), phi_test": "1 - _accuracy(_as_matrix(w, 2), phi_test",
        },
        hint="You return the share of wrong labels. This function returns accuracies.",
        credit=0.5,
    ),
    Mistake(
        [LINEAR, LOGISTIC],
        "accuracies-for-errors",
        change={"return 1 - _accuracy(": "return _accuracy("},
        hint="You return the share of right labels. This function returns errors.",
        credit=0.5,
    ),
    Mistake(
        [LINEAR, LOGISTIC],
        "tested-on-training-set",
        change={TEST_ERROR: "_error(w_hat, phi_train, train_labels)"},
        hint="Your test error is measured on the training set.",
        credit=0.25,
    ),
    Mistake(
        ["plot_least_squares", "plot_logistic_regression"],
        "test-points",
        change={'(w_hat, phi_train, train_labels, "L': '(w_hat, phi_test, test_labels, "L'},
        hint="The boundaries are right. Draw them with the points that they were fitted to.",
        credit=0.5,
    ),
    Mistake(
        "partial_wkm",
        "no-penalty",
        change={"alpha * W[m, k] + ": ""},
        hint="The prior's term is missing. f(w) depends on this weight through the penalty too.",
        credit=0.5,
    ),
    Mistake(
        "partial_wkm",
        "wrong-sign",
        change={"(probabilities - T[:, k])": "(T[:, k] - probabilities)"},
        hint="The data's term has the wrong sign: f holds the negative of the log-likelihood.",
        credit=0.5,
    ),
    Mistake(
        "bayes_rule",
        "covariance-not-inverted",
        change={"np.linalg.solve(sigma, mu1)": "sigma @ mu1"},
        hint="You multiply by the covariance. Which matrix is in a Gaussian's exponent?",
        credit=0.25,
    ),
    Mistake(
        "bayes_rule",
        "covariance-ignored",
        change={"np.linalg.solve(sigma, mu1)": "mu1"},
        hint="This rule picks the nearer mean, which is best only for some covariances.",
    ),
    Mistake(
        ["bayes_rule", "naive_bayes_rule"],
        "threshold-not-halved",
        change={"@ mu1 / 2": "@ mu1"},
        hint="The direction is right, but the boundary passes through the mean of class 1. "
        "Look again at the constant term.",
        credit=0.5,
    ),
    Mistake(
        ["bayes_rule", "naive_bayes_rule"],
        "classes-swapped",
        change={"return np.array([": "return -np.array(["},
        hint="The boundary is right, but the classes are on the wrong sides of it.",
        credit=0.5,
    ),
    Mistake(
        "naive_bayes_rule",
        "uses-the-correlation",
        change={"mu1 / np.diag(sigma)": "np.linalg.solve(sigma, mu1)"},
        hint="This is the optimal rule. Which parts of the covariance can naive Bayes estimate?",
    ),
    Mistake(
        "naive_bayes_rule",
        "variances-ignored",
        change={"mu1 / np.diag(sigma)": "mu1"},
        hint="This is right only when the two inputs have the same variance.",
        credit=0.5,
    ),
]
