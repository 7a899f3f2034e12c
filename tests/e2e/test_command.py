import io
import json
import subprocess
import sys
import zipfile

import pytest

from grader.cli import COMMANDS
from tests.support.grading import CMU, LR_FILE, ROOT, solution

STATUSES = {"passed", "partial", "failed", "missing", "crashed", "timeout", "pending"}
ITEM_KEYS = {"id", "question", "target", "status", "score", "max_score", "message", "diagnosis"}


def grader(*args, cwd, stdin=b""):
    command = [sys.executable, "-m", "grader", *args]
    return subprocess.run(command, cwd=cwd, input=stdin, capture_output=True, check=False)


def zipped(**files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as writer:
        for name, text in files.items():
            writer.writestr(f"{name}.py", text)
    return archive.getvalue()


RIGHT = zipped(logistic_regression=solution())


def test_a_zip_gets_a_summary_a_report_and_strict_json_beside_it(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/work.zip").write_bytes(RIGHT)
    run = grader("in/work.zip", cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    assert b"30 / 100" in run.stdout
    assert b"in/report.html" in run.stdout
    assert {path.name for path in tmp_path.rglob("*")} == {
        "in",
        "work.zip",
        "report.html",
        "result.json",
    }
    result = json.loads((tmp_path / "in/result.json").read_bytes(), parse_constant=pytest.fail)
    assert [result[key] for key in ("format", "assignment", "score", "max_score", "pending")] == [
        1,
        CMU,
        30,
        100,
        80,
    ]
    assert "seccomp" in result["isolation"]
    assert all(set(item) >= ITEM_KEYS and item["status"] in STATUSES for item in result["items"])


def test_standard_input_gives_the_page_on_standard_output_and_writes_nothing(tmp_path):
    run = grader("-", "--only", "LR_CalcObj", "--only", "2a", cwd=tmp_path, stdin=RIGHT)
    assert run.stdout.lower().startswith(b"<!doctype html>")
    assert b"5 / 10" in run.stderr
    assert not list(tmp_path.iterdir())


def test_grading_a_folder_twice_gives_the_same_result(tmp_path):
    (tmp_path / LR_FILE).write_text(solution())
    results = []
    for _ in range(2):
        assert grader(".", cwd=tmp_path).returncode == 0
        results.append(json.loads((tmp_path / "result.json").read_bytes())["items"])
    assert results[0] == results[1]


@pytest.mark.parametrize(
    ("content", "args", "says"),
    [
        (None, [], "no file or folder"),
        (b"", [], "empty"),
        (zipped(), [], "empty"),
        (RIGHT[:-40], [], "work.zip"),
        (RIGHT, ["--assignment", "nope"], f"Choose from {CMU}"),
        (RIGHT, ["--only", "nope"], "LR_CalcObj"),
        (RIGHT, ["--data", "nope"], "not a folder"),
        (RIGHT, ["--course", "nope"], "nope"),
        (RIGHT, ["--out", "work.zip/out"], "work.zip"),
        (zipped(notes="def main(): pass"), [], "--assignment"),
    ],
    ids=range(10),
)
def test_an_unusable_call_gets_one_clear_line_and_exit_2(tmp_path, content, args, says):
    if content is not None:
        (tmp_path / "work.zip").write_bytes(content)
    run = grader("work.zip", *args, cwd=tmp_path)
    assert run.returncode == 2
    [line] = run.stderr.decode().splitlines()
    assert says in line


def test_list_gives_each_handouts_total():
    listing = grader("list", cwd=ROOT).stdout.decode()
    lines = dict(line.split(": ", 1) for line in listing.splitlines() if not line.startswith(" "))
    assert {id: text.rpartition("(")[2] for id, text in lines.items()} == {
        "cmu10601-hw4": "100 points and 10 extra)",
        "cs181-hw2": "40 points)",
        "cs275p-hw3": "100 points)",
        "csc411-a1": "100 points)",
        "sta314-hw3": "7.5 points)",
    }


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help(command):
    run = grader(command, "--help", cwd=ROOT)
    assert run.stdout.startswith(f"usage: grader {command}".encode()), run.stderr
