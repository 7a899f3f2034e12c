"""Toronto CSC411, assignment 1: logistic regression, decision trees and nearest neighbours."""

from contextlib import contextmanager, suppress
from functools import cache

import numpy as np

from grader import (
    Assignment,
    Failure,
    assume,
    column,
    expect,
    expect_best,
    expect_reported,
    expect_row_by_row,
    find_curve,
    find_descent,
    mapping,
    matrix,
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
    shows_points,
    text,
    vector,
)
from grader.rubric import binary

hw = Assignment(
    "Logistic regression, decision trees and nearest neighbours",
    given=["utils.py", "l2_distance.py", "check_grad.py", "plot_digits.py"],
    python2=True,
    write_up=True,
)

MODEL = ["logistic_predict", "evaluate", "logistic"]
TRAINING = ["run_logistic_regression", "logistic_pen"]
GRADIENTS = ["loss_gradient_w", "loss_gradient_w0"]
PEOPLE = {
    "PERSON_6": {"overcooked": "no", "waiting": "short", "rude": "no"},
    "PERSON_7": {"overcooked": "yes", "waiting": "long", "rude": "yes"},
    "PERSON_8": {"overcooked": "yes", "waiting": "short", "rude": "no"},
}
ATTRIBUTES = list(PEOPLE["PERSON_6"])
LABELS = {"satisfied": "satisfied", "yes": "satisfied"}
LABELS |= dict.fromkeys(["unsatisfied", "not satisfied", "no"], "unsatisfied")
KS = [1, 3, 5, 7, 9]
ALPHAS = [0.001, 0.01, 0.1, 1.0]
SETS = ["train", "valid", "test"]


# Forms


def rate(value, name):
    """A fraction, or a percentage."""
    number = scalar(value, name)
    return number / 100 if number > 1 else number


def word(value, name):
    """True and False stand for yes and no."""
    return text(("no", "yes")[value] if isinstance(value, bool) else value, name)


def label(value, name):
    require(word(value, name) in LABELS, f'`{name}` should be "satisfied" or "unsatisfied".')
    return LABELS[word(value, name)]


def attribute(value):
    """Its first word will do, as in "Rude waiter?"."""
    first = text(value, "attribute").replace("_", " ").partition(" ")[0]
    require(first in ATTRIBUTES, f"An attribute should be one of {', '.join(ATTRIBUTES)}.")
    return first


def gains(value, name):
    """An attribute that is left out has no gain, like one that has been split on already."""
    found = {attribute(key): scalar(gain, name) for key, gain in mapping(value, name).items()}
    return {key: found.get(key, 0.0) for key in ATTRIBUTES}


def list_of_gains(value, name):
    splits = [value] if isinstance(value, dict) else sequence(value, name)
    return [gains(split, name) for split in splits]


def tree(value, name):
    """A label, or (attribute, branches), which may also be written {attribute: branches}."""
    if isinstance(value, str | bool):
        return label(value, "leaf")
    if isinstance(value, dict) and len(value) == 1:
        [value] = value.items()
    key, branches = sequence(value, name, size=2)
    branches = {word(k, "value"): tree(v, name) for k, v in mapping(branches, "branches").items()}
    return attribute(key), dict(sorted(branches.items()))


def rates_by_k(value, name):
    found = {scalar(k, "k"): entry for k, entry in mapping(value, name).items()}
    return {k: rate(entry, name) for k, entry in found.items() if k > 0}


hw.file("run_knn.py").function("run_knn", {"valid_labels": column})

code = hw.file("logistic.py")
code.function("logistic_predict", {"y": column})
code.function("evaluate", {"ce": scalar, "frac_correct": scalar})
code.function("logistic", {"f": scalar, "df": column, "y": column}, uses=MODEL[:2])
code.function("logistic_pen", {"f": scalar, "df": column}, uses=MODEL, spare_outputs=1)

template = hw.file("logistic_regression_template.py")
template.function("run_logistic_regression", uses=[*MODEL, "logistic_pen"], in_write_up=True)

experiments = hw.file("experiments.py")
experiments.function("draw_knn_rates", uses=["run_knn"], draws=True)
experiments.function("draw_cross_entropy_curves", uses=TRAINING[:1], draws=True)
experiments.function("draw_posterior_curves", uses=TRAINING, draws=True)

