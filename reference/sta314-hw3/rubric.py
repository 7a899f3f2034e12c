"""Toronto STA314, homework 3: logistic regression, or K-means."""

from functools import cache

import numpy as np

from grader import (
    Assignment,
    Late,
    column,
    defer,
    expect,
    expect_best,
    expect_reported,
    expect_row_by_row,
    find_curve,
    find_descent,
    mapping,
    recipe,
    require,
    require_effect,
    require_labels,
    require_legend,
    require_training_label,
    scalar,
    sequence,
    series_of,
    shared,
    vector,
)
from grader.rubric import binary
from grader.rubric.training import find_loss_curves, left_to_a_person

hw = Assignment(
    "Logistic regression and K-means",
    given=["utils.py"],
    late=Late(days=3, per_day=0.1),
    write_up=True,
)

MODEL = ["logistic_predict", "evaluate", "logistic"]
LAMBDAS = [0.0, 0.001, 0.01, 0.1, 1.0]
SETS = ["train", "valid", "test"]


# Forms


def scores(value, name):
    """(cross-entropy, accuracy), where the accuracy may be a percentage."""
    ce, accuracy = vector(value, name, size=2)
    return np.array([ce, accuracy / 100 if accuracy > 1 else accuracy])


def scores_by_set(value, name):
    found = mapping(value, name, keys=SETS)
    return np.array([scores(found[key], f"{name}[{key!r}]") for key in SETS])


def lambda_and_scores(value, name):
    lam, *rest = vector(value, name, size=3)
    require(lam in LAMBDAS, f"`{name}` should start with one of the handout's values of lambda.")
    return [lam, scores(rest, name)]


def is_cluster(value):
    """A pair whose second entry, the mean, is a row of numbers."""
    match value:
        case [_, list() | tuple() | np.ndarray() as mean]:
            return np.iterable(mean) and all(map(np.isscalar, mean))
    return False


def configurations(value, name):
    """The clusterings as text and the means as rows, in one order, and each clustering once."""
    found, entries = {}, sequence(value, name)
    for configuration in [entries] if any(map(is_cluster, entries)) else entries:  # or a lone one
        clusters = []
        for cluster in sequence(configuration, "configuration"):
            require(is_cluster(cluster), f"`{name}` should list lists of (points, mean) pairs.")
            points = ", ".join(f"{point:g}" for point in sorted(vector(cluster[0], "points")))
            clusters.append((f"{{{points}}}", vector(cluster[1], "mean", size=2).tolist()))
        require(clusters, f"`{name}` has a configuration without any cluster.")
        clustering, means = zip(*sorted(clusters), strict=True)
        earlier = found.setdefault(" ".join(clustering), means)
        require(np.allclose(earlier, means, atol=0.04), "One clustering has two sets of means.")
    require(found, f"`{name}` is empty.")
    order = sorted(found)
    return {"clusters": " or ".join(order), "means": np.vstack([found[key] for key in order])}


code = hw.file("logistic_regression.py")
code.function("logistic_predict", {"y": column})
code.function("evaluate", {"ce": scalar, "frac_correct": scalar})
code.function("logistic", {"f": scalar, "df": column, "y": column}, uses=MODEL[:2])
code.function("run_logistic_regression", uses=MODEL, in_write_up=True)

experiments = hw.file("experiments.py")
experiments.function("draw_training_curves", uses=["run_logistic_regression"], draws=True)
experiments.function("draw_lambda_sweep", uses=["run_logistic_regression"], draws=True)

answers = hw.answers()
answers.value("CHOSEN_SETTINGS", mapping)
answers.value("FINAL_RESULTS", scores_by_set)
answers.value("BEST_ON_TRAIN", lambda_and_scores)
answers.value("BEST_ON_TRAIN_SMALL", lambda_and_scores)
answers.value("ONE_MEAN_OPTIMA", configurations)
answers.value("TWO_MEANS_OPTIMA", configurations)
answers.value("SCALED_METRIC_OPTIMA", configurations)


# Inputs


@recipe(**binary.SIZES, handout={"d": 256})
def examples(rng, n, d):
    return binary.weights_and_data(rng, n, d)


@recipe(**binary.SIZES, lam=[0.5, 0.0, 0.1, 0.3, 2.0], handout={"n": 600, "d": 256})
def problem(rng, n, d, lam):
    hyperparameters = {"learning_rate": 0.2, "weight_regularization": lam, "num_iterations": 7}
    return *examples.build(rng, n, d), binary.labels(rng, n), hyperparameters


