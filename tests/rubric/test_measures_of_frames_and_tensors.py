"""Scores, speed, random results and strategies, on the values of pandas and PyTorch."""

from contextlib import closing

import pytest

from grader.intake.submission import Submission
from grader.judge import Judge
from tests.support.courses import write_course
from tests.support.grading import sandbox

FRAMES = """
import pandas as pd
from sklearn.linear_model import LinearRegression

def guess(X, y, test):
    return 2 * test["size"]

def model(X, y):
    return LinearRegression().fit(X[["size"]], y)

def some(table):
    return table.sample(3)

def largest(table):
    return table.nlargest(1, "a")["a"].tolist()
"""
FRAMES_RUBRIC = """
import pandas as pd

def homes(count):
    size = np.arange(count) * 7.0 % count
    table = pd.DataFrame({"size": size, "town": "Ely", "day": pd.Timestamp(2020, 1, 1)})
    return table.set_axis(np.arange(count)[::-1])

@recipe()
def held_out():
    return homes(9), 2 * homes(9)["size"], homes(20), 2 * homes(20)["size"]

@recipe()
def numbers():
    X, y, test, labels = held_out.build()
    return X, y, test[["size"]], labels

@recipe()
def gappy():
    return homes(6).replace(2.0, np.nan)

tables = drawn_from(
    lambda st, pdst: pdst.data_frames([pdst.column("a", st.integers(0, 9), int)]), count=20
)
part = hw.question("1", "Q")
part.score("guess", held_out, "rmse", between=(5, 1), points=1)
part.score("model.predict", numbers, "r2", between=(0.5, 0.9), points=1)
part.distribution("some", gappy, any_order=True, draws=300, cases=1, points=1)
part.matches("largest", tables, cases=10, points=1)
"""
TENSORS = """
import torch
import torch.nn.functional as F

def fit(X, y):
    layer = torch.nn.Linear(1, 2)
    layer.weight.data, layer.bias.data = torch.tensor([[-1.0], [1.0]]), torch.zeros(2)
    return layer

def classify(X, y, test):
    return torch.sigmoid(9 * test.requires_grad_())

def dropout(x, p):
    return x * (torch.rand_like(x) >= p) / (1 - p)

def shares(x):
    return x.exp() / x.exp().sum()
"""
TENSORS_RUBRIC = """
import torch

@recipe()
def held_out():
    test = torch.linspace(-1, 1, 20)[:, None]
    return test[::19], torch.tensor([0, 1]), test, (test[:, 0] > 0).long()

def accuracy(labels, scores):
    return np.mean(scores.argmax(1) == labels)

hw.forbid_calls(["F.softmax"], targets=["shares"])
part = hw.question("1", "Q")
part.score("classify", held_out, "log_loss", between=(0.6, 0.2), points=1)
part.score("fit.forward", held_out, accuracy, between=(0.5, 1), points=1)
part.distribution("dropout", arrays(x="n d", p=0.3, tensors=True), cases=1, points=1)
part.speed("shares", arrays(x="n", n=500, tensors=True), within=100, points=1)
"""


def grader_of(folder, solution, rubric):
    def points(target, old, new):
        assert solution.count(old) == 1
        work = Submission("test", {"work.py": solution.replace(old, new).encode()})
        [item] = judge.grade(work, [target]).items
        assert item.score + item.lost == 1, item.message
        return item.score

    course = write_course(folder, solution, rubric)
    with closing(Judge(course.assignment("tiny"), sandbox())) as judge:
        yield points


@pytest.fixture(scope="module")
def frames(tmp_path_factory):
    yield from grader_of(tmp_path_factory.mktemp("frames"), FRAMES, FRAMES_RUBRIC)


@pytest.fixture(scope="module")
def tensors(tmp_path_factory):
    pytest.importorskip("torch")
    yield from grader_of(tmp_path_factory.mktemp("tensors"), TENSORS, TENSORS_RUBRIC)


@pytest.mark.parametrize(
    ("target", "old", "new", "points"),
    [
        ("guess", 'test["size"]', 'test["size"].sort_values()', 1),
        ("guess", 'test["size"]', 'test["size"].reset_index(drop=True)', 1),
        ("guess", 'test["size"]', 'test[["size"]].astype("Int64")', 1),
        ("guess", 'test["size"]', 'test["size"].sort_values().to_numpy()', 0),
        ("model", "Regression()", "Regression(fit_intercept=False)", 1),
        ("model", "]], y)", "]], -y)", 0),
        ("model", 'LinearRegression().fit(X[["size"]], y)', "y", 0),
        ("model", 'LinearRegression().fit(X[["size"]], y)', "X.assign(predict=y)", 0),
        ("model", "LinearRegression().fit(", "(lambda *_: type('M', (), {'predict': 1})())(", 0),
        ("guess", '2 * test["size"]', "LinearRegression()", 0),
        ("some", "table.sample(3)", "LinearRegression()", 0),
        ("some", "sample(3)", "sample(frac=1).iloc[:3, ::-1].reset_index(drop=True)", 1),
        ("some", "sample(3)", "sample(3, replace=True)", 0),
        ("some", "sample(3)", "dropna().sample(3)", 0),
        ("some", "sample(3)", "sample(3).rename(columns=str.title)", 0),
        ("largest", 'nlargest(1, "a")', 'sort_values("a").tail(1)', 1),
        ("largest", "nlargest", "nsmallest", 0),
    ],
)
def test_frames(frames, target, old, new, points):
    assert frames(target, old, new) == points


@pytest.mark.parametrize(
    ("target", "old", "new", "points"),
    [
        ("classify", "9 *", "20 *", 1),
        ("classify", "9 *", "-9 *", 0),
        ("fit", "[[-1.0], [1.0]]", "[[0.0], [3.0]]", 1),
        ("fit", "[[-1.0], [1.0]]", "[[3.0], [0.0]]", 0),
        (
            "dropout",
            "x * (torch.rand_like(x) >= p) / (1 - p)",
            "F.dropout(x.requires_grad_(), p)",
            1,
        ),
        ("dropout", ">= p", "< p", 0),
        ("shares", "x.exp() / x.exp().sum()", "(x - x.logsumexp(0)).exp()", 1),
        ("shares", "x.exp() / x.exp().sum()", "x.softmax(0)", 0),
    ],
)
def test_tensors(tensors, target, old, new, points):
    assert tensors(target, old, new) == points
