"""Whole Octave submissions, through the real judge."""

import subprocess
import tarfile

import pytest

from grader.languages.choosing import stubs as generate
from tests.support.grading import (
    LR_FILE,
    grade_files,
    grade_lr,
    grade_path,
    items,
    judge,
    lost,
    solution,
)
from tests.support.octave import EXAMPLE, right

pytestmark = pytest.mark.usefixtures("octave")

LOOPS = {
    "LR_CalcObj": """
        obj = 0;
        for i = 1:size(XTrain, 1)
          z = wHat(1);
          for j = 1:size(XTrain, 2)
            z += wHat(j + 1) * XTrain(i, j);
          endfor
          obj += yTrain(i) * z - log(1 + e ^ z);
        endfor
    """,
    "LR_CalcGrad": """
        [n, p] = size(XTrain)
        grad = zeros(1, p + 1)
        for i = 1:n
          x = [1, XTrain(i, :)];
          for j = 1:p + 1
            grad(j) += x(j) * (yTrain(i) - sigmoid(x * wHat));
          end
        end
        grad = grad';
    """,
}


def grade(files):
    return grade_files(files, only=["2c"])


def stubs():
    return {name: text.decode() for name, text in generate(judge().assignment).items()}


def statuses(result, target):
    return {item.status for item in items(result, target)}


@pytest.mark.parametrize("spelling", ["LR_CheckConv", "LR_CheckConvg"])
def test_a_right_tar_gets_full_marks_and_the_rest_waits(tmp_path, spelling):
    for name, text in right().items():
        (tmp_path / name.replace("LR_CheckConvg", spelling)).write_text(
            text.replace("LR_CheckConvg", spelling)
        )
    with tarfile.open(tmp_path / "hw4.tar", "w") as archive:
        for path in tmp_path.glob("*.m"):
            archive.add(path, f"hw4/code/{path.name}")
    result = grade_path(tmp_path / "hw4.tar")
    assert {(item.question == "2c", item.status) for item in result.items} == {
        (True, "passed"),
        (False, "pending"),
    }
    assert (result.score, result.advice) == (30, [])


@pytest.mark.slow
def test_loops_over_every_entry_are_given_time():
    assert grade(right(**LOOPS)).score == 30


def test_the_mean_for_the_sum_is_diagnosed_as_in_python():
    in_octave = grade({**right(), "LR_CalcGrad.m": (EXAMPLE / "LR_CalcGrad.m").read_text()})
    in_python = grade_lr(
        change=[("(yTrain - probabilities)", "(yTrain - probabilities) / len(XTrain)")]
    )
    ours, theirs = (
        [(item.score, item.mistake, item.diagnosis, item.caused_by) for item in result.items]
        for result in (in_octave, in_python)
    )
    assert ours == theirs
    assert items(in_octave, "LR_CalcGrad")[0].mistake == "mean-for-sum"


def test_length_as_the_row_count_is_caught_and_the_snippet_shows_it(octave):
    result = grade_path(EXAMPLE, only=["LR_PredictLabels", "LR_CalcGrad"])
    for target, shown in (("LR_PredictLabels", "dimensions mismatch"), ("LR_CalcGrad", None)):
        evidence = items(result, target)[0].evidence
        command = [octave, "--norc", "--no-history", "--eval", evidence.snippet]
        ran = subprocess.run(command, cwd=EXAMPLE, capture_output=True, text=True, check=False)
        assert evidence.language == "octave"
        if shown:
            assert shown in ran.stderr and shown in items(result, target)[0].message
            assert evidence.frames[-1].place == "LR_PredictLabels.m, line 3"
        else:
            printed = [float(word) for word in ran.stdout.split()[2:]]
            reported = [float(row[0]) for row in evidence.actual.rows]
            assert printed == pytest.approx(reported, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "body", "status", "line"),
    [
        ("LR_CalcObj", "obj = 1;\nwhile true, end", "timeout", 3),
        ("LR_CalcGrad", "n = 1;\ngrad = XTrain' * (yTrain - ;", "failed", 3),
        ("LR_CheckConvg", "keyboard\nhasConverged = oldObj;", "failed", 2),
    ],
)
def test_a_fault_costs_only_its_function(monkeypatch, name, body, status, line):
    monkeypatch.setattr("grader.languages.octave.language.SLOWNESS", 0.5)  # or the hangs take long
    result = grade(right(**{name: body}))
    target = name.removesuffix("g")
    assert (lost(result), result.pending) == ({target}, 0)
    item = items(result, target)[0]
    assert item.status == status
    assert item.evidence.frames[-1].place == f"{name}.m, line {line}"


