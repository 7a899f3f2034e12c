"""Programs give what they gave on Python 2.7 with the libraries of 2016."""

import os

import pytest

from grader.sandbox.protocol import Call
from tests.support.grading import sandbox
from tests.support.python2 import result_on, samples
from tests.support.workers import run, started

SAMPLES = samples()
EITHER = [sample for sample in SAMPLES if sample.name.startswith("either")]
INTERPRETER = os.environ.get("GRADER_PYTHON27")


def outcome(source):
    with started(sandbox(), source, python2=True) as worker:
        (reply,) = run(worker, Call("report"), seconds=60)
    return reply


def check(sample, source):
    reply = outcome(source)
    if sample.result == "error":
        assert reply.fault.cause != "removed"
        assert "f" in [frame.function for frame in reply.fault.frames]
    else:
        assert (reply.fault, reply.value) == (None, sample.result)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_a_file_that_is_surely_python2(sample):
    check(sample, sample.source + "def show(): print 1\n")


@pytest.mark.parametrize("sample", EITHER, ids=lambda sample: sample.name)
def test_a_file_that_python3_can_parse(sample):
    check(sample, sample.source)


if INTERPRETER:

    @pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
    def test_the_recorded_results_are_those_of_python2(sample):
        assert result_on(INTERPRETER, sample) == sample.result
