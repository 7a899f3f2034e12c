"""What a kit holds, what it must not, and that it judges as grading does."""

import io
import re
import shutil
import struct
import zipfile
import zlib
from contextlib import closing, suppress

import pytest

from grader.authoring.kit_key import PublicRunner, build_key
from grader.cli import main
from grader.intake.submission import Submission
from grader.judge import Judge
from grader.judge.running.runner import Runner
from grader.judge.running.store import Store
from grader.judge.running.substitutes import SOLUTION, Subject
from grader.languages.choosing import stubs
from grader.rubric.course import Course
from grader.rubric.edits import edited
from grader.selfcheck.kit import Kit
from grader.values.compare import digest
from tests.selfcheck.kits import Student, verdicts
from tests.support import grading
from tests.support.courses import write_course

pytest_plugins = ["tests.selfcheck.kits"]

every_assignment = pytest.mark.parametrize("id", Course().ids())


def everything_in(content):
    """The bytes, and whatever is compressed or archived in them."""
    yield content
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in archive.namelist():
                assert not name.endswith((".pyc", ".pkl")), "a search of text cannot see into it"
                yield from everything_in(archive.read(name))
    with suppress(zlib.error):
        yield from everything_in(zlib.decompress(content))


def secrets_of(assignment):
    """The seed, the guides, and the telling lines that the stubs cut out or the mistakes put in."""
    kept = b"".join(stubs(assignment).values()).decode()
    sources = [*assignment.solution.values()]
    sources += [s for m in assignment.mistakes for s in edited(assignment.solution, [m]).values()]
    lines = {line.strip() for source in set(sources) for line in source.decode().splitlines()}
    cut = {line for line in lines if line not in kept and len(line) >= 30}
    code = {line for line in cut if not line.startswith(("import ", "from "))}
    return {assignment.seed, *assignment.guides.values(), *code}


def leaks(archive, assignment):
    contents = b"\0".join(everything_in(archive))
    return {secret for secret in secrets_of(assignment) if secret.encode() in contents}


def self_check(kit):
    return Judge(kit.assignment, grading.sandbox(), kit.store)


def unpacked(archive, folder):
    shutil.unpack_archive(archive, folder)
    return Kit(folder / archive.stem)


@pytest.mark.slow
@every_assignment
def test_a_kit_holds_no_reference_code_and_no_seed(id, built):
    assert leaks(built(id).read_bytes(), Course().assignment(id)) == set()


def test_the_search_finds_a_solution_compressed_inside_an_archive(course):
    assignment = Course(course).assignment("hw1")
    archive = io.BytesIO((course / "hw1.zip").read_bytes())
    assert not leaks(archive.getvalue(), assignment)
    with zipfile.ZipFile(archive, "a") as kit:
        kit.writestr("notes.bin", zlib.compress(assignment.solution["homework.py"]))
    assert leaks(archive.getvalue(), assignment)


@pytest.mark.slow
@every_assignment
def test_a_kit_holds_no_grading_case_and_no_typed_answer(id, built, tmp_path):
    kit, staff = unpacked(built(id), tmp_path), grading.judge(id)
    runner = self_check(kit).runner
    assert built(id).stat().st_size < 8e6
    for check, theirs in zip(kit.assignment.checks, staff.assignment.checks, strict=True):
        if check.public and check.recipe.is_random:
            public, secret = (
                {digest(case.args) for case in cases}
                for cases in (runner.cases(check), staff.runner.cases(theirs))
            )
            assert public.isdisjoint(secret), check.id
        elif check.style == "comparison":
            assert (check.public, runner.stored(SOLUTION, check)) == (False, None), check.id
    targets = kit.assignment.targets
    assert not [m for m in kit.assignment.mistakes if all(targets[t].is_value for t in m.targets)]


