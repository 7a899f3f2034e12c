"""The stock checks on classifiers, estimates, gradients and optimisers, through the judge."""

import pytest

from grader.errors import AssignmentError
from tests.stock.verdicts import not_passed
from tests.support.courses import grade_work, write_course

SOLUTION = """
import numpy as np
from scipy.optimize import minimize

class Vote:
    def __init__(self, k):
        self.k = k

    def fit(self, X, y):
        self.X, self.y = X, y

    def predict(self, X):
        nearest = np.argsort(((X[:, None] - self.X) ** 2).sum(axis=2), axis=1)[:, : self.k]
        return np.array([np.bincount(votes).argmax() for votes in self.y[nearest]])

class Sign:
    def fit(self, x, y):
        self.theta = np.linalg.lstsq(x, y - 0.5)[0]

    def predict(self, x):
        return x @ self.theta > 0

def squares(X):
    return X**2

def energy(X, scale) -> float:
    return scale * np.sum(X**2)

def centre(X):
    return X.mean(axis=0)

def spread(X, mean):
    return ((X - mean) ** 2).mean(axis=0)

def _log_p(w, x):
    scores = x @ w.reshape(x.shape[1], -1)
    return scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)

def loss(w, x, t) -> float:
    return -_log_p(w, x)[range(len(t)), t].sum()

def slopes(w, x, t):
    p = np.exp(_log_p(w, x))
    return (x.T @ (p - np.eye(p.shape[1])[t])).ravel()

def train(x, t, options):
    return minimize(loss, np.zeros(2 * x.shape[1]), (x, t), jac=slopes, options=options).x
"""
RUBRIC = """
from grader import stock
from grader.stock import datasets, fitted

part = hw.question("vote", "Neighbours")

@recipe(k=[3, 1, 5], n=range(6, 12))
def neighbours(rng, k, n, reference):
    X, y, queries = datasets.untied_neighbours(rng, n)
    model = fitted(reference.Vote(k), X, y)
    return k, X, y, stock.clear_of_boundaries([model.predict], queries, 1e-4)

stock.follows_labels(part, "Vote.fit", neighbours, points=1)
stock.breaks_ties_fairly(part, "Vote.predict", points=1)

@part.holds("Vote.predict", recipe(counts=[(6, 9)])(datasets.uneven_classes), points=1, cases=2)
def regions(student, X, y, reference):
    "Regions"
    model, right = (fitted(code.Vote(3), X / 1000, y) for code in (student, reference))
    show_regions(student, "Vote", model.predict, right.predict, points=X / 1000, labels=y)
    stock.expect_same_regions(model, [right.predict], X / 1000)

part = hw.question("sign", "Given weights")
weighted = recipe(n=[5, 8], d=[3])(datasets.weighted_features)
given = stock.GivenWeights(lambda code: code.Sign(), "theta", np.eye(3), np.arange(3) % 2)

@part.compares("Sign.predict", weighted, points=1, cases=4)
def given_weights(code, x, W, _):
    "Labels"
    return given.predict(code, W, x)

hw.declare("Sign.fit")
part = hw.question("estimates", "Estimates")
stock.is_row_by_row(part, "squares", arrays(X="n d"), points=1)
stock.adds_over_points(part, "energy", arrays(X="n d", scale="positive"), points=1)
stock.moves_with_points(part, "centre", arrays(X="n d"), points=1)
with_mean = arrays(X="n d", mean="d")
stock.scales_as_variance(part, "spread", with_mean, points=1, rows=["X", "mean"])

part = hw.question("gradient", "The gradient")
examples = recipe(n=[6, 7], M=[4], K=[3])(datasets.softmax_examples)
stock.keeps_one_layout(part, "slopes", examples, of="loss", points=1, cases=2)
stock.is_analytic(part, "slopes", lambda x, t: (np.zeros(4), x, t), points=1)

part = hw.question("train", "Training")

@recipe()
def slow():
    return *datasets.uneven_features(120, 2, np.geomspace(3, 0.05, 8)), {}

stock.converges(part, "train", slow, points=1, loss=lambda ref, w, x, t, _: ref.loss(w, x, t))

@part.holds("train", slow, points=1)
def own_gradient(student, *args):
    "Gradient"
    stock.require_own_gradient(student.train, args, "slopes")
"""
GRADIENT = "(x.T @ (p - np.eye(p.shape[1])[t])).ravel()"
DIFFERENCES = "[(loss(w + 1e-6 * e, x, t) - loss(w, x, t)) / 1e-6 for e in np.eye(w.size)]"
BY_CLASS = "(x.T @ (p - np.eye(p.shape[1])[t])).T.ravel()"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return write_course(tmp_path_factory.mktemp("classifiers"), SOLUTION, RUBRIC)


