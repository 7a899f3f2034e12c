"""Whole runs, as processes where they are killed."""

import json
import random
import signal
import socket
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

from grader.classroom.grading.pool import LocalPool
from grader.classroom.store import ClassFolder
from tests.support.classes import (
    TINY_SCORES,
    TINY_WORK,
    read_rows,
    tiny_class,
    write_download,
    write_files,
    write_tiny_course,
)
from tests.support.docker import docker_run, hardened

pytest_plugins = ["tests.support.docker"]

BIN = Path(sys.executable).parent
PEOPLE = tiny_class(40)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture
def start():
    """Starts processes, and ends whichever of them are left."""
    started = []

    def start(*command, **options):
        # A background job ignores Ctrl-C, and its children would inherit that.
        heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        started.append(subprocess.Popen([*map(str, command)], preexec_fn=heed, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forty")
    download = write_download(PEOPLE, "canvas", folder / "download.zip")
    course = write_tiny_course(folder / "course")
    return [BIN / "grader", "class", download, "--assignment=tiny", "--course", course, "--out"]


@pytest.fixture(scope="module")
def one_worker(command, tmp_path_factory):
    out = tmp_path_factory.mktemp("one")
    subprocess.run([*command, out, "--workers=1"], check=True)
    return read_rows(out / "marks.csv")


def records(out):
    return {path: path.stat().st_mtime_ns for path in out.glob("graded/*.json")}


def gone(processes):
    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(is_gone, processes))


def test_every_student_gets_the_right_row(one_worker):
    expected = {person.id_in("canvas"): TINY_SCORES[person.kind] for person in PEOPLE}
    assert {row["student"]: row["score"] for row in one_worker} == expected


def test_killing_a_run_loses_no_result_and_no_staff_mark(command, one_worker, tmp_path, start):
    sheet = tmp_path / "staff-marks.csv"
    sheet.write_text("student,item,mark,comment,attempt\n70001,3.why,,Seen,\n")
    rng, finished = random.Random(0), {}
    for sign in (signal.SIGKILL, signal.SIGINT, signal.SIGKILL):
        run = start(*command, tmp_path, "--workers=2")
        enough = len(finished) + rng.randint(1, 6)
        wait_for(lambda enough=enough: len(records(tmp_path)) >= enough)
        children = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(sign)
        assert run.wait() == (130 if sign == signal.SIGINT else -sign)
        wait_for(lambda children=children: gone(children))
        assert finished.items() <= records(tmp_path).items()
        finished = records(tmp_path)
    subprocess.run([*command, tmp_path, "--workers=2"], check=True)
    assert finished.items() <= records(tmp_path).items()
    assert read_rows(tmp_path / "marks.csv") == one_worker
    assert "Seen" in (tmp_path / "students/70001/report.html").read_text()


@pytest.mark.parametrize("victim", ["worker", "sandbox"])
def test_a_killed_process_costs_nobody_a_mark(command, one_worker, tmp_path, start, victim):
    run = start(*command, tmp_path, "--workers=1")
    wait_for(lambda: records(tmp_path))
    (worker,) = (p for p in psutil.Process(run.pid).children() if "spawn_main" in str(p.cmdline()))
    (worker if victim == "worker" else worker.children()[0]).kill()
    assert run.wait() == 0
    assert read_rows(tmp_path / "marks.csv") == one_worker


@pytest.mark.slow
def test_dask_gives_the_same_marks_though_a_worker_is_killed(command, one_worker, tmp_path, start):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    address, out = f"tcp://127.0.0.1:{port}", tmp_path / "out"
    local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    start(BIN / "dask", "scheduler", f"--port={port}", *local, cwd=tmp_path)
    options = [address, "--no-nanny", f"--local-directory={tmp_path}", *local]
    doomed = start(BIN / "dask", "worker", *options, "--nthreads=1", cwd=tmp_path)
    run = start(*command, out, "--scheduler", address)
    wait_for(lambda: len(records(out)) >= 10)
    doomed.kill()
    assert len(records(out)) < len(PEOPLE)
    start(BIN / "dask", "worker", *options, "--nthreads=2", cwd=tmp_path)
    assert run.wait() == 0
    assert read_rows(out / "marks.csv") == one_worker
    assert json.loads(next(out.glob("students/70001/result.json")).read_bytes())["isolation"]


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], hardened()], ids=["root", "hardened"])
def test_in_docker_no_student_sees_anothers_files(image, tmp_path, options):
    copier = b"""
def mean(x):
    theirs = {}
    exec(open("/work/all/honest/stats.py").read(), theirs)
    return theirs["mean"](x)
"""
    files = {"honest/stats.py": TINY_WORK["right"]["stats.py"], "copier/stats.py": copier}
    write_files(files, tmp_path / "all")
    write_tiny_course(tmp_path / "course")
    tmp_path.chmod(0o777)
    arguments = ["class", "all", "--assignment=tiny", "--course=course", "--out=out"]
    ran = docker_run(image, *arguments, work=tmp_path, options=options)
    assert ran.returncode == 0, ran.stderr
    scores = {row["student"]: row["score"] for row in read_rows(tmp_path / "out/marks.csv")}
    assert scores == {"copier": "0", "honest": "6"}
    item = json.loads((tmp_path / "out/students/copier/result.json").read_bytes())["items"][0]
    assert "Error" in item["message"] and "/work/all/honest" in item["message"]