@recipe(**binary.SIZES, lam=[0.5, 0.3, 2.0])
def small_problem(rng, n, d, lam):
    return problem.build(rng, n, d, lam)


@cache
def digits(name, per_digit=None):
    """The inputs and targets of one of the `SETS`."""
    with np.load(hw.data("digits.npz")) as file:
        twos, threes = (file[f"{name}{digit}"].T[:per_digit] for digit in (2, 3))
    return np.vstack([twos, threes]), np.repeat([[0.0], [1.0]], [len(twos), len(threes)], axis=0)


# Question 1

part = hw.question("1a", "The model, its loss and its gradient", option="1")
part.matches("logistic_predict", examples, points=0.3)
part.no_loops("logistic_predict", points=0.1)
hw.advise_on_overflow("logistic_predict", binary.huge_logits)


@part.holds("logistic_predict", examples, points=0.1, cases=5)
def is_row_by_row(student, weights, data):
    """An example's probability depends on that example alone."""
    expect_row_by_row(lambda rows: student.logistic_predict(weights, rows), data)


part.matches("evaluate", binary.predictions, output="ce", points=0.2, rtol=1e-3)
part.matches("evaluate", binary.predictions, output="frac_correct", points=0.15)
part.no_loops("evaluate", points=0.1)


@part.holds("evaluate", binary.predictions, points=0.05)
def treats_examples_alike(student, targets, y):
    """Neither the order of the examples nor which class is called 1 matters."""
    binary.expect_examples_alike(student.evaluate, targets, y)


part.matches("logistic", problem, output="f", points=0.3, rtol=1e-3)
part.matches("logistic", problem, output="df", points=0.4, rtol=1e-3, atol=1e-4)
part.matches("logistic", problem, output="y", points=0.1)
part.no_loops("logistic", points=0.1)


@part.holds("logistic", small_problem, points=0.1, cases=5)
def agrees_with_loss(student, *arguments):
    """`df` agrees with finite differences of your own `f`."""
    binary.expect_own_gradient(student.logistic, *arguments)


part = hw.question("1b", "Training by gradient descent", option="1")
TRAINING = {"seconds": 60}
TRIAL = {"learning_rate": 0.03, "weight_regularization": 0.1, "num_iterations": 10}


def is_on_our_template(student):
    """The handout's function takes no arguments and returns nothing. Our template asks for more."""
    return student.run_logistic_regression.parameters[:2] == ["hyperparameters", "small"]


def descend(student):
    """The course's starter returns nothing, so its descent is read from the calls to `logistic`."""
    run = student.run_logistic_regression.run(watch=["logistic"])
    return find_descent(run.calls_to("logistic"), "logistic")


own_descent = shared(descend)


def own_scores(student, weights, inputs, targets):
    """The student's cross-entropy and accuracy for these weights."""
    return scores(student.evaluate(targets, student.logistic_predict(weights, inputs)), "scores")


def outputs(value):
    """The result of `run_logistic_regression`: its weights and its two curves."""
    weights, train_ce, valid_ce = sequence(value, "the result of run_logistic_regression", size=3)
    return column(weights, "weights"), vector(train_ce, "train_ce"), vector(valid_ce, "valid_ce")


def is_part_b(student):
    """Students edit the function for each experiment, so any of them may be left in it."""
    first, *_, last = own_descent(student).steps
    return np.isclose(first.rate, last.rate, rtol=1e-3) and not any(
        step.is_on(*digits("train", 2)) or np.any(setting(step, "weight_regularization"))
        for step in (first, last)
    )


def setting(step, key):
    return step.settings.get(key) if isinstance(step.settings, dict) else None


def descent_of_part_b(student):
    if not is_part_b(student):
        defer("Your code is set up for other runs than part (b)'s, so a person will mark this.")
    return own_descent(student)


def require_training(student, weights, *examples):
    require_effect(lambda w: own_scores(student, w, *examples)[0], 0 * weights, weights)


@part.holds("run_logistic_regression", points=0.75, **TRAINING)
def steps_downhill(student):
    """It takes steps against the gradient that your `logistic` gives."""
    require(own_descent(student).steps[0].rate > 0, "The steps go with the gradient, so uphill.")


@part.holds("run_logistic_regression", points=0.5, **TRAINING)
def uses_training_set(student):
    """It trains on a training set."""
    steps = own_descent(student).steps
    for step in (steps[0], steps[-1]):
        for name, purpose in (("valid", "validation"), ("test", "test")):
            require(not step.is_on(*digits(name)), f"It trains on the {purpose} set.")
    if not any(steps[0].is_on(*digits("train", size)) for size in (None, 2)):
        defer("It trains on neither training set as it is given, so a person will read it.")


