"""What `grader export` writes and prints."""

import io
import os
import shlex
import subprocess
import tarfile
import zipfile
from importlib import metadata

import pytest
from packaging.requirements import Requirement

from grader.cli import main
from tests.support.grading import CMU
from tests.support.platforms import HOSTS, PROBLEMS, export


def test_the_bundle_holds_the_engine_and_one_assignment(tmp_path):
    [bundle] = export(CMU, "gradescope", tmp_path).iterdir()
    with zipfile.ZipFile(bundle) as outer:
        assert sorted(outer.namelist()) == ["grader.tar.gz", "run_autograder", "setup.sh"]
        with tarfile.open(fileobj=io.BytesIO(outer.read("grader.tar.gz"))) as archive:
            modes = {member.name: member.mode for member in archive}
    course = {name: mode for name, mode in modes.items() if name.startswith("course/")}
    assert {name.split("/")[2] for name in course} == {CMU}
    assert set(course.values()) == {0o600}
    assert {f"course/reference/{CMU}/marking.py", "grader/judge/judge.py"} <= modes.keys()
    assert not any("alternatives" in name or name.endswith(".pyc") for name in modes)


def test_other_data_takes_the_place_of_the_assignments(course, tmp_path):
    (tmp_path / "shift.txt").write_text("7\n")
    bundle = export(
        "tiny", "markus", tmp_path / "out", "--course", course.folder, "--data", tmp_path
    )
    with tarfile.open(bundle / "grader.tar.gz") as archive:
        assert archive.extractfile("course/data/tiny/shift.txt").read() == b"7\n"
    assert os.access(bundle / "run_grader.sh", os.X_OK)


def test_setup_installs_what_the_assignment_needs(course, tmp_path):
    options = ["--course", course.folder, "--package", "pandas>=2"]
    own = export("tiny", "markus", tmp_path / "own", *options) / "setup.sh"
    subprocess.run(["bash", "-n", own], check=True)
    assert "'pandas>=2'" in own.read_text()
    assert "octave" not in own.read_text()
    assert "octave" in (export(CMU, "markus", tmp_path) / "setup.sh").read_text()


def installed_by(bundle):
    for archive in bundle.glob("*.zip"):
        with zipfile.ZipFile(archive) as files:
            files.extract("setup.sh", bundle)
    words = shlex.split((bundle / "setup.sh").read_text().partition("version-check")[2])
    return [Requirement(word) for word in words if word.strip()]


@pytest.mark.parametrize("platform", HOSTS)
def test_a_bundle_installs_what_the_image_has(course, tmp_path, monkeypatch, platform):
    monkeypatch.setenv("GRADER_EXTRA_PACKAGES", "psutil xgboost>=2")
    bundle = export("tiny", platform, tmp_path, "--course", course.folder, "--package", "polars")
    found = {each.name: each.specifier for each in installed_by(bundle)}
    declared = map(Requirement, metadata.requires("grader"))
    image = {r.name for r in declared if not r.marker or r.marker.evaluate({"extra": "dask"})}
    assert {"pandas", "scikit-learn", "seaborn", "tqdm", "fissix", "jupytext"} < image
    assert found.keys() == image | {"psutil", "xgboost", "polars"}
    for name in ("pandas", "psutil"):
        assert metadata.version(name) in found[name] and "999" not in found[name]
    assert found["xgboost"] == ">=2"


@pytest.mark.parametrize("platform", HOSTS)
def test_the_steps_name_each_file(course, tmp_path, capsys, platform):
    export("tiny", platform, tmp_path, "--course", course.folder)
    steps = capsys.readouterr().out.partition("Next:")[2]
    assert all(path.name in steps for path in tmp_path.iterdir())
    if platform == "autolab":
        assert all(f"  {name}  " in steps for name in PROBLEMS)
        assert "1 point, optional" in steps
    else:
        assert "7 points" in steps


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["nothing"], "There is no assignment 'nothing'"),
        ([CMU, "--time-limit", "10"], "in seconds"),
        ([CMU, "--memory", "2"], "in MB"),
        (["sta314-hw3", "--choose", "3"], "1 or 2"),
    ],
)
def test_a_bad_call_writes_nothing(tmp_path, capsys, arguments, says):
    assert main(["export", *arguments, "--to", "gradescope", "--out", str(tmp_path)]) == 2
    assert says in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
