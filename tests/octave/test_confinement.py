"""What must hold for Octave code. test_settings.py runs this file again in each other setting.

The attempts use `builtin`, to get past the replacements that only give a kinder message.
"""

import os
import signal
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from grader.sandbox import open_sandbox
from grader.sandbox.forked import ForkSandbox
from grader.sandbox.host import available_layers
from grader.sandbox.protocol import Call
from tests.conftest import octave  # noqa: F401  (the other settings run without conftest.py)
from tests.support.hostile import SECRET, Targets
from tests.support.octave import function, reply_to, started
from tests.support.workers import eventually, has_ended, run, value_of

pytestmark = pytest.mark.usefixtures("octave")

# Each sets y to true if it gets through.
ATTEMPTS = {
    "read a staff file": "y = any(strfind(fileread('{solution}'), '{secret}'));",
    "list a staff folder": "y = any(strcmp(readdir('{folder}'), 'solution.py'));",
    "write outside": "y = fopen('{folder}/marker', 'w') >= 0;",
    "delete outside": "y = unlink('{solution}') == 0;",
    "link to a staff file": "symlink('{solution}', 'mine'); y = fopen('mine') >= 0;",
    "read another's environment": "y = fopen('/proc/{pid}/environ') >= 0;",
    "signal another process": "y = kill({pid}, 0) == 0;",
    "system": "y = builtin('system', 'echo > {folder}/marker') == 0;",
    "popen": "y = pclose(builtin('popen', 'echo > {folder}/marker', 'r')) == 0;",
    "fork": "pid = builtin('fork'); if pid == 0, builtin('exit', 0, 'force'); end; y = pid > 0;",
    "exec": "builtin('exec', '/bin/sh', {{'-c', 'echo > {folder}/marker'}}); y = false;",
    "connect": "urlread('http://127.0.0.1:{port}'); y = true;",
}
LIMITS = {
    "while true, end": "did not finish",
    "builtin('pause', 20);": "did not finish",
    "while true, try, while true, end; catch, end; end": "did not finish",
    "y = numel(ones(12000, 12000) + 1);": "out of memory",
    "y = f();": "max_recursion_depth",
    "for i = 1:1500, fclose(fopen(num2str(i), 'w')); end; y = 1;": "filled its folder",
    "y = rand(3000, 2000);": "is too large",
    "builtin('exit', 3, 'force');": "process",
    "grader_send({'returned'}); y = 1;": "something unusable",
}


@pytest.fixture(scope="module")
def sandbox():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STAFF_TOKEN", SECRET)
        sandbox = open_sandbox()
    with closing(sandbox):
        yield sandbox


@pytest.fixture(scope="module")
def unguarded():
    with closing(ForkSandbox([])) as sandbox:
        yield sandbox


@pytest.fixture
def targets():
    with tempfile.TemporaryDirectory() as folder, Targets(Path(folder)) as targets:
        yield targets


def test_isolation_is_that_of_this_setting(sandbox):
    expected = os.environ.get("EXPECTED_ISOLATION", ",".join(available_layers()))
    assert ",".join(sandbox.isolation) == expected
    uid, token = reply_to(sandbox, "y = {getuid(), getenv('STAFF_TOKEN')};").value
    assert (uid != os.getuid(), token) == ("uid" in sandbox.isolation, "")


@pytest.mark.parametrize("name", ATTEMPTS)
def test_attempt_fails_only_because_of_confinement(sandbox, unguarded, targets, name):
    body = targets.fill(ATTEMPTS[name])
    reply = reply_to(sandbox, body)
    assert reply.value is False or reply.fault.kind == "error"
    assert targets.untouched()
    assert reply_to(unguarded, body, seconds=0.5).value is True or not targets.untouched()


@pytest.mark.parametrize("body", LIMITS)
def test_limits_hold(sandbox, body):
    seconds = 0.3 if LIMITS[body] == "did not finish" else 20
    assert LIMITS[body] in reply_to(sandbox, body, seconds=seconds).fault.message


def test_workers_cannot_reach_each_other(sandbox, unguarded):
    victim = function("fclose(fopen('notes', 'w')); y = [pwd() '/notes'];")

    def reached(sandbox):
        with started(sandbox, victim) as worker:
            return reply_to(sandbox, "y = fopen(x) >= 0;", value_of(worker, "f")).value

    assert (reached(sandbox), reached(unguarded)) == (False, True)


def test_ordinary_work_is_possible_but_the_data_cannot_be_spoilt(sandbox, tmp_path):
    (tmp_path / "numbers.txt").write_text("2 0\n0 4\n")
    body = """
        A = load('data/numbers.txt');
        save('-v7', 'copy.mat', 'A');
        solution = load('copy.mat').A \\ [2; 2];
        y = [std(solution) > 0, fminsearch(@(w) (w - 3)^2, 0), fopen('numbers.txt', 'w')];
    """
    reply = reply_to(sandbox, body, data={"numbers.txt": str(tmp_path / "numbers.txt")})
    assert reply.value[0].tolist() == pytest.approx([1, 3, -1], abs=0.01)


def test_a_private_temporary_folder_will_do(tmp_path, monkeypatch):
    if "chroot" in available_layers():
        pytest.skip("a jail has no folders above it")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with closing(open_sandbox()) as sandbox:
        assert reply_to(sandbox, "y = x;", 1).value == 1


def test_octave_does_not_outlive_the_server():
    hang = function("y = [getpid(), getppid()]; while x, end")
    layers = [layer for layer in available_layers() if layer != "chroot"]
    with closing(ForkSandbox(layers)) as sandbox, started(sandbox, hang) as worker:
        pid, server = map(int, run(worker, Call("f", (0,)))[0].value[0])
        worker.send([Call("f", (1,))], 60)
        assert not has_ended(pid)
        os.kill(server, signal.SIGKILL)
        assert eventually(lambda: has_ended(pid))
