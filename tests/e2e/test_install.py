"""An install outside the checkout is complete, and gives the checkout's marks."""

import site
import subprocess
import sys
import sysconfig
import venv
import zipfile

import pytest

from tests.support.marks import CHECKOUT, checkout_marks, marks_from

pytestmark = pytest.mark.slow

OFFLINE = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "pip", "wheel", *OFFLINE, CHECKOUT]
    subprocess.run(build, cwd=folder, check=True)
    return next(folder.glob("grader-*.whl"))


@pytest.fixture
def git_url(tmp_path):
    """A repository of the checkout as it is now, uncommitted changes included."""
    repository = tmp_path / "grader.git"
    subprocess.run(["git", "init", "--quiet", "--bare", repository], check=True)
    git = ["git", f"--git-dir={repository}", f"--work-tree={CHECKOUT}"]
    git += ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for command in (["add", "."], ["commit", "--no-gpg-sign", "--no-verify", "-qm", "Snapshot"]):
        subprocess.run([*git, *command], cwd=CHECKOUT, check=True)
    return f"git+{repository.as_uri()}"


def install(source, folder):
    """Install in a new environment that borrows this one's libraries, and return the command."""
    venv.create(folder, symlinks=True)
    packages = folder / sysconfig.get_path("purelib", vars={"base": "."})
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    pip = [folder / "bin" / "python", "-m", "pip"]
    subprocess.run([*pip, "install", *OFFLINE, "--ignore-installed", source], check=True)
    return folder / "bin" / "grader"


@pytest.mark.parametrize(
    ("folder", "parent"),
    [("grader", ""), *((name, "grader_course/") for name in ("reference", "stubs", "data"))],
)
def test_the_wheel_carries_every_file(wheel, folder, parent):
    expected = {
        parent + path.relative_to(CHECKOUT).as_posix()
        for path in (CHECKOUT / folder).rglob("[!.]*")
        if path.is_file() and not any(part.endswith(("_cache", "cache__")) for part in path.parts)
    }
    with zipfile.ZipFile(wheel) as archive:
        found = {name for name in archive.namelist() if name.startswith(f"{parent}{folder}/")}
    assert found == expected


@pytest.mark.parametrize("source", ["wheel", "git_url"])
def test_an_install_gives_the_marks_of_the_checkout(source, request, tmp_path):
    command = install(request.getfixturevalue(source), tmp_path / "environment")
    assert marks_from(command, tmp_path) == checkout_marks()
