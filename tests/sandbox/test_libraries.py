"""The libraries that students may count on work under confinement."""

from contextlib import closing

import pytest

from grader.sandbox.forked import ForkSandbox
from grader.sandbox.host import CAP_SYS_CHROOT, available_layers, capabilities
from tests.support.grading import ROOT
from tests.support.libraries import USES
from tests.support.workers import reply_to


@pytest.fixture(scope="module", params=["landlock", "chroot"])
def confined(request):
    layers = available_layers()
    may_jail = "uid" in layers and CAP_SYS_CHROOT in capabilities()
    if not (may_jail if request.param == "chroot" else "landlock" in layers):
        pytest.skip(f"needs {request.param}")
    with closing(ForkSandbox([request.param, *layers[1:]], [ROOT / "reference"])) as sandbox:
        yield sandbox


@pytest.mark.parametrize("library", USES)
def test_work_that_uses_it_runs(confined, library):
    for _ in range(2):  # for the second worker, the server imports it, and is not confined
        reply = reply_to(confined, f"import {library}\n{USES[library]}")
        assert (reply.fault, reply.value) == (None, 3)
