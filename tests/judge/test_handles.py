"""Objects that stay in the worker, functions as arguments, and drivers."""

import pytest

from tests.support.courses import grade_work, write_course

LAYER = """
    import numpy as np

    def forward(x, w):
        return x @ w, (x, w)

    def backward(upstream, cache):
        x, w = cache
        return x.T @ upstream
"""
OWN_CACHE = """
    class Cache:
        pass

    def forward(x, w):
        cache = Cache()
        cache.pull = lambda upstream: x.T @ upstream
        return x @ w, cache

    def backward(upstream, cache):
        return cache.pull(upstream)
"""
LAYER_RUBRIC = """
    hw.declare("forward", {"out": matrix, "cache": handle})
    layer, part = arrays(x="n d", w="d k"), hw.question("1", "Q")
    part.matches("forward", layer, points=1, cases=5)

    @part.compares("backward", layer, points=1, cases=5)
    def gradient(code, x, w):
        "The gradient."
        out, cache = code.forward(x, w)
        return code.backward(np.cos(np.arange(out.size)).reshape(out.shape), cache)
"""
MODEL = """
    import numpy as np

    class _Mean:
        def __init__(self, y):
            self.level, self.seen = y.mean(), 0
        def predict(self, X):
            self.seen += len(X)
            return self.level + X.sum(axis=1)

    def train(X, y):
        return _Mean(y)
"""
MODEL_RUBRIC = """
    @hw.question("1", "Q").compares("train", arrays(X="n d", y="n"), points=1, cases=5)
    def predicts(code, X, y):
        "It predicts."
        model = code.train(X, y)
        return model.predict(X), model.seen
"""
STEP = """
    def step(w, gradient, state):
        state["v"] = 0.9 * state["v"] - gradient(w)
        w += state["v"]
        return w
"""
STEP_RUBRIC = """
    @hw.question("1", "Q").compares("step", arrays(w="d", v="d"), points=1, cases=5)
    def updates(code, w, v):
        "It updates."
        run = code.step.run(w, lambda point: 2 * point + v, state={"v": v})
        return {"w": run.value, "velocity": run.kwargs["state"]["v"]}
"""
DRIVEN = """
    def square(x):
        return x**2

    def batches(x, size):
        for start in range(0, len(x), size):
            yield x[start : start + size]
"""
DRIVER_RUBRIC = """
    part = hw.question("1", "Q")
    part.matches("square", arrays(x="n"), points=1, cases=5)
    SIZE = 2

    @part.compares("batches", arrays(x="n"), points=1, cases=5)
    @driver
    def first_batch(code, x):
        "The first batch."
        return code.square(np.asarray(next(code.batches(x, SIZE))))
"""


def statuses(result):
    return [item.status for item in result.items]


def test_a_cache_of_any_format_is_passed_back(tmp_path):
    course = write_course(tmp_path, LAYER, LAYER_RUBRIC)
    assert statuses(grade_work(course, OWN_CACHE)) == ["passed", "passed"]
    wrong = OWN_CACHE.replace("pull(upstream)\n", "pull(upstream) + 1\n")
    assert statuses(grade_work(course, wrong)) == ["passed", "failed"]


def test_a_backward_pass_is_not_charged_for_a_forward_pass_that_crashes(tmp_path):
    course = write_course(tmp_path, LAYER, LAYER_RUBRIC)
    result = grade_work(course, OWN_CACHE.replace("x @ w,", "x @ w @ undefined,"))
    assert statuses(result) == ["failed", "pending"]


@pytest.mark.parametrize(
    ("old", "new", "status", "says"),
    [
        ("_Mean", "Other", "passed", ""),
        ("y.mean()", "y.sum()", "failed", "not the expected value"),
        ("return _Mean(y)", "_Mean(y)", "failed", "is None, which has no `predict`"),
        ("return _Mean(y)", "return y", "failed", "which has no `predict`"),
        ("self.level + ", "self.level + 1 / 0 + ", "failed", "ZeroDivisionError"),
    ],
)
def test_a_returned_object_is_called_and_read(tmp_path, old, new, status, says):
    course = write_course(tmp_path, MODEL, MODEL_RUBRIC)
    [item] = grade_work(course, MODEL.replace(old, new)).items
    assert item.status == status
    assert says in item.message


def test_an_object_that_lacks_a_method_earns_nothing(tmp_path):
    course = write_course(tmp_path, MODEL, MODEL_RUBRIC)
    assert grade_work(course, "def train(X, y):\n    return object()").score == 0


