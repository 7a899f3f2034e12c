import json
import runpy
from itertools import product

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.stats import bernoulli

from tests.support.grading import ROOT, grade_files, items, judge, lost, solution

ID = "sta314-hw3"
FILES = {  # with shorter runs
    name: solution(ID, name).replace('"num_iterations": 200', '"num_iterations": 30')
    for name in judge(ID).assignment.files
}
CODE = FILES["logistic_regression.py"]
MODEL = CODE[: CODE.index("def run_logistic_regression")]

# In the form of the course's starter: no arguments, no result, and the plot drawn on the spot.
STARTER_FORM = """
import matplotlib.pyplot as plt
from utils import *

def run_logistic_regression():
    inputs, targets = load_train()
    valid_inputs, valid_targets = load_valid()
    hyperparameters = {"learning_rate": 0.1, "weight_regularization": 0., "num_iterations": 60}
    toy = np.random.randn(20, 10), np.random.rand(20, 1), hyperparameters
    for nudge in np.eye(11):
        logistic(0.001 * nudge.reshape(-1, 1), *toy)
    weights = 0.1 * np.random.randn(inputs.shape[1] + 1, 1)
    losses = []
    for t in range(hyperparameters["num_iterations"]):
        f, df, y = logistic(weights, inputs, targets, hyperparameters)
        if np.isnan(f):
            raise ValueError("nan")
        weights = weights - hyperparameters["learning_rate"] * df
        losses.append(logistic(weights, valid_inputs, valid_targets, hyperparameters)[0])
    print(logistic(weights, *load_test(), hyperparameters)[0])
    plt.plot(losses)
    plt.show()
"""


def changed(source, old, new):
    assert source.count(old) == 1, old
    return source.replace(old, new)


def statuses(result, target):
    return {item.status for item in items(result, target)}


@pytest.fixture
def reference():
    helpers = runpy.run_path(str(ROOT / "reference" / ID / "utils.py"))
    imports = "from utils import load_train, load_train_small, load_valid, sigmoid"
    exec(changed(MODEL, imports, ""), helpers)
    return helpers


def test_each_question_is_worth_the_total_and_the_first_counts():
    assignment = judge(ID).assignment
    options = {question.id: question.option for question in assignment.questions}
    for option in ("1", "2"):
        points = sum(c.points for c in assignment.checks if options[c.question] == option)
        assert points == pytest.approx(7.5)
    result = grade_files(FILES, ID)
    assert (result.score, result.pending, result.max_score) == pytest.approx((6.75, 0.75, 7.5))


def test_loss_and_gradient_agree_with_scipy(reference):
    rng = np.random.default_rng(0)
    data, targets, weights = rng.normal(size=(9, 4)), rng.integers(2, size=(9, 1)), rng.random(5)

    def loss(w):
        y = 1 / (1 + np.exp(-data @ w[:4] - w[4]))
        return -bernoulli.logpmf(targets.ravel(), y).mean() + 0.15 * w[:4] @ w[:4]

    f, df, _ = reference["logistic"](
        weights[:, None], data, targets, {"weight_regularization": 0.3}
    )
    assert f == pytest.approx(loss(weights))
    assert df.ravel() == pytest.approx(approx_fprime(weights, loss), abs=1e-6)


@pytest.mark.parametrize(
    ("name", "k", "scale", "cost"),
    [
        ("ONE_MEAN_OPTIMA", 1, 1, 38 / 3),
        ("TWO_MEANS_OPTIMA", 2, 1, 2),
        ("SCALED_METRIC_OPTIMA", 2, 4, 1),
    ],
)
def test_k_means_answers_are_what_a_search_finds(name, k, scale, cost):
    answers = {}
    exec(FILES["answers.py"][FILES["answers.py"].index("# 2 (a)") :], answers)
    points = np.array([[0, 1], [0, -1], [4, 0]])
    costs = {}
    for assigned in map(np.array, product(range(k), repeat=3)):
        clusters = [np.flatnonzero(assigned == each) for each in set(assigned)]
        found = frozenset((tuple(c + 1), tuple(points[c].mean(axis=0))) for c in clusters)
        costs[found] = sum(len(c) * np.var(points[c] / [scale, 1], axis=0).sum() for c in clusters)
    assert min(costs.values()) == pytest.approx(cost)
    optima = {found for found, each in costs.items() if np.isclose(each, cost)}
    assert {frozenset((tuple(p), m) for p, m in each) for each in answers[name]} == optima


