"""Choices that the handout leaves open, and the mistakes that students make."""

import numpy as np

from grader import Convention, Mistake
from grader.stock import mistakes

LINEAR = ["LR_CalcObj", "LR_CalcGrad", "LR_PredictLabels"]
DESIGN = "np.hstack([np.ones((len(X), 1)), X])"
OBJECTIVE = "np.sum(yTrain * logits - np.logaddexp(0, logits))"
GRADIENT = "design.T @ (yTrain - probabilities)"
STEP = "LR_UpdateParams(wHat, LR_CalcGrad(XTrain, yTrain, wHat), eta=0.01)"
POLYNOMIAL = ["density", "log_likelihood", "objective"]

CONVENTIONS = [
    Convention("log_likelihood", "without-the-half", change={"-np.sum(_res": "-2 * np.sum(_res"}),
    Convention("log_likelihood", "without-the-variance", change={"(2 * sigma**2)\n": "2\n"}),
    Convention(
        "LR_GradientAscent",
        "without-the-first-value",
        change={"np.array(objVals)": "np.array(objVals)[1:]"},
    ),
    Convention(
        "LR_GradientAscent", "one-more-update", change={"return wHat, np": f"return {STEP}, np"}
    ),
    Convention(
        "LR_GradientAscent",
        "one-more-iteration",
        change={
            "if LR_CheckConv(objVals[-2], objVals[-1]": (
                "if len(objVals) > 2 and LR_CheckConv(objVals[-3], objVals[-2]"
            )
        },
    ),
    Convention(
        "LR_GradientAscent",
        "without-the-last-value",
        change={"np.array(objVals)": "np.array(objVals)[:-1]"},
    ),
]

