import os
import shutil
import subprocess
from importlib import import_module
from importlib.util import find_spec

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def need(found, what):
    """Skip where a tool is absent, except in CI, which must run everything."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return found


@pytest.fixture(scope="session")
def octave():
    return need(shutil.which("octave-cli"), "Octave")


@pytest.fixture(scope="session")
def chromium():
    return need(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")


@pytest.fixture(scope="session")
def docker():
    client = need(shutil.which("docker"), "Docker")
    answered = subprocess.run([client, "info"], capture_output=True, check=False).returncode == 0
    need(answered, "a running Docker engine")
    return client


@pytest.fixture(scope="session")
def torch():
    need(find_spec("torch"), "PyTorch")
    return import_module("torch")


@pytest.fixture(scope="session")
def jax():
    need(find_spec("jax"), "JAX")
    return import_module("jax")
