"""A stock mistake brings its name, its hint and its credit."""

import pytest

from grader.errors import AssignmentError
from grader.stock import mistakes
from tests.support.courses import grade_work, write_course

SOLUTION = """
import numpy as np

def loss(errors) -> float:
    return np.mean(errors**2)
"""
RUBRIC = 'hw.question("1", "Loss").matches("loss", arrays(errors="n"), points=4)'


@pytest.mark.parametrize(("options", "score"), [("", 2), (", credit=0.25", 1)])
def test_it_is_named_in_other_code_and_keeps_its_credit(tmp_path, options, score):
    listed = (
        "from grader.stock import mistakes\n"
        f'MISTAKES = [mistakes.sum_for_mean("loss", {{"np.mean": "np.sum"}}{options})]'
    )
    course = write_course(tmp_path, SOLUTION, RUBRIC, mistakes=listed)
    [item] = grade_work(course, "def loss(errors):\n    return errors @ errors").items
    assert (item.mistake, item.score) == ("sum-for-mean", score)


def test_a_misused_one_is_the_authors_error():
    with pytest.raises(AssignmentError, match="takes a target and a change"):
        mistakes.sum_for_mean("loss", "np.sum")
    with pytest.raises(AssignmentError, match="no option 'points'"):
        mistakes.sum_for_mean("loss", {"np.mean": "np.sum"}, points=1)
