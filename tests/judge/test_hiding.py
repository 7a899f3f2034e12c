"""What a hidden check expects is in nothing that a student gets."""

import pytest

from grader.platforms import PLATFORMS
from grader.platforms.bundle import plan
from grader.report import render_html, render_text
from tests.support import grading
from tests.support.courses import grade_work, write_course

SOLUTION = """
    import numpy as np
    def f(x):
        return 86421.0 + 0 * x
    def g(x):
        return 86421.0 + x * np.arange(10)
    VALUE = {"zebra": [86421.0] * 357}
"""
DECLARED = """
    code.function("f", {"y": scalar})
    code.function("g", {"ys": vector})
    code.value("VALUE")
    part = hw.question("1", "Q")
    fixed = recipe()(lambda: 2.0)
    drawn = recipe()(lambda rng: rng.uniform(1, 2))
    undrawn = recipe()(lambda rng: 2.0)
"""
WRONG = """
    import numpy as np
    def f(x):
        return 1.5
    def g(x):
        return x * np.arange(10)
    VALUE = {"zebra": [1.5]}
"""
SECRETS = ["8642", "8.642", "86419", "357 entries"]


def holds(target, body, options="fixed, public=False"):
    heading = f'@part.holds("{target}", {options}, points=1)'
    return f'{heading}\n    def check(student, x, reference):\n        "Right."\n        {body}'


HIDDEN = {
    "private": 'part.matches("f", drawn, points=1, public=False)',
    "one case": 'part.matches("f", fixed, points=1)',
    "one case, by chance": 'part.matches("f", undrawn, points=1)',
    "offset": 'part.matches("g", fixed, points=1)',
    "typed": 'part.matches("VALUE", points=1)',
    "expect": holds("f", "expect(student.f(x), reference.f(x))", "fixed"),
    "swapped": holds("f", "expect(86421.0, student.f(x))"),
    "difference": holds("f", "expect(86421.0 - student.f(x), 0)"),
    "message": holds("f", 'require(student.f(x) == 86421, "It should be 86421.")'),
    "name": holds("f", 'expect(student.f(x), 86421.0, name="86421")'),
    "deferred": holds("f", 'student.f(x) == 86421 or defer("It is not 86421.")'),
    "raised": holds("f", 'assert student.f(x) == 86421, "not 86421"'),
    "inherited": 'part.matches("g", fixed, points=1)\n    '
    + holds("g", 'require(student.g(x)[0] > 0, "Not positive.")', "drawn"),
}


def graded(folder, check, work=WRONG, **others):
    course = write_course(folder, SOLUTION, f"{DECLARED}    {check}", **others)
    return course.assignment("tiny"), grade_work(course, work)


def handed_back(assignment, result):
    texts = [result.to_json().decode(), render_html(result), render_text(result)]
    texts += [repr(each.output(plan(assignment, name), result)) for name, each in PLATFORMS.items()]
    return "\n".join(texts)


@pytest.mark.parametrize("check", HIDDEN)
def test_the_answer_is_nowhere(tmp_path, check):
    assignment, result = graded(tmp_path, HIDDEN[check])
    assert result.score == 0
    for item in result.items:
        item.fingerprint = None  # its digits may spell anything
        shown = item.evidence and (item.evidence.tolerance, item.evidence.expected)
        assert shown in (None, ("", None))
    text = handed_back(assignment, result)
    assert [secret for secret in SECRETS if secret in text] == []


@pytest.mark.parametrize(
    "check",
    [
        'part.matches("f", drawn, points=1)',
        holds("f", "expect(student.f(x), reference.f(x))", "drawn"),
    ],
)
def test_one_of_many_random_cases_is_shown(tmp_path, check):
    assignment, result = graded(tmp_path, check)
    assert result.items[0].evidence.expected.text == "86421"
    assert handed_back(assignment, result).count("86421") >= 2 + len(PLATFORMS)


def test_the_student_sees_their_input_their_value_and_a_known_mistake(tmp_path):
    mistakes = """
        from grader import Mistake
        MISTAKES = [Mistake("g", "m", change={"86421.0 + x": "x"}, hint="Add it.", credit=0.5)]
    """
    [item] = graded(tmp_path, HIDDEN["offset"], mistakes=mistakes)[1].items
    assert (item.score, item.diagnosis) == (0.5, "Add it.")
    assert [shown.text for shown in item.evidence.inputs] == ["2"]
    assert (item.evidence.actual.rows[0][:3], item.evidence.actual.marked) == (["0", "2", "4"], [])


@pytest.mark.parametrize(
    ("body", "says"),
    [("return 1 / 0", "ZeroDivisionError"), ("return [1, 2]", "should be one number")],
)
def test_an_error_and_a_wrong_form_are_explained(tmp_path, body, says):
    [item] = graded(tmp_path, HIDDEN["message"], f"def f(x): {body}")[1].items
    assert says in item.message


def test_a_fingerprint_does_not_depend_on_the_answer(tmp_path):
    def fingerprint(answer, work):
        check = f"""@part.compares("f", fixed, points=1)
    def check(code, x):
        "Right."
        return code.f(x) - {answer}"""
        return graded(tmp_path / f"{answer}{len(work)}", check, work)[1].items[0].fingerprint

    assert fingerprint(5, WRONG) == fingerprint(7, WRONG) != fingerprint(5, "def f(x): return 9")


def test_the_references_regions_are_only_for_code_that_has_found_them(tmp_path):
    body = """own, right = student.f(x), reference.f(x)
        sides = (lambda grid, at=at: grid[:, 0] * 1e5 > at for at in (own, right))
        options = {"labels": [0, 1], "class_names": "ab", "axis_labels": ("x", "y")}
        show_regions(student, "Sides", *sides, points=np.eye(2), **options)
        expect(own, right)"""
    check = holds("f", body, "fixed")
    wrong = graded(tmp_path / "wrong", check)[1]
    [regions] = wrong.items[0].figures
    assert (len(regions.actual), regions.expected) == (24, [])
    page = render_html(wrong)
    assert "Yours: decision" in page and "Reference: decision" not in page and "agree" not in page
    [regions] = graded(tmp_path / "right", check, SOLUTION)[1].items[0].figures
    assert regions.expected == regions.actual


def test_a_wrong_gaussian_rule_is_not_told_the_right_one():
    wrong = "\ndef bayes_rule(mu1, sigma):\n    return [-1, 1, 0.3]\n"
    files = {"answers.py": grading.solution("cs275p-hw3", "answers.py") + wrong}
    result = grading.grade_files(files, "cs275p-hw3", only=["bayes_rule"])
    assert result.score < 2
    text = handed_back(grading.judge("cs275p-hw3").assignment, result)
    assert "0.4472" not in text and "0.7071" not in text
