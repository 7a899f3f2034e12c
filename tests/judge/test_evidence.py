import re
import subprocess
import sys

import numpy as np
import pytest

from grader.judge.explaining.evidence import show
from tests.support.courses import grade_work, write_course
from tests.support.grading import CMU, LR_FILE, ROOT, grade_files, grade_lr, items, solution

GRADIENT = "return design.T @ (yTrain - probabilities)"

MODEL = """
    class Mean:
        def __init__(self, shift):
            self.shift = shift

        def fit(self, X):
            self.mean = X.mean(axis=0)
            return self

        def predict(self, X):
            return X @ self.mean + self.shift
"""
MODEL_RUBRIC = """
    code.function("Mean.fit")
    code.function("Mean.predict", {"y": vector})

    @recipe(n=range(3, 9))
    def rows(rng, n):
        return rng.normal(size=(n, 2))

    @hw.question("1", "Q").compares("Mean.predict", rows, points=1, cases=5)
    def predictions(code, X):
        "Predicts."
        model = code.Mean(shift=0.5)
        model.fit(X)
        model.shift = model.shift * 2
        return model.predict(X[:2])
"""


def pasted(folder, name, source, snippet):
    (folder / name).write_text(source)
    run = subprocess.run(
        [sys.executable, "-c", snippet], cwd=folder, capture_output=True, text=True
    )
    return run.stdout + run.stderr


def assert_shows(output, shown):
    output = output.replace("True", "True 1").replace("False", "False 0")
    printed = np.array(re.findall(r"-?\d+\.?\d*(?:e[-+]?\d+)?", output), float)
    for cell in [cell for row in shown.rows for cell in row if cell != "…"] or [shown.text]:
        assert cell in output or np.isclose(printed, float(cell), rtol=1e-4).any(), (cell, output)


def test_a_failure_shows_a_small_round_input_and_both_values():
    evidence = items(grade_lr(change=[(GRADIENT, f"{GRADIENT} * [[1], [1], [2]]")]), "LR_CalcGrad")[
        0
    ].evidence
    assert [(shown.name, shown.shape) for shown in evidence.inputs] == [
        ("XTrain", "(3, 2)"),
        ("yTrain", "(3, 1)"),
        ("wHat", "(3, 1)"),
    ]
    assert all(len(cell) <= 4 for row in evidence.inputs[0].rows for cell in row)
    assert evidence.actual.marked == evidence.expected.marked == [(2, 0)]
    assert "within" in evidence.tolerance


@pytest.mark.parametrize(("condition", "shape"), [("n > 6", "(7, 2)"), ("p >= 5", "(3, 5)")])
def test_hypothesis_shrinks_a_failure_that_needs_a_larger_input(condition, shape):
    wrong = f"n, p = XTrain.shape\n    {GRADIENT} + ({condition})"
    evidence = items(grade_lr(change=[(GRADIENT, wrong)]), "LR_CalcGrad")[0].evidence
    assert evidence.inputs[0].shape == shape
    assert all(len(cell) <= 4 for row in evidence.inputs[0].rows for cell in row)


def test_an_exception_shows_the_students_lines_the_shapes_and_the_output():
    wrong = "print('here', 'x' * 9000)\n    return design @ yTrain.T"
    item = items(grade_lr(change=[(GRADIENT, wrong)]), "LR_CalcGrad")[0]
    [frame] = item.evidence.frames
    assert item.message.startswith("ValueError")
    assert (frame.file, frame.text.strip()) == (LR_FILE, "return design @ yTrain.T")
    assert frame.shapes == {"design": "(3, 3)", "yTrain": "(3, 1)"}
    assert item.evidence.printed.startswith("here xxx")
    assert len(item.evidence.printed) < 2100


def test_every_snippet_of_the_example_runs_and_shows_the_same_value(tmp_path):
    source = (ROOT / "examples" / CMU / LR_FILE).read_text()
    failures = [i.evidence for i in grade_files({LR_FILE: source}, only=["2c"]).items if i.evidence]
    assert len(failures) >= 4
    for evidence in failures:
        output = pasted(tmp_path, LR_FILE, source, evidence.snippet)
        assert "Traceback" not in output
        if evidence.actual:
            assert_shows(output, evidence.actual)


def test_the_snippet_of_an_exception_raises_it(tmp_path):
    source = solution().replace(GRADIENT, "return design[99]")
    item = items(grade_files({LR_FILE: source}, only=["LR_CalcGrad"]), "LR_CalcGrad")[0]
    assert item.message in pasted(tmp_path, LR_FILE, source, item.evidence.snippet)


def test_the_snippet_of_a_method_rebuilds_its_object(tmp_path):
    course = write_course(tmp_path, MODEL, MODEL_RUBRIC)
    source = (tmp_path / "reference/tiny/work.py").read_text()
    assert grade_work(course, source).score == 1
    source = source.replace("X.mean(", "X.sum(")
    evidence = grade_work(course, source).items[0].evidence
    assert_shows(pasted(tmp_path, "work.py", source, evidence.snippet), evidence.actual)


def test_an_object_outlives_the_replacement_of_its_worker(tmp_path):
    course = write_course(tmp_path, MODEL, MODEL_RUBRIC.replace("cases=5", "cases=1"))
    spin = "threading.Thread(target=sum, args=[(i for i in range(10**8))], daemon=True).start()"
    source = MODEL.replace("return self", f"import threading; {spin}")
    assert grade_work(course, source).score == 1


def test_a_large_value_is_cut_down_to_where_it_differs():
    values = np.arange(400.0).reshape(40, 10)
    shown = show("table", values, values == 259)
    [(row, column)] = shown.marked
    assert shown.rows[row][column] == "259"
    assert len(shown.rows) <= 12


def test_a_wrong_typed_answer_is_not_shown_the_right_one():
    result = grade_files({"answers.py": "BOUNDARY_SHAPE = 'sigmoid'"}, only=["BOUNDARY_SHAPE"])
    assert result.items[0].status == "failed"
    assert b"hyperplane" not in result.to_json()


def test_advice_costs_nothing():
    result = grade_lr(
        change=[
            ("return wHat + eta * grad", "wHat += eta * grad\n    return wHat"),
            ("np.logaddexp(0, logits)", "np.log(1 + np.exp(logits))"),
        ]
    )
    assert result.score == result.max_score
    advice = {each.target: each.message for each in result.advice}
    assert "`wHat` in place" in advice.pop("LR_UpdateParams")
    assert "overflows" in advice.pop("LR_CalcObj")
    assert not advice
    assert not grade_lr().advice


def test_a_dict_of_arrays_is_shown_as_a_table_for_each(tmp_path):
    rubric = """
    @recipe()
    def layers(rng):
        return {"w": rng.normal(size=(2, 3)), "b": rng.normal(size=3)}
    hw.question("1", "Q").matches("f", layers, points=1)
    """
    course = write_course(tmp_path, "def f(p): return p['w'] + p['b']", rubric)
    [item] = grade_work(course, "def f(p): return p['w']").items
    assert [each.name for each in item.evidence.inputs] == ["p['w']", "p['b']"]
    assert len(item.evidence.inputs[0].rows) == 2
