import re
from textwrap import dedent

import pytest

from grader.cli import main
from grader.errors import AssignmentError
from grader.languages.choosing import stubs as generate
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


    def given(x):  # GIVEN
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


@pytest.mark.parametrize(
    "addition",
    [
        "def helper(x):\n    return x",
        "async def helper(x):\n    return x",
        "def total(x):\n    return x",  # kept code has a local of this name
        "def steps(x):\n    return x",  # and an attribute of this one
        "class Helper:\n    pass",
        "RATE = 0.1",
        "a, b = 1, 2",
        "_SECRET += 1",
        "for k in range(3):\n    print(k)",
    ],
)
def test_undeclared_code_that_nothing_given_uses_stops_until_it_is_marked(tmp_path, addition):
    source, (first, _, rest) = dedent(SOLUTION).lstrip(), addition.partition("\n")
    line = source.count("\n") + 1
    with pytest.raises(AssignmentError, match=f"work.py, line {line}: students would get"):
        stub_of(tmp_path / "unmarked", source + addition)
    for name, marked in {"end": f"{first}  # GIVEN\n{rest}", "top": f"# GIVEN\n{addition}"}.items():
        assert stub_of(tmp_path / name, source + marked).endswith(f"None\n{addition}\n")


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("_secret_helper", "helper", 11),
        ("_secret_step", "step", 35),
        ("self.steps = 5", "self.steps = 2 + 3", 32),
        ("  # GIVEN", "  # GIVN", 19),
        ("-> float:", "-> float:  # GIVEN", 23),
    ],
)
def test_a_forgotten_underscore_or_a_misplaced_marker_leaks_nothing(tmp_path, old, new, line):
    with pytest.raises(AssignmentError, match=f"work.py, line {line}:"):
        stub_of(tmp_path, SOLUTION.replace(old, new))


def test_the_main_guard_and_what_it_uses_are_given_only_if_it_is_marked(tmp_path):
    source = (
        dedent(SOLUTION) + 'def _load():\n    return 1\nif __name__ == "__main__":{}\n    _load()'
    )
    assert stub_of(tmp_path / "unmarked", source.format("")) == dedent(STUB).lstrip()
    assert "def _load" in stub_of(tmp_path / "marked", source.format("  # GIVEN"))


def test_a_given_file_cannot_have_gaps(tmp_path):
    helpers = "def g():\n    # BEGIN SOLUTION\n    return 1\n    # END SOLUTION"
    course = write_course(tmp_path, SOLUTION, RUBRIC + '    hw.given = ["utils.py"]', utils=helpers)
    with pytest.raises(AssignmentError, match=r"utils\.py: students get a `given` file whole"):
        generate(course.assignment("tiny"))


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


def test_an_import_that_is_marked_as_given_stays(tmp_path):
    assert "import math" not in stub_of(tmp_path / "unmarked", SOLUTION)
    marked = SOLUTION.replace("import math", "import math  # GIVEN")
    assert "import math\n" in stub_of(tmp_path / "marked", marked)
