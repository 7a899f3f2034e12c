"""Harvard CS 181, homework 2: classification and the bias-variance trade-off."""

import re
from contextlib import contextmanager, suppress
from itertools import product

import numpy as np

from grader import (
    Assignment,
    Failure,
    Late,
    assume,
    defer,
    expect,
    expect_row_by_row,
    mapping,
    matrix,
    recipe,
    require,
    require_labels,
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
    "Classification and the bias-variance trade-off",
    seconds=60,
    budget=1800,
    late=Late(days=2),
    write_up=True,
)

CLASSES = ["Dwarf", "Giant", "Supergiant"]
BASES = ["basis2", "basis3"]
# A softmax fit that is written with loops takes up to 12 s for each star. There is one fit on all
# 27, which is made only after a fit on six has finished.
FEW_STARS = 200
ALL_STARS = 400

code = hw.file("T2_P1.py")
code.function("basis2", {"features": matrix})
code.function("basis3", {"features": matrix})
code.function("LinearClassifier.fit")
code.function("LinearClassifier.predict", {"labels": vector})
code.function("plot_best_runs", uses=BASES, draws=True)
code.function("compare_bases", uses=BASES, draws=True)

code = hw.file("T2_P3_LogisticRegression.py")
code.function("LogisticRegression.fit")
code.function("LogisticRegression.predict", {"classes": vector})
code.function("LogisticRegression.visualize_loss", draws=True)

code = hw.file("T2_P3_GaussianGenerativeModel.py")
code.function("GaussianGenerativeModel.fit")
code.function("GaussianGenerativeModel.predict", {"classes": vector})
code.function("GaussianGenerativeModel.negative_log_likelihood", {"loss": scalar})

code = hw.file("T2_P3_KNNModel.py")
code.function("KNNModel.fit")
code.function("KNNModel.predict", {"classes": vector})

hw.file("T2_P3.py").function("compare_classifiers", draws=True)
hw.forbid_imports(["sklearn", "scipy.optimize"], targets=list(hw.targets))

answers = hw.answers()
answers.value("VARIANCE_WITH_MORE_DATA", text)
answers.function("data_nll", {"loss": scalar})
answers.function("prior_estimate", {"pi": vector})
answers.function("mean_gradient", {"gradient": vector})
answers.function("mean_estimate", {"mean": vector})
answers.function("covariance_gradient", {"gradient": matrix})
answers.function("covariance_estimate", {"Sigma": matrix})
answers.value("SHARED_LOSS", scalar)
answers.value("SEPARATE_LOSS", scalar)
answers.value("STAR_CLASSES", mapping)


def fitted(model, X, y):
    model.fit(X, y)
    return model


def classes(model, queries):
    return vector(model.predict(queries), "predictions", size=len(queries))


@contextmanager
def prerequisites():
    """A method that hangs or raises here has lost its own marks, and costs no second time limit."""
    try:
        yield
    except Failure as failure:
        if (fault := failure.problem.fault) and fault.kind != "missing":
            defer(f"This needs classifiers that run, so a person will read it. {fault.message}")


@contextmanager
def patience():
    """For work that may only be slow, since a first fit has shown that `fit` does not hang."""
    try:
        yield
    except Failure as failure:
        if (fault := failure.problem.fault) and fault.kind == "timeout":
            defer("This takes too long to finish here, so a person will read it.")
        raise


# Problem 1: inputs

SWITCHES = np.arange(-7.5, 5, 0.5)  # where each of 25 made-up runs changes its label
BEST = np.arange(3, 23, 2)


@recipe(n=range(3, 15), handout={"n": 10})
def inputs(rng, n):
    x = rng.uniform(-4, 4, n)
    assume(np.abs(x).max() > 1.5)
    return x


@recipe(n=[3, 5, 10, 12], d=[2, 3], handout={"n": 10})
def overlapping_classes(rng, n, d):
    """Some rows occur with both labels, so that the loss has a sharp minimum."""
    rows = np.column_stack([np.ones(d), np.eye(d)[:, 1:] * 2 - 1 + rng.uniform(0, 0.4, (d, d - 1))])
    extra = np.column_stack([np.ones(n - 2), rng.uniform(-1.2, 1.2, (n - 2, d - 1))])
    y = np.concatenate([np.zeros(d), np.ones(d), rng.random(n - 2) < 0.8])
    assume(2 * y.sum() > len(y))
    return np.vstack([rows, rows, extra]), y.reshape(-1, 1)


@recipe(n=range(3, 12), d=range(2, 8), threshold=[0.5, 0.2, 0.7, 0.9], handout={"threshold": 0.5})
def weighted_features(rng, n, d, threshold):
    x = np.column_stack([np.ones(n), rng.normal(size=(n, d - 1))])
    W = rng.normal(size=(d, 1))
    cuts = [0, -1.386, 0.847, 2.197]  # the logits at which the thresholds tie
    assume(abs(W[0]) > 0.2 and np.abs(x @ W - cuts).min() > 0.01)
    return x, W, threshold


@recipe()
def handout_points():
    x = np.array([-8.0, -3, -2, -1, 0, 1, 2, 3, 4, 5])
    return x, np.array([1.0, 0, 1, 0, 0, 0, 1, 1, 1, 1]).reshape(-1, 1)


def made_up_runs(degree):
    """The best ten are cautious. The others are as often right, but far too sure when wrong."""
    positive = [1, *[0] * (degree - 2), 12.0 ** (1 - degree)] if degree > 1 else [1]
    slopes = np.where(np.isin(np.arange(len(SWITCHES)), BEST), 0.1, 2.5)
    lines = zip(-slopes * SWITCHES, slopes, strict=True)
    return [np.convolve(line, positive).reshape(-1, 1) for line in lines]


def basis(student, x, degree):
    if degree == 1:
        return np.column_stack([np.ones(len(x)), x])
    own = student.basis2(x) if degree == 2 else student.basis3(x)
    return matrix(own, "features", shape=(len(x), degree + 1))


