"""UC Irvine CS275P, homework 3: Gaussian classifiers and logistic regression."""

import numpy as np

from grader import (
    Assignment,
    arrays,
    assume,
    defer,
    expect,
    matrix,
    recipe,
    require,
    scalar,
    sequence,
    shared,
    show_regions,
    stock,
    vector,
)
from grader.stock import datasets, fraction, fractions, with_bias

TITLE = "Gaussian classifiers and logistic regression"
hw = Assignment(TITLE, given=["utils.py"], seconds=10, write_up=True)

LOSS, GRADIENT = "loss_func_logistic", "gradient_loss_func_logistic"
GAMMA = "gamma_logistic_regression_model"
LINEAR, LOGISTIC = "toy_linear_regression_model", "toy_logistic_regression_model"
PLOTS = {LINEAR: "plot_least_squares", LOGISTIC: "plot_logistic_regression"}
SCORES = ["train_accuracy", "train_loss", "test_accuracy", "test_loss"]
OPTIONS, ALPHA = {"maxiter": 5000}, 1e-6

# The course's own starter has this one finished, in a file that students need not hand in.
hw.declare("generate_features", {"phi": matrix}, in_write_up=True)
hw.declare("partial_wkm", "derivative")
hw.declare(GAMMA, dict(zip(SCORES, [fraction, scalar, fraction, scalar], strict=True)))
for model, plot in PLOTS.items():
    hw.declare(plot, draws=True)
    hw.declare(model, {"train_error": scalar, "test_error": scalar, "w_hat": matrix})

# Question 1

# n is never K, where labels would broadcast against a row of probabilities.
SIZES = {"n": range(5, 20), "M": range(2, 8), "K": [3, 2, 4], "alpha": [0.5, 2.0, 0.3]}
FITTING = {"n": [20, 30, 45], "M": [2, 3, 4], "alpha": [3.0, 5.0, 8.0]}

inputs = arrays(x="n D", n=range(3, 14), D=range(2, 7), handout={"D": 10})
HUGE = with_bias([900, -900])
huge_logits = arrays(w=np.array([0.5, -1, -1, 1]), x=HUGE, t=np.arange(2), K=2, alpha=ALPHA)


@recipe(**SIZES, handout={"K": 2, "alpha": ALPHA})
def examples(rng, n, M, K, alpha):
    return *datasets.softmax_examples(rng, n, M, K), K, alpha


@recipe(**SIZES)
def examples_and_index(rng, n, M, K, alpha):
    w, x, t = datasets.softmax_examples(rng, n, M, K)
    return w.reshape(M, K), x, np.eye(K)[t], alpha, int(rng.integers(K)), int(rng.integers(M))


@recipe(**FITTING, K=[3, 2, 4], handout={"M": 3, "K": 3, "alpha": ALPHA})
def toy_problem(rng, n, M, K, alpha, reference):
    """The arguments, and the best weights. Those are small, so every optimiser finds them."""
    args = (*datasets.two_sets(rng, n, M, K), OPTIONS, alpha)
    *_, best = reference.toy_logistic_regression_model(*args)
    assume(0.3 < np.abs(best).max() < 3)
    return args, best


@recipe(**FITTING, handout={"alpha": ALPHA})
def binary_problem(rng, n, M, alpha, reference):
    """The arguments, and the right scores. No example is close to the boundary."""
    (phi, phi_test, T, T_test, *settings), best = toy_problem.build(rng, n, M, 2, alpha, reference)
    assume(stock.winning_margin(best, np.vstack([phi, phi_test])).min() > 0.03)
    args = (phi, phi_test, T.argmax(axis=1), T_test.argmax(axis=1), *settings)
    return args, dict(zip(SCORES, reference.gamma_logistic_regression_model(*args), strict=True))


@recipe()
def slow_gamma():
    """As on the gamma data, BFGS takes over 30 steps to near the lowest loss."""
    phi, t = datasets.uneven_features(160, 2, np.geomspace(3, 0.02, 30))
    return phi, phi[:45], t, t[:45], OPTIONS, ALPHA


def read(name):
    from scipy.io import loadmat

    return loadmat(hw.data(f"{name}.mat"))


@shared
def fit(student, model, args):
    return stock.run_optimiser(getattr(student, model), args, watch=[LOSS, GRADIENT])


part = hw.question("1a", "A partial derivative of the objective")


@part.compares("partial_wkm", examples_and_index, points=6, cases=30, atol=1e-5)
def values(code, *case):
    """It is a formula that gives the right value."""
    derivative = code.partial_wkm(*case)
    W = np.zeros((2, 2))
    stock.require_formula(lambda x, t: code.partial_wkm(W, x, np.eye(2)[t], ALPHA, 1, 1))
    return {"derivative": derivative}


