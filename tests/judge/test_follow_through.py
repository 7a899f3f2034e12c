import pytest

from tests.support.courses import grade_work, write_course
from tests.support.grading import LR_FILE, grade_files, grade_lr, items, lost, solution

GRADIENT = "return design.T @ (yTrain - probabilities)"
MEAN = (GRADIENT, f"{GRADIENT} / len(XTrain)")
WRONG_SIGN = (GRADIENT, "return design.T @ (probabilities - yTrain)")
UNKNOWN = (GRADIENT, f"{GRADIENT} - 0.3 * wHat")
RAISES = (GRADIENT, "return design @ (yTrain - probabilities).T")
UNPARSED = (GRADIENT, "return design.T @ (yTrain - probabilities")
CAPPED = (
    "    while True:\n",
    "    while True:\n        if len(objVals) > 300: return wHat, objVals\n",
)


@pytest.mark.parametrize(
    "change", [[MEAN], [UNKNOWN], [RAISES], [UNPARSED], [WRONG_SIGN], [WRONG_SIGN, CAPPED]]
)
def test_a_wrong_gradient_under_a_right_ascent_costs_only_the_gradient(change):
    result = grade_lr(change=change)
    assert lost(result) == {"LR_CalcGrad"}
    assert result.fix_first == ["LR_CalcGrad"]
    assert items(result, "LR_GradientAscent")[0].caused_by == ["LR_CalcGrad"]


@pytest.mark.parametrize(
    ("helper", "change"),
    [
        ("LR_CalcObj", ("float(np.sum(", "float(np.mean(")),
        ("LR_CalcObj", ("float(np.sum(", "3 * float(np.sum(")),
        ("LR_UpdateParams", ("wHat + eta * grad", "wHat + 0.5 * eta * grad")),
        ("LR_CheckConv", ("abs(newObj - oldObj) < tol", "abs(newObj - oldObj) > tol")),
        ("LR_CheckConv", ("abs(newObj - oldObj) < tol", "abs(newObj / oldObj - 1) < tol")),
    ],
)
def test_any_wrong_helper_costs_only_itself(helper, change):
    assert lost(grade_lr(change=[change])) == {helper}


@pytest.mark.parametrize("helper", [MEAN, UNKNOWN, RAISES])
@pytest.mark.parametrize(
    "caller", [("eta=0.01", "eta=0.02"), ("tol=0.001", "tol=0.004"), ("np.zeros(", "np.ones(")]
)
def test_a_wrong_helper_does_not_excuse_a_wrong_caller(helper, caller):
    result = grade_lr(change=[helper, caller])
    assert lost(result) == {"LR_CalcGrad", "LR_GradientAscent"}
    assert result.fix_first == ["LR_CalcGrad", "LR_GradientAscent"]


def test_a_wrong_convergence_test_does_not_excuse_a_wrong_tolerance():
    change = [("abs(newObj - oldObj) < tol", "newObj - oldObj < tol"), ("tol=0.001", "tol=0.01")]
    assert lost(grade_lr(change=change)) == {"LR_CheckConv", "LR_GradientAscent"}


def test_a_caller_that_hangs_by_itself_is_not_excused_by_a_helper_that_would_hang_it():
    never_stops = ("if LR_CheckConv(", "if len(objVals) < 0 and LR_CheckConv(")
    assert "LR_GradientAscent" in lost(grade_lr(change=[WRONG_SIGN, never_stops]))


@pytest.mark.parametrize("body", ["return np.zeros_like(wHat)", "raise NotImplementedError"])
def test_a_constant_or_missing_helper_earns_nothing_and_costs_its_caller_nothing(body):
    result = grade_lr(change=[(GRADIENT, body)])
    assert not any(item.score for item in items(result, "LR_CalcGrad"))
    assert lost(result) == {"LR_CalcGrad"} and not result.pending


def test_a_missing_objective_does_not_cost_the_gradient_check():
    result = grade_lr(change=[("def LR_CalcObj(", "def unrelated(")])
    assert lost(result) == {"LR_CalcObj"}


def test_an_ascent_that_bypasses_the_helpers_is_shown_the_rule():
    inline = (
        "LR_CheckConv(objVals[-2], objVals[-1], tol=0.001)",
        "objVals[-1] - objVals[-2] < 1e-3",
    )
    [item] = [item for item in grade_lr(change=[inline]).items if item.status != "passed"]
    assert "LR_CheckConv" in item.message
    assert item.evidence.frames[0].text.startswith("def LR_GradientAscent")


