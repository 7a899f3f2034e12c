import runpy

import numpy as np
import pytest
from scipy import optimize, spatial, special, stats

from tests.support.courses import rubric_names
from tests.support.grading import ROOT, grade_files, items, judge, lost, solution

ID = "cs181-hw2"
FOLDER = ROOT / "reference" / ID
P1, SOFTMAX, DRIVER = "T2_P1.py", "T2_P3_LogisticRegression.py", "T2_P3.py"
GAUSSIAN, KNN = "T2_P3_GaussianGenerativeModel.py", "T2_P3_KNNModel.py"
FILES = {name: solution(ID, name) for name in (P1, SOFTMAX, GAUSSIAN, KNN, DRIVER, "answers.py")}

RNG = np.random.default_rng(0)
y = np.repeat(range(3), (13, 6, 8))
X = RNG.normal(size=(27, 2)) + np.array([[0, 0], [2, 0], [0, 2]])[y]
QUERIES = RNG.normal(1, 2, size=(200, 2))


def load(file, name):
    return runpy.run_path(str(FOLDER / file))[name]


def changed(file, old, new, source=None):
    source = source or FILES[file]
    assert source.count(old) == 1, old
    return {**FILES, file: source.replace(old, new)}


def test_the_problems_are_worth_10_15_and_15():
    checks = judge(ID).assignment.checks
    totals = [sum(c.points for c in checks if c.question[0] == p) for p in "123"]
    assert totals == pytest.approx([10, 15, 15])


def test_the_linear_classifier_ends_at_scipys_minimum():
    x, labels = load(P1, "basis2")(X[:, 0] - 1), (y == 0).astype(float)
    best = optimize.minimize(
        lambda w: -stats.bernoulli.logpmf(labels, special.expit(x @ w)).sum(), np.zeros(3)
    )
    model = load(P1, "LinearClassifier")(eta=0.5)
    model.fit(x, labels[:, None])
    assert model.W.ravel() == pytest.approx(best.x, abs=0.01)


@pytest.mark.parametrize("degree", [1, 6])
def test_the_made_up_runs_rank_by_loss_and_not_by_accuracy(degree):
    rubric = rubric_names(judge(ID).assignment)
    x, labels = rubric["XS"], rubric["YS"]
    logits = np.vander(x, degree + 1, increasing=True) @ np.hstack(rubric["made_up_runs"](degree))
    right = special.expit(np.where(labels, logits, -logits))
    for epsilon in (0, 1e-6, 1e-3):
        losses = -np.log(right + epsilon).sum(axis=0)
        assert set(np.argsort(losses)[:10]) == set(rubric["BEST"])
    accuracy = (right > 0.5).sum(axis=0)
    assert accuracy[rubric["BEST"]].min() < np.delete(accuracy, rubric["BEST"]).max()


def test_softmax_ends_at_scipys_minimum():
    def objective(w):
        logits = w[:3] + X @ w[3:].reshape(2, 3)
        return -special.log_softmax(logits, axis=1)[range(27), y].mean() + 0.05 / 2 * w @ w

    model = load(SOFTMAX, "LogisticRegression")(eta=0.2, lam=0.05)
    model.fit(X, y)
    assert model.W.ravel() == pytest.approx(optimize.minimize(objective, np.zeros(9)).x, abs=1e-3)


@pytest.mark.parametrize("is_shared", [True, False])
def test_the_gaussian_models_agree_with_scipy(is_shared):
    fits = [stats.multivariate_normal.fit(X[y == k]) for k in range(3)]
    priors = np.bincount(y) / 27
    pooled = np.average([cov for _, cov in fits], axis=0, weights=priors)
    normals = [stats.multivariate_normal(mean, pooled if is_shared else cov) for mean, cov in fits]

    def log_joint(points):
        return np.column_stack([normal.logpdf(points) for normal in normals]) + np.log(priors)

    model = load(GAUSSIAN, "GaussianGenerativeModel")(is_shared)
    model.fit(X, y)
    assert np.array_equal(model.predict(QUERIES), log_joint(QUERIES).argmax(axis=1))
    assert model.negative_log_likelihood(X, y) == pytest.approx(-log_joint(X)[range(27), y].sum())


