"""Toronto CSC411, assignment 1: logistic regression, decision trees and nearest neighbours."""

from functools import cache

import numpy as np

from grader import (
    Assignment,
    arrays,
    assume,
    column,
    expect,
    expect_row_by_row,
    mapping,
    recipe,
    require,
    scalar,
    sequence,
    stock,
    text,
    vector,
)
from grader.stock import binary, fraction, wording

hw = Assignment(
    "Logistic regression, decision trees and nearest neighbours",
    given=["utils.py", "l2_distance.py", "check_grad.py", "plot_digits.py"],
    python2=True,
    write_up=True,
)

hw.declare("negative_log_posterior", "loss")
hw.declare("run_knn", {"valid_labels": column})
hw.declare("logistic_predict", {"y": column})
hw.declare("evaluate", {"ce": scalar, "frac_correct": scalar})
hw.declare("logistic", {"f": scalar, "df": column, "y": column})
hw.declare("logistic_pen", {"f": scalar, "df": column}, spare_outputs=1)
hw.declare("run_logistic_regression", in_write_up=True)

KS = [1, 3, 5, 7, 9]
ALPHAS = [0.001, 0.01, 0.1, 1.0]
DECAYS = [0.5, 0.1, 0.3, 2.0, 3.5]


# Question 1


@recipe(**binary.SIZES, alpha=DECAYS)
def flat_problem(rng, n, d, alpha):
    weights, X = binary.weights_and_data(rng, n, d)
    return weights[:-1, 0], float(weights[-1, 0]), X, binary.labels(rng, n).ravel(), alpha


@recipe(**binary.SIZES, alpha=DECAYS, eta=[0.1, 0.02, 0.05], steps=[2, 1, 3, 6])
def flat_descent(rng, n, d, alpha, eta, steps):
    return *flat_problem.build(rng, n, d, alpha), eta, steps


part = hw.question("1.1", "The negative log posterior")
stock.up_to_a_constant(part, "negative_log_posterior", flat_problem, weights=2, points=7)
part.prose("derivation", "The derivation from the likelihood and the prior", points=3)

part = hw.question("1.2", "Its gradient")
part.matches("loss_gradient_w", flat_problem, points=5, atol=1e-5, returns={"gradient": vector})
part.matches("loss_gradient_w0", flat_problem, points=3, atol=1e-5, returns="derivative")
part.prose("derivation", "The derivation of the two partial derivatives", points=2)

part = hw.question("1.3", "Gradient descent")
hw.declare("descend_on_loss", (vector, scalar))
part.matches("descend_on_loss", flat_descent, points=10, cases=30, atol=1e-5)


# Question 2

PEOPLE = {
    "PERSON_6": {"overcooked": "no", "waiting": "short", "rude": "no"},
    "PERSON_7": {"overcooked": "yes", "waiting": "long", "rude": "yes"},
    "PERSON_8": {"overcooked": "yes", "waiting": "short", "rude": "no"},
}
ATTRIBUTES = list(PEOPLE["PERSON_6"])
ROUNDING = 0.007


def label(value, name):
    return wording(value, "label", {"satisfied": ["yes"], "unsatisfied": ["not satisfied", "no"]})


def attribute(value):
    """Its first word will do, as in "Rude waiter?"."""
    first = text(value, "attribute").replace("_", " ").partition(" ")[0]
    return wording(first, "attribute", dict.fromkeys(ATTRIBUTES, ()))


def branch(value):
    return wording(value, "branch", {"yes": ["y"], "no": ["n"], "long": ["l"], "short": ["s"]})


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


def in_words(node):
    if isinstance(node, str):
        return node
    branches = ", ".join(f"{value}: {in_words(child)}" for value, child in node[1].items())
    return f"{node[0]}? ({branches})"


def leaves(node):
    return {node} if isinstance(node, str) else set().union(*map(leaves, node[1].values()))


part = hw.question("2.1", "The decision tree")
hw.declare("ROOT_GAINS", gains)
hw.declare("LATER_GAINS", list_of_gains)
part.matches("ROOT_GAINS", points=4.5, atol=ROUNDING, title="The gains at the root are right")
part.matches("LATER_GAINS", points=3, atol=ROUNDING, title="The gains further down are right")


@part.compares("DECISION_TREE", points=3.5, returns=tree)
def is_the_tree(code):
    """The tree is right."""
    return {"tree": in_words(code.DECISION_TREE)}


part.prose("calculations", "The calculations of the information gains", points=2)

