import re
import runpy

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.spatial import KDTree
from scipy.stats import bernoulli, entropy, norm

from tests.support.grading import ROOT, grade_files, items, judge, lost, solution

ID = "csc411-a1"
FILES = {  # with shorter runs
    name: solution(ID, name).replace('"num_iterations": 80', '"num_iterations": 15')
    for name in judge(ID).assignment.files
}
TEMPLATE = "logistic_regression_template.py"
CODE = ["run_knn", "logistic_predict", "evaluate", "logistic", "logistic_pen"]
CODE += ["run_logistic_regression"]

# Synthetic work in Python 2.7, in the form of the course's starter.
PYTHON_2 = {
    "run_knn.py": """
import numpy as np
from l2_distance import l2_distance

def run_knn(k, train_data, train_labels, valid_data):
    dist = l2_distance(valid_data.T, train_data.T)
    labels = np.zeros((len(valid_data), 1), dtype=np.int)
    for i in xrange(len(valid_data)):
        ones = sum(map(np.asscalar, train_labels[np.argsort(dist[i])[:k]]))
        labels[i] = ones >= k / 2 + 1
    return labels
""",
    "logistic.py": """
import numpy as np
from utils import sigmoid

def logistic_predict(weights, data):
    return sigmoid(np.dot(data, weights[:-1]) + weights[-1])

def evaluate(targets, y):
    ce = np.asscalar(-np.dot(targets.T, np.log(y)) - np.dot(1 - targets.T, np.log(1 - y)))
    return ce, np.sum((y >= 0.5).astype(np.int) == targets) / np.float(len(y))

def logistic(weights, data, targets, hyperparameters):
    y = logistic_predict(weights, data)
    if hyperparameters['weight_regularization'] is True:
        f, df = logistic_pen(weights, data, targets, hyperparameters)
    else:
        f = evaluate(targets, y)[0]
        df = np.dot(np.c_[data, np.ones(len(data))].T, y - targets)
    return f, df, y

def logistic_pen(weights, data, targets, hyperparameters):
    f, df, _ = logistic(weights, data, targets, {'weight_regularization': False})
    alpha = hyperparameters['weight_decay']
    for i in xrange(len(weights) - 1):
        f += 0.5 * alpha * weights[i, 0] ** 2
        df[i] += alpha * weights[i]
    return f, df
""",
    TEMPLATE: """
from check_grad import check_grad
from utils import *
from logistic import *

def run_logistic_regression(hyperparameters):
    inputs, targets = load_train()
    valid_inputs, valid_targets = load_valid()
    N, M = inputs.shape
    weights = 0.01 * np.random.randn(M + 1, 1)
    toy = np.random.randn(7, 9), np.round(np.random.rand(7, 1)), hyperparameters
    print "difference:", check_grad(logistic, np.random.randn(10, 1), 0.001, *toy)
    log = np.zeros((hyperparameters['num_iterations'], 5))
    for t in xrange(hyperparameters['num_iterations']):
        f, df, y = logistic(weights, inputs, targets, hyperparameters)
        ce, correct = evaluate(targets, y)
        if np.isnan(f) or np.isinf(f):
            raise ValueError, "diverged"
        weights = weights - hyperparameters['learning_rate'] * df / N
        valid_ce, valid_correct = evaluate(valid_targets, logistic_predict(weights, valid_inputs))
        print "iteration %d: %.3f" % (t + 1, f / N)
        log[t] = [f / N, ce, 100 * correct, valid_ce, 100 * valid_correct]
    return log
""",
}


def changed(files, name, old, new):
    assert files[name].count(old) == 1, old
    return {**files, name: files[name].replace(old, new)}


@pytest.fixture
def reference():
    """The solution's names, as far as the end of question 2."""
    names = {}
    for name in ("utils.py", "l2_distance.py", "check_grad.py"):
        names |= runpy.run_path(str(ROOT / "reference" / ID / name))
    pencil = FILES["answers.py"].partition("def _knn_rate")[0]
    for source in (FILES["run_knn.py"], FILES["logistic.py"], pencil):
        exec(re.sub("^from .*", "", source, flags=re.M), names)
    return names


