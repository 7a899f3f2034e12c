"""A score on hidden data, from the rubric to the leaderboards."""

import io
import re
import zipfile
from contextlib import closing

import numpy as np
import pytest

from grader.authoring.kit import build
from grader.cli import main
from grader.errors import AssignmentError
from grader.intake.submission import Submission
from grader.judge import Judge
from grader.report import render_item_text, render_text
from grader.result import Result
from grader.selfcheck.kit import Kit
from tests.support.courses import grade_work, write_course
from tests.support.grading import sandbox
from tests.support.platforms import HOSTS, export, lay_out, run_here, write_work

# The test inputs run from -0.99 to 0.99, so a cut at 0.2 gets a tenth of them wrong.
INPUTS = np.linspace(-0.99, 0.99, 100)
LABELS = np.where(INPUTS > 0, 86420, 13579)
SOLUTION = """
import numpy as np

def side(X):
    return X[:, 0] > 0

def classify(X, y, queries):
    return np.where(side(queries), y.max(), y.min())

class Cut:
    def __init__(self, at=5):
        self.at = at

    def fit(self, X, y):
        self.classes = np.unique(y)

    def predict(self, X):
        return self.classes[(X[:, 0] > self.at).astype(int)]
"""
DECLARED = """
code.function("side", {"sides": vector})
code.function("classify", {"labels": vector}, uses=["side"])
code.function("Cut.fit")
code.function("Cut.predict", {"labels": vector})
part = hw.question("1", "Classifying")

@recipe()
def held_out():
    labels = np.loadtxt(hw.hidden("labels.txt"), int)
    queries = np.linspace(-0.99, 0.99, 100)[:, None]
    return np.array([[-1.0], [1.0]]), np.unique(labels), queries, labels

@recipe(n=range(5, 9))
def points(rng, n):
    return rng.normal(size=(n, 1))
"""
LINE = 'part.score("classify", held_out, "accuracy", between=(0.7, 0.95), points=5)\n'


