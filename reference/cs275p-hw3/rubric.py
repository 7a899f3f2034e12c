"""UC Irvine CS275P, homework 3: Gaussian classifiers and logistic regression."""

import numpy as np

from grader import (
    Assignment,
    Failure,
    assume,
    defer,
    expect,
    expect_gradient,
    find_boundary,
    flag,
    matrix,
    recipe,
    require,
    scalar,
    sequence,
    series_of,
    shared,
    show_regions,
    shows_points,
    shuffled,
    text,
    vector,
)

hw = Assignment(
    "Gaussian classifiers and logistic regression", given=["utils.py"], seconds=10, write_up=True
)

LOSS, GRADIENT = "loss_func_logistic", "gradient_loss_func_logistic"
GAMMA = "gamma_logistic_regression_model"
LINEAR, LOGISTIC = "toy_linear_regression_model", "toy_logistic_regression_model"
MINIMIZE = "scipy.optimize.minimize"

OPTIONS = {"maxiter": 5000}
USUAL_OPTIONS = {**OPTIONS, "maxfun": 15000, "ftol": 1e-9, "gtol": 1e-5, "tol": 1e-9, "disp": False}
ALPHA = 1e-6
SIGMA = np.array([[1.0, 0.5], [0.5, 1.0]])


def accuracies(value, name):
    """Fractions or percentages, as fractions."""
    numbers = vector(value, name)
    return numbers / 100 if numbers.max() > 1 else numbers


def accuracy(value, name):
    return accuracies(scalar(value, name), name).item()


SCORES = {
    "train_accuracy": accuracy,
    "train_loss": scalar,
    "test_accuracy": accuracy,
    "test_loss": scalar,
}
TOY_FIT = {"train_error": scalar, "test_error": scalar, "w_hat": matrix}

code = hw.file("classifiers.py")
# The course's own starter has this one finished, in a file that students need not hand in.
code.function("generate_features", {"phi": matrix}, in_write_up=True)
code.function(LOSS, {"loss": scalar})
code.function(GRADIENT, {"gradient": vector})
code.function(GAMMA, SCORES, uses=[LOSS, GRADIENT])
code.function(LINEAR, TOY_FIT)
code.function(LOGISTIC, TOY_FIT, uses=[LOSS, GRADIENT])

experiments = hw.file("experiments.py")
experiments.function("plot_least_squares", uses=[LINEAR], draws=True)
experiments.function("plot_logistic_regression", uses=[LOGISTIC], draws=True)
experiments.function("plot_rule", draws=True)

answers = hw.answers()
answers.function("partial_wkm", {"derivative": scalar})
answers.value("TRAIN_ACCURACIES", accuracies)
answers.value("TRAIN_LOSSES", vector)
answers.value("TEST_ACCURACIES", accuracies)
answers.value("TEST_LOSSES", vector)
answers.value("MORE_ACCURATE", text)
answers.value("CLOUDS_ACCURACY", accuracy)
answers.value("TRIANGLE_ACCURACIES", accuracies)
answers.value("LINE_ACCURACIES", accuracies)
answers.function("bayes_rule", {"rule": vector})
answers.function("naive_bayes_rule", {"rule": vector})
answers.value("AS_ACCURATE_IN_C", flag)
answers.value("AS_ACCURATE_IN_D", flag)


# Inputs

# n is never K, where labels would broadcast against a row of probabilities.
SIZES = {"n": range(5, 20), "M": range(2, 8), "K": [3, 2, 4]}
ALPHAS = [0.5, 2.0, 0.3]
FITTING = {"n": [20, 30, 45], "M": [2, 3, 4], "alpha": [3.0, 5.0, 8.0]}


def with_bias(x):
    return np.insert(x, 0, 1, axis=1)


def lead(w_hat, phi):
    """By how much each example's best class beats the next."""
    ranked = np.sort(phi @ w_hat, axis=1)
    return ranked[:, -1] - ranked[:, -2]


@recipe(n=range(3, 14), D=range(2, 7), handout={"D": 10})
def inputs(rng, n, D):
    return rng.normal(size=(n, D))


