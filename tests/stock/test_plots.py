"""The stock checks on plots, and on choosing a hyperparameter."""

import pytest

from tests.stock.verdicts import not_passed
from tests.support.courses import write_course

SOLUTION = """
import matplotlib.pyplot as plt
import numpy as np

def plot_losses(losses):
    plt.plot(losses)
    plt.gca().set(xlabel="step", ylabel="loss", title="Training")

def fit(X, y):
    return np.linalg.lstsq(X, y - 0.5)[0]

def plot_errors(X, y, X_test, y_test):
    sizes, errors = [5, 10, 20, 40], []
    for size in sizes:
        rows = np.random.permutation(len(X))[:size]
        w = fit(X[rows], y[rows])
        errors.append([np.mean((X[rows] @ w > 0) != y[rows]), np.mean((X_test @ w > 0) != y_test)])
    training, test = np.transpose(errors)
    plt.plot(sizes, training, "g", label="training")
    plt.plot(sizes, test, "k", label="test")
    plt.legend()

def plot_examples(X, y):
    plt.scatter(*X[y == 0].T, c="red")
    plt.scatter(*X[y == 1].T, c="blue")

def vote(k, X, y, queries):
    nearest = np.argsort(((queries[:, None] - X) ** 2).sum(axis=2), axis=1)[:, :k]
    return y[nearest].mean(axis=1) > 0.5

def _blobs(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(200, 4))
    return X, 1.0 * (X[:, 0] + rng.normal(size=200) > 0)

def plot_votes():
    (X, y), (queries, right) = _blobs(5), _blobs(6)
    rates = [np.mean(vote(k, X, y, queries) == right) for k in (1, 5, 25)]
    plt.plot([1, 5, 25], rates)
    plt.gca().set(xlabel="k", ylabel="accuracy")

BEST_K = 25
"""
RUBRIC = """
from grader import stock

def blobs(name):
    rng = np.random.default_rng({"train": 5, "valid": 6, "test": 7}[name])
    X = rng.normal(size=(200, 4))
    return X, 1.0 * (X[:, 0] + rng.normal(size=200) > 0)

part = hw.question("progress", "Losses")
plot = stock.ProgressPlot("plot_losses", arrays(losses="12"), "the loss")
plot.is_drawn(part, points=1)
plot.is_labelled(part, points=1)

@recipe()
def both_sets():
    return *blobs("train"), *blobs("test")

def count_errors(student, fits):
    return [np.sum((X @ w > 0) != y) for X, y, w in fits]

part = hw.question("curve", "Errors")
hw.declare("fit")
curve = stock.LearningCurve("plot_errors", both_sets, "fit", [5, 10, 20, 40], count_errors)
curve.is_drawn(part, points=1)
curve.has_colours(part, "green", "black", points=1, name="colours")

part = hw.question("scatter", "Examples")

@part.holds("plot_examples", arrays(X="9 2", y="9: 0/1"), points=1, cases=1)
def examples(student, X, y):
    "Colours"
    axes, features = stock.scatter_plot(student, "plot_examples", X, y)
    stock.require_class_colours(axes, X[:, features], y, ["red", "blue"])

part = hw.question("k", "The choice of k")
hw.declare("vote")
knn = stock.ModelSelection("vote", "k", [1, 5, 25], data=blobs)
knn.is_drawn(part, "plot_votes", points=1)
knn.is_labelled(part, "plot_votes", points=1)
knn.is_best(part, "BEST_K", points=1, name="best")
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return write_course(tmp_path_factory.mktemp("plots"), SOLUTION, RUBRIC)


def test_the_solution_passes(course):
    assert not_passed(course, SOLUTION) == {}


@pytest.mark.parametrize(
    ("question", "old", "new", "statuses"),
    [
        ("progress", "plot(losses)", "plot(range(1, 13), losses, 'o-')", {}),
        ("progress", "plot(losses)", "plot(losses[::-1])", {"is_drawn": "failed"}),
        ("progress", ', title="Training"', "", {"is_labelled": "failed"}),
        ("curve", "np.transpose(errors)", "100 * np.transpose(errors)", {}),
        ("curve", "np.random.permutation(", "np.arange(", {"shows_both_errors": "failed"}),
        ("curve", "plot(sizes, test,", "plot(sizes, 1 - test,", {"shows_both_errors": "failed"}),
        ("curve", '"g"', '"r"', {"colours": "failed"}),
        ("scatter", '"blue"', '"navy"', {}),
        ("scatter", '"blue"', '"green"', {"examples": "failed"}),
        ("scatter", "X[y == 1].T", "X[y == 1].T * 2", {"examples": "failed"}),
        ("k", "25], rates)", "25], 100 * np.array(rates), 'o')", {}),
        ("k", "25], rates)", "25], 1 - np.array(rates))", {"shows_accuracies": "failed"}),
        ("k", 'xlabel="k", ', "", {"is_labelled": "failed"}),
        ("k", "BEST_K = 25", "BEST_K = 2", {"best": "failed"}),
        ("k", "BEST_K = 25", "BEST_K = 5", {"best": "pending"}),
    ],
)
def test_a_change_costs_just_the_check_that_it_breaks(course, question, old, new, statuses):
    assert not_passed(course, SOLUTION, old, new, only=[question]) == statuses
