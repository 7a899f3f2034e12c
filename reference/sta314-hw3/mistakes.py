"""The mistakes that students make."""

import numpy as np

from grader import Mistake
from grader.stock import mistakes

LOGITS = "data @ weights[:-1] + weights[-1]"
LIKELIHOODS = "targets * y + (1 - targets) * (1 - y)"
LOSS = "evaluate(targets, y)[0] + lam"
PENALTY = "lam / 2 * np.sum(penalised**2)"
ERRORS = "(y - targets) / len(data)"
EUCLIDEAN = "[([1, 2], (0, 0)), ([3], (4, 0))]"
FIRST_SCALED = "[([1, 3], (2, 0.5)), ([2], (0, -1))]"
SECOND_SCALED = "[([2, 3], (2, -0.5)), ([1], (0, 1))]"

MISTAKES = [
    mistakes.no_sigmoid("logistic_predict", {f"sigmoid({LOGITS})": LOGITS}),
    mistakes.classes_swapped("logistic_predict", {f"sigmoid({LOGITS})": f"1 - sigmoid({LOGITS})"}),
    mistakes.bias_first("logistic_predict", {LOGITS: "data @ weights[1:] + weights[0]"}),
    mistakes.ones_column_expected(
        ["logistic_predict", "logistic"],
        {
            LOGITS: "data @ weights",
            "np.vstack([data.T @ errors, errors.sum()])": "data.T @ errors",
        },
        works_on=lambda weights, data, *rest: (weights, np.c_[data, np.ones(len(data))], *rest),
    ),
    mistakes.bias_left_out("logistic_predict", {LOGITS: "data @ weights[:-1]"}),
    mistakes.no_second_term("evaluate", {LIKELIHOODS: "y**targets"}),
    mistakes.log_base_2("evaluate", {"np.log(": "np.log2("}),
    mistakes.sum_for_mean("evaluate", {"-np.mean(": "-np.sum("}),
    mistakes.classes_swapped("evaluate", {LIKELIHOODS: "targets * (1 - y) + (1 - targets) * y"}),
    mistakes.percentage("evaluate", {"np.mean((y > 0.5)": "100 * np.mean((y > 0.5)"}),
    mistakes.error_rate("evaluate", {"== targets": "!= targets"}),
    mistakes.penalty_subtracted(
        "logistic", {f"+ {PENALTY}": f"- {PENALTY}", "+ lam * penalised": "- lam * penalised"}
    ),
    mistakes.penalty_subtracted_in_gradient(
        "logistic", {"+ lam * penalised": "- lam * penalised"}, name="penalty-subtracted-in-df"
    ),
    mistakes.bias_penalised("logistic", {"np.vstack([weights[:-1], 0])": "weights"}),
    mistakes.bias_penalised_in_loss(
        "logistic", {"np.sum(penalised**2)": "np.sum(weights**2)"}, name="bias-penalised-in-f"
    ),
    mistakes.bias_penalised_in_gradient(
        "logistic", {"+ lam * penalised": "+ lam * weights"}, name="bias-penalised-in-df"
    ),
    mistakes.penalty_doubled_in_loss("logistic", {"lam / 2 *": "lam *"}, name="no-half"),
    mistakes.penalty_doubled(
        "logistic",
        {"lam / 2 *": "lam *", "+ lam * penalised": "+ 2 * lam * penalised"},
        name="no-half-in-either",
    ),
    mistakes.penalty_not_in_gradient(
        "logistic", {" + lam * penalised": ""}, name="penalty-not-in-df"
    ),
    mistakes.penalty_not_in_loss("logistic", {f" + {PENALTY}": ""}, name="penalty-not-in-f"),
    mistakes.no_penalty(
        "logistic", {'hyperparameters["weight_regularization"]\n    pen': "0\n    pen"}
    ),
    mistakes.penalty_averaged(
        "logistic", {"    penalised = ": "    lam = lam / len(data)\n    penalised = "}
    ),
    mistakes.no_second_term("logistic", {LOSS: "-np.mean(targets * np.log(y)) + lam"}),
    mistakes.log_base_2("logistic", {LOSS: "evaluate(targets, y)[0] / np.log(2) + lam"}),
    mistakes.sum_for_mean("logistic", {LOSS: f"len(data) * {LOSS}", ERRORS: "y - targets"}),
    mistakes.sum_for_mean_in_gradient(
        "logistic", {ERRORS: "y - targets"}, name="sum-for-mean-in-df"
    ),
    mistakes.classes_swapped(
        "logistic",
        {LOSS: LOSS.replace("targets", "1 - targets"), "(y - targets)": "(y + targets - 1)"},
    ),
    mistakes.errors_reversed("logistic", {"(y - targets)": "(targets - y)"}, credit=0.25),
    mistakes.bias_gradient_zero("logistic", {"errors.sum()": "0"}),
    mistakes.bias_gradient_summed("logistic", {"errors.sum()": "np.sum(y - targets)"}),
    mistakes.bias_gradient_first(
        "logistic", {"[data.T @ errors, errors.sum()]": "[errors.sum(), data.T @ errors]"}
    ),
    mistakes.trains_on_validation(
        "run_logistic_regression", {"else load_train()": "else load_valid()"}
    ),
    mistakes.ascent("run_logistic_regression", {"weights - hyper": "weights + hyper"}),
    Mistake(
        "TWO_MEANS_OPTIMA",
        "stationary-for-optimal",
        change={EUCLIDEAN: f"{EUCLIDEAN}, {FIRST_SCALED}, {SECOND_SCALED}"},
        hint="You list every split. Work out the objective of each: which is the lowest?",
        credit=0.25,
    ),
    Mistake(
        "SCALED_METRIC_OPTIMA",
        "first-optimum-only",
        change={f"{SECOND_SCALED},": ""},
        hint="This one is optimal, but it is not alone. Look at the symmetry of the points.",
        credit=0.5,
    ),
    Mistake(
        "SCALED_METRIC_OPTIMA",
        "second-optimum-only",
        change={f"{FIRST_SCALED},": ""},
        hint="This one is optimal, but it is not alone. Look at the symmetry of the points.",
        credit=0.5,
    ),
    Mistake(
        "SCALED_METRIC_OPTIMA",
        "euclidean-optimum",
        change={f"{FIRST_SCALED},": "", SECOND_SCALED: EUCLIDEAN},
        hint="This is the Euclidean optimum. Which points are closest under the new metric?",
    ),
    Mistake(
        "SCALED_METRIC_OPTIMA",
        "means-rescaled",
        change={"(2, 0.5)": "(0.5, 0.5)", "(2, -0.5)": "(0.5, -0.5)"},
        hint="Your means are in rescaled coordinates. The metric changes; the points do not.",
        credit=0.5,
    ),
]
