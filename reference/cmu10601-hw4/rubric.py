"""CMU 10-601, homework 4: gradient descent and logistic regression."""

import re

import numpy as np

from grader import Assignment, Late, arrays, assume, defer, expect, recipe, require, shared, stock
from grader.stock import binary
from grader.values.forms import column, scalar, sequence, text, vector

TITLE = "Gradient descent and logistic regression"
hw = Assignment(TITLE, late=Late(days=2, credit=0.5), write_up=True)
hw.file("logistic_regression.py", octave=True)
for name in ("log_likelihood", "logistic_log_likelihood"):
    hw.declare(name, "log-likelihood")
hw.declare("objective", "f")
hw.declare("objective_gradient", {"gradient": vector})
hw.declare("LR_CalcObj", "obj")
hw.declare("LR_CalcGrad", {"grad": column})
hw.declare("LR_UpdateParams", {"wHat": column})
hw.declare("LR_CheckConv", "hasConverged", aliases=["LR_CheckConvg"])
hw.declare("LR_GradientAscent", (column, vector))
hw.declare("LR_PredictLabels", {"yHat": column, "numErrors": scalar})

SIGMAS = [2.0, 0.7, 1.3]
dataset = arrays(w="4", x1="n", x2="n", y="n", sigma=SIGMAS, n=range(3, 20))
rival_weights = arrays(w="6 4", x1="n", x2="n", y="n", sigma=SIGMAS, n=range(3, 20))
observation = arrays(w="4", x1=[-0.5, 0.4, 1.5, -1.3], x2="", y="", sigma=SIGMAS)

hw.question("1a", "The density of y").matches("density", observation, points=8, returns="density")
part = hw.question("1b", "The conditional log-likelihood")
stock.up_to_a_constant(part, "log_likelihood", dataset, points=8, cases=30, name="up_to_constants")
part = hw.question("1c", "A function to minimise")
heading = {"name": "ranks_weights", "title": "It is lower wherever the likelihood is higher"}
stock.ranks_alike(part, "objective", rival_weights, over="w", points=8, cases=50, **heading)

part = hw.question("1d", "Its gradient")
own_f = {"of": "objective", "wrt": "w", "depends_on": ["w", "y"], "points": 4}
part.gradient("objective_gradient", dataset, name="is_gradient_of_objective", **own_f)
part.gradient("objective_gradient", dataset, name="is_along_gradient", any_factor=True, **own_f)

part = hw.question("1e", "The update rule")
descent_step = arrays(w="4", gradient="4", eta=[0.5, 0.01, 0.2])
part.matches("descent_update", descent_step, points=8, returns={"w": vector})


@recipe(n=range(3, 25), p=range(2, 14), handout={"n": 500, "p": 10})
def examples(rng, n, p):
    """As for the other linear classifiers, but with the bias first."""
    w, X = binary.weights_and_data(rng, n, p)
    return X, binary.labels(rng, n), np.roll(w, 1)


@recipe(**examples.choices)
def flat_examples(rng, n, p):
    X, y, w = examples.build(rng, n, p)
    return X, y.ravel(), w.ravel()


@recipe(**examples.choices)
def flat_examples_and_index(rng, n, p):
    return *flat_examples.build(rng, n, p), int(rng.integers(1, p + 1))


part = hw.question("2a", "The conditional log-likelihood")
part.matches("logistic_log_likelihood", flat_examples, points=5, rtol=1e-3)
part = hw.question("2b", "Its partial derivatives")
part.matches("partial_w0", flat_examples, points=2.5, returns="derivative")
part.matches("partial_wj", flat_examples_and_index, points=2.5, returns="derivative")

held_out_examples = recipe(**examples.choices, handout={"n": 200, "p": 10})(examples.build)
few_examples = recipe(**examples.choices)(examples.build)  # for a property that makes many calls
huge_logits = arrays(X=np.c_[[900.0, -900.0]], y=np.c_[[0.0, 1.0]], w=np.c_[[0.5, 1.0]])
ETAS, TOLERANCES = [0.5, 0.01, 0.2, 0.003], [0.5, 0.001, 0.02, 1e-5]
step = arrays(w="p+1 1", grad="p+1 1", eta=ETAS, p=range(2, 14), handout={"p": 10, "eta": 0.01})


