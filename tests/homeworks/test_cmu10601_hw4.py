import runpy

import numpy as np
import pytest
from scipy import optimize, special, stats

from tests.support.grading import CMU, LR_FILE, ROOT, grade_files, judge, lost, solution

FOLDER = ROOT / "reference" / CMU
LR = runpy.run_path(str(FOLDER / LR_FILE))
FILES = {name: solution(CMU, name) for name in (LR_FILE, "experiments.py", "answers.py")}


@pytest.fixture
def answers(monkeypatch, tmp_path):
    (tmp_path / "data").symlink_to(ROOT / "data" / CMU)
    monkeypatch.chdir(tmp_path)
    return runpy.run_path(str(FOLDER / "answers.py"))


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 3))
    return X, (X[:, :1] + rng.normal(size=(200, 1)) > -0.5) * 1.0, rng.normal(size=(4, 1))


def log_likelihood(w, X, y):
    return stats.bernoulli.logpmf(y.ravel(), special.expit(w[0] + X @ w[1:])).sum()


def test_the_objective_and_gradient_agree_with_scipy(problem, answers):
    X, y, w = problem
    slopes = optimize.approx_fprime(w.ravel(), log_likelihood, 1e-7, X, y)
    assert LR["LR_CalcObj"](X, y, w) == pytest.approx(log_likelihood(w.ravel(), X, y))
    assert LR["LR_CalcGrad"](X, y, w).ravel() == pytest.approx(slopes, rel=1e-4)
    flat = X, y.ravel(), w.ravel()
    assert answers["logistic_log_likelihood"](*flat) == pytest.approx(LR["LR_CalcObj"](X, y, w))
    partials = [answers["partial_w0"](*flat), *(answers["partial_wj"](*flat, j) for j in (1, 2, 3))]
    assert partials == pytest.approx(slopes, rel=1e-4)


def test_the_ascent_ends_near_scipys_maximum(problem):
    X, y, _ = problem
    best = optimize.minimize(lambda w: -log_likelihood(w, X, y), np.zeros(4))
    w, values = LR["LR_GradientAscent"](X, y)
    assert values[0] == pytest.approx(-200 * np.log(2))
    assert values[-1] == pytest.approx(-best.fun, abs=0.01)
    labels, errors = LR["LR_PredictLabels"](X, y, w)
    assert np.array_equal(labels, special.expit(w[0] + X @ w[1:]).round())
    assert errors == np.abs(labels - y).sum()


def test_the_density_agrees_with_scipy(answers):
    density = answers["density"](np.array([1.0, 2.0, 3.0, 4.0]), 0.5, -1.0, 1.5, 2.0)
    assert density == pytest.approx(stats.norm.pdf(1.5, 1 + 1 - 3 + 1, 2.0))


def test_the_solution_leaves_only_the_prose_pending():
    result = grade_files(FILES)
    assert (result.score, result.max_score, result.pending) == (106, 100, 4)
    assert sum(len(item.figures) for item in result.items) == 3


@pytest.mark.parametrize("write_ups", [(), ["answers.pdf"]])
def test_without_the_answers_and_experiments_they_are_pending(write_ups):
    result = grade_files({LR_FILE: solution()}, write_ups=write_ups)
    assert (result.score, result.pending) == (30, 80)


def test_a_gradient_that_never_converges_costs_no_plot(monkeypatch):
    for check in judge(CMU).assignment.checks:
        if check.target == "LR_GradientAscent":
            monkeypatch.setattr(check, "seconds", 0.2)
    wrong = solution().replace("(yTrain - probabilities)", "(probabilities - yTrain)")
    result = grade_files({**FILES, LR_FILE: wrong}, only=["2c", "2d", "2g"])
    assert lost(result) == {"LR_CalcGrad"}


def test_a_reported_number_must_be_ones_own():
    result = grade_files({**FILES, "answers.py": "TEST_ERRORS = 13"}, only=["2e"])
    assert [item.status for item in result.items] == ["failed"]
    result = grade_files({"answers.py": FILES["answers.py"]}, only=["2e"])
    assert result.score == 0


def changed(name, old, new):
    assert FILES[name].count(old) == 1, old
    return {**FILES, name: FILES[name].replace(old, new)}


@pytest.mark.parametrize(
    ("name", "old", "new", "question", "points"),
    [
        ("answers.py", "-2 * features", "-features", "1d", 4),
        ("answers.py", "x2, x1**2])", "x2, x1])", "1d", 0),
        ("answers.py", '= "hyperplane"', '= "A hyperplane"', "2h", 5),
        ("answers.py", '= "hyperplane"', '= "It is linear."', "2h", 5),
        ("answers.py", '= "hyperplane"', '= "sigmoid"', "2h", 3),
        ("experiments.py", "wHat[1:, 0]", "wHat[1:].reshape(10)", "2i", 2.5),
        (LR_FILE, "logits = _design(XTrain)", "logits = np.c_[np.ones(500), XTrain]", "2c", 27.5),
        (LR_FILE, "(_design(XTest) @", "(np.c_[np.ones(200), XTest] @", "2c", 27.5),
        ("experiments.py", '"Training set"', '"Test error"', "2g", 4),
        ("experiments.py", "np.argsort(np.abs(weights))", "np.argsort(weights)", "2i", 2.5),
        ("experiments.py", "np.argsort(np.abs(weights))[-2:]", "1, 3", "2i", 2.5),
    ],
)
def test_a_slip_costs_its_own_part_only(name, old, new, question, points):
    assert grade_files(changed(name, old, new), only=[question]).score == points


def test_a_shape_in_other_words_waits_for_a_person():
    result = grade_files({"answers.py": "BOUNDARY_SHAPE = 'not curved'"}, only=["BOUNDARY_SHAPE"])
    assert (result.score, result.pending) == (0, 2)


def test_a_plot_that_the_ascent_draws_is_marked():
    plot = "import pylab as p; p.plot(objVals); p.xlabel('step'); p.ylabel('f'); p.title('Ascent')"
    source = solution().replace("return wHat, np", f"{plot}; return wHat, np")
    assert grade_files({LR_FILE: source}, only=["plot_objective"]).score == 3


def test_constant_code_has_no_results_to_report():
    constants = (
        "def LR_PredictLabels(X, y, w): return 0 * y, 0\n"
        "def LR_GradientAscent(X, y): return [0.0] * 11, [0.0]"
    )
    files = {LR_FILE: constants, "answers.py": "TEST_ERRORS, ITERATIONS = 0, 1"}
    assert grade_files(files, only=["TEST_ERRORS", "ITERATIONS"]).score == 0