answers = hw.answers()
answers.function("negative_log_posterior", {"loss": scalar})
answers.function("loss_gradient_w", {"gradient": vector})
answers.function("loss_gradient_w0", {"derivative": scalar})
answers.function("descend_on_loss", {"w": vector, "w0": scalar}, uses=GRADIENTS)
answers.value("ROOT_GAINS", gains)
answers.value("LATER_GAINS", list_of_gains)
answers.value("DECISION_TREE", tree)
for person in PEOPLE:
    answers.value(person, label)
answers.value("CHOSEN_K", scalar)
answers.value("KNN_TEST_RATES", rates_by_k)
answers.value("PLAIN_RESULTS", mapping)
answers.function("penalised_gradient_error", {"error": scalar}, uses=["logistic_pen"])
answers.value("PENALISED_RESULTS", mapping)
answers.function("sweep_over_alpha", {"results": sequence}, uses=TRAINING)


# Inputs

DECAYS = [0.5, 0.1, 0.3, 2.0, 3.5]


def settings(learning_rate, num_iterations, alpha, penalised):
    return {
        "learning_rate": learning_rate,
        "num_iterations": num_iterations,
        "weight_regularization": penalised,
        "weight_decay": alpha,
    }


@recipe(**binary.SIZES)
def examples(rng, n, d):
    return binary.weights_and_data(rng, n, d)


@recipe(**binary.SIZES, alpha=DECAYS)
def flat_problem(rng, n, d, alpha):
    weights, X = examples.build(rng, n, d)
    return weights[:-1, 0], float(weights[-1, 0]), X, binary.labels(rng, n).ravel(), alpha


@recipe(**binary.SIZES, alpha=DECAYS, eta=[0.1, 0.02, 0.05], steps=[2, 1, 3, 6])
def flat_descent(rng, n, d, alpha, eta, steps):
    return *flat_problem.build(rng, n, d, alpha), eta, steps


@recipe(**binary.SIZES)
def problem(rng, n, d):
    return *examples.build(rng, n, d), binary.labels(rng, n), settings(0.2, 7, 0.5, penalised=False)


@recipe(**binary.SIZES, alpha=DECAYS)
def penalised_problem(rng, n, d, alpha):
    return (
        *examples.build(rng, n, d),
        binary.labels(rng, n),
        settings(0.2, 7, alpha, penalised=True),
    )


@recipe(k=KS, spare=range(2, 20), d=range(2, 14), m=range(2, 9))
def neighbourhood(rng, k, spare, d, m):
    """An odd k, and no two training examples at nearly the same distance from a query."""
    train, queries = rng.normal(size=(k + spare, d)), rng.normal(size=(m, d))
    distances = np.linalg.norm(queries[:, None] - train, axis=2)
    assume(np.diff(np.sort(distances)).min() > 1e-4)
    return k, train, binary.labels(rng, k + spare), queries


@recipe(learning_rate=[0.1, 0.03, 0.2, 0.01], iterations=[3, 4, 5])
def short_run(rng, learning_rate, iterations):
    return settings(learning_rate, iterations, float(rng.uniform(0.5, 2)), penalised=False)


@recipe()
def plain_run():
    return settings(0.1, 15, 0.5, penalised=False)


@recipe()
def penalised_run():
    return settings(0.1, 15, 0.5, penalised=True)


@cache
def digits(name, suffix=""):
    """The inputs and targets of one of the `SETS`."""
    with np.load(hw.data(f"mnist_{name}{suffix}.npz")) as file:
        return tuple(file[f"{name}_{key}{suffix}"].astype(float) for key in ("inputs", "targets"))


# Question 1

part = hw.question("1.1", "The negative log posterior")


@part.compares("negative_log_posterior", flat_problem, points=7, rtol=1e-3, atol=1e-3)
def up_to_a_constant(code, w, w0, *rest):
    """It is right, up to terms that depend on neither w nor w0."""
    loss, at_zero = code.negative_log_posterior.each([(w, w0, *rest), (0 * w, 0.0, *rest)])
    return {"the loss, less the loss at zero weights": loss - at_zero}