def test_the_solution_passes_and_its_regions_have_numbered_classes(course):
    result = grade_work(course, SOLUTION)
    assert ({item.status for item in result.items}, result.score) == ({"passed"}, 12)
    [item] = (item for item in result.items if item.id.endswith("regions"))
    assert item.figures[0].class_names == ["Class 0", "Class 1"]


@pytest.mark.parametrize(
    ("question", "old", "new", "check", "status"),
    [
        ("vote", "np.bincount(votes).argmax()", "np.median(votes)", "breaks_ties_fairly", "failed"),
        ("vote", "np.bincount(votes).argmax()", "2 - np.bincount(2 - votes).argmax()", "", ""),
        ("vote", ": self.k]", ":1]", "regions", "failed"),
        ("Vote.fit", "= X, y", "= X, np.sort(y)", "follows_labels", "failed"),
        ("sign", "x @ self.theta > 0", "[row.dot(self.theta.T) > 0 for row in x]", "", ""),
        ("sign", "self.theta > 0", "self.theta < 0", "given_weights", "failed"),
        ("sign", "self.theta", "self.beta", "given_weights", "pending"),
        ("estimates", "return X**2", "return X**2 - X.mean()", "is_row_by_row", "failed"),
        ("estimates", "return X**2", "return np.sort(X**2, axis=0)", "is_row_by_row", "failed"),
        ("estimates", "return X**2", "return (X * X).tolist()", "", ""),
        ("estimates", "np.sum(X**2)", "np.mean(X**2)", "adds_over_points", "failed"),
        ("estimates", "X.mean(axis=0)", "X.sum(axis=0)", "moves_with_points", "failed"),
        ("estimates", "((X - mean) ** 2)", "abs(X - mean)", "scales_as_variance", "failed"),
        ("gradient", GRADIENT, DIFFERENCES, "is_analytic", "failed"),
        ("gradient", GRADIENT, BY_CLASS, "keeps_one_layout", "failed"),
        ("train", "jac=slopes, ", "", "own_gradient", "failed"),
        ("train", "options=options", "options={'maxiter': 3}", "converges", "failed"),
        ("train", "options=options", "method='CG', options={'gtol': options['gtol']}", "", ""),
    ],
)
def test_a_change_costs_just_the_check_that_it_breaks(course, question, old, new, check, status):
    assert not_passed(course, SOLUTION, old, new, only=[question]) == (
        {check: status} if check else {}
    )


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('stock.breaks_ties_fairly(part, "squares", points=1)', "should be a method"),
        ('stock.moves_with_points(part, "centre", X, points=1, rows="Z")', "no parameter 'Z'"),
        ('stock.moves_with_points(part, "centre", X, points=1, rows=[])', "which arguments"),
        ('stock.moves_with_points(part, "Vote.fit", X, points=1)', "not a top-level function"),
    ],
)
def test_a_misused_check_is_the_authors_error(tmp_path, line, complaint):
    rubric = f'from grader import stock\npart, X = hw.question("1", "One"), arrays(X="n d")\n{line}'
    with pytest.raises(AssignmentError, match=complaint):
        write_course(tmp_path, SOLUTION, rubric).assignment("tiny")
