"""Toronto CSC411, assignment 1: logistic regression, decision trees and nearest neighbours."""

from contextlib import suppress
from functools import cache

import numpy as np

from grader import (
    Assignment,
    Failure,
    assume,
    column,
    defer,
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
from grader.rubric.training import find_loss_curves, left_to_a_person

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
LABELS = {"satisfied": ["satisfied", "yes"], "unsatisfied": ["unsatisfied", "not satisfied", "no"]}
KS = [1, 3, 5, 7, 9]
ALPHAS = [0.001, 0.01, 0.1, 1.0]
SETS = ["train", "valid", "test"]


# Forms


def rate(value, name):
    """A fraction, or a percentage."""
    number = scalar(value, name)
    return number / 100 if number > 1 else number


def recognised(value, name, spellings):
    """The one meaning that has this spelling. A person reads any other wording."""
    is_flag = isinstance(value, int | np.integer | np.bool_) and value in (0, 1)
    wording = ("no", "yes")[int(value)] if is_flag else text(value, name).strip(".?")
    found = [meaning for meaning, words in spellings.items() if wording in words]
    if not found:
        defer(f"The {name} {wording!r} is not one that is known here, so a person will read it.")
    return found[0]


def label(value, name):
    return recognised(value, "label", LABELS)


def attribute(value):
    """Its first word will do, as in "Rude waiter?"."""
    first = text(value, "attribute").replace("_", " ").partition(" ")[0]
    return recognised(first, "attribute", {each: [each] for each in ATTRIBUTES})


def branch(value):
    return recognised(value, "branch", {w: [w, w[0]] for w in ("yes", "no", "long", "short")})


def gains(value, name):
    """An attribute that is left out has no gain, like one that has been split on already."""
    found = {attribute(key): scalar(gain, name) for key, gain in mapping(value, name).items()}
    return {key: found.get(key, 0.0) for key in ATTRIBUTES}


def list_of_gains(value, name):
    """The gains at a pure node, which are all 0, may be listed too."""
    splits = [value] if isinstance(value, dict) else sequence(value, name)
    return [found for split in splits if any((found := gains(split, name)).values())]


def tree(value, name):
    """A label, or (attribute, branches), which may also be written {attribute: branches}."""
    if isinstance(value, str | int):
        return label(value, "leaf")
    if isinstance(value, dict) and len(value) == 1:
        [value] = value.items()
    key, branches = sequence(value, name, size=2)
    branches = {branch(k): tree(v, name) for k, v in mapping(branches, "branches").items()}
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


@recipe(**binary.SIZES, handout={"d": 784})
def examples(rng, n, d):
    return binary.weights_and_data(rng, n, d)


@recipe(**binary.SIZES, alpha=DECAYS)
def flat_problem(rng, n, d, alpha):
    weights, X = examples.build(rng, n, d)
    return weights[:-1, 0], float(weights[-1, 0]), X, binary.labels(rng, n).ravel(), alpha


@recipe(**binary.SIZES, alpha=DECAYS, eta=[0.1, 0.02, 0.05], steps=[2, 1, 3, 6])
def flat_descent(rng, n, d, alpha, eta, steps):
    return *flat_problem.build(rng, n, d, alpha), eta, steps


@recipe(**binary.SIZES, handout={"n": 200, "d": 784})
def problem(rng, n, d):
    return *examples.build(rng, n, d), binary.labels(rng, n), settings(0.2, 7, 0.5, penalised=False)


@recipe(**binary.SIZES, alpha=DECAYS, handout={"n": 200, "d": 784})
def penalised_problem(rng, n, d, alpha):
    return *problem.build(rng, n, d)[:3], settings(0.2, 7, alpha, penalised=True)


@recipe(k=KS, n=range(10, 30), d=range(2, 14), m=range(2, 9), handout={"n": 200, "d": 784, "m": 50})
def neighbourhood(rng, k, n, d, m):
    """An odd k, and no tie for the last of a query's k neighbours."""
    train, queries = binary.features(rng, n, d), rng.normal(size=(m, d))
    distances = np.sort([np.linalg.norm(train - query, axis=1) for query in queries])
    assume(np.diff(distances)[:, k - 1].min() > 1e-3)
    return k, train, binary.labels(rng, n), queries


def at_small_sizes(inputs):
    """Without the handout's sizes, for a property that makes many calls."""
    return recipe(**inputs.choices)(inputs.build)


@recipe(learning_rate=[0.002, 0.0005, 0.001], iterations=[10, 11, 12])
def short_run(rng, learning_rate, iterations):
    """The steps are short enough for code that does not divide `df` by N."""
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
part.matches("run_knn", neighbourhood, points=6, seconds=30)  # for three nested loops


@part.holds("run_knn", at_small_sizes(neighbourhood), points=1, cases=5)
def is_a_classifier(student, k, train, targets, queries):
    """Each query is labelled on its own, and with k = 1 by the training example beside it."""
    expect_row_by_row(lambda rows: student.run_knn(k, train, targets, rows), queries)
    # Not the examples themselves: for a distance of 0, the course's `l2_distance` may give NaN.
    gaps = np.sort(np.linalg.norm(train[:, None] - train, axis=2))[:, 1:2]
    beside = train + 0.3 * gaps * np.eye(train.shape[1])[0]
    message = "With k = 1, a query right beside a training example does not get its label."
    expect(student.run_knn(1, train, targets, beside), targets, message, name="valid_labels")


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
    with left_to_a_person():  # the handout asks for an argument, not for the highest rate
        require(shortfall <= 1, "Another k does clearly better on the validation set.")


@part.holds("KNN_TEST_RATES", points=2, **SLOW)
def are_own_rates(student):
    """They are the test rates of your own code, for your k and the two beside it."""
    reported, chosen = student.KNN_TEST_RATES, int(student.CHOSEN_K)
    ks = [k for k in (chosen - 2, chosen, chosen + 2) if k > 0]
    is_complete = chosen in KS and set(ks) <= set(reported)
    require(is_complete, "Its keys should include k* - 2 (if that is positive), k* and k* + 2.")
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


@part.holds("logistic", at_small_sizes(problem), points=0.5, cases=5)
def agrees_with_loss(student, *arguments):
    """`df` agrees with finite differences of your own `f`, as `check_grad` would find."""
    binary.expect_own_gradient(student.logistic, *arguments)


TRIAL = settings(0.002, 10, 0.5, penalised=False)
OBJECTIVES = ["logistic", "logistic_pen"]


def is_on_our_template(student):
    """The course's starter has no switches, and students edit it for each experiment."""
    return student.run_logistic_regression.parameters[1:3] == ["small", "test"]


def as_our_template_asks(student):
    return left_to_a_person(not is_on_our_template(student))


def descent_in(run, hyperparameters):
    """It is read from the calls, since the start is the student's. Either objective may be used."""
    names = OBJECTIVES[:: -1 if hyperparameters["weight_regularization"] else 1]
    *others, last = [name for name in names if run.calls_to(name)] or names[:1]
    for name in others:
        with suppress(Failure):
            return find_descent(run.calls_to(name), name)
    return find_descent(run.calls_to(last), last)


def descend(student, hyperparameters, *switches):
    """The run's log and its descent."""
    try:
        run = student.run_logistic_regression.run(hyperparameters, *switches, watch=OBJECTIVES)
    except Failure as failure:
        if failure.cause == "key" and not is_on_our_template(student):
            defer("It may need a hyperparameter of your own, so a person will read it.")
        raise
    return run.value, descent_in(run, hyperparameters)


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
    """Each iteration is a step against your `df`, at the learning rate."""
    steps = max(own_descent(student, hyperparameters)[1].runs, key=len)
    require(steps[0].rate > 0, "The steps go with the gradient, so uphill.")
    rates = np.array([step.rate for step in steps])
    expected = np.full(len(steps), hyperparameters["learning_rate"])
    with as_our_template_asks(student):
        if np.allclose(rates, expected):
            require(not is_on_our_template(student), "The steps are N times too long.")
        else:
            rates, message = rates * len(steps[0].data), "The steps have another length."
            expect(rates, expected, message, name="learning rate of each step", atol=0)
        unseen = hyperparameters["num_iterations"] - len(steps)  # no call need follow the last step
        require(unseen in (0, 1), "The number of steps is not `num_iterations`.")


@part.holds("run_logistic_regression", short_run, points=0.5, cases=1, **SLOW)
def uses_training_set(student, hyperparameters):
    """It trains on a training set."""
    step = own_descent(student, hyperparameters)[1].steps[-1]
    for name, purpose in (("valid", "validation"), ("test", "test")):
        require(not step.is_on(*digits(name)), f"It trains on the {purpose} set.")
    if not any(step.is_on(*digits("train", suffix)) for suffix in ("", "_small")):
        defer("It trains on neither training set as it is given, so a person will read it.")


@part.holds("run_logistic_regression", short_run, points=0.5, cases=3, **SLOW)
def logs_both_sets(student, hyperparameters):
    """The log has f, and the training and the held-out results, of each iteration."""
    value, descent = own_descent(student, hyperparameters)
    step = descent.steps[1]
    held_out = ["valid"] if is_on_our_template(student) else ["valid", "test"]
    with as_our_template_asks(student):
        log = matrix(value, "log", shape=(hyperparameters["num_iterations"], 5))
        has_f = np.isclose(log[:2, :1], [step.loss, step.loss / len(step.data)]).any()
        require(has_f, "The first column of the log is not f.")
        has_training = is_logged(student, log, descent, 1, step.data, step.targets)
        require(has_training, "The second and third columns are not the training set's results.")
        has_held_out = any(is_logged(student, log, descent, 3, *digits(s)) for s in held_out)
        require(has_held_out, "The last two columns are not the validation set's results.")


@shared
def ignores_test(student):
    if not is_on_our_template(student):
        return False
    log, descent = descend(student, TRIAL, False, True)
    log = matrix(log, "log", shape=(TRIAL["num_iterations"], 5))
    has_valid, has_test = (is_logged(student, log, descent, 3, *digits(s)) for s in SETS[1:])
    return has_valid and not has_test


@part.holds("run_logistic_regression", points=0.5, **SLOW)
def follows_switches(student):
    """If it has our template's `small` and `test`, it follows them and `weight_regularization`."""
    plain = own_descent(student, TRIAL)[1].steps[-1]  # one that does not train follows nothing
    penalised = descend(student, {**TRIAL, "weight_regularization": True})[1].steps[-1]
    if not is_on_our_template(student):
        return
    step = descend(student, TRIAL, True)[1].steps[-1]
    is_followed = step.is_on(*digits("train", "_small")) and len(plain.data) > len(step.data)
    require(is_followed, "It takes no notice of `small`.")
    require(not ignores_test(student), "It takes no notice of `test`.")
    for step, is_penalised in ((plain, False), (penalised, True)):
        _, unpenalised, _ = student.logistic(step.weights, step.data, step.targets, TRIAL)
        is_followed = np.allclose(step.gradient, unpenalised, rtol=0, atol=1e-7) != is_penalised
        require(is_followed, "The penalty does not come and go with `weight_regularization`.")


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
    if is_small:
        defer("Your code is set to use the small training set, so a person will mark this.")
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

    def measure(weights):
        """A cross-entropy may be reported per example."""
        for (reported, _), examples in zip(pairs, sets, strict=True):
            ce, error = own_scores(student, weights, *examples)
            yield min(ce, ce / len(examples[1]), key=lambda each: abs(each - reported)), error

    with as_our_template_asks(student):
        expect_reported(
            np.array([(ce, rate(error, "error rate")) for ce, error in pairs]),
            lambda weights: np.array(list(measure(weights))),
            own_fits(student, chosen),
            lambda: refit(student, chosen),
            "These are not your code's results. The rows are train, valid and test.",
            name="PLAIN_RESULTS",
        )


part = hw.question("3.2.2", "The training curves")


@shared
def loss_plots(student, function, hyperparameters):
    """The run that draws them. The training function may, if `function` is not written."""
    watch = ["run_logistic_regression", *OBJECTIVES]
    if not getattr(student, function).is_written:
        run = student.run_logistic_regression.run(hyperparameters, watch=watch, draws=True)
        if run.axes:
            return run
    return getattr(student, function).run(hyperparameters, watch=watch)


def traced_curves(student, run, hyperparameters, plots):
    """One of the `plots` and its two curves, found from the descent and not from a log."""

    def loss(*point):
        if hyperparameters["weight_regularization"]:
            return student.logistic_pen(*point, hyperparameters)[0]
        return own_scores(student, *point)[0]

    return find_loss_curves(plots, descent_in(run, hyperparameters), loss, digits("valid"))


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


def require_logged_curves(run, hyperparameters):
    logs = own_logs(run, hyperparameters)
    message = "It does not call `run_logistic_regression` on its argument, for each training set."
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
        run = loss_plots(student, function, hyperparameters)
        if not getattr(student, function).is_written:  # it draws for the set that is left in it
            with left_to_a_person():
                require_training_label(traced_curves(student, run, hyperparameters, run.axes)[1])
            return
        require(len(series_of(run.axes)) > 3, "It should draw two curves for each training set.")
        with suppress(Failure):  # a log in other units, or none, may still give the right curves
            found = [traced_curves(student, run, hyperparameters, [axes]) for axes in run.axes]
            sizes = {len(step.data) for step in descent_in(run, hyperparameters).steps}
            if len(sizes) == 2 == len({tuple(training.y) for _, training, _ in found}):
                for _, training, _ in found:
                    require_training_label(training)
                return
        has_log = is_on_our_template(student) and run.calls_to("run_logistic_regression")
        with left_to_a_person(not has_log):
            require_logged_curves(run, hyperparameters)

    @part.holds(function, run, points=0.5, **SLOW)
    def are_labelled(student, hyperparameters):
        """Each training set's plot has axis labels, and a legend that names two curves."""
        run = loss_plots(student, function, hyperparameters)
        is_own = not getattr(student, function).is_written  # only our template asks for labels
        with left_to_a_person(is_own):
            plots = run.axes
            plots = traced_curves(student, run, hyperparameters, plots)[:1] if is_own else plots
            require_labels(plots)
            require(is_own or len(plots) > 1, "Each training set should have a plot of its own.")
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


@part.holds("logistic_pen", at_small_sizes(penalised_problem), points=0.5, cases=5)
def agrees_with_penalised_loss(student, *arguments):
    """`df` agrees with finite differences of your own `f`, as `check_grad` would find."""
    binary.expect_own_gradient(student.logistic_pen, *arguments)


@part.holds("penalised_gradient_error", at_small_sizes(penalised_problem), points=1, cases=2)
def is_from_check_grad(student, *arguments):
    """It is what `check_grad` finds in your `logistic_pen`."""
    run = student.penalised_gradient_error.run(*arguments, watch=["check_grad", "logistic_pen"])
    checks = run.calls_to("check_grad")
    require(
        checks and run.calls_to("logistic_pen"), "It should try `check_grad` on `logistic_pen`."
    )
    message = "It should check `logistic_pen` on its own arguments."
    _, *examples, used = run.calls_to("logistic_pen")[0].args[:4]  # the weights get nudged
    alpha = mapping(used, "hyperparameters", keys=["weight_decay"])["weight_decay"]
    given = *arguments[1:3], arguments[3]["weight_decay"]
    expect([*examples, alpha], given, message, name="arguments")
    message = "It should return the result of `check_grad`."
    expect(run.value, scalar(checks[-1].value), message, name="error", atol=0)


part = hw.question("3.3.1", "The best hyperparameters, and the training curves")


@part.holds("PENALISED_RESULTS", points=2, **SLOW)
def is_own_test_error(student):
    """It is the test error that your own code gives with those settings."""
    answer = mapping(student.PENALISED_RESULTS, "PENALISED_RESULTS", keys=["test_error"])
    chosen = chosen_settings(answer, "PENALISED_RESULTS", penalised=True)
    with as_our_template_asks(student):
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
        loss, error = vector(reported, "result", size=2)
        with as_our_template_asks(student):
            logs = own_logs(run, settings(0.07, 12, alpha, penalised=True))
            require(False in logs, "A run on mnist_train with its arguments is missing.")
        f, *_, frac_correct = logs[False][-1]
        own = [f, 1 - rate(frac_correct, "frac_correct")]
        message = "This is not the last loss and validation error rate in your log."
        expect([loss, rate(error, "error")], own, message, name=f"result for {alpha}", atol=1e-3)


@part.holds("PENALISED_RESULTS", points=1, **SLOW)
def has_best_alpha(student):
    """Its alpha does best on the validation set, by cross-entropy or by error."""
    chosen = chosen_settings(student.PENALISED_RESULTS, "PENALISED_RESULTS", penalised=True)
    require(chosen["weight_decay"] in ALPHAS, "`weight_decay` should be one of the handout's four.")
    rivals = [{**chosen, "weight_decay": alpha} for alpha in ALPHAS]
    with as_our_template_asks(student):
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