def test_the_questions_have_the_handouts_points():
    checks = judge(ID).assignment.checks
    for question, points in {"1": 30, "2": 16, "3.1": 17, "3.2": 17, "3.3": 20}.items():
        assert sum(c.points for c in checks if c.question.startswith(question)) == points
    result = grade_files(FILES, ID)
    assert (result.score, result.pending, result.max_score) == (81, 19, 100)


def test_the_posterior_and_its_gradient_agree_with_scipy(reference):
    rng = np.random.default_rng(0)
    X, t, point = rng.normal(size=(9, 4)), rng.integers(2, size=9), rng.random(5)

    def loss(v):
        prior = norm(scale=0.3**-0.5)
        likelihood = bernoulli.logpmf(t, 1 / (1 + np.exp(-X @ v[:4] - v[4]))).sum()
        return -likelihood - np.sum(prior.logpdf(v[:4]) - prior.logpdf(0))

    coded = (point[:, None], X, t[:, None], {"weight_decay": 0.3})
    typed = (point[:4], point[4], X, t, 0.3)
    f, df = reference["logistic_pen"](*coded)
    gradient = [*reference["loss_gradient_w"](*typed), reference["loss_gradient_w0"](*typed)]
    assert f == pytest.approx(loss(point)) == reference["negative_log_posterior"](*typed)
    assert df.ravel() == pytest.approx(approx_fprime(point, loss), abs=1e-5)
    assert gradient == pytest.approx(df.ravel())


def test_check_grad_tells_a_right_gradient_from_a_wrong_one(reference):
    check_grad, point = reference["check_grad"], np.array([[1.0], [2.0]])
    assert check_grad(lambda x, c: (np.sum(x**2), c * x), point, 1e-3, 2) < 1e-9
    assert check_grad(lambda x, c: (np.sum(x**2), c * x), point, 1e-3, 1) == pytest.approx(1 / 3)


def test_knn_agrees_with_a_k_d_tree(reference):
    rng = np.random.default_rng(0)
    train, labels, queries = rng.random((40, 3)), rng.integers(2, size=(40, 1)), rng.random((25, 3))
    expected = np.median(labels[KDTree(train).query(queries, k=5)[1]], axis=1)
    assert np.array_equal(reference["run_knn"](5, train, labels, queries), expected)


def test_the_gains_follow_from_the_table(reference):
    satisfied = np.array([1, 1, 0, 1, 0])
    table = {"overcooked": [1, 0, 1, 0, 1], "waiting": [1, 0, 1, 1, 0], "rude": [0, 1, 1, 1, 1]}

    def gain(attribute, rows):
        labels, values = satisfied[rows], np.array(table[attribute])[rows]
        whole, *parts = (
            len(part) * entropy(np.bincount(part), base=2)
            for part in (labels, labels[values == 0], labels[values == 1])
        )
        return round((whole - sum(parts)) / len(rows), 3)

    assert reference["ROOT_GAINS"] == {key: gain(key, [0, 1, 2, 3, 4]) for key in table}
    assert reference["LATER_GAINS"] == [{key: gain(key, [0, 2, 4]) for key in ("waiting", "rude")}]


@pytest.mark.parametrize("loader", ["load_train()", "load_train_small()"])
def test_python_2_in_the_starters_form_earns_the_code_marks_and_the_rest_waits(loader):
    files = changed(PYTHON_2, TEMPLATE, "load_train()", loader)
    result = grade_files(files, ID, write_ups=["a1.pdf"])
    assert (result.score, result.pending) == (24, 76)


