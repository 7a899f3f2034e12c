"""Each platform's job folder and its reading of the output, after the platform's own source."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

from grader.cli import main
from tests.support.courses import write_course
from tests.support.docker import docker_run

#: A self-contained Python 3.10, as on Gradescope: the folder that holds its bin/ and lib/.
OFFERED_PYTHON = os.environ.get("GRADER_TEST_PYTHON310")

SOLUTION = """
import numpy as np

def double(x):
    return 2 * x

def shifted(x):
    return x + np.loadtxt("shift.txt")

def negated(x):
    return -x
"""
RUBRIC = """
hw.seconds, hw.late = {seconds}, Late(days=2, credit=0.5)
for name in ("double", "shifted", "negated"):
    code.function(name, {{"y": vector}})

@recipe(n=range(2, 6))
def inputs(rng, n):
    print('{{"scores": {{"printed by the rubric": 1}}}}', flush=True)
    return (rng.normal(size=n),)

hw.question("1", "Doubling").matches("double", inputs, points=4)
part = hw.question("2:a", "Shifting")
part.matches("shifted", inputs, points=3)
part.prose("why", "Why it works", points=2)
hw.question("3", "Negating", extra_credit=True).matches("negated", inputs, points=1)
"""
AUTOMATIC_POINTS = 7
PROBLEMS = {"Q1", "Q2:a", "Q2:a written", "Q3"}
DUE = "2027-03-14T23:59:00.000000-07:00"
ON_TIME = {"created_at": DUE, "assignment": {"due_date": DUE}, "users": [{"name": "Student 017"}]}


def write_tiny_course(folder, more="", seconds=1):
    course = write_course(folder, SOLUTION, RUBRIC.format(seconds=seconds) + more)
    (folder / "data" / "tiny").mkdir(parents=True)
    (folder / "data" / "tiny" / "shift.txt").write_text("5\n")
    return course


def export(assignment, platform, out, *options):
    assert main(["export", assignment, "--to", platform, "--out", *map(str, [out, *options])]) == 0
    return out


@dataclass
class Seen:
    """What a platform makes of a job."""

    score: float | None  # None if it records no mark
    text: str  # what the student can read
    parsed: object


class Gradescope:
    start = "./run_autograder"
    limits = ("--memory=768m", "--memory-swap=768m", "--cpus=0.5")
    folder = "/autograder"
    archive = "/autograder/source/grader.tar.gz"
    script = "cp -r /work /autograder && cd /autograder && {wrapper} /autograder/run_autograder"

    def lay_out(self, bundle, work, job):
        [archive] = bundle.iterdir()
        shutil.unpack_archive(archive, job / "source")
        with zipfile.ZipFile(archive) as opened:
            mode = opened.getinfo("run_autograder").external_attr >> 16
        Path(shutil.copy(job / "source" / "run_autograder", job)).chmod(mode & 0o777)
        shutil.copytree(work, job / "submission")
        (job / "results").mkdir()
        (job / "submission_metadata.json").write_text(json.dumps(ON_TIME))

    def read(self, job, stdout, stderr):
        results = strict_json((job / "results" / "results.json").read_text())
        formats = ("output_format", "test_output_format", "test_name_format")
        assert {results[key] for key in formats} == {"text"}
        for test in results["tests"]:
            assert test.keys() <= {"name", "output", "score", "max_score", "status", "visibility"}
            assert test.get("status", "passed") in ("passed", "failed")
        earned = sum(test.get("score", 0) for test in results["tests"])
        assert round(earned, 4) == results["score"]
        shown = [test for test in results["tests"] if test["visibility"] == "visible"]
        texts = [f"{test['name']}\n{test.get('output', '')}" for test in shown]
        return Seen(results["score"], "\n".join([results["output"], *texts]), results)


class Autolab:
    start = "make"
    limits = ()
    folder = "/home/autograde/autolab"
    archive = f"{folder}/autograde.tar"
    script = (
        f"cp -r /work {folder} && chown -R autograde: {folder} && cd {folder} && {{wrapper}} "
        "prlimit --nproc=100 --fsize=104857600 "
        "setpriv --reuid=autograde --regid=autograde --init-groups make 2>&1"
    )

    def lay_out(self, bundle, work, job):
        shutil.copy(bundle / "autograde-Makefile", job / "Makefile")
        shutil.copy(bundle / "autograde.tar", job)
        shutil.make_archive(job / "handin", "zip", work)

    def read(self, job, stdout, stderr):
        *_, last_but_one, last = stdout.rstrip().split("\n")
        assert not last_but_one.lstrip().startswith("{")  # or it could be taken as rich feedback
        scores = strict_json(re.sub(r"([a-zA-Z0-9]+):", r'"\1":', last))["scores"]
        assert scores
        given = [score for score in scores.values() if score is not None]
        return Seen(round(sum(given), 4) if given else None, stdout + stderr, scores)


class MarkUs:
    start = "./run_grader.sh"
    limits = ()
    folder = "/workspace/workers/worker"
    archive = f"{folder}/grader.tar.gz"
    script = (
        f"useradd server && useradd worker && mkdir -p {folder} && cd {folder} && cp -r /work/. . "
        "&& chown -R server:worker . && chmod -R 770 . && chmod 1770 . "
        "&& chmod 750 run_grader.sh grader.tar.gz && {wrapper} prlimit --nproc=300 "
        "setpriv --reuid=worker --regid=worker --init-groups ./run_grader.sh"
    )

    def lay_out(self, bundle, work, job):
        shutil.copytree(work, job, dirs_exist_ok=True)
        for name in ("run_grader.sh", "grader.tar.gz"):
            shutil.copy(bundle / name, job)

    def read(self, job, stdout, stderr):
        assert (job / "grader-report.html").read_text().lower().startswith("<!doctype html>")
        objects = [strict_json(line) for line in stdout.splitlines()]
        tests = [each for each in objects if "tags" not in each]
        assert len({test["name"] for test in tests}) == len(tests)
        for test in tests:
            assert test["status"] in ("pass", "partial", "fail", "error")
            assert min(test["marks_earned"], test["marks_total"]) >= 0
            assert isinstance(test["output"], str) and test["time"] is None
        score = round(sum(test["marks_earned"] for test in tests), 4) if tests else None
        texts = [f"{test['name']}\n{test['output']}" for test in tests]
        return Seen(score, "\n".join([*texts, stderr]), objects)


HOSTS = {"gradescope": Gradescope(), "autolab": Autolab(), "markus": MarkUs()}


def strict_json(text):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


def write_work(folder, source):
    """A student's folder, which is empty if there is no source."""
    folder.mkdir()
    if source is not None:
        (folder / "work.py").write_text(source)
    return folder


