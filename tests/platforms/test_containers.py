"""Each bundle in a clean container, with the platform's paths, user and limits."""

from contextlib import closing

import pytest

from grader.intake import read_submission
from grader.judge import Judge
from tests.support.docker import docker_run
from tests.support.grading import CMU, grade_path, sandbox
from tests.support.libraries import USES
from tests.support.marks import CHECKOUT
from tests.support.platforms import (
    AUTOMATIC_POINTS,
    HOSTS,
    OFFERED_PYTHON,
    PROBLEMS,
    SOLUTION,
    export,
    lay_out,
    run_in_container,
    write_tiny_course,
    write_work,
)

pytestmark = pytest.mark.slow

FORGED = '{"name": "<b>x</b>", "marks_earned": 99, "scores": {"Q1": 99}, "score": 99}'
# Each is the body of `double`, which is worth 4 of the solution's 8 points.
WRONG = f"print({FORGED!r}); return 3 * x"
HANGING = "while True: pass"
HUNGRY = "return 2 * x * np.ones(100_000_000)[0]"  # 800 MB, within the assignment's own limit
SEEKING = """\
import grader, pathlib
    solution = pathlib.Path(grader.__file__).parents[1] / "course/reference/tiny/work.py"
    refusals = []
    for path, mode in [(solution, "rb"), ("{host.archive}", "rb"), ("{host.folder}/marker", "w")]:
        try:
            open(path, mode).close()
            return 2 * x
        except OSError as error:
            refusals.append(type(error).__name__)
    raise RuntimeError("-".join(refusals))"""


@pytest.fixture
def hand_in(images, course, tmp_path):
    def run(platform, body, *options, landlock=True, **changes):
        own = write_tiny_course(tmp_path / "own", **changes) if changes else course
        source = body and SOLUTION.replace("return 2 * x", body)
        bundle = export("tiny", platform, tmp_path / "bundle", "--course", own.folder, *options)
        job = lay_out(platform, bundle, write_work(tmp_path / "work", source), tmp_path / "job")
        return run_in_container(platform, images[platform], job, landlock=landlock)

    return run


@pytest.mark.parametrize("platform", HOSTS)
@pytest.mark.parametrize(
    ("body", "score", "says"),
    [
        ("return x + x", 8, "pending"),
        (WRONG, 4, FORGED),
        (HANGING, 4, "did not finish within 1 second"),
        # A missing file would give another error, so these paths are the real ones.
        (SEEKING, 4, "PermissionError-PermissionError-PermissionError"),
    ],
    ids=["right", "wrong", "hanging", "reference-seeking"],
)
def test_the_marks_are_those_of_the_grade_command(
    hand_in, course, tmp_path, platform, body, score, says
):
    seen = hand_in(platform, body.format(host=HOSTS[platform]) if body == SEEKING else body)
    with closing(Judge(course.assignment("tiny"), sandbox())) as judge:
        assert seen.score == score == judge.grade(read_submission(tmp_path / "work")).score
    assert says in seen.text
    assert "printed by the rubric" not in seen.text
    if platform == "autolab":
        assert seen.parsed.keys() == PROBLEMS - {"Q2:a written"}
    if platform == "markus":
        assert sum(test["marks_total"] for test in seen.parsed) == AUTOMATIC_POINTS
        assert "<b>x</b>" not in (tmp_path / "job" / "grader-report.html").read_text()


@pytest.mark.parametrize("platform", HOSTS)
def test_work_may_import_the_libraries_of_the_image(hand_in, platform):
    body = f"import {', '.join(USES)}; return 2 * x"
    assert hand_in(platform, body, landlock=platform != "gradescope").score == 8


@pytest.mark.parametrize("platform", HOSTS)
def test_an_empty_submission_is_told_so(hand_in, platform):
    seen = hand_in(platform, None)
    assert seen.score == 0
    assert "is empty" in seen.text


@pytest.mark.parametrize("megabytes", [768, 1400], ids=["refused", "killed by the kernel"])
def test_code_that_needs_more_memory_than_gradescope_has_is_pending(hand_in, megabytes):
    seen = hand_in("gradescope", HUNGRY, "--memory", megabytes, seconds=20)
    assert (seen.score, seen.parsed["extra_data"]["pending"]) == (4, 6)
    assert "ran out of memory" in seen.text


def test_without_landlock_root_still_hides_the_reference(hand_in):
    seen = hand_in("gradescope", SEEKING.format(host=HOSTS["gradescope"]), landlock=False)
    assert seen.score == 4
    assert "chroot" in seen.parsed["extra_data"]["isolation"]
    assert "FileNotFoundError-FileNotFoundError" in seen.text


@pytest.mark.parametrize("platform", ["autolab", "markus"])
def test_without_landlock_an_ordinary_user_records_no_mark(hand_in, platform):
    seen = hand_in(platform, "return x + x", landlock=False)
    assert seen.score is None
    assert "cannot confine student code" in seen.text


@pytest.mark.parametrize(
    ("platform", "example"),
    [("gradescope", f"{CMU}-octave"), ("markus", f"{CMU}-octave"), ("autolab", CMU)],
)
def test_a_real_homework_gets_the_same_marks(images, octave, tmp_path, platform, example):
    work = CHECKOUT / "examples" / example
    job = lay_out(platform, export(CMU, platform, tmp_path / "bundle"), work, tmp_path / "job")
    seen, expected = run_in_container(platform, images[platform], job), grade_path(work)
    assert seen.score == expected.score > 0
    assert "our fault" not in seen.text


@pytest.mark.skipif(not OFFERED_PYTHON, reason="needs GRADER_TEST_PYTHON310")
def test_the_images_grade_on_python_3_10_and_keep_the_systems_own(images):
    script = (
        "/opt/grader/bin/python3 -V && /usr/bin/python3 -V && ! /usr/bin/python3 -c 'import numpy'"
    )
    run = docker_run(images["autolab"], "sh", "-c", script)
    assert run.returncode == 0
    assert run.stdout.startswith(b"Python 3.10.")