part = hw.question("2.2", "Its predictions")
for person in PEOPLE:

    @part.holds(person, points=1, returns=label)
    def follows_tree(student, reference, person=person):
        """It is the right label, or the one that your own tree gives."""
        answer = getattr(student, person)
        if answer != getattr(reference, person):
            node = student.DECISION_TREE
            require(len(leaves(node)) > 1, "Your tree gives everyone the same label.")
            while isinstance(node, tuple):
                node = node[1].get(PEOPLE[person][node[0]])
            require(answer == node, "This is not the label that the tree gives.")


# Question 3


@cache
def digits(name):
    """The inputs and targets of "train", "train_small", "valid" or "test"."""
    kind, *suffix = name.partition("_")
    with np.load(hw.data(f"mnist_{name}.npz")) as file:
        return tuple(
            file[f"{kind}_{key}{''.join(suffix)}"].astype(float) for key in ("inputs", "targets")
        )


@recipe(k=KS, n=range(10, 30), d=range(2, 14), m=range(2, 9), handout={"n": 200, "d": 784, "m": 50})
def neighbourhood(rng, k, n, d, m):
    """An odd k, and no tie for the last of a query's k neighbours."""
    train, queries = binary.features(rng, n, d), rng.normal(size=(m, d))
    distances = np.sort([np.linalg.norm(train - query, axis=1) for query in queries])
    assume(np.diff(distances)[:, k - 1].min() > 1e-3)
    return k, train, binary.labels(rng, n), queries


part = hw.question("3.1", "k-nearest neighbours")
part.matches("run_knn", neighbourhood, points=6, seconds=30)  # for three nested loops
small_neighbourhood = recipe(**neighbourhood.choices)(neighbourhood.build)  # for many calls


@part.holds("run_knn", small_neighbourhood, points=1, cases=5)
def is_a_classifier(student, k, train, targets, queries):
    """Each query is labelled on its own, and with k = 1 by the training example beside it."""
    expect_row_by_row(lambda rows: student.run_knn(k, train, targets, rows), queries)
    # Not the examples themselves: for a distance of 0, the course's `l2_distance` may give NaN.
    gaps = np.sort(np.linalg.norm(train[:, None] - train, axis=2))[:, 1:2]
    beside = train + 0.3 * gaps * np.eye(train.shape[1])[0]
    message = "With k = 1, a query right beside a training example does not get its label."
    expect(student.run_knn(1, train, targets, beside), targets, message, name="valid_labels")


knn = stock.ModelSelection("run_knn", "k", KS, data=digits, seconds=120)
knn.is_drawn(part, "draw_knn_rates", points=2.5, name="shows_rates")
knn.is_labelled(part, "draw_knn_rates", points=0.5)

part = hw.question("3.1.1", "The choice of k")
knn.is_best(part, "CHOSEN_K", points=1, returns=scalar)


@part.holds("KNN_TEST_RATES", points=2, seconds=120, returns=mapping)
def are_own_rates(student):
    """They are the test rates of your own code, for your k and the two beside it."""
    reported = {scalar(k, "k"): rate for k, rate in student.KNN_TEST_RATES.items()}
    chosen = int(student.CHOSEN_K)
    ks = [k for k in (chosen - 2, chosen, chosen + 2) if k > 0]
    is_complete = chosen in KS and set(ks) <= set(reported)
    require(is_complete, "Its keys should include k* - 2 (if that is positive), k* and k* + 2.")
    rates, own = [fraction(reported[k], "rate") for k in ks], knn.accuracies(student, "test", ks)
    message = "These are not the test rates that your code gives."
    expect(rates, own, message, name="rates, from the lowest k", atol=0.006)


part.prose("argument", "The classifier's performance, and the case for your k", points=2)
hw.question("3.1.2", "Validation against test performance").prose(
    "explanation", "Whether they correspond, and why", points=2
)


def settings(learning_rate, num_iterations, alpha, penalised):
    return {
        "learning_rate": learning_rate,
        "num_iterations": num_iterations,
        "weight_regularization": penalised,
        "weight_decay": alpha,
    }


@recipe(learning_rate=[0.002, 0.0005, 0.001], iterations=[10, 11, 12])
def short_run(rng, learning_rate, iterations):
    """The steps are short enough for code that does not divide `df` by N."""
    return settings(learning_rate, iterations, float(rng.uniform(0.5, 2)), penalised=False)


def own_scores(student, weights, inputs, targets):
    return student.evaluate(targets, student.logistic_predict(weights, inputs))


# The course's own starter has no switches, and students edit it for each experiment.
loop = stock.TrainingLoop(
    "run_logistic_regression",
    objective="logistic",
    data=digits,
    scores=own_scores,
    switches={"small": "train_small", "test": "test"},
    logs=[
        "objective",
        "training_loss",
        "training_accuracy",
        "validation_loss",
        "validation_accuracy",
    ],
    summed=True,
    penalty="weight_regularization",
    penalised_objective="logistic_pen",
    seconds=120,
)

