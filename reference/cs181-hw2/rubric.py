"""Harvard CS 181, homework 2: classification and the bias-variance trade-off."""

from functools import partial

import numpy as np

from grader import (
    Assignment,
    Late,
    arrays,
    assume,
    defer,
    expect,
    expect_row_by_row,
    mapping,
    matrix,
    recipe,
    require,
    scalar,
    sequence,
    shared,
    show_regions,
    shows_points,
    stock,
    vector,
)
from grader.stock import datasets, fitted, predicted_classes, with_bias

TITLE = "Classification and the bias-variance trade-off"
hw = Assignment(TITLE, seconds=60, budget=1800, late=Late(days=2), write_up=True)
hw.declare("compare_bases", uses=["basis2", "basis3"])
hw.declare("compare_classifiers", draws=True)
hw.declare("LinearClassifier.predict", {"labels": vector})
for name in ("LogisticRegression", "GaussianGenerativeModel", "KNNModel"):
    hw.declare(f"{name}.predict", {"classes": vector})

# Problem 1

XS = np.array([-8.0, -3, -2, -1, 0, 1, 2, 3, 4, 5])
YS = np.array([1.0, 0, 1, 0, 0, 0, 1, 1, 1, 1]).reshape(-1, 1)
SWITCHES = np.arange(-7.5, 5, 0.5)  # where each of 25 made-up runs changes its label
BEST = np.arange(3, 23, 2)

inputs = arrays(x="n", n=range(3, 15), handout={"n": 10}, where=lambda x: np.abs(x).max() > 1.5)
overlapping = recipe(n=[3, 5, 10, 12], d=[2, 3], handout={"n": 10})(datasets.overlapping_classes)
weighted = recipe(
    n=range(3, 12), d=range(2, 8), threshold=[0.5, 0.2, 0.7, 0.9], handout={"threshold": 0.5}
)(datasets.weighted_features)
handout_points = arrays(x=XS, y=YS)
given = stock.GivenWeights(lambda code: code.LinearClassifier(0.001), "W", with_bias(XS), YS)


def made_up_runs(degree):
    """The best ten are cautious. The others are as often right, but far too sure when wrong."""
    positive = [1, *[0] * (degree - 2), 12.0 ** (1 - degree)] if degree > 1 else [1]
    slopes = np.where(np.isin(np.arange(len(SWITCHES)), BEST), 0.1, 2.5)
    lines = zip(-slopes * SWITCHES, slopes, strict=True)
    return [np.convolve(line, positive).reshape(-1, 1) for line in lines]


def trained_weights(student, eta, x, y):
    return vector(fitted(student.LinearClassifier(eta), x, y).W, "self.W", size=x.shape[1])


def settled_fits(student, x, y):
    """Two fits that end at one minimum, but for a last weight that stays where it starts."""
    padded = np.column_stack([10 * x, np.zeros(len(x))])
    first, second = (trained_weights(student, 0.001, padded, y) for _ in range(2))
    require(np.allclose(first[:-1], second[:-1], atol=0.01), "Two fits do not end at one minimum.")
    return first, second


part = hw.question("1.1", "Three bases and gradient descent")
for name in ("basis2", "basis3"):
    part.matches(name, inputs, points=0.5, returns={"features": matrix})
    stock.is_row_by_row(part, name, inputs, points=0.25, name="treats_points_alone")


@part.compares("LinearClassifier.fit", overlapping, points=1, cases=3, atol=1e-3)
def reaches_minimum(code, x, y):
    """With eta = 0.001, on features where that is enough, it reaches the lowest loss."""
    W = trained_weights(code, 0.001, 10 * x, y)
    require(np.abs(W).max() < 10, "The weights run away from the minimum.")
    return {"self.W": W}


