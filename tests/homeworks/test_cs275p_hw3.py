"""CS275P homework 3: the reference against independent results, and what the audit leaves out."""

import json
import re
from functools import cache

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import softmax
from scipy.stats import multivariate_normal, norm

from tests.support.courses import rubric_names
from tests.support.grading import ROOT, grade_files, items, judge, lost, solution

ID = "cs275p-hw3"
LOSS, GRADIENT = "loss_func_logistic", "gradient_loss_func_logistic"
GAMMA = "gamma_logistic_regression_model"
LINEAR, LOGISTIC = "toy_linear_regression_model", "toy_logistic_regression_model"
BY_CLASS = "alternatives/by_class/classifiers.py"
MEANS = [np.array([2.0, 0.0]), np.array([2.0, 2.0])]
TYPED = """
TRAIN_ACCURACIES, TRAIN_LOSSES = [0.792, 0.845, 0.863], [6954, 5860, 5061]
TEST_ACCURACIES, TEST_LOSSES = [0.788, 0.843, 0.857], [1745, 1476, 1328]
"""


@cache
def names_in(file):
    """Without the lines that fit the gamma data."""
    names = {}
    exec(re.sub(".*(import gamma_scores|= gamma_scores).*", "", solution(ID, file)), names)
    return names


def changed(name, *changes):
    source = solution(ID, name)
    for old, new in changes:
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    return source


def grade_classifiers(name, *changes, only=(LOSS, GRADIENT, GAMMA, LOGISTIC)):
    return grade_files({"classifiers.py": changed(name, *changes)}, ID, only)


def test_the_questions_have_the_handouts_points():
    checks = judge(ID).assignment.checks
    totals = [sum(c.points for c in checks if c.question[0] == number) for number in "123"]
    assert totals == [40, 30, 30]


def test_the_objective_and_its_derivatives_agree_with_scipy():
    code, rng = names_in("classifiers.py"), np.random.default_rng(0)
    W, x, t = rng.normal(size=(4, 3)), rng.normal(size=(9, 4)), rng.integers(3, size=9)
    w, args = W.ravel(), (x, t, 3, 0.7)
    log_prior = norm.logpdf(w, scale=0.7**-0.5) - norm.logpdf(0, scale=0.7**-0.5)
    log_likelihood = np.log(softmax(x @ W, axis=1)[range(9), t])
    assert code[LOSS](w, *args) == pytest.approx(-log_prior.sum() - log_likelihood.sum())
    slopes = approx_fprime(w, code[LOSS], 1e-7, *args)
    assert code[GRADIENT](w, *args) == pytest.approx(slopes, abs=1e-4)
    partial = names_in("answers.py")["partial_wkm"](W, x, np.eye(3)[t], 0.7, 2, 1)
    assert partial == pytest.approx(slopes.reshape(4, 3)[1, 2], abs=1e-4)


def test_the_feature_sets_have_the_handouts_sizes():
    generate = names_in("classifiers.py")["generate_features"]
    assert [generate(np.ones((2, 10)), kind).shape[1] for kind in range(3)] == [11, 21, 66]


@pytest.mark.parametrize("mu1", MEANS)
def test_the_rules_are_the_log_odds_of_their_models(mu1):
    answers, sigma = names_in("answers.py"), np.array([[2.0, -0.6], [-0.6, 0.7]])
    x = np.random.default_rng(0).normal(size=(5, 2))
    for name, assumed in (("bayes_rule", sigma), ("naive_bayes_rule", sigma * np.eye(2))):
        one, zero = (multivariate_normal(mean, assumed).logpdf(x) for mean in (mu1, 0 * mu1))
        bias, *slopes = answers[name](mu1, sigma)
        assert bias + x @ slopes == pytest.approx(one - zero)


def test_naive_bayes_is_optimal_for_the_diagonal_mean_only():
    answers = names_in("answers.py")
    sigma = answers["SIGMA"]
    assert np.array_equal(sigma, rubric_names(judge(ID).assignment)["SIGMA"])

    def error(name, mu1):
        bias, *slopes = answers[name](mu1, sigma)
        spread = np.sqrt(slopes @ sigma @ slopes)
        return (norm.cdf(bias / spread) + norm.sf((bias + slopes @ mu1) / spread)) / 2

    same = [np.isclose(error("bayes_rule", m), error("naive_bayes_rule", m)) for m in MEANS]
    assert same == [answers["AS_ACCURATE_IN_C"], answers["AS_ACCURATE_IN_D"]] == [False, True]


