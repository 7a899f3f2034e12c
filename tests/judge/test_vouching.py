"""What a rule, a property or a typed number earns beside code that is not quite right."""

import pytest

from tests.support.courses import grade_work, write_course

SOLUTION = """
    import numpy as np

    def _ones(X): return np.c_[np.ones(len(X)), X]
    def predict(X, w): return _ones(X) @ w
    def solve(X, y): return np.linalg.lstsq(_ones(X), y, rcond=None)[0]
    def loss(X, y, w): return np.mean((predict(X, w) - y) ** 2)
    def positives(y): return np.flatnonzero(y > 0)
    LOSS = 0.175
"""
RUBRIC = """
    from contextlib import suppress

    code.function("predict", {"p": vector})
    code.function("solve", {"w": vector})
    code.function("loss", {"l": scalar}, uses=["predict"])
    code.function("positives", {"i": vector})
    code.value("LOSS", scalar)

    def arrays(*shapes):
        return recipe()(lambda rng: tuple(rng.normal(size=shape) for shape in shapes))

    part = hw.question("1", "Q")
    part.matches("predict", arrays((6, 2), 3), points=2, cases=5)
    part.matches("solve", arrays((6, 2), 6), points=3, cases=5)
    part.matches("loss", arrays((6, 2), 6, 3), points=1, cases=5)
    part.must_call("loss", ["predict"], points=1)
    part.matches("positives", arrays(20), points=1, cases=10)
    part.no_loops("positives", points=1)

    @part.holds("positives", points=1)
    def may_refuse(student):
        "It may raise."
        with suppress(Failure):
            student.positives(np.ones(2))

    @part.holds("LOSS", points=2)
    def is_own(student):
        "It is your own loss."
        X, y = np.arange(4.0)[:, None], np.array([1.0, 2, 2, 4])
        expect(student.LOSS, student.loss(X, y, student.solve(X, y)), atol=0.001)
"""
RIGHT_PREDICTION = "return _ones(X) @ w"


@pytest.fixture(scope="module")
def status(tmp_path_factory):
    course = write_course(tmp_path_factory.mktemp("course"), SOLUTION, RUBRIC)

    def grade(check, *changes):
        work = SOLUTION
        for old, new in changes:
            assert old in work
            work = work.replace(old, new)
        [item] = (item for item in grade_work(course, work).items if check in item.id)
        return item.status

    return grade


@pytest.mark.parametrize("body", ["return np.zeros(len(X))", "pass", "return x"])
def test_a_right_number_is_not_charged_for_a_helper_however_that_fails(status, body):
    assert status("is_own", (RIGHT_PREDICTION, body)) == "passed"


def test_a_number_that_comes_from_a_constant_helper_earns_nothing(status):
    constant = RIGHT_PREDICTION, "return np.zeros(len(X))"
    assert status("is_own", constant, ("0.175", "6.25")) == "failed"


def test_a_check_is_followed_past_its_first_crash(status):
    crash = "np.c_", "np.cc"
    assert status("is_own", crash) == "pending"
    assert status("is_own", crash, ("0.175", "0.5")) == "failed"
    assert status("is_own", crash, ("def loss", "def other")) == "missing"


def test_a_required_call_may_be_made_in_a_thread(status):
    pool = "import numpy as np", "import numpy as np, concurrent.futures as futures"
    call = "futures.ThreadPoolExecutor().submit(lambda: predict(X, w)).result() - y"
    assert status("must_call", pool, ("predict(X, w) - y", call)) == "passed"
    dead = "(_ones(X) @ w if len(X) else predict(X, w)) - y"
    assert status("must_call", ("predict(X, w) - y", dead)) == "failed"


def test_a_wrong_selection_is_an_attempt_though_its_length_differs(status):
    assert status("no_loops", ("y > 0", "y > 0.5")) == "passed"
    assert status("no_loops", ("np.flatnonzero(y > 0)", "np.outer(y, y)")) == "failed"


def test_a_missing_library_is_pending_in_a_check_that_catches_errors(status):
    lacking = "return np.flatnonzero", "import tensorflow; return np.flatnonzero"
    assert status("may_refuse", lacking) == "pending"


def test_a_number_that_is_computed_by_a_crashing_function_is_pending(status):
    computed = "LOSS = 0.175", "LOSS = 0.175 + 0 * solve(np.ones((2, 1)), np.ones(2))[0]"
    assert status("is_own", computed) == "passed"
    assert status("is_own", computed, ("lstsq", "lsq")) == "pending"
