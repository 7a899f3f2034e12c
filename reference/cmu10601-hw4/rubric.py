"""CMU 10-601, homework 4: gradient descent and logistic regression."""

import re
from contextlib import suppress
from itertools import permutations

import numpy as np

from grader import (
    Assignment,
    Failure,
    Late,
    assume,
    colour_of,
    column,
    defer,
    expect,
    expect_gradient,
    find_boundary,
    find_curve,
    flag,
    matrix,
    recipe,
    require,
    require_labels,
    require_legend,
    require_training_label,
    scalar,
    sequence,
    series_of,
    shared,
    shows_points,
    shuffled,
    text,
    vector,
)
from grader.rubric import binary
from grader.rubric.training import left_to_a_person

hw = Assignment(
    "Gradient descent and logistic regression", late=Late(days=2, credit=0.5), write_up=True
)

HELPERS = ["LR_CalcObj", "LR_CalcGrad", "LR_UpdateParams", "LR_CheckConv"]
CLASSIFIER = ["LR_GradientAscent", "LR_PredictLabels"]


def shape(value, name):
    """One of the template's choices, or a plain word for the right one. A person reads the rest."""
    words = " ".join(re.findall(r"[a-z]+", text(value, name)))
    words = re.sub(r"^(it is )?(an? )?", "", words)
    if re.fullmatch(r"(flat |straight |linear |affine )?(hyper ?plane|plane|line)|linear", words):
        return "hyperplane"
    if words not in ("sigmoid", "paraboloid", "ellipsoid", ""):
        defer("This is not one of the template's words, so a person will read it.")
    return words


code = hw.file("logistic_regression.py", octave=True)
code.function("LR_CalcObj", {"obj": scalar})
code.function("LR_CalcGrad", {"grad": column})
code.function("LR_UpdateParams", {"wHat": column})
code.function("LR_CheckConv", {"hasConverged": flag}, aliases=["LR_CheckConvg"])
code.function("LR_GradientAscent", {"wHat": column, "objVals": vector}, uses=HELPERS)
code.function("LR_PredictLabels", {"yHat": column, "numErrors": scalar})

experiments = hw.file("experiments.py")
experiments.function("count_test_errors", {"numErrors": scalar}, uses=CLASSIFIER)
experiments.function("plot_objective", draws=True)
experiments.function("plot_learning_curve", uses=CLASSIFIER, draws=True)
experiments.function("plot_decision_boundary", draws=True)

answers = hw.answers()
answers.function("density", {"density": scalar})
answers.function("log_likelihood", {"log-likelihood": scalar})
answers.function("objective", {"f": scalar})
answers.function("objective_gradient", {"gradient": vector})
answers.function("descent_update", {"w": vector})
answers.function("logistic_log_likelihood", {"log-likelihood": scalar})
answers.function("partial_w0", {"derivative": scalar})
answers.function("partial_wj", {"derivative": scalar})
answers.value("TEST_ERRORS", scalar)
answers.value("ITERATIONS", scalar)
answers.function("boundary", {"result": scalar})
answers.value("BOUNDARY_SHAPE", shape)


# Inputs

SIGMAS = [2.0, 0.7, 1.3]


@recipe(sigma=SIGMAS)
def observation(rng, sigma):
    x1, x2, y = rng.uniform(-1.5, 1.5, 3).tolist()
    assume(abs(x1) > 0.2 and abs(abs(x1) - 1) > 0.1)
    return rng.uniform(-0.5, 0.5, 4), x1, x2, y, sigma


@recipe(n=range(3, 20), sigma=SIGMAS)
def observations(rng, n, sigma):
    return rng.normal(size=4), *rng.normal(size=(3, n)), sigma


@recipe(n=range(3, 20), sigma=SIGMAS)
def rival_weights(rng, n, sigma):
    return rng.normal(size=(6, 4)), *rng.normal(size=(3, n)), sigma


@recipe(eta=[0.5, 0.01, 0.2])
def descent_step(rng, eta):
    return rng.normal(size=4), rng.normal(size=4), eta