def test_knn_agrees_with_scipy():
    model = load(KNN, "KNNModel")(5)
    model.fit(X, y)
    _, nearest = spatial.KDTree(X / [3, 1]).query(QUERIES / [3, 1], k=5)
    assert np.array_equal(model.predict(QUERIES), stats.mode(y[nearest], axis=1).mode)


def test_the_derivations_agree_with_finite_differences(monkeypatch, tmp_path):
    (tmp_path / "data").symlink_to(ROOT / "data" / ID)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(FOLDER)
    answers = runpy.run_path(str(FOLDER / "answers.py"))
    Y, mu, Sigma = np.eye(3)[y], QUERIES[:3], np.array([[2.0, 0.5], [0.5, 1.0]])

    def loss(mu, Sigma):
        return -stats.multivariate_normal(cov=(Sigma + Sigma.T) / 2).logpdf(X - mu[y]).sum()

    by_mu = optimize.approx_fprime(mu.ravel(), lambda v: loss(v.reshape(3, 2), Sigma), 1e-7)
    by_Sigma = optimize.approx_fprime(Sigma.ravel(), lambda v: loss(mu, v.reshape(2, 2)), 1e-7)
    gradients = [answers["mean_gradient"](X, Y, mu, Sigma, k) for k in range(3)]
    assert np.ravel(gradients) == pytest.approx(by_mu, rel=1e-4)
    gradient = answers["covariance_gradient"](X, Y, mu, Sigma)
    assert gradient.ravel() == pytest.approx(by_Sigma, rel=1e-4)
    densities = np.column_stack([stats.multivariate_normal(m, Sigma).pdf(X) for m in mu])
    pi = answers["prior_estimate"](Y)
    assert pi == pytest.approx(np.array([13, 6, 8]) / 27)
    expected = loss(mu, Sigma) + 27 * stats.entropy(pi)
    assert answers["data_nll"](Y, densities, pi) == pytest.approx(expected)


COUNTED_FIT = """
    def fit(self, X, y, sizes=[]):
        sizes.append(len(X))
        assert sizes == [6, 8, 6, 6, 4, 27][: len(sizes)], sizes
"""


def test_a_softmax_with_loops_is_fitted_five_times_on_a_few_stars_and_once_on_all():
    loops = solution(ID, f"alternatives/loops/{SOFTMAX}")
    files = changed(SOFTMAX, "\n    def fit(self, X, y):\n", COUNTED_FIT, loops)
    result = grade_files(files, ID, only=["3a", "3.1", "3.2", "3.4"])
    assert {item.status for item in result.items if item.kind != "prose"} == {"passed"}


STEP = "self.W -= self.eta * (gradient + self.lam * self.W)"
PROBABILITIES = "np.exp(log_probabilities) - targets"


def grade_softmax(*changes, only=("3a",), steps=2000):
    files = changed(SOFTMAX, "= 3000", f"= {steps}")
    for old, new in changes:
        files = changed(SOFTMAX, old, new, files[SOFTMAX])
    return grade_files(files, ID, only)


def failed(result):
    return [i.id.split(".")[-1] for i in result.items if i.status not in ("passed", "pending")]


@pytest.mark.parametrize(
    "step",
    [
        "self.W -= self.eta * (gradient + self.lam / 2 * self.W / len(X))",
        "self.W -= self.eta * len(X) * (gradient + 2 * self.lam * self.W * [[0], [1], [1]])",
    ],
)
def test_the_weakest_and_the_strongest_penalty_are_right(step):
    start = ("np.zeros((design.shape[1], 3))", "np.random.randn(3, 3)")
    assert failed(grade_softmax((STEP, step), start)) == []


@pytest.mark.parametrize(
    ("old", "new", "check"),
    [
        ("self.lam * self.W", "self.lam * np.sign(self.W) / len(X)", "responds_to_lam"),
        ("+ self.lam * self.W", "- self.lam * self.W / len(X)", "responds_to_lam"),
        (" + self.lam * self.W", "", "responds_to_lam"),
        (PROBABILITIES, "1 / (1 + np.exp(-logits)) - targets", "maximises_likelihood"),
    ],
)
def test_another_penalty_or_another_loss_loses_marks(old, new, check):
    assert failed(grade_softmax((old, new))) == [check]


