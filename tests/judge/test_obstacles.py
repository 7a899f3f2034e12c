"""What our machine lacks, or our reader cannot read, is pending. A blank earns nothing."""

import io
from contextlib import closing

import pytest

from grader.intake import read_submission
from grader.judge import Judge
from tests.judge.test_handles import NESTED, NESTED_RUBRIC
from tests.support.courses import grade_work, write_course
from tests.support.grading import sandbox
from tests.support.programs import notebook
from tests.support.wrappings import zipped

SOLUTION = """
    import matplotlib.pyplot as plt
    def f(x): return 6 * x
    def draw(): plt.plot([1, 2])
    class Model:
        def fit(self, x): self.w = 2 * x
    ANSWER = 6
"""
RUBRIC = """
    hw.write_up = {}
    code.function("f", {{"y": scalar}})
    code.function("draw", draws=True)
    code.function("Model.fit")
    code.value("ANSWER", scalar)

    @recipe()
    def number(rng):
        return float(rng.normal())

    part = hw.question("1", "Q")
    part.matches("f", number, points=1, cases=3)
    part.no_loops("f", points=1)
    part.matches("ANSWER", points=1, seconds=0.5)

    @part.holds("draw", points=1)
    def draws(student):
        "Draws."
        require(student.draw.run().axes, "Nothing is drawn.")

    @part.compares("Model.fit", number, points=1, cases=3)
    def fits(code, x):
        "Fits."
        model = code.Model()
        model.fit(x)
        return model.w
"""


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    judges = {}
    for write_up in (False, True):
        folder = tmp_path_factory.mktemp("course")
        (folder / "data" / "tiny").mkdir(parents=True)
        (folder / "data" / "tiny" / "six.csv").write_text("6")
        course = write_course(folder, SOLUTION, RUBRIC.format(write_up))
        judges[write_up] = Judge(course.assignment("tiny"), sandbox())

    def grade(files, only="f", write_up=False):
        files = {"work.py": files} if isinstance(files, str) else files
        encoded = {n: c.encode() if isinstance(c, str) else c for n, c in files.items()}
        submission = read_submission(io.BytesIO(zipped(encoded)), "work.zip")
        return judges[write_up].grade(submission, [only])

    with closing(judges[False]), closing(judges[True]):
        yield grade


def statuses(result):
    return {item.status for item in result.items}


FETCHES = [
    "import urllib.request\nK = float(urllib.request.urlopen(URL).read())",
    "from urllib.request import urlretrieve\n"
    "K = float(open(urlretrieve(URL, 'six.csv')[0]).read())",
    "import requests\nopen('out/k', 'wb').write(requests.get(URL).content)\n"
    "K = float(open('out/k').read())",
    "import pandas\nK = pandas.read_csv(filepath_or_buffer=URL, header=None).iloc[0, 0]",
]


@pytest.mark.parametrize("fetch", FETCHES)
def test_a_download_is_served_if_it_is_course_data_and_is_pending_if_not(grade, fetch):
    # With no host, these addresses lead nowhere even if the guard fails.
    work = f"URL = 'https:///files/{{}}?raw=1'\n{fetch}\ndef f(x): return K * x"
    assert statuses(grade(work.format("six.csv"))) == {"passed"}
    result = grade(work.format("other.csv"))
    assert statuses(result) == {"pending"}
    assert any("no network" in note for note in result.notes)


@pytest.mark.parametrize(
    ("work", "says"),
    [
        ("import no_such\ndef f(x): return no_such.six * x", "No module named 'no_such'"),
        ("from no_such.numpy import *\ndef f(x): return six * x", "no_such"),
        (
            "try: import no_such\nexcept ImportError: exit()\ndef f(x): return no_such.f(x)",
            "no_such",
        ),
        ("try: import no_such\nexcept ImportError: pass\ndef f(x): return no_such.f(x)", "no_such"),
        ("def f(x): open('../marker', 'w'); return 6 * x", "only in its own folder"),
        ("def f(x): return x * int(input())", "keyboard"),
        ("def f(x): return x * len(open('C:/Users/me/mine.csv').read())", "mine.csv"),
        ("def f(x, scale): return x * scale", "gives `f` 1 argument, as the handout does"),
        ("import subprocess\ndef f(x): subprocess.run(['wget', '-V'])", "no network"),
        (
            "import requests\ndef f(x):\n  try: k = requests.get('http:///k').json()\n"
            "  except Exception: k = None\n  return k * x",
            "no network",
        ),
        ("def main():\n    def f(x): return 6 * x", "inside other code"),
        ({"work.R": "f <- function(x) 6 * x"}, "is in work.R"),
        ({"work.html": "<pre><b>def</b> <i>f</i>(x): return 6 * x</pre>"}, "is in work.html"),
        ({"work.ipynb": notebook("def f(x): pass")[:-9], "run.py": "pass"}, "cannot read"),
        ({"work.pdf": "%PDF"}, "cannot read"),
    ],
)
def test_work_that_may_be_right_is_left_to_a_person(grade, work, says):
    result = grade(work)
    assert statuses(result) == {"pending"}
    assert says in result.items[0].message
    assert "TypeError" not in result.items[0].message