@recipe(tol=TOLERANCES, change=[-2.0, 0.5, -0.9, 0.95, 1.05, 3.0], handout={"tol": 0.001})
def objectives(rng, tol, change):
    """The objective moves by `change` tolerances, so never by exactly one."""
    old = float(rng.uniform(-300, -5) if rng.random() < 0.5 else rng.uniform(-2.5, -2.1))
    return old, old + change * tol, tol


@recipe(p=range(2, 14), handout={"p": 10})
def training_set(rng, p):
    """Labels that no boundary separates, and a scale at which eta = 0.01 converges quickly."""
    n = 6 if p == 2 else 90
    X = rng.normal(scale=5 if p == 2 else 1.4, size=(n, p))
    y = (X[:, :1] + rng.normal(scale=5, size=(n, 1)) > -1).astype(float)
    repeats = n // 3
    X[-repeats:], y[-repeats:] = X[:repeats], 1 - y[:repeats]
    assume(np.linalg.norm(X, 2) ** 2 < 400 and np.linalg.norm(X, -2) ** 2 > 40)
    return X, y


part = hw.question("2c", "Logistic regression by gradient ascent")
part.matches("LR_CalcObj", examples, points=4, rtol=1e-3)
hw.advise_on_overflow("LR_CalcObj", huge_logits)
part.ignores_row_order("LR_CalcObj", few_examples, rows=["XTrain", "yTrain"], points=1, seconds=2)
part.matches("LR_CalcGrad", examples, points=4, atol=1e-5)
own_objective = {"of": "LR_CalcObj", "wrt": "wHat", "name": "agrees_with_objective"}
part.gradient("LR_CalcGrad", few_examples, points=1, cases=5, seconds=2, **own_objective)
part.matches("LR_UpdateParams", step, points=4, seconds=2)
stock.follows_gradient(part, "LR_UpdateParams", step, ascent=True, points=1, seconds=2)
part.matches("LR_CheckConv", objectives, points=4, seconds=2)


@part.holds("LR_CheckConv", objectives, points=1, seconds=2)
def is_symmetric(student, old, new, tol):
    """No change has converged, and a fall counts as much as a rise."""
    calls = [(old, new, tol), (new, old, tol), (old, old, tol)]
    forth, back, still = student.LR_CheckConv.each(calls)
    require(still, "An objective that does not change at all should count as converged.")
    require(forth == back, "A rise and a fall of the same size get different answers.")


HELPERS = ["LR_CalcObj", "LR_CalcGrad", "LR_UpdateParams", "LR_CheckConv"]
part.matches("LR_GradientAscent", training_set, points=3.5, cases=10, rtol=1e-3, atol=1e-5)
part.must_call("LR_GradientAscent", HELPERS, points=0.5)
stock.always_improves(part, "LR_GradientAscent", training_set, ascent=True, points=1, cases=2)
part.matches("LR_PredictLabels", held_out_examples, points=4, seconds=2)


@part.holds("LR_PredictLabels", few_examples, points=1, seconds=2)
def counts_own_errors(student, X, y, w):
    """`numErrors` counts your own wrong labels, and the labels do not depend on `yTest`."""
    (labels, errors), (blind, _) = student.LR_PredictLabels.each([(X, y, w), (X, 1 - y, w)])
    wrong = np.sum(column(labels, "yHat", size=len(y)) != y)
    expect(errors, wrong, "`numErrors` is not the number of wrong labels.", name="numErrors")
    expect(blind, labels, "The predicted labels depend on `yTest`.", name="yHat")


@recipe()
def course_data():
    from scipy.io import loadmat

    data = loadmat(hw.data("HW4Data.mat"))
    return tuple(data[name].astype(float) for name in ("XTrain", "yTrain", "XTest", "yTest"))


@shared
def own_fit(student, X, y):
    """The student's weights and objective values. Constant code has no results to report."""
    (w, values), (other, _) = student.LR_GradientAscent.each([(X, y), (X, 1 - y)])
    require(not np.array_equal(w, other), "Your `LR_GradientAscent` does not depend on the labels.")
    return w, values


def own_errors(student, XTrain, yTrain, XTest, yTest):
    w, _ = own_fit(student, XTrain, yTrain)
    (_, errors), (_, other) = student.LR_PredictLabels.each((XTest, yTest, v) for v in (w, -w))
    require(errors != other, "Your `numErrors` does not depend on the weights.")
    return errors


part = hw.question("2d", "Train and predict")