@part.holds("run_logistic_regression", points=0.5, **TRAINING)
def lowers_loss(student):
    """Training brings the loss down."""
    steps = own_descent(student).steps
    losses = [step.loss for step in steps if np.isfinite(step.loss)]
    require(losses, "The loss is never a finite number.")
    with left_to_a_person(steps[0].rate > 0 and not is_part_b(student)):
        require(min(losses) < losses[0], "The loss never falls below its first value.")
    with left_to_a_person():  # the handout has students try other learning rates
        require(min(losses) < 0.9 * losses[0], "The loss falls by less than a tenth.")


@part.holds("run_logistic_regression", points=0.25, **TRAINING)
def follows_arguments(student):
    """If it has our template's arguments, it follows them and returns its weights and curves."""
    own_descent(student)  # a function that does not train follows nothing
    for small in (False, True) if is_on_our_template(student) else ():
        run = student.run_logistic_regression.run(TRIAL, small, watch=["logistic"])
        descent = find_descent(run.calls_to("logistic"), "logistic")
        step = descent.steps[-1]
        message = "It does not use the hyperparameters that it is given."
        used = mapping(step.settings, "hyperparameters", keys=TRIAL)
        expect({key: used[key] for key in TRIAL}, TRIAL, message, name="hyperparameters")
        expect(abs(step.rate), TRIAL["learning_rate"], message, name="learning rate")
        require(abs(len(descent.steps) - TRIAL["num_iterations"]) <= 1, message)
        require(step.is_on(*digits("train", 2)) == small, "It does not follow `small`.")
        with left_to_a_person():  # the handout leaves the result free
            weights, train_ce, valid_ce = outputs(run.value)
        is_final = any(
            len(weights) == len(end) and np.allclose(weights, end) for end in descent.ends
        )
        require(is_final, "It should return its final weights.")
        for name, curve, examples in (
            ("training", train_ce, (step.data, step.targets)),
            ("validation", valid_ce, digits("valid")),
        ):
            ends = [own_scores(student, end, *examples)[0] for end in descent.ends]
            message = f"It should return the {name} cross-entropy, without the penalty."
            require(len(curve) > 2 and np.isclose(curve[-1], ends).any(), message)


@part.holds("CHOSEN_SETTINGS", points=0.1, **TRAINING)
def are_own_settings(student):
    """They are the settings that your own code uses, with lambda at 0."""
    reported = student.CHOSEN_SETTINGS
    step = descent_of_part_b(student).steps[0]
    own = {"learning_rate": abs(step.rate)}
    if (count := setting(step, "num_iterations")) is not None:
        own["num_iterations"] = scalar(count, "num_iterations")
    reported = {key: mapping(reported, "CHOSEN_SETTINGS", keys=own)[key] for key in own}
    expect(reported, own, "This is not what your code uses.", name="CHOSEN_SETTINGS")


@part.holds("FINAL_RESULTS", points=0.4, **TRAINING)
def are_own_results(student):
    """They are the cross-entropies and accuracies that your own code gives."""
    reported, ends = student.FINAL_RESULTS, descent_of_part_b(student).ends
    expect_reported(
        reported,
        lambda weights: np.array([own_scores(student, weights, *digits(name)) for name in SETS]),
        ends,
        lambda: descend(student).ends[-1],
        "These are not your code's results. The rows are train, valid and test.",
        name="FINAL_RESULTS",
    )
    require_training(student, ends[-1], *digits("train"))


part = hw.question("1c", "The training curves", option="1")


@shared
def drawing(student, name):
    watch = ["run_logistic_regression"]
    if name in watch or not is_on_our_template(student):
        watch.append("logistic")
    return getattr(student, name).run(watch=watch, draws=True)


def plots_of(student, name, is_wanted):
    """The run and its plots. The training function may draw them, if `name` is not written."""
    if not getattr(student, name).is_written:
        run = drawing(student, "run_logistic_regression")
        if plots := [axes for axes in run.axes if any(map(is_wanted, axes.series))]:
            return run, plots
    run = drawing(student, name)
    return run, run.axes


def returns_curves(student, run):
    """Otherwise a plot is checked against the descent, and one that does not fit is deferred."""
    return is_on_our_template(student) and bool(run.calls_to("run_logistic_regression"))


def training_plot(student):
    return plots_of(student, "draw_training_curves", lambda curve: len(curve.y) > len(LAMBDAS))


