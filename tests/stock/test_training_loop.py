"""The stock checks on training by gradient descent, on a course with names of its own."""

import pytest

from grader.errors import AssignmentError
from tests.stock.verdicts import not_passed
from tests.support.courses import write_course

LOAD = """
def load(name):  # GIVEN
    rng = np.random.default_rng(["train", "few", "valid", "test"].index(name))
    X = rng.normal(size=(8 if name == "few" else 40, 5))
    return X, 1.0 * (X[:, :1] + rng.normal(size=(len(X), 1)) > 0)
"""
SOLUTION = f"""
import matplotlib.pyplot as plt
import numpy as np
{LOAD}
def score(w, X, y):
    return np.mean(np.logaddexp(0, X @ w) - y * (X @ w)), np.mean((X @ w > 0) == y)

def cost(w, X, y, settings):
    slope = X.T @ (1 / (1 + np.exp(-X @ w)) - y) / len(X) + settings["decay"] * w
    return score(w, X, y)[0] + settings["decay"] * np.sum(w**2) / 2, slope

def train(settings=None, few=False):
    settings = settings or dict(lr=0.5, epochs=40, decay=0)
    X, y = load("few" if few else "train")
    w, seen, held_out = np.zeros((5, 1)), [], []
    for _ in range(settings["epochs"]):
        w = w - settings["lr"] * cost(w, X, y, settings)[1]
        seen.append(score(w, X, y)[0])
        held_out.append(score(w, *load("valid"))[0])
    return w, seen, held_out

def plot_losses():
    _, seen, held_out = train()
    plt.plot(seen, label="training")
    plt.plot(held_out, label="validation")
    plt.gca().set(xlabel="epoch", ylabel="loss")
    plt.legend()

def plot_sweep():
    for few in (False, True):
        ends = [train(dict(lr=0.2, epochs=60, decay=d), few)[2][-1] for d in (0, 0.1, 3)]
        plt.figure()
        plt.plot([0, 0.1, 3], ends)
        plt.gca().set(xlabel="decay", ylabel="validation loss")

def _results(decay, name):
    return score(train(dict(lr=0.2, epochs=60, decay=decay))[0], *load(name))

_BEST = min((0, 0.1, 3), key=lambda decay: _results(decay, "valid")[0])
SETTINGS = dict(lr=0.5, epochs=40)
RESULTS = dict(valid=score(train()[0], *load("valid")))
BEST = (_BEST, *_results(_BEST, "test"))
CHOICE = dict(lr=0.2, epochs=60, decay=_BEST)
"""
LOOP = f"""
from grader import stock
{LOAD}
hw.declare("cost", (scalar, column))
hw.declare("train", "result")
OPTIONS = dict(
    objective="cost",
    data=load,
    scores=lambda student, *args: student.score(*args),
    rate="lr",
    steps="epochs",
    penalty="decay",
)
"""
RUBRIC = f"""{LOOP}
loop = stock.TrainingLoop(
    "train",
    optional="settings",
    switches=dict(few="few"),
    returns=["weights", "training_loss", "validation_loss"],
    **OPTIONS,
)
part = hw.question("steps", "Training")
loop.steps_downhill(part, points=1)
loop.uses_training_set(part, points=1)
loop.lowers_loss(part, points=1)
loop.follows_arguments(part, dict(lr=0.1, epochs=10, decay=0.2), points=1)

part = hw.question("switches", "Switches")
loop.follows_switches(part, dict(lr=0.1, epochs=10, decay=0), points=1)

part = hw.question("typed", "Results")
loop.are_own_settings(part, "SETTINGS", points=1)
loop.are_own_results(part, "RESULTS", sets=dict(valid="valid"), points=1)
typed = dict.fromkeys(["lr", "epochs", "decay"])
loop.has_best_setting(part, "CHOICE", typed, "decay", [0, 0.1, 3], points=1)

part = hw.question("curves", "Curves")
curves = stock.LossCurves(loop, "plot_losses")
curves.is_drawn(part, points=1)
curves.is_labelled(part, points=1)

part = hw.question("sweep", "Decay")
sweep = stock.Sweep(loop, "plot_sweep", "decay", [0, 0.1, 3])
sweep.is_drawn(part, "few", points=1)
sweep.is_labelled(part, points=1)
sweep.is_best(part, "BEST", points=1)
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return write_course(tmp_path_factory.mktemp("loop"), SOLUTION, RUBRIC)


def test_the_solution_passes(course):
    assert not_passed(course, SOLUTION) == {}


@pytest.mark.parametrize(
    ("question", "old", "new", "failed"),
    [
        ("steps", "np.zeros((5, 1))", "0.01 * np.random.randn(5, 1)", []),
        ("steps", "w = w - settings", "w = w + settings", ["steps_downhill", "lowers_loss"]),
        ("steps", 'else "train"', 'else "valid"', ["uses_training_set"]),
        ("steps", 'settings["lr"] *', "0.5 *", ["follows_arguments"]),
        ("steps", 'range(settings["epochs"])', "range(40)", ["follows_arguments"]),
        ("steps", "return w, seen, held_out", "return w, held_out, seen", ["follows_arguments"]),
        ("switches", '"few" if few else "train"', '"train"', ["follows_switches"]),
        ("typed", "SETTINGS = dict(lr=0.5", "SETTINGS = dict(lr=0.1", ["are_own_settings"]),
        ("typed", 'train()[0], *load("valid")', 'train()[0], *load("train")', ["are_own_results"]),
        ("typed", "decay=_BEST", "decay=1", ["has_best_setting"]),
        ("curves", "plot(seen,", "plot(range(1, 41), seen,", []),
        ("curves", "plot(held_out,", "plot(seen,", ["shows_both_curves"]),
        ("curves", "    plt.legend()\n", "", ["is_labelled"]),
        ("sweep", "plot([0, 0.1, 3], ends)", "plot(ends, 'o')", []),
        ("sweep", "few)[2][-1]", "few)[1][-1]", ["shows_sweep"]),
        ("sweep", 'xlabel="decay", ', "", ["is_labelled"]),
        ("sweep", '_results(_BEST, "test")', '_results(_BEST, "train")', ["is_best"]),
    ],
)
def test_a_change_costs_just_the_checks_that_it_breaks(course, question, old, new, failed):
    statuses = not_passed(course, SOLUTION, old, new, only=[question])
    assert statuses == dict.fromkeys(failed, "failed")


@pytest.mark.parametrize(("order", "statuses"), [("", {}), ("[::-1]", {"logs_progress": "failed"})])
def test_a_log_has_its_columns_in_order(tmp_path, order, statuses):
    solution = SOLUTION.replace("return w, seen, held_out", "return np.transpose([seen, held_out])")
    solution = solution[: solution.index("def plot_losses")]
    rubric = f"""{LOOP}
loop = stock.TrainingLoop("train", logs=["training_loss", "validation_loss"], **OPTIONS)
run = arrays(settings=dict(lr=0.1, epochs=10, decay=0))
loop.logs_progress(hw.question("1", "The log"), run, points=1)
"""
    course = write_course(tmp_path, solution, rubric)
    assert not_passed(course, solution, "held_out])", f"held_out]{order})") == statuses


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('stock.TrainingLoop("train", returns=["speed"], **OPTIONS)', "cannot give 'speed'"),
        ("loop.follows_arguments(part, dict(lr=1), points=1)", "a dict with lr and epochs"),
        ('stock.Sweep(loop, "plot_sweep", "decay", [1, 1])', "two or more different values"),
        ('sweep.is_drawn(part, "valid", points=1)', "not a training set"),
    ],
)
def test_a_misused_check_is_the_authors_error(tmp_path, line, complaint):
    with pytest.raises(AssignmentError, match=complaint):
        write_course(tmp_path, SOLUTION, RUBRIC + line).assignment("tiny")
