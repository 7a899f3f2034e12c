"""In a worker, no top-level statement costs a function that does not need it."""

from contextlib import closing

import pytest

from grader.sandbox import conversation
from grader.sandbox.portable import PortableSandbox
from grader.sandbox.protocol import Call
from tests.support.workers import reply_to, run, started, value_of


@pytest.fixture(autouse=True)
def short_limits(monkeypatch):
    monkeypatch.setattr(conversation, "STATEMENT_SECONDS", 0.5)
    monkeypatch.setattr(conversation, "SLEEP_SECONDS", 0.3)


@pytest.mark.parametrize(
    "statement",
    [
        "for _ in range(10**9): pass",
        "sum(range(3 * 10**9))",
        "time.sleep(60)",
        "for _ in range(10**5):\n    try: sum(range(10**5))\n    except: pass",
        "os._exit(0)",
        "ctypes.string_at(0)",
        "kept = [bytes(10**6) for _ in range(1000)]",
        "for n in range(1200): open(f'{n}.txt', 'w').close()\ntime.sleep(60)",
    ],
)
def test_a_statement_that_cannot_finish_is_abandoned_at_no_charge(sandbox, statement):
    source = f"import ctypes, os, time\na = 2\n{statement}\nb = 3\ndef f(): return a * b"
    with started(sandbox, source) as worker:
        assert [reply.value for reply in run(worker, Call("f"), Call("f"), seconds=0.2)] == [6, 6]
        notes = [report.note for report in worker.abandoned.values()]
        assert all(note.startswith("Abandoned `") for note in notes)
        assert "work.py, line " in notes[0]


def test_any_number_of_statements_may_end_the_process(sandbox):
    source = "import os\n" + "os._exit(0)\n" * 30 + "k = abs(6)\ndef f(): return k"
    with started(sandbox, source) as worker:
        assert value_of(worker, "f") == 6
        assert worker.generation == 4


def test_what_top_level_code_saves_does_not_fill_the_folder(sandbox):
    saves = "".join(f"open('{n}.bin', 'wb').write(bytes(7 << 20))\n" for n in range(6))
    with started(sandbox, f"{saves}def f(): return len(open('5.bin', 'rb').read())") as worker:
        assert value_of(worker, "f") == 7 << 20


def test_a_statement_that_a_check_needs_gets_the_checks_time(sandbox):
    source = "k = sum(range(3 * 10**9))\ndef f(): return k\ndef g(): return 6"
    with started(sandbox, source) as worker:
        fault = run(worker, Call("f"), seconds=0.2)[0].fault
        assert (fault.kind, fault.frames[-1].line) == ("timeout", 1)
        assert value_of(worker, "g") == 6


def test_posing_as_top_level_code_gains_few_restarts(sandbox):
    forge = """
        import gc, os
        from grader.sandbox import channel, wire
        line = next(o for o in gc.get_objects() if isinstance(o, channel.Channel))
        line.send(wire.Running(0, ("work.py", os.getpid())))
        os._exit(0)
    """
    assert reply_to(sandbox, forge).fault.kind == "crashed"


@pytest.mark.parametrize("wait", ["time.sleep(60)", "threading.Event().wait(60)"])
def test_a_sleeper_is_stopped_long_before_its_limit(sandbox, wait):
    with started(sandbox, f"import threading, time\ndef f(): {wait}") as worker:
        assert "slept or waited" in run(worker, Call("f"), seconds=50)[0].fault.message
        assert worker.seconds_used < 1


def test_pauses_for_a_watcher_cost_nothing(sandbox):
    body = "import time\nbegan = time.time()\nfor _ in range(50): time.sleep(0.5)\n"
    assert reply_to(sandbox, f"{body}return round(time.time() - began)", seconds=1).value == 25


@pytest.mark.parametrize(
    "draw",
    [
        "random.Random().random()",
        "random.SystemRandom().random()",
        "random.seed() or random.random()",
        "random.Random(time.time()).random()",
        "random.Random(os.urandom(8)).random()",
        "numpy.random.seed() or numpy.random.rand()",
        "numpy.random.RandomState(time.time_ns() % 2**32).rand()",
        "numpy.random.default_rng(int(time.perf_counter() * 1e6)).random()",
        "numpy.random.default_rng(datetime.now().microsecond + datetime.now().second).random()",
        "numpy.random.default_rng(int(datetime.now().timestamp() * 1000)).random()",
    ],
)
def test_random_numbers_repeat_however_they_are_seeded(sandbox, draw):
    source = "import os, random, time, numpy\nfrom datetime import datetime\n"
    source += f"first = {draw}\ndef f(): return first, {draw}"

    def draws():
        with started(sandbox, source) as worker:
            return [value_of(worker, "f", seed=seed) for seed in (1, 2)]

    first = draws()
    assert draws() == first
    assert first[0][1] != first[1][1]


def test_the_steady_clock_still_serves_for_timing_and_dates(sandbox):
    body = """
        import datetime, time
        began = time.time()
        rate = 1 / (time.time() - began)
        while time.time() - began < 0.4: pass
        today = datetime.datetime.now()
        return today.year - time.localtime().tm_year, isinstance(today, datetime.datetime)
    """
    assert reply_to(sandbox, body).value == (0, True)


@pytest.mark.parametrize("first", ["train", "A"])
def test_top_level_code_does_not_wait_again_for_what_has_hung(sandbox, first):
    source = "from runs import go\ndef train():\n    for _ in range(10**9): pass\n"
    runs = {"runs.py": b"def go():\n    from work import train\n    return train()"}
    with started(sandbox, source + "w = go()\nA = w\nB = [w]", files=runs) as worker:
        call = Call(first, action="get" if first == "A" else "call")
        assert run(worker, call, seconds=0.2)[0].fault.kind == "timeout"
        assert run(worker, Call("B", action="get"), seconds=20)[0].fault.kind == "timeout"
        assert worker.seconds_used < 1


def test_an_unconfined_worker_removes_no_file_outside_its_folder(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "large")
    source = f"open({str(tmp_path / 'link')!r}, 'wb').write(bytes(17 << 20))\ndef f(): return 6"
    with closing(PortableSandbox()) as portable, started(portable, source) as worker:
        assert value_of(worker, "f") == 6
    assert (tmp_path / "link").is_symlink() and (tmp_path / "large").stat().st_size == 17 << 20
