"""The bundled example, and the marks that the checkout gives it, for other set-ups to match."""

import json
import shutil
import subprocess
import sysconfig
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
EXAMPLE = CHECKOUT / "examples" / "cmu10601-hw4"
CHECKOUT_COMMAND = Path(sysconfig.get_path("scripts")) / "grader"


def zip_example(folder):
    return Path(shutil.make_archive(folder / "submission", "zip", EXAMPLE))


def marks_in(folder):
    """What must not depend on where or when a submission was graded."""
    result = json.loads((folder / "result.json").read_bytes())
    verdicts = {
        item["id"]: (item["status"], item["score"], item["diagnosis"]) for item in result["items"]
    }
    return {key: result[key] for key in ("assignment", "score", "max_score", "pending")} | verdicts


def marks_from(command, submission, out):
    out.mkdir(exist_ok=True)
    subprocess.run([command, submission, "--out", out], cwd=out, check=True)
    return marks_in(out)