def statuses(result):
    return [item.status for item in result.items if item.kind != "prose"]


WEAK = "self.W -= self.eta * (gradient {} self.lam / 2 * self.W / len(X))"


@pytest.mark.parametrize("steps", [200, 1000])
@pytest.mark.parametrize(("sign", "wrong"), [("+", []), ("-", ["responds_to_lam"])])
def test_the_penaltys_sign_shows_in_a_short_fit_under_any_name(steps, sign, wrong):
    files = changed(SOFTMAX, STEP, WEAK.format(sign), FILES[SOFTMAX].replace("3000", str(steps)))
    files[SOFTMAX] = files[SOFTMAX].replace("self.W", "self._beta")
    result = grade_files(files, ID, ["3a"])
    assert failed(result) == wrong
    assert not result.pending


def test_a_short_fit_that_ignores_lam_loses_marks():
    assert failed(grade_softmax((" + self.lam * self.W", ""), steps=500)) == ["responds_to_lam"]


@pytest.mark.parametrize(("penalty", "seed"), [(" + self.lam * self.W / len(X)", 2), ("", 181)])
def test_the_luck_of_a_short_fits_start_does_not_decide_its_mark(penalty, seed):
    rng = f"np.random.default_rng([{seed}, int(50 * self.eta), int(self.lam)])"
    start = ("np.zeros((design.shape[1], 3))", f"{rng}.normal(size=(3, 3))")
    result = grade_softmax(start, (" + self.lam * self.W", penalty), steps=100)
    assert failed(result) == []
    assert [i.status for i in result.items if i.id.endswith("responds_to_lam")] == ["pending"]


def test_two_lucky_starts_are_not_taken_for_ignoring_eta():
    lucky = """
        if self.eta < 1e-9 and y[0] != 1:
            self.W[:, y[[0, 4, 5]]] = [[0, 0, 1], [1, -1, 0], [0, 0, 0]]"""
    result = grade_softmax(("self.losses = []", f"self.losses = []{lucky}"))
    assert statuses(result) == ["passed"] * 5


def test_a_fit_that_runs_until_it_converges_loses_nothing(monkeypatch):
    for check in judge(ID).assignment.checks:
        if check.id.endswith("responds_to_eta"):
            monkeypatch.setattr(check, "seconds", 1)
    loop = ("for _ in range(_ITERATIONS):", "while True:")
    stop = (
        STEP,
        f"{STEP}\n            if np.abs(gradient + self.lam * self.W).max() < 1e-3: break",
    )
    result = grade_softmax(loop, stop, only=["3a", "3.1", "3.2", "3.4"])
    assert not lost(result)


LOSS = "-np.vdot(targets, log_probabilities)"


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        (LOSS, "-np.mean(targets * log_probabilities)", "passed"),
        (LOSS, f"{LOSS} / len(X) + self.lam * np.sum(self.W**2)", "passed"),
        ("plot(self.losses)", "loglog(self.losses[::100], 'o')", "passed"),
        ("plot(self.losses)", "plot([3, 2, self.eta])", "failed"),
        ("plot(self.losses)", "plot(1.4 + np.exp(-self.eta * np.arange(2000)))", "failed"),
        ("plot(self.losses)", "plot(np.geomspace(self.losses[0], self.losses[-1]))", "pending"),
        ("plot(self.losses)", "plot(self.losses[-1] + 5 * 0.9 ** np.arange(200))", "pending"),
        ("plot(self.losses)", "plot(self.losses[-1] + 1 / np.arange(1, 2000))", "pending"),
        (LOSS, "np.sum((np.exp(log_probabilities) - targets) ** 2)", "failed"),
        (LOSS, "np.mean(logits.argmax(axis=1) != y)", "failed"),
        (LOSS, "np.linalg.norm(design.T @ (np.exp(log_probabilities) - targets))", "failed"),
    ],
)
def test_the_curve_must_be_the_negative_log_likelihood(old, new, status):
    assert statuses(grade_softmax((old, new), only=["3.2"])) == [status, "passed"]


