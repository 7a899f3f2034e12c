"""The stock softmax checks, on a course whose names, layout and signatures are its own."""

import pytest

from grader.errors import AssignmentError
from tests.stock.verdicts import not_passed
from tests.support.courses import grade_work, write_course

SOLUTION = """
import matplotlib.pyplot as plt
import numpy as np

class Softmax:
    def __init__(self, *, decay, lr):
        self.decay, self.lr = decay, lr

    def fit(self, X, y):
        self.coef, self.bias, self.history = np.zeros((3, 2)), np.zeros(3), []
        for _ in range(1500):
            scores = X @ self.coef.T + self.bias
            log_p = scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)
            self.history.append(-log_p[range(len(y)), y].mean())
            errors = (np.exp(log_p) - np.eye(3)[y]) / len(y)
            self.coef -= self.lr * (errors.T @ X + self.decay * self.coef)
            self.bias -= self.lr * errors.sum(axis=0)

    def predict(self, X):
        return np.argmax(X @ self.coef.T + self.bias, axis=1)

    def plot(self):
        plt.plot(self.history)
        plt.xlabel("epoch")
        plt.ylabel("cross-entropy")
"""
FIT = """
from grader import stock
from grader.stock import fitted

@shared
def fit(code, lr, decay, X, y):
    return fitted(code.Softmax(decay=decay, lr=lr), X, y)

part = hw.question("1", "Softmax")
"""
RUBRIC = f"""{FIT}
@shared
def plot(code, *args):
    return fit(code, *args).plot.run().axes

softmax = stock.SoftmaxRegression(fit, plot, rate="lr", penalty="decay")
softmax.separates_classes(part, "Softmax.predict", points=1)
softmax.maximises_likelihood(part, "Softmax.fit", points=1)
softmax.responds_to_penalty(part, "Softmax.fit", points=1)
softmax.responds_to_rate(part, "Softmax.fit", points=1)
softmax.shows_loss(part, "Softmax.plot", points=1)
softmax.is_labelled(part, "Softmax.plot", points=1, name="labels")
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return write_course(tmp_path_factory.mktemp("softmax"), SOLUTION, RUBRIC)


@pytest.mark.parametrize(
    ("old", "new", "statuses"),
    [
        ("range(1500)", "range(4000)", {}),
        ("y].mean()", "y].sum()", {}),
        (" + self.decay * self.coef", "", {"responds_to_decay": "failed"}),
        ("+ self.decay * self.coef", "- self.decay * self.coef", {"responds_to_decay": "failed"}),
        ("= decay, lr", "= decay, 0.1", {"responds_to_lr": "failed"}),
        ("np.exp(log_p) -", "1 / (1 + np.exp(-scores)) -", {"maximises_likelihood": "failed"}),
        ("plot(self.history)", "plot([3, 2, 1])", {"shows_loss": "failed"}),
        ("plot(self.history)", "plot(np.negative(self.history))", {"shows_loss": "failed"}),
        ('plt.xlabel("epoch")', "pass", {"labels": "failed"}),
        ('"epoch"', '"t"', {"labels": "pending"}),
    ],
)
def test_each_mistake_fails_its_own_check(course, old, new, statuses):
    assert not_passed(course, SOLUTION, old, new) == statuses


def test_a_model_without_biases_is_told_so(course):
    work = SOLUTION.replace("self.bias -= self.lr * errors.sum(axis=0)", "")
    items = grade_work(course, work).items
    assert "direction from the origin" in items[0].message
    assert [item.target for item in items if item.status == "failed"] == ["Softmax.fit"]


def test_a_check_of_the_loss_curve_needs_the_plot(tmp_path):
    rubric = f'{FIT}\nstock.SoftmaxRegression(fit).shows_loss(part, "Softmax.plot", points=1)'
    with pytest.raises(AssignmentError, match="give `SoftmaxRegression` its `plot`"):
        write_course(tmp_path, SOLUTION, rubric).assignment("tiny")
