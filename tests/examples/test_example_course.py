"""The example course: right work, wrong work and the kits. CI also audits it."""

import runpy
import zipfile
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from grader.cli import main
from grader.files import files_under
from grader.intake.submission import Submission
from grader.judge import Judge
from grader.rubric.course import Course
from tests.selfcheck.kits import Student
from tests.support.grading import ROOT, lost, sandbox

COURSE = Course(ROOT / "examples" / "course")
IDS = ["layers", "attention", "rentals"]
#: Mistakes that no rubric lists: a text, what replaces it, and the one target that pays.
WRONG = {
    "layers": [
        ("dw = x.reshape(len(x), -1).T @ dout", "dw = 2 * w", "affine_backward"),
        ('running["mean"] = MOMENTUM', "unused = MOMENTUM", "batchnorm_forward"),
        ("self.means.get(name, 0)", "0", "Adam.step"),
    ],
    "attention": [
        ("powers.sum(dim=-1", "powers.sum(dim=-2", "softmax"),
        ("powers / powers.sum(dim=-1, keepdim=True)", "F.softmax(scores, -1)", "softmax"),
        ("k.transpose(-2, -1)", "k.detach().transpose(-2, -1)", "attention"),
        (".tril()", ".triu()", "SelfAttention.forward"),
        ("optimiser.step()", "pass", "train_step"),
    ],
    "rentals": [
        (".str.strip()", "", "clean"),
        ('["station", "month"]', '["month", "station"]', "monthly"),
        ("groups.size() + self.prior", "groups.size()", "GroupMean.predict"),
        ('(OneHotEncoder(), ["station"])', '("drop", ["station"])', "fit_model"),
    ],
}


@pytest.fixture(scope="module", params=IDS)
def judge(request):
    if request.param == "attention":
        request.getfixturevalue("torch")
    with closing(Judge(COURSE.assignment(request.param), sandbox())) as judge:
        yield judge


def changed(files, old, new):
    assert sum(text.count(old.encode()) for text in files.values()) == 1, old
    return {name: text.replace(old.encode(), new.encode()) for name, text in files.items()}


@pytest.mark.parametrize("id", IDS)
def test_a_rubric_has_at_most_60_lines(id):
    assert len((COURSE.folder / "reference" / id / "rubric.py").read_text().splitlines()) <= 60


def test_the_data_is_what_its_script_writes():
    for name, text in runpy.run_path(COURSE.folder / "data" / "make.py")["files"]().items():
        assert (COURSE.folder / name).read_text() == text


def test_right_work_gets_full_marks(judge):
    folders = sorted(judge.assignment.folder.glob("alternatives/*"))
    assert len(folders) >= 3
    for files in (judge.assignment.solution, *map(files_under, folders)):
        result = judge.grade(Submission("right", files))
        assert [(i.id, i.message) for i in result.items if i.status != "passed"] == []
        assert result.score == 20


def test_a_mistake_costs_only_its_own_target(judge):
    for old, new, target in WRONG[judge.assignment.id]:
        result = judge.grade(Submission("wrong", changed(judge.assignment.solution, old, new)))
        assert (lost(result), result.pending) == ({target}, 0), old


def test_the_kit_tells_right_from_wrong_and_holds_no_secret(judge, tmp_path):
    assignment = judge.assignment
    assert main(["kit", assignment.id, "--course", str(COURSE.folder), "--out", str(tmp_path)]) == 0
    kit = tmp_path / f"{assignment.id}.zip"
    with zipfile.ZipFile(kit) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert not [secret for secret in secrets(assignment) if secret in content]

    student = Student(kit, tmp_path)
    old, new, target = WRONG[assignment.id][0]
    student.write(changed(assignment.solution, old, new))
    run = student.selfcheck()
    items = student.items().values()
    assert {item["target"] for item in items if item["status"] == "failed"} == {target}, run.stdout

    student.write(assignment.solution)
    run = student.selfcheck()
    waiting = [id for id, item in student.items().items() if item["status"] != "passed"]
    assert waiting == ["4.fit_model.rmse"] * (assignment.id == "rentals"), run.stdout


def secrets(assignment):
    """The seed, and the start of any hidden table, as text and as numbers."""
    yield str(assignment.seed).encode()
    for path in assignment.folder.glob("hidden/*.csv"):
        yield path.read_bytes().splitlines()[1]
        labels = pd.read_csv(path)["rentals"].to_numpy()[:8]
        yield from (labels.astype(dtype).tobytes() for dtype in (np.int64, float))