@recipe(n=range(3, 25), p=range(2, 14), handout={"n": 500, "p": 10})
def examples(rng, n, p):
    """As for the other linear classifiers, but with the bias first."""
    w, X = binary.weights_and_data(rng, n, p)
    return X, binary.labels(rng, n), np.roll(w, 1)


held_out_examples = recipe(**examples.choices, handout={"n": 200, "p": 10})(examples.build)
few_examples = recipe(**examples.choices)(examples.build)  # for a property that makes many calls


@recipe(n=range(3, 25), p=range(2, 14))
def flat_examples(rng, n, p):
    X, y, w = examples.build(rng, n, p)
    return X, y.ravel(), w.ravel()


@recipe(n=range(3, 25), p=range(2, 14))
def flat_examples_and_index(rng, n, p):
    return *flat_examples.build(rng, n, p), int(rng.integers(1, p + 1))


@recipe()
def huge_logits():
    return np.array([[900.0], [-900.0]]), np.array([[0.0], [1.0]]), np.array([[0.5], [1.0]])


@recipe(p=range(2, 14), eta=[0.5, 0.01, 0.2, 0.003], handout={"p": 10, "eta": 0.01})
def ascent_step(rng, p, eta):
    return rng.normal(size=(p + 1, 1)), rng.normal(scale=3, size=(p + 1, 1)), eta


@recipe(
    tol=[0.5, 0.001, 0.02, 1e-5], change=[-2.0, 0.5, -0.9, 0.95, 1.05, 3.0], handout={"tol": 0.001}
)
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
    assume(
        np.linalg.norm(X, 2) ** 2 < 400 and np.linalg.norm(X, -2) ** 2 > 40
    )  # no overshoot, no crawl
    return X, y


@recipe()
def course_data():
    from scipy.io import loadmat

    data = loadmat(hw.data("HW4Data.mat"))
    return tuple(data[name].astype(float) for name in ("XTrain", "yTrain", "XTest", "yTest"))


@recipe(n=[30])
def objective_values(rng, n):
    return -60 - np.sort(rng.uniform(0, 300, n))[::-1]


@recipe(p=range(2, 8))
def weights_and_points(rng, p):
    w, points = rng.normal(size=p + 1), rng.normal(size=(8, p))
    assume(abs(w[0]) > 0.3 and np.abs(w[0] + points @ w[1:]).min() > 0.01)
    return w, points


@recipe(p=[8], handout={"p": 10})
def two_strong_features(rng, p):
    """The bias is the largest weight, and the largest feature weight is negative."""
    X = rng.normal(size=(40, p))
    w = np.r_[3.0, rng.permutation([-2.5, 1.5, *np.linspace(-0.25, 0.4, p - 2)])]
    y = (X @ w[1:] > 0).astype(float)
    return X - X.mean(axis=0), y.reshape(-1, 1), w.reshape(-1, 1)


# Problem 1

hw.question("1a", "The density of y").matches("density", observation, points=8)

part = hw.question("1b", "The conditional log-likelihood")


@part.compares("log_likelihood", rival_weights, points=8, cases=30, atol=1e-4)
def up_to_constants(code, weights, *data):
    """It is right, up to constants."""
    first, *others = code.log_likelihood.each((w, *data) for w in weights)
    return {"change from the first w": np.array(others) - first}


part = hw.question("1c", "A function to minimise")


@part.compares("objective", rival_weights, points=8, cases=50)
def ranks_weights(code, weights, *data):
    """It is lower wherever the likelihood is higher."""
    values = np.array(code.objective.each((w, *data) for w in weights))
    return {"ranks of six w, from lowest f": (values[:, None] > values).sum(axis=1)}


part = hw.question("1d", "Its gradient")
STEPS = [1e-5, -1e-5]


def require_substance(student, gradient, w, x1, x2, y, sigma):
    """A made-up f with a constant gradient agrees with itself."""
    others = student.objective_gradient.each([(w + 1, x1, x2, y, sigma), (w, x1, x2, y + 1, sigma)])
    is_constant = any(np.array_equal(gradient, other) for other in others)
    require(not is_constant, "The gradient should depend on both w and y.")


