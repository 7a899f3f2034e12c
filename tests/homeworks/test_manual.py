"""docs/homeworks.md says what the rubrics do."""

from collections import Counter

import pytest

from grader.rubric.course import Course
from tests.support.grading import ROOT

KINDS = ("code", "answer", "figure", "prose")


def table_of(assignment):
    rows = ["| Part | Subject | Code | Typed answer | Figure | Prose | Total |", "|---" * 7 + "|"]
    for question in assignment.questions:
        points = Counter()
        for check in assignment.checks:
            if check.question == question.id:
                points[check.kind] += check.points
        title = question.title + " (extra credit)" * question.extra_credit
        cells = [f"{points[kind]:g}" if kind in points else "" for kind in KINDS]
        rows.append(f"| {' | '.join([question.id, title, *cells, f'{points.total():g}'])} |")
    return "\n".join(rows)


@pytest.mark.parametrize("id", Course().ids())
def test_the_manual_gives_each_part_its_kind_and_points(id):
    assert table_of(Course().assignment(id)) in (ROOT / "docs/homeworks.md").read_text()