@pytest.mark.parametrize(
    ("across", "up", "status"),
    [
        ("iteration", "-ln p(y | X, W)", "passed"),
        ("t", "J(W)", "pending"),
        ("Loss", "Iterations", "failed"),
        ("Iterations", "", "failed"),
    ],
)
def test_labels_may_be_in_any_words(across, up, status):
    x = ('xlabel("Number of Iterations")', f"xlabel({across!r})")
    y = ('ylabel("Negative Log-Likelihood Loss")', f"ylabel({up!r})")
    assert statuses(grade_softmax(x, y, only=["3.2"])) == ["passed", status]


DRAW = "visualize_boundary(model, X, y, name)"


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        (DRAW, f"{DRAW} if name != 'softmax' else (plt.figure(), plt.scatter(*X.T))", "failed"),
        ("in models.items():\n", "in [*models.items(), ('', KNNModel(1))][1:]:\n", "pending"),
        ("margin, 100)", "margin, 30)", "pending"),
        ("model.predict(star)[0]", "CLASSES[model.predict(star)[0]]", "passed"),
    ],
)
def test_each_of_the_six_plots_is_checked(old, new, status):
    files = changed(DRIVER, old, new)
    files[DRIVER] = files[DRIVER].replace(
        "    star = ", "    models['softmax'].fit(X, y)\n    star = "
    )
    assert statuses(grade_files(files, ID, ["3.1"])) == [status]


def test_a_predict_that_needs_more_than_the_weights_waits_for_a_reader():
    files = changed(P1, "self.W = np.random", "self.scale = 1\n        self.W = np.random")
    files = changed(P1, "(x @ self.W) > thr", "(x @ self.W * self.scale) > thr", files[P1])
    assert statuses(grade_files(files, ID, ["LinearClassifier.predict"])) == ["pending"] * 2


def test_the_best_runs_may_share_their_plot_with_other_lines():
    files = changed(P1, "    axes.set(", "    axes.plot(grid, 0 * grid + 0.5)\n    axes.set(")
    assert statuses(grade_files(files, ID, ["plot_best_runs"])) == ["passed"] * 2


def test_a_derivation_by_finite_differences_loses_marks():
    numerical = """
def mean_gradient(X, Y, mu, Sigma, k):
    def loss(mean):
        gaps = X[Y[:, k] == 1] - mean
        return np.sum(gaps @ np.linalg.inv(Sigma) * gaps) / 2
    return [(loss(mu[k] + h) - loss(mu[k] - h)) / 2e-5 for h in 1e-5 * np.eye(len(Sigma))]
"""
    files = {**FILES, "answers.py": FILES["answers.py"] + numerical}
    assert statuses(grade_files(files, ID, ["2.3"])) == ["passed", "failed"]


def test_a_softmax_that_does_not_learn_does_not_cost_its_loss_plot():
    result = grade_softmax(("self.W -=", "self.W +="), only=["3.2"])
    assert not lost(result)


@pytest.mark.parametrize(
    ("file", "line", "name", "caller"),
    [
        (SOFTMAX, "self.losses = []", "LogisticRegression.fit", "compare_classifiers"),
        (P1, "self.W = np.random.randn(x.shape[1], 1)", "LinearClassifier.fit", "compare_bases"),
    ],
)
def test_a_fit_that_hangs_is_not_waited_for_again(monkeypatch, file, line, name, caller):
    files = changed(file, line, "while True: pass")
    for check in judge(ID).assignment.checks:
        if check.target in (name, caller):
            monkeypatch.setattr(check, "seconds", 0.3 if check.target == name else 3)
    result = grade_files(files, ID, only=[name, caller])
    assert lost(result) == {name}
    assert [item.status for item in items(result, caller)] == ["pending"]


@pytest.mark.parametrize(
    ("file", "old", "new", "target"),
    [
        (KNN, "np.bincount(votes).argmax()", "np.median(votes)", "KNNModel.predict"),
        (P1, "[model.W for model in models]", "[models[0].W] * 25", "compare_bases"),
        (DRIVER, "[[6.0, 2.0]]", "[[2.0, 6.0]]", "compare_classifiers"),
    ],
)
def test_a_slip_that_seldom_shows_loses_marks(file, old, new, target):
    assert lost(grade_files(changed(file, old, new), ID, only=[target])) == {target}


