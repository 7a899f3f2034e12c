import re
from textwrap import dedent

import pytest

from grader.authoring.stubs import generate
from grader.cli import main
from grader.errors import AssignmentError
from tests.support.courses import write_course

RUBRIC = """
    code.function("f")
    code.function("Model.fit")
    code.value("ANSWER")
    hw.question("1a", "Q").matches("f", points=1)
"""
SOLUTION = '''
    """The module."""

    import math
    import numpy as np
    from scipy.special import expit as secret_import, softmax

    # A secret constant.
    _SECRET = 3


    def _secret_helper(x):
        return secret_import(x) * _SECRET * math.pi


    def _shared(x):
        return softmax(x)


    def given(x):
        return _shared(x)


    def f(x: np.ndarray, scale: float = 1) -> float:
        # A secret remark.
        """Says what to do."""
        # The secret idea.
        return _secret_helper(_shared(x))  # secret
        # A secret afterthought.


    class Model:
        def __init__(self):
            self.steps = 5

        def _secret_step(self):
            return 1

        def fit(self, x):
            total = 0
            for _ in range(self.steps):
                # BEGIN SOLUTION
                secret = self._secret_step()
                total += secret
                # END SOLUTION
            return total


    # The question.
    ANSWER = [
        "secret",
    ]  # secret
'''
STUB = '''
    """The module."""

    import numpy as np
    from scipy.special import softmax


    def _shared(x):
        return softmax(x)


    def given(x):
        return _shared(x)


    def f(x: np.ndarray, scale: float = 1) -> float:
        """Says what to do."""
        raise NotImplementedError("f (question 1a) is not implemented")


    class Model:
        def __init__(self):
            self.steps = 5

        def fit(self, x):
            total = 0
            for _ in range(self.steps):
                raise NotImplementedError("Model.fit is not implemented")
            return total


    # The question.
    ANSWER = None
'''


def stub_of(folder, solution):
    return generate(write_course(folder, solution, RUBRIC).assignment("tiny"))["work.py"].decode()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_solutions_go_with_all_that_only_they_use(tmp_path, newline):
    source = dedent(SOLUTION).lstrip().replace("\n", newline)
    assert stub_of(tmp_path, source) == dedent(STUB).lstrip()


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("# BEGIN SOLUTION", "# BEGIN SOLUTON", 41),
        ("# BEGIN SOLUTION", "#begin solution", 41),
        ("# BEGIN SOLUTION", "### START SOLUTION ###", 41),
        ("# BEGIN SOLUTION", "pass  # BEGIN SOLUTION", 41),
        ("# BEGIN SOLUTION", "", 44),
        ("# END SOLUTION", "# END SOLUITON", 44),
        ("# END SOLUTION", "", 41),
        ("# END SOLUTION", "# BEGIN SOLUTION", 44),
        ("total += secret\n", "total += (secret\n", 41),
        ("return _shared(x)\n", "# BEGIN SOLUTION\n        return 1\n        # END SOLUTION\n", 20),
        ("ANSWER = [", "OTHER = [", 1),
    ],
)
def test_a_mistyped_marker_stops_with_its_line(tmp_path, old, new, line):
    source = SOLUTION.replace(old, new)
    if "(secret\n" in new:
        source = source.replace("return total", "    + 1)")
    with pytest.raises(AssignmentError, match=re.escape(f"work.py, line {line}:")):
        stub_of(tmp_path, source)


def test_markers_beyond_recognition_remove_the_whole_body(tmp_path):
    stub = stub_of(
        tmp_path, SOLUTION.replace("BEGIN SOLUTION", "<<<").replace("END SOLUTION", ">>>")
    )
    assert "secret" not in stub.lower()
    assert "total" not in stub


def test_check_fails_when_the_stubs_are_stale(tmp_path):
    write_course(tmp_path, SOLUTION, RUBRIC)
    command = ["stubs", "--course", str(tmp_path)]
    assert main([*command, "--check"]) == 1
    assert not (tmp_path / "stubs").exists()
    assert main(command) == 0
    assert main([*command, "--check"]) == 0
    path = tmp_path / "reference/tiny/work.py"
    path.write_text(path.read_text().replace("Says what", "Says how and what"))
    assert main([*command, "--check"]) == 1


def test_the_committed_stubs_are_fresh():
    assert main(["stubs", "--check"]) == 0