@part.compares("LinearClassifier.fit", overlapping, points=1, cases=4, atol=0.005)
def takes_averaged_steps(code, x, y):
    """It takes 10,000 steps of size eta along the averaged gradient."""
    # Tiny features and a huge eta make the weights so large that their random start does not show.
    # The descent is still far from its end, so every factor in a step does.
    W = trained_weights(code, 2e6, x / 1e5, y) / 1e5
    if np.abs(W).max() < 0.01:  # a fit that does nothing must not pass for one that ignores eta
        settled_fits(code, x, y)
    return {"self.W / 100000": W}


@part.holds("LinearClassifier.fit", overlapping, points=0.5, cases=1)
def starts_at_random(student, x, y):
    """Each fit starts from new random weights."""
    first, second = settled_fits(student, x, y)
    require(first[-1] != second[-1], "Two fits start from the same weights.")


@part.compares("LinearClassifier.predict", weighted, points=0.75)
def thresholds_probability(code, x, W, threshold):
    """The label is 1 where the probability is above the threshold."""
    return {"labels": given.predict(code, W, x, threshold)}


@part.holds("LinearClassifier.predict", weighted, points=0.25)
def halves_by_default(student, x, W, _):
    """The threshold is 0.5 unless another is given, so negating `self.W` swaps every label."""
    before, after = given.predict(student, W, x), given.predict(student, -W, x)
    expect(after, 1 - before, "Negating `self.W` does not swap the labels.", name="labels")


part = hw.question("1.2", "The best 10 of 25 runs")
for name, degree, points in [("shows_best_lines", 1, 0.75), ("shows_best_polynomials", 6, 0.25)]:
    title = f"Given 25 runs of degree {degree}, it shows the data and the best 10"

    @part.holds("plot_best_runs", handout_points, points=points, name=name, title=title)
    def shows_best_runs(student, x, y, degree=degree):
        between, runs = np.append(SWITCHES - 0.25, SWITCHES[-1] + 0.25), made_up_runs(degree)
        features = with_bias(between) if degree == 1 else student.basis3(between)
        features = matrix(features, "features", shape=(len(between), degree + 1))
        plots = student.plot_best_runs.run(x, y, degree, runs).axes
        require(shows_points(plots, np.column_stack([x, y])), "The data points are not marked.")
        best = [given.predict(student, runs[index], features) for index in BEST]
        stock.require_label_curves(plots, between, best, "the 10 runs with the lowest loss")


@part.holds("compare_bases", handout_points, points=1, seconds=200)
def restarts_each_basis(student, x, y):
    """Each basis gets 25 runs with eta = 0.001, and a plot (here after only 100 steps)."""
    with stock.prerequisites("a classifier that runs"):
        student.LinearClassifier(0.001).fit(with_bias(x), y, 100)
    watched = ["LinearClassifier.__init__", "LinearClassifier.fit", "plot_best_runs"]
    with stock.may_be_slow():
        run = student.compare_bases.run(x, y, 100, watch=watched)
    made, fits, plotted = ([call.args for call in run.calls_to(name)] for name in watched)
    handed = [sequence(args[3], "weights") for args in plotted if args[3:]]
    if len(run.axes) >= 3 and not (fits and any(len(weights) > 10 for weights in handed)):
        defer("It fits, picks or draws the runs in a way of its own, so a person will read it.")
    require(any(scalar(a[0], "eta") == 0.001 for a in made if a), "It should use eta = 0.001.")
    trained_on = [matrix(args[0], "x") for args in fits if args]
    sizes = [[np.asarray(W, object).size for W in weights] for weights in handed]
    for own in (with_bias(x), student.basis2(x), student.basis3(x)):
        count = sum(seen.shape == own.shape and np.allclose(seen, own) for seen in trained_on)
        require(count == 25, "It should fit 25 classifiers in each basis.")
        require([own.shape[1]] * 25 in sizes, "`plot_best_runs` should get all 25 of each basis.")
    if len(set(map(repr, handed[sizes.index([2] * 25)]))) == 1:  # unless `fit` is to blame
        one, other = (trained_weights(student, 1e-9, with_bias(x), y) for _ in range(2))
        require(np.array_equal(one, other), "`plot_best_runs` gets one run's weights 25 times.")


