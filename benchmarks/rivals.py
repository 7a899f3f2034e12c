"""Setting the peers up. Each function returns a job that grades, and checks its mark."""

import json
import shutil
import sys
from pathlib import Path

from submissions import FILE, RIGHT, SOLUTION
from timing import run

PEERS = Path(__file__).parent / "peers"
NAMES = [line[4:].partition("(")[0] for line in RIGHT.splitlines() if line.startswith("def LR_")]


def install(venv: Path) -> Path:
    """Their own environment, with the same Python and NumPy as ours. Returns its bin folder."""
    if not (venv / "ready").exists():
        run(sys.executable, "-m", "venv", venv)
        numpy = run(sys.executable, "-c", "import numpy; print(numpy.__version__)").strip()
        run(venv / "bin/pip", "install", "-r", PEERS / "requirements.txt", f"numpy=={numpy}")
        (venv / "ready").touch()
    return venv / "bin"


def _with_cases(folder: Path) -> Path:
    shutil.copytree(PEERS, folder, ignore=shutil.ignore_patterns("__pycache__", "*.txt"))
    (folder / "solution.py").write_text(SOLUTION)
    return folder


def gradescope_utils(tools: Path, folder: Path):
    runner = _with_cases(folder) / "gradescope_runner.py"

    def grade(student: Path) -> float:
        run(tools / "python", runner, student)
        return json.loads((student / "results.json").read_text())["score"]

    return grade


def pytest_with_hypothesis(tools: Path, folder: Path):
    (_with_cases(folder) / FILE).write_text(RIGHT)
    (folder / "pytest.ini").touch()
    return lambda: run(tools / "pytest", "-q", "hypothesis_checks.py", cwd=folder)


def otter(tools: Path, folder: Path):
    (_with_cases(folder) / "tests").mkdir()
    for name in NAMES:
        (folder / "tests" / f"{name}.py").write_text(
            "from otter.test_files import test_case\n"
            f"OK_FORMAT = False\nname = {name!r}\npoints = 5\n"
            f"@test_case()\ndef test({name}):\n"
            "    import sys; sys.path.append('staff'); import cases\n"
            f"    cases.check({name!r}, {name})\n"
        )
    # In a folder, since Otter takes every Python file at the top for the student's.
    (folder / "staff").mkdir()
    for name in ("cases.py", "solution.py"):
        (folder / name).rename(folder / "staff" / name)
    run(tools / "otter", "generate", "staff", cwd=folder)

    def grade(student: Path) -> float:
        options = ["--autograder", folder / "autograder.zip", "--output-dir", student]
        run(*_on_path(tools), tools / "otter", "run", *options, student / FILE, cwd=student)
        tests = json.loads((student / "results.json").read_text())["tests"]
        return sum(test.get("score", 0) for test in tests)

    return grade


def nbgrader(tools: Path, folder: Path):
    """`autograde`, then `generate_feedback` for the HTML."""
    cells = [_cell("code", RIGHT, solution=True)]
    for name in NAMES:
        test = f"import cases\ncases.check({name!r}, {name})"
        cells.append(_cell(name, test, grade=True, locked=True, points=5))
    kernel = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python"}}
    notebook = json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": kernel, "cells": cells})
    for place in ("source/hw", "submitted/student/hw"):
        (_with_cases(folder / place) / "hw.ipynb").write_text(notebook)

    def command(name: str, *options: str) -> str:
        return run(*_on_path(tools), tools / "nbgrader", name, *options, cwd=folder)

    command("generate_assignment", "hw")

    def grade() -> None:
        command("autograde", "hw", "--force")
        command("generate_feedback", "hw", "--force")
        assert "30.0 / 30.0" in (folder / "feedback/student/hw/hw.html").read_text()

    return grade


def _cell(id: str, source: str, **marks) -> dict:
    flags = dict.fromkeys(["grade", "locked", "solution", "task"], False)
    metadata = {"nbgrader": {"grade_id": id, "schema_version": 3, **flags, **marks}}
    empty = {"outputs": [], "execution_count": None}
    return {"cell_type": "code", "source": source, "metadata": metadata, **empty}


def _on_path(tools: Path) -> list[str]:
    """Jupyter finds its kernel's Python through the path."""
    return ["env", f"PATH={tools}:/usr/bin:/bin"]