def labels_under(student, W, x, *threshold):
    """The labels for these weights, laid out as a column or else as the student's own fit may."""
    model = student.LinearClassifier(0.001)
    for layout in (W, W.ravel(), W.T):
        model.W = layout
        with suppress(Failure):
            return vector(model.predict(x, *threshold), "labels", size=len(x))
    if needs_more_than_weights(student):
        defer("`predict` needs more from `fit` than `self.W`, so a person will read it.")
    model.W = W
    return vector(model.predict(x, *threshold), "labels", size=len(x))


@shared
def needs_more_than_weights(student):
    """Whether it predicts after a fit, and not when it is only handed that fit's weights."""
    x, y = handout_points.build()
    x, blank, works = basis(student, x, 1), student.LinearClassifier(0.001), False
    with suppress(Failure):
        model = fitted(student.LinearClassifier(0.001), x, y)
        works = len(model.predict(x)) == len(x)
        blank.W = model.W
        blank.predict(x)
        return False
    return works


def trained_weights(student, eta, x, y):
    model = fitted(student.LinearClassifier(eta), x, y)
    return vector(model.W, "self.W", size=x.shape[1])


def settled_fits(student, x, y):
    """Two fits that end at one minimum, but for a last weight that stays where it starts."""
    padded = np.column_stack([10 * x, np.zeros(len(x))])
    first, second = (trained_weights(student, 0.001, padded, y) for _ in range(2))
    require(np.allclose(first[:-1], second[:-1], atol=0.01), "Two fits do not end at one minimum.")
    return first, second


# Problem 1

part = hw.question("1.1", "Three bases and gradient descent")
for name in BASES:
    part.matches(name, inputs, points=0.5)

    @part.holds(name, inputs, points=0.25)
    def treats_points_alone(student, x, name=name):
        """Each row of features depends on its own point alone."""
        whole, rest = getattr(student, name).each([(x,), (x[1:],)])
        expect(rest, whole[1:], "The features change when a point is left out.", name="features")


@part.compares("LinearClassifier.fit", overlapping_classes, points=1, cases=3, atol=1e-3)
def reaches_minimum(code, x, y):
    """With eta = 0.001, on features where that is enough, it reaches the lowest loss."""
    W = trained_weights(code, 0.001, 10 * x, y)
    require(np.abs(W).max() < 10, "The weights run away from the minimum.")
    return {"self.W": W}


@part.compares("LinearClassifier.fit", overlapping_classes, points=1, cases=4, atol=0.005)
def takes_averaged_steps(code, x, y):
    """It takes 10,000 steps of size eta along the averaged gradient.

    Tiny features and a huge eta make the weights so large that their random start does not show.
    The descent is still far from its end, so every factor in a step does.
    """
    W = trained_weights(code, 2e6, x / 1e5, y) / 1e5
    if np.abs(W).max() < 0.01:  # a fit that does nothing must not pass for one that ignores eta
        settled_fits(code, x, y)
    return {"self.W / 100000": W}


@part.holds("LinearClassifier.fit", overlapping_classes, points=0.5, cases=1)
def starts_at_random(student, x, y):
    """Each fit starts from new random weights."""
    first, second = settled_fits(student, x, y)
    require(first[-1] != second[-1], "Two fits start from the same weights.")


@part.compares("LinearClassifier.predict", weighted_features, points=0.75)
def thresholds_probability(code, x, W, threshold):
    """The label is 1 where the probability is above the threshold."""
    return {"labels": labels_under(code, W, x, threshold)}


@part.holds("LinearClassifier.predict", weighted_features, points=0.25)
def halves_by_default(student, x, W, _):
    """The threshold is 0.5 unless another is given, so negating `self.W` swaps every label."""
    before, after = labels_under(student, W, x), labels_under(student, -W, x)
    expect(after, 1 - before, "Negating `self.W` does not swap the labels.", name="labels")


def require_best_runs(student, x, y, degree):
    between = np.append(SWITCHES - 0.25, SWITCHES[-1] + 0.25)
    features, runs = basis(student, between, degree), made_up_runs(degree)
    plots = student.plot_best_runs.run(x, y, degree, runs).axes
    require(shows_points(plots, np.column_stack([x, y])), "The data points are not marked.")
    curves = [c for c in series_of(plots) if len(c.x) == len(c.y) and (c.joined or len(c.x) > 20)]
    heights = (np.interp(between, curve.x, curve.y) for curve in curves)
    best = [labels_under(student, runs[index], features).tolist() for index in BEST]
    # Other lines may be there too, such as the mean prediction or the threshold.
    labels = [h.round().tolist() for h in heights if np.abs(h - h.round()).max() < 0.2]
    drawn = [each for each in labels if np.ptp(each) or each in best]
    if sorted(drawn) != sorted(best) and sum(len(curve.x) < 50 for curve in curves) >= 10:
        defer("The curves have too few points to be checked, so a person will read them.")
    require(len(drawn) == 10, "It should draw 10 curves of predicted labels, 0 or 1.")
    message = "The curves are not the predictions of the 10 runs with the lowest loss."
    require(sorted(drawn) == sorted(best), message)


part = hw.question("1.2", "The best 10 of 25 runs")


@part.holds("plot_best_runs", handout_points, points=0.75)
def shows_best_lines(student, x, y):
    """Given 25 runs of degree 1, it shows the data and the best 10."""
    require_best_runs(student, x, y, 1)


@part.holds("plot_best_runs", handout_points, points=0.25)
def shows_best_polynomials(student, x, y):
    """Given 25 runs of degree 6, it shows the data and the best 10."""
    require_best_runs(student, x, y, 6)


def size_of(W):
    """Weights that have overflowed count too: that has cost its marks in 1.1."""
    return W.size if isinstance(W, np.ndarray) else len(sequence(W, "W"))