@recipe(**SIZES, alpha=ALPHAS, handout={"K": 2, "alpha": ALPHA})
def examples(rng, n, M, K, alpha):
    """Logits of moderate size, and unbalanced labels in which a class may be absent."""
    x = with_bias(rng.normal(size=(n, M - 1)))
    t = np.minimum(*rng.integers(K, size=(2, n)))
    w = rng.normal(scale=0.8 / np.sqrt(M), size=M * K)
    assume(np.ptp(t) > 0)
    return w, x, t, K, alpha


@recipe(**SIZES, alpha=ALPHAS)
def examples_and_index(rng, n, M, K, alpha):
    w, x, t, *_ = examples.build(rng, n, M, K, alpha)
    return w.reshape(M, K), x, np.eye(K)[t], alpha, int(rng.integers(K)), int(rng.integers(M))


@recipe()
def huge_logits():
    x = np.array([[1.0, 900.0], [1.0, -900.0]])
    return np.array([0.5, -1.0, -1.0, 1.0]), x, np.array([0, 1]), 2, ALPHA


@recipe(n=range(6, 30), M=[2, 3, 4, 5], K=[3, 2, 4], handout={"M": 3})
def two_sets(rng, n, M, K):
    """Overlapping, unbalanced classes with one-hot labels, and a smaller test set."""
    t = np.minimum(*rng.integers(K, size=(2, n + n // 2)))
    t[:K] = rng.permutation(K)
    centres = rng.normal(size=(K, M - 1))
    phi, T = with_bias(centres[t] + rng.normal(size=(len(t), M - 1))), np.eye(K)[t]
    assume(np.linalg.cond(phi[:n]) < 20)
    return phi[:n], phi[n:], T[:n], T[n:]


@recipe(**FITTING, K=[3, 2, 4], handout={"M": 3, "K": 3, "alpha": ALPHA})
def toy_problem(rng, n, M, K, alpha, reference):
    """The arguments, and the best weights. Those are small, so every optimiser finds them."""
    args = (*two_sets.build(rng, n, M, K), OPTIONS, alpha)
    *_, best = reference.toy_logistic_regression_model(*args)
    assume(0.3 < np.abs(best).max() < 3)
    return args, best


@recipe(**FITTING, handout={"alpha": ALPHA})
def binary_problem(rng, n, M, alpha, reference):
    """The arguments, and the right scores. No example is close to the boundary."""
    (phi, phi_test, T, T_test, *settings), best = toy_problem.build(rng, n, M, 2, alpha, reference)
    assume(lead(best, np.vstack([phi, phi_test])).min() > 0.03)
    args = (phi, phi_test, T.argmax(axis=1), T_test.argmax(axis=1), *settings)
    return args, dict(zip(SCORES, reference.gamma_logistic_regression_model(*args), strict=True))


def uneven_features(n, K, scales, shift):
    """Their scales differ, so an optimiser needs dozens of steps."""
    rng, t, D = np.random.default_rng(1), np.arange(n) % K, len(scales)
    x = rng.normal(size=(n, D)) + 1.6 * rng.normal(size=(K, D))[t] / np.sqrt(D)
    return with_bias(x * scales + shift), t


@recipe()
def slow_binary_problem(reference):
    """The data, and the lowest loss. As on the gamma data, BFGS takes over 30 steps to near it."""
    phi, t = uneven_features(160, 2, np.geomspace(3, 0.02, 30), 0)
    data = (phi, phi[:45], t, t[:45])
    return data, reference.gamma_logistic_regression_model(*data, OPTIONS, ALPHA)[1]


@recipe()
def slow_toy_problem():
    phi, t = uneven_features(60, 3, [2, 0.1], 2)
    return phi, phi[:45], np.eye(3)[t], np.eye(3)[t[:45]]


def read(name):
    from scipy.io import loadmat

    return loadmat(hw.data(f"{name}.mat"))


def toy_set(name):
    data = read(name)
    labels = (data[key].astype(float) for key in ("Ytrain", "Ytest"))
    return with_bias(data["Xtrain"]), with_bias(data["Xtest"]), *labels


@recipe()
def two_clouds():
    return toy_set("partA_two_clouds")


@recipe()
def triangle():
    return toy_set("partB_three_triangle")


@recipe()
def line():
    return toy_set("partC_three_linear")


COVARIANCES = {
    "var1": [1.0, 2.0, 0.6, 3.0, 4.5],
    "var2": [1.0, 0.5, 1.5, 2.5, 4.0],
    "correlation": [0.5, -0.4, 0.8, 0.2, -0.7, 0.65, -0.15],
    "handout": {"var1": 1.0, "var2": 1.0, "correlation": 0.5},
}


@recipe(**COVARIANCES)
def mean_on_diagonal(rng, var1, var2, correlation):
    between = correlation * np.sqrt(var1 * var2)
    return np.array([2.0, 2.0]), np.array([[var1, between], [between, var2]])


@recipe(**COVARIANCES)
def mean_on_axis(rng, var1, var2, correlation):
    mu1, sigma = mean_on_diagonal.build(rng, var1, var2, correlation)
    return mu1 * [1, 0], sigma


# Question 1


def require_formula(derivative):
    """`derivative(x, label)` is taken at w = 0, for five examples of one class, with M = K = 2.

    A formula responds to the labels however small x is, and differences are lost in rounding. Only
    float32 loses the third size, and only a complex step loses the fourth.
    """
    plain, small, tiny, least = (
        not np.array_equal(*(derivative(np.full((5, 2), size), label) for label in (0, 1)))
        for size in (1, 1e-18, 1e-60, 1e-318)
    )
    message = "It is a numerical approximation: for tiny features, it does not follow the labels."
    require(not plain or (small and (least or not tiny)), message)
    return plain


@shared
def require_partial_formula(code):
    W, rows = np.zeros((2, 2)), np.eye(2)
    require_formula(lambda x, label: code.partial_wkm(W, x, rows[[label] * 5], ALPHA, 1, 1))


part = hw.question("1a", "A partial derivative of the objective")


@part.compares("partial_wkm", examples_and_index, points=6, cases=30, atol=1e-5)
def values(code, *case):
    """It is a formula that gives the right value."""
    derivative = code.partial_wkm(*case)
    require_partial_formula(code)
    return {"derivative": derivative}


part = hw.question("1b", "Training on the gamma data")


def features(code, x, feature_type):
    phi = code.generate_features(x, feature_type)
    order = 1 + np.lexsort(phi[::-1, 1:].round(9))
    return {"phi, with the columns after the first sorted": phi[:, [0, *order]]}


@part.compares("generate_features", inputs, points=1)
def linear(code, x):
    """The linear features are right."""
    return features(code, x, 0)


@part.compares("generate_features", inputs, points=1)
def diagonal_quadratic(code, x):
    """The diagonal quadratic features are right."""
    return features(code, x, 1)


@part.compares("generate_features", inputs, points=1.5)
def general_quadratic(code, x):
    """The general quadratic features are right."""
    return features(code, x, 2)


@part.holds("generate_features", inputs, points=0.5)
def goes_row_by_row(student, x):
    """An example's features, and their order, do not depend on the other examples."""
    whole, rest = student.generate_features.each([(x, 2), (x[1:], 2)])
    require(len(whole) == len(x), "There should be one row for each example.")
    require(whole.size > x.size, "There should be more features than inputs.")
    expect(rest, whole[1:], "The other rows change when the first is left out.", name="phi")


part.matches(LOSS, examples, points=3.5, rtol=1e-3)
hw.advise_on_overflow(LOSS, huge_logits)


@part.holds(LOSS, examples, points=0.5)
def ignores_row_order(student, w, x, t, *rest):
    """The labels matter, and the order of the examples does not."""
    sets = [(x, t), shuffled(x, t), (x, 0 * t)]
    before, after, relabelled = student.loss_func_logistic.each((w, *s, *rest) for s in sets)
    require(relabelled != before, "The loss does not depend on the labels.")
    expect(after, before, "The loss changes when the rows come in another order.", name="loss")


part.matches(GRADIENT, examples, points=3, atol=1e-4)
hw.advise_on_overflow(GRADIENT, huge_logits)


# This is a comparison, so that a failure counts as the gradient's and excuses its callers.
@part.compares(GRADIENT, examples, points=1, cases=3)
def keeps_one_layout(code, w, x, t, K, alpha):
    """It lays the weights out as your objective does."""
    M = x.shape[1]
    probes = [
        (np.tile(row, (3, 1)), np.zeros(3, int), K, alpha) for row in (np.eye(M)[0], [0.0] * M)
    ]
    # Switching the first feature on shows which entries of w are its weights.
    layouts = [list(range(K)), list(range(0, M * K, M))]
    on, off = code.gradient_loss_func_logistic.each((0 * w, *probe) for probe in probes)
    in_gradient = np.flatnonzero(~np.isclose(on, vector(off, "gradient", size=len(on)))).tolist()
    require(in_gradient in layouts, "The entries follow neither the M x K nor the K x M layout.")
    on, off = (code.loss_func_logistic.each((v, *p) for v in np.eye(M * K)) for p in probes)
    in_loss = np.flatnonzero(~np.isclose(on, off)).tolist()
    require(
        in_loss == in_gradient or in_loss not in layouts,
        "Your objective and your gradient lay w out differently: one as M x K, one as K x M.",
    )
    return True


@part.holds(GRADIENT, examples, points=1, cases=5)
def agrees_with_objective(student, w, *rest):
    """It agrees with finite differences of your own objective."""
    gradient = student.gradient_loss_func_logistic(w, *rest)
    expect_gradient(gradient, lambda ws: student.loss_func_logistic.each((v, *rest) for v in ws), w)


@part.holds(GRADIENT, points=1)
def is_analytic(student):
    """It comes from a formula, and is not a numerical approximation."""

    def gradient(x, label):
        return student.gradient_loss_func_logistic(np.zeros(4), x, np.full(5, label), 2, ALPHA)

    require(require_formula(gradient), "It does not depend on the labels.")


def run_model(student, model, args, watch=()):
    """Code that reads more of SciPy's options than the kit's has is given those too."""
    try:
        return getattr(student, model).run(*args, watch=watch)
    except Failure as failure:
        if failure.cause != "key":
            raise
    args = [USUAL_OPTIONS | arg if isinstance(arg, dict) else arg for arg in args]
    return getattr(student, model).run(*args, watch=watch)


@shared
def fit(student, model, args):
    return run_model(student, model, args, watch=[LOSS, GRADIENT])


def expect_best_scores(student, args, right, subset, rtol):
    found = dict(zip(SCORES, fit(student, GAMMA, args).value, strict=True))
    message = "The loss or the accuracy is not that of the weights that minimise the objective."
    for name, tolerance in ((f"{subset}_loss", rtol), (f"{subset}_accuracy", 0)):
        expect(found[name], right[name], message, name=name, rtol=tolerance, atol=0.006)


def require_gradient(student, model, args):
    """If one helper gives both the loss and the gradient, SciPy's options show what it uses."""
    run = fit(student, model, args)
    if run.counts.get(GRADIENT, 0) > 1:
        return

    def is_moved_by(**options):
        other = run_model(student, model, (*args[:4], OPTIONS | options, args[5])).value
        before, after = (np.concatenate(each, axis=None) for each in (run.value, other))
        return before.shape != after.shape or not np.allclose(before, after, atol=1e-3)

    if is_moved_by() or not is_moved_by(gtol=1e9):
        defer(f"The optimiser does not call `{GRADIENT}`, so a person will see what it follows.")
    message = "The optimiser approximates the gradient. Give yours to `minimize` as `jac`."
    require(not is_moved_by(eps=1.0, finite_diff_rel_step=1.0), message)


def expect_convergence(student, model, data, loss_of, lowest):
    for options in (OPTIONS, OPTIONS | {"ftol": 1e-12}):  # the tolerance is the student's choice
        try:
            loss = loss_of(run_model(student, model, (*data, options, ALPHA)).value)
        except Failure as failure:
            if failure.problem.fault and failure.problem.fault.kind == "timeout":
                defer("This fit takes too long here, so a person will see whether it converges.")
            raise
        if abs(loss / lowest - 1) < 0.01:
            return
    message = "This is far from the lowest loss. Does the optimiser stop before it converges?"
    expect(loss, lowest, message, name="training loss", rtol=0.06)
    defer("The loss is a little off the lowest, so a person will see whether the fit converges.")


def error_range(w_hat, phi, t):
    """The fewest and the most errors that these weights can make, however ties are broken."""
    scores = phi @ w_hat
    best = scores >= scores.max(axis=1, keepdims=True) - 1e-9
    may_be_right = best[np.arange(len(t)), t]
    return np.sum(~may_be_right), np.sum(~may_be_right | (best.sum(axis=1) > 1))


@part.holds(GAMMA, binary_problem, points=2, seconds=30)
def reaches_the_minimum(student, args, right):
    """On small data sets, the training loss and accuracy are those of the best weights."""
    expect_best_scores(student, args, right, "train", rtol=2e-3)


@part.holds(GAMMA, binary_problem, points=1.5, seconds=30)
def scores_own_weights(student, args, right):
    """Both accuracies are those of the weights that your optimiser found."""
    run = fit(student, GAMMA, args)
    if np.allclose(run.value[::2], list(right.values())[::2], atol=0.006):
        return
    tried = [call.args[0] for call in run.calls_to(LOSS) if call.args]
    if not tried:
        defer(f"It does not call `{LOSS}`, so a person will see which weights it scores.")
    phi, phi_test, t, t_test, *_ = args
    last = tried[-1].ravel() if isinstance(tried[-1], np.ndarray) else tried[-1]
    w = vector(last, "w", size=2 * phi.shape[1])

    def explains(w_hat, phi, t, reported):
        fewest, most = np.divide(error_range(w_hat, phi, t), len(t))
        return fewest - 0.006 <= 1 - reported <= most + 0.006

    require(
        any(
            explains(w_hat, phi, t, run.value[0])
            and explains(w_hat, phi_test, t_test, run.value[2])
            for w_hat in (w.reshape(-1, 2), w.reshape(2, -1).T)
        ),
        "An accuracy is not the share of that set which your fitted weights label rightly.",
    )


@part.holds(GAMMA, binary_problem, points=1, cases=1, seconds=30)
def uses_own_gradient(student, args, _):
    """The optimiser uses your gradient."""
    require_gradient(student, GAMMA, args)


@part.holds(GAMMA, slow_binary_problem, points=1, seconds=60)
def converges(student, data, lowest):
    """It runs to convergence, also where that takes dozens of steps."""
    expect_convergence(student, GAMMA, data, lambda scores: scores[1], lowest)


part.must_call(GAMMA, [MINIMIZE], points=0.5)


def fit_gamma(student, every=1):
    """Each score for the three feature sets, from fits to the gamma data or a part of it."""
    data = read("gamma")
    low, span = data["train"].min(axis=0), np.ptp(data["train"], axis=0)
    scaled = [2 * (data[name][::every] - low) / span - 1 for name in ("train", "test")]
    labels = [data[name].ravel()[::every].astype(int) for name in ("trainLabels", "testLabels")]
    rows = []
    for feature_type in range(3):
        phis = student.generate_features.each((x, feature_type) for x in scaled)
        rows.append(run_model(student, GAMMA, (*phis, *labels, OPTIONS, ALPHA)).value)
    require(np.ptp(rows, axis=0).any(), "Your code gives the same scores for every feature set.")
    return dict(zip(SCORES, np.transpose(rows), strict=True))


gamma_scores = shared(fit_gamma)


@shared
def starts_at_random(student):
    first, second = (fit_gamma(student, every=20)["train_loss"] for _ in range(2))
    return not np.array_equal(first, second)


def expect_own(reported, own, name, *, rtol=0.0, atol=0.0):
    message = "This is not what your own code gives."
    expect(reported, own, message, name=name, rtol=rtol, atol=atol)


def report_gamma_score(part, name, score, **tolerance):
    @part.holds(name, points=1.5, seconds=60)
    def is_own_result(student):
        """They are the numbers that your own code gives."""
        reported, own = getattr(student, name), gamma_scores(student)[score]
        try:
            expect_own(reported, own, name, **tolerance)
        except Failure:
            if not starts_at_random(student):
                raise
            # From a random start, an optimiser stops in a slightly different place each time.
            expect_own(reported, own, name, **{key: 3 * each for key, each in tolerance.items()})


report_gamma_score(part, "TRAIN_ACCURACIES", "train_accuracy", atol=0.003)
report_gamma_score(part, "TRAIN_LOSSES", "train_loss", rtol=0.01)

part = hw.question("1c", "Testing on the gamma data")


@part.holds(GAMMA, binary_problem, points=3, seconds=30)
def scores_the_test_set(student, args, right):
    """On small data sets, the test loss and accuracy are those of the best weights."""
    expect_best_scores(student, args, right, "test", rtol=0.01)


report_gamma_score(part, "TEST_ACCURACIES", "test_accuracy", atol=0.003)
report_gamma_score(part, "TEST_LOSSES", "test_loss", rtol=0.01)

part = hw.question("1d", "Logistic regression against naive Bayes")
part.matches("MORE_ACCURATE", points=1, title="The more accurate method is named")
part.prose("explanation", "Why their accuracies differ", points=4)


# Question 2


def toy_fit(code, model, args):
    """The two errors as rates, be they rates, percentages or counts; their range; the weights."""
    *errors, w_hat = fit(code, model, args).value
    phi, phi_test, T, T_test, *_ = args
    w_hat = matrix(w_hat, "w_hat", shape=(phi.shape[1], T.shape[1]))
    sizes = np.array([len(T), len(T_test)])
    counts = [error_range(w_hat, x, t.argmax(axis=1)) for x, t in ((phi, T), (phi_test, T_test))]
    limits = np.transpose(counts) / sizes
    readings = [np.divide(errors, unit) for unit in (1, 100, sizes)]
    return min(readings, key=lambda r: np.abs(r - r.clip(*limits)).max()), limits, w_hat


def expect_own_errors(student, model, args):
    errors, limits, w_hat = toy_fit(student, model, args)
    require(np.ptp(w_hat) > 0, "All the weights are the same.")
    message = "An error is not the share of that set which your own `w_hat` misclassifies."
    name = "(train_error, test_error)"
    expect(errors, errors.clip(*limits), message, name=name, atol=0.006)


def arguments(model, data):
    return (*data, OPTIONS, ALPHA) if model == LOGISTIC else data


def examine(part, toy, model, plot, *, points):
    """A classifier on a toy set: a third of the points for its fit, and the rest for its plot."""

    @part.holds(model, toy, points=points / 3, seconds=30)
    def fits_the_toy_set(student, *data, reference):
        """It labels this training set as the reference does."""
        phi, _, T, _ = data
        args = arguments(model, data)
        *_, w_hat = toy_fit(student, model, args)
        *_, best = getattr(reference, model)(*args)
        caption = "Least squares"
        if model == LOGISTIC:
            caption = "Logistic regression. Right fits may differ in the gaps between the classes"
        show_regions(
            student,
            caption,
            lambda grid: np.argmax(with_bias(grid) @ w_hat, axis=1),
            lambda grid: np.argmax(with_bias(grid) @ best, axis=1),
            points=phi[:, 1:],
            labels=T.argmax(axis=1),
            class_names=[f"Class {k}" for k in range(T.shape[1])],
            axis_labels=("x1", "x2"),
        )
        clear = phi[lead(best, phi) > 1e-3]
        agrees = np.argmax(clear @ w_hat, axis=1) == np.argmax(clear @ best, axis=1)
        require(agrees.all(), "Your weights give some training points another label.")

    @part.holds(plot, toy, points=2 * points / 3, seconds=30)
    def shows_own_boundaries(student, *data):
        """The plot shows the training points, and the decision boundaries of your own fit."""
        phi, phi_test, T, _ = data
        run = None
        if not getattr(student, plot).is_written:  # the training function may draw it instead
            run = getattr(student, model).run(*arguments(model, data), draws=True)
        fits = [run] if run and run.axes else []
        if not fits:
            run = getattr(student, plot).run(*data, watch=[model])
            fits = [c for c in run.calls_to(model) if c.args and np.array_equal(c.args[0], phi)]
        shown = [shows_points(run.axes, points[:, 1:]) for points in (phi, phi_test)]
        require(any(shown), "The plot should show the training points.")
        own = sequence(fits[-1].value) if fits else toy_fit(student, model, arguments(model, data))
        places = boundary_points(matrix(own[-1], "w_hat", shape=(3, T.shape[1])), phi[:, 1:])
        require(places.size, "Your `w_hat` gives every point the same class.")
        if not passes_through(run.axes, places, within=0.1):
            # The grid may be coarse, the regions painted with dots, or the fit another right one.
            drawn = series_of(run.axes)
            is_painted = sum(len(s.x) for s in drawn if not s.joined) > 3 * len(phi)
            is_other_fit = model == LOGISTIC and not fits and any(s.joined for s in drawn)
            if is_painted or is_other_fit or passes_through(run.axes, places, within=0.25):
                defer("A person will compare these boundaries with those of your `w_hat`.")
            require(False, "The plot does not show the decision boundaries of your `w_hat`.")
        require(shown[0], "The plot shows the test points, and not the training points.")


def boundary_points(w_hat, points):
    """Places where the predicted class changes, within the box around the points."""
    across, up = np.linspace(points.min(axis=0), points.max(axis=0), 60).T
    grid = np.stack(np.meshgrid(across, up), axis=-1)
    classes = np.argmax(w_hat[0] + grid @ w_hat[1:], axis=-1)
    changes = (classes[1:, 1:] != classes[:-1, 1:]) | (classes[1:, 1:] != classes[1:, :-1])
    return grid[1:, 1:][changes]


def passes_through(plots, places, within):
    """Some line, or the edge of some region, comes this close to each of the places."""
    places = places @ [1, 1j]
    for series in series_of(plots):
        if series.joined and len(series.x) == len(series.y) > 1:
            corners = np.add(series.x, np.multiply(series.y, 1j))
            offsets, steps = places[:, None] - corners[:-1], np.diff(corners)
            along = (offsets * steps.conj()).real / (np.abs(steps) ** 2 + 1e-18)
            places = places[~(np.abs(offsets - along.clip(0, 1) * steps) <= within).any(axis=1)]
    return not places.size


def report_toy_accuracy(part, toy, name, models):
    @part.holds(name, toy, points=1, seconds=30)
    def is_own_result(student, *data):
        """It is what your own code gives."""
        reported = vector(getattr(student, name), name, size=len(models))
        for number, model in zip(reported, models, strict=True):
            (_, error), _, w_hat = toy_fit(student, model, arguments(model, data))
            require(np.ptp(np.argmax(data[0] @ w_hat, axis=1)), f"`{model}` learns nothing.")
            slack = 1 / len(data[1]) if model == LOGISTIC else 0  # a random start may move a point
            expect_own(number, 1 - error, name, atol=0.006 + slack)


part = hw.question("2a", "Least squares on two clouds")
part.matches(LINEAR, two_sets, output="w_hat", points=4, atol=1e-4)


@part.holds(LINEAR, two_sets, points=2, cases=30)
def counts_own_errors(student, *data):
    """The two errors are those of your own weights."""
    expect_own_errors(student, LINEAR, data)


examine(part, two_clouds, LINEAR, "plot_least_squares", points=3)
report_toy_accuracy(part, two_clouds, "CLOUDS_ACCURACY", [LINEAR])

part = hw.question("2b", "Three classes in a triangle")


@part.holds(LOGISTIC, toy_problem, points=2, seconds=30)
def finds_the_best_weights(student, args, best):
    """On small data sets, `w_hat` minimises the objective."""
    *_, w_hat = toy_fit(student, LOGISTIC, args)
    # Adding one vector to every class's weights changes no probability.
    found, right = (w - w.mean(axis=1, keepdims=True) for w in (w_hat, best))
    message = "These are not the weights that minimise the objective."
    expect(found, right, message, name="w_hat minus the mean of its columns", rtol=0.02, atol=0.02)


@part.holds(LOGISTIC, toy_problem, points=1, seconds=30)
def counts_errors_of_fit(student, args, _):
    """The two errors are those of your own weights."""
    expect_own_errors(student, LOGISTIC, args)


@part.holds(LOGISTIC, toy_problem, points=0.5, cases=1, seconds=30)
def follows_own_gradient(student, args, _):
    """The optimiser uses your gradient."""
    require_gradient(student, LOGISTIC, args)


@part.holds(LOGISTIC, slow_toy_problem, points=1, seconds=60)
def converges_on_three_classes(student, *data, reference):
    """It runs to convergence, also where that takes dozens of steps."""
    phi, _, T, _ = data

    def loss_of(result):
        w = matrix(result[2], "w_hat", shape=(3, 3)).ravel()
        return reference.loss_func_logistic(w, phi, T.argmax(axis=1), 3, ALPHA)

    lowest = loss_of(reference.toy_logistic_regression_model(*data, OPTIONS, ALPHA))
    expect_convergence(student, LOGISTIC, data, loss_of, lowest)


def compare_classifiers(part, toy, name, *, prose_points):
    examine(part, toy, LINEAR, "plot_least_squares", points=1.5)
    examine(part, toy, LOGISTIC, "plot_logistic_regression", points=1.5)
    report_toy_accuracy(part, toy, name, [LINEAR, LOGISTIC])
    part.prose("explanation", "Why the two classifiers differ, or do not", points=prose_points)


part.must_call(LOGISTIC, [MINIMIZE], points=0.5)
compare_classifiers(part, triangle, "TRIANGLE_ACCURACIES", prose_points=3)

part = hw.question("2c", "Three classes in a line")
compare_classifiers(part, line, "LINE_ACCURACIES", prose_points=4)


# Question 3


def unit_rule(code, name, mu1, sigma):
    rule = vector(getattr(code, name)(mu1, sigma), "rule", size=3)
    require(rule[1:].any(), "The rule does not depend on x.")
    return rule / np.hypot(*rule[1:])


def derive(part, name, gaussians, *, rule_points, plot_points):
    """A rule and its plot. The rule's numbers are the answer, so the kit does not hold them."""

    @part.compares(name, gaussians, points=rule_points - 0.5, atol=1e-3, public=False)
    def is_right(code, mu1, sigma):
        """The rule is right, up to a positive factor."""
        return {"rule, scaled so that (w1, w2) has length 1": unit_rule(code, name, mu1, sigma)}

    # This is a comparison, since a rule that is the same for every covariance can be right.
    @part.compares(name, gaussians, points=0.5, cases=10)
    def separates_the_means(code, mu1, sigma):
        """Each class's mean gets its own label."""
        bias, *slopes = unit_rule(code, name, mu1, sigma)
        require(bias < -1e-6, "The mean of class 0 is not on the side of class 0.")
        require(bias + slopes @ mu1 > 1e-6, "The mean of class 1 is not on the side of class 1.")
        return True

    @part.holds("plot_rule", gaussians, points=plot_points, cases=1)
    def shows_own_rule(student, mu1, _):
        """The plot shows the boundary of your own rule, for `SIGMA`."""
        rule = unit_rule(student, name, mu1, SIGMA)
        plots = student.plot_rule.run(rule).axes
        message = "No line follows the decision boundary" + ("." if rule[2] else ", where w2 is 0.")
        require(plots and find_boundary(plots, rule, within=0.1), message)


def compare_with_optimum(part, gaussians, verdict):
    derive(part, "naive_bayes_rule", gaussians, rule_points=3, plot_points=1.5)
    part.matches(verdict, points=1, title="Whether it is as accurate as the optimal rule")
    part.prose("justification", "Why it is as accurate, or is not", points=2)


part = hw.question("3a", "The optimal rule for the mean (2, 0)")
derive(part, "bayes_rule", mean_on_axis, rule_points=5.5, plot_points=2)

part = hw.question("3b", "The optimal rule for the mean (2, 2)")
derive(part, "bayes_rule", mean_on_diagonal, rule_points=5.5, plot_points=2)

part = hw.question("3c", "The limit of naive Bayes for the mean (2, 0)")
compare_with_optimum(part, mean_on_axis, "AS_ACCURATE_IN_C")

part = hw.question("3d", "The limit of naive Bayes for the mean (2, 2)")
compare_with_optimum(part, mean_on_diagonal, "AS_ACCURATE_IN_D")
