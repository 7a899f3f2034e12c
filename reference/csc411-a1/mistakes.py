"""Choices that the handout leaves open, and the mistakes that students make."""

import numpy as np

from grader import Convention, Mistake
from grader.stock import mistakes

LOGITS = "data @ weights[:-1] + weights[-1]"
LIKELIHOODS = "targets * y + (1 - targets) * (1 - y)"
LOSS = "return evaluate(targets, y)[0],"
PENALTY = "alpha / 2 * np.sum(penalised**2)"
UNPENALISED = "    penalised = np"
ROOT_GAINS = '0.420, "waiting": 0.020, "rude": 0.171'
LATER_GAINS = '0.252, "rude": 0.918'

REMAINDER = "This is the entropy that is left after the split. The gain is how much has gone."

CONVENTIONS = [
    Convention(
        "ROOT_GAINS", "in-nats", change={ROOT_GAINS: '0.291, "waiting": 0.014, "rude": 0.118'}
    ),
    Convention("LATER_GAINS", "in-nats", change={LATER_GAINS: '0.174, "rude": 0.637'}),
]

MISTAKES = [
    Mistake(
        "negative_log_posterior",
        "log-posterior",
        change={
            "np.logaddexp(0, z) - t * z) + alpha": "t * z - np.logaddexp(0, z)) - alpha",
        },
        hint="This is the log posterior, which is to be maximised. The loss is its negative.",
        credit=0.5,
    ),
    Mistake(
        "negative_log_posterior",
        "no-prior",
        change={" + alpha / 2 * w @ w": ""},
        hint="This is the negative log-likelihood. What does the prior add to a posterior?",
        credit=0.4,
    ),
    mistakes.penalty_doubled_in_loss(
        "negative_log_posterior", {"alpha / 2 * w @ w": "alpha * w @ w"}, credit=0.7, name="no-half"
    ),
    mistakes.precision_as_variance(
        "negative_log_posterior",
        {"alpha / 2 * w @ w": "w @ w / (2 * alpha)"},
        credit=0.6,
        name="alpha-as-variance",
    ),
    Mistake(
        "loss_gradient_w",
        "no-prior",
        change={"- t) + alpha * w": "- t)"},
        hint="The prior's term in the loss depends on w too.",
        credit=0.5,
    ),
    mistakes.errors_reversed(
        "loss_gradient_w", {"return X.T @ (sigmoid": "return -X.T @ (sigmoid"}
    ),
    mistakes.bias_penalised(
        "loss_gradient_w0",
        {"np.sum(sigmoid(X @ w + w0) - t)": "np.sum(sigmoid(X @ w + w0) - t) + alpha * w0"},
    ),
    mistakes.ascent("descend_on_loss", {"w - eta": "w + eta", "w0 - eta": "w0 + eta"}, credit=0.4),
    Mistake(
        "descend_on_loss",
        "one-after-the-other",
        change={"loss_gradient_w0(*point)": "loss_gradient_w0(w, w0, X, t, alpha)"},
        hint="You change w before you work out the derivative for w0. "
        "A step takes the whole gradient at one point.",
        credit=0.8,
    ),
    Mistake(
        "ROOT_GAINS",
        "remaining-entropy",
        change={ROOT_GAINS: '0.551, "waiting": 0.951, "rude": 0.800'},
        hint=REMAINDER,
        credit=0.5,
    ),
    Mistake(
        "LATER_GAINS",
        "remaining-entropy",
        change={LATER_GAINS: '0.667, "rude": 0.0'},
        hint=REMAINDER,
        credit=0.5,
    ),
    Mistake(
        "LATER_GAINS",
        "from-the-root-entropy",
        change={LATER_GAINS: '0.304, "rude": 0.971'},
        hint="You start from the entropy of all five customers. Which of them reach this split?",
        credit=0.5,
    ),
    mistakes.farthest("run_knn", {"argsort(distances)": "argsort(-distances)"}),
    mistakes.nearest_left_out("run_knn", {"[:, :k]": "[:, 1 : k + 1]"}),
    mistakes.k_ignored("run_knn", {"[:, :k]": "[:, :1]"}),
    Mistake(
        "run_knn",
        "share-for-label",
        change={"(votes > 0.5).astype(int)": "votes"},
        hint="You return the share of the votes. Turn it into the label that wins.",
        credit=0.5,
    ),
    Mistake(
        "run_knn",
        "unanimous-vote",
        change={"votes > 0.5": "votes == 1"},
        hint="You answer 1 only when every neighbour does. In Python 2, `/` rounds integers down.",
        credit=0.5,
    ),
    mistakes.no_sigmoid("logistic_predict", {f"sigmoid({LOGITS})": LOGITS}),
    mistakes.classes_swapped("logistic_predict", {f"sigmoid({LOGITS})": f"1 - sigmoid({LOGITS})"}),
    mistakes.bias_first("logistic_predict", {LOGITS: "data @ weights[1:] + weights[0]"}),
    mistakes.ones_column_expected(
        ["logistic_predict", "logistic", "logistic_pen"],
        {
            LOGITS: "data @ weights",
            "np.vstack([data.T @ errors, errors.sum()])": "data.T @ errors",
        },
        works_on=lambda weights, data, *rest: (weights, np.c_[data, np.ones(len(data))], *rest),
    ),
    mistakes.bias_left_out("logistic_predict", {LOGITS: "data @ weights[:-1]"}),
    mistakes.no_second_term("evaluate", {LIKELIHOODS: "y**targets"}),
    mistakes.log_base_2("evaluate", {"np.log(": "np.log2("}),
    mistakes.mean_for_sum("evaluate", {"-np.sum(": "-np.mean("}),
    mistakes.classes_swapped("evaluate", {LIKELIHOODS: "targets * (1 - y) + (1 - targets) * y"}),
    mistakes.percentage("evaluate", {"np.mean((y > 0.5)": "100 * np.mean((y > 0.5)"}),
    mistakes.no_second_term("logistic", {LOSS: "return -np.sum(targets * np.log(y)),"}),
    mistakes.log_base_2("logistic", {LOSS: "return evaluate(targets, y)[0] / np.log(2),"}),
    mistakes.mean_for_sum(
        "logistic",
        {
            LOSS: "return evaluate(targets, y)[0] / len(data),",
            "= y - targets": "= (y - targets) / len(data)",
        },
    ),
    mistakes.classes_swapped(
        "logistic",
        {LOSS: "return evaluate(1 - targets, y)[0],", "= y - targets": "= y + targets - 1"},
    ),
    mistakes.errors_reversed("logistic", {"= y - targets": "= targets - y"}),
    mistakes.bias_gradient_zero("logistic", {"errors.sum()": "0"}),
    mistakes.bias_gradient_averaged("logistic", {"errors.sum()": "errors.mean()"}),
    mistakes.bias_gradient_first(
        "logistic", {"[data.T @ errors, errors.sum()]": "[errors.sum(), data.T @ errors]"}
    ),
    mistakes.penalty_subtracted(
        "logistic_pen", {f"+ {PENALTY}": f"- {PENALTY}", "df + alpha": "df - alpha"}
    ),
    mistakes.penalty_subtracted_in_gradient(
        "logistic_pen", {"df + alpha": "df - alpha"}, name="penalty-subtracted-in-df"
    ),
    mistakes.bias_penalised(
        "logistic_pen", {"np.vstack([weights[:-1], 0])": "weights"}, credit=0.6
    ),
    mistakes.bias_penalised_in_loss(
        "logistic_pen",
        {"np.sum(penalised**2)": "np.sum(weights**2)"},
        credit=0.4,
        name="bias-penalised-in-f",
    ),
    mistakes.bias_penalised_in_gradient(
        "logistic_pen",
        {"alpha * penalised": "alpha * weights"},
        credit=0.4,
        name="bias-penalised-in-df",
    ),
    mistakes.penalty_doubled_in_loss(
        "logistic_pen", {PENALTY: "alpha * np.sum(penalised**2)"}, name="no-half"
    ),
    mistakes.penalty_doubled(
        "logistic_pen",
        {UNPENALISED: f"    alpha = 2 * alpha\n{UNPENALISED}"},
        name="no-half-in-either",
    ),
    mistakes.penalty_not_in_gradient(
        "logistic_pen", {" + alpha * penalised": ""}, name="penalty-not-in-df"
    ),
    mistakes.penalty_not_in_loss("logistic_pen", {f" + {PENALTY}": ""}, name="penalty-not-in-f"),
    Mistake(
        "logistic_pen",
        "switch-for-alpha",
        change={UNPENALISED: f"    alpha = 1\n{UNPENALISED}"},
        hint='Your alpha is always 1. It is "weight_decay"; "weight_regularization" is a switch.',
        credit=0.5,
    ),
    mistakes.precision_as_variance(
        "logistic_pen",
        {UNPENALISED: f"    alpha = 1 / alpha\n{UNPENALISED}"},
        name="alpha-as-variance",
    ),
    mistakes.mean_for_sum(
        "logistic_pen", {UNPENALISED: f"    f, df = f / len(data), df / len(data)\n{UNPENALISED}"}
    ),
    mistakes.trains_on_validation(
        "run_logistic_regression", {"else load_train()": "else load_valid()"}
    ),
    mistakes.ascent("run_logistic_regression", {"weights - hyper": "weights + hyper"}),
    Mistake(
        "run_logistic_regression",
        "not-divided-by-n",
        change={"df / len(inputs)": "df"},
        hint="`df` is a sum over the examples. Divide it by their number, so that one learning "
        "rate suits both training sets.",
        credit=0.5,
    ),
]