part = hw.question("3.2", "Logistic regression")
examples = binary.examples(d=784)
part.matches("logistic_predict", examples, points=1.5)
stock.is_row_by_row(part, "logistic_predict", examples, rows="data", points=0.5, cases=5)
hw.advise_on_overflow("logistic_predict", binary.huge_logits)

part.matches("evaluate", binary.predictions, output="ce", points=1, rtol=1e-3)
part.matches("evaluate", binary.predictions, output="frac_correct", points=0.75)
binary.treats_examples_alike(part, "evaluate", points=0.25)

PLAIN = settings(0.2, 7, 0.5, penalised=False)
GRADIENT = {"wrt": "weights", "output": "df", "points": 0.5, "cases": 5}
problem = binary.problems(PLAIN, n=200, d=784)
part.matches("logistic", problem, output="f", points=1.25, rtol=1e-3)
part.matches("logistic", problem, output="df", points=2, rtol=1e-3, atol=1e-3)
part.matches("logistic", problem, output="y", points=0.25)
part.gradient("logistic", binary.problems(PLAIN), name="agrees_with_loss", **GRADIENT)

loop.steps_downhill(part, short_run, points=1.5)
loop.uses_training_set(part, short_run, points=0.5, cases=1)
loop.logs_progress(part, short_run, points=0.5, cases=3, name="logs_both_sets")
loop.follows_switches(part, settings(0.002, 10, 0.5, penalised=False), points=0.5)

part = hw.question("3.2.1", "The best hyperparameters")
chosen = settings(None, None, 0.0, penalised=False)  # None is what the student types
loop.are_own_results(part, "PLAIN_RESULTS", chosen, scores=["loss", "error"], points=2)


def add_curves(part, function, *, penalised):
    run = arrays(hyperparameters=settings(0.1, 15, 0.5, penalised))
    curves = stock.LossCurves(loop, function, run, each_set=True)
    curves.is_drawn(part, points=1.5, name="shows_both_losses")
    curves.is_labelled(part, points=0.5, name="are_labelled")


part = hw.question("3.2.2", "The training curves")
add_curves(part, "draw_cross_entropy_curves", penalised=False)
part.prose("comments", "What the curves show, and whether they change between runs", points=2)

part = hw.question("3.3", "Regularised logistic regression")
PENALISED = settings(0.2, 7, DECAYS, penalised=True)
problem, small_problem = binary.problems(PENALISED, n=200, d=784), binary.problems(PENALISED)
stock.up_to_a_constant(part, "logistic_pen", problem, points=2.5, name="has_right_loss")
part.matches("logistic_pen", problem, output="df", points=3, rtol=1e-3, atol=1e-3)
part.gradient("logistic_pen", small_problem, name="agrees_with_penalised_loss", **GRADIENT)


@part.holds("penalised_gradient_error", small_problem, points=1, cases=2, returns="error")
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
chosen = settings(None, None, None, penalised=True)
loop.are_own_results(
    part,
    "PENALISED_RESULTS",
    chosen,
    sets={"test_error": "test"},
    scores=["error"],
    points=2,
    name="is_own_test_error",
)
add_curves(part, "draw_posterior_curves", penalised=True)

part = hw.question("3.3.2", "The effect of alpha")


@part.holds("sweep_over_alpha", points=2, seconds=120, returns={"results": sequence})
def sweeps_alpha(student):
    """It gives the last loss and validation error of your own run for each alpha."""
    run = student.sweep_over_alpha.run(0.07, 12, watch=["run_logistic_regression"])
    for alpha, reported in zip(ALPHAS, sequence(run.value, "results", size=4), strict=True):
        loss, error = vector(reported, "result", size=2)
        with loop.as_the_stub_asks(student):
            log = loop.history_in(run, settings(0.07, 12, alpha, penalised=True))
        own = [log["objective"][-1], 1 - fraction(log["validation_accuracy"][-1])]
        message = "This is not the last loss and validation error rate in your log."
        expect([loss, fraction(error)], own, message, name=f"result for {alpha}", atol=1e-3)


loop.has_best_setting(
    part, "PENALISED_RESULTS", chosen, "weight_decay", ALPHAS, points=1, name="has_best_alpha"
)
part.prose("explanation", "How the loss and the error change with alpha, and why", points=2)
hw.question("3.3.3", "With and without the regulariser").prose(
    "comparison", "Which does better on which training set, and why", points=2
)
hw.question("3.3.4", "Logistic regression against kNN").prose(
    "comparison", "How they compare, and how to choose between them", points=2
)