def test_an_ascent_that_skips_a_helper_loses_the_rule_alone():
    files = right()
    files["LR_GradientAscent.m"] = files["LR_GradientAscent.m"].replace(
        "LR_UpdateParams(wHat, LR_CalcGrad(XTrain, yTrain, wHat), 0.01);",
        "wHat + 0.01 * LR_CalcGrad(XTrain, yTrain, wHat); % LR_UpdateParams",
    )
    (item,) = [item for item in grade(files).items if item.status != "passed"]
    assert (item.max_score, "does not call `LR_UpdateParams`" in item.message) == (0.5, True)


def test_functions_may_all_lie_in_one_script():
    files = right()
    script = "1;\n" + "".join(text for name, text in files.items() if name != "main.m")
    assert grade({"hw4.m": script + files["main.m"]}).score == 30


@pytest.mark.parametrize(
    "files",
    [
        lambda: {name: text for name, text in stubs().items() if name.endswith(".m")},
        stubs,
        lambda: right(**{name[:-2]: "" for name in right() if name.startswith("LR")}),
        lambda: right(
            LR_CalcObj="obj = 0;",
            LR_CalcGrad="p = size(XTrain, 2) + 1; grad = zeros(p, 1);",
            LR_UpdateParams="wHat = zeros(size(wHat));",
            LR_CheckConvg="hasConverged = true;",
            LR_GradientAscent="p = size(XTrain, 2) + 1; wHat = zeros(p, 1); objVals = [];",
            LR_PredictLabels="yHat = 0 * yTest; numErrors = 0;",
        ),
    ],
)
def test_templates_earn_nothing(files):
    result = grade(files())
    assert (result.score, result.pending) == (0, 0)


def test_each_template_is_valid_octave(octave, tmp_path):
    templates = {name: text for name, text in stubs().items() if name.endswith(".m")}
    for name, text in templates.items():
        (tmp_path / name).write_text(text)
    code = "".join(f"try, {name[:-2]}(); catch e, disp(e.message); end\n" for name in templates)
    ran = subprocess.run([octave, "--norc", "--eval", code], cwd=tmp_path, capture_output=True)
    assert ran.stdout.decode().count("(question 2c) is not implemented") == 6
    header = "function [yHat, numErrors] = LR_PredictLabels(XTest, yTest, wHat)\n  % Give each"
    assert templates["LR_PredictLabels.m"].startswith(header)


def test_the_other_languages_templates_change_nothing():
    assert grade({**stubs(), LR_FILE: solution()}).score == 30
    python_begun = stubs()[LR_FILE] + "\ndef LR_UpdateParams(wHat, grad, eta): return wHat\n"
    result = grade({**stubs(), **right(), LR_FILE: python_begun})
    assert result.score == 30
    assert "Graded your Octave functions, not the Python `LR_UpdateParams`." in result.notes


def test_typed_answers_are_checked_against_the_octave_functions():
    answers = solution(name="answers.py") + "\nTEST_ERRORS = 10\nITERATIONS = 5\n"
    files = {**stubs(), **right(), "answers.py": answers}
    result = grade_files(files, only=["1a", "2d", "2e", "2f"])
    assert lost(result) == {"ITERATIONS"}
    assert statuses(result, "TEST_ERRORS") == statuses(result, "density") == {"passed"}
    assert (
        statuses(result, "count_test_errors") == statuses(result, "plot_objective") == {"pending"}
    )


def test_without_octave_nothing_is_lost(monkeypatch):
    judge()
    monkeypatch.setenv("PATH", "")
    result = grade_files({**right(), "answers.py": solution(name="answers.py")})
    assert not lost(result)
    assert statuses(result, "density") == {"passed"}
    assert {item.status for item in result.items if item.question == "2c"} == {"grader_error"}
    assert "Octave is not installed" in items(result, "LR_CalcObj")[0].message