@part.holds("objective_gradient", observations, points=4)
def is_gradient_of_objective(student, w, *data):
    """It agrees with finite differences of your own f."""
    gradient = student.objective_gradient(w, *data)
    expect_gradient(gradient, lambda ws: student.objective.each((v, *data) for v in ws), w)
    require_substance(student, gradient, w, *data)


@part.holds("objective_gradient", observations, points=4)
def is_along_gradient(student, w, *data):
    """It is right apart from its sign or a common factor."""
    gradient = vector(student.objective_gradient(w, *data), "gradient", size=4)
    above, below = (student.objective.each((v, *data) for v in w + h * np.eye(4)) for h in STEPS)
    rises = np.subtract(above, below)
    lengths = np.linalg.norm(gradient) * np.linalg.norm(rises)
    require(
        abs(gradient @ rises) > 0.9999 * lengths, "It is no multiple of the gradient of your f."
    )
    require_substance(student, gradient, w, *data)


hw.question("1e", "The update rule").matches("descent_update", descent_step, points=8)


# Problem 2

part = hw.question("2a", "The conditional log-likelihood")
part.matches("logistic_log_likelihood", flat_examples, points=5, rtol=1e-3)

part = hw.question("2b", "Its partial derivatives")
part.matches("partial_w0", flat_examples, points=2.5)
part.matches("partial_wj", flat_examples_and_index, points=2.5)

part = hw.question("2c", "Logistic regression by gradient ascent")
part.matches("LR_CalcObj", examples, points=4, rtol=1e-3)
hw.advise_on_overflow("LR_CalcObj", huge_logits)


@part.holds("LR_CalcObj", few_examples, points=1, seconds=2)
def ignores_row_order(student, X, y, w):
    """The order of the examples does not matter."""
    before, after = student.LR_CalcObj.each([(X, y, w), (*shuffled(X, y), w)])
    expect(after, before, "The objective changes when the rows come in another order.", name="obj")


part.matches("LR_CalcGrad", examples, points=4, atol=1e-5)


@part.holds("LR_CalcGrad", few_examples, points=1, cases=5, seconds=2)
def agrees_with_objective(student, X, y, w):
    """It agrees with finite differences of your own objective."""
    gradient = student.LR_CalcGrad(X, y, w)
    expect_gradient(gradient, lambda ws: student.LR_CalcObj.each((X, y, v) for v in ws), w)


part.matches("LR_UpdateParams", ascent_step, points=4, seconds=2)


@part.holds("LR_UpdateParams", ascent_step, points=1, seconds=2)
def goes_uphill(student, w, grad, eta):
    """A step goes in the direction of the gradient."""
    step = column(student.LR_UpdateParams(w, grad, eta), "wHat", size=len(w)) - w
    require(np.sum(step * grad) > 0, "The step does not go in the direction of the gradient.")


part.matches("LR_CheckConv", objectives, points=4, seconds=2)


@part.holds("LR_CheckConv", objectives, points=1, seconds=2)
def is_symmetric(student, old, new, tol):
    """No change has converged, and a fall counts as much as a rise."""
    forth, back, still = student.LR_CheckConv.each(
        [(old, new, tol), (new, old, tol), (old, old, tol)]
    )
    require(still, "An objective that does not change at all should count as converged.")
    require(forth == back, "A rise and a fall of the same size get different answers.")


part.matches("LR_GradientAscent", training_set, points=3.5, cases=10, rtol=1e-3, atol=1e-5)
part.must_call("LR_GradientAscent", HELPERS, points=0.5)


@part.holds("LR_GradientAscent", training_set, points=1, cases=2)
def climbs(student, X, y):
    """The objective rises, and no step lowers it."""
    _, values = student.LR_GradientAscent(X, y)
    require((np.diff(values) > -1e-9).all(), "A step of the ascent lowers the objective.")
    require(values[-1] > values[0], "The objective does not rise.")


part.matches("LR_PredictLabels", held_out_examples, points=4, seconds=2)


