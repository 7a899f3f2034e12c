"""Choices that the handout leaves open, and the mistakes that students make."""

import numpy as np

from grader import Convention, Mistake

LOGITS = "data @ weights[:-1] + weights[-1]"
LIKELIHOODS = "targets * y + (1 - targets) * (1 - y)"
LOSS = "return evaluate(targets, y)[0],"
PENALTY = "alpha / 2 * np.sum(penalised**2)"
UNPENALISED = "    penalised = np"
ROOT_GAINS = '0.420, "waiting": 0.020, "rude": 0.171'
LATER_GAINS = '0.252, "rude": 0.918'

NO_SECOND_TERM = "Examples with target 0 add nothing to your cross-entropy. What should they add?"
BASE_TWO = "Your logarithms are in base 2. A negative log-likelihood has natural ones."
AVERAGED = "You average over the examples. In this assignment the loss is their sum."
SWAPPED = (
    "Your loss treats y as the probability of target 0, and it is that of target 1. "
    "A gradient check cannot notice this."
)
NO_HALF = "Your penalty is twice too large. Look again at the exponent of the Gaussian prior."
NO_BIAS_PRIOR = "Your penalty includes the bias. The prior is on the other weights only."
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
    Mistake(
        "negative_log_posterior",
        "no-half",
        change={"alpha / 2 * w @ w": "alpha * w @ w"},
        hint=NO_HALF,
        credit=0.7,
    ),
    Mistake(
        "negative_log_posterior",
        "alpha-as-variance",
        change={"alpha / 2 * w @ w": "w @ w / (2 * alpha)"},
        hint="You treat alpha as the prior's variance. It is the inverse of the variance.",
        credit=0.6,
    ),
    Mistake(
        "loss_gradient_w",
        "no-prior",
        change={"- t) + alpha * w": "- t)"},
        hint="The prior's term in the loss depends on w too.",
        credit=0.5,
    ),
    Mistake(
        "loss_gradient_w",
        "errors-reversed",
        change={"return X.T @ (sigmoid": "return -X.T @ (sigmoid"},
        hint="The data's part has the sign of the log-likelihood, and the loss has its negative.",
        credit=0.5,
    ),
    Mistake(
        "loss_gradient_w0",
        "bias-penalised",
        change={"np.sum(sigmoid(X @ w + w0) - t)": "np.sum(sigmoid(X @ w + w0) - t) + alpha * w0"},
        hint=NO_BIAS_PRIOR,
        credit=0.5,
    ),
    Mistake(
        "descend_on_loss",
        "ascent",
        change={"w - eta": "w + eta", "w0 - eta": "w0 + eta"},
        hint="These steps go uphill, and the loss is to be minimised.",
        credit=0.4,
    ),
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
    Mistake(
        "run_knn",
        "farthest",
        change={"argsort(distances)": "argsort(-distances)"},
        hint="These are the votes of the k farthest examples.",
        credit=0.25,
    ),
    Mistake(
        "run_knn",
        "nearest-left-out",
        change={"[:, :k]": "[:, 1 : k + 1]"},
        hint="You skip the nearest example. A query is not in the training set, so it counts.",
        credit=0.5,
    ),
    Mistake(
        "run_knn",
        "k-ignored",
        change={"[:, :k]": "[:, :1]"},
        hint="Only the nearest example votes, whatever k is.",
        credit=0.25,
    ),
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
        hint="You treat the first weight as the bias. In this assignment the bias is the last one.",
        credit=0.5,
    ),
    Mistake(
        ["logistic_predict", "logistic", "logistic_pen"],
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
    Mistake(
        "evaluate", "mean-for-sum", change={"-np.sum(": "-np.mean("}, hint=AVERAGED, credit=0.5
    ),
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
        "logistic",
        "no-second-term",
        change={LOSS: "return -np.sum(targets * np.log(y)),"},
        hint=NO_SECOND_TERM,
        credit=0.25,
    ),
    Mistake(
        "logistic",
        "log-base-2",
        change={LOSS: "return evaluate(targets, y)[0] / np.log(2),"},
        hint=BASE_TWO,
        credit=0.5,
    ),
    Mistake(
        "logistic",
        "mean-for-sum",
        change={
            LOSS: "return evaluate(targets, y)[0] / len(data),",
            "= y - targets": "= (y - targets) / len(data)",
        },
        hint=AVERAGED,
        credit=0.5,
    ),
    Mistake(
        "logistic",
        "classes-swapped",
        change={LOSS: "return evaluate(1 - targets, y)[0],", "= y - targets": "= y + targets - 1"},
        hint=SWAPPED,
        credit=0.25,
    ),
    Mistake(
        "logistic",
        "errors-reversed",
        change={"= y - targets": "= targets - y"},
        hint="This is the gradient of the log-likelihood, and `f` is its negative. "
        "Which comes first in the difference: the target or the probability?",
        credit=0.5,
    ),
    Mistake(
        "logistic",
        "bias-gradient-zero",
        change={"errors.sum()": "0"},
        hint="The bias's entry of `df` is 0, but the bias does affect y.",
        credit=0.25,
    ),
    Mistake(
        "logistic",
        "bias-gradient-averaged",
        change={"errors.sum()": "errors.mean()"},
        hint="The bias's entry of `df` is a mean over the examples, and the others are sums.",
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
        "logistic_pen",
        "penalty-subtracted",
        change={f"+ {PENALTY}": f"- {PENALTY}", "df + alpha": "df - alpha"},
        hint="Your penalty rewards large weights. The loss has the negative of the log prior.",
        credit=0.5,
    ),
    Mistake(
        "logistic_pen",
        "penalty-subtracted-in-df",
        change={"df + alpha": "df - alpha"},
        hint="In `df` the penalty has the wrong sign, so descent would make the weights grow.",
        credit=0.5,
    ),
    Mistake(
        "logistic_pen",
        "bias-penalised",
        change={"np.vstack([weights[:-1], 0])": "weights"},
        hint=NO_BIAS_PRIOR,
        credit=0.6,
    ),
    Mistake(
        "logistic_pen",
        "bias-penalised-in-f",
        change={"np.sum(penalised**2)": "np.sum(weights**2)"},
        hint="The penalty in `f` includes the bias. The prior is on the other weights only.",
        credit=0.4,
    ),
    Mistake(
        "logistic_pen",
        "bias-penalised-in-df",
        change={"alpha * penalised": "alpha * weights"},
        hint="The bias's entry of `df` has a penalty term, but the bias has no prior.",
        credit=0.4,
    ),
    Mistake(
        "logistic_pen",
        "no-half",
        change={PENALTY: "alpha * np.sum(penalised**2)"},
        hint=NO_HALF,
        credit=0.5,
    ),
    Mistake(
        "logistic_pen",
        "no-half-in-either",
        change={UNPENALISED: f"    alpha = 2 * alpha\n{UNPENALISED}"},
        hint=NO_HALF,
        credit=0.5,
    ),
    Mistake(
        "logistic_pen",
        "penalty-not-in-df",
        change={" + alpha * penalised": ""},
        hint="`f` has the penalty and `df` does not. `df` is the gradient of all of `f`.",
        credit=0.25,
    ),
    Mistake(
        "logistic_pen",
        "penalty-not-in-f",
        change={f" + {PENALTY}": ""},
        hint="`df` has the penalty and `f` does not. `f` is the whole loss.",
        credit=0.25,
    ),
    Mistake(
        "logistic_pen",
        "switch-for-alpha",
        change={UNPENALISED: f"    alpha = 1\n{UNPENALISED}"},
        hint='Your alpha is always 1. It is "weight_decay"; "weight_regularization" is a switch.',
        credit=0.5,
    ),
    Mistake(
        "logistic_pen",
        "alpha-as-variance",
        change={UNPENALISED: f"    alpha = 1 / alpha\n{UNPENALISED}"},
        hint="You treat alpha as the prior's variance. It is the inverse of the variance.",
        credit=0.5,
    ),
    Mistake(
        "logistic_pen",
        "mean-for-sum",
        change={UNPENALISED: f"    f, df = f / len(data), df / len(data)\n{UNPENALISED}"},
        hint=AVERAGED,
        credit=0.5,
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
        "run_logistic_regression",
        "not-divided-by-n",
        change={"df / len(inputs)": "df"},
        hint="`df` is a sum over the examples. Divide it by their number, so that one learning "
        "rate suits both training sets.",
        credit=0.5,
    ),
]