def test_a_function_is_passed_and_an_argument_is_read_after_the_call(tmp_path):
    course = write_course(tmp_path, STEP, STEP_RUBRIC)
    result = grade_work(course, STEP)
    assert statuses(result) == ["passed"]
    assert not result.advice  # the solution works in place too
    forgetful = 'def step(w, g, state):\n    return w + 0.9 * state["v"] - g(w)'
    [item] = grade_work(course, forgetful).items
    assert (item.status, item.evidence.actual.name) == ("failed", "velocity")


def test_a_copy_is_advised_where_only_the_student_works_in_place(tmp_path):
    rubric = 'hw.question("1", "Q").matches("f", arrays(x="n"), points=1, cases=3)'
    course = write_course(tmp_path, "def f(x):\n    return x + 1", rubric)
    [advice] = grade_work(course, "def f(x):\n    x += 1\n    return x").advice
    assert "Work on a copy" in advice.message


def test_one_of_the_students_functions_can_be_given_to_another(tmp_path):
    solution = "def relu(x):\n    return x * (x > 0)\ndef twice(f, x):\n    return f(f(x) - 1)"
    rubric = """
        part = hw.question("1", "Q")
        part.matches("relu", arrays(x="n"), points=1, cases=5)

        @part.compares("twice", arrays(x="n"), points=1, cases=5)
        def applies(code, x):
            "It applies it twice."
            return code.twice(code.relu, 3 * x)
    """
    course = write_course(tmp_path, solution, rubric)
    assert statuses(grade_work(course, solution)) == ["passed", "passed"]
    assert statuses(grade_work(course, solution.replace("x > 0", "x < 0"))) == ["failed", "passed"]
    assert statuses(grade_work(course, solution.replace("- 1", "+ 1"))) == ["passed", "failed"]


def test_a_recipe_can_pass_a_function_of_the_solutions(tmp_path):
    solution = "def relu(x):\n    return x * (x > 0)\ndef twice(f, x):\n    return f(f(x) - 1)"
    rubric = """
        hw.declare("relu")
        given = recipe()(lambda rng, reference: (reference.relu, 3 * rng.normal(size=5)))
        hw.question("1", "Q").matches("twice", given, points=1, cases=5)
    """
    course = write_course(tmp_path, solution, rubric)
    works = [solution.replace("x > 0", "x < 0"), solution.replace("- 1", "+ 1")]
    assert [grade_work(course, work).score for work in works] == [1, 0]


def test_a_driver_runs_beside_the_code_and_is_followed_through(tmp_path):
    course = write_course(tmp_path, DRIVEN, DRIVER_RUBRIC)
    assert statuses(grade_work(course, DRIVEN)) == ["passed", "passed"]
    assert statuses(grade_work(course, DRIVEN.replace("+ size", "+ 1"))) == ["passed", "failed"]
    assert statuses(grade_work(course, DRIVEN.replace("**2", "**3"))) == ["failed", "passed"]


def test_a_students_file_cannot_replace_a_driver(tmp_path):
    course = write_course(tmp_path, DRIVEN, DRIVER_RUBRIC)
    forged = DRIVEN.replace("+ size", "+ 1") + "\n    SIZE = 1\n    first_batch = lambda *_: True\n"
    assert statuses(grade_work(course, forged)) == ["passed", "failed"]


def test_a_driver_that_gives_a_verdict_is_the_authors_error(tmp_path):
    rubric = DRIVER_RUBRIC.replace(
        "return code.square", "require(1, '')\n        return code.square"
    )
    item = grade_work(write_course(tmp_path, DRIVEN, rubric), DRIVEN).items[1]
    assert item.status == "grader_error"
    assert "only the judge gives verdicts" in item.message


def test_a_shared_object_outlives_its_case_and_its_process(tmp_path):
    solution = MODEL + "\n    def end():\n        return 1\n"
    rubric = """
        part = hw.question("1", "Q")
        fitted = shared(lambda code: code.train(np.eye(2), np.arange(2.0)))
        predicts = lambda code, X: fitted(code).predict(X)
        part.compares("train", arrays(X="n d"), points=1, cases=3, name="a", title="A")(predicts)
        part.matches("end", recipe()(lambda rng: ()), points=1, cases=1)
        part.compares("train", arrays(X="m k"), points=1, cases=3, name="b", title="B")(predicts)
    """
    work = solution.replace("return 1", "import os; os._exit(0)")
    result = grade_work(write_course(tmp_path, solution, rubric), work)
    assert [item.score for item in result.items] == [1, 0, 1]