@pytest.mark.parametrize(
    ("name", "old", "new", "target"),
    [
        ("logistic.py", "np.float(len(y))", "len(y)", "evaluate"),
        ("logistic.py", "0.5 * alpha", "1 / 2 * alpha", "logistic_pen"),
        (TEMPLATE, "weights - hyper", "weights + hyper", "run_logistic_regression"),
    ],
)
def test_a_mistake_in_the_starters_form_costs_once(name, old, new, target):
    assert lost(grade_files(changed(PYTHON_2, name, old, new), ID, only=CODE)) == {target}


@pytest.mark.parametrize(
    ("old", "new", "pending"),
    [
        ("load_valid()", "load_test()", 0),
        ("df / N", "df", 0),
        ("f, df, y = logistic(", "y = logistic_predict(weights, inputs); f, df = logistic_pen(", 0),
        ("regression(hyperparameters)", "regression(hyperparameters, plot=False)", 0),
        ("return log", "return log, weights", 0.5),
        ("correct, valid_ce,", "correct, ce,", 0.5),
        ("['learning_rate']", ".get('rate', 0.1)", 1.5),
        ("0.01 * np", "hyperparameters['scale'] * np", 3),
    ],
)
def test_an_edit_to_the_starters_training_function_passes_or_waits(old, new, pending):
    files = changed(PYTHON_2, TEMPLATE, old, new)
    result = grade_files(files, ID, only=["run_logistic_regression"])
    assert (result.score, result.pending) == (3 - pending, pending)


def test_a_distance_helper_that_gives_nan_for_a_point_and_itself_costs_nothing():
    helper = solution(ID, "l2_distance.py").replace("np.maximum(squares, 0)", "squares - 1e-12")
    files = {"run_knn.py": FILES["run_knn.py"], "l2_distance.py": helper}
    assert grade_files(files, ID, only=["run_knn"]).score == 7


@pytest.mark.parametrize(
    ("name", "old", "new", "target", "half"),
    [
        ("run_knn.py", "valid_data.T", "valid_data.reshape(50, 784).T", "run_knn", 3.5),
        ("run_knn.py", "train_labels[n", "train_labels.reshape(200, 1)[n", "run_knn", 3.5),
        ("logistic.py", "data @ weights[:-1]", "data @ weights[:784]", "logistic_predict", 1),
        ("logistic.py", "errors.sum()", "np.ones(200) @ errors", "logistic", 2),
    ],
)
def test_the_handouts_sizes_written_in_get_half_marks(name, old, new, target, half):
    result = grade_files(changed(FILES, name, old, new), ID, only=[target])
    assert (result.score, {item.mistake for item in result.items}) == (half, {"handout-only"})


def test_a_gradient_that_is_wrong_at_the_handouts_sizes_too_gets_no_half_marks():
    files = changed(FILES, "logistic.py", "errors.sum()", "np.ones(200) @ errors**2")
    assert [item.score for item in grade_files(files, ID, ["logistic"]).items] == [
        0.625,
        0,
        0.125,
        0,
    ]


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ("PERSON_6 = 1", "passed"),
        ("PERSON_6 = 'Not satisfied.'\nDECISION_TREE = 'yes'", "failed"),
        ("PERSON_6 = 'happy'", "pending"),
        ("LATER_GAINS = [{'rude': 0, 'waiting': 0}, {'waiting': 0.25, 'rude': 0.92}]", "passed"),
        ("ROOT_GAINS = {'pasta': 0.42, 'time': 0.02, 'waiter': 0.17}", "pending"),
    ],
)
def test_wording_that_is_not_known_waits_for_a_person(answer, status):
    [item] = grade_files({"answers.py": answer}, ID, only=[answer.split()[0]]).items
    assert item.status == status


@pytest.mark.parametrize(("columns", "points"), [("1::2", 2), ("2::2", 0)])
def test_a_plot_that_the_training_function_draws_is_marked(columns, points):
    plot = f"import pylab as p; p.plot(log[:, {columns}]); p.legend(['training', 'validation'])"
    plot += "; p.xlabel('iteration'); p.ylabel('cross-entropy'); p.show(); return log"
    files = changed(PYTHON_2, TEMPLATE, "return log", plot)
    result = grade_files(files, ID, only=["draw_cross_entropy_curves"])
    assert (result.score, result.pending) == (points, 2 - points)