def test_naive_bayes_has_the_guides_accuracy_on_the_gamma_data(tmp_path, monkeypatch):
    (tmp_path / "data").symlink_to(ROOT / "data" / ID)
    monkeypatch.chdir(tmp_path)
    x, x_test, t, t_test = names_in("utils.py")["load_gamma"]()
    log_joints = [
        np.log(np.mean(t == k)) + norm.logpdf(x_test, x[t == k].mean(0), x[t == k].std(0)).sum(1)
        for k in (0, 1)
    ]
    accuracy = np.mean(np.argmax(log_joints, axis=0) == t_test)
    assert accuracy == pytest.approx(0.72, abs=0.005)


@pytest.mark.parametrize(
    ("change", "culprit"),
    [
        (("0.5 * alpha * w.dot(w)", "alpha * w.dot(w)"), LOSS),
        (("alpha * w - ((", "alpha * w + (("), GRADIENT),
    ],
)
def test_a_mistake_costs_once_with_the_other_layout_and_another_optimiser(change, culprit):
    assert lost(grade_classifiers(BY_CLASS, change)) == {culprit}


def test_a_gradient_in_the_other_layout_needs_no_objective():
    change = (f"def {LOSS}(", "def unrelated(")
    assert lost(grade_classifiers(BY_CLASS, change, only=[GRADIENT])) == set()


def test_reading_the_fitted_weights_in_the_wrong_layout_loses_marks():
    result = grade_classifiers(BY_CLASS, (".x.reshape(K, -1).T", ".x.reshape(-1, K)"))
    assert lost(result) == {LOGISTIC}


def grade_with(extra, only):
    """The solution, with some of its functions defined again."""
    return grade_files({"classifiers.py": solution(ID, "classifiers.py") + extra}, ID, only)


def not_passed(result):
    others = (i for i in result.items if i.status != "passed" or i.caused_by)
    return {item.id.split(".")[-1]: item.status for item in others}


NUMERICAL = """
from scipy.optimize import approx_fprime

def {name}(w, x, t, K, alpha):
    def f(v):
        odds = np.exp(x @ v.reshape(-1, K))
        return alpha / 2 * v @ v - np.log(odds[range(len(t)), t] / odds.sum(axis=1)).sum()
    steps = np.eye(w.size)
    return {slopes}
"""


@pytest.mark.parametrize(
    "slopes",
    [
        "approx_fprime(w, f, 1e-7)",
        f"approx_fprime(w, {LOSS}, 1e-7, x, t, K, alpha)",
        "[(f(w + 1e-7 * e) - f(w)) / 1e-7 for e in steps]",
        "[(f(w + 1e-4 * e) - f(w - 1e-4 * e)) / 2e-4 for e in steps]",
        "[f(w + 1e-8j * e).imag / 1e-8 for e in steps]",
        "[f(w + 1e-30j * e).imag / 1e-30 for e in steps]",
    ],
)
def test_a_numerical_gradient_loses_marks(slopes):
    result = grade_with(NUMERICAL.format(name=GRADIENT, slopes=slopes), [GRADIENT])
    assert not_passed(result) == {"is_analytic": "failed"}


def test_a_numerical_derivative_is_no_equation():
    source = NUMERICAL.format(name="slopes", slopes="approx_fprime(w, f, 1e-7).reshape(-1, K)") + (
        "import numpy as np\n"
        "def partial_wkm(W, phi, T, alpha, k, m):\n"
        "    return slopes(W.ravel(), phi, T.argmax(axis=1), T.shape[1], alpha)[m, k]\n"
    )
    [item] = grade_files({"answers.py": source}, ID, ["1a"]).items
    assert (item.status, "numerical" in item.message) == ("failed", True)


FLOAT32 = f"""
def {LOSS}(w, x, t, K, alpha):
    w, x = np.float32(w), np.float32(x)
    return float(alpha / 2 * w @ w - _log_softmax(x @ w.reshape(-1, K))[range(len(t)), t].sum())

def {GRADIENT}(w, x, t, K, alpha):
    w, x, T = np.float32(w), np.float32(x), np.eye(K, dtype=np.float32)[t]
    return (x.T @ (np.exp(_log_softmax(x @ w.reshape(-1, K))) - T)).ravel() + alpha * w
"""


