"""A solution may lie in a package of its own."""

from types import SimpleNamespace

from grader.classroom.grading.cluster import _Courier
from grader.cli import main
from grader.result import Result
from grader.rubric.course import Course
from tests.support.classes import read_rows

RUBRIC = """
from grader import Assignment, recipe, scalar
hw = Assignment("Packaged")
hw.file("pkg/model.py").function("f", {"y": scalar})
hw.question("1", "Q").matches("f", recipe()(lambda rng: rng.normal()), points=1, cases=3)
"""
DOUBLE = "def f(x):\n    return 2 * x\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def course_in(folder):
    files = {"rubric.py": RUBRIC, "marking.py": "SEED = 1", "pkg/model.py": DOUBLE}
    write(folder / "reference/packaged", files)
    return folder


def test_a_change_there_regrades_the_class(tmp_path):
    course, out = course_in(tmp_path / "course"), tmp_path / "out"
    write(tmp_path / "download", {f"{name}/pkg/model.py": DOUBLE for name in ("a", "b")})
    options = ["--assignment", "packaged", "--course", course, "--out", out, "--workers", 1]
    marks = []
    for source in (DOUBLE, DOUBLE.replace("2", "3")):
        write(course, {"reference/packaged/pkg/model.py": source})
        assert main(["class", str(tmp_path / "download"), *map(str, options)]) == 0
        marks.append(Result.from_json((out / "students/a/result.json").read_bytes()).score)
    assert (marks, len(read_rows(out / "marks.csv"))) == ([1, 0], 2)


def test_a_dask_worker_gets_it(tmp_path):
    courier = _Courier(Course(course_in(tmp_path / "course")).assignment("packaged"), trust=False)
    worker = SimpleNamespace(local_directory=tmp_path)
    courier.setup(worker)
    graded = courier.bench.grade("model.py", DOUBLE.encode())
    courier.teardown(worker)
    assert b'"status":"passed"' in graded