@pytest.mark.parametrize(
    "work",
    [
        "import no_such\n!pip install no_such\ndef f(x): return 5 * x",
        "def f(x): return x * len(6)",
        {"work.py": "def f(x): return 5 * x", "notes.md": "def f(x): return 6 * x"},
        {"work.py": "pass", "write-up.pdf": "%PDF"},
    ],
)
def test_an_obstacle_elsewhere_excuses_nothing(grade, work):
    assert grade(work).items[0].lost == 1


@pytest.mark.parametrize(
    ("method", "status"),
    [
        ("def __init__(self, rate): pass\n  def fit(self, x): self.w = 2 * x", "pending"),
        ("def fit(self, x): self.weights = 2 * x", "pending"),
        ("def train(self, x): self.w = 2 * x", "missing"),
        ("def fit(self, x): pass\n  def other(self): return 1", "missing"),
    ],
)
def test_a_class_in_another_form(grade, method, status):
    assert statuses(grade(f"class Model:\n  {method}", "Model")) == {status}


def test_a_figure_in_another_library_is_pending(grade):
    plots = "import sys\nsys.modules['plotly'] = sys\ndef draw(): return 'a page'"
    assert statuses(grade(plots, "draw")) == {"pending"}
    assert statuses(grade("def draw(): return 'a page'", "draw")) == {"failed"}


def test_what_top_level_code_draws_is_not_the_functions(grade):
    files = {"work.py": "def draw():\n  import other\n  return 1"}
    files["other.py"] = "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()"
    assert statuses(grade(files, "draw")) == {"failed"}


@pytest.mark.parametrize(
    ("body", "line"),
    [
        ("# TODO\n  return y", 3),
        ("n = abs(x)\n  y = None\n  return y", 3),
        ("rate = None\n  return rate * x", 2),
        ("if x:\n    y = 1\n  else:\n    # TODO: the other case\n  return y", 5),
        ("rate =\n  return rate * x", 2),
        ("raise NotImplementedError", 1),
    ],
)
def test_a_starter_is_not_implemented(grade, body, line):
    item = grade(f"def f(x):\n  {body}").items[0]
    assert item.status == "missing"
    assert item.message.startswith("`f` is not implemented")
    assert item.message.endswith(f"(work.py, line {line}).")


def test_a_misspelt_name_is_not_called_a_starter(grade):
    assert "NameError" in grade("def f(x):\n  total = 6 * x\n  return y").items[0].message


def test_an_answer_that_takes_too_long_to_work_out_is_pending(grade):
    result = grade("for n in range(10**9): pass\nANSWER = n", "ANSWER")
    assert statuses(result) == {"pending"}


BLANK, ABSENT = {"work.py": "ANSWER = None"}, {"work.py": "pass"}


@pytest.mark.parametrize(
    ("files", "status_if_declared"),
    [
        (ABSENT, "pending"),
        (ABSENT | {"README.md": "# hw"}, "pending"),
        (BLANK, "missing"),
        (BLANK | {"README.md": "# hw"}, "missing"),
        (BLANK | {"answers.pdf": "%PDF"}, "pending"),
        ({"work.ipynb": notebook("ANSWER = ...")}, "pending"),
    ],
)
def test_only_the_assignment_says_whether_a_write_up_may_hold_an_answer(
    grade, files, status_if_declared
):
    assert statuses(grade(files, "ANSWER")) == {"missing"}
    assert statuses(grade(files, "ANSWER", write_up=True)) == {status_if_declared}


def test_a_class_that_needs_a_blank_class_waits(tmp_path):
    course = write_course(tmp_path, NESTED, NESTED_RUBRIC)
    work = NESTED.replace("return 2 * x", "raise NotImplementedError")
    assert [item.status for item in grade_work(course, work).items] == ["missing", "pending"]
    work = work.replace("return self.inner.run(x) + 1", "raise NotImplementedError")
    assert [item.status for item in grade_work(course, work).items] == ["missing", "missing"]
