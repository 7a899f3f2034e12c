"""Code that is valid in both Pythons is read as the one in which it does better."""

import pytest

from tests.support.courses import grade_work, write_course

RUBRIC = """
    hw.python2 = True
    code.function("half", {"half": scalar})

    @recipe(n=range(1, 30))
    def count(rng, n):
        return n

    hw.question("1", "Q").matches("half", count, points=1)
"""


@pytest.mark.parametrize(
    ("right", "work", "status"),
    [
        ("n // 2", "return n / 2", "passed"),
        ("n / 2", "return n / 2", "passed"),
        ("n // 2", "return n / 3", "failed"),
        ("n // 2", "return n / len(f'{10}')", "failed"),
        ("n / 2", "print n; return n / 2", "failed"),
        ("n // 2", "exec 'k = 2'; return n / k", "pending"),
    ],
)
def test_division(tmp_path, right, work, status):
    course = write_course(tmp_path, f"def half(n): return {right}", RUBRIC)
    assert grade_work(course, f"def half(n):\n    {work}").items[0].status == status