hw.question("1.3", "Bias and variance").prose("explanation", "What the plots show", points=2)

part = hw.question("1.4", "Triple the data")
hw.declare("VARIANCE_WITH_MORE_DATA", stock.choice("higher", "lower", "the same"))
part.matches("VARIANCE_WITH_MORE_DATA", points=0.5, title="The change in the variance is right")
part.prose("explanation", "Why the variance changes", points=0.5)

# Problem 2

SIZES = {"n": range(3, 16), "c": range(2, 5)}
NOT_ZERO = "It is not zero at the estimate."
NOT_A_FORMULA = "It is also zero for huge arguments far from the estimate, as differences would be."

one_hot_labels = recipe(**SIZES)(datasets.one_hot_labels)
gaussian_model = recipe(**SIZES, m=range(2, 6))(datasets.gaussian_model)
centred = recipe(n=range(5, 20), m=[2, 3], c=SIZES["c"])(datasets.points_around_means)


@recipe(**SIZES)
def class_densities(rng, n, c):
    Y, shares = one_hot_labels.build(rng, n, c), rng.uniform(1, 4, c)
    return Y, rng.uniform(0.1, 0.9, Y.shape), shares / shares.sum()


@recipe(**gaussian_model.choices)
def gaussian_model_and_class(rng, n, m, c):
    return *gaussian_model.build(rng, n, m, c), int(rng.integers(c))


@recipe(**gaussian_model.choices)
def points_and_class(rng, n, m, c):
    return *gaussian_model.build(rng, n, m, c)[:2], int(rng.integers(c))


part = hw.question("2.1", "The negative log-likelihood")
part.matches("data_nll", class_densities, points=1.75, returns="loss")
stock.adds_over_points(part, "data_nll", class_densities, points=0.25, rows=["Y", "densities"])

part = hw.question("2.2", "The estimate of the prior")
part.matches("prior_estimate", one_hot_labels, points=1.75, returns={"pi": vector})


@part.holds("prior_estimate", one_hot_labels, points=0.25)
def meets_constraint(student, Y):
    """It sums to 1."""
    expect(student.prior_estimate(Y).sum(), 1.0, "It does not sum to 1.", name="sum")


part.prose("lagrangian", "The equation that the estimate solves", points=1)

part = hw.question("2.3", "The gradient for a mean")
part.matches("mean_gradient", gaussian_model_and_class, points=1.75, returns={"gradient": vector})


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
part.matches("mean_estimate", points_and_class, points=1.75, returns={"mean": vector})
stock.moves_with_points(part, "mean_estimate", points_and_class, points=0.25)

part = hw.question("2.5", "The gradient for the covariance")
part.matches("covariance_gradient", gaussian_model, points=2.75, returns={"gradient": matrix})


@part.holds("covariance_gradient", centred, points=0.25)
def vanishes_at_covariance(student, X, Y, mu):
    """It is zero at your own estimate of the covariance."""
    Sigma = matrix(student.covariance_estimate(X, Y, mu), "Sigma", shape=(X.shape[1],) * 2)
    gradient = student.covariance_gradient(X, Y, mu, Sigma)
    expect(gradient, np.zeros_like(Sigma), NOT_ZERO, name="gradient", atol=1e-3)
    require(student.covariance_gradient(X, Y, mu, 1e12 * (Sigma + 1)).any(), NOT_A_FORMULA)


part = hw.question("2.6", "The estimate of the covariance")
part.matches("covariance_estimate", centred, points=2.25, returns={"Sigma": matrix})
stock.scales_as_variance(part, "covariance_estimate", centred, points=0.25, rows=["X", "mu"])

# Problem 3