@pytest.mark.slow
@every_assignment
def test_a_kit_fails_untouched_and_passes_with_the_solution(id, built, tmp_path):
    student = Student(built(id), tmp_path)
    run = student.selfcheck()
    assert (run.returncode, "not implemented" in run.stdout) == (1, True)
    items = student.items().values()
    assert {item["status"] for item in items} == {"missing", "pending"}
    # The README is no write-up, so nothing waits for a reader.
    assert not [item for item in items if "write-up" in item["message"]]

    student.write(Course().assignment(id).solution)
    assert student.selfcheck().returncode == 0
    public = [c for c in Kit(student.folder).assignment.checks if c.public and c.style != "prose"]
    items = student.items()
    assert {items[check.id]["status"] for check in public} == {"passed"}


@pytest.mark.slow
def test_what_pack_wrote_gets_the_same_verdicts(built, tmp_path):
    student = Student(built(grading.CMU), tmp_path)
    example = grading.ROOT / "examples" / grading.CMU
    student.write({n: (example / n).read_bytes() for n in (grading.LR_FILE, "answers.py")})
    run = student.selfcheck()
    items = student.items()
    decided = [id for id, item in items.items() if item["status"] != "pending"]
    assert {"passed", "missing"} < {items[id]["status"] for id in decided}
    assert verdicts(items, decided) == verdicts(student.graded(), decided)
    assert "Checked only at grading\n  2h  BOUNDARY_SHAPE" in run.stdout
    assert "This check runs only at grading" in student.pytest("-k", "BOUNDARY_SHAPE").stdout
    assert "A write-up, such as a PDF, for 2g" in student.selfcheck("--pack").stdout


@pytest.mark.slow
def test_each_known_mistake_gets_the_diagnosis_that_grading_gives(built, tmp_path):
    kit, staff = unpacked(built(grading.CMU), tmp_path), grading.judge()
    judge = self_check(kit)
    functions = ["LR_CalcObj", "LR_CalcGrad", "LR_PredictLabels", "density"]
    for mistake in staff.assignment.mistakes:
        if mistake.targets[0] in functions:
            work = Submission("test", edited(staff.assignment.solution, [mistake]))
            ours, theirs = (
                {
                    item.id: (item.mistake, item.score)
                    for item in each.grade(work, mistake.targets).items
                    if item.mistake
                }
                for each in (judge, staff)
            )
            assert ours and ours == theirs, mistake.id


def test_looking_up_the_public_answers_fails_grading(course, tmp_path):
    kit = unpacked(course / "hw1.zip", tmp_path)
    check = kit.assignment.checks[0]
    runner = self_check(kit).runner
    pairs = zip(runner.cases(check), runner.run(SOLUTION, check).outcomes, strict=True)
    table = {case.args[0].tobytes(): o.value["result"].tolist() for case, o in pairs}
    source = f"def predict(X, w, b):\n    return {table!r}.get(X.tobytes(), [0] * len(X))\n"
    cheat = Submission("cheat", {"homework.py": source.encode()})
    assert self_check(kit).grade(cheat, ["1"]).score == 4
    with closing(Judge(Course(course).assignment("hw1"), grading.sandbox())) as judge:
        assert judge.grade(cheat, ["1"]).score == 0


OPENING = 'from grader import *\ncode = hw.file("homework.py")\n'


@pytest.fixture
def extended(tmp_path):
    """Builds the kit of a new assignment, with text added to its files."""

    def build(**additions):
        options = ["hw1", "--course", str(tmp_path)]
        main(["new", *options])
        for name, text in additions.items():
            with (tmp_path / "reference" / "hw1" / f"{name}.py").open("a") as file:
                file.write(OPENING * (name == "rubric") + text)
        return main(["kit", *options, "--out", str(tmp_path)])

    return build


def test_fixed_cases_and_typed_answers_stay_with_the_staff(extended, tmp_path, capsys):
    rubric = """
import numpy as np
code.value("SHAPE")

@recipe()
def fixed():
    return np.eye(2), np.array([4000.0, 8.0]), 321.0

@recipe(size=[2])
def ignores_rng(rng, size):
    return np.eye(size), np.ones(size), 0.5

part.matches("predict", fixed, points=1)
part.matches("predict", ignores_rng, points=1)

@part.holds("SHAPE", points=1)
def is_text(student):
    "It is a word."
    expect(student.SHAPE.isalpha(), True)
"""
    mistakes = 'MISTAKES += [Mistake("SHAPE", "m", change={"para": "1"}, hint="A parabola.")]'
    assert extended(rubric=rubric, homework='SHAPE = "parabola"', mistakes=mistakes) == 0
    assert len(re.findall("only at grading: 2.predict", capsys.readouterr().out)) == 2
    contents = b"".join(everything_in((tmp_path / "hw1.zip").read_bytes()))
    assert b"parabola" not in contents and b"1bola" not in contents
    assert struct.pack("d", 4321.0) not in contents


