"""The one-line checks, on right and wrong work."""

import numpy as np
import pytest

from grader import shuffled
from grader.errors import AssignmentError
from tests.support.courses import grade_work, write_course

REGRESSION = """
import numpy as np

def loss(X, y, w):
    return np.sum((X @ w - y) ** 2)

def grad(X, y, w):
    return 2 * X.T @ (X @ w - y)

def both(X, y, w, b):
    errors = X @ w + b - y
    return np.sum(errors**2), 2 * errors @ X, 2 * errors.sum()

def of_dict(params, X):
    out = np.tanh(X @ params["W"]) @ params["v"]
    inner = (1 - np.tanh(X @ params["W"]) ** 2) * params["v"]
    return out.sum(), {"W": X.T @ inner, "v": np.tanh(X @ params["W"]).sum(0)}

def predict(X, w):
    scores = X @ w
    total = scores.sum()
    return scores, total
"""
REGRESSION_RUBRIC = """
examples = arrays(X="n d", y="n", w="d")
@recipe(d=[2, 3])
def network(rng, d):
    return {"W": rng.normal(size=(d, 4)), "v": rng.normal(size=4)}, rng.normal(size=(5, d))
part = hw.question("1", "All")
part.matches("loss", examples, points=1)
part.gradient("grad", examples, of="loss", wrt="w", points=1)
part.gradient("both", arrays(X="n d", y="n", w="d", b=""), wrt=["w", "b"], points=1)
part.gradient("of_dict", network, wrt="params", points=1)
part.ignores_row_order("loss", examples, points=1)
part.ignores_row_order("predict", arrays(X="n d", w="d"), per_row="scores", points=1)
"""
LAYER = """
import numpy as np

def forward(x, w, b):
    out = x.reshape(len(x), -1) @ w + b
    cache = (x, w)
    return out, cache

def backward(dout, cache):
    x, w = cache
    dx = (dout @ w.T).reshape(x.shape)
    dw = x.reshape(len(x), -1).T @ dout
    db = dout.sum(axis=0)
    return dx, dw, db
"""
LAYER_RUBRIC = """
layer = arrays(x="n c h", w="c*h m", b="m", n=[3, 9], c=4, h=5)
part = hw.question("1", "Layer")
part.matches("forward", layer, output="out", points=1)
part.gradient("backward", layer, forward="forward", points=1, cases=4)
"""


def lost(course, source):
    items = grade_work(course, source).items
    return {item.id.removeprefix("1."): item for item in items if item.status != "passed"}


def changed(source, old, new):
    assert old in source
    return source.replace(old, new)


@pytest.mark.parametrize(
    ("old", "new", "losers"),
    [
        ("", "", []),
        ("2 * X.T @ (X @ w - y)", "list(2 * (X @ w - y) @ X)", []),
        ("2 * X.T @ (X @ w - y)", "X.T @ (X @ w - y)", ["grad.gradient"]),
        ("2 * X.T @ (X @ w - y)", "str(w)", ["grad.gradient"]),
        ("np.sum((X @ w - y) ** 2)", "np.mean((X @ w - y) ** 2)", ["loss.values"]),
        ("2 * errors.sum()", "errors.sum()", ["both.gradient"]),
        ("np.sum(errors**2), 2 * errors @ X, 2 * errors.sum()", "0, 0 * w, 0", ["both.gradient"]),
        ("np.sum(errors**2),", "'a loss',", ["both.gradient"]),
        ("X.T @ inner", "X.T @ inner * 1.01", ["of_dict.gradient"]),
        ('"v": np', '"u": np', ["of_dict.gradient"]),
        ("return scores,", "return scores[None],", []),
        ("scores = X @ w", "scores = np.sort(X @ w)", ["predict.ignores_row_order"]),
        ("scores.sum()", "scores[1:].sum()", ["predict.ignores_row_order"]),
        ("return scores,", "return scores[1:],", ["predict.ignores_row_order"]),
        ("y) ** 2)", "y)[:-1] ** 2)", ["loss.values", "loss.ignores_row_order"]),
    ],
)
def test_gradients_and_row_order(tmp_path, old, new, losers):
    course = write_course(tmp_path, REGRESSION, REGRESSION_RUBRIC)
    items = lost(course, changed(REGRESSION, old, new))
    assert {id: item.status for id, item in items.items()} == dict.fromkeys(losers, "failed")


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("dout.sum(axis=0)", "dout.mean(axis=0)", "db"),
        (".reshape(x.shape)", "", "dx"),
        (".T @ dout", ".T @ np.ones_like(dout)", "dw"),
        ("    return dx", "    dx[8:] = 0\n    return dx", "dx, at 100 of its entries"),
    ],
)
def test_a_backward_pass_is_shown_the_gradient_that_is_wrong(tmp_path, old, new, name):
    items = lost(write_course(tmp_path, LAYER, LAYER_RUBRIC), changed(LAYER, old, new))
    assert list(items) == ["backward.gradient"]
    assert items["backward.gradient"].evidence.actual.name == name


