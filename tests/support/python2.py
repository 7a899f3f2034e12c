"""The programs of `python2_programs.txt`, each with what Python 2.7 gave for it."""

import re
import subprocess
import tempfile
import textwrap
from pathlib import Path
from typing import NamedTuple

PROGRAMS = Path(__file__).with_name("python2_programs.txt")
# Both languages run this. JSON keeps 2 apart from 2.0.
_REPORTER = """
def report():
    import json
    text = json.dumps(f(), default=lambda value: value.tolist())
    return json.dumps(json.loads(text, parse_float=lambda digits: float('%.12g' % float(digits))))
"""


class Sample(NamedTuple):
    name: str
    source: str
    #: JSON, or "error".
    result: str


def samples():
    blocks = re.findall(r"(?ms)^## (.*?)\n(.*?)\n=> (.*?)$", PROGRAMS.read_text())
    return [Sample(name, _source(code), result) for name, code, result in blocks]


def _source(code):
    """Unless the code defines `f`, all but its imports is the body of `f`."""
    imports = re.findall(r"(?m)^(?:from|import) .*\n", code)
    rest = code.removeprefix("".join(imports))
    if "def f(" not in rest:
        rest = "def f():\n" + textwrap.indent(rest, "    ")
    return "".join(imports) + f"import numpy as np\n{rest}\n{_REPORTER}"


def result_on(interpreter, sample):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "work.py").write_text(sample.source + "print(report())\n")
        Path(folder, "matplotlibrc").write_text("backend: agg\n")
        done = subprocess.run([interpreter, "work.py"], cwd=folder, capture_output=True, text=True)
    return "error" if done.returncode else done.stdout.splitlines()[-1]