@part.holds("compare_bases", handout_points, points=1, seconds=200)
def restarts_each_basis(student, x, y):
    """Each basis gets 25 runs with eta = 0.001, and a plot (here after only 100 steps)."""
    with prerequisites():
        student.LinearClassifier(0.001).fit(basis(student, x, 1), y, 100)
    watched = ["LinearClassifier.__init__", "LinearClassifier.fit", "plot_best_runs"]
    with patience():
        run = student.compare_bases.run(x, y, 100, watch=watched)
    made, fits, plotted = ([call.args for call in run.calls_to(name)] for name in watched)
    handed = [sequence(args[3], "weights") for args in plotted if args[3:]]
    if len(run.axes) >= 3 and not (fits and any(len(weights) > 10 for weights in handed)):
        defer("It fits, picks or draws the runs in a way of its own, so a person will read it.")
    require(any(scalar(a[0], "eta") == 0.001 for a in made if a), "It should use eta = 0.001.")
    trained_on = [matrix(args[0], "x") for args in fits if args]
    sizes = [list(map(size_of, weights)) for weights in handed]
    for own in (basis(student, x, 1), student.basis2(x), student.basis3(x)):
        count = sum(seen.shape == own.shape and np.allclose(seen, own) for seen in trained_on)
        require(count == 25, "It should fit 25 classifiers in each basis.")
        require([own.shape[1]] * 25 in sizes, "`plot_best_runs` should get all 25 of each basis.")
    if len(set(map(repr, handed[sizes.index([2] * 25)]))) == 1:  # unless `fit` is to blame
        one, other = (trained_weights(student, 1e-9, basis(student, x, 1), y) for _ in range(2))
        require(np.array_equal(one, other), "`plot_best_runs` gets one run's weights 25 times.")


hw.question("1.3", "Bias and variance").prose("explanation", "What the plots show", points=2)

part = hw.question("1.4", "Triple the data")
part.matches("VARIANCE_WITH_MORE_DATA", points=0.5, title="The change in the variance is right")
part.prose("explanation", "Why the variance changes", points=0.5)


# Problem 2

SIZES = {"n": range(3, 16), "m": range(2, 6), "c": range(2, 5)}
NOT_ZERO = "It is not zero at the estimate."
NOT_A_FORMULA = "It is also zero for huge arguments far from the estimate, as differences would be."


@recipe(n=SIZES["n"], c=SIZES["c"])
def one_hot_labels(rng, n, c):
    """Every class occurs, and not all equally often."""
    y = rng.permutation([*range(c), *rng.integers(c, size=max(n - c, 1))])
    assume(np.ptp(np.bincount(y)) > 0)
    return np.eye(c)[y]


@recipe(n=SIZES["n"], c=SIZES["c"])
def class_densities(rng, n, c):
    Y, shares = one_hot_labels.build(rng, n, c), rng.uniform(1, 4, c)
    return Y, rng.uniform(0.1, 0.9, Y.shape), shares / shares.sum()


@recipe(**SIZES)
def gaussian_model(rng, n, m, c):
    Y, root = one_hot_labels.build(rng, n, c), rng.uniform(-1, 1, (m, m))
    return rng.normal(size=(len(Y), m)), Y, rng.normal(size=(c, m)), root @ root.T + np.eye(m)


@recipe(**SIZES)
def gaussian_model_and_class(rng, n, m, c):
    return *gaussian_model.build(rng, n, m, c), int(rng.integers(c))


@recipe(**SIZES)
def points_and_class(rng, n, m, c):
    return *gaussian_model.build(rng, n, m, c)[:2], int(rng.integers(c))


@recipe(n=range(5, 20), m=range(2, 4), c=SIZES["c"])
def points_around_means(rng, n, m, c):
    """Each point has a mirror image in its class, so mu is the estimate without computing one."""
    Y, mu = one_hot_labels.build(rng, n, c), rng.normal(size=(c, m))
    offsets, centres = rng.normal(size=(len(Y), m)), mu[Y.argmax(axis=1)]
    assume(np.linalg.cond(offsets) < 5)
    return np.vstack([centres + offsets, centres - offsets]), np.vstack([Y, Y]), mu


part = hw.question("2.1", "The negative log-likelihood")
part.matches("data_nll", class_densities, points=1.75)


@part.holds("data_nll", class_densities, points=0.25)
def adds_over_points(student, Y, densities, pi):
    """The losses of independent points add up."""
    pieces = [(Y[rows], densities[rows], pi) for rows in (slice(None), slice(1), slice(1, None))]
    whole, first, rest = student.data_nll.each(pieces)
    expect(whole, first + rest, "The loss is not the sum of its parts' losses.", name="loss")


part = hw.question("2.2", "The estimate of the prior")
part.matches("prior_estimate", one_hot_labels, points=1.75)


@part.holds("prior_estimate", one_hot_labels, points=0.25)
def meets_constraint(student, Y):
    """It sums to 1."""
    expect(student.prior_estimate(Y).sum(), 1.0, "It does not sum to 1.", name="sum")


part.prose("lagrangian", "The equation that the estimate solves", points=1)

part = hw.question("2.3", "The gradient for a mean")
part.matches("mean_gradient", gaussian_model_and_class, points=1.75)


@part.holds("mean_gradient", gaussian_model_and_class, points=0.25)
def vanishes_at_mean(student, X, Y, mu, Sigma, k):
    """It is zero at your own estimate of the mean."""
    best = mu.copy()
    best[k] = vector(student.mean_estimate(X, Y, k), "mean", size=X.shape[1])
    gradient = student.mean_gradient(X, Y, best, Sigma, k)
    expect(gradient, np.zeros(X.shape[1]), NOT_ZERO, name="gradient", atol=1e-3)
    require(student.mean_gradient(1e18 * X, Y, 1e18 * mu, Sigma, k).any(), NOT_A_FORMULA)


