"""A notebook runs in a worker as it would in Jupyter or Colab, however it was saved."""

import io
import json

import jupytext
import nbformat
import pytest

from grader.intake import read_submission
from grader.program import Program, Wanted
from grader.sandbox.protocol import Call
from tests.support.grading import sandbox
from tests.support.programs import load, notebook
from tests.support.workers import run

# In each, `f()` is 6.
CELLS = {
    "display": ["def f():\n    display([1])\n    return 6"],
    "a timed line in a function": ["def f():\n    %time k = 6\n    return k"],
    "a timed value": ["K = %time 2 * 3", "def f(): return K"],
    "a captured cell": ["%%capture out\n!pip install \\\n  tqdm\ndef f(): return 6"],
    "a written module": [
        "%%writefile helpers.py\nA = 2",
        "%%writefile -a helpers.py\nB = 3",
        "from helpers import A, B\ndef f(): return A * B",
    ],
    "written work": ["%%writefile hw.py\ndef f(): return 6", "%run hw.py"],
    "written data": ["%%file k.txt\n6", "K = int(open('k.txt').read())\ndef f(): return K"],
    "await": [
        "import asyncio\nasync def six():\n    await asyncio.sleep(0.01)\n    return 6",
        "K = await six()\ndef f(): return K",
    ],
    "the environment": ["%env K=6", "import os\ndef f(): return int(os.environ['K'])"],
    "earlier outputs": ["1 + 1", "3", "print()", "K = _ * Out[1]\ndef f(): return K"],
    "a renamed download": [
        "!wget -q -O mine/a.csv 'https:///x/six.csv?dl=1'\n!curl -Lo b.csv https:///x/six.csv",
        "!wget -P here https:///x/six.csv\nimport os\nassert os.listdir('here')",
        "def f(): return int(open('mine/a.csv').read()) * len(open('b.csv').read())",
    ],
    "a main guard": ["K = 1\nif __name__ == '__main__':\n    K = 6", "def f(): return K"],
    "progress bars": [
        "from tqdm.notebook import tqdm, trange\nfrom tqdm import tqdm_notebook\nimport tqdm.auto",
        "def f(): return sum(tqdm_notebook(trange(4)))",
    ],
    "Colab's drive": [
        "from google.colab import drive\ndrive.mount('/content/drive')\n%cd /content/drive/MyDrive",
        "import numpy\nK = numpy.loadtxt('/content/drive/MyDrive/six.csv')\ndef f(): return K",
    ],
    "Colab's upload": [
        "import google.colab.files\nup = google.colab.files.upload()",
        "def f():\n    google.colab.files.download('a')\n    return int(next(iter(up.values())))",
    ],
    "a shell's download": [
        "!wget https://course.example/six.csv\npip install numpy",
        "def f(): return int(open('six.csv').read())",
    ],
    "a window's backend": [
        "import matplotlib\nmatplotlib.use('TkAgg')\n%pylab inline\nplot([1]); show()",
        "def f():\n    plt.plot([1])\n    return np.int64(6)",
    ],
    "a figure to each cell": [
        "import matplotlib.pyplot as plt\nplt.axes(projection='3d')",
        "K = 6 * len(plt.plot([1, 2]))\ndef f(): return K",
    ],
    "other languages": ["%%html\n<b>def f(): pass</b>", "%%bash\nls (", "def f(): return 6"],
}


def reply_of(files, tmp_path):
    (tmp_path / "six.csv").write_text("6")
    data = {"six.csv": str(tmp_path / "six.csv")}
    worker = sandbox().start(Program(files=files, wanted=[Wanted("f", "hw.py")], data=data), 500)
    try:
        return run(worker, Call("f"))[0]
    finally:
        worker.close()


@pytest.mark.parametrize("cells", CELLS.values(), ids=CELLS)
def test_a_notebook_runs_as_in_jupyter(cells, tmp_path):
    reply = reply_of({"mine.ipynb": notebook(*cells)}, tmp_path)
    assert (reply.value, reply.fault) == (6, None)


WORK = [
    "%matplotlib inline\nA = 2",
    "%%writefile m.py\nB = 3",
    "%%time\nimport m\nf = lambda: A * m.B",
]


def saved_by_jupytext(form):
    document = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in WORK])
    document.metadata.kernelspec = {"name": "python3", "language": "python", "display_name": "P"}
    return jupytext.writes(document, form)


def saved_as_format(version):
    return json.dumps(nbformat.convert(nbformat.reads(notebook(*WORK).decode(), 4), version))


SAVED = {
    "a.ipynb": saved_as_format(3),
    "older.ipynb": saved_as_format(2),
    "a.md": saved_by_jupytext("md"),
    "myst.md": saved_by_jupytext("md:myst"),
    "a.Rmd": saved_by_jupytext("Rmd"),
    "a.qmd": "# Title\n\n" + "".join(f"```{{python}}\n{cell}\n```\n\n" for cell in WORK),
    "percent.py": saved_by_jupytext("py:percent"),
    "nbconvert.py": (
        "get_ipython().run_line_magic('matplotlib', 'inline')\nget_ipython().magic(u'time A = 2')\n"
        "get_ipython().run_cell_magic('writefile', 'm.py', 'B = 3')\n"
        "get_ipython().run_cell_magic('time', '', 'import m\\nf = lambda: A * m.B')\n"
    ),
    "colab.py": (
        "# Commented out IPython magic to ensure Python compatibility.\n"
        "# %%time\n# A = 2\n#\n# def f():\n#     return A * B\n\n!pip install tqdm\n# %time B = 3\n"
    ),
    "marimo.py": (
        "import marimo\napp = marimo.App()\nwith app.setup:\n    A = 2\n"
        "@app.cell\ndef _(B):\n    K = A * B\n    return (K,)\n"
        "@app.cell(hide_code=True)\ndef _():\n    B = 3\n    return (B,)\n"
        "@app.function\ndef f(): return K\nif __name__ == '__main__':\n    app.run()\n"
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_notebook_however_it_was_saved(name, tmp_path):
    reply = reply_of(read_submission(io.BytesIO(SAVED[name].encode()), name).files, tmp_path)
    assert (reply.value, reply.fault) == (6, None)


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"n.ipynb": notebook("\n\n!ls \\\n -l\ndef f(): return 6")}, "n.ipynb, cell 2, line 5"),
        (
            {"n.ipynb": notebook("%%writefile hw.py\n\ndef f(): return 6")},
            "n.ipynb, cell 2, line 3",
        ),
        ({"hw.py": SAVED["colab.py"]}, "hw.py, line 5"),
        ({"hw.py": SAVED["nbconvert.py"]}, "hw.py, line 4"),
        ({"hw.py": SAVED["nbconvert.py"] + "\ndef f(): return 6"}, "hw.py, line 6"),
    ],
)
def test_lines_stay_the_students_own(files, place):
    start = load(files).outline.definitions["f"].listing.start
    assert (start.place, "f" in start.text) == (place, True)
