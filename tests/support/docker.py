"""The project's image, and running it. Name this module in `pytest_plugins` to get `image`.

PYTEST_DONT_REWRITE
"""

import fcntl
import os
import subprocess
import uuid

import pytest

from tests.support.marks import CHECKOUT

ORDINARY_USER = (1234, 4321)


@pytest.fixture(scope="session")
def image(docker, tmp_path_factory):
    """The ID of the checkout's image, which the workers of one test run build only once."""
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent
    image_id = shared / "image-id"
    with (shared / "image-lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not image_id.exists():
            # Given no value, a build argument comes from the environment or keeps its default.
            options = ["--network=host", "--build-arg=BASE_IMAGE", f"--iidfile={image_id}"]
            subprocess.run([docker, "build", *options, "--tag=grader-test", CHECKOUT], check=True)
    return image_id.read_text()


def hardened(uid=ORDINARY_USER[0], gid=ORDINARY_USER[1]):
    """The options of a run with no privileges at all."""
    return ["--cap-drop=ALL", "--read-only", f"--user={uid}:{gid}"]


def docker_run(image, *arguments, work=None, options=(), stdin=None, timeout=300):
    """Run the image, bounded and offline, with the folder `work` as /work. Output is bytes."""
    name = f"grader-test-{uuid.uuid4()}"
    command = ["docker", "run", "--rm", f"--name={name}"]
    command += ["--network=none", "--memory=2g", "--pids-limit=512", *options]
    if work is not None:
        command.append(f"--volume={work}:/work")
    if stdin is not None:
        command.append("--interactive")
    command += [image, *arguments]
    try:
        return subprocess.run(
            command, input=stdin or b"", capture_output=True, timeout=timeout, check=False
        )
    except subprocess.TimeoutExpired:
        # Killing the client leaves the container running.
        subprocess.run(["docker", "rm", "--force", "--volumes", name], check=False)
        raise