def test_the_starters_form_earns_the_code_marks_and_the_rest_waits():
    result = grade_files({"logistic_regression.py": MODEL + STARTER_FORM}, ID, write_ups=["a.pdf"])
    assert lost(result) == set()
    assert (result.score, result.pending) == pytest.approx((4, 3.5))


@pytest.mark.parametrize(
    ("old", "new", "points"),
    [
        ("= load_train()", "= load_valid()", 1.5),
        ("weights = weights -", "updated = weights -", 0),
        ("weights = weights -", "weights[:-1] = weights[:-1] - 0.1 * df[:-1] #", 0),
    ],
)
def test_wrong_training_in_the_starters_form_loses_marks(old, new, points):
    files = {"logistic_regression.py": MODEL + changed(STARTER_FORM, old, new)}
    result = grade_files(files, ID, only=["run_logistic_regression"])
    assert (result.score, result.pending) == (points, 0)


@pytest.mark.parametrize(
    ("old", "new", "pending"),
    [
        ("= load_train()", "= load_train_small()", 0),
        ('"weight_regularization": 0.', '"weight_regularization": 1.', 0),
        ("regression():", "regression(lam=0.0, plot=True):", 0),
        ('"learning_rate": 0.1', '"learning_rate": 1e-6', 0.5),
        ("= load_train()", "= (each[::2] for each in load_train())", 0.5),
        ('["learning_rate"] * df', '["learning_rate"] * np.sign(df) / 20', 2),
        ("f, df, y = logistic(weights, inputs,", "f, df, y = 0, weights / 9, (inputs,", 2),
    ],
)
def test_an_experiment_that_is_left_in_loses_nothing(old, new, pending):
    files = {"logistic_regression.py": MODEL + changed(STARTER_FORM, old, new)}
    result = grade_files(files, ID, only=["run_logistic_regression"])
    assert (result.score, result.pending) == (2 - pending, pending)


def test_numbers_of_part_b_wait_if_another_experiment_is_left_in():
    source = MODEL + changed(STARTER_FORM, "= load_train()", "= load_train_small()")
    answers = 'FINAL_RESULTS = dict.fromkeys(["train", "valid", "test"], (0.2, 0.9))'
    files = {"logistic_regression.py": source, "answers.py": answers}
    assert statuses(grade_files(files, ID, only=["FINAL_RESULTS"]), "FINAL_RESULTS") == {"pending"}


# Every experiment in the starter's one function, which returns nothing.
EXPERIMENTS = """
import matplotlib.pyplot as plt
from utils import *

def train(X, t, lam):
    settings = {"learning_rate": 0.1, "weight_regularization": lam, "num_iterations": 30}
    w, curves, (V, u) = np.zeros((257, 1)), [], load_valid()
    for _ in range(settings["num_iterations"]):
        _, df, y = logistic(w, X, t, settings)
        w -= settings["learning_rate"] * df
        curves.append([evaluate(t, y)[0], evaluate(u, logistic_predict(w, V))[0]])
    return np.array(curves)

def draw(*curves, **options):
    plt.plot(*curves, **options)
    plt.xlabel("x"); plt.ylabel("cross-entropy"); plt.legend(); plt.show()

def run_logistic_regression():
    draw(train(*load_train(), 0), label=["training", "validation"])
    lambdas = [0, 0.001, 0.01, 0.1, 1]
    for load in (load_train, load_train_small):
        draw(lambdas, [train(*load(), lam)[-1, 1] for lam in lambdas])
"""
CALLERS = """
from logistic_regression import run_logistic_regression
def draw_training_curves(): run_logistic_regression()
def draw_lambda_sweep(): run_logistic_regression()
"""


@pytest.mark.parametrize(
    ("loader", "status"), [("load_valid()", "passed"), ("load_test()", "pending")]
)
def test_plots_of_the_starters_function_are_checked_against_its_descent(loader, status):
    source = changed(EXPERIMENTS, "load_valid()", loader)
    files = {"logistic_regression.py": MODEL + source, "experiments.py": CALLERS}
    result = grade_files(files, ID, only=["1c", "1d"])
    curves = ("shows_both_curves", "sweeps_on_train", "sweeps_on_train_small")
    assert [item.status for item in result.items if item.id.endswith(curves)] == [status] * 3


def test_plots_that_the_training_function_draws_are_marked():
    files = {"logistic_regression.py": MODEL + EXPERIMENTS}
    assert grade_files(files, ID, only=["1c", "1d"]).score == 1.75