@part.holds("LR_PredictLabels", few_examples, points=1, seconds=2)
def counts_own_errors(student, X, y, w):
    """`numErrors` counts your own wrong labels, and the labels do not depend on `yTest`."""
    (labels, errors), (blind, _) = student.LR_PredictLabels.each([(X, y, w), (X, 1 - y, w)])
    wrong = np.sum(column(labels, "yHat", size=len(y)) != y)
    expect(errors, wrong, "`numErrors` is not the number of wrong labels.", name="numErrors")
    expect(blind, labels, "The predicted labels depend on `yTest`.", name="yHat")


@shared
def own_fit(student, XTrain, yTrain):
    """The student's weights and objective values. Constant code has no results to report."""
    (w, values), (other, _) = student.LR_GradientAscent.each(
        (XTrain, y) for y in (yTrain, 1 - yTrain)
    )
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


@part.holds("TEST_ERRORS", course_data, points=5, seconds=30)
def is_own_error_count(student, *data):
    """It is the number that your own code gives."""
    errors = own_errors(student, *data)
    require(errors == student.TEST_ERRORS, "This is not the number of errors that your code makes.")


part = hw.question("2f", "The objective during training")


@shared
def objective_plot(student, values):
    """The plots, and the values to show. The ascent may draw its own, if nothing else does."""
    if not student.plot_objective.is_written:
        run = student.LR_GradientAscent.run(*course_data.build()[:2], draws=True)
        if run.axes:
            with left_to_a_person():
                curve = find_curve(run.axes, "the objective", run.value[1])
            return [axes for axes in run.axes if curve in axes.series], run.value[1]
    return student.plot_objective.run(values).axes, values


@part.holds("plot_objective", objective_values, points=2, cases=1, seconds=30)
def shows_objective(student, values):
    """The plot shows the objective against the iteration."""
    plots, values = objective_plot(student, values)
    find_curve(plots, "the objective", values)


@part.holds("plot_objective", objective_values, points=1, cases=1, seconds=30)
def is_labelled(student, values):
    """The plot has axis labels and a title."""
    require_labels(objective_plot(student, values)[0], title=True)


@part.holds("ITERATIONS", course_data, points=2, seconds=30)
def is_own_iteration_count(student, *data):
    """It is the number that your own code takes."""
    _, values = own_fit(student, *data[:2])
    is_close = abs(student.ITERATIONS - len(values)) <= 1  # the start may count, or not
    require(is_close, "This is not the number of iterations that your code takes.")


part = hw.question("2g", "The learning curve")
SIZES = np.arange(10, 501, 10)


@shared
def learning_plot(student, *data):
    return student.plot_learning_curve.run(*data, watch=["LR_GradientAscent"])


@shared
def learning_curves(student, XTrain, yTrain, XTest, yTest):
    """The student's subsets, and the drawn training and test curves of the fits to them."""
    run = learning_plot(student, XTrain, yTrain, XTest, yTest)
    fits = [fit for fit in run.calls_to("LR_GradientAscent") if len(fit.args) > 1]
    by_size = {len(vector(fit.args[1], "yTrain")): fit for fit in fits}
    if not fits or run.counts["LR_GradientAscent"] >= 2 * len(SIZES):
        series_of(run.axes)
        defer("It does not call `LR_GradientAscent` once for each k, so a person will look at it.")
    require(set(SIZES) <= set(by_size), "It should train for each k in 10, 20, ..., 500.")
    fits = [by_size[k] for k in SIZES]
    subsets = [(matrix(fit.args[0], "XTrain"), column(fit.args[1], "yTrain")) for fit in fits]
    weights = [column(sequence(fit.value, size=2)[0], "wHat") for fit in fits]
    on_subsets = student.LR_PredictLabels.each(
        (*s, w) for s, w in zip(subsets, weights, strict=True)
    )
    on_test = student.LR_PredictLabels.each((XTest, yTest, w) for w in weights)
    training, test = (np.array([errors for _, errors in each]) for each in (on_subsets, on_test))
    require(np.ptp(test) > 0, "The test error is the same for every k.")
    counts_rates_and_percentages = [(1, 1), (SIZES, len(yTest)), (SIZES / 100, len(yTest) / 100)]
    tallest = max(max(series.y, default=0) for series in series_of(run.axes))
    per_subset, per_test = min(
        counts_rates_and_percentages,
        key=lambda unit: abs(tallest - max(*training / unit[0], *test / unit[1])),
    )
    return (
        subsets,
        find_curve(run.axes, "the training error", training / per_subset, SIZES),
        find_curve(run.axes, "the test error", test / per_test, SIZES),
    )


