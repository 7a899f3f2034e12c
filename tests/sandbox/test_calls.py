"""The worker's interface, which is the same over a fork server and over plain subprocesses."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from grader.errors import GraderError
from grader.sandbox import open_sandbox
from grader.sandbox.portable import PortableSandbox
from grader.sandbox.protocol import Call
from grader.values.kind import Opaque
from tests.support.hostile import FAULTS, function
from tests.support.workers import eventually, reply_to, run, started, value_of

SOURCE = """
import random
import numpy as np

ANSWER = 42

def echo(*args, **kwargs): return args, kwargs
def evaluate(text): return eval(text)

def spoil(a, b, c):
    a[0] = 9
    c["k"].append(1)

def draw():
    return random.random(), np.random.rand(), np.random.default_rng().random()

def step(w, scale=1, rate=1):
    return w + scale * rate

def train(steps):
    w = np.zeros(1)
    for _ in range(steps):
        w[:] = step(w, rate=2)
    return w[0]

def unwritten():
    raise NotImplementedError

def plot():
    import matplotlib.pyplot as plt
    plt.plot([1, 2], [3, 4])
    plt.show()

class Model:
    def __init__(self, k):
        self.W = np.ones((k, 1))
    def scores(self, X):
        return X @ self.W
    def predict(self, X):
        print("predicting")
        return self.scores(X) > 0