@part.holds("count_test_errors", course_data, points=0, seconds=30)
def trains_then_tests(student, *data):
    """It gives the test errors of your own classifier."""
    expect(student.count_test_errors(*data), own_errors(student, *data), name="numErrors")


part = hw.question("2e", "The number of test errors")


@part.holds("TEST_ERRORS", course_data, points=5, seconds=30, returns=scalar)
def is_own_error_count(student, *data):
    """It is the number that your own code gives."""
    errors = own_errors(student, *data)
    require(errors == student.TEST_ERRORS, "This is not the number of errors that your code makes.")


def ascent(student):
    return student.LR_GradientAscent.run(*course_data.build()[:2], draws=True)


part = hw.question("2f", "The objective during training")
plot = stock.ProgressPlot("plot_objective", arrays(objVals="30"), "the objective", fallback=ascent)
plot.is_drawn(part, points=2, seconds=30, name="shows_objective")
plot.is_labelled(part, points=1, seconds=30)


@part.holds("ITERATIONS", course_data, points=2, seconds=30, returns=scalar)
def is_own_iteration_count(student, *data):
    """It is the number that your own code takes."""
    _, values = own_fit(student, *data[:2])
    is_close = abs(student.ITERATIONS - len(values)) <= 1  # the start may count, or not
    require(is_close, "This is not the number of iterations that your code takes.")


def errors_of(student, fits):
    calls = ((X, y, column(sequence(fit, size=2)[0], "wHat")) for X, y, fit in fits)
    return [errors for _, errors in student.LR_PredictLabels.each(calls)]


part = hw.question("2g", "The learning curve")
SIZES = range(10, 501, 10)
curve = stock.LearningCurve(
    "plot_learning_curve", course_data, "LR_GradientAscent", SIZES, errors_of
)
curve.is_drawn(part, points=4, seconds=120)
curve.has_colours(part, "blue", "red", points=2, seconds=120)
part.prose("explanation", "How the two errors change with k, and why", points=4)


def shape(value, name):
    """One of the template's choices, or a plain word for the right one. A person reads the rest."""
    words = re.sub(r"^(it is )?(an? )?", "", " ".join(re.findall(r"[a-z]+", text(value, name))))
    if re.fullmatch(r"(flat |straight |linear |affine )?(hyper ?plane|plane|line)|linear", words):
        return "hyperplane"
    if words not in ("sigmoid", "paraboloid", "ellipsoid", ""):
        defer("This is not one of the template's words, so a person will read it.")
    return words


def is_clear(w, points):
    return abs(w[0]) > 0.3 and np.abs(w[0] + points @ w[1:]).min() > 0.01


part = hw.question("2h", "The decision boundary", extra_credit=True)
part.matches("BOUNDARY_SHAPE", points=2, title="The shape is named rightly", returns=shape)
weights_and_points = arrays(w="p+1", x="8 p", p=range(2, 8), where=is_clear)
stock.separates_alike(part, "boundary", weights_and_points, over="x", points=3, cases=50)
part = hw.question("2i", "A plot of the decision boundary", extra_credit=True)


@recipe(p=[8], handout={"p": 10})
def two_strong_features(rng, p):
    """The bias is the largest weight, and the largest feature weight is negative."""
    X = rng.normal(size=(40, p))
    w = np.r_[3.0, rng.permutation([-2.5, 1.5, *np.linspace(-0.25, 0.4, p - 2)])]
    y = (X @ w[1:] > 0).astype(float)
    return X - X.mean(axis=0), y.reshape(-1, 1), w.reshape(-1, 1)


@part.holds("plot_decision_boundary", two_strong_features, points=2.5, cases=2)
def shows_examples(student, X, y, w):
    """The examples are drawn in the two strongest features: label 1 in blue, label 0 in red."""
    axes, features = stock.scatter_plot(student, "plot_decision_boundary", X, y, w)
    are_strong = (np.abs(w[1:][features]) > 1).all()
    require(are_strong, "These are not the two features with the largest absolute weights.")
    stock.require_class_colours(axes, X[:, features], y, ["red", "blue"])


@part.holds("plot_decision_boundary", two_strong_features, points=2.5, cases=2)
def shows_boundary(student, X, y, w):
    """The boundary is a black line in the right place."""
    axes, features = stock.scatter_plot(student, "plot_decision_boundary", X, y, w)
    stock.require_line(axes, [w[0], *w[1:][features]], within=0.05, colour="black")