part = hw.question("1b", "Training on the gamma data")
for kind, name in enumerate(["linear", "diagonal_quadratic", "general_quadratic"]):
    title, points = f"The {name.replace('_', ' ')} features are right", [1, 1, 1.5][kind]

    @part.compares("generate_features", inputs, points=points, name=name, title=title)
    def features(code, x, kind=kind):
        phi = code.generate_features(x, kind)
        order = 1 + np.lexsort(phi[::-1, 1:].round(9))
        return {"phi, with the columns after the first sorted": phi[:, [0, *order]]}


@part.holds("generate_features", inputs, points=0.5)
def goes_row_by_row(student, x):
    """An example's features, and their order, do not depend on the other examples."""
    whole, rest = student.generate_features.each([(x, 2), (x[1:], 2)])
    require(len(whole) == len(x), "There should be one row for each example.")
    require(whole.size > x.size, "There should be more features than inputs.")
    expect(rest, whole[1:], "The other rows change when the first is left out.", name="phi")


def compare_scores(part, name, subset, *, points, rtol):
    title = f"On small data sets, the scores on the {subset} set are those of the best weights"

    @part.holds(GAMMA, binary_problem, points=points, seconds=30, name=name, title=title)
    def has_best_scores(student, args, right):
        found = dict(zip(SCORES, fit(student, GAMMA, args).value, strict=True))
        message = "The loss or the accuracy is not that of the weights that minimise the objective."
        for score, tolerance in ((f"{subset}_loss", rtol), (f"{subset}_accuracy", 0)):
            expect(found[score], right[score], message, name=score, rtol=tolerance, atol=0.006)


part.matches(LOSS, examples, points=3.5, rtol=1e-3, returns="loss")
part.ignores_row_order(LOSS, examples, points=0.5, rows=["x", "t"], depends_on="t")
part.matches(GRADIENT, examples, points=3, atol=1e-4, returns={"gradient": vector})
stock.keeps_one_layout(part, GRADIENT, examples, of=LOSS, points=1, cases=3)
part.gradient(GRADIENT, examples, of=LOSS, wrt="w", points=1, cases=5, name="agrees_with_objective")
stock.is_analytic(part, GRADIENT, lambda x, t: (np.zeros(4), x, t, 2, ALPHA), points=1)
hw.advise_on_overflow(LOSS, huge_logits)
hw.advise_on_overflow(GRADIENT, huge_logits)
compare_scores(part, "reaches_the_minimum", "train", points=2, rtol=2e-3)


@part.holds(GAMMA, binary_problem, points=1.5, seconds=30)
def scores_own_weights(student, args, right):
    """Both accuracies are those of the weights that your optimiser found."""
    run = fit(student, GAMMA, args)
    if not np.allclose(run.value[::2], list(right.values())[::2], atol=0.006):
        if not (tried := [call.args[0] for call in run.calls_to(LOSS) if call.args]):
            defer(f"It does not call `{LOSS}`, so a person will see which weights it scores.")
        stock.require_own_accuracies(run.value[::2], tried[-1], args[:2], args[2:4], classes=2)


@part.holds(GAMMA, binary_problem, points=1, cases=1, seconds=30)
def uses_own_gradient(student, args, _):
    """The optimiser uses your gradient."""
    stock.require_own_gradient(getattr(student, GAMMA), args, GRADIENT)


stock.converges(part, GAMMA, slow_gamma, points=1, seconds=60, loss=lambda _, own, *args: own[1])
part.must_call(GAMMA, ["scipy.optimize.minimize"], points=0.5)


def fit_gamma(student, every=1):
    """Each score for the three feature sets, from fits to the gamma data or a part of it."""
    data, rows = read("gamma"), []
    low, span = data["train"].min(axis=0), np.ptp(data["train"], axis=0)
    scaled = [2 * (data[name][::every] - low) / span - 1 for name in ("train", "test")]
    labels = [data[name].ravel()[::every].astype(int) for name in ("trainLabels", "testLabels")]
    for feature_type in range(3):
        args = *student.generate_features.each((x, feature_type) for x in scaled), *labels
        rows.append(stock.run_optimiser(getattr(student, GAMMA), (*args, OPTIONS, ALPHA)).value)
    require(np.ptp(rows, axis=0).any(), "Your code gives the same scores for every feature set.")
    return dict(zip(SCORES, np.transpose(rows), strict=True))


@shared
def starts_at_random(student):
    return not np.array_equal(*(fit_gamma(student, every=20)["train_loss"] for _ in range(2)))


def report_gamma_score(part, name, score, form, **tolerance):
    @part.holds(name, points=1.5, seconds=60, returns=form)
    def is_own_result(student):
        """They are the numbers that your own code gives."""
        reported, own = getattr(student, name), shared(fit_gamma)(student)[score]
        stock.expect_own_number(reported, own, name, lambda: starts_at_random(student), **tolerance)


