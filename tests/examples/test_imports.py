"""PyTorch takes seconds to import, so it is imported once, and only where it is used."""

import os
import subprocess
import sys
from contextlib import closing

import pytest

from grader.intake.submission import Submission
from grader.judge import Judge
from grader.rubric.course import Course
from grader.sandbox import open_sandbox
from tests.support.grading import ROOT

COURSE = ROOT / "examples" / "course"
SAYS_IF_IMPORTED = b"""
import sys
WAS_IMPORTED = "torch" in sys.modules
def %s(*args):
    raise ValueError(f"imported: {WAS_IMPORTED}")
"""


@pytest.mark.usefixtures("torch")
def test_a_worker_finds_it_imported_by_the_server():
    work = Submission("test", {"attention.py": SAYS_IF_IMPORTED % b"softmax" + b"import torch"})
    with (
        closing(open_sandbox()) as sandbox,
        closing(Judge(Course(COURSE).assignment("attention"), sandbox)) as judge,
    ):
        assert "imported: True" in judge.grade(work, ["softmax"]).items[0].message


def test_another_assignment_of_the_course_does_without_it(tmp_path):
    (work := tmp_path / "layers.py").write_bytes(SAYS_IF_IMPORTED % b"affine_forward")
    run = subprocess.run(
        [sys.executable, "-m", "grader", work, "--course", COURSE],
        env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "imported: False" in run.stdout
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert imported & {"numpy", "torch"} == {"numpy"}