def lay_out(platform, bundle, work, job):
    job.mkdir()
    HOSTS[platform].lay_out(bundle, work, job)
    return job


def run_here(platform, job, **environment):
    """Run a job on this machine, with this Python."""
    host = HOSTS[platform]
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    # Under `make test`, the job's make would take itself for a sub-make, and say so.
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("MAKE", "MFLAGS"))}
    environment = {**inherited, "PATH": path, **environment}
    run = subprocess.run(host.start, cwd=job, env=environment, capture_output=True, check=True)
    return host.read(job, run.stdout.decode(), run.stderr.decode())


def run_in_container(platform, image, job, *, landlock=True):
    host = HOSTS[platform]
    hide = Path(__file__).with_name("without_landlock.py")
    script = host.script.format(wrapper="" if landlock else "/opt/grader/bin/python /hide.py")
    script += f" && cd {host.folder} && for f in results/results.json grader-report.html; do "
    script += "if [ -f $f ]; then cat $f >/work/$f; fi; done"
    options = [*host.limits, f"--volume={hide}:/hide.py:ro"]
    run = docker_run(image, "sh", "-c", script, work=job, options=options)
    assert run.returncode == 0, run.stdout + run.stderr
    return host.read(job, run.stdout.decode(), run.stderr.decode())
