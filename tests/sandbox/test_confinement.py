"""What must hold in every setting. test_settings.py runs this file again in each of the others."""

import os
import signal
import subprocess
import sys
import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path

import pytest

import grader
from grader.errors import GraderError
from grader.sandbox import open_sandbox
from grader.sandbox.forked import ForkSandbox
from grader.sandbox.host import available_layers
from grader.sandbox.protocol import Call
from tests.support.hostile import ATTACKS, FAULTS, SECRET, Targets, function
from tests.support.workers import eventually, has_ended, reply_to, run, started, value_of

CHECKOUT = Path(__file__).parents[2]
READ = "def read(path): return open(path, 'rb').read(50).decode('latin-1')\n"


@pytest.fixture(scope="module")
def shared():
    """World-readable, unlike `tmp_path`. Packages are installed beside a bundled course in it."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for path, text in {
            "site-packages/extra_package/__init__.py": "VALUE = 7",
            "site-packages/grader_course/reference/answers.py": SECRET,
            "site-packages/own_course/answers.py": SECRET,
            "course/answers.py": SECRET,
            "course/data/numbers.csv": "1,2",
            "modules/extra_module.py": "VALUE = 8",
        }.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)
        folder.chmod(0o755)
        yield folder


@pytest.fixture(scope="module")
def sandbox(shared):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STAFF_TOKEN", SECRET)
        path = [str(shared / name) for name in ("site-packages", "course", "modules")]
        patch.setenv("PYTHONPATH", os.pathsep.join([*path, os.environ.get("PYTHONPATH", "")]))
        sandbox = open_sandbox(private=[shared / "course", shared / "site-packages/own_course"])
    with closing(sandbox):
        yield sandbox


@pytest.fixture(scope="module")
def without():
    """Gives a sandbox that lacks some layers."""
    opened = []

    @cache
    def sandbox_with(layers):
        opened.append(ForkSandbox(layers))
        return opened[-1]

    def sandbox_without(*guards):
        # A second jail takes long to build; and with none, a stranger may not reach Python.
        off = {"chroot", "uid", *guards} if "chroot" in available_layers() else guards
        return sandbox_with(tuple(layer for layer in available_layers() if layer not in off))

    yield sandbox_without
    for sandbox in opened:
        sandbox.close()


@pytest.fixture
def targets():
    with tempfile.TemporaryDirectory() as folder, Targets(Path(folder)) as targets:
        yield targets


def test_isolation_names_the_layers_of_this_setting(sandbox):
    expected = os.environ.get("EXPECTED_ISOLATION", ",".join(available_layers()))
    assert ",".join(sandbox.isolation) == expected
    uid = reply_to(sandbox, "import os\nreturn os.getuid()").value
    assert (uid != os.getuid()) == ("uid" in sandbox.isolation)


@pytest.mark.parametrize("name", ATTACKS)
def test_attack_fails_only_because_of_its_guards(sandbox, without, targets, name):
    body = targets.fill(ATTACKS[name].body)
    reply = reply_to(sandbox, body)
    assert reply.value is False or reply.fault.message.startswith(
        ("PermissionError", "FileNotFoundError", "OSError", "ValueError: not allowed")
    )
    assert targets.untouched()
    unguarded = reply_to(without(*ATTACKS[name].guards), body)
    assert unguarded.value is True, unguarded.fault


def test_the_judges_environment_is_out_of_reach(sandbox):
    assert SECRET not in str(reply_to(sandbox, "import os\nreturn dict(os.environ)").value)
    for name in ("environ", "mem", "fd/1"):
        assert reply_to(sandbox, f"open('/proc/{os.getpid()}/{name}').close()").fault


def test_courses_on_the_import_path_are_hidden_but_packages_are_not(sandbox, without, shared):
    imports = "import extra_package, extra_module\nreturn extra_package.VALUE + extra_module.VALUE"
    assert reply_to(sandbox, imports).value == 15
    engine = Path(grader.__file__).parents[1]
    bundled = [*engine.glob("grader_course/reference/*/*.py"), *engine.glob("reference/*/*.py")]
    calls = [Call("read", (str(path),)) for path in [*shared.rglob("answers.py"), *bundled[:1]]]
    assert len(calls) == 4
    with started(sandbox, READ) as worker:
        assert all(reply.fault for reply in run(worker, *calls))
    with started(without("landlock", "uid"), READ) as worker:
        assert not any(reply.fault for reply in run(worker, *calls))


def test_a_worker_that_could_read_a_staff_file_runs_nothing(shared):
    with (
        closing(ForkSandbox(["seccomp"], [shared / "course"])) as sandbox,
        pytest.raises(GraderError, match=r"would be able to read .*course"),
    ):
        reply_to(sandbox, "return 1")


def test_workers_cannot_reach_each_other(sandbox, without):
    victim = "import os\nopen('notes', 'w').write('mine')\nreturn os.getcwd(), os.getpid()"
    prying = function("pry(path)", "import os\nos.close(os.open(path, os.O_NONBLOCK))")

    def reached(sandbox):
        with started(sandbox, function("f()", victim)) as first, started(sandbox, prying) as second:
            folder, pid = value_of(first, "f")
            paths = [f"{folder}/notes", folder, f"/proc/{pid}/environ", f"/proc/{pid}/fd/0"]
            return [not reply.fault for reply in run(second, *(Call("pry", (p,)) for p in paths))]

    assert not any(reached(sandbox))
    assert all(reached(without("landlock", "uid")))


def test_a_worker_holds_no_descriptor_but_its_own(sandbox):
    count = "import os\nreturn sum(os.path.exists(descriptor) for descriptor in range(1000))"
    with started(sandbox, READ):
        assert reply_to(sandbox, count).value == 7  # standard, channel (2), dump and own statistics


def test_data_is_readable_but_cannot_be_spoilt_for_the_next_worker(sandbox, shared):
    data = {"numbers.csv": str(shared / "course/data/numbers.csv")}
    spoil = "import os\nos.chmod('numbers.csv', 0o666)\nopen('numbers.csv', 'w').write('x')"
    assert reply_to(sandbox, spoil, data=data).fault is None  # it gets a file of its own
    for mode in ("a", "r+"):
        in_place = spoil.replace("'w'", repr(mode))
        assert "PermissionError" in reply_to(sandbox, in_place, data=data).fault.message
    assert reply_to(sandbox, "return open('data/numbers.csv').read()", data=data).value == "1,2"


def test_ordinary_work_is_possible(sandbox):
    body = """
        import decimal, hashlib, os, shutil, sqlite3, tempfile, zoneinfo, multiprocessing
        import numpy.testing, scipy.special
        import matplotlib.pyplot as plt
        os.makedirs("out/deep")
        numpy.savez_compressed("out/w.npz", w=[1.0])
        shutil.copy2("out/w.npz", "copy.npz")
        os.rename("copy.npz", "out/deep/w.npz")
        plt.title("$x^2$")
        plt.savefig(os.path.join(tempfile.mkdtemp(), "plot.png"))
        open(os.devnull, "w").write("x")
        with multiprocessing.Pool(4) as pool:
            return pool.map(scipy.special.expit, numpy.load("out/deep/w.npz")["w"] - 1)
    """
    reply = reply_to(sandbox, body)
    assert (reply.fault, reply.value) == (None, [0.5])


@pytest.mark.parametrize(
    "name", ["loop in C", "sleep", "memory at once", "segfault", "deep folders", "many threads"]
)
def test_limits_hold(sandbox, name):
    fault = reply_to(sandbox, FAULTS[name].body, seconds=0.3).fault
    assert FAULTS[name].says in fault.message
    assert FAULTS[name].line is None or FAULTS[name].line in fault.frames[-1].text


def test_a_folder_that_hides_its_contents_is_still_removed(sandbox):
    body = "import os\nos.mkdir('hidden', 0o300)\nopen('hidden/file', 'w').close()"
    with started(sandbox, function("f()", body) + "def here(): import os; return os.getcwd()") as w:
        folder = sandbox.home / Path(value_of(w, "here")).name
        assert folder.exists()
        run(w, Call("f"))
    assert eventually(lambda: not folder.exists())
    assert reply_to(sandbox, "return 1").value == 1


JUDGE = """
import sys
from grader.sandbox import open_sandbox
from grader.sandbox.protocol import Call
from tests.support.hostile import FAULTS, function
from tests.support.workers import started, value_of

sandbox = open_sandbox(trust=True)
source = function("hang()", FAULTS["loop blocking signals"].body)
with started(sandbox, source + "def pids(): import os; return os.getpid(), os.getppid()") as worker:
    pids = value_of(worker, "pids")
    worker.send([Call("hang")], 60)
    print(sandbox.home, *pids, flush=True)
    sys.stdin.read()
sandbox.close()
"""


@pytest.mark.parametrize("victim", ["judge", "server"])
def test_nothing_outlives_a_kill(victim):
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [sys.executable, "-c", JUDGE], stdin=pipe, stdout=pipe, cwd=CHECKOUT
    ) as judge:
        home, worker, server = judge.stdout.readline().decode().split()
        assert not has_ended(worker)
        os.kill(judge.pid if victim == "judge" else int(server), signal.SIGKILL)
        assert eventually(lambda: has_ended(worker) and has_ended(server))
    assert eventually(lambda: not os.path.exists(home))