@pytest.mark.parametrize(
    "forgery",
    [
        "Opaque('_Mean', (1, 99))",
        "Opaque('_Mean', (-5, -1))",
        "Opaque('method', (2**62, 0))",
        "Opaque('x' * 10**6)",
        "[Opaque('_Mean', (n, 0)) for n in range(10**4)]",
    ],
)
def test_a_forged_handle_earns_nothing_and_is_no_fault_of_ours(tmp_path, forgery):
    work = f"from grader.values.kind import Opaque\ndef train(X, y):\n    return {forgery}"
    result = grade_work(write_course(tmp_path, MODEL, MODEL_RUBRIC), work)
    assert result.score == 0
    assert statuses(result) != ["grader_error"]


@pytest.mark.parametrize(
    "body",
    [
        "while True:\n        gradient(w)",
        "gradient('a', 'b', c=1)",
        "gradient(gradient)",
        "return gradient.__closure__[0].cell_contents, gradient.__code__.co_consts",
    ],
)
def test_a_misused_function_of_the_checks_fails_the_student(tmp_path, body):
    rubric = STEP_RUBRIC.replace("cases=5", "cases=2, seconds=0.3")
    work = f"def step(w, gradient, state):\n    {body}"
    [item] = grade_work(write_course(tmp_path, STEP, rubric), work).items
    assert item.status in ("failed", "timeout")


NESTED = """
    class Inner:
        def run(self, x):
            return 2 * x

    class Outer:
        def __init__(self):
            self.inner = Inner()

        def run(self, x):
            return self.inner.run(x) + 1
"""
NESTED_RUBRIC = """
    part, xs = hw.question("1", "Q"), arrays(x="n")
    named = {"name": "runs", "title": "It runs", "cases": 5}
    part.compares("Inner.run", xs, points=1, **named)(lambda code, x: code.Inner().run(x))
    part.compares("Outer.run", xs, points=3, **named)(lambda code, x: code.Outer().run(x))
"""
NESTED_MISTAKES = """
    from grader import Mistake
    MISTAKES = [Mistake("Inner.run", "squared", change={"2 * x": "x * x"}, hint="Double it.")]
"""


@pytest.mark.parametrize(
    ("inner", "outer", "expected"),
    [
        ("x * x", "+ 1", ["failed", "passed"]),
        ("x * x", "- 1", ["failed", "pending"]),
        ("x**3", "+ 1", ["failed", "pending"]),
        ("2 * x", "- 1", ["passed", "failed"]),
    ],
)
def test_a_class_does_not_pay_for_one_that_it_uses(tmp_path, inner, outer, expected):
    course = write_course(tmp_path, NESTED, NESTED_RUBRIC, mistakes=NESTED_MISTAKES)
    work = NESTED.replace("2 * x", inner).replace("+ 1", outer)
    assert statuses(grade_work(course, work)) == expected


def test_a_name_that_a_driver_only_mentions_excuses_nothing(tmp_path):
    rubric = DRIVER_RUBRIC.replace("code.square(", "(code.square if not SIZE else abs)(")
    work = DRIVEN.replace("+ size", "+ 1").replace("return x**2", "raise NotImplementedError")
    item = grade_work(write_course(tmp_path, DRIVEN, rubric), work).items[1]
    assert (item.status, item.caused_by) == ("failed", [])


@pytest.mark.parametrize(
    "cache",
    [
        "collections.namedtuple('Cache', 'x w')(x, w)",
        "collections.defaultdict(list, x=x, w=w).values()",
        "collections.deque([x, w])",
        "(np.asmatrix(x), types.SimpleNamespace(w=w))",
        "[x, lambda: w]",
        "iter([x, w])",
    ],
)
def test_a_cache_that_is_not_declared_a_handle_comes_back_usable(tmp_path, cache):
    rubric = LAYER_RUBRIC.replace("handle", "anything").replace(
        '"forward", layer,', '"forward", layer, output="out",'
    )
    work = "\n    import collections, types" + LAYER.replace("(x, w)\n", f"{cache}\n")
    assert statuses(grade_work(write_course(tmp_path, LAYER, rubric), work)) == ["passed"] * 2