def test_float32_is_right_and_analytic():
    assert not_passed(grade_with(FLOAT32, [LOSS, GRADIENT, GAMMA, LOGISTIC])) == {}


ONE_HELPER = """
def _fit(phi, t, K, alpha, options):
    def loss(w):
        return alpha / 2 * w @ w - _log_softmax(phi @ w.reshape(-1, K))[range(len(t)), t].sum()
    def both(w):
        errors = np.exp(_log_softmax(phi @ w.reshape(-1, K))) - np.eye(K)[t]
        return loss(w), (phi.T @ errors).ravel() + alpha * w
    return minimize(x0=np.zeros(phi.shape[1] * K), {}).x
"""


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("fun=both, jac=True, options=options", None),
        ("fun=both, jac=True, method='L-BFGS-B', tol=1e-6, options=options", None),
        ("fun=both, jac=True", "pending"),
        ("fun=loss, options=options", "failed"),
        ("fun=loss, jac='3-point', method='BFGS', options=options", "failed"),
    ],
)
def test_the_optimiser_may_get_its_gradient_from_any_function(arguments, status):
    found = not_passed(grade_with(ONE_HELPER.format(arguments), [GAMMA]))
    assert found == ({"uses_own_gradient": status} if status else {})


@pytest.mark.parametrize(
    ("method", "options", "status"),
    [
        ("CG", "options", None),
        ("Newton-CG", "options", None),
        ("TNC", "options", None),
        ("L-BFGS-B", "{'ftol': 1e-6, 'maxiter': 200}", None),
        ("BFGS", "{'maxiter': 50}", None),
        ("BFGS", "{'maxiter': 30}", "pending"),
        ("BFGS", "{'maxiter': 12}", "failed"),
        ("L-BFGS-B", "{'maxiter': 25}", "failed"),
        ("CG", "{'maxiter': 8}", "failed"),
    ],
)
def test_any_optimiser_will_do_unless_it_is_cut_short(method, options, status):
    changes = ('"BFGS"', repr(method)), ("options=options", f"options={options}")
    found = not_passed(grade_classifiers("classifiers.py", *changes, only=[GAMMA]))
    assert found == ({"converges": status} if status else {})


def test_eight_newton_steps_do_not_pass():
    changes = ('"BFGS"', '"Newton-CG"'), ("options=options", "options={'maxiter': 8}")
    found = not_passed(grade_classifiers("classifiers.py", *changes, only=[GAMMA]))
    assert list(found) == ["converges"]  # rounding decides whether it fails or waits


def test_a_toy_fit_that_is_cut_short_loses_marks():
    change = ("K, alpha, options), K)", "K, alpha, {'maxiter': 8}), K)")
    assert lost(grade_classifiers("classifiers.py", change, only=[LOGISTIC])) == {LOGISTIC}


def test_the_courses_own_features_need_not_be_handed_in():
    source = changed("classifiers.py", ("def generate_features(", "def unused("))
    result = grade_files({"classifiers.py": source}, ID, ["generate_features"], ["hw3.pdf"])
    assert (result.score, result.pending) == (0, 4)


def test_a_plot_may_fit_its_own_weights():
    own = (
        "*_, w_hat = toy_linear_regression_model(",
        "w_hat = (lambda P, _, T, __: np.linalg.pinv(P) @ T)(",
    )
    files = {
        "classifiers.py": solution(ID, "classifiers.py"),
        "experiments.py": changed("experiments.py", own),
    }
    assert not_passed(grade_files(files, ID, ["plot_least_squares"])) == {}


def test_the_handouts_alpha_written_in_gets_part_marks():
    change = ("args=(x, t, K, alpha)", "args=(x, t, K, 1e-6)")
    result = grade_classifiers(BY_CLASS, change, only=[GAMMA, LOGISTIC])
    assert lost(result) == {GAMMA}
    first = items(result, GAMMA)[0]
    assert (first.status, first.mistake) == ("partial", "handout-only")
    assert items(result, LOGISTIC)[0].caused_by == [GAMMA]


def test_the_gamma_data_is_fitted_once_for_each_feature_set():
    counting = "    FITS.append(len(phi) > 1000)\n    assert sum(FITS) <= 3\n    return minimize("
    source = changed("classifiers.py", ("    return minimize(", counting)) + "\nFITS = []\n"
    files = {"classifiers.py": source, "answers.py": TYPED}
    result = grade_files(files, ID, ["1b", "1c"])
    assert all(item.status == "passed" and not item.caused_by for item in result.items)