part.prose("derivation", "The derivation from the likelihood and the prior", points=3)

part = hw.question("1.2", "Its gradient")
part.matches("loss_gradient_w", flat_problem, points=5, atol=1e-5)
part.matches("loss_gradient_w0", flat_problem, points=3, atol=1e-5)
part.prose("derivation", "The derivation of the two partial derivatives", points=2)

part = hw.question("1.3", "Gradient descent")
part.matches("descend_on_loss", flat_descent, points=10, cases=30, atol=1e-5)


# Question 2

part = hw.question("2.1", "The decision tree")
ROUNDING = 0.007
part.matches("ROOT_GAINS", points=4.5, atol=ROUNDING, title="The gains at the root are right")
part.matches("LATER_GAINS", points=3, atol=ROUNDING, title="The gains further down are right")


def in_words(node):
    if isinstance(node, str):
        return node
    branches = ", ".join(f"{value}: {in_words(child)}" for value, child in node[1].items())
    return f"{node[0]}? ({branches})"


@part.compares("DECISION_TREE", points=3.5)
def is_the_tree(code):
    """The tree is right."""
    return {"tree": in_words(code.DECISION_TREE)}


part.prose("calculations", "The calculations of the information gains", points=2)

part = hw.question("2.2", "Its predictions")


def leaves(node):
    return {node} if isinstance(node, str) else set().union(*map(leaves, node[1].values()))


def add_prediction(part, person):
    @part.holds(person, points=1)
    def follows_tree(student, reference):
        """It is the right label, or the one that your own tree gives."""
        answer = getattr(student, person)
        if answer != getattr(reference, person):
            node = student.DECISION_TREE
            require(len(leaves(node)) > 1, "Your tree gives everyone the same label.")
            while isinstance(node, tuple):
                node = node[1].get(PEOPLE[person][node[0]])
            require(answer == node, "This is not the label that the tree gives.")


for person in PEOPLE:
    add_prediction(part, person)


# Question 3

SLOW = {"seconds": 120}

part = hw.question("3.1", "k-nearest neighbours")
part.matches("run_knn", neighbourhood, points=6)


@part.holds("run_knn", neighbourhood, points=1, cases=5)
def is_a_classifier(student, k, train, targets, queries):
    """Each query is labelled on its own, and with k = 1 a training example gets its own label."""
    expect_row_by_row(lambda rows: student.run_knn(k, train, targets, rows), queries)
    message = "With k = 1, the training examples do not get their own labels."
    expect(student.run_knn(1, train, targets, train), targets, message, name="valid_labels")


@shared
def own_knn_rates(student, name, ks):
    training, (inputs, targets) = digits("train"), digits(name)
    found = student.run_knn.each((k, *training, inputs) for k in ks)
    found = [column(each, "valid_labels", size=len(targets)) for each in found]
    require(np.ptp(found) > 0, "Your `run_knn` gives every digit the same label.")
    return np.mean(np.array(found) == targets, axis=(1, 2))


def find_any_curve(plots, name, candidates, x=None):
    """The curve that shows one of the `candidates`, which say the same in different units."""
    heights = [series.y[-1] for series in series_of(plots) if series.y] or [0.0]
    nearest = min(candidates, key=lambda y: np.abs(np.subtract(heights, y[-1])).min())
    return find_curve(plots, name, nearest, x)


@shared
def knn_plot(student):
    return student.draw_knn_rates.run().axes


@part.holds("draw_knn_rates", points=2.5, **SLOW)
def shows_rates(student):
    """The plot shows your validation classification rate against k."""
    plots, rates = knn_plot(student), own_knn_rates(student, "valid", KS)
    candidates = [rates, 100 * rates]
    if not any(shows_points(plots, np.column_stack([KS, each])) for each in candidates):
        find_any_curve(plots, "the validation classification rate", candidates, KS)


@part.holds("draw_knn_rates", points=0.5, **SLOW)
def is_labelled(student):
    """The plot has axis labels."""
    require_labels(knn_plot(student))


part = hw.question("3.1.1", "The choice of k")