report_gamma_score(part, "TRAIN_ACCURACIES", "train_accuracy", fractions, atol=0.003)
report_gamma_score(part, "TRAIN_LOSSES", "train_loss", vector, rtol=0.01)

part = hw.question("1c", "Testing on the gamma data")
compare_scores(part, "scores_the_test_set", "test", points=3, rtol=0.01)
report_gamma_score(part, "TEST_ACCURACIES", "test_accuracy", fractions, atol=0.003)
report_gamma_score(part, "TEST_LOSSES", "test_loss", vector, rtol=0.01)

part = hw.question("1d", "Logistic regression against naive Bayes")
hw.declare("MORE_ACCURATE", stock.choice("naive Bayes", "logistic regression"))
part.matches("MORE_ACCURATE", points=1, title="The more accurate method is named")
part.prose("explanation", "Why their accuracies differ", points=4)

# Question 2

SETTINGS = {LINEAR: (), LOGISTIC: (OPTIONS, ALPHA)}

two_sets = recipe(n=range(6, 30), M=range(2, 6), K=[3, 2, 4], handout={"M": 3})(datasets.two_sets)


def toy_set(name):
    def load():
        data = read(name)
        labels = (data[key].astype(float) for key in ("Ytrain", "Ytest"))
        return with_bias(data["Xtrain"]), with_bias(data["Xtest"]), *labels

    return recipe()(load)


@recipe()
def slow_toy_problem():
    phi, t = datasets.uneven_features(60, 3, [2, 0.1], shift=2)
    return phi, phi[:45], np.eye(3)[t], np.eye(3)[t[:45]], OPTIONS, ALPHA


def toy_fit(code, model, args):
    """The two errors, the weights, the two sets' features, and their labels."""
    *errors, w_hat = fit(code, model, args).value
    shape = args[0].shape[1], args[2].shape[1]
    return errors, matrix(w_hat, "w_hat", shape=shape), args[:2], args[2:4]


def examine(part, toy, model, *, points):
    """A classifier on a toy set: a third of the points for its fit, and the rest for its plot."""

    @part.holds(model, toy, points=points / 3, seconds=30)
    def fits_the_toy_set(student, *data, reference):
        """It labels this training set as the reference does."""
        _, w_hat, (phi, _), (T, _) = toy_fit(student, model, data + SETTINGS[model])
        *_, best = getattr(reference, model)(*data, *SETTINGS[model])
        sides = stock.linear_predictor(w_hat), stock.linear_predictor(best)
        caption = f"{model}. Right fits may differ in the gaps between the classes"
        show_regions(student, caption, *sides, points=phi[:, 1:], labels=T.argmax(axis=1))
        stock.expect_same_labels(w_hat, best, phi)

    @part.holds(PLOTS[model], toy, points=2 * points / 3, seconds=30)
    def shows_own_boundaries(student, *data):
        """The plot shows the training points, and the decision boundaries of your own fit."""
        axes, drawn = stock.plot_and_fit(student, PLOTS[model], data, model, SETTINGS[model])
        own = fit(student, model, data + SETTINGS[model]).value if drawn is None else drawn
        w_hat = matrix(sequence(own)[-1], "w_hat", shape=(3, data[2].shape[1]))
        may_differ = model == LOGISTIC and drawn is None
        stock.require_plot_of_fit(axes, w_hat, data[:2], within=0.1, may_differ=may_differ)


def report_toy_accuracy(part, toy, name, form, models):
    @part.holds(name, toy, points=1, seconds=30, returns=form)
    def is_own_result(student, *data):
        """It is what your own code gives."""
        reported = vector(getattr(student, name), name, size=len(models))
        for number, model in zip(reported, models, strict=True):
            errors, w_hat, *sets = toy_fit(student, model, data + SETTINGS[model])
            require(np.ptp(np.argmax(data[0] @ w_hat, axis=1)), f"`{model}` learns nothing.")
            _, error = stock.error_rates(errors, w_hat, *sets)
            slack = 1 / len(data[1]) if model == LOGISTIC else 0  # a random start may move a point
            stock.expect_own_number(number, 1 - error, name, atol=0.006 + slack)


def compare_classifiers(part, toy, name, *, prose_points):
    examine(part, toy, LINEAR, points=1.5)
    examine(part, toy, LOGISTIC, points=1.5)
    report_toy_accuracy(part, toy, name, fractions, [LINEAR, LOGISTIC])
    part.prose("explanation", "Why the two classifiers differ, or do not", points=prose_points)


part = hw.question("2a", "Least squares on two clouds")
part.matches(LINEAR, two_sets, output="w_hat", points=4, atol=1e-4)