def test_a_number_that_agrees_with_a_constant_function_earns_nothing(tmp_path):
    rubric = """
        code.function("f", {"y": scalar})
        code.value("AT_TWO", scalar)
        part = hw.question("1", "Q")
        part.matches("f", recipe()(lambda rng: float(rng.normal())), points=1)

        @part.holds("AT_TWO", points=1)
        def is_own_value(student):
            "It is your own."
            expect(student.AT_TWO, student.f(2.0))
    """
    course = write_course(tmp_path, "def f(x): return 3 * x\nAT_TWO = 6", rubric)
    assert grade_work(course, "def f(x): return 4 * x\nAT_TWO = 8").score == 1
    assert grade_work(course, "def f(x): return 8\nAT_TWO = 8").score == 0


@pytest.mark.parametrize(
    ("style", "old", "new"),
    [
        ("loops", "grad[j][0] += error", "grad[j][0] += 2 * error"),
        ("loops", "w[0] + eta * g[0]", "w[0] + eta * g[9]"),
        ("flat", "np.ravel(wHat) + eta", "np.ravel(wHat)[9] + eta / 0"),
        ("flat", "np.abs(oldObj - newObj)", "np.abs(oldObj - newObj, 1, 2)"),
        ("matrices", "(oldObj - newObj) ** 2", "(oldObj - newObj)[5]"),
        ("matrices", "signed @ wHat", "wHat @ signed"),
    ],
)
def test_follow_through_does_not_depend_on_the_callers_style(style, old, new):
    source = solution(name=f"alternatives/{style}/{LR_FILE}")
    assert old in source
    result = grade_files({LR_FILE: source.replace(old, new)}, only=["2c"])
    assert len(lost(result)) == 1
    assert not result.pending


def test_a_helper_may_be_called_by_keyword():
    keywords = (
        "LR_CalcGrad(XTrain, yTrain, wHat),",
        "LR_CalcGrad(XTrain, wHat=wHat, yTrain=yTrain),",
    )
    assert lost(grade_lr(change=[RAISES, keywords])) == {"LR_CalcGrad"}


@pytest.mark.parametrize(
    ("style", "old", "new"),
    [
        ("flat", "np.log(1 - p + epsilon)", "np.log(1 + epsilon)"),  # it has a spare parameter
        ("loops", "w[0] + eta * g[0]", "w[0] + eta / g[0]"),  # it passes lists
        ("matrices", "sum(axis=0, keepdims=True).T", "sum(axis=1, keepdims=True).T"),
    ],
)
def test_the_solutions_helper_takes_and_gives_the_callers_spelling(style, old, new):
    source = solution(name=f"alternatives/{style}/{LR_FILE}")
    assert old in source
    result = grade_files({LR_FILE: source.replace(old, new)}, only=["LR_GradientAscent"])
    assert result.score == result.max_score


def test_a_caller_that_relies_on_an_update_in_place_loses_nothing():
    source = solution(name=f"alternatives/matrices/{LR_FILE}")
    wrong = source.replace("wHat += grad * eta", "wHat += grad * eta / 2")
    assert lost(grade_files({LR_FILE: wrong}, only=["2c"])) == {"LR_UpdateParams"}


def test_nothing_of_a_run_on_the_solutions_helpers_is_shown():
    spy = (
        "wHat = np.ones((XTrain.shape[1] + 1, 1)); print('seen', LR_CalcGrad(XTrain, yTrain, wHat))"
    )
    result = grade_lr(change=[RAISES, ("wHat = np.zeros((XTrain.shape[1] + 1, 1))", spy)])
    assert items(result, "LR_GradientAscent")[0].lost
    assert b"seen [[" not in result.to_json()


def test_calls_that_never_run_do_not_keep_the_rule():
    inline = "objVals[-1] - objVals[-2] < 1e-3 or (len(wHat) < 0 and LR_CheckConv())"
    change = [("LR_CheckConv(objVals[-2], objVals[-1], tol=0.001)", inline)]
    [item] = [item for item in grade_lr(change=change).items if item.status != "passed"]
    assert "never reaches its call to `LR_CheckConv`" in item.message