@part.holds("CHOSEN_K", points=1, **SLOW)
def is_good_on_validation(student):
    """Its validation rate is your best, or within one example of that."""
    k = student.CHOSEN_K
    require(k in KS, "It should be one of 1, 3, 5, 7 and 9.")
    rates = own_knn_rates(student, "valid", KS)
    shortfall = round((rates.max() - rates[KS.index(k)]) * len(digits("valid")[1]))
    require(shortfall <= 1, "Another k does clearly better on the validation set.")


@part.holds("KNN_TEST_RATES", points=2, **SLOW)
def are_own_rates(student):
    """They are the test rates of your own code, for your k and the two beside it."""
    reported, chosen = student.KNN_TEST_RATES, int(student.CHOSEN_K)
    ks = [k for k in (chosen - 2, chosen, chosen + 2) if k > 0]
    is_complete = chosen in KS and ks == sorted(reported)
    require(is_complete, "Its keys should be k* - 2 (if that is positive), k* and k* + 2.")
    rates = own_knn_rates(student, "test", ks)
    message = "These are not the test rates that your code gives."
    expect([reported[k] for k in ks], rates, message, name="rates, from the lowest k", atol=0.006)


part.prose("argument", "The classifier's performance, and the case for your k", points=2)
hw.question("3.1.2", "Validation against test performance").prose(
    "explanation", "Whether they correspond, and why", points=2
)

part = hw.question("3.2", "Logistic regression")
part.matches("logistic_predict", examples, points=1.5)
hw.advise_on_overflow("logistic_predict", binary.huge_logits)


@part.holds("logistic_predict", examples, points=0.5, cases=5)
def is_row_by_row(student, weights, data):
    """An example's probability depends on that example alone."""
    expect_row_by_row(lambda rows: student.logistic_predict(weights, rows), data)


part.matches("evaluate", binary.predictions, output="ce", points=1, rtol=1e-3)
part.matches("evaluate", binary.predictions, output="frac_correct", points=0.75)


@part.holds("evaluate", binary.predictions, points=0.25)
def treats_examples_alike(student, targets, y):
    """Neither the order of the examples nor which class is called 1 matters."""
    binary.expect_examples_alike(student.evaluate, targets, y)


part.matches("logistic", problem, output="f", points=1.25, rtol=1e-3)
part.matches("logistic", problem, output="df", points=2, rtol=1e-3, atol=1e-3)
part.matches("logistic", problem, output="y", points=0.25)


@part.holds("logistic", problem, points=0.5, cases=5)
def agrees_with_loss(student, *arguments):
    """`df` agrees with finite differences of your own `f`, as `check_grad` would find."""
    binary.expect_own_gradient(student.logistic, *arguments)


TRIAL = settings(0.1, 3, 0.5, penalised=False)


def descend(student, hyperparameters, *switches):
    """The run's log and its descent, which is read from the calls: the start is the student's."""
    objective = "logistic_pen" if hyperparameters["weight_regularization"] else "logistic"
    run = student.run_logistic_regression.run(hyperparameters, *switches, watch=[objective])
    return run.value, find_descent(run.calls_to(objective), objective)


own_descent = shared(descend)


def own_scores(student, weights, inputs, targets):
    """The student's cross-entropy and error rate for these weights."""
    ce, frac_correct = student.evaluate(targets, student.logistic_predict(weights, inputs))
    return ce, 1 - frac_correct


def is_logged(student, log, descent, first_column, inputs, targets):
    """A row may be from before its step or after it, per example, or in percentages."""
    ce, error = own_scores(student, descent.steps[1].weights, inputs, targets)
    ces, shares = log[:2, first_column : first_column + 2].T[..., None]
    is_ce = np.isclose(ces, [ce, ce / len(targets)]).any()
    return is_ce and np.isclose(shares, [1 - error, 100 * (1 - error)]).any()


@part.holds("run_logistic_regression", short_run, points=1.5, **SLOW)
def steps_downhill(student, hyperparameters):
    """Each iteration is a step against your `df`, at the learning rate divided by N."""
    steps = own_descent(student, hyperparameters)[1].steps
    require(steps[0].rate > 0, "The steps go with the gradient, so uphill.")
    rates = [step.rate * len(step.data) for step in steps]
    expected = np.full(len(steps), hyperparameters["learning_rate"])
    is_undivided = np.allclose(rates, expected * len(steps[0].data))
    require(not is_undivided, "The steps are N times too long.")
    expect(rates, expected, "The steps have the wrong length.", name="learning rate of each step")
    unseen = hyperparameters["num_iterations"] - len(steps)  # no call need follow the last step
    require(unseen in (0, 1), "The number of steps is not `num_iterations`.")