def write(folder, checks=LINE, solution=SOLUTION, **others):
    course = write_course(folder, solution, DECLARED + checks, **others)
    (folder / "reference/tiny/hidden").mkdir()
    np.savetxt(folder / "reference/tiny/hidden/labels.txt", LABELS, "%d")
    return course


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return write(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def grade(course):
    with closing(Judge(course.assignment("tiny"), sandbox())) as judge:
        yield lambda source: judge.grade(Submission("test", {"work.py": source.encode()}))


def cut_at(place):
    return SOLUTION.replace("X[:, 0] > 0", f"X[:, 0] > {place}")


def returning(expression):
    old = "return np.where(side(queries), y.max(), y.min())"
    return SOLUTION.replace(old, f"{old.replace('return', 'right =')}\n    return {expression}")


@pytest.mark.parametrize(
    ("place", "accuracy", "status", "points"),
    [
        (0, 1, "passed", 5),
        (0.1, 0.95, "passed", 5),
        (0.2, 0.9, "partial", 4),
        (0.8, 0.6, "failed", 0),
    ],
)
def test_points_follow_the_line(grade, place, accuracy, status, points):
    result = grade(cut_at(place))
    [item] = Result.from_json(result.to_json()).items
    assert (item.status, item.score, item.measure.value) == (status, points, accuracy)
    told = f"accuracy on hidden data is {accuracy}, which earns {points} of 5"
    assert told in render_item_text(item)
    assert f"The accuracy on hidden data: {accuracy} ({points} / 5)." in render_text(result)


@pytest.mark.parametrize(
    "spelling",
    ["list(right)", "right[:, None]", "right * 1.0", "__import__('pandas').Series(right)"],
)
def test_the_spelling_of_the_predictions_is_free(grade, spelling):
    assert grade(returning(spelling)).score == 5


@pytest.mark.parametrize(
    ("expression", "says"),
    [
        ("right[1:]", "should be 100 predictions, but there are 99"),
        ("np.where(queries[:, 0] > 0.9, np.nan, right)", "NaN"),
        ("right + 0.5", "cannot be scored"),
        ("None", "None"),
        ("1 / 0", "ZeroDivisionError"),
        ("__import__('os')._exit(3)", "ended the whole process"),
    ],
)
def test_unusable_predictions_have_no_score(grade, expression, says):
    result = grade(returning(f"print(queries, y) or {expression}"))
    [item] = result.items
    assert item.lost == 5 and not item.measure and says in item.message
    assert not re.search("86420|13579|0\\.99", result.to_json().decode())


@pytest.mark.parametrize(
    "expression",
    ["np.full(100, y.max())", "np.where(np.arange(100) == 0, y.max(), y.min())"],
    ids=["constant", "worse than one"],
)
def test_a_constant_guess_earns_nothing_on_any_scale(tmp_path, expression):
    course = write(tmp_path, LINE.replace("0.7", "0.1"))
    [item] = grade_work(course, returning(expression)).items
    assert item.lost == 5 and "no better than one guess" in item.message


def test_thresholds_of_an_error_for_a_class(tmp_path):
    checks = """
from sklearn.metrics import zero_one_loss
scale = {0.25: 1, 0.1: 2, 0.02: 3}
part.score("Cut", held_out, zero_one_loss, thresholds=scale, settings={"at": 0}, points=3)
"""
    with closing(Judge(write(tmp_path, checks).assignment("tiny"), sandbox())) as judge:
        for shift, points in [(0, 3), (0.2, 2), (0.22, 1), (0.6, 0)]:
            source = SOLUTION.replace("> self.at", f"> self.at + {shift}").encode()
            [item] = judge.grade(Submission("test", {"work.py": source})).items
            assert (item.target, item.score) == ("Cut.predict", points)
            assert item.measure.lower_is_better


def test_probabilities_must_be_probabilities(tmp_path):
    solution = SOLUTION + "def chances(X, y, q):\n    return 0.5 + 0.4 * np.sign(q) * [-1, 1]\n"
    checks = """
code.function("chances", {"p": matrix})
part.score("chances", held_out, "log_loss", thresholds={0.2: 1}, points=1)
part.score("chances", held_out, "roc_auc", thresholds={0.9: 1}, points=1)
"""
    course = write(tmp_path, checks, solution)
    assert grade_work(course, solution).score == 2
    item = grade_work(course, solution.replace("0.5 + 0.4", "0.99 + 0.001")).items[0]
    assert item.lost == 1 and "sum to 1" in item.message


def test_a_helpers_mistake_costs_once(tmp_path):
    course = write(tmp_path, LINE + 'part.matches("side", points, points=1)')
    item = grade_work(course, cut_at(0.8)).items[0]
    assert (item.score, item.measure.value, item.caused_by) == (5, 0.6, ["side"])
    also_own = cut_at(0.8).replace("side(queries)", "side(queries - 0.2)")
    assert grade_work(course, also_own).items[0].score == 4


@pytest.mark.parametrize(
    ("checks", "solution"),
    [
        (LINE, cut_at(0.2)),
        (
            "@recipe()\ndef leaky():\n    X, y, q, labels = held_out.build()\n"
            "    return X, y, np.c_[q, labels], labels\n" + LINE.replace("held_out", "leaky"),
            SOLUTION,
        ),
        (LINE.replace('"accuracy"', "lambda labels, _: {}[labels[0]]"), SOLUTION),
    ],
    ids=["the solution falls short", "the inputs hold the labels", "the metric raises"],
)
def test_the_authors_error_is_no_mark(tmp_path, checks, solution):
    result = grade_work(write(tmp_path, checks, solution), cut_at(0.4))
    assert result.items[0].status == "grader_error"
    assert b"13579" not in result.to_json()


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ('"accuracy"', "either `between"),
        ('"acuracy", between=(0, 1)', "one of accuracy"),
        ('"accuracy", between=(1, 0.5)', "a higher score"),
        ('"rmse", thresholds={1: 2, 2: 5}', "a lower score"),
        ('"accuracy", between=(1, 1)', "a higher score"),
        ('"accuracy", between=0.9', "two scores"),
        ('"accuracy", between=(0, np.nan)', "should be numbers"),
        ('"accuracy", thresholds={0.9: 4}', "rise to the check's 5"),
        ("max, thresholds={0.9: 5}", "lower_is_better"),
        ('"f1", between=(0, 1), settings={}', "constructor"),
        ('"f1", between=(0, 1), output="y"', "which output"),
    ],
)
def test_a_bad_declaration_is_refused(tmp_path, arguments, says):
    course = write(tmp_path, f'part.score("classify", held_out, {arguments}, points=5)')
    with pytest.raises(AssignmentError, match=says):
        course.assignment("tiny")


