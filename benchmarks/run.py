"""Times the grader beside its peers, and prints medians and ratios as Markdown tables."""

import argparse
import json
import os
import platform
import random
import shutil
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import rivals
from submissions import (
    FILE,
    RIGHT,
    ROOT,
    THREE_WRONG,
    write,
    write_class,
    write_octave_tar,
    write_zip,
)
from timing import medians, run, seconds, seconds_and_megabytes

GRADER = Path(sys.executable).with_name("grader")
CMU = "cmu10601-hw4"
IDS = sorted(path.parent.name for path in ROOT.glob("reference/*/rubric.py"))
OTTER_SAMPLE = 12  # of the class, which would take it twenty minutes


def table(*rows) -> None:
    header, *body = rows
    for row in (header, ["---"] * len(header), *body):
        print("| " + " | ".join(row) + " |", flush=True)
    print()


def scores(expected, grade, *args) -> None:
    score = grade(*args)
    assert score == expected, f"{grade} gave {score}, not {expected}"


def ours(submission: Path, *options) -> float:
    out = submission.with_name(f"{submission.name}.out")
    run(GRADER, submission, "--out", out, *options)
    return json.loads((out / "result.json").read_text())["score"]


def one_submission(work: Path, options) -> None:
    tools, student = rivals.install(options.peers), write(work / "student", RIGHT)
    right, wrong = write_zip(work / "right", RIGHT), write_zip(work / "wrong", THREE_WRONG)
    times = medians(
        {
            "grader": partial(scores, 30, ours, right),
            "grader, three wrong functions": partial(scores, 22, ours, wrong),
            "gradescope-utils": partial(
                scores, 30, rivals.gradescope_utils(tools, work / "gradescope"), student
            ),
            "pytest with Hypothesis": rivals.pytest_with_hypothesis(tools, work / "pytest"),
            "Otter": partial(scores, 30, rivals.otter(tools, work / "otter"), student),
            "nbgrader": rivals.nbgrader(tools, work / "nbgrader"),
        },
        options.runs,
    )
    rows = [
        (name, f"{time:.3f} s", f"{time / times['grader']:.2f}") for name, time in times.items()
    ]
    table(("One submission", "Time", "Times the grader's"), *rows)


def in_docker(work: Path, options) -> None:
    if not options.image:
        return print("Docker: skipped, since no --image was named.\n")
    right = write_zip(work / "right", RIGHT)
    docker = ["docker", "run", "--rm", "--network=none", f"--volume={work}:/work"]
    times = medians(
        {
            "grader": partial(ours, right),
            "an empty container": partial(run, *docker, "--entrypoint=true", options.image),
            "docker run grader": partial(run, *docker, options.image, right.name),
        },
        options.runs,
    )
    return table(("Docker", "Time"), *((name, f"{time:.3f} s") for name, time in times.items()))


def whole_class(work: Path, options) -> None:
    tools, rows = rivals.install(options.peers), []
    for size in (300, 3000):
        download = work / f"class{size}"
        students = write_class(download, size)
        command = partial(
            run, GRADER, "class", download, "--assignment", CMU, "--out", f"{download}.out"
        )
        time, megabytes = seconds_and_megabytes(command)
        rows.append((f"grader, {size}, peak {megabytes:.0f} MB", time, size))
        if size == 300:
            rows.append(("grader, 300 again, unchanged", seconds(command), size))
            for name, grade, sample in (
                ("gradescope-utils", rivals.gradescope_utils(tools, work / "gradescope"), students),
                ("Otter", rivals.otter(tools, work / "otter"), students[:OTTER_SAMPLE]),
            ):
                with ThreadPoolExecutor(os.cpu_count()) as pool:
                    time = seconds(lambda: list(pool.map(grade, sample)))  # noqa: B023
                rows.append((f"{name}, {len(sample)}", time, len(sample)))
    each = rows[0][1] / rows[0][2]
    table(
        ("A class", "Time", "Each", "Times the grader's"),
        *((n, f"{t:.2f} s", f"{1000 * t / k:.1f} ms", f"{t / k / each:.2f}") for n, t, k in rows),
    )


def other_commands(work: Path, options) -> None:
    large = write_zip(work / "large", RIGHT)
    with zipfile.ZipFile(large, "a") as archive:
        archive.writestr("venv/pyvenv.cfg", "")
        for number in range(5000):
            archive.writestr(
                f"venv/lib/python3/site-packages/m{number}.py", random.randbytes(40_000)
            )
    run(GRADER, "kit", CMU, "--out", work)
    shutil.unpack_archive(work / f"{CMU}.zip", work / "kit")
    [selfcheck] = (work / "kit").rglob("selfcheck.py")
    selfcheck.with_name(FILE).write_text(RIGHT)
    grader = partial(partial, run, GRADER)
    jobs = {
        "`--help`": grader("--help"),
        "`list`": grader("list"),
        "`stubs --check`": grader("stubs", "--check"),
        "`kit`": grader("kit", CMU, "--out", work),
        "`export`": grader("export", CMU, "--to", "gradescope", "--out", work),
        "self-check, six functions": partial(run, sys.executable, selfcheck, "--only", "2c"),
        "a 200 MB zip": partial(scores, 30, ours, large),
    }
    if shutil.which("octave-cli"):
        jobs["a right Octave tar"] = partial(scores, 30, ours, write_octave_tar(work / "octave"))
    times = medians(jobs, options.runs)
    table(("Command", "Time"), *((name, f"{time:.2f} s") for name, time in times.items()))


def assignments(work: Path, options) -> None:
    rows = []
    for id in IDS:
        staff_only = shutil.ignore_patterns(
            "alternatives", "rubric.py", "mistakes.py", "marking.py"
        )
        folder = shutil.copytree(ROOT / "reference" / id, work / id, ignore=staff_only)
        [time] = medians({id: partial(ours, folder)}, 3).values()
        own = float(run(sys.executable, Path(__file__).with_name("students_share.py"), id, folder))
        audit = seconds(partial(run, GRADER, "audit", id))
        rows.append((f"`{id}`", *(f"{t:.1f} s" for t in (time, own, time - own, audit))))
    table(("Assignment", "Grading", "In the student's calls", "The rest", "`audit`"), *rows)


PARTS = {
    "one": one_submission,
    "docker": in_docker,
    "class": whole_class,
    "commands": other_commands,
    "assignments": assignments,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=PARTS, help="default: all")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--image", help="the grader's Docker image, to time as well")
    parser.add_argument("--peers", type=Path, default=ROOT / "build/peers", help="their venv")
    options = parser.parse_args()
    options.peers = options.peers.absolute()
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    for name in options.part or PARTS:
        with tempfile.TemporaryDirectory() as work:
            PARTS[name](Path(work), options)


if __name__ == "__main__":
    main()