MISTAKES = [
    mistakes.bias_last(LINEAR, {DESIGN: "np.hstack([X, np.ones((len(X), 1))])"}),
    Mistake(
        LINEAR,
        "bias-left-out",
        change={DESIGN: "np.hstack([np.zeros((len(X), 1)), X])"},
        hint="The bias plays no part in your logits. Each includes the first entry of `wHat`.",
    ),
    Mistake(
        LINEAR,
        "ones-column-expected",
        change={DESIGN: "X"},
        works_on=lambda X, y, w: (np.hstack([np.ones((len(X), 1)), X]), y, w),
        hint="Your code needs one weight for each column of X. But X has no column of ones: "
        "`wHat` has one more entry, the bias, and your function must allow for it.",
        credit=0.25,
    ),
    Mistake(
        "LR_CalcObj",
        "mean-for-sum",
        change={OBJECTIVE: OBJECTIVE.replace("sum", "mean")},
        hint="You average over the examples. The log-likelihood of independent examples is the sum "
        "of theirs.",
        credit=0.5,
    ),
    Mistake(
        "LR_CalcObj",
        "wrong-sign",
        change={OBJECTIVE: f"-{OBJECTIVE}"},
        hint="This is the negative log-likelihood, a loss. Gradient ascent needs the "
        "log-likelihood itself, which is never positive.",
        credit=0.5,
    ),
    Mistake(
        "LR_CalcObj",
        "only-positive-examples",
        change={OBJECTIVE: "np.sum(-yTrain * np.logaddexp(0, -logits))"},
        hint="Examples with label 0 add nothing to your objective. What is their probability?",
    ),
    Mistake(
        "LR_CalcGrad",
        "mean-for-sum",
        change={GRADIENT: f"{GRADIENT} / len(XTrain)"},
        hint="You average over the examples. The objective is a sum, so its gradient is a sum too.",
        credit=0.5,
    ),
    Mistake(
        "LR_CalcGrad",
        "wrong-sign",
        change={GRADIENT: f"-{GRADIENT}"},
        hint="This is the gradient of the negative log-likelihood, so it points downhill. "
        "Which comes first in the difference: the label or the probability?",
        credit=0.5,
    ),
    Mistake(
        "LR_CalcGrad",
        "bias-left-out",
        change={"-design @ wHat": "-XTrain @ wHat[1:]"},
        hint="Your probabilities ignore the bias. Each logit includes the first entry of `wHat`.",
    ),
    Mistake(
        "LR_CalcGrad",
        "no-entry-for-bias",
        change={GRADIENT: "XTrain.T @ (yTrain - probabilities)"},
        hint="The gradient has no entry for the bias. It needs one for every entry of `wHat`.",
        credit=0.25,
    ),
    Mistake(
        "LR_UpdateParams",
        "wrong-sign",
        change={"wHat + eta": "wHat - eta"},
        hint="This is a step of gradient descent. The log-likelihood is to be maximised.",
        credit=0.25,
    ),
    Mistake(
        "LR_CheckConv",
        "no-absolute-value",
        change={"abs(newObj - oldObj)": "newObj - oldObj"},
        hint="A large fall in the objective counts as convergence. Test the size of the change.",
        credit=0.5,
    ),
    Mistake(
        "LR_CheckConv",
        "no-absolute-value-reversed",
        change={"abs(newObj - oldObj)": "oldObj - newObj"},
        hint="Any rise in the objective counts as convergence. Test the size of the change.",
    ),
    Mistake(
        "LR_CheckConv",
        "relative-change",
        change={"abs(newObj - oldObj)": "abs(newObj / oldObj - 1)"},
        hint="You test the change as a share of the objective. Test the change itself.",
        credit=0.5,
    ),
    Mistake(
        "LR_GradientAscent",
        "eleven-weights",
        change={"XTrain.shape[1] + 1": "11"},
        hint="You always start with 11 weights, which suits HW4Data.mat alone. "
        "Take the number of features from `XTrain`.",
        credit=0.5,
    ),
    Mistake(
        "LR_GradientAscent",
        "starts-at-one",
        change={"np.zeros((XTrain": "np.ones((XTrain"},
        hint="Your weights start at one. Start them at zero.",
        credit=0.5,
    ),
    Mistake(
        "LR_GradientAscent",
        "loose-tolerance",
        change={"tol=0.001": "tol=0.01"},
        hint="You stop too early: the tolerance should be 0.001.",
        credit=0.5,
    ),
    Mistake(
        "LR_PredictLabels",
        "logit-against-a-half",
        change={"@ wHat > 0)": "@ wHat > 0.5)"},
        hint="You compare the logit with 0.5, which is the threshold for the probability. "
        "Which logit gives a probability of 0.5?",
        credit=0.25,
    ),
    Mistake(
        "LR_PredictLabels",
        "rate-for-count",
        change={"int(np.sum(yHat != yTest))": "np.mean(yHat != yTest)"},
        hint="`numErrors` is a count, and you return a rate.",
        credit=0.5,
    ),
    Mistake(
        POLYNOMIAL,
        "no-square",
        change={"w[3] * x1**2": "w[3] * x1", "x2, x1**2]": "x2, x1]"},
        hint="Look again at the term that w3 multiplies.",
    ),
    Mistake(
        "density",
        "sigma-for-variance",
        change={"(2 * sigma**2)) /": "(2 * sigma)) /"},
        hint="The exponent needs the variance, and `sigma` is the standard deviation.",
        credit=0.5,
    ),
    Mistake(
        "density",
        "sigma-under-the-root",
        change={"np.pi) * sigma)": "np.pi * sigma))"},
        hint="Under the root goes the variance, and `sigma` is the standard deviation.",
        credit=0.5,
    ),
    Mistake(
        "density",
        "not-normalised",
        change={" / (np.sqrt(2 * np.pi) * sigma)": ""},
        hint="A density integrates to 1. Yours lacks the factor that sees to that.",
        credit=0.5,
    ),
    Mistake(
        "log_likelihood",
        "wrong-sign",
        change={"return -np.sum(_residuals": "return np.sum(_residuals"},
        hint="Yours grows as the fit gets worse. A likelihood should fall.",
        credit=0.5,
    ),
    Mistake(
        "objective",
        "maximised",
        change={
            "return np.sum(_residuals": "return -np.sum(_residuals",
            "-2 * features": "2 * features",
        },
        hint="The best weights maximise your function. You are asked for one to minimise.",
        credit=0.5,
    ),
    Mistake(
        "descent_update",
        "ascent",
        change={"w - eta": "w + eta"},
        hint="This step goes uphill, and f is to be minimised.",
        credit=0.25,
    ),
    Mistake(
        "plot_learning_curve",
        "with-replacement",
        change={"permutation(len(XTrain))[:k]": "choice(len(XTrain), k)"},
        hint="Your subsets are drawn with replacement, so some examples come twice.",
        credit=0.5,
    ),
    Mistake(
        "plot_learning_curve",
        "colours-swapped",
        change={
            '"blue", label="Training': '"red", label="Training',
            '"red", label="Test': '"blue", label="Test',
        },
        hint="The two colours are the wrong way round.",
        credit=0.5,
    ),
]