@part.holds(LINEAR, two_sets, points=2, cases=30)
def counts_own_errors(student, *data):
    """The two errors are those of your own weights."""
    stock.expect_own_errors(*toy_fit(student, LINEAR, data))


clouds = toy_set("partA_two_clouds")
examine(part, clouds, LINEAR, points=3)
report_toy_accuracy(part, clouds, "CLOUDS_ACCURACY", fraction, [LINEAR])

part = hw.question("2b", "Three classes in a triangle")


@part.holds(LOGISTIC, toy_problem, points=2, seconds=30)
def finds_the_best_weights(student, args, best):
    """On small data sets, `w_hat` minimises the objective."""
    stock.expect_same_softmax(fit(student, LOGISTIC, args).value[-1], best, "w_hat")


@part.holds(LOGISTIC, toy_problem, points=1, seconds=30)
def counts_errors_of_fit(student, args, _):
    """The two errors are those of your own weights."""
    stock.expect_own_errors(*toy_fit(student, LOGISTIC, args))


@part.holds(LOGISTIC, toy_problem, points=0.5, cases=1, seconds=30)
def follows_own_gradient(student, args, _):
    """The optimiser uses your gradient."""
    stock.require_own_gradient(getattr(student, LOGISTIC), args, GRADIENT)


def toy_loss(reference, result, phi, _, T, *rest):
    w = matrix(result[2], "w_hat", shape=(3, 3)).ravel()
    return reference.loss_func_logistic(w, phi, T.argmax(axis=1), 3, ALPHA)


name = "converges_on_three_classes"
stock.converges(part, LOGISTIC, slow_toy_problem, points=1, seconds=60, loss=toy_loss, name=name)
part.must_call(LOGISTIC, ["scipy.optimize.minimize"], points=0.5)
compare_classifiers(part, toy_set("partB_three_triangle"), "TRIANGLE_ACCURACIES", prose_points=3)

part = hw.question("2c", "Three classes in a line")
compare_classifiers(part, toy_set("partC_three_linear"), "LINE_ACCURACIES", prose_points=4)

# Question 3

SIGMA = np.array([[1.0, 0.5], [0.5, 1.0]])
VARIANCES = {"var1": [1.0, 2.0, 0.6, 3.0, 4.5], "var2": [1.0, 0.5, 1.5, 2.5, 4.0]}
CORRELATIONS = [0.5, -0.4, 0.8, 0.2, -0.7, 0.65, -0.15]


def derive(part, name, mean, *, rule_points, plot_points):
    """A rule and its plot. The rule's numbers are the answer, so the kit does not hold them."""
    hw.declare(name, {"rule": vector})

    @recipe(**VARIANCES, rho=CORRELATIONS, handout={"var1": 1.0, "var2": 1.0, "rho": 0.5})
    def gaussians(rng, var1, var2, rho):
        between = rho * np.sqrt(var1 * var2)
        return np.array(mean, float), np.array([[var1, between], [between, var2]])

    @part.compares(name, gaussians, points=rule_points - 0.5, atol=1e-3, public=False)
    def is_right(code, mu1, sigma):
        """The rule is right, up to a positive factor."""
        return {"rule, scaled to a unit slope": stock.unit_rule(getattr(code, name)(mu1, sigma))}

    # This is a comparison, since a rule that is the same for every covariance can be right.
    @part.compares(name, gaussians, points=0.5, cases=10)
    def separates_the_means(code, mu1, sigma):
        """Each class's mean gets its own label."""
        bias, *slopes = stock.unit_rule(getattr(code, name)(mu1, sigma))
        require(bias < -1e-6, "The mean of class 0 is not on the side of class 0.")
        require(bias + slopes @ mu1 > 1e-6, "The mean of class 1 is not on the side of class 1.")
        return True

    @part.holds("plot_rule", gaussians, points=plot_points, cases=1)
    def shows_own_rule(student, mu1, _):
        """The plot shows the boundary of your own rule, for `SIGMA`."""
        rule = stock.unit_rule(getattr(student, name)(mu1, SIGMA))
        stock.require_line(student.plot_rule.run(rule).axes, rule, within=0.1)


for id, mean in (("3a", (2, 0)), ("3b", (2, 2))):
    part = hw.question(id, f"The optimal rule for the mean {mean}")
    derive(part, "bayes_rule", mean, rule_points=5.5, plot_points=2)

for id, mean, verdict in (("3c", (2, 0), "AS_ACCURATE_IN_C"), ("3d", (2, 2), "AS_ACCURATE_IN_D")):
    part = hw.question(id, f"The limit of naive Bayes for the mean {mean}")
    derive(part, "naive_bayes_rule", mean, rule_points=3, plot_points=1.5)
    part.matches(verdict, points=1, title="Whether it is as accurate as the optimal rule")
    part.prose("justification", "Why it is as accurate, or is not", points=2)