@part.holds("run_logistic_regression", short_run, points=0.5, cases=1, **SLOW)
def uses_training_set(student, hyperparameters):
    """It trains on a training set."""
    step = own_descent(student, hyperparameters)[1].steps[-1]
    for name, purpose in (("valid", "validation"), ("test", "test")):
        require(not step.is_on(*digits(name)), f"It trains on the {purpose} set.")
    # In the course's starter, one edits the function to change between the two.
    is_right = step.is_on(*digits("train")) or step.is_on(*digits("train", "_small"))
    require(is_right, "It should train on all of mnist_train, from `load_train`.")


@part.holds("run_logistic_regression", short_run, points=0.5, cases=3, **SLOW)
def logs_both_sets(student, hyperparameters):
    """The log has f, and the training and the validation results, of each iteration."""
    value, descent = own_descent(student, hyperparameters)
    log = matrix(value, "log", shape=(hyperparameters["num_iterations"], 5))
    step = descent.steps[1]
    has_f = np.isclose(log[:2, :1], [step.loss, step.loss / len(step.data)]).any()
    require(has_f, "The first column of the log should be f.")
    has_training = is_logged(student, log, descent, 1, step.data, step.targets)
    require(has_training, "The second and third columns should be the training set's results.")
    has_validation = is_logged(student, log, descent, 3, *digits("valid"))
    require(has_validation, "The last two columns should be the validation set's results.")


@contextmanager
def if_it_takes_the_switch():
    """The course's starter has no `small` and no `test`."""
    try:
        yield
    except Failure as failure:
        if failure.cause != "arguments":
            raise


@shared
def ignores_test(student):
    with if_it_takes_the_switch():
        log, descent = descend(student, TRIAL, False, True)
        log = matrix(log, "log", shape=(3, 5))
        has_valid, has_test = (is_logged(student, log, descent, 3, *digits(s)) for s in SETS[1:])
        return has_valid and not has_test
    return False


@part.holds("run_logistic_regression", points=0.5, **SLOW)
def follows_switches(student):
    """It follows `small`, `test` and `weight_regularization`."""
    own_descent(student, TRIAL)  # a function that does not train follows nothing
    with if_it_takes_the_switch():
        step = descend(student, TRIAL, True)[1].steps[-1]
        require(step.is_on(*digits("train", "_small")), "It takes no notice of `small`.")
    require(not ignores_test(student), "It takes no notice of `test`.")
    penalised = {**TRIAL, "weight_regularization": True}
    run = student.run_logistic_regression.run(penalised, watch=["logistic", "logistic_pen"])
    if not run.calls_to("logistic_pen"):  # its `logistic` may see to the penalty
        step = find_descent(run.calls_to("logistic"), "logistic").steps[-1]
        _, plain, _ = student.logistic(step.weights, step.data, step.targets, TRIAL)
        is_ignored = np.array_equal(step.gradient, plain)
        require(not is_ignored, "It takes no notice of `weight_regularization`.")


def own_test_set(student):
    """The validation set stands in where the student's log does so, which has cost already."""
    with suppress(Failure):
        if ignores_test(student):
            return digits("valid")
    return digits("test")


def chosen_settings(reported, name, *, penalised):
    keys = ["learning_rate", "num_iterations", "weight_decay"]
    found = mapping(reported if penalised else {**reported, "weight_decay": 0.0}, name, keys=keys)
    eta, iterations, alpha = (scalar(found[key], key) for key in keys)
    require(eta > 0 and iterations > 2, "These settings do not train the model.")
    return settings(eta, int(iterations), alpha, penalised)


def own_fits(student, hyperparameters):
    """Where the student's run may have ended, if it trains at all."""
    descent = own_descent(student, hyperparameters)[1]
    step = descent.steps[-1]
    is_small = step.is_on(*digits("train", "_small"))
    require(not is_small, "These results are for mnist_train, and your code uses the small set.")
    end = descent.ends[-1]
    require_effect(lambda w: own_scores(student, w, step.data, step.targets)[0], 0 * end, end)
    return descent.ends