"""


@pytest.fixture(scope="module", params=["forked", "portable"])
def either(request, sandbox):
    with closing(PortableSandbox()) as portable:
        yield sandbox if request.param == "forked" else portable


@pytest.fixture(scope="module")
def worker(either):
    with started(either, SOURCE) as worker:
        yield worker


def test_outline_and_values(worker):
    assert worker.outline.definitions["Model.predict"].parameters == ["X"]
    assert value_of(worker, "ANSWER", action="get") == 42


def test_arguments_keep_their_types(worker):
    labels = np.arange(6, dtype=np.uint8).reshape(2, 3).T
    args, kwargs = value_of(worker, "echo", labels, (1, [2.0]), kwargs={"h": {1: None, "a": True}})
    np.testing.assert_array_equal(args[0], labels, strict=True)
    assert repr((args[1], kwargs)) == "((1, [2.0]), {'h': {1: None, 'a': True}})"


def test_each_call_gets_its_own_copies_and_changes_are_noticed(worker):
    shared = np.zeros(2)
    shared.flags.writeable = False
    spoilt, echoed = run(
        worker, Call("spoil", (shared, shared, {"k": []})), Call("echo", (shared,))
    )
    assert (spoilt.fault, spoilt.changed) == (None, [0, 2])
    assert (echoed.value[0][0].tolist(), echoed.changed) == ([0, 0], [])


def test_objects(worker):
    handle = value_of(worker, "Model", 2, action="new", number=1)
    value_of(worker, "W", -np.ones((2, 1)), on=handle, action="set")
    assert value_of(worker, "W", on=handle, action="get").tolist() == [[-1], [-1]]
    (reply,) = run(worker, Call("predict", (np.ones((1, 2)),), on=handle, watch=("Model.scores",)))
    assert (reply.value.tolist(), reply.printed) == ([[False]], "predicting\n")
    assert [arg.tolist() for arg in reply.watched[0].args] == [[[1, 1]]]
    assert value_of(worker, "Model", 1) == Opaque("Model")


def test_an_error_has_the_programs_frames_and_shapes(worker):
    handle = value_of(worker, "Model", 2, action="new", number=1)
    failed, after = run(worker, Call("predict", (np.ones((4, 3)),), on=handle), Call("echo"))
    assert (failed.fault.kind, failed.printed, after.fault) == ("error", "predicting\n", None)
    assert failed.fault.message.startswith("ValueError: matmul")
    assert [frame.text for frame in failed.fault.frames] == [
        "return self.scores(X) > 0",
        "return X @ self.W",
    ]
    assert failed.fault.frames[-1].shapes == {"X": "(4, 3)", "self.W": "(2, 1)"}


def test_a_message_does_not_name_the_scratch_folder(sandbox):
    fault = reply_to(sandbox, "import os\nopen(os.path.abspath('gone.txt'))").fault
    assert fault.message.endswith("No such file or directory: 'gone.txt'")


def test_a_program_may_wrap_its_output(sandbox):
    body = "import io, sys\nprint('é', file=io.TextIOWrapper(sys.stdout.buffer), flush=True)"
    assert reply_to(sandbox, body).printed == "é\n"


def test_not_implemented_is_missing(worker):
    assert run(worker, Call("unwritten"))[0].fault.kind == "missing"


def test_seeds_fix_every_generator(worker):
    first, other, again = (value_of(worker, "draw", seed=seed) for seed in (1, 2**40, 1))
    assert first == again
    assert not set(first) & set(other)


def test_unseeded_draws_repeat_in_each_worker(sandbox):
    body = "import numpy\nreturn numpy.random.default_rng().random()"
    assert reply_to(sandbox, body).value == reply_to(sandbox, body).value > 0


def test_overflow_is_noted(worker):
    calls = [Call("evaluate", (text,)) for text in ("np.exp(1e4)", "np.log(0)", "np.exp(-1e4)")]
    assert [reply.overflowed for reply in run(worker, *calls)] == [True, True, False]


def test_watching_keeps_the_ends_of_a_long_run_as_they_were(worker):
    (reply,) = run(worker, Call("train", (1000,), watch=("step", "train")))
    assert reply.counts == {"step": 1000, "train": 0}
    assert len(reply.watched) == 200
    first, last = reply.watched[0], reply.watched[-1]
    assert (first.args, first.value) == ([0, 1, 2], 2)
    assert (last.args, last.value) == ([1998, 1, 2], 2000)


def test_watching_keeps_a_repeated_data_set_once_and_fewer_calls_of_new_ones(worker):
    def watch(argument):
        text = f"[step({argument}).size for n in range(300)]"
        return run(worker, Call("evaluate", (text,), watch=("step",)))[0].watched

    repeated = watch("np.full(50_000, n % 2)")
    assert [record.args[0][0] for record in repeated] == [0, 1] * 100
    changing = [record.args[0][0] for record in watch("np.full(10**5, 2 * n)")]
    assert changing == [0, 2, 598]


def test_a_stand_in_may_call_another_worker_and_lasts_one_batch(either, worker):
    with started(either, "def step(w, rate): return w + 10 * rate") as other:
        stand_ins = {"step": lambda w, scale, rate: value_of(other, "step", w, rate)}
        assert run(worker, Call("train", (3,)), stand_ins=stand_ins)[0].value == 60
    assert value_of(worker, "train", 3) == 6


def test_a_stand_in_that_raises_ends_the_process(worker):
    generation = worker.generation
    with pytest.raises(ZeroDivisionError):
        run(worker, Call("train", (3,)), stand_ins={"step": lambda *_: 1 / 0})
    assert worker.generation == generation + 1
    assert value_of(worker, "train", 3) == 6


def test_figures_are_captured(worker):
    (reply,) = run(worker, Call("plot", figures="data"))
    assert reply.figures[0].axes[0].series[0].y == [3, 4]


def test_figures_that_nobody_asked_for_do_not_pile_up(worker):
    draw = Call("evaluate", ("__import__('matplotlib.pyplot').pyplot.figure().number",))
    assert [reply.value for reply in run(worker, *[draw] * 3)] == [1, 1, 1]


def test_a_batch_larger_than_any_pipe_does_not_deadlock(worker):
    replies = run(worker, *(Call("echo", (np.full(5000, n),)) for n in range(200)))
    assert [reply.value[0][0][-1] for reply in replies] == list(range(200))


def test_an_abandoned_batch_does_not_answer_for_the_next(worker):
    worker.send([Call("echo", (1,))], 10)
    assert value_of(worker, "echo", 2) == ((2,), {})


def test_a_hang_is_pinned_on_its_call_and_line(either):
    source = function("hang()", FAULTS["loop"].body) + "def fine(): return 1"
    with started(either, source) as worker:
        replies = run(worker, Call("fine"), Call("hang"), Call("hang"), seconds=0.2)
        assert [reply.fault and reply.fault.kind for reply in replies] == [None, "timeout"]
        assert replies[1].fault.frames[-1].text == FAULTS["loop"].line
        assert (worker.generation, worker.seconds_used) == (1, 0.2)
        assert value_of(worker, "fine") == 1


def test_files_and_data_are_in_both_places_and_the_courses_win(either, tmp_path):
    (tmp_path / "original").write_text("course")
    files = {"a.csv": b"own", "data/a.csv": b"own", "sub/b.txt": b"b", "../c.txt": b"c"}
    body = """
        import os
        names = "a.csv data/a.csv sub/b.txt b.txt data/b.txt".split()
        return [open(name).read() for name in names], os.path.exists("../c.txt")
    """
    reply = reply_to(either, body, files=files, data={"a.csv": str(tmp_path / "original")})
    assert reply.value == (["course", "course", "b", "b", "b"], False)


def test_missing_data_is_our_fault(either, tmp_path):
    with pytest.raises(GraderError, match=r"gone\.csv"):
        reply_to(either, "return 1", data={"a.csv": str(tmp_path / "gone.csv")})


def test_a_worker_goes_on_while_the_judge_is_away(sandbox):
    source = "import os\ndef here(): return os.getcwd()\ndef mark(x): open('mark', 'w').close()"
    with started(sandbox, source) as worker:
        folder = sandbox.home / value_of(worker, "here").rpartition("/")[2]
        worker.send([Call("here")] * 2000 + [Call("mark", (np.zeros(10**6),))], 10)
        assert eventually((folder / "mark").exists)
        assert len(worker.receive()) == 2001


def test_sandboxes_work_side_by_side_in_threads():
    def grade(number):
        with closing(open_sandbox()) as sandbox:
            return reply_to(sandbox, f"return {number}").value, sandbox.home

    with ThreadPoolExecutor() as pool:
        results = list(pool.map(grade, range(2)))
    assert [value for value, _ in results] == [0, 1]
    assert eventually(lambda: not any(home.exists() for _, home in results))


def test_opening_imports_no_numpy_and_portable_nothing_of_linux():
    code = (
        "import sys, grader.sandbox\n"
        "grader.sandbox.open_sandbox().close()\n"
        "assert 'numpy' not in sys.modules\n"
        "sys.modules.update(dict.fromkeys(['fcntl', 'resource', 'landlock', 'seccompy']))\n"
        "import grader.languages.python.serve, grader.sandbox.worker\n"
        "sys.platform = 'darwin'\n"
        "assert grader.sandbox.open_sandbox(trust=True).isolation == []\n"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