def test_an_unchanged_class_starts_no_worker(room, monkeypatch, capsys):
    monkeypatch.delattr(LocalPool, "submit")
    assert room.run() == 0
    assert "6 students (0 graded now)" in capsys.readouterr().out


def test_a_changed_rubric_regrades_and_holds_back_whom_it_cannot(room):
    room.fill("000001", "3.why", "4")
    room.fill("000006", "3.why", "4")
    rubric = room.path / "course/reference/tiny/rubric.py"
    rubric.write_text(rubric.read_text().replace("points=2", "points=3"))
    room.run(room.download(room.people[:1]))
    marks = room.marks()
    assert (marks["000001"]["score"], marks["000001"]["status"]) == ("11", "final")
    assert (marks["000006"]["score"], marks["000006"]["status"]) == ("10", "pending")


def test_our_own_fault_is_no_zero_and_is_retried(room):
    cause = room.path / "broken"
    rubric = room.path / "course/reference/tiny/rubric.py"
    breaks = f"    assert not __import__('os').path.exists({str(cause)!r})\n    return rng"
    rubric.write_text(rubric.read_text().replace("    return rng", breaks))
    cause.touch()
    assert room.run() == 1
    assert (room.marks()["000001"]["status"], room.marks()["000001"]["pending"]) == (
        "grader_error",
        "10",
    )
    cause.unlink()
    assert room.run() == 0
    assert room.marks()["000001"]["score"] == "6"


def test_damaged_and_deleted_files_are_made_again(room):
    marks = room.marks()
    min(room.stored()).write_bytes(b"")
    (room.out / "students/000002/report.html").unlink()
    assert room.run() == 0
    assert room.marks() == marks
    assert "Divide by" in room.report("000002")


def test_a_second_run_on_the_folder_is_turned_away(room, capsys):
    with ClassFolder(room.out).locked():
        assert room.run() == 2
    assert "Another run is using" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--assignment", "other"], "holds marks for tiny"),
        (["missing.zip"], "missing.zip does not exist"),
        (["course/reference/tiny/stats.py"], "neither a folder nor a whole zip"),
        (["--due", "2027-03-01"], "has no time zone"),
        (["--timezone", "Toronto"], "is not a time zone"),
        (["--gradebook", "download.zip"], "is not a CSV file"),
        (["--times", "out/class.json"], "has no header row"),
        (["--workers", "0"], "from 1 up"),
        (["--out", "new"], "needs DOWNLOAD and --assignment"),
    ],
)
def test_a_wrong_call_changes_nothing(room, monkeypatch, capsys, options, complaint):
    monkeypatch.chdir(room.path)
    settings = (room.out / "class.json").read_bytes()
    assert room.run(*options) == 2
    assert complaint in capsys.readouterr().err
    assert (room.out / "class.json").read_bytes() == settings


def test_only_a_class_folder_of_a_known_format_is_written_to(room, capsys):
    (room.out / "class.json").write_text('{"format": 2, "due": []}')
    assert room.run() == 2
    assert "made by a newer grader" in capsys.readouterr().err
    (room.out / "class.json").unlink()
    assert room.run(room.download(), "--assignment", "tiny") == 2
    assert "would be overwritten" in capsys.readouterr().err
