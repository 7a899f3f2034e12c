"""The bundled example, and the marks that the checkout gives it, for other set-ups to match."""

import json
import shutil
import subprocess
import sysconfig
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

CHECKOUT = Path(__file__).parents[2]
EXAMPLE = CHECKOUT / "examples" / "cmu10601-hw4"


def zip_example(folder):
    return Path(shutil.make_archive(folder / "submission", "zip", EXAMPLE))


def marks_in(folder):
    """What must not depend on where or when a submission was graded."""
    result = json.loads((folder / "result.json").read_bytes())
    verdicts = {
        item["id"]: (item["status"], item["score"], item["diagnosis"]) for item in result["items"]
    }
    return {key: result[key] for key in ("assignment", "score", "max_score", "pending")} | verdicts


def marks_from(command, folder):
    subprocess.run([command, zip_example(folder)], cwd=folder, check=True)
    return marks_in(folder)


@cache
def checkout_marks():
    with TemporaryDirectory() as folder:
        marks = marks_from(Path(sysconfig.get_path("scripts")) / "grader", Path(folder))
    assert 0 < marks["score"] < marks["max_score"], "the example is partly right"
    return marks