def traced_curves(student, run, plots):
    descent = find_descent(run.calls_to("logistic"), "logistic")
    return find_loss_curves(plots, descent, lambda *a: own_scores(student, *a)[0], digits("valid"))


@part.holds("draw_training_curves", points=0.5, **TRAINING)
def shows_both_curves(student):
    """The plot shows the training and the validation cross-entropy of your run."""
    run, plots = training_plot(student)
    series_of(plots)
    with left_to_a_person():
        if not returns_curves(student, run):
            require_training_label(traced_curves(student, run, plots)[1])
            return
        _, train_ce, valid_ce = outputs(run.calls_to("run_logistic_regression")[-1].value)
    require(np.ptp(train_ce) > 0, "The training cross-entropy never changes.")
    require_training_label(find_curve(plots, "the training cross-entropy", train_ce))
    find_curve(plots, "the validation cross-entropy", valid_ce)


@part.holds("draw_training_curves", points=0.25, **TRAINING)
def is_labelled(student):
    """The plot has axis labels, and a legend that names two curves."""
    run, plots = training_plot(student)
    is_own = not student.draw_training_curves.is_written  # only our template asks for labels
    with left_to_a_person(is_own):
        plots = traced_curves(student, run, plots)[:1] if is_own else plots
        require_labels(plots)
        curves = sorted(series_of(plots), key=lambda series: not series.label)
        require(len(curves) > 1, "The plot should have two curves.")
        require_legend(curves[:2])


part.prose("repeats", "Whether the results change between runs, and how to choose", points=0.25)

part = hw.question("1d", "The effect of lambda", option="1")
SWEEPING = {"seconds": 120}


def sweep(student):
    return plots_of(student, "draw_lambda_sweep", lambda curve: len(curve.y) == len(LAMBDAS))


def fit(student, value):
    """The weights that a run returns, and their validation cross-entropy: true, and as returned."""
    weights, _, valid_ce = outputs(value)
    return weights, [own_scores(student, weights, *digits("valid"))[0], valid_ce[-1]]


@shared
def sweep_runs(student, small):
    """For each lambda that was tried: the hyperparameters, weights and losses of its runs."""
    runs = {}
    for call in sweep(student)[0].calls_to("run_logistic_regression"):
        settings, is_small, *_ = *call.args, None, None
        if settings is not None and np.array_equal(is_small, True) == small:
            settings = mapping(settings, "hyperparameters", keys=["weight_regularization"])
            lam = scalar(settings["weight_regularization"], "lambda")
            runs.setdefault(lam, []).append((settings, *fit(student, call.value)))
    require(runs, f"Your sweep should call `run_logistic_regression` with `small={small}`.")
    _, weights, _ = runs[min(runs)][-1]
    require_training(student, weights, *digits("train", 2 if small else None))
    return runs


def shows_sweep(axes, losses, rtol=1e-3):
    """It has a place across for each lambda, evenly spaced or not, and a point at each loss."""
    points = [point for series in axes.series for point in zip(series.x, series.y, strict=False)]
    places = sorted({x for x, _ in points})
    return len(places) == len(losses) and all(
        any(x == place and np.isclose(y, loss, rtol=rtol).any() for x, y in points)
        for place, loss in zip(places, losses, strict=True)
    )


@shared
def replayed_sweep(student, small):
    """The plot of a sweep whose runs return nothing. They are too long to watch, so are redone."""
    run, plots = sweep(student)
    steps = find_descent(run.calls_to("logistic"), "logistic").steps
    examples = digits("train", 2 if small else None)
    step = next((step for step in (steps[-1], steps[0]) if step.is_on(*examples)), None)
    require(step, f"No run on digits_train{'_small' * small} is seen.")
    count = scalar(mapping(step.settings, "hyperparameters", keys=TRIAL)["num_iterations"])
    require(len(LAMBDAS) * count <= run.counts["logistic"], "No run for each lambda is seen.")
    X, losses = np.c_[examples[0], np.ones(len(examples[0]))], []
    for lam in LAMBDAS:
        w = steps[0].weights
        for _ in range(int(count)):
            errors = 1 / (1 + np.exp(-X @ w)) - examples[1]
            w = w - step.rate * (X.T @ errors / len(X) + lam * np.vstack([w[:-1], 0]))
        losses.append(own_scores(student, w, *digits("valid"))[0])
    found = [axes for axes in plots if shows_sweep(axes, losses, rtol=0.02)]
    require(found, "No plot is seen to show the final validation cross-entropy against lambda.")
    return found[0]