CLASSES = ["Dwarf", "Giant", "Supergiant"]
STAR = np.array([[6.0, 2.0]])
COUNTS = [(4, 5, 9), (13, 6, 8), (5, 16, 7), (6, 5, 20), (18, 9, 4)]
# A softmax fit that is written with loops takes up to 12 s for each star. There is one fit on all
# 27, which is made only after a fit on six has finished.
FEW_STARS, ALL_STARS = 200, 400

show_stars = partial(show_regions, class_names=CLASSES, axis_labels=("Magnitude", "Temperature"))
uneven_classes = recipe(counts=COUNTS, handout={"counts": (13, 6, 8)})(datasets.uneven_classes)
concentric = recipe(n=range(12, 36, 3), handout={"n": 27})(datasets.concentric_classes)


@recipe()
def stars():
    rows = np.loadtxt(hw.data("hr.csv"), dtype=str, delimiter=",", skiprows=1)
    return rows[:, 1:].astype(float), np.array([CLASSES.index(name) for name in rows[:, 0]])


@recipe(counts=COUNTS, handout=uneven_classes.handout)
def uneven_classes_and_queries(rng, counts, reference):
    X, y = uneven_classes.build(rng, counts)
    queries = rng.uniform(X.min(axis=0), X.max(axis=0), (24, 2))
    models = [gaussian(reference, is_shared, X, y) for is_shared in (True, False)]
    for model in models:
        queries = stock.clear_of_boundaries([model.predict], queries, 0.02)
    assume(len(queries) > 12 and all(np.ptp(model.predict(queries)) for model in models))
    return X, y, queries


@recipe(k=[3, 1, 5], n=range(6, 20))
def neighbours(rng, k, n, reference):
    X, y, queries = datasets.untied_neighbours(rng, n, scales=(3, 1))
    model = fitted(reference.KNNModel(k), X, y)
    return k, X, y, stock.clear_of_boundaries([model.predict], queries, 1e-4)


def gaussian(code, is_shared, X, y):
    return fitted(code.GaussianGenerativeModel(is_shared), X, y)


@shared
def fit_softmax(code, eta, lam, X, y):
    return fitted(code.LogisticRegression(eta, lam), X, y)


@shared
def plot_loss(code, eta, lam, X, y):
    return fit_softmax(code, eta, lam, X, y).visualize_loss.run("loss").axes


softmax = stock.SoftmaxRegression(fit_softmax, plot_loss, rate="eta", penalty="lam")

part = hw.question("3a", "Softmax regression")
softmax.separates_classes(part, "LogisticRegression.predict", points=1.25, seconds=FEW_STARS)


@part.holds("LogisticRegression.predict", stock.separable_points, points=0.25, seconds=FEW_STARS)
def predicts_row_by_row(student, X, y, probes, _, reference):
    """Each prediction depends on its own point alone."""
    model, staff_model = softmax.trained(student), softmax.trained(reference)
    caption = "Softmax on six points. The boundaries of right solutions differ a little."
    show_stars(student, caption, model.predict, staff_model.predict, points=X, labels=y)
    softmax.require_learning(student)
    expect_row_by_row(model.predict, probes)


softmax.maximises_likelihood(part, "LogisticRegression.fit", points=0.5, seconds=FEW_STARS)
softmax.responds_to_penalty(part, "LogisticRegression.fit", points=0.5, seconds=FEW_STARS)
softmax.responds_to_rate(part, "LogisticRegression.fit", points=0.5, seconds=FEW_STARS)