part.prose("simplification", "The gradient is in matrix form, and simplified", points=0.5)

part = hw.question("2.4", "The estimate of a mean")
part.matches("mean_estimate", points_and_class, points=1.75)


@part.holds("mean_estimate", points_and_class, points=0.25)
def moves_with_points(student, X, Y, k):
    """Moving all the points moves it as far."""
    before, after = student.mean_estimate.each([(X, Y, k), (X + 3, Y, k)])
    expect(after, before + 3, "It does not move with the points.", name="mean")


part = hw.question("2.5", "The gradient for the covariance")
part.matches("covariance_gradient", gaussian_model, points=2.75)


@part.holds("covariance_gradient", points_around_means, points=0.25)
def vanishes_at_covariance(student, X, Y, mu):
    """It is zero at your own estimate of the covariance."""
    Sigma = matrix(student.covariance_estimate(X, Y, mu), "Sigma", shape=(X.shape[1],) * 2)
    gradient = student.covariance_gradient(X, Y, mu, Sigma)
    expect(gradient, np.zeros_like(Sigma), NOT_ZERO, name="gradient", atol=1e-3)
    require(student.covariance_gradient(X, Y, mu, 1e12 * (Sigma + 1)).any(), NOT_A_FORMULA)


part = hw.question("2.6", "The estimate of the covariance")
part.matches("covariance_estimate", points_around_means, points=2.25)


@part.holds("covariance_estimate", points_around_means, points=0.25)
def scales_as_variance(student, X, Y, mu):
    """Doubling the points makes it four times as large."""
    before, after = student.covariance_estimate.each([(X, Y, mu), (2 * X, Y, 2 * mu)])
    expect(after, 4 * before, "It does not grow with the square of the points.", name="Sigma")


# Problem 3: inputs

STAR = np.array([[6.0, 2.0]])
COUNTS = [(4, 5, 9), (13, 6, 8), (5, 16, 7), (6, 5, 20), (18, 9, 4)]
HANDOUT = {"counts": (13, 6, 8)}


def are_clear(predictors, queries, margin):
    """Whether the predictors all agree on each query, and within this margin of it."""
    nudges = margin * np.array(list(product((-1, 1), repeat=2)))
    around = np.vstack([queries, *(queries + nudge for nudge in nudges)])
    found = np.reshape([predict(around) for predict in predictors], (-1, len(queries)))
    return np.ptp(found, axis=0) == 0


@recipe()
def stars():
    rows = np.loadtxt(hw.data("hr.csv"), dtype=str, delimiter=",", skiprows=1)
    return rows[:, 1:].astype(float), np.array([CLASSES.index(name) for name in rows[:, 0]])


@recipe()
def six_stars():
    """Few, since a fit may be slow: four of a common class, one far off, and a lone star between.

    They are symmetric about a slanted axis, and spread alike in every direction. The probes lie on
    that axis, and their classes come last.
    """
    turn = np.array([[0.88, 0.48], [-0.48, 0.88]])
    X = np.array([[2.2, 2], [2.2, -2], [2.6, 2], [2.6, -2], [-2, 0], [0.4, 0]])
    probes = np.outer([2.4, 3.5, -2, -3, 0.4], turn[0])
    y = np.array([2, 2, 2, 2, 0, 1])  # weights that have overflowed predict 0
    return X @ turn, y, probes, y[[0, 0, 4, 4, 5]]


@recipe()
def mingled_stars():
    """No lines separate them, so the loss has one minimum, and two probes tell it from others'."""
    magnitudes = [0.8, 0.4, 2.0, -0.4, 1.0, -1.3, -2.0, -0.4, -5.5, 3.5]
    temperatures = [0.8, 1.0, -0.6, 0.9, -2.7, -0.1, 1.1, -0.3, -6.0, -5.5]
    points = np.column_stack([magnitudes, temperatures])
    labels = np.array([1, 1, 1, 2, 2, 2, 0, 0, 0, 1])
    return points[:8], labels[:8], points[8:], labels[8:]


def cloud(rng, size):
    points = rng.normal(size=(size, 2)) @ rng.uniform(-1.5, 1.5, (2, 2))
    while np.linalg.svd(points - points.mean(axis=0))[1].min() < 0.45 * np.sqrt(size):
        points = rng.normal(size=(size, 2))
    return points


@recipe(counts=COUNTS, handout=HANDOUT)
def uneven_classes(rng, counts):
    """They overlap, and differ in number and spread, so that priors and determinants matter."""
    X = np.vstack([cloud(rng, size) + rng.normal(size=2) for size in counts])
    return X.round(2), np.repeat(range(3), counts)


@recipe(counts=COUNTS, handout=HANDOUT)
def uneven_classes_and_queries(rng, counts, reference):
    X, y = uneven_classes.build(rng, counts)
    queries = rng.uniform(X.min(axis=0), X.max(axis=0), (24, 2))
    models = [fitted(reference.GaussianGenerativeModel(flag), X, y) for flag in (True, False)]
    queries = queries[np.all([are_clear([m.predict], queries, 0.02) for m in models], axis=0)]
    assume(len(queries) > 12 and all(np.ptp(model.predict(queries)) for model in models))
    return X, y, queries


