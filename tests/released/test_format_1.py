"""What the first release stored opens whole.

format-1.zip holds a synthetic class as that release left it: the assignment, the download, and
the class folder with two staff marks and each student's result.json.
"""

import json
import shutil
from pathlib import Path

import pytest

from grader.cli import main
from grader.result import Result


@pytest.fixture
def stored(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), tmp_path)
    return tmp_path / "out"


def test_a_result_keeps_every_key(stored):
    paths = list(stored.glob("students/*/result.json"))
    assert len(paths) == 3
    for path in paths:
        content = path.read_bytes()
        assert json.loads(Result.from_json(content).to_json()) == json.loads(content)


def test_a_class_is_regraded_to_the_same_marks_and_keeps_what_staff_typed(stored, capsys):
    before = [(stored / name).read_bytes() for name in ("marks.csv", "staff-marks.csv")]
    assert main(["class", "--out", str(stored), "--workers", "1"]) == 0
    assert "3 graded now" in capsys.readouterr().out
    assert [(stored / name).read_bytes() for name in ("marks.csv", "staff-marks.csv")] == before
    assert "no word on skew" in (stored / "students/000001/report.html").read_text()