def test_a_cache_is_the_students_own_and_a_wrong_forward_pass_costs_once(tmp_path):
    course = write_course(tmp_path, LAYER, LAYER_RUBRIC)
    own = changed(changed(LAYER, "(x, w)", "{'x': x, 'w': w}"), "= cache", "= cache.values()")
    assert lost(course, own) == {}
    assert list(lost(course, changed(LAYER, "@ w + b", "@ w - b"))) == ["forward.out"]


CLIP = "def clip(x, low, high) -> int:\n    return max(low, min(x, high))\n"
TABLE = "hw.question('1', 'Clip').examples('clip', {}, points=1)"
ROWS = [((5, 0, 3), 3), ((2, 0, 3), 2), ((-1, 0, 3), 0), ((10**6, 0, 10**7), 10**6)]


def test_a_table_shows_the_row_that_fails(tmp_path):
    course = write_course(tmp_path, CLIP, TABLE.format(ROWS))
    assert lost(course, CLIP) == {}
    (item,) = lost(course, "def clip(x, low, high):\n    return min(x, high)").values()
    shown = [*item.evidence.inputs, item.evidence.actual, item.evidence.expected]
    assert [float(each.text) for each in shown] == [-1, 0, 3, -1, 0]
    assert lost(course, changed(CLIP, "high))", "high)) + (x > 99)"))


@pytest.mark.parametrize("row", range(len(ROWS)))
def test_a_row_that_the_solution_fails_is_the_authors_error(tmp_path, row):
    rows = [(args, result + (place == row)) for place, (args, result) in enumerate(ROWS)]
    (item,) = lost(write_course(tmp_path, CLIP, TABLE.format(rows)), CLIP).values()
    assert item.status == "grader_error"


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("gradient('grad', e, wrt='w', points=1)", "name its objective with `of=`"),
        ("gradient('grad', e, of='loss', points=1)", "say which argument"),
        ("gradient('grad', e, of='loss', wrt='v', points=1)", "no parameter 'v'. It has: X, y, w"),
        ("gradient('both', e, wrt='w', points=1)", "gives 2 gradients"),
        ("gradient('both', e, wrt=['w', 'b'], points=1)", "does not give the argument 'b'"),
        ("gradient('grad', e, forward='loss', points=1)", "its output and a cache"),
        ("ignores_row_order('loss', recipe()(lambda: 1), points=1)", "say which arguments"),
        ("ignores_row_order('loss', e, per_row='z', points=1)", "has no output 'z'"),
        ("examples('loss', [], points=1)", "should be a list of rows"),
        ("examples('loss', [(1, 2, 3)], points=1)", "row 1 of the table"),
        ("examples('predict', [((1, 2), 3)], points=1)", "should return 2 values"),
        ("matches('loss', arrays(y='n', X='n d', w='d'), points=1)", "order of loss: X, y, w"),
        ("holds('loss', e, points=1)(lambda student: None)", "needs `name=` and `title=`"),
        ("holds('loss', e, points=1, title='T')(remote)", "cannot give a verdict"),
    ],
)
def test_a_badly_written_check_is_refused_at_its_line(tmp_path, line, complaint):
    rubric = (
        "e = arrays(X='n d', y='n', w='d')\ndef remote(code): pass\nremote = driver(remote)\n"
        f"hw.question('1', 'All').{line}"
    )
    with pytest.raises(AssignmentError, match=f"line 7: .*{complaint}"):
        write_course(tmp_path, REGRESSION, rubric).assignment("tiny")


def test_frames_tensors_and_lists_are_shuffled_alike():
    pd, torch = pytest.importorskip("pandas"), pytest.importorskip("torch")
    rows = np.arange(5.0)
    named = pd.Series(rows, index=list("abcde"))
    moved = shuffled(rows, list(rows), torch.tensor(rows), pd.DataFrame({"x": rows}), named)
    assert all(np.array_equal(np.ravel(np.array(each).tolist()), moved[0]) for each in moved[1::2])
    assert moved[2].tolist() == list(moved[4]) == list(moved[0]) != list(rows)
    assert list(moved[3].index) == list(range(5))
    assert moved[4].sort_index().equals(named)


@pytest.mark.parametrize(("loss", "status"), [("(X.T @ y).sum()", "passed"), ("X.sum()", "failed")])
def test_a_loss_that_ignores_the_labels_earns_nothing_for_row_order(tmp_path, loss, status):
    work = "def loss(X, y) -> float:\n    return {}"
    check = 'ignores_row_order("loss", arrays(X="n d", y="n"), depends_on="y", points=1)'
    course = write_course(tmp_path, work.format("y @ X.sum(1)"), f'hw.question("1", "L").{check}')
    assert [item.status for item in grade_work(course, work.format(loss)).items] == [status]
