"""Octave submissions and programs for tests."""

from contextlib import closing
from pathlib import Path
from textwrap import dedent

from grader.languages.octave import language
from grader.program import Program, Wanted
from grader.sandbox.protocol import Call
from tests.support.hostile import MEGABYTES
from tests.support.workers import run

EXAMPLE = Path(__file__).parents[2] / "examples" / "cmu10601-hw4-octave"


def right(**bodies):
    """The example with its two mistakes mended. Each of `bodies` replaces a function's."""
    files = {path.name: path.read_text() for path in EXAMPLE.glob("*.m")}
    files["LR_CalcGrad.m"] = files["LR_CalcGrad.m"].replace(" / n;", ";")
    files["LR_PredictLabels.m"] = files["LR_PredictLabels.m"].replace("length", "rows")
    for name, body in bodies.items():
        header = files[f"{name}.m"].partition("\n")[0]
        files[f"{name}.m"] = f"{header}\n{dedent(body).strip()}\nend\n"
    return files


def started(sandbox, files, wanted=(("f", 1),), **fields):
    """`files` maps names without .m to their text; `wanted` pairs names with numbers of outputs."""
    program = Program(
        files={f"{name}.m": dedent(text).strip().encode() for name, text in files.items()},
        wanted=[Wanted(name, "work.py", outputs=outputs) for name, outputs in wanted],
        **fields,
    )
    return closing(language.load(program, sandbox, MEGABYTES))


def function(body):
    return {"f": f"function y = f(x)\n{dedent(body).strip()}\nend"}


def reply_to(sandbox, body, *args, seconds=10, **fields):
    with started(sandbox, function(body), **fields) as worker:
        return run(worker, Call("f", args), seconds=seconds)[0]
