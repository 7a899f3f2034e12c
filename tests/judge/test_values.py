"""What counts as the solution's value, from the rubric's line to the mark."""

import pytest

from tests.support.courses import grade_work, write_course

RUBRIC = """
    code.function("f", {{"y": {form}}})
    numbers = recipe()(lambda rng: rng.normal(size=6))
    hw.question("1", "Q").matches("f", numbers, points=1, cases=8)
"""


def item_for(folder, form, right, given, rubric=RUBRIC):
    solution, work = (
        f"import numpy as np\ndef f(x):\n    return {each}" for each in (right, given)
    )
    return grade_work(write_course(folder, solution, rubric.format(form=form)), work).items[0]


@pytest.mark.parametrize(
    ("form", "right", "same", "other"),
    [
        ("mapping", "{1: x[0]}", "{1: x[:1]}", "{1: x[0], 2: 0}"),
        ("anything", "{8, 0, int(x[0])}", "list({int(x[0]), 0, 8})[::-1]", "{8, 0, 99}"),
        ("scalar", "10**6", "1e6 + 1e-9", "10**6 + 50"),
        ("scalar", "2**70", "2**70", "2**70 + 1"),
        ("vector", "np.array([10**6, 1])", "[1e6, 1.0]", "[10**6 + 1, 1]"),
        ("anything", "'Yes'", "np.str_('Yes')", "'yes'"),
        ("text", "'Yes'", "' yes'", "'no'"),
        ("anything", "np.array(['a', 'b'])", "['a', 'b']", "['a', 'B']"),
        ("vector", "np.log(x)", "list(np.log(x))", "np.nan_to_num(np.log(x))"),
        ("scalar", "np.log(max(x[0], 0))", "np.log(x.clip(0))[0]", "np.log(x[0])"),
        ("vector", "x[x > 2]", "[v for v in x if v > 2]", "x[x > 0]"),
        ("vector", "np.flatnonzero(x > 1)", "np.argwhere(x > 1)", "np.flatnonzero(x > 0)"),
        ("vector", "np.flatnonzero(x > 1)", "np.where(x > 1)", "np.zeros((0, 3))"),
        ("anything", "np.fft.fft(x)", "np.fft.fft(x.tolist())", "np.fft.fft(x).conj()"),
        ("anything", "x[0] if x[0] > 0 else None", "x[:1] if x[0] > 0 else None", "max(x[0], 0)"),
    ],
)
def test_a_spelling_passes_and_another_value_fails(tmp_path, form, right, same, other):
    assert item_for(tmp_path / "a", form, right, same).status == "passed"
    assert item_for(tmp_path / "b", form, right, other).status == "failed"


def test_nan_is_named_where_the_solution_has_a_number(tmp_path):
    assert "contains NaN" in item_for(tmp_path, "vector", "np.log(x)", "x * np.nan").message


FRAME = "type('Frame', (), {'__array__': lambda *_, **__: x})()"


@pytest.mark.parametrize(
    ("right", "says"),
    [
        (FRAME, "gives a Frame"),
        ("10**400", "cannot be compared"),
        ("len", "cannot be compared"),
        ("print(x)", "only None"),
    ],
)
def test_a_solution_whose_value_would_not_arrive_is_the_authors_error(tmp_path, right, says):
    item = item_for(tmp_path, "anything", right, right)
    assert item.status == "grader_error" and says in item.message


def test_a_declared_form_accepts_what_converts_to_an_array(tmp_path):
    assert item_for(tmp_path, "vector", "x", FRAME).status == "passed"


def test_an_argument_that_would_not_arrive_is_the_authors_error(tmp_path):
    rubric = RUBRIC.replace("rng.normal(size=6)", "(each for each in rng.normal(size=6))")
    item = item_for(tmp_path, "scalar", "sum(x)", "sum(x)", rubric)
    assert item.status == "grader_error" and "generator" in item.message


@pytest.mark.parametrize(
    ("draw", "right"),
    [
        ("rng.uniform(0.005, 0.04, 6)", "1 / x"),
        ("rng.normal(scale=0.001, size=6)", "1 / x"),
        ("rng.uniform(0, 0.5, 6)", "1 / np.diff(np.sort(x))"),  # round numbers are tied
    ],
)
def test_rounding_the_first_case_does_not_break_it(tmp_path, draw, right):
    rubric = RUBRIC.replace("rng.normal(size=6)", draw)
    guarded = f"np.nan_to_num({right}, posinf=0, neginf=0)"
    assert item_for(tmp_path, "vector", right, guarded, rubric).status == "passed"


def test_shared_tells_shapes_and_types_apart(tmp_path):
    rubric = """
        code.function("f", {{"y": {form}}})
        once = shared(lambda student, x: student.f(x))

        @hw.question("1", "Q").holds("f", points=1)
        def differs(student):
            "It describes each."
            zeros = np.zeros((2, 3)), np.zeros((3, 2)), np.zeros((3, 2), int)
            require(len({{once(student, x) for x in zeros}}) == 3, "Two are alike.")
    """
    describe = "f'{x.shape} {x.dtype}'"
    assert item_for(tmp_path, "text", describe, describe, rubric).status == "passed"