def require_sweep(student, small):
    run, plots = sweep(student)
    series_of(plots)
    if not returns_curves(student, run):
        with left_to_a_person():
            replayed_sweep(student, small)
        return
    runs = sweep_runs(student, small)
    require(set(LAMBDAS) <= set(runs), "It should try each of the handout's five values of lambda.")
    for key in ("learning_rate", "num_iterations"):
        used = {scalar(runs[lam][-1][0].get(key, 0), key) for lam in LAMBDAS}
        require(len(used) == 1, f"`{key}` should be the same for every lambda.")
    repeats = {lam: [losses for *_, losses in each] for lam, each in runs.items()}
    # Random starts may be averaged, and further values of lambda may be shown.
    losses = {lam: [*each, np.mean(each, axis=0)] for lam, each in repeats.items()}
    choices = [[losses[lam] for lam in lambdas] for lambdas in (LAMBDAS, sorted(runs))]
    is_drawn = any(shows_sweep(axes, each) for axes in plots for each in choices)
    require(is_drawn, "No plot shows your final validation cross-entropy against lambda.")


@part.holds("draw_lambda_sweep", points=0.4, **SWEEPING)
def sweeps_on_train(student):
    """A plot shows your validation cross-entropy against lambda, for digits_train."""
    require_sweep(student, small=False)


@part.holds("draw_lambda_sweep", points=0.4, **SWEEPING)
def sweeps_on_train_small(student):
    """A plot shows the same for digits_train_small."""
    require_sweep(student, small=True)


@part.holds("draw_lambda_sweep", points=0.2, **SWEEPING)
def are_labelled(student):
    """There are two plots, with axis labels."""
    _, plots = sweep(student)
    with left_to_a_person(is_own := not student.draw_lambda_sweep.is_written):
        require_labels([replayed_sweep(student, s) for s in (False, True)] if is_own else plots)
        require(len(plots) > 1, "Each training set should have a plot of its own.")


part = hw.question("1e", "The best lambda", option="1")


def require_best(student, name, small):
    lam, reported = getattr(student, name)
    if not (student.draw_lambda_sweep.is_written and returns_curves(student, sweep(student)[0])):
        defer("No sweep gives weights to check this against, so a person will mark it.")
    runs = sweep_runs(student, small)
    settings, _, _ = runs[min(runs)][-1]

    def refit(lam):
        hyperparameters = settings | {"weight_regularization": lam}
        return outputs(student.run_logistic_regression(hyperparameters, small))[0]

    fits = [runs[each][-1][1] if each in runs else refit(each) for each in LAMBDAS]
    expect_best(
        LAMBDAS.index(lam),
        lambda weights: own_scores(student, weights, *digits("valid")) * [1, -1],
        fits,
        lambda: [refit(each) for each in LAMBDAS],
        "Another lambda does better on your validation set.",
    )
    expect_reported(
        reported,
        lambda weights: own_scores(student, weights, *digits("test")),
        [fits[LAMBDAS.index(lam)]],
        lambda: refit(lam),
        "This is not the test cross-entropy and accuracy that your code gives for that lambda.",
        name=name,
    )


@part.holds("BEST_ON_TRAIN", points=0.25, **SWEEPING)
def is_best_on_train(student):
    """It is the best lambda of your sweep on digits_train, with its own test results."""
    require_best(student, "BEST_ON_TRAIN", small=False)


@part.holds("BEST_ON_TRAIN_SMALL", points=0.25, **SWEEPING)
def is_best_on_train_small(student):
    """It is the best lambda of your sweep on digits_train_small, with its own test results."""
    require_best(student, "BEST_ON_TRAIN_SMALL", small=True)


part.prose("explanation", "How the two cross-entropies change with lambda, and why", points=0.5)


# Question 2


def k_means(id, title, answer, *, clusters, means, justification):
    part = hw.question(id, title, option="2")

    @part.compares(answer, points=clusters)
    def lists_optima(code):
        """It lists every optimal clustering, and no other."""
        return {"clusters": getattr(code, answer)["clusters"]}

    part.matches(answer, points=means, atol=0.04, title="Each optimal cluster has its mean")
    part.prose("justification", "Why these are all the global optima", points=justification)


k_means("2a", "K = 1", "ONE_MEAN_OPTIMA", clusters=0.25, means=0.75, justification=0.5)
k_means("2b", "K = 2", "TWO_MEANS_OPTIMA", clusters=1, means=1, justification=1)
k_means("2c", "K = 2, scaled metric", "SCALED_METRIC_OPTIMA", clusters=1, means=1, justification=1)
