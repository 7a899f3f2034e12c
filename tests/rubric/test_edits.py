"""A mistake or a convention fits the solution, or the assignment does not load."""

import ast
import shutil
import subprocess
import sys

import pytest

from grader.errors import AssignmentError
from grader.rubric.course import Course
from grader.rubric.edits import edited
from tests.support.grading import CMU, LR_FILE, ROOT


def copied(id, folder):
    return shutil.copytree(ROOT / "reference" / id, folder / "reference" / id)


def meanings(assignment):
    edits = (*assignment.mistakes, *assignment.conventions)
    sources = {edit.id: edited(assignment.solution, [edit]) for edit in edits}
    return {id: [code_in(text) for text in files.values()] for id, files in sources.items()}


def code_in(source):
    return ast.dump(ast.parse(source))


def unparsed(paths):
    for path in paths:
        path.write_text(ast.unparse(ast.parse(path.read_text())))


def formatted(*settings):
    def format(paths):
        pytest.importorskip("ruff")
        options = [word for setting in settings for word in ("--config", setting)]
        subprocess.run(
            [sys.executable, "-m", "ruff", "format", "--isolated", *options, *paths], check=True
        )

    return format


@pytest.mark.parametrize("id", Course().ids())
@pytest.mark.parametrize(
    "reformat", [unparsed, formatted("line-length=40", "format.quote-style='single'")]
)
def test_edits_mean_the_same_after_reformatting(id, reformat, tmp_path):
    original, folder = Course().assignment(id), copied(id, tmp_path)
    reformat([folder / name for name in original.files])
    assert meanings(Course(tmp_path).assignment(id)) == meanings(original)


def test_a_convention_that_no_longer_fits_stops_the_assignment_from_loading(tmp_path):
    path = copied(CMU, tmp_path) / LR_FILE
    path.write_text(path.read_text().replace("np.array(objVals)", "np.asarray(objVals)"))
    with pytest.raises(AssignmentError, match=r"mistakes\.py: .*'np\.array\(objVals\)' is not in"):
        Course(tmp_path).assignment(CMU)