def test_a_wrong_helper_that_stops_the_training_costs_once():
    model = changed(MODEL, "return float(f), df, y", "return np.log(-f), df, y")
    files = {"logistic_regression.py": model + changed(STARTER_FORM, "60", "20")}
    result = grade_files(files, ID, only=["1a", "run_logistic_regression"])
    assert lost(result) == {"logistic"}


def test_a_notebook_that_trains_at_top_level_leaves_the_training_to_a_person():
    download = "!wget https://example.org/digits.npz\ndigits = np.load('absent.npz')"
    training = "w = np.zeros((257, 1))\nwhile True:\n    w -= logistic(w, *load_train(), {})[1]"
    cells = [{"cell_type": "code", "source": source} for source in (MODEL, download, training)]
    notebook = json.dumps({"cells": cells, "nbformat": 4, "nbformat_minor": 0, "metadata": {}})
    result = grade_files({"hw3.ipynb": notebook}, ID, write_ups=["hw3.ipynb"])
    assert (result.score, result.pending) == pytest.approx((2, 5.5))


def test_a_training_function_with_arguments_of_its_own_is_left_to_a_person():
    source = MODEL + changed(STARTER_FORM, "regression():", "regression(lam):")
    result = grade_files({"logistic_regression.py": source}, ID, ["1b"], write_ups=["a.pdf"])
    assert statuses(result, "run_logistic_regression") == {"pending"}


@pytest.mark.parametrize(
    ("name", "old", "new", "target"),
    [
        ("answers.py", "_results()\n", '{**_results(), "test": (0.01, 1)}\n', "FINAL_RESULTS"),
        ("answers.py", "best = min(", "best = max(", "BEST_ON_TRAIN"),
        ("experiments.py", "plot(valid_ce", "plot(train_ce", "draw_training_curves"),
        ("experiments.py", "plot(valid_ce", "plot(valid_ce[-1:] * 30", "draw_training_curves"),
        ("experiments.py", "_, _, valid_ce =", "_, valid_ce, _ =", "draw_lambda_sweep"),
    ],
)
def test_numbers_and_figures_must_be_the_students_own(name, old, new, target):
    files = {**FILES, name: changed(FILES[name], old, new)}
    assert lost(grade_files(files, ID, only=[target])) == {target}


def test_a_constant_helper_earns_nothing_for_the_results_that_rest_on_it():
    source = CODE + "\n\ndef evaluate(targets, y):\n    return 0.5, 0.5\n"
    only = ["FINAL_RESULTS", "BEST_ON_TRAIN"]
    assert grade_files({**FILES, "logistic_regression.py": source}, ID, only).score == 0


def test_the_final_loss_may_be_worked_out_after_the_last_step():
    final = "    logistic(weights, inputs, targets, hyperparameters)\n    return weights,"
    files = {**FILES, "logistic_regression.py": changed(CODE, "    return weights,", final)}
    assert lost(grade_files(files, ID, only=["run_logistic_regression"])) == set()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("train_ce, valid_ce\n", "valid_ce, train_ce\n"),
        ("load_train_small() if small else ", ""),
    ],
)
def test_a_fault_in_the_training_function_costs_no_plot(old, new):
    files = {**FILES, "logistic_regression.py": changed(CODE, old, new)}
    result = grade_files(files, ID, only=["run_logistic_regression", "1c", "1d"])
    assert lost(result) == {"run_logistic_regression"}


def test_a_sweep_may_average_over_random_starts():
    second = "(valid_ce[-1] + run_logistic_regression(hyperparameters, small)[2][-1]) / 2"
    sweep = changed(FILES["experiments.py"], "valid_ce[-1]", second)
    code = changed(CODE, "np.zeros((inputs.shape[1] + 1, 1))", "np.random.randn(257, 1) / 10")
    files = {"logistic_regression.py": code, "experiments.py": sweep}
    assert grade_files(files, ID, only=["1d"]).score == 1


def test_a_lone_configuration_needs_no_list_around_it():
    answers = "ONE_MEAN_OPTIMA = [([1, 2, 3], (1.333, 0))]\n"
    answers += "TWO_MEANS_OPTIMA = [([1, 2], (0, 0)), (3, (4, 0))]"
    result = grade_files({"answers.py": answers}, ID, only=["2a", "2b"])
    assert statuses(result, "ONE_MEAN_OPTIMA") == statuses(result, "TWO_MEANS_OPTIMA") == {"passed"}