def test_the_self_check_fails_a_misshapen_typed_answer_and_says_nothing_of_its_value(
    extended, tmp_path
):
    rubric = 'code.value("SLOPE", scalar)\npart.matches("SLOPE", points=1)'
    assert extended(rubric=rubric, homework="SLOPE = 3") == 0
    kit = unpacked(tmp_path / "hw1.zip", tmp_path)
    judge = self_check(kit)
    for typed, status in {"3": "pending", "4": "pending", "[3, 4]": "failed"}.items():
        work = Submission("test", {"homework.py": f"SLOPE = {typed}".encode()})
        assert [item.status for item in judge.grade(work, ["SLOPE"]).items] == [status]


def test_the_readme_credits_only_its_own_data(extended, tmp_path):
    for id in ("hw1", "hw2"):
        (tmp_path / "data" / id).mkdir(parents=True)
        (tmp_path / "data" / id / "x.csv").write_text("1")
    credit = "## Credit\n- Ours, in `hw1`.\n- Theirs,\n  in `hw2`.\n- All.\n## Answers\n42\n"
    (tmp_path / "data" / "README.md").write_text(credit)
    assert extended() == 0
    with zipfile.ZipFile(tmp_path / "hw1.zip") as kit:
        assert kit.read("hw1/README.md").endswith(b"\n\n- Ours, in `hw1`.\n- All.\n")


def test_a_variant_that_is_stored_without_being_run_is_what_running_it_gives(tmp_path):
    solution = "def f(x):\n    return 2 * x, x + 1"
    rubric = """
        code.function("f", {"a": scalar, "b": scalar})
        number = recipe()(lambda rng: rng.normal())
        part = hw.question("1", "Q")
        part.matches("f", number, points=1, cases=5, output="a")
        part.matches("f", number, points=1, cases=5, output="b")
    """
    mistakes = """
        from grader import *
        CONVENTIONS = [Convention("f", "c", change={"2 *": "3 *"})]
        MISTAKES = [Mistake("f", "m", change={"+ 1": "- 1"}, hint="Add.")]
    """
    staff = write_course(tmp_path, solution, rubric, mistakes=mistakes).assignment("tiny")
    both, sandbox = Subject.solution((*staff.conventions, *staff.mistakes)), grading.sandbox()
    stored = Runner(staff, sandbox, Store.decode(build_key(staff, sandbox)[0]))
    with closing(PublicRunner(staff, sandbox)) as live:
        ours, theirs = (
            [o.value for check in staff.checks for o in runner.run(both, check).outcomes]
            for runner in (live, stored)
        )
    assert len(ours) == 10 and ours == theirs


def test_a_case_that_a_kit_can_neither_store_nor_draw_is_left_to_grading(
    extended, tmp_path, capsys
):
    rubric = """
@recipe()
def with_function(rng, reference):
    return (lambda x: x), rng.random()

@part.holds("predict", with_function, points=1)
def calls_it(student, function, x):
    "It is called."
    function(x)
"""
    assert extended(rubric=rubric) == 0
    assert "2.predict.calls_it" in capsys.readouterr().out


def test_the_requirements_name_what_the_assignment_imports(extended, tmp_path):
    assert extended(homework="\n\ndef _unused():\n    import yaml\n") == 0
    with zipfile.ZipFile(tmp_path / "hw1.zip") as kit:
        requirements = kit.read("hw1/requirements.txt").decode()
    assert "\nPyYAML<=" in requirements and "seaborn" not in requirements
    assert all(f"\n{name}>=" in requirements for name in ("ipython", "nbformat", "jupytext"))