@part.holds("plot_learning_curve", course_data, points=4, seconds=120)
def shows_both_errors(student, XTrain, yTrain, *test_set):
    """The plot shows the training and test error of your fits to random subsets, against k."""
    subsets, _, _ = learning_curves(student, XTrain, yTrain, *test_set)
    rows = {row.tobytes() for row in np.hstack([XTrain, yTrain], dtype=np.float32)}
    for X, y in subsets:
        subset = np.hstack([X, y], dtype=np.float32) if len(X) == len(y) else []
        drawn = {row.tobytes() for row in subset}
        require(drawn <= rows, "A subset has examples or labels that the training set does not.")
        require(len(drawn) == len(y), "A subset should have k different examples.")
    require(not np.array_equal(subsets[0][0], XTrain[:10]), "The subsets should be random.")


@part.holds("plot_learning_curve", course_data, points=2, seconds=120)
def is_blue_and_red(student, *data):
    """The training error is blue, the test error is red, and a legend names them."""
    drawn = sorted(series_of(learning_plot(student, *data).axes), key=lambda s: bool(s.label))
    by_colour = {colour_of(series): series for series in drawn}
    training, test = by_colour.get("blue"), by_colour.get("red")
    with suppress(Failure):  # wrong heights have cost already
        _, training, test = learning_curves(student, *data)
    require(training and colour_of(training) == "blue", "The training error should be blue.")
    require(test and colour_of(test) == "red", "The test error should be red.")
    require_legend([training, test])
    require_training_label(training)


part.prose("explanation", "How the two errors change with k, and why", points=4)

part = hw.question("2h", "The decision boundary", extra_credit=True)
part.matches("BOUNDARY_SHAPE", points=2, title="The shape is named rightly")


@part.compares("boundary", weights_and_points, points=3, cases=50)
def separates(code, w, points):
    """It changes sign where the predicted label changes."""
    signs = np.sign(code.boundary.each((w, x) for x in points))
    return {"on the first point's side (1) or the other (-1)": signs * signs[0]}


part = hw.question("2i", "A plot of the decision boundary", extra_credit=True)


@shared
def boundary_plot(student, X, y, w):
    """The plot, and the indices of its horizontal and vertical features."""
    axes = student.plot_decision_boundary.run(X, y, w).axes
    pairs = map(list, permutations(range(X.shape[1]), 2))
    features = next((pair for pair in pairs if shows_points(axes, X[:, pair])), None)
    require(features, "The points are not the examples, in two of their features.")
    return axes, features


@part.holds("plot_decision_boundary", two_strong_features, points=2.5, cases=2)
def shows_examples(student, X, y, w):
    """The examples are drawn in the two strongest features: label 1 in blue, label 0 in red."""
    axes, features = boundary_plot(student, X, y, w)
    are_strong = (np.abs(w[1:][features]) > 1).all()
    require(are_strong, "These are not the two features with the largest absolute weights.")
    for label, colour in enumerate(["red", "blue"]):
        points = X[y.ravel() == label][:, features]
        require(shows_points(axes, points, colour), f"Label {label} should be {colour}.")


@part.holds("plot_decision_boundary", two_strong_features, points=2.5, cases=2)
def shows_boundary(student, X, y, w):
    """The boundary is a black line in the right place."""
    axes, features = boundary_plot(student, X, y, w)
    line = find_boundary(axes, [w[0], *w[1:][features]], within=0.05)
    require(line, "No line follows the decision boundary.")
    require(colour_of(line) == "black", "The boundary should be black.")