def refit(student, hyperparameters):
    return descend(student, hyperparameters)[1].ends[-1]


part = hw.question("3.2.1", "The best hyperparameters")


@part.holds("PLAIN_RESULTS", points=2, **SLOW)
def are_own_results(student):
    """They are the cross-entropies and error rates that your own code gives with those settings."""
    answer = mapping(student.PLAIN_RESULTS, "PLAIN_RESULTS", keys=SETS)
    pairs = [vector(answer[key], key, size=2) for key in SETS]
    chosen = chosen_settings(answer, "PLAIN_RESULTS", penalised=False)
    step = own_descent(student, chosen)[1].steps[-1]
    sets = [(step.data, step.targets), digits("valid"), own_test_set(student)]
    expect_reported(
        np.array([(ce, rate(error, "error rate")) for ce, error in pairs]),
        lambda weights: np.array([own_scores(student, weights, *each) for each in sets]),
        own_fits(student, chosen),
        lambda: refit(student, chosen),
        "These are not your code's results. The rows are train, valid and test.",
        name="PLAIN_RESULTS",
    )


part = hw.question("3.2.2", "The training curves")


@shared
def loss_plots(student, function, hyperparameters):
    return getattr(student, function).run(hyperparameters, watch=["run_logistic_regression"])


def own_logs(run, hyperparameters):
    """The logs of the watched runs with these hyperparameters, by their argument `small`."""
    logs = {}
    for call in run.calls_to("run_logistic_regression"):
        used, small, test, *_ = *call.args, False, False, False
        used = mapping(used, "hyperparameters")
        is_same = all(np.array_equal(used.get(k), v) for k, v in hyperparameters.items())
        if is_same and not np.array_equal(test, True):
            rows = hyperparameters["num_iterations"]
            logs[np.array_equal(small, True)] = matrix(call.value, "log", shape=(rows, 5))
    return logs


def require_curves(student, function, hyperparameters):
    run = loss_plots(student, function, hyperparameters)
    logs = own_logs(run, hyperparameters)
    message = "It should call `run_logistic_regression` on its argument, for each training set."
    require(len(logs) == 2, message)
    for small, rows in logs.items():
        name, suffix = ("mnist_train_small", "_small") if small else ("mnist_train", "")
        f, training, _, validation, _ = rows.T
        require(np.ptp([training, validation]) > 0, "Your cross-entropy is always the same.")
        if hyperparameters["weight_regularization"]:
            training, validation = f, validation + f - training
        sizes = len(digits("train", suffix)[1]), len(digits("valid")[1])
        curve, _ = (
            find_any_curve(run.axes, f"the {kind} loss for {name}", [losses, losses / size])
            for kind, losses, size in zip(
                ("training", "validation"), (training, validation), sizes, strict=True
            )
        )
        require_training_label(curve)


def add_curves(part, function, run):
    @part.holds(function, run, points=1.5, **SLOW)
    def shows_both_losses(student, hyperparameters):
        """For each training set, your training and validation loss are drawn."""
        require_curves(student, function, hyperparameters)

    @part.holds(function, run, points=0.5, **SLOW)
    def are_labelled(student, hyperparameters):
        """There are two plots, each with axis labels and a legend that names two curves."""
        plots = loss_plots(student, function, hyperparameters).axes
        require_labels(plots)
        require(len(plots) > 1, "Each training set should have a plot of its own.")
        for axes in plots:
            require(len(axes.series) > 1, "Each plot should have two curves.")
            require_legend(sorted(axes.series, key=lambda series: not series.label)[:2])


add_curves(part, "draw_cross_entropy_curves", plain_run)
part.prose("comments", "What the curves show, and whether they change between runs", points=2)

part = hw.question("3.3", "Regularised logistic regression")


@part.compares("logistic_pen", penalised_problem, points=2.5, rtol=1e-3, atol=1e-3)
def has_right_loss(code, weights, *rest):
    """`f` is right, up to a constant."""
    (f, _), (at_zero, _) = code.logistic_pen.each([(weights, *rest), (0 * weights, *rest)])
    return {"f, less f at zero weights": f - at_zero}


