"""A fault costs one function, and only the program's own time is charged."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress

import pytest

from grader.errors import GraderError
from grader.sandbox import open_sandbox, scratch
from grader.sandbox.forked import ForkSandbox
from grader.sandbox.protocol import Call
from tests.support.hostile import FAULTS, NUISANCES, function
from tests.support.workers import (
    eventually,
    has_ended,
    program_of,
    reply_to,
    run,
    started,
    value_of,
)

OTHERS = """
def fine(): return 1
def pid(): import os; return os.getpid()
def work(seconds):
    import time
    end = time.process_time() + seconds
    while time.process_time() < end: pass
def indirect(): return fine()
class Model: pass
"""


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_costs_one_function(sandbox, name):
    case = FAULTS[name]
    with started(sandbox, function("bad()", case.body) + OTHERS) as worker:
        pid = value_of(worker, "pid")
        before, bad = run(
            worker, Call("fine"), Call("bad"), seconds=0.2 if case.kind == "timeout" else 20
        )
        assert (before.value, bad.fault.kind) == (1, case.kind)
        assert case.says in bad.fault.message
        assert len(bad.fault.message) <= 2100
        assert case.line is None or case.line in bad.fault.frames[-1].text
        assert value_of(worker, "fine") == 1
        assert worker.generation == (case.kind != "error")
        assert case.kind == "error" or eventually(lambda: has_ended(pid))


@pytest.mark.parametrize("name", NUISANCES)
def test_a_nuisance_costs_nothing(sandbox, name):
    with started(sandbox, function("odd()", NUISANCES[name] + "\nreturn 5") + OTHERS) as worker:
        (reply,) = run(worker, Call("odd"))
        assert reply.value == 5
        assert len(reply.printed) <= 2100
        assert worker.generation == (name == "leftover thread")
        assert run(worker, Call("work", (0.05,)), seconds=0.09)[0].fault is None


@pytest.mark.parametrize("name", ["memory at once", "one large file"])
def test_it_is_the_resource_limits_that_stop_these(name):
    with closing(ForkSandbox(["seccomp"])) as unlimited:
        assert reply_to(unlimited, FAULTS[name].body).fault is None


@pytest.mark.parametrize("name", ["full scratch folder", "many files"])
def test_it_is_the_quota_that_stops_these(sandbox, monkeypatch, name):
    monkeypatch.setattr(scratch.Quota, "exceeded", lambda *_: False)
    assert reply_to(sandbox, FAULTS[name].body).fault is None


def test_output_keeps_both_ends(sandbox):
    printed = reply_to(sandbox, "for n in range(10000): print(n)").printed
    assert printed.startswith("0\n1\n")
    assert "46,890 characters left out" in printed
    assert printed.endswith("9998\n9999\n")


@pytest.mark.parametrize(("target", "replaced"), [("time.sleep(20)", 0), ("work(20)", 1)])
def test_objects_survive_an_idle_thread_but_not_a_busy_one(sandbox, target, replaced):
    body = f"import threading, time\nthreading.Thread(target=lambda: {target}).start()"
    with started(sandbox, function("leave()", body) + OTHERS) as worker:
        run(worker, Call("Model", action="new", number=1), Call("leave"))
        assert worker.generation == replaced


def test_the_limit_covers_the_batch_even_if_the_judge_looks_late(sandbox):
    with started(sandbox, OTHERS) as worker:
        worker.send([Call("work", (0.1,))] * 4, 0.25)
        time.sleep(0.6)
        assert [bool(reply.fault) for reply in worker.receive()] == [False, False, True]


def test_a_forged_clock_gains_nothing(sandbox):
    forge = "import grader.languages.python.serve as serve\nserve._clock = lambda: 0"
    with started(sandbox, function("forge()", forge) + OTHERS) as worker:
        replies = run(worker, Call("forge"), Call("work", (0.3,)), seconds=0.1)
        assert [reply.fault and reply.fault.kind for reply in replies] == [None, "timeout"]


def test_waiting_for_a_core_costs_nothing(sandbox):
    core = {min(os.sched_getaffinity(0))}
    spin = [sys.executable, "-S", "-c", "sum(range(10**9))"]
    rivals = [subprocess.Popen(spin) for _ in range(3)]
    try:
        with started(sandbox, OTHERS) as worker:
            for pid in (value_of(worker, "pid"), *(rival.pid for rival in rivals)):
                with suppress(PermissionError):
                    os.sched_setaffinity(pid, core)
            assert run(worker, Call("work", (0.15,)), seconds=0.2)[0].fault is None
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()


def test_time_in_a_stand_in_is_not_charged(sandbox):
    with started(sandbox, OTHERS) as worker:
        stand_ins = {"fine": lambda: time.sleep(0.3) or 2}
        assert run(worker, Call("indirect"), seconds=0.1, stand_ins=stand_ins)[0].value == 2


def test_a_heavy_import_is_free_and_is_made_once_for_later_workers():
    body = "import sys\nwarm = 'scipy.optimize' in sys.modules\nimport scipy.optimize\nreturn warm"
    with closing(open_sandbox()) as sandbox:
        assert [reply_to(sandbox, body, seconds=0.1).value for _ in range(2)] == [False, True]


def test_forged_replies_are_cut_down_and_cannot_call_the_judge(sandbox):
    forge = """
        import gc
        from grader.sandbox import channel as serve, wire
        from grader.program import Fault
        channel = next(o for o in gc.get_objects() if isinstance(o, serve.Channel))
        long = "x" * 10**6
        channel.send({})
    """
    answer = "wire.Answer(0, Fault('error', long), long, [7], False, {'g': 1}), 1, None, None"
    reply = reply_to(sandbox, forge.format(answer))
    assert (len(reply.printed), len(reply.fault.message)) == (2100, 2100)
    assert (reply.value, reply.changed, reply.counts) == (None, [], {})
    for message in ("wire.Ask('print'), (), {}", "wire.Started(1, 'our fault')"):
        assert reply_to(sandbox, forge.format(message)).fault.kind == "crashed"


def test_a_batchs_replies_cannot_fill_the_judges_memory(sandbox):
    with started(sandbox, "import numpy\ndef big(): return numpy.zeros(4 * 10**6)") as worker:
        replies = run(worker, *[Call("big")] * 10)
        assert [reply.fault and reply.fault.kind for reply in replies] == [None] * 4 + ["crashed"]


def test_a_file_that_kills_the_parser_gives_faults(sandbox):
    with closing(sandbox.start(program_of("def f(): return [" + "0," * 10**6 + "]"), 20)) as worker:
        assert worker.outline.definitions == {}
        for _ in range(2):
            assert "could not be read" in run(worker, Call("f"))[0].fault.message


@pytest.mark.parametrize("when", ["idle", "running"])
def test_a_dead_server_is_our_fault(when):
    source = OTHERS + "def server(): import os; return os.getppid()"
    with closing(open_sandbox()) as sandbox, started(sandbox, source) as worker:
        pid, server = value_of(worker, "pid"), value_of(worker, "server")
        if when == "running":
            worker.send([Call("work", (20,))], 30)
        os.kill(server, signal.SIGKILL)
        assert eventually(lambda: has_ended(pid))
        with pytest.raises(GraderError, match="server has stopped"):
            worker.receive() if when == "running" else run(worker, Call("fine"))
        with pytest.raises(GraderError, match="server has stopped"):
            reply_to(sandbox, "return 1")
