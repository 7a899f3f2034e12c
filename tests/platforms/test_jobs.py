"""The bundles, run on this machine: lateness, visibility, and what happens when things go wrong."""

import json
import shutil
import time

import pytest

from tests.support.platforms import (
    DUE,
    HOSTS,
    ON_TIME,
    SOLUTION,
    export,
    lay_out,
    run_here,
    write_tiny_course,
    write_work,
)

WRONG = SOLUTION.replace("2 * x", "3 * x")
DAY_AFTER = "2027-03-16T01:00:00.000000Z"
KILLS_THE_JUDGE = """
@recipe()
def fatal(rng):
    import os, signal
    os.kill(os.getpid(), signal.SIGKILL)

hw.question("4", "Fatal").matches("negated", fatal, points=10)
"""
ALTERNATIVES = """
hw.question("4", "One way", option="a").matches("double", inputs, points=10)
hw.question("5", "Another", option="b").matches("shifted", inputs, points=20)
"""


@pytest.fixture
def job_for(course, tmp_path):
    def make(platform, source=SOLUTION, *options, **changes):
        folder = write_tiny_course(tmp_path / "own", **changes).folder if changes else course.folder
        bundle = export("tiny", platform, tmp_path / "bundle", "--course", folder, *options)
        return lay_out(platform, bundle, write_work(tmp_path / "work", source), tmp_path / "job")

    return make


def member(due):
    return {"assignment": {"due_date": due}}


@pytest.mark.parametrize(
    ("metadata", "score", "says"),
    [
        ({"created_at": DAY_AFTER}, 4, "18 hours 1 minute late: 50% credit"),
        ({"created_at": DAY_AFTER, "users": [member(DUE), member(DAY_AFTER)]}, 8, "Mark: 8 / 9"),
        ({"created_at": "soon"}, 8, "time is unknown"),
    ],
    ids=["late", "extension", "unreadable"],
)
def test_gradescope_takes_lateness_from_the_metadata(job_for, metadata, score, says):
    job = job_for("gradescope")
    (job / "submission_metadata.json").write_text(json.dumps(ON_TIME | metadata))
    seen = run_here("gradescope", job)
    assert seen.score == score
    assert says in seen.text


def test_gradescope_shows_no_mark_before_the_assignment_allows_it(job_for):
    job = job_for("gradescope", WRONG, more="hw.visibility = 'after_due_date'")
    seen = run_here("gradescope", job)
    assert seen.score == 4
    assert {test["visibility"] for test in seen.parsed["tests"]} == {"after_due_date"}
    assert seen.text == "The marks are not shown yet."


def test_the_time_limit_keeps_what_was_graded(job_for):
    slow = SOLUTION.replace('return x + np.loadtxt("shift.txt")', "sum(range(10**10))")
    job = job_for("autolab", slow, "--time-limit", 25, seconds=100)
    started = time.monotonic()
    seen = run_here("autolab", job)
    assert time.monotonic() - started < 25
    assert seen.parsed == {"Q1": 4}
    assert "time limit came before grading was done" in seen.text


def test_a_killed_judge_keeps_what_was_graded_and_scales_nothing_up(job_for):
    *tests, tags = run_here("markus", job_for("markus", more=KILLS_THE_JUDGE)).parsed
    assert [(test["status"], test["marks_earned"], test["marks_total"]) for test in tests] == [
        ("pass", 4, 4),
        ("pass", 3, 3),
        ("partial", 0, 0),
        ("pass", 1, 0),
        ("error", 0, 10),
    ]
    assert tests[-1]["name"].endswith("(10 points pending)")
    assert tags["tags"][0]["name"] == "Pending marks"


@pytest.mark.parametrize("platform", HOSTS)
def test_a_server_without_the_libraries_leaves_every_point_pending(job_for, tmp_path, platform):
    (tmp_path / "msgspec.py").write_text("raise ImportError")
    seen = run_here(platform, job_for(platform), PYTHONPATH=str(tmp_path))
    assert "could not start" in seen.text
    assert "10 points pending" in seen.text
    if platform == "gradescope":  # which insists on a total
        assert not any("score" in test for test in seen.parsed["tests"])
    else:
        assert seen.score is None


def test_a_students_files_are_never_imported_by_the_job(job_for, tmp_path):
    job = job_for("markus")
    for name in ("json", "msgspec", "grader", "sitecustomize"):
        (job / f"{name}.py").write_text(f"open({str(tmp_path / 'marker')!r}, 'w')")
    (job / "grader-report.html").write_text("An earlier report")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    assert run_here("markus", job, TMPDIR=str(scratch)).score == 8
    assert not (tmp_path / "marker").exists()
    assert not list(scratch.rglob("work.py"))


def test_autolab_takes_a_script_that_it_has_renamed_to_a_zip(job_for, tmp_path):
    job = job_for("autolab")
    shutil.copy(tmp_path / "work" / "work.py", job / "handin.zip")
    assert run_here("autolab", job).score == 8


def test_the_chosen_alternative_counts(job_for):
    seen = run_here("autolab", job_for("autolab", SOLUTION, "--choose", "b", more=ALTERNATIVES))
    assert seen.parsed == {"Q1": 4, "Q2:a": 3, "Q3": 1, "Q5": 20}
