import fcntl
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.grading import CMU
from tests.support.platforms import OFFERED_PYTHON, export, write_tiny_course

SET_UP = """
ARG BASE_IMAGE=debian:bookworm-slim
FROM ${BASE_IMAGE}
COPY python /opt/python
ENV PATH=/opt/python/bin:$PATH
COPY setup.sh /setup/
RUN bash /setup/setup.sh
"""
# The tests do the autodriver's work themselves.
STOCK_TANGO = """
ARG BASE_IMAGE=debian:bookworm-slim
FROM ${BASE_IMAGE}
RUN touch /usr/bin/autodriver
"""


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    return write_tiny_course(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="session")
def images(docker, tmp_path_factory):
    """By platform. All start from one run of setup.sh, which is the same script on each."""
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent
    with (shared / "platforms-lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (shared / "autolab-image").exists():
            _build_images(tmp_path_factory.mktemp("images"), shared)
    set_up, autolab = ((shared / f"{name}-image").read_text() for name in ("set-up", "autolab"))
    return {"gradescope": set_up, "markus": set_up, "autolab": autolab}


def _build_images(scratch, shared):
    def build(name, *arguments, dockerfile=None):
        image_id = shared / f"{name}-image"
        command = ["docker", "build", "--network=host", f"--iidfile={image_id}"]
        command += [f"--tag=grader-test-{name}", *arguments]
        subprocess.run(command, input=dockerfile, text=True, check=True)
        return image_id.read_text()

    bundle = export(CMU, "autolab", scratch / "bundle")
    context = scratch / "context"
    if OFFERED_PYTHON:
        shutil.copytree(Path(OFFERED_PYTHON), context / "python", symlinks=True)
    else:
        (context / "python").mkdir(parents=True)
    shutil.copy(bundle / "setup.sh", context)
    (context / "Dockerfile").write_text(SET_UP)
    set_up = build("set-up", "--build-arg=BASE_IMAGE", context)
    shutil.rmtree(context)
    tango = build("tango", "--build-arg=BASE_IMAGE", "-", dockerfile=STOCK_TANGO)
    build("autolab", f"--build-arg=BASE_IMAGE={set_up}", f"--build-arg=TANGO_IMAGE={tango}", bundle)
