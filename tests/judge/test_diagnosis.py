from itertools import islice

import pytest

from tests.support.courses import grade_work, write_course
from tests.support.grading import grade_lr, items

SOLUTION = """
    import numpy as np

    def right(X):
        return float(np.sum(X**2)), np.tanh(X.sum(axis=0)), np.exp(X)

    def f(X):
        total, columns, table = right(X)
        return total, columns, table
"""
RUBRIC = """
    code.function("f", {"total": scalar, "columns": vector, "table": matrix})

    @recipe(n=range(3, 9), d=range(2, 8), handout={"d": 4})
    def table(rng, n, d):
        return rng.normal(size=(n, d))

    hw.question("1", "Q").matches("f", table, points=4)
"""
RETURN = "return total, columns, table"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return write_course(tmp_path_factory.mktemp("course"), SOLUTION, RUBRIC)


def item_for(course, statement):
    source = SOLUTION.replace(RETURN, f"n, d = X.shape\n        {statement}\n        {RETURN}")
    return grade_work(course, source).items[0]


@pytest.mark.parametrize(
    ("statement", "says"),
    [
        ("columns = -columns", "`columns` has the wrong sign"),
        ("total /= n", "divided by n"),
        ("columns *= n", "times n"),
        ("total *= 2", "twice"),
        ("total /= np.log(2)", "1 / ln 2"),
        ("table *= 0.3", "0.3 times"),
        ("total += 1.5", "1.5 above"),
        ("columns = 1 - columns", "1 minus"),
        ("table = table.T", "transpose"),
        ("columns = columns[::-1]", "another order"),
        ("columns[0] = 7", "first entry"),
        ("columns[-1] = 7", "last entry"),
        ("total += n != d", "only when n = d"),
        ("assert n > d", "only when n > d"),
        ("total, columns = columns, total", "returned in another order"),
    ],
)
def test_a_relation_is_named_without_any_authoring(course, statement, says):
    item = item_for(course, statement)
    assert says in item.diagnosis
    assert item.score == 0


def test_code_that_is_right_at_the_handouts_sizes_gets_part_marks(course):
    item = item_for(course, "columns = columns.reshape(4)")
    assert (item.status, item.score) == ("partial", 2)
    assert "d = 4" in item.diagnosis


@pytest.fixture(scope="module")
def large_course(tmp_path_factory):
    """The handout's sizes are large, and `g` has only a property, with few cases."""
    solution = "def f(X): return X.mean(axis=0)\ndef g(X): return X - X.mean(axis=0)"
    rubric = """
        code.function("f", {"means": vector}); code.function("g", {"centred": matrix})

        @recipe(n=range(3, 9), d=range(2, 8), handout={"n": 300, "d": 10})
        def table(rng, n, d):
            return rng.normal(size=(n, d))

        part = hw.question("1", "Q")
        part.matches("f", table, points=4)

        @part.holds("g", table, points=2, cases=3)
        def is_centred(student, X):
            "Each column has mean 0."
            expect(student.g(X).mean(axis=0), np.zeros(X.shape[1]))
    """
    return write_course(tmp_path_factory.mktemp("course"), solution, rubric)


@pytest.mark.parametrize(
    ("means", "says"),
    [
        ("X.sum(axis=0) / 300", "when n = 300, as"),
        ("X.mean(axis=0).reshape(10)", "when d = 10, as"),
        ("X.reshape(300, 10).mean(axis=0)", "when n = 300 and d = 10, as"),
    ],
)
def test_only_the_sizes_that_matter_are_named_in_comparisons_and_properties(
    large_course, means, says
):
    for target, body, half in (("f", means, 2), ("g", f"X - {means}", 1)):
        source = f"def {target}(X): return {body}"
        [item] = grade_work(large_course, source, only=[target]).items
        assert (item.status, item.score) == ("partial", half)
        assert says in item.diagnosis


@pytest.mark.parametrize("means", ["X.reshape(300, 10)[0]", "X.mean(axis=0) * (X[0, 0] > -0.5)"])
def test_code_that_is_wrong_at_the_handouts_sizes_too_gets_nothing(large_course, means):
    source = f"def f(X): return {means}\ndef g(X): return X - {means}"
    assert not any(
        item.mistake == "handout-only" for item in grade_work(large_course, source).items
    )