def gaussian_part(id, title, is_shared):
    part, cases = hw.question(id, title), uneven_classes_and_queries

    @part.compares("GaussianGenerativeModel.predict", cases, points=1.15, cases=50)
    def picks_most_probable(code, X, y, queries):
        """After a fit, each point gets its most probable class."""
        return {"classes": predicted_classes(gaussian(code, is_shared, X, y), queries)}

    @part.holds("GaussianGenerativeModel.predict", stars, points=0.25)
    def divides_stars(student, X, y, reference):
        """Its regions on hr.csv are right."""
        # Spreading each class out gives the reference the unbiased covariances.
        counts = np.bincount(y)[y, None]
        centres = np.array([reference.mean_estimate(X, np.eye(3)[y], k) for k in range(3)])[y]
        spreads = [1, counts / (counts - 1), len(X) / (len(X) - 3)]
        spread_out = (centres + (X - centres) * spread**0.5 for spread in spreads)
        right = [gaussian(reference, is_shared, Z, y).predict for Z in spread_out]
        model = gaussian(student, is_shared, X, y)
        show_stars(student, title, model.predict, right[0], points=X, labels=y)
        stock.expect_same_regions(model, right, X)

    target = "GaussianGenerativeModel.fit"
    stock.follows_labels(part, target, cases, points=0.1, settings=[is_shared])


gaussian_part("3b", "Gaussian classes with a shared covariance", is_shared=True)
gaussian_part("3c", "Gaussian classes with separate covariances", is_shared=False)

part = hw.question("3d", "k nearest neighbours")


@part.compares("KNNModel.predict", neighbours, points=1.4)
def takes_vote(code, k, X, y, queries):
    """Each point gets the commonest class of its k nearest stars."""
    return {"classes": predicted_classes(fitted(code.KNNModel(k), X, y), queries)}


stock.breaks_ties_fairly(part, "KNNModel.predict", points=0.1, name="picks_a_leader")


@part.holds("KNNModel.predict", stars, points=0.25)
def divides_stars(student, X, y, reference):
    """Its regions on hr.csv are right."""
    for k in (1, 3, 5):
        model, staff_model = (fitted(code.KNNModel(k), X, y) for code in (student, reference))
        caption = f"kNN with k = {k}. Tied votes may go either way."
        show_stars(student, caption, model.predict, staff_model.predict, points=X, labels=y)
        flipped = fitted(reference.KNNModel(k), X, 2 - y)  # so it breaks each tie the other way
        right = [staff_model.predict, lambda Z, flipped=flipped: 2 - flipped.predict(Z)]
        stock.expect_same_regions(model, right, X)


stock.follows_labels(part, "KNNModel.fit", neighbours, points=0.25)


def quick_models(student, X, y):
    """The student's classifiers but for softmax, by the names that the answers use."""
    models = {"shared": gaussian(student, True, X, y), "separate": gaussian(student, False, X, y)}
    return models | {f"knn{k}": fitted(student.KNNModel(k), X, y) for k in (1, 3, 5)}


@shared
def comparison(student, X, y):
    """The only softmax fit on all the stars. The fit on six comes first, as a hang costs less."""
    with stock.prerequisites("classifiers that run"):
        softmax.trained(student)
        for model in quick_models(student, X, y).values():
            model.predict(STAR)
    with stock.may_be_slow():
        return student.compare_classifiers.run(X, y, watch=["LogisticRegression.predict"])


def class_under(name, answers, called="result"):
    return stock.class_label(*CLASSES)(mapping(answers, called, keys=[name])[name], name)


part = hw.question("3.1", "The decision boundaries")


@part.holds("compare_classifiers", stars, points=1, seconds=ALL_STARS)
def shows_six_boundaries(student, X, y):
    """On hr.csv, each of your six classifiers has a plot of its boundaries and the stars."""
    run, are_exact = comparison(student, X, y), []
    plots = [axes for axes in run.axes if shows_points([axes], X)]
    require(len(plots) >= 6, "It should draw six plots that show the stars.")
    for name, model in quick_models(student, X, y).items():
        are_exact.append(stock.require_edges_on_boundaries(plots, [model.predict], X, name))
        message = f'It does not return the class that "{name}" gives the star at (6, 2).'
        expect(class_under(name, run.value), predicted_classes(model, STAR)[0], message, name=name)
    predictors = stock.grid_predictors(run.calls_to("LogisticRegression.predict"))
    six_are_drawn = sum(any(s.joined for s in axes.series) for axes in plots) >= 6
    if not predictors and (six_are_drawn or not softmax.learns(student)):
        defer("The softmax plot cannot be checked against `predict`, so a person will look at it.")
    require(six_are_drawn or predictors, "One of the six plots shows no boundaries.")
    if not (stock.require_edges_on_boundaries(plots, predictors, X, "softmax") and all(are_exact)):
        defer("The boundaries are too rough to be checked, so a person will look at them.")