def test_a_bias_that_is_penalised_consistently_gets_part_marks():
    files = changed(PYTHON_2, "logistic.py", "len(weights) - 1", "len(weights)")
    result = grade_files(files, ID, only=["logistic_pen"])
    assert result.score == pytest.approx(3.8)
    assert items(result, "logistic_pen")[0].mistake == "bias-penalised"


def test_predictions_may_follow_a_wrong_tree_but_not_a_leaf():
    people = 'PERSON_6 = "satisfied"\nPERSON_7 = "satisfied"\nPERSON_8 = "satisfied"\n'
    for tree, points in {
        '("waiting", {"long": "satisfied", "short": "satisfied"})': 2,
        '("rude", {False: "unsatisfied", True: "satisfied"})': 3,
        '("rude", {"no": "satisfied", "yes": "unsatisfied"})': 2,
        '"satisfied"': 2,
    }.items():
        files = {"answers.py": f"DECISION_TREE = {tree}\n{people}"}
        assert grade_files(files, ID, only=["2.2"]).score == points


@pytest.mark.parametrize(
    ("name", "old", "new", "target"),
    [
        ("answers.py", '_final_scores("test")}', '{"test": (1.0, 0.5)}}', "PLAIN_RESULTS"),
        ("answers.py", '"test_error": test_error', '"test_error": 0.3', "PENALISED_RESULTS"),
        ("answers.py", '"learning_rate": 0.1', '"learning_rate": 1e-9', "PLAIN_RESULTS"),
        (TEMPLATE, "*training, *held_out", "*held_out, *training", "run_logistic_regression"),
        ("answers.py", "(k, *load_test())", "(k, *load_train())", "KNN_TEST_RATES"),
        ("experiments.py", "(), load_valid()", "(), load_train()", "draw_knn_rates"),
        ("experiments.py", "f, validation + f -", "f, f -", "draw_posterior_curves"),
    ],
)
def test_numbers_and_figures_must_be_the_students_own(name, old, new, target):
    assert lost(grade_files(changed(FILES, name, old, new), ID, only=[target])) == {target}


@pytest.mark.parametrize(
    ("branch", "dependant"),
    [
        ("load_train_small() if small else ", "draw_cross_entropy_curves"),
        ("load_test() if test else ", "PLAIN_RESULTS"),
        ('logistic_pen if hyperparameters["weight_regularization"] else ', "sweep_over_alpha"),
    ],
)
def test_an_ignored_switch_costs_once(branch, dependant):
    files = changed(FILES, TEMPLATE, branch, "")
    result = grade_files(files, ID, only=["run_logistic_regression", dependant])
    assert lost(result) == {"run_logistic_regression"}


def test_an_error_rate_from_another_random_start_is_ones_own():
    files = changed(FILES, TEMPLATE, "np.zeros((inputs", "0.003 * np.random.randn(*(inputs")
    run = {"learning_rate": 0.1, "num_iterations": 100, "weight_decay": 1}
    # Every run here makes two errors in 50, and the student saw three.
    files["answers.py"] = f"PENALISED_RESULTS = {run | {'test_error': 0.06}}"
    assert lost(grade_files(files, ID, only=["PENALISED_RESULTS"])) == set()


def test_check_grad_may_be_given_a_wrapper_and_any_epsilon():
    call = "logistic_pen, weights, 0.001, data, targets, hyperparameters"
    wrapped = "lambda w: logistic_pen(w, data, targets, hyperparameters), weights, 0.05"
    files = changed(FILES, "answers.py", call, wrapped)
    assert grade_files(files, ID, only=["penalised_gradient_error"]).score == 1
