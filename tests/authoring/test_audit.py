"""The audit must fail on assignments that are unfair or lax. CI runs it on the bundled ones."""

from textwrap import dedent

import pytest

from grader.cli import main
from tests.support.courses import write_course

SOLUTION = "import numpy as np\n\n\ndef f(x):\n    return np.sum(x * x) + 2\n"
DECLARED = """
    code.function("f", {"y": scalar})

    @recipe(n=range(3, 9))
    def numbers(rng, n):
        return rng.normal(size=n)

    part = hw.question("1", "Q")
"""
STRICT = DECLARED + '    part.matches("f", numbers, points=1, cases=20)\n'
LAX = (
    DECLARED
    + """
    @part.holds("f", numbers, points=1)
    def is_not_negative(student, x):
        "It is not negative."
        require(student.f(x) >= 0, "It is negative.")
"""
)
MISTAKE = 'from grader import Mistake\nMISTAKES = [Mistake("f", "slip", change={}, hint="Look.")]'


@pytest.fixture
def audit(tmp_path, capsys):
    def audit(rubric, *options, alternative=None, **others):
        write_course(tmp_path, SOLUTION, rubric, **others)
        if alternative:
            folder = tmp_path / "reference/tiny/alternatives/other"
            folder.mkdir(parents=True)
            (folder / "work.py").write_text(alternative)
        status = main(["audit", "--course", str(tmp_path), *options])
        return status, "".join(capsys.readouterr())

    return audit


def test_a_sound_assignment_passes_with_a_warning_of_too_few_solutions(audit):
    mistakes = MISTAKE.format({"np.sum": "np.mean"})
    status, output = audit(STRICT, alternative="def f(x): return 2 + x @ x", mistakes=mistakes)
    assert status == 0
    assert "(100.0%)" in output
    assert "f has 1" in output


def test_lax_checks_fail_with_the_survivors_as_diffs(audit):
    status, output = audit(LAX)
    assert status == 1
    assert "+    return np.mean(x * x) + 2" in output


def test_an_unfair_check_and_a_harmless_mistake_fail(audit):
    status, output = audit(
        STRICT.replace("cases=20", "cases=20, rtol=0, atol=1e-12"),
        "--no-mutants",
        alternative="def f(x): return 2 + x.astype('float32') @ x",
        mistakes=MISTAKE.format({"x * x": "x**2"}),
    )
    assert status == 1
    assert "other: 1.f.values: failed" in output
    assert "f/slip: f loses nothing" in output


def test_a_close_time_limit_gets_a_warning(audit):
    slow = (
        "import time\ndef f(x):\n    end = time.process_time() + 0.025\n"
        "    while time.process_time() < end: pass\n    return 2 + x @ x"
    )
    status, output = audit(
        STRICT.replace("=20", "=20, seconds=1"), "--no-mutants", alternative=slow
    )
    assert status == 0
    assert "s of its 1 s" in output


def test_a_mistake_that_no_longer_fits_the_solution_is_an_error(audit):
    status, output = audit(STRICT, mistakes=MISTAKE.format({"np.total": "np.mean"}))
    assert status == 2
    assert "mistakes.py" in output
    assert "'np.total' is not in the solution" in output


def test_a_mutant_that_is_an_accepted_convention_is_no_survivor(audit):
    change = {"+ 2": "- 2"}
    edits = f'from grader import *\nCONVENTIONS = [Convention("f", "minus", change={change})]'
    status, output = audit(STRICT, mistakes=edits)
    assert (status, "SURVIVED" in output) == (0, False)
    assert "equivalent: the convention f/minus" in output


def test_an_unseeded_recipe_and_a_check_that_raises_on_wrong_code_fail(audit):
    raising = LAX.replace(
        'require(student.f(x) >= 0, "It is negative.")', "assert student.f(x) > 1"
    )
    status, output = audit(raising.replace("rng.normal", "0.1 * np.random.normal"))
    assert status == 1
    assert "numbers does not: draw its numbers from its parameter `rng`" in output
    assert "(rubric.py, line 15): AssertionError" in output.partition("do not raise")[2]


def test_only_one_question_does_not_hide_what_a_mistake_costs_in_another(audit):
    rubric = LAX + '    hw.question("2", "Q").matches("f", numbers, points=1, cases=5)\n'
    _, output = audit(
        rubric, "tiny", "--only=1", "--no-mutants", mistakes=MISTAKE.format({"2": "3"})
    )
    assert "ok      the known mistakes lose marks once" in output


def test_a_check_that_a_second_mistake_switches_off_fails(audit, tmp_path):
    rubric = """
        code.function("f", {"y": scalar})
        code.function("g", {"y": scalar})
        numbers = recipe()(lambda rng: rng.normal(size=3))
        part = hw.question("1", "Q")
        part.matches("f", numbers, points=1, cases=5)

        @part.holds("g", numbers, points=5)
        def doubles(student, x):
            "It doubles f, where that is positive."
            if student.f(x) > 0:
                expect(student.g(x), 2 * student.f(x))
    """
    mistakes = """
        from grader import Mistake
        MISTAKES = [
            Mistake("f", "sign", change={"np.sum(x * x) + 2": "-np.sum(x * x) - 2"}, hint="Look."),
            Mistake("g", "triple", change={"2 * f": "3 * f"}, hint="Look."),
        ]
    """
    work = SOLUTION + "\n\ndef g(x):\n    return 2 * f(x)\n"
    status, output = audit(rubric, "--no-mutants", mistakes=mistakes, work=work)
    assert status == 1
    assert "adding f/sign gains 4, in 1.g.doubles: passed" in output


def test_a_comparison_that_nonsense_passes_fails(audit):
    rubric = """
        @part.compares("f", numbers, points=1)
        def sign(code, x):
            "It is positive."
            return code.f(x) > 0
    """
    status, output = audit(dedent(DECLARED) + dedent(rubric), "--no-mutants")
    assert status == 1
    assert "returning random numbers: 1.f.sign: passed" in output


@pytest.mark.parametrize("result", ["pd.DataFrame({'a': x, 'b': 'text'})", "torch.tensor(x)"])
def test_nonsense_reaches_frames_and_tensors(tmp_path, capsys, result, torch):
    solution = f"import pandas as pd, torch\ndef f(x):\n    return {result}"
    form = "frame()" if "pd." in result else "tensor()"
    rubric = f'hw.question("1", "Q").matches("f", arrays(x="n"), points=1, returns={form}, cases=3)'
    write_course(tmp_path, solution, rubric)
    assert main(["audit", "--course", str(tmp_path), "--no-mutants"]) == 0, capsys.readouterr()


def test_a_mutant_of_a_cache_is_caught_by_the_check_that_passes_it_back(tmp_path, capsys):
    solution = """
    def forward(x):
        out, cache = x * x, x + x
        return out, cache

    def backward(upstream, cache):
        return upstream * cache
    """
    rubric = """
    part = hw.question("1", "Q")
    part.matches("forward", arrays(x="n"), output="out", points=1, cases=5)
    part.gradient("backward", arrays(x="n"), forward="forward", points=1, cases=2)
    """
    write_course(tmp_path, solution, rubric)
    assert main(["audit", "--course", str(tmp_path)]) == 0
    assert "(100.0%)" in capsys.readouterr().out
