"""A snippet runs as it stands, beside the student's file, and shows their wrong value."""

import subprocess
import sys
from textwrap import dedent

import pytest

from tests.judge import test_frames, test_handles
from tests.judge.test_tensors import NETWORK, NETWORK_RUBRIC, TOP
from tests.support.courses import grade_work, write_course


def run_snippet(folder, solution, rubric, work):
    result = grade_work(write_course(folder, solution, rubric), work)
    evidence = [item for item in result.items if item.status == "failed"][-1].evidence
    (folder / "work.py").write_text(dedent(work))
    assert evidence.snippet
    command = [sys.executable, "-c", evidence.snippet]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, evidence.snippet + done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("solution", "rubric", "old", "new"),
    [
        (
            test_handles.LAYER,
            test_handles.LAYER_RUBRIC,
            "x.T @ upstream",
            "x.T @ upstream * 0 + 77",
        ),
        (test_handles.MODEL, test_handles.MODEL_RUBRIC, "+= len(X)", "= 77"),
        (test_handles.STEP, test_handles.STEP_RUBRIC, "return w", "return w * 0 + 77"),
        (test_handles.DRIVEN, test_handles.DRIVER_RUBRIC, "x[start : start + size]", "[77**0.5]"),
        (
            test_frames.TOP + "df",
            test_frames.RUBRIC.format(form="frame"),
            "n df",
            "n df.fillna(77)",
        ),
    ],
    ids=["cache", "object", "function", "driver", "frame"],
)
def test_with_objects_functions_and_frames(tmp_path, solution, rubric, old, new):
    assert "77" in run_snippet(tmp_path, solution, rubric, solution.replace(old, new))


def test_with_tensors_and_a_module(tmp_path, torch):
    work = TOP + NETWORK.replace("self.first(x)))", "self.first(x))) * 0 + 77")
    assert "77" in run_snippet(tmp_path, TOP + NETWORK, NETWORK_RUBRIC, work)


def test_a_hidden_checks_own_code_is_in_no_snippet(tmp_path):
    rubric = test_handles.STEP_RUBRIC.replace("cases=5", "cases=5, public=False")
    course = write_course(tmp_path, test_handles.STEP, rubric)
    [item] = grade_work(course, test_handles.STEP.replace("0.9", "0.5")).items
    assert item.status == "failed"
    assert "point" not in item.evidence.snippet