def test_answers_that_repeat_a_constant_earn_nothing():
    stars = dict.fromkeys(["softmax", "shared", "separate", "knn1", "knn3", "knn5"], 0)
    constant = PLACEHOLDER.replace("1 + np.sign(z) * (np.abs(z) > 0.3)", "0 * z")
    files = {
        GAUSSIAN: constant.format("GaussianGenerativeModel"),
        KNN: constant.format("KNNModel"),
        DRIVER: f"def compare_classifiers(X, y): return {stars}",
        "answers.py": f"SHARED_LOSS = SEPARATE_LOSS = 0\nSTAR_CLASSES = {stars}",
    }
    assert grade_files(files, ID, only=["SHARED_LOSS", "STAR_CLASSES"]).score == 0


def test_work_on_the_real_starter_is_graded_and_its_plots_wait_for_a_reader():
    source = FILES[P1].partition("def plot_best_runs")[0].replace(", steps: int = 10_000", "")
    source = source.replace("range(steps)", "range(10000)") + (
        "x, y = np.arange(10.0), np.ones((10, 1))\n"
        "for basis in [basis1, basis2, basis3] * 25:\n"
        "    model = LinearClassifier(0.001)\n"
        "    model.fit(basis(x), y)\n"
        "plt.show()\n"
    )
    result = grade_files({P1: source}, ID, only=["1.1", "1.2"], write_ups=["hw2.pdf"])
    assert (result.score, result.pending) == (5, 2)


PLACEHOLDER = """
import numpy as np

class {}:
    def __init__(self, *settings):
        pass
    def fit(self, X, y):
        self.W = np.random.rand(X.shape[1], 1)
    def predict(self, X_pred, threshold=0.5):
        z = np.cos(X_pred**2).sum(axis=1)
        return 1 + np.sign(z) * (np.abs(z) > 0.3)
    def negative_log_likelihood(self, X, y):
        return 0
"""


@pytest.mark.parametrize(
    ("file", "name"),
    [
        (P1, "LinearClassifier"),
        (SOFTMAX, "LogisticRegression"),
        (GAUSSIAN, "GaussianGenerativeModel"),
        (KNN, "KNNModel"),
    ],
)
def test_nonsense_predictions_earn_nothing(file, name):
    result = grade_files({file: PLACEHOLDER.format(name)}, ID, only=[name])
    assert [item.id for item in result.items if item.score] == []


def test_a_wrong_predict_does_not_cost_the_plots_that_use_it():
    files = changed(P1, "_sigmoid(x @ self.W) > threshold", "_sigmoid(x @ self.W) < threshold")
    result = grade_files(files, ID, only=["LinearClassifier.predict", "plot_best_runs"])
    assert lost(result) == {"LinearClassifier.predict"}


def test_wrong_pooling_is_named_under_unbiased_covariances_and_spares_the_likelihood():
    scipy = solution(ID, f"alternatives/scipy/{GAUSSIAN}")
    files = changed(GAUSSIAN, ", weights=self.pi", "", scipy)
    result = grade_files(files, ID, only=["3b", "3.3"])
    assert lost(result) == {"GaussianGenerativeModel.predict"}
    assert items(result, "GaussianGenerativeModel.predict")[0].mistake == "unweighted-pooling"


@pytest.mark.parametrize(("error", "wrong"), [(0.04, set()), (0.5, {"SHARED_LOSS"})])
def test_a_reported_loss_may_be_rounded(error, wrong):
    files = changed("answers.py", "covariance=True)", f"covariance=True) + {error}")
    assert lost(grade_files(files, ID, only=["SHARED_LOSS"])) == wrong


def test_the_boundaries_must_be_those_of_each_k():
    result = grade_files(changed(DRIVER, "KNNModel(k)", "KNNModel(min(k, 3))"), ID, only=["3.1"])
    assert '"knn5"' in items(result, "compare_classifiers")[0].message


def test_a_forbidden_import_costs_the_class_that_uses_it():
    ban = "from scipy import optimize as opt\n        self.X = X if opt else None"
    result = grade_files(changed(KNN, "self.X = X", ban), ID, only=["3c", "3d"])
    assert lost(result) == {"KNNModel.fit", "KNNModel.predict"}