def test_a_plot_of_other_weights_loses_marks():
    change = ('w_hat, phi_train, train_labels, "Le', 'w_hat[::-1], phi_train, train_labels, "Le')
    files = {
        "classifiers.py": solution(ID, "classifiers.py"),
        "experiments.py": changed("experiments.py", change),
    }
    assert grade_files(files, ID, ["plot_least_squares"]).score == 0


@pytest.mark.parametrize("plot", ["plot_least_squares", "plot_logistic_regression"])
@pytest.mark.parametrize(
    ("weights", "status"), [("w_hat", "passed"), (None, "pending"), ("w_hat[::-1]", "failed")]
)
def test_the_training_function_may_draw_the_boundaries(plot, weights, status):
    source = "from utils import plotter_classifier\n" + solution(ID, "classifiers.py")
    if weights:
        draw = f"plotter_classifier({weights}, phi_train, train_labels)"
        source = source.replace("return _error(", f"{draw}\n    return _error(")
    result = grade_files({"classifiers.py": source}, ID, [plot])
    assert {item.status for item in result.items} == {status}


def test_a_notebook_in_the_courses_own_form_is_graded_and_the_rest_waits():
    cells = [
        solution(ID, "classifiers.py"),
        "from scipy.io import loadmat\ndata = loadmat('/content/gamma.mat')",
        f"{GAMMA}(data['train'], data['test'], data['trainLabels'], data['testLabels'], {{}})",
    ]
    notebook = {"cells": [{"cell_type": "code", "source": cell} for cell in cells], "nbformat": 4}
    result = grade_files({"hw3.ipynb": json.dumps(notebook)}, ID, write_ups=["hw3.pdf"])
    assert {i.status for i in result.items if i.kind == "code"} == {"passed"}
    assert {i.status for i in result.items if i.kind != "code"} == {"pending"}


def test_code_too_slow_for_the_gamma_data_has_its_numbers_checked_anyway(monkeypatch):
    for check in judge(ID).assignment.checks:
        if check.target.endswith("LOSSES"):
            monkeypatch.setattr(check, "seconds", 3)
    slow = "    while len(phi) > 1000:\n        pass\n    return minimize("
    files = {
        "classifiers.py": changed("classifiers.py", ("    return minimize(", slow)),
        "answers.py": TYPED.replace("1476", "1376"),
    }
    assert lost(grade_files(files, ID, ["TRAIN_LOSSES", "TEST_LOSSES"])) == {"TEST_LOSSES"}


def test_functions_that_hand_back_an_argument_earn_nothing():
    source = f"""
def generate_features(x, feature_type): return x
def {LOSS}(w, x, t, K, alpha): return w.sum()
def {GRADIENT}(w, x, t, K, alpha): return w
def {LINEAR}(phi, *rest): return 0, 0, phi
"""
    assert grade_files({"classifiers.py": source}, ID).score == 0


def test_code_may_read_scipys_other_options():
    change = (
        '{"ftol": 1e-7, **options}',
        '{key: options[key] for key in ("ftol", "gtol", "disp")}',
    )
    assert lost(grade_classifiers(BY_CLASS, change, only=[GAMMA, LOGISTIC])) == set()


def test_answers_that_repeat_a_constant_earn_nothing():
    source = f"""
import numpy as np
def generate_features(x, feature_type): return x
def {GAMMA}(*args): return 1, 1, 1, 1
def {LINEAR}(phi, phi_test, T, T_test): return 0.5, 0.5, np.zeros((3, T.shape[1]))
"""
    files = {
        "classifiers.py": source,
        "answers.py": "TEST_LOSSES = [1, 1, 1]\nCLOUDS_ACCURACY = 0.5",
    }
    assert grade_files(files, ID, ["TEST_LOSSES", "CLOUDS_ACCURACY"]).score == 0


def test_a_rule_that_ignores_the_variances_is_right_on_the_axis_and_half_right_off_it():
    files = {"answers.py": changed("answers.py", ("mu1 / np.diag(sigma)", "mu1"))}
    result = grade_files(files, ID, ["naive_bayes_rule"])
    assert [item.score for item in result.items] == [2.5, 0.5, 1.25, 0.5]