part.prose("explanation", "How the classifiers differ, and why", points=1)

part = hw.question("3.2", "The softmax loss and its hyperparameters")
softmax.shows_loss(part, "LogisticRegression.visualize_loss", points=0.5, seconds=FEW_STARS)
softmax.is_labelled(part, "LogisticRegression.visualize_loss", points=0.25, seconds=FEW_STARS)
part.prose("choice", "Several configurations, your choice, and their effects", points=0.75)

part = hw.question("3.3", "The Gaussian models' losses")
LIKELIHOOD = "GaussianGenerativeModel.negative_log_likelihood"


def gaussian_loss(code, is_shared, X, y):
    return gaussian(code, is_shared, X, y).negative_log_likelihood(X, y)


@part.compares(LIKELIHOOD, uneven_classes, points=0.75, cases=50, rtol=1e-3, returns="loss")
def with_separate_covariances(code, X, y):
    """The loss is right with separate covariances."""
    return {"loss": gaussian_loss(code, False, X, y)}


@part.compares(LIKELIHOOD, concentric, points=0.4, cases=50, rtol=1e-3)
def with_shared_covariance(code, X, y):
    """The loss is right with a shared covariance."""
    return {"loss": gaussian_loss(code, True, X, y)}


@part.holds(LIKELIHOOD, uneven_classes, points=0.1, cases=5)
def ignores_position(student, X, y):
    """Moving all the stars together does not change the loss."""
    before, after = (gaussian_loss(student, False, points, y) for points in (X, X + 2))
    expect(after, before, "The loss changes when all the stars move.", name="loss")


for name, is_shared in (("SHARED_LOSS", True), ("SEPARATE_LOSS", False)):

    @part.holds(name, stars, points=0.25, returns=scalar)
    def is_own_loss(student, X, y, name=name, is_shared=is_shared):
        """It is the number that your own code gives on hr.csv."""
        reported = getattr(student, name)
        own, other = (gaussian_loss(student, is_shared, Z, y) for Z in (X, 2 * X))
        require(own != other, "Your `negative_log_likelihood` does not depend on the stars.")
        stock.expect_own_number(reported, own, name, atol=0.1)


part.prose("explanation", "Which loss is lower, and why", points=0.5)

part = hw.question("3.4", "The star at (6, 2)")


@part.holds("STAR_CLASSES", stars, points=0.5, returns=mapping)
def are_own_classes(student, X, y):
    """The Gaussian and kNN classes are those that your own code gives."""
    reported = student.STAR_CLASSES
    for name, model in quick_models(student, X, y).items():
        found = predicted_classes(model, np.vstack([STAR, X]))
        require(np.ptp(found) > 0, f'Your "{name}" classifier gives every star the same class.')
        is_own = class_under(name, reported, "STAR_CLASSES") == found[0]
        require(is_own, f'This is not the class that your "{name}" classifier gives.')


@part.holds("STAR_CLASSES", stars, points=0.25, seconds=ALL_STARS)
def is_own_softmax_class(student, X, y):
    """The softmax class is the one that your `compare_classifiers` gives."""
    reported, own = student.STAR_CLASSES, class_under("softmax", comparison(student, X, y).value)
    is_own = class_under("softmax", reported, "STAR_CLASSES") == own
    require(is_own, 'This is not the class that your "softmax" classifier gives.')


part.prose("trust", "Whether the classifiers say how far to trust them", points=0.5)

coded = [name for name, target in hw.targets.items() if target.kind != "answer"]
hw.forbid_imports(["sklearn", "scipy.optimize"], targets=coded)
