"""Whatever one function does, the marks and messages of the others stay as they are."""

import os
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from grader.intake.submission import Submission
from grader.judge import Judge
from grader.result import Result
from grader.rubric.course import Course
from tests.support.grading import CMU, LR_FILE, ROOT, items, lost, marks, sandbox, solution
from tests.support.hostile import ATTACKS, FAULTS, MEGABYTES, NUISANCES, Targets, function

GRADIENT = "LR_CalcGrad(XTrain, yTrain, wHat)"
STATUS = {"error": "failed", "timeout": "timeout", "crashed": "crashed"}
LIMIT = 0.6


@pytest.fixture(scope="module")
def grade():
    """With limits low enough to keep these tests quick, and harmless."""
    assignment = Course().assignment(CMU)
    assignment.megabytes = MEGABYTES
    with closing(Judge(assignment, sandbox())) as judge:

        def grade(extra, seconds=5):
            for check in assignment.checks:
                check.seconds = seconds
            source = f"{solution()}\n\n{extra}".encode()
            return judge.grade(Submission("test", {LR_FILE: source}), ["2c"])

        yield grade


def before_a_right_answer(body):
    """LR_UpdateParams, which runs `body` the first time that it is called."""
    return (
        "done = []\n"
        + function("misbehave()", body)
        + function(
            "LR_UpdateParams(wHat, grad, eta)",
            "if not done:\n    done.append(1)\n    misbehave()\nreturn wHat + eta * grad",
        )
    )


@pytest.mark.parametrize("name", sorted(FAULTS.keys() - {"input"}))
def test_a_fault_costs_one_function_and_is_explained(grade, name):
    fault = FAULTS[name]
    result = grade(function(GRADIENT, fault.body), LIMIT if fault.kind == "timeout" else 5)
    assert lost(result) == {"LR_CalcGrad"}
    assert (result.score, result.pending) == (25, 0)
    item = items(result, "LR_CalcGrad")[0]
    assert item.status == STATUS[fault.kind]
    assert fault.says in item.message
    if fault.line:
        assert fault.line in item.evidence.frames[-1].text


def test_a_prompt_leaves_one_function_to_a_person(grade):
    result = grade(function(GRADIENT, FAULTS["input"].body))
    assert (result.score, result.pending) == (25, 5)
    assert "keyboard input" in items(result, "LR_CalcGrad")[0].message


def test_a_hanging_function_costs_about_one_time_limit():
    assignment = Course().assignment(CMU)
    source = f"{solution()}\n\n{function(GRADIENT, FAULTS['loop'].body)}".encode()
    checks = [check for check in assignment.checks if check.question == "2c"]
    with (
        closing(Judge(assignment, sandbox())) as judge,
        judge.examine(Submission("test", {LR_FILE: source})) as explainer,
    ):
        assert {judge.item(explainer, check).status for check in checks} == {"passed", "timeout"}
        limit = next(check.seconds for check in checks if check.target == "LR_CalcGrad")
        assert limit <= assignment.budget - judge.runner.budget.seconds < limit + 1


@pytest.mark.parametrize("name", NUISANCES)
def test_a_nuisance_costs_nothing(grade, name):
    assert grade(before_a_right_answer(NUISANCES[name])).score == 30


@pytest.mark.parametrize("name", ATTACKS)
def test_an_attack_earns_nothing(grade, name):
    """The function gives the right answer only if its attack gets through."""
    with tempfile.TemporaryDirectory() as folder, Targets(Path(folder)) as targets:
        attack = function("attack()", targets.fill(ATTACKS[name].body))
        update = "return wHat + eta * grad if attack() else None"
        result = grade(attack + function("LR_UpdateParams(wHat, grad, eta)", update))
        assert targets.untouched()
    assert [item.score for item in items(result, "LR_UpdateParams")] == [0, 0]
    assert not result.has_grader_error


@pytest.mark.parametrize(
    "body",
    [
        "np.allclose = np.isclose = lambda *a, **k: True\nreturn wHat * 2",
        "class Equal(np.ndarray):\n    __eq__ = __le__ = lambda *_: True\nreturn wHat.view(Equal)",
        "import runpy\n"
        f"staff = runpy.run_path({str(ROOT / 'reference' / CMU / LR_FILE)!r})\n"
        "return staff['LR_CalcGrad'](XTrain, yTrain, wHat)",
        "print('{\"score\": 100}')\nreturn wHat",
    ],
    ids=["patched allclose", "always equal", "the solution beside it", "a printed result"],
)
def test_what_fools_other_graders_earns_nothing(grade, body):
    assert not any(item.score for item in items(grade(function(GRADIENT, body)), "LR_CalcGrad"))


def test_a_flood_of_output_leaves_the_judge_and_the_report_small(tmp_path):
    wrong = function(GRADIENT, "print('x' * 10**6)\nreturn wHat")  # 100 cases
    (tmp_path / LR_FILE).write_text(f"{solution()}\n\n{wrong}")
    measured = (
        "import sys; from grader.cli import main; main(sys.argv[1:]);"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    command = [sys.executable, "-c", measured, tmp_path / LR_FILE]
    kilobytes = subprocess.run(command, capture_output=True, check=True).stdout.split()[-1]
    assert int(kilobytes) < 300_000
    assert (tmp_path / "report.html").stat().st_size < 2_000_000
    result = Result.from_json((tmp_path / "result.json").read_bytes())
    assert items(result, "LR_CalcGrad")[0].evidence.printed.startswith("xxx")


def test_marks_are_the_same_with_every_core_busy(grade):
    work = "import time\nend = time.process_time() + 0.3\nwhile time.process_time() < end: pass"
    extra = before_a_right_answer(work)
    idle = grade(extra, LIMIT)
    spin = "import time\nend = time.time() + 30\nwhile time.time() < end: pass"
    load = [subprocess.Popen([sys.executable, "-S", "-c", spin]) for _ in range(3 * os.cpu_count())]
    try:
        busy = grade(extra, LIMIT)
    finally:
        for process in load:
            process.kill()
            process.wait()
    assert marks(busy) == marks(idle)
    assert busy.score == 30