@recipe(n=range(12, 36, 3), handout={"n": 27})
def concentric_classes(rng, n):
    """Of one size and around one mean, so that a mistake in pooling does not cost here again."""
    clouds = [cloud(rng, n // 3) for _ in range(3)]
    X = np.vstack([points - points.mean(axis=0) for points in clouds])
    return X + rng.normal(size=2), np.repeat(range(3), n // 3)


@recipe(k=[3, 1, 5], n=range(6, 20))
def neighbours(rng, k, n, reference):
    """Two classes mingle and the third is far off, so that no vote is tied under any distance."""
    X = np.vstack([rng.normal(scale=(3, 1), size=(n, 2)), rng.normal((40, 15), size=(5, 2))])
    y = rng.permutation(3)[[*np.arange(n) % 2, *[2] * 5]]
    X = (X + rng.random(X.shape) / 10).round(3)  # so that no two distances are equal
    queries = np.vstack([X[:3], X[-1], rng.normal(scale=(3, 1), size=(8, 2))])
    queries = queries[are_clear([fitted(reference.KNNModel(k), X, y).predict], queries, 1e-4)]
    return k, X, y, queries


def show_stars(student, caption, model, staff_model, X, y):
    show_regions(
        student,
        caption,
        model.predict,
        staff_model.predict,
        points=X,
        labels=y,
        class_names=CLASSES,
        axis_labels=("Magnitude", "Temperature"),
    )


def expect_same_regions(model, right, X):
    """Only where the `right` predictors agree, so that ties and conventions do not count."""
    across, up = np.linspace(X.min(axis=0), X.max(axis=0), 12).T
    grid = np.array(list(product(across, up))).round(2)
    queries = grid[are_clear(right, grid, 0.01 * np.ptp(X, axis=0))]
    message = "Some points, well inside a region, get another class."
    expect(classes(model, queries), right[0](queries), message, name="classes")


def expect_any_order(make, X, y, queries):
    before, after = (classes(fitted(make(), *rows), queries) for rows in [(X, y), shuffled(X, y)])
    require(np.ptp(before) > 0, "Every point gets the same class.")
    expect(after, before, "The classes depend on the order of the stars.", name="classes")
    relabelled = classes(fitted(make(), X, (y + 1) % 3), queries)
    expect(relabelled, (before + 1) % 3, "The classes do not follow `y`.", name="classes")


# Problem 3: softmax. Its weights may have any layout and scale, so it is judged by predictions.


@shared
def softmax(student, eta, lam, X, y):
    return fitted(student.LogisticRegression(eta, lam), X, y)


def good_eta(student, X, y, probes, right, larger=(0.5,)):
    """The number of steps is free, and a fit of few steps needs larger ones."""

    def is_good(eta):
        return np.array_equal(classes(softmax(student, eta, 0.001, X, y), probes), right)

    if is_good(0.1):
        return 0.1
    with patience():
        return next(filter(is_good, larger), 0.1)


def trained_softmax(student, X, y, *more):
    return softmax(student, good_eta(student, X, y, *more), 0.001, X, y)


def learns(student, X, y, probes, right):
    return np.array_equal(classes(trained_softmax(student, X, y, probes, right), probes), right)


def always_learns(student, eta, X, y, probes, right):
    """A random start can be right by luck, but not for all three orders of the labels."""
    with patience():  # with a tiny eta, a loop that runs until it converges has no end
        fits = (softmax(student, eta, 0.001, X, (y + k) % 3) for k in range(3))
        return all(np.all(classes(fit, probes) == (right + k) % 3) for k, fit in enumerate(fits))


def is_short(student, *six, eta=0.02):
    """Whether it learns, but in so few steps that its start may still show."""
    if good_eta(student, *six) > 0.1:
        return True
    return learns(student, *six) and not always_learns(student, eta, *six)


def require_learning(student, X, y, probes, right):
    found = classes(trained_softmax(student, X, y, probes, right), probes[:4])
    require(np.array_equal(found, right[:4]), "It does not learn two distant classes.")


def largest_weight(model):
    """The largest of the floats that it keeps in groups of 3, 6 or 9, under whatever names."""
    kept = []
    with suppress(Failure):
        kept = [model.W]
    with suppress(Failure):
        kept = kept or model.__getattr__("__dict__").values()
    weights = []
    for value in kept:
        with suppress(ValueError):  # a ragged list
            if (array := np.asarray(value)).dtype.kind == "f" and array.size in (3, 6, 9):
                weights.extend(array.flat)
    if not weights:
        defer("The weights cannot be read, so a person will see whether `lam` shrinks them.")
    return np.abs(weights).max()


part = hw.question("3a", "Softmax regression")


@part.holds("LogisticRegression.predict", six_stars, points=1.25, seconds=FEW_STARS)
def separates_classes(student, X, y, probes, right):
    """After a fit, points far from the boundary get the right class."""
    model = trained_softmax(student, X, y, probes, right)
    found = classes(model, probes)
    if np.ptp(found) > 0 and not np.array_equal(found, right):
        rays = np.vstack([probes, X, -X])
        is_conical = np.array_equal(classes(model, rays / 1000), classes(model, rays * 10))
        require(not is_conical, "A point's class depends only on its direction from the origin.")
    message = "Points far from the boundary get the wrong class. The fault may be in `fit`."
    expect(found, right, message, name="classes")


@part.holds("LogisticRegression.predict", six_stars, points=0.25, seconds=FEW_STARS)
def predicts_row_by_row(student, X, y, probes, right, reference):
    """Each prediction depends on its own point alone."""
    model, staff_model = (trained_softmax(c, X, y, probes, right) for c in (student, reference))
    caption = "Softmax on six points. The boundaries of right solutions differ a little."
    show_stars(student, caption, model, staff_model, X, y)
    require_learning(student, X, y, probes, right)
    expect_row_by_row(model.predict, probes)


@part.holds("LogisticRegression.fit", mingled_stars, points=0.5, seconds=FEW_STARS)
def maximises_likelihood(student, X, y, probes, right):
    """Where the classes mingle, it ends at the lowest softmax loss."""
    message = "These are not the classes at the lowest loss. Is your gradient that of the softmax?"
    found = classes(trained_softmax(student, X, y, probes, right, (0.5, 2.0)), probes)
    if not np.array_equal(found, right) and is_short(student, *six_stars.build(), eta=0.05):
        defer("The fit takes too few steps to reach the lowest loss, so a person will read it.")
    expect(found, right, message, name="classes")


NOT_L2 = "the boundaries are not those that an L2 penalty gives"


def effect_of_lam(student, eta, X, y, probes, right):
    """The share of the weights that a large `lam` leaves, and what is wrong with that fit."""
    with patience():
        model = softmax(student, eta / 5, 6.0, X, y)
    along = 200 * probes[0]
    across = 3 * along[::-1] * [1, -1]
    distant = [end + side for end in (along, -along) for side in (0, across, -across)]
    lone, *found = classes(model, np.vstack([X[5], *distant]))
    # Weights that run away can predict just as small ones do.
    growth = largest_weight(model) / largest_weight(softmax(student, eta, 0.001, X, y))
    if not (any([lone, *found]) and growth < 1.25):
        return growth, "the weights run away"
    fits_lone = lone == y[5]
    if growth > 0.25 and not fits_lone:  # the smaller steps may have held it back, and not `lam`
        with patience():
            fits = (softmax(student, eta, lam, X, y) for lam in (1.2, 6.0))
            fits_lone = all(np.array_equal(classes(fit, probes), right) for fit in fits)
    if fits_lone:
        return growth, "it still fits a lone star"
    return growth, None if found == [*[y[0]] * 3, *[y[4]] * 3] else NOT_L2


@part.holds("LogisticRegression.fit", six_stars, points=0.5, seconds=FEW_STARS)
def responds_to_lam(student, *six):
    """A large `lam` shrinks the weights alike in all directions, and a lone star loses out."""
    require_learning(student, *six)
    growth, flaw = effect_of_lam(student, 0.1, *six)
    # Large weights suggest a long fit, which may be slow, and may keep its unpenalised biases.
    is_large = largest_weight(softmax(student, 0.1, 0.001, *six[:2])) > 3
    if (flaw or growth > (0.4 if is_large else 0.25)) and is_short(student, *six):
        # A short fit ends near its start, so it is judged only if larger steps show the same.
        is_confirmed = False
        with suppress(Failure):
            is_confirmed = effect_of_lam(student, 0.5, *six)[1] == flaw
        if not is_confirmed or flaw == NOT_L2 or (flaw and not always_learns(student, 0.1, *six)):
            defer("The fit takes too few steps to show what `lam` does, so a person will read it.")
    require(not flaw, f"With a large `lam`, {flaw}.")


@part.holds("LogisticRegression.fit", six_stars, points=0.5, seconds=FEW_STARS)
def responds_to_eta(student, X, y, probes, right):
    """With a tiny `eta`, it has no time to learn."""
    require_learning(student, X, y, probes, right)
    is_deaf = always_learns(student, 1e-12, X, y, probes, right)
    require(not is_deaf, "With a tiny `eta`, it learns as much as with a large one.")


# Problem 3: the Gaussian models and kNN


def gaussian_part(id, title, is_shared):
    part = hw.question(id, title)
    target = "GaussianGenerativeModel.predict"

    @part.compares(target, uneven_classes_and_queries, points=1.15, cases=50)
    def picks_most_probable(code, X, y, queries):
        """After a fit, each point gets its most probable class."""
        return {"classes": classes(fitted(code.GaussianGenerativeModel(is_shared), X, y), queries)}

    @part.holds(target, stars, points=0.25)
    def divides_stars(student, X, y, reference):
        """Its regions on hr.csv are right."""
        # Spreading each class out gives the reference the unbiased covariances.
        counts = np.bincount(y)[y, None]
        centres = np.array([reference.mean_estimate(X, np.eye(3)[y], k) for k in range(3)])[y]
        spreads = [1, counts / (counts - 1), len(X) / (len(X) - 3)]
        spread_out = (centres + (X - centres) * spread**0.5 for spread in spreads)
        right = [fitted(reference.GaussianGenerativeModel(is_shared), Z, y) for Z in spread_out]
        model = fitted(student.GaussianGenerativeModel(is_shared), X, y)
        show_stars(student, title, model, right[0], X, y)
        expect_same_regions(model, [each.predict for each in right], X)

    @part.holds("GaussianGenerativeModel.fit", uneven_classes_and_queries, points=0.1)
    def follows_labels(student, X, y, queries):
        """It learns from the labels, in whatever order the stars come."""
        expect_any_order(lambda: student.GaussianGenerativeModel(is_shared), X, y, queries)


gaussian_part("3b", "Gaussian classes with a shared covariance", is_shared=True)
gaussian_part("3c", "Gaussian classes with separate covariances", is_shared=False)

part = hw.question("3d", "k nearest neighbours")


@part.compares("KNNModel.predict", neighbours, points=1.4)
def takes_vote(code, k, X, y, queries):
    """Each point gets the commonest class of its k nearest stars."""
    return {"classes": classes(fitted(code.KNNModel(k), X, y), queries)}


@part.holds("KNNModel.predict", points=0.1)
def picks_a_leader(student):
    """A tied vote goes to one of the classes that are tied."""
    X = np.outer([1.0, 2, 3, 4, 5, 9, 10], [1, 1])
    for last in range(3):
        y = (last + np.array([1, 2, 0, 1, 2, 1, 1])) % 3
        found = classes(fitted(student.KNNModel(5), X, y), np.zeros((2, 2)))
        require(set(found) <= set(y[:2]), "A class with one vote beats two with two votes each.")


@part.holds("KNNModel.predict", stars, points=0.25)
def divides_stars(student, X, y, reference):
    """Its regions on hr.csv are right."""
    pairs = {k: [fitted(c.KNNModel(k), X, y) for c in (student, reference)] for k in (1, 3, 5)}
    for k, pair in pairs.items():
        show_stars(student, f"kNN with k = {k}. Tied votes may go either way.", *pair, X, y)
    for k, (model, staff_model) in pairs.items():
        flipped = fitted(reference.KNNModel(k), X, 2 - y)  # so it breaks each tie the other way
        expect_same_regions(model, [staff_model.predict, lambda Z, m=flipped: 2 - m.predict(Z)], X)


@part.holds("KNNModel.fit", neighbours, points=0.25)
def follows_labels(student, k, X, y, queries):
    """It learns from the labels, in whatever order the stars come."""
    expect_any_order(lambda: student.KNNModel(k), X, y, queries)


# Problem 3: the exercises


def quick_models(student, X, y):
    """The student's classifiers but for softmax, by the names that the answers use."""
    models = {
        "shared": student.GaussianGenerativeModel(True),
        "separate": student.GaussianGenerativeModel(False),
        **{f"knn{k}": student.KNNModel(k) for k in (1, 3, 5)},
    }
    return {name: fitted(model, X, y) for name, model in models.items()}


@shared
def comparison(student, *six):
    """The only softmax fit on all the stars. The fit on six comes first, as a hang costs less."""
    X, y = stars.build()
    with prerequisites():
        trained_softmax(student, *six)
        for model in quick_models(student, X, y).values():
            model.predict(STAR)
    with patience():
        return student.compare_classifiers.run(X, y, watch=["LogisticRegression.predict"])


def misfit(axes, predict, margin):
    """The share of the drawn edges that do not lie between two of the regions."""
    edges = [zip(s.x, s.y, strict=False) for s in axes.series if s.joined]
    points = np.array([point for edge in edges for point in edge]).reshape(-1, 2)
    if not len(points):
        return 1.0
    return are_clear([predict], points[:: len(points) // 60 + 1], margin).mean()


def require_drawn(name, predictors, plots, X):
    """Returns whether the edges are exact. On a coarse grid they are only near."""
    is_exact, is_near = (
        any(misfit(axes, p, margin * np.ptp(X, axis=0)) < 0.1 for axes in plots for p in predictors)
        for margin in (0.015, 0.035)
    )
    is_painted = any(sum(len(s.x) for s in axes.series if not s.joined) > 400 for axes in plots)
    message = f'No plot shows the boundaries of your "{name}" classifier.'
    require(is_exact or is_near or is_painted, message)
    return is_exact


def softmax_predictors(run):
    """Its `eta` and `lam` are the student's, so it is known only by the grids that it labelled."""
    for call in run.calls_to("LogisticRegression.predict"):
        if call.args and np.ndim(call.args[0]) == 2 and len(call.args[0]) > 400:
            grid = matrix(call.args[0], "X_pred")
            found = vector(call.value, "predictions", size=len(grid))
            if np.ptp(found) > 0:
                yield lambda Z, g=grid, f=found: f[[np.hypot(*(g - z).T).argmin() for z in Z]]


def class_under(name, answers, called="result"):
    """A class may be given by its name or by its number."""
    answer = mapping(answers, called, keys=[name])[name]
    if isinstance(answer, str):
        answer = {text(each): k for k, each in enumerate(CLASSES)}.get(text(answer), -1)
    return scalar(answer, name)


part = hw.question("3.1", "The decision boundaries")


@part.holds("compare_classifiers", six_stars, points=1, seconds=ALL_STARS)
def shows_six_boundaries(student, *six):
    """On hr.csv, each of your six classifiers has a plot of its boundaries and the stars."""
    run, (X, y) = comparison(student, *six), stars.build()
    plots = [axes for axes in run.axes if shows_points([axes], X)]
    require(len(plots) >= 6, "It should draw six plots that show the stars.")
    are_exact = []
    for name, model in quick_models(student, X, y).items():
        are_exact.append(require_drawn(name, [model.predict], plots, X))
        message = f'It does not return the class that "{name}" gives the star at (6, 2).'
        expect(class_under(name, run.value), classes(model, STAR)[0], message, name=name)
    predictors = list(softmax_predictors(run))
    six_are_drawn = sum(any(s.joined for s in axes.series) for axes in plots) >= 6
    if not predictors and (six_are_drawn or not learns(student, *six)):
        defer("The softmax plot cannot be checked against `predict`, so a person will look at it.")
    require(six_are_drawn or predictors, "One of the six plots shows no boundaries.")
    if not (require_drawn("softmax", predictors, plots, X) and all(are_exact)):
        defer("The boundaries are too rough to be checked, so a person will look at them.")


part.prose("explanation", "How the classifiers differ, and why", points=1)

part = hw.question("3.2", "The softmax loss and its hyperparameters")
LOSS_PLOT = "LogisticRegression.visualize_loss"
# Two of these stars differ only in their class, so every fit soon nears a loss of 2 ln 2.
TWIN_STARS = np.outer([1, 1, -1, -1], [1.5, 1]), np.array([0, 1, 2, 2])
STEP_WORDS = "iter|epoch|step|update|run"
LOSS_WORDS = r"loss|likeli|nll|entropy|cost|objective|\b(ln|log)\b"


@shared
def loss_plot(student, eta, X, y):
    with patience():  # it may make fits of its own
        plots = softmax(student, eta, 0.001, X, y).visualize_loss.run("loss").axes
    if not plots:
        defer("It draws nothing itself, so a person will see whether `fit` draws the loss.")
    return plots


def first_loss_plot(student, six):
    try:
        eta = good_eta(student, *six)
    except Failure:
        defer("This needs a `fit` and a `predict` that run, so a person will read it.")
    return loss_plot(student, eta, *six[:2])


def loss_curves(plots):
    return [curve for curve in series_of(plots) if len(curve.y) > 2]


def is_rescaled(heights, others):
    """Whether one stretch and one shift turn these heights into the others."""
    if len(heights) != len(others) or not np.isfinite([heights, others]).all():
        return False
    design = np.vander(heights, 2)
    misses = design @ np.linalg.lstsq(design, others)[0] - others
    return np.abs(misses).max() < 1e-6 * np.ptp(others)


def follows_a_formula(curve, other):
    """Whether it decays geometrically, or has the shape of the curve for other stars."""
    with np.errstate(all="ignore"):
        pairs = [(curve[:-1], curve[1:]), (curve, other), (np.log(curve), np.log(other))]
    return any(is_rescaled(*pair) for pair in pairs)


@part.holds(LOSS_PLOT, six_stars, points=0.5, seconds=FEW_STARS)
def shows_loss(student, *six):
    """The plot shows the negative log-likelihood, which falls during the fit."""
    curves = loss_curves(first_loss_plot(student, six))
    falls = any(curve.y[-1] < curve.y[0] for curve in curves)
    if not falls and not learns(student, *six):
        defer("The loss cannot fall until `fit` learns, so a person will read this.")
    require(curves, "It draws no curve.")
    require(any(np.all(np.diff(c.x) > 0) for c in curves), "Iterations should run left to right.")
    require(any(min(c.y) >= 0 < max(c.y) for c in curves), "A negative log-likelihood is positive.")
    require(falls, "The loss does not fall.")
    others = loss_curves(loss_plot(student, good_eta(student, *six), *TWIN_STARS))
    # The loss may be summed, or averaged over the 4 stars or over their 12 one-hot entries.
    ends = np.outer([c.y[-1] for c in others if c.y != curves[-1].y], [1, 4, 12]) / np.log(4)
    excess = ends[ends > 0.99].min(initial=np.inf) - 1
    if excess > 0.15:
        is_noisy = np.mean(np.diff(curves[0].y) > 0) > 0.2  # as the loss of one star at a time is
        is_unsure = excess < 0.4 or is_noisy or len(curves) > 1 or not learns(student, *six)
        message = "The curve does not end at the negative log-likelihood of your fit."
        require(is_unsure or is_short(student, *six), message)
        defer("The curve does not end at the lowest loss, so a person will see what it shows.")
    if all(follows_a_formula(c.y, other.y) for c, other in zip(curves, others, strict=False)):
        defer("The curve's shape does not follow the stars, so a person will see what it shows.")


@part.holds(LOSS_PLOT, six_stars, points=0.25, seconds=FEW_STARS)
def is_labelled(student, *six):
    """The axes are labelled with the iterations and the loss."""
    plots = first_loss_plot(student, six)
    plots = [axes for axes in plots if axes.xlabel and axes.ylabel] or plots
    require_labels(plots)

    def names_both(steps, loss):
        return re.search(STEP_WORDS, steps.casefold()) and re.search(LOSS_WORDS, loss.casefold())

    if not any(names_both(axes.xlabel, axes.ylabel) for axes in plots):
        is_swapped = all(names_both(axes.ylabel, axes.xlabel) for axes in plots)
        require(not is_swapped, "The labels are swapped: the iterations run along the bottom.")
        defer("The axes have labels in words of your own, so a person will read them.")


part.prose("choice", "Several configurations, your choice, and their effects", points=0.75)

part = hw.question("3.3", "The Gaussian models' losses")
LIKELIHOOD = "GaussianGenerativeModel.negative_log_likelihood"


def gaussian_loss(code, is_shared, X, y):
    return fitted(code.GaussianGenerativeModel(is_shared), X, y).negative_log_likelihood(X, y)


@part.compares(LIKELIHOOD, uneven_classes, points=0.75, cases=50, rtol=1e-3)
def with_separate_covariances(code, X, y):
    """The loss is right with separate covariances."""
    return {"loss": gaussian_loss(code, False, X, y)}


@part.compares(LIKELIHOOD, concentric_classes, points=0.4, cases=50, rtol=1e-3)
def with_shared_covariance(code, X, y):
    """The loss is right with a shared covariance."""
    return {"loss": gaussian_loss(code, True, X, y)}


@part.holds(LIKELIHOOD, uneven_classes, points=0.1, cases=5)
def ignores_position(student, X, y):
    """Moving all the stars together does not change the loss."""
    before, after = (gaussian_loss(student, False, points, y) for points in (X, X + 2))
    expect(after, before, "The loss changes when all the stars move.", name="loss")


for name, is_shared in (("SHARED_LOSS", True), ("SEPARATE_LOSS", False)):

    @part.holds(name, stars, points=0.25)
    def is_own_loss(student, X, y, name=name, is_shared=is_shared):
        """It is the number that your own code gives."""
        reported = getattr(student, name)
        own, other = (gaussian_loss(student, is_shared, Z, y) for Z in (X, 2 * X))
        require(own != other, "Your `negative_log_likelihood` does not depend on the stars.")
        message = "This is not the loss that your code gives on hr.csv."
        expect(reported, own, message, name=name, rtol=0, atol=0.1)


part.prose("explanation", "Which loss is lower, and why", points=0.5)

part = hw.question("3.4", "The star at (6, 2)")


def require_reported(student, name, label):
    reported = class_under(name, student.STAR_CLASSES, "STAR_CLASSES")
    require(reported == label, f'This is not the class that your "{name}" classifier gives.')


@part.holds("STAR_CLASSES", stars, points=0.5)
def are_own_classes(student, X, y):
    """The Gaussian and kNN classes are those that your own code gives."""
    mapping(student.STAR_CLASSES)
    for name, model in quick_models(student, X, y).items():
        found = classes(model, np.vstack([STAR, X]))
        require(np.ptp(found) > 0, f'Your "{name}" classifier gives every star the same class.')
        require_reported(student, name, found[0])


@part.holds("STAR_CLASSES", six_stars, points=0.25, seconds=ALL_STARS)
def is_own_softmax_class(student, *six):
    """The softmax class is the one that your `compare_classifiers` gives."""
    mapping(student.STAR_CLASSES)
    require_reported(student, "softmax", class_under("softmax", comparison(student, *six).value))


part.prose("trust", "Whether the classifiers say how far to trust them", points=0.5)