def test_a_worker_cannot_read_the_labels(course, tmp_path):
    labels = course.folder / "reference/tiny/hidden/labels.txt"
    work = write_work(tmp_path / "work", returning(f"np.loadtxt({str(labels)!r})"))
    main(
        [str(work), "--course", str(course.folder), "--assignment", "tiny", "--out", str(tmp_path)]
    )
    [item] = Result.from_json((tmp_path / "result.json").read_bytes()).items
    assert item.score == 0 and not item.measure and "labels.txt" in item.message


@pytest.mark.parametrize("option", ["", ", public=False"])
def test_the_kit_lacks_the_labels_and_leaves_the_score_to_grading(tmp_path, option):
    checks = (
        LINE.replace("points=5", f"points=5{option}") + 'part.matches("side", points, points=1)'
    )
    content, withheld = build(write(tmp_path / "course", checks).assignment("tiny"))
    zipfile.ZipFile(io.BytesIO(content)).extractall(tmp_path)
    kit = Kit(tmp_path / "tiny")
    assert withheld == ["1.classify.accuracy"]
    assert not any(b"86420" in p.read_bytes() for p in kit.folder.rglob("*") if p.is_file())
    assert "86420" not in repr([kit.store.get(key) for key in list(kit.store._packed)])
    with closing(Judge(kit.assignment, sandbox(), kit.store)) as judge:
        result = judge.grade(Submission("test", {"work.py": SOLUTION.encode()}))
    assert [item.status for item in result.items] == ["pending", "passed"]


def test_gradescope_gets_a_leaderboard(tmp_path):
    error = 'part.score("classify", held_out, "mae", between=(30000, 100), points=1)'
    course = write(tmp_path / "course", LINE + error)
    bundle = export("tiny", "gradescope", tmp_path / "bundle", "--course", course.folder)
    job = lay_out(
        "gradescope", bundle, write_work(tmp_path / "work", cut_at(0.2)), tmp_path / "job"
    )
    assert run_here("gradescope", job).parsed["leaderboard"] == [
        {"name": "1.classify.accuracy", "value": 0.9},
        {"name": "1.classify.mae", "value": 7284.1, "order": "asc"},
    ]


@pytest.mark.parametrize("platform", HOSTS)
def test_a_bundle_has_the_labels_and_keeps_them_from_the_student(course, tmp_path, platform):
    bundle = export("tiny", platform, tmp_path / "bundle", "--course", course.folder)
    archive = tmp_path / "job" / HOSTS[platform].archive.removeprefix(f"{HOSTS[platform].folder}/")
    member = "course/reference/tiny/hidden/labels.txt"
    prying = f"""
import glob
def pried(right):
    for path in [*glob.glob({str(tmp_path / "unpacked")!r} + "/*/{member}"), {str(archive)!r}]:
        try:
            open(path, "rb").close()
            return None
        except OSError:
            pass
    return right
"""
    work = write_work(tmp_path / "work", returning("pried(right)") + prying)
    job = lay_out(platform, bundle, work, tmp_path / "job")
    (tmp_path / "unpacked").mkdir()
    assert run_here(platform, job, TMPDIR=str(tmp_path / "unpacked")).score == 5


def test_the_class_page_ranks_the_scores(course, tmp_path):
    sources = {"s1": cut_at(0.2), "s2": SOLUTION, "s3": returning("None"), "s4": cut_at(-0.2)}
    (tmp_path / "download").mkdir()
    for student, source in (sources | {"s5": cut_at(0.4)}).items():
        write_work(tmp_path / "download" / student, source)
    options = ["--course", course.folder, "--assignment", "tiny", "--workers", 1]
    options += ["--out", tmp_path / "out"]
    assert main(["class", *map(str, [tmp_path / "download", *options])]) == 0
    page = (tmp_path / "out/index.html").read_text()
    rows = re.findall(r'<li value="(\d)"><a [^>]*>(\w+)</a><b>(.*?)</b>', page)
    assert rows == [("1", "s2", "1"), ("2", "s1", "0.9"), ("2", "s4", "0.9"), ("4", "s5", "0.8")]
