from itertools import islice

import numpy as np
import pytest

from grader import assume, recipe
from grader.errors import AssignmentError, UsageError
from grader.rubric.course import Course
from tests.support.courses import write_course
from tests.support.grading import CMU


@recipe(n=range(3, 9), handout={"n": 50})
def numbers(rng, n):
    values = rng.normal(size=n)
    assume(values[0] > 0)
    return values


def draw(seed):
    return [case.args[0] for case in islice(numbers.cases(seed, None), 20)]


def test_cases_depend_on_the_seed_alone():
    assert all(map(np.array_equal, draw("a"), draw("a")))
    assert not any(map(np.array_equal, draw("a"), draw("b")))


def test_the_first_case_is_the_simplest_and_some_are_the_handouts():
    first, *others = draw("a")
    assert first.shape == (3,)
    assert np.array_equal(first, first.round(1))
    assert sum(len(values) == 50 for values in others) == 4
    assert all(values[0] > 0 for values in others)


@pytest.mark.parametrize(
    ("rubric", "says"),
    [
        ('hw.question("1", "Q").matches("g", points=1)', "line 4: g is not declared"),
        ('code.function("f")\ncode.function("f")', "line 5: f is declared twice"),
        ('code.function("f", {"y": "vector"})', "line 4: the form of y"),
        ('code.function("f")\nhw.question("1", "Q").matches("f", len, points=1)', "not a recipe"),
        ('code.function("f")\nhw.question("1", "Q").matches("f", points=1, case=3)', "'case'"),
        ("@recipe(m=[1])\ndef r(rng, n): pass", "has no parameter m"),
        ("@recipe(n=2)\ndef r(rng, n): pass", "needs a list of values for n"),
        ('code.function("f", scalar)', "name each output of f"),
        ('code.function("f")\ncode.function("g", uses="f")', "`uses` takes a list"),
        ('hw.forbid_imports("scipy", targets=[])', "`modules` takes a list"),
        ('hw.question("1", "Q").prose("a", "A", points=np.nan)', "`points` should be a number"),
        ('code.function("f")\nhw.question("1", "Q").matches("f", points=1, atol=np.inf)', "`atol`"),
        ('Assignment("A", seconds="5")', "`seconds` should be a number"),
        ("x = 1\ny = z", "line 5: NameError"),
        ("def (", "line 4: invalid syntax"),
    ],
)
def test_a_mistake_in_a_rubric_gives_its_file_and_line(tmp_path, rubric, says):
    course = write_course(tmp_path, "def f(): pass", rubric)
    with pytest.raises(AssignmentError, match=r"rubric\.py, line \d") as caught:
        course.assignment("tiny")
    assert says in str(caught.value)


@pytest.mark.parametrize("id", Course().ids())
def test_each_solution_is_recognised_from_the_names_of_its_code(id):
    targets = Course().assignment(id).targets.values()
    assert (
        Course().recognise({n for t in targets if t.kind == "code" for n in (t.root, t.file)}).id
        == id
    )


@pytest.mark.parametrize(
    ("names", "id"),
    [
        ({"LR_CheckConvg"}, CMU),
        ({"LR_CalcObj", "logistic_regression.py", "logistic", "LR_CalcGrad"}, CMU),
        ({"logistic_predict", "evaluate", "logistic", "logistic_regression.py"}, "sta314-hw3"),
        ({"logistic_predict", "evaluate", "logistic", "logistic.py"}, "csc411-a1"),
        ({"logistic_predict", "evaluate", "logistic", "run_logistic_regression"}, "sta314-hw3"),
    ],
)
def test_a_partial_submission_is_recognised(names, id):
    assert Course().recognise(names).id == id


@pytest.mark.parametrize("names", [{"main"}, {"logistic_predict", "evaluate", "logistic"}])
def test_an_unclear_case_asks_for_the_assignment(names):
    with pytest.raises(UsageError, match="--assignment"):
        Course().recognise(names)


def test_recognising_does_not_load_a_rubric_that_has_no_name_in_common(tmp_path):
    course = write_course(tmp_path, "def f(): pass", 'code.function("f", aliases=["g"])')
    (other := tmp_path / "reference" / "other").mkdir()
    (other / "rubric.py").write_text("raise ImportError('it was loaded')")
    (other / "network.py").write_text("def h(): pass")
    assert course.recognise({"f"}).id == course.recognise({"g"}).id == "tiny"
    with pytest.raises(AssignmentError, match="it was loaded"):
        course.recognise({"h"})


def test_data_that_lacks_a_file_is_refused(tmp_path):
    with pytest.raises(UsageError, match=r"lacks HW4Data\.mat"):
        Course().assignment(CMU, tmp_path)


def test_a_check_that_lacks_its_at_sign_is_not_passed_over(tmp_path):
    rubric = 'code.function("f")\nhw.question("1", "Q").holds("f", points=1)\ndef p(student): pass'
    with pytest.raises(AssignmentError, match="of f lacks its `@`"):
        write_course(tmp_path, "def f(): pass", rubric).assignment("tiny")


@pytest.mark.parametrize("name", ["CONVENTION", "MISTAKES"])
def test_a_convention_in_another_list_is_not_passed_over(tmp_path, name):
    mistakes = f'from grader import *\n{name} = [Convention("f", "c", change={{}})]'
    course = write_course(tmp_path, "def f(): pass", 'code.function("f")', mistakes=mistakes)
    with pytest.raises(AssignmentError, match="f/c is not in the list CONVENTIONS"):
        course.assignment("tiny")


def test_a_package_s_init_is_among_the_given_files(tmp_path):
    course = write_course(tmp_path, "", 'hw.question("1", "Q").matches("f", points=1)')
    (package := tmp_path / "reference" / "tiny" / "nn").mkdir()
    (package / "__init__.py").write_text("from .layers import f")
    (package / "layers.py").write_text("def f(): return 1")
    assert course.assignment("tiny").given_files == {"nn/__init__.py": b"from .layers import f"}