part.matches("logistic_pen", penalised_problem, output="df", points=3, rtol=1e-3, atol=1e-3)


@part.holds("logistic_pen", penalised_problem, points=0.5, cases=5)
def agrees_with_penalised_loss(student, *arguments):
    """`df` agrees with finite differences of your own `f`, as `check_grad` would find."""
    binary.expect_own_gradient(student.logistic_pen, *arguments)


@part.holds("penalised_gradient_error", penalised_problem, points=1, cases=2)
def is_from_check_grad(student, *arguments):
    """It is what `check_grad` finds in your `logistic_pen`."""
    run = student.penalised_gradient_error.run(*arguments, watch=["check_grad", "logistic_pen"])
    checks = run.calls_to("check_grad")
    require(
        checks and run.calls_to("logistic_pen"), "It should try `check_grad` on `logistic_pen`."
    )
    message = "It should check `logistic_pen` on its own arguments."
    *examples, used = run.calls_to("logistic_pen")[0].args[:4]
    alpha = mapping(used, "hyperparameters", keys=["weight_decay"])["weight_decay"]
    given = *arguments[:3], arguments[3]["weight_decay"]
    expect([*examples, alpha], given, message, name="arguments")
    message = "It should return the result of `check_grad`."
    expect(run.value, scalar(checks[-1].value), message, name="error", atol=0)


part = hw.question("3.3.1", "The best hyperparameters, and the training curves")


@part.holds("PENALISED_RESULTS", points=2, **SLOW)
def is_own_test_error(student):
    """It is the test error that your own code gives with those settings."""
    answer = mapping(student.PENALISED_RESULTS, "PENALISED_RESULTS", keys=["test_error"])
    chosen = chosen_settings(answer, "PENALISED_RESULTS", penalised=True)
    expect_reported(
        rate(answer["test_error"], "test_error"),
        lambda weights: own_scores(student, weights, *own_test_set(student))[1],
        own_fits(student, chosen),
        lambda: refit(student, chosen),
        "This is not the test error that your code gives.",
        name="test_error",
    )


add_curves(part, "draw_posterior_curves", penalised_run)

part = hw.question("3.3.2", "The effect of alpha")


@part.holds("sweep_over_alpha", points=2, **SLOW)
def sweeps_alpha(student):
    """It gives the last loss and validation error of your own run for each alpha."""
    run = student.sweep_over_alpha.run(0.07, 12, watch=["run_logistic_regression"])
    for alpha, reported in zip(ALPHAS, sequence(run.value, "results", size=4), strict=True):
        logs = own_logs(run, settings(0.07, 12, alpha, penalised=True))
        message = "It should train on mnist_train with its arguments, the penalty and each alpha."
        require(False in logs, message)
        f, *_, frac_correct = logs[False][-1]
        loss, error = vector(reported, "result", size=2)
        own = [f, 1 - rate(frac_correct, "frac_correct")]
        message = "This is not the last loss and validation error rate in your log."
        expect([loss, rate(error, "error")], own, message, name=f"result for {alpha}", atol=1e-3)


@part.holds("PENALISED_RESULTS", points=1, **SLOW)
def has_best_alpha(student):
    """Its alpha does best on the validation set, by cross-entropy or by error."""
    chosen = chosen_settings(student.PENALISED_RESULTS, "PENALISED_RESULTS", penalised=True)
    require(chosen["weight_decay"] in ALPHAS, "`weight_decay` should be one of the handout's four.")
    rivals = [{**chosen, "weight_decay": alpha} for alpha in ALPHAS]
    expect_best(
        ALPHAS.index(chosen["weight_decay"]),
        lambda weights: own_scores(student, weights, *digits("valid")),
        [own_fits(student, each)[-1] for each in rivals],
        lambda: [refit(student, each) for each in rivals],
        "Another alpha does better on your validation set.",
    )


part.prose("explanation", "How the loss and the error change with alpha, and why", points=2)
hw.question("3.3.3", "With and without the regulariser").prose(
    "comparison", "Which does better on which training set, and why", points=2
)
hw.question("3.3.4", "Logistic regression against kNN").prose(
    "comparison", "How they compare, and how to choose between them", points=2
)
