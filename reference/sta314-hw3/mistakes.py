"""The mistakes that students make."""

import numpy as np

from grader import Mistake

LOGITS = "data @ weights[:-1] + weights[-1]"
LIKELIHOODS = "targets * y + (1 - targets) * (1 - y)"
LOSS = "evaluate(targets, y)[0] + lam"
PENALTY = "lam / 2 * np.sum(penalised**2)"
ERRORS = "(y - targets) / len(data)"
EUCLIDEAN = "[([1, 2], (0, 0)), ([3], (4, 0))]"
FIRST_SCALED = "[([1, 3], (2, 0.5)), ([2], (0, -1))]"
SECOND_SCALED = "[([2, 3], (2, -0.5)), ([1], (0, 1))]"

NO_SECOND_TERM = "Examples with target 0 add nothing to your cross-entropy. What should they add?"
BASE_TWO = "Your logarithms are in base 2. The handout's are natural."
SUMMED = "You sum over the examples. In this homework the cross-entropy is their mean."
SWAPPED = (
    "Your loss treats y as the probability of target 0, and it is that of target 1. "
    "A gradient check cannot notice this."
)

MISTAKES = [
    Mistake(
        "logistic_predict",
        "no-sigmoid",
        change={f"sigmoid({LOGITS})": LOGITS},
        hint="These are logits, which can be any number. What turns a logit into a probability?",
    ),
    Mistake(
        "logistic_predict",
        "classes-swapped",
        change={f"sigmoid({LOGITS})": f"1 - sigmoid({LOGITS})"},
        hint="This is the probability of target 0, and y is that of target 1. "
        "Check the sign in the exponent.",
        credit=0.25,
    ),
    Mistake(
        "logistic_predict",
        "bias-first",
        change={LOGITS: "data @ weights[1:] + weights[0]"},
        hint="You treat the first weight as the bias. In this homework the bias is the last one.",
        credit=0.5,
    ),
    Mistake(
        ["logistic_predict", "logistic"],
        "ones-column-expected",
        change={
            LOGITS: "data @ weights",
            "np.vstack([data.T @ errors, errors.sum()])": "data.T @ errors",
        },
        works_on=lambda weights, data, *rest: (weights, np.c_[data, np.ones(len(data))], *rest),
        hint="Your code needs one weight for each column of `data`. But `data` has no column of "
        "ones: `weights` has one more entry, the bias, and your code must allow for it.",
        credit=0.25,
    ),
    Mistake(
        "logistic_predict",
        "bias-left-out",
        change={LOGITS: "data @ weights[:-1]"},
        hint="The bias plays no part in your logits. Every example's logit includes it.",
        credit=0.25,
    ),
    Mistake(
        "evaluate",
        "no-second-term",
        change={LIKELIHOODS: "y**targets"},
        hint=NO_SECOND_TERM,
        credit=0.25,
    ),
    Mistake("evaluate", "log-base-2", change={"np.log(": "np.log2("}, hint=BASE_TWO, credit=0.5),
    Mistake("evaluate", "sum-for-mean", change={"-np.mean(": "-np.sum("}, hint=SUMMED, credit=0.5),
    Mistake(
        "evaluate",
        "classes-swapped",
        change={LIKELIHOODS: "targets * (1 - y) + (1 - targets) * y"},
        hint=SWAPPED,
        credit=0.25,
    ),
    Mistake(
        "evaluate",
        "percentage",
        change={"np.mean((y > 0.5)": "100 * np.mean((y > 0.5)"},
        hint="`frac_correct` is a fraction from 0 to 1, and you return a percentage.",
        credit=0.5,
    ),
    Mistake(
        "evaluate",
        "error-rate",
        change={"== targets": "!= targets"},
        hint="This is the share of examples that are classified wrongly.",
        credit=0.25,
    ),
    Mistake(
        "logistic",
        "penalty-subtracted",
        change={f"+ {PENALTY}": f"- {PENALTY}", "+ lam * penalised": "- lam * penalised"},
        hint="Your penalty rewards large weights. It should make the loss larger.",
        credit=0.5,
    ),
    Mistake(
        "logistic",
        "penalty-subtracted-in-df",
        change={"+ lam * penalised": "- lam * penalised"},
        hint="In `df` the penalty has the wrong sign, so descent would make the weights grow.",
        credit=0.5,
    ),
    Mistake(
        "logistic",
        "bias-penalised",
        change={"np.vstack([weights[:-1], 0])": "weights"},
        hint="Your penalty includes the bias. The handout penalises only the other weights.",
        credit=0.5,
    ),
    Mistake(
        "logistic",
        "bias-penalised-in-f",
        change={"np.sum(penalised**2)": "np.sum(weights**2)"},
        hint="The penalty in `f` includes the bias. The handout penalises only the other weights.",
        credit=0.25,
    ),
    Mistake(
        "logistic",
        "bias-penalised-in-df",
        change={"+ lam * penalised": "+ lam * weights"},
        hint="The bias's entry of `df` has a penalty term, but the bias is not penalised.",
        credit=0.25,
    ),
    Mistake(
        "logistic",
        "no-half",
        change={"lam / 2 *": "lam *"},
        hint="The penalty in `f` is twice the handout's. Look again at its factor.",
        credit=0.5,
    ),
    Mistake(
        "logistic",
        "no-half-in-either",
        change={"lam / 2 *": "lam *", "+ lam * penalised": "+ 2 * lam * penalised"},
        hint="Your penalty is twice the handout's, in `f` and in `df`. Look again at its factor.",
        credit=0.5,
    ),
    Mistake(
        "logistic",
        "penalty-not-in-df",
        change={" + lam * penalised": ""},
        hint="`f` has the penalty and `df` does not. `df` is the gradient of all of `f`.",
        credit=0.25,
    ),
    Mistake(
        "logistic",
        "penalty-not-in-f",
        change={f" + {PENALTY}": ""},
        hint="`df` has the penalty and `f` does not. `f` is the whole loss.",
        credit=0.25,
    ),
    Mistake(
        "logistic",
        "no-penalty",
        change={'hyperparameters["weight_regularization"]\n    pen': "0\n    pen"},
        hint="Lambda has no effect on your loss or its gradient. The handout's loss has two terms.",
        credit=0.25,
    ),
    Mistake(
        "logistic",
        "penalty-averaged",
        change={"    penalised = ": "    lam = lam / len(data)\n    penalised = "},
        hint="You divide the penalty by N too. Only the cross-entropy is averaged.",
        credit=0.5,
    ),
    Mistake(
        "logistic",
        "no-second-term",
        change={LOSS: "-np.mean(targets * np.log(y)) + lam"},
        hint=NO_SECOND_TERM,
        credit=0.25,
    ),
    Mistake(
        "logistic",
        "log-base-2",
        change={LOSS: "evaluate(targets, y)[0] / np.log(2) + lam"},
        hint=BASE_TWO,
        credit=0.5,
    ),
    Mistake(
        "logistic",
        "sum-for-mean",
        change={LOSS: f"len(data) * {LOSS}", ERRORS: "y - targets"},
        hint=SUMMED,
        credit=0.5,
    ),
    Mistake(
        "logistic",
        "sum-for-mean-in-df",
        change={ERRORS: "y - targets"},
        hint="`df` sums over the examples. The loss is a mean, so its gradient is a mean too.",
        credit=0.5,
    ),
    Mistake(
        "logistic",
        "classes-swapped",
        change={LOSS: LOSS.replace("targets", "1 - targets"), "(y - targets)": "(y + targets - 1)"},
        hint=SWAPPED,
        credit=0.25,
    ),
    Mistake(
        "logistic",
        "errors-reversed",
        change={"(y - targets)": "(targets - y)"},
        hint="The cross-entropy's part of `df` points downhill. "
        "Which comes first in the difference: the target or the probability?",
        credit=0.25,
    ),
    Mistake(
        "logistic",
        "bias-gradient-zero",
        change={"errors.sum()": "0"},
        hint="The bias's entry of `df` is 0. The bias has no penalty, but it does affect y.",
        credit=0.25,
    ),
    Mistake(
        "logistic",
        "bias-gradient-summed",
        change={"errors.sum()": "np.sum(y - targets)"},
        hint="The bias's entry of `df` is a sum over the examples, and the others are means.",
        credit=0.5,
    ),
    Mistake(
        "logistic",
        "bias-gradient-first",
        change={"[data.T @ errors, errors.sum()]": "[errors.sum(), data.T @ errors]"},
        hint="The bias's entry comes first in your `df`. It belongs last, as in `weights`.",
        credit=0.25,
    ),
    Mistake(
        "run_logistic_regression",
        "trains-on-validation",
        change={"else load_train()": "else load_valid()"},
        hint="Results on the validation set say something about new examples only if its own "
        "examples play no part in the gradient.",
    ),
    Mistake(
        "run_logistic_regression",
        "ascent",
        change={"weights - hyper": "weights + hyper"},
        hint="The gradient points to where the loss rises fastest, and it is to be minimised.",
        credit=0.25,
    ),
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
