"""Running a few lines of source in a sandbox."""

import re
import textwrap
import time
from contextlib import closing
from pathlib import Path

from grader.program import Program, Wanted
from grader.sandbox.protocol import Call
from tests.support.hostile import MEGABYTES, function


def program_of(source, files=None, **fields):
    """Every top-level function, class and constant of `source` is wanted."""
    source = textwrap.dedent(source)
    names = re.findall(r"^(?:def |class |(?=[A-Z]+ =))(\w+)", source, re.MULTILINE)
    wanted = [Wanted(name, "work.py") for name in names]
    return Program(files={"work.py": source.encode(), **(files or {})}, wanted=wanted, **fields)


def started(sandbox, source, **fields):
    return closing(sandbox.start(program_of(source, **fields), MEGABYTES))


def run(worker, *calls, seconds=10, stand_ins=None):
    worker.send(calls, seconds, stand_ins)
    return worker.receive()


def value_of(worker, name, *args, **options):
    (reply,) = run(worker, Call(name, args, **options))
    assert reply.fault is None, reply.fault
    return reply.value


def reply_to(sandbox, body, seconds=10, **fields):
    with started(sandbox, function("f()", body), **fields) as worker:
        return run(worker, Call("f"), seconds=seconds)[0]


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except OSError:
        return True