def test_one_case_at_the_handouts_sizes_is_enough_to_make_an_attempt(tmp_path):
    course = write_course(tmp_path, SOLUTION, RUBRIC.replace("points=4", "points=4, cases=2"))
    assert item_for(course, "X.reshape(n, 4)").score == 2


def test_only_two_cases_have_the_handouts_sizes_if_those_are_large(large_course):
    recipe = large_course.assignment("tiny").checks[0].recipe
    assert sum(len(case.args[0]) == 300 for case in islice(recipe.cases("a", None), 100)) == 2


@pytest.mark.parametrize(
    "statement",
    ["total += X[0, 0]", "columns = np.sin(columns)", "total *= 1 + (X[0, 0] > 0)", "1 / 0"],
)
def test_when_nothing_fits_nothing_is_said(course, statement):
    item = item_for(course, statement)
    assert (item.status, item.diagnosis) == ("failed", None)


def test_the_same_unexplained_output_gets_the_same_fingerprint(course):
    first, again, other = (
        item_for(course, statement).fingerprint
        for statement in ("total += X[0, 0]", "total = X.flat[0] + total", "total += X[1, 0]")
    )
    assert first == again != other


def test_rival_mistakes_are_not_named(tmp_path):
    mistakes = """
        from grader import Mistake
        MISTAKES = [
            Mistake("f", name, change={"return total,": f"return total + {term},"}, hint=name)
            for name, term in [("one", "X[0, 0]"), ("other", "X.flat[0]"), ("third", "X[1, 1]")]
        ]
    """
    course = write_course(tmp_path, SOLUTION, RUBRIC, mistakes=mistakes)
    assert item_for(course, "total += X[0, 0]").diagnosis is None
    assert item_for(course, "total += X[1, 1]").diagnosis == "third"


@pytest.mark.parametrize(
    ("logits", "mistake"),
    [
        ("np.dot(XTrain, wHat)", "ones-column-expected"),
        ("np.dot(XTrain.T, wHat)", None),
        ("wHat[-1] + XTrain @ wHat[:-1]", "bias-last"),
        ("XTrain @ wHat[1:]", "bias-left-out"),
        ("wHat[0] + XTrain @ wHat[1:].reshape(10, 1)", "handout-only"),
    ],
)
def test_a_known_mistake_is_named_however_it_is_written(logits, mistake):
    result = grade_lr(change=[("logits = _design(XTrain) @ wHat", f"logits = {logits}")])
    assert items(result, "LR_CalcObj")[0].mistake == mistake


def test_a_student_keeps_one_convention_across_the_cases():
    wavering = ("np.array(objVals)", "np.array(objVals)[len(objVals) % 2 :]")
    assert items(grade_lr(change=[wavering]), "LR_GradientAscent")[0].status == "failed"


def test_a_mistake_that_shows_in_two_methods_costs_in_one(tmp_path):
    solution = """
        class Summary:
            def __init__(self, x):
                self.centre = x.mean()

            def above(self):
                return self.centre + 1

            def below(self):
                return self.centre - 1
    """
    rubric = """
        @recipe()
        def numbers(rng):
            return rng.normal(size=3)

        part = hw.question("1", "Q")
        for method in ("above", "below"):
            code.function(f"Summary.{method}", {"y": scalar})

            @part.compares(f"Summary.{method}", numbers, points=1, cases=5)
            def value(code, x, method=method):
                "Is right."
                return getattr(code.Summary(x), method)()
    """
    mistakes = """
        from grader import Mistake
        METHODS = ["Summary.above", "Summary.below"]
        MISTAKES = [Mistake(METHODS, "sum", change={"mean": "sum"}, hint="Look.")]
    """
    course = write_course(tmp_path, solution, rubric, mistakes=mistakes)
    above, below = grade_work(course, solution.replace("mean", "sum")).items
    assert (above.mistake, above.score) == ("sum", 0)
    assert (below.caused_by, below.score) == (["Summary.above"], 1)
