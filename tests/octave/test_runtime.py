"""Calls to real Octave, in the confined sandbox and in the portable one."""

from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from grader.errors import GraderError
from grader.languages.octave import codec
from grader.sandbox import open_sandbox
from grader.sandbox.portable import PortableSandbox
from grader.sandbox.protocol import Call
from grader.values.kind import Opaque
from grader.values.packing import Malformed
from tests.support.octave import function, reply_to, started
from tests.support.workers import run, value_of


@pytest.fixture(scope="module", params=[open_sandbox, PortableSandbox])
def sandbox(request, octave):
    with closing(request.param()) as sandbox:
        yield sandbox


@pytest.fixture(scope="module")
def evaluate(sandbox):
    """Runs statements that set `y`, all in one Octave."""
    source = "function y = f(code, x)\neval(code);\nend"
    with started(sandbox, {"f": source}) as worker:
        yield lambda code, x=None, **options: run(worker, Call("f", (code, x), **options))[0]


@pytest.mark.parametrize(
    ("code", "x", "expected"),
    [
        ("y = x(1, 2:3)", np.arange(6).reshape(2, 3), np.array([[1.0, 2.0]])),
        ("y = x'", np.arange(6.0).reshape(2, 3), np.arange(6.0).reshape(2, 3).T),
        ("y = x(:, :, 2)", np.arange(12.0).reshape(2, 3, 2), np.arange(1.0, 12, 2).reshape(2, 3)),
        ("y = size(x)", np.ones(3), np.array([[3.0, 1.0]])),
        ("y = x' * x", [1, 2], 5.0),
        ("y = x / 2", 3, 1.5),
        ("y = x / 2", np.array([[3]], np.uint8), 1.5),
        ("y = x > 1", 2, True),
        ("y = !x", np.array([True, False]), np.array([[False], [True]])),
        ("y = int8(3)", None, 3.0),
        ("y = sparse(eye(2))", None, np.eye(2)),
        ("y = 1:0", None, np.empty((1, 0))),
        ("y = sqrt(-4)", None, np.array([[2j]])),
        ("y = [x '!']", "né", "né!"),
        ("y = {x.rate, x.name}", {"rate": 0.5, "name": "a"}, [0.5, "a"]),
        ("y.a = 1; y.b = 'c'", None, {"a": 1.0, "b": "c"}),
        ("y = @sin", None, Opaque("function_handle")),
    ],
)
def test_values(evaluate, code, x, expected):
    value = evaluate(code + ";", x).value
    assert type(value) is type(expected)
    if isinstance(expected, np.ndarray):
        np.testing.assert_array_equal(value, expected, strict=True)
    else:
        assert value == expected


def test_large_arrays_pass_both_ways(evaluate):
    x = np.random.default_rng(0).normal(size=(1000, 784))
    assert np.array_equal(evaluate("y = -x;", x).value, -x)


def test_a_seed_repeats_every_generator(evaluate):
    code = "y = [rand, randn, randi(1e6), randperm(9)];"
    first, again, other = (evaluate(code, seed=seed).value for seed in (2**40 + 1, 2**40 + 1, 2))
    assert np.array_equal(first, again)
    assert (first != other)[0, :3].all()


def test_output_is_kept_apart_and_shortened(evaluate):
    reply = evaluate("y = 2, fprintf(2, 'oops\\n'); warning('mind'); fwrite(stdout, 'x');")
    assert (reply.value, reply.printed) == (2, "y = 2\noops\nwarning: mind\nx")
    printed = evaluate("for y = 1:5000, y, end").printed
    assert len(printed) < 2100
    assert printed.startswith("y = 1\n") and printed.endswith("y = 5000\n")


@pytest.mark.parametrize(
    "habit",
    [
        "clear all; close all; clc; fclose('all'); more off; format long;",
        "h = figure; plot(1:3); hold on; xlabel('x'); set(gca, 'FontSize', 9); drawnow; pause;",
        "file = fopen('log.txt', 'w'); fprintf(file, 'x'); fclose(file); mkdir('out'); cd out;",
    ],
)
def test_habits_cost_nothing(evaluate, habit):
    assert evaluate(f"{habit} y = mean([1 3]);").value == 2
    assert evaluate("y = 1;").value == 1


@pytest.mark.parametrize("code", ["keyboard", "input('n? ')", "system('true')", "exit(0)"])
def test_what_cannot_be_done_is_named(evaluate, code):
    fault = evaluate(code).fault
    assert fault.kind == "error"
    assert fault.message.startswith(f"Your code calls `{code.partition('(')[0]}`")


def test_an_error_names_the_files_and_lines(sandbox):
    helper = "function y = g(x)\n% remark\ny = inner(x);\n\nfunction y = inner(x)\ny = x * x;"
    with started(sandbox, {**function("y = g(x);"), "lib/g": helper}) as worker:
        fault = run(worker, Call("f", (np.ones((2, 3)),)))[0].fault
    assert fault.message == "operator *: nonconformant arguments (op1 is 2x3, op2 is 2x3)"
    assert [(f.file, f.line, f.function, f.text) for f in fault.frames] == [
        ("f.m", 2, "f", "y = g(x);"),
        ("lib/g.m", 3, "g", "y = inner(x);"),
        ("lib/g.m", 6, "inner", "y = x * x;"),
    ]


def test_a_timeout_names_its_line_and_the_next_call_works(sandbox):
    with started(sandbox, function("y = 1;\nwhile x, y++; end")) as worker:
        value_of(worker, "f", 0)
        first, hung = run(worker, Call("f", (0,)), Call("f", (1,)), Call("f", (0,)), seconds=0.3)
        assert (first.value, hung.fault.kind) == (1, "timeout")
        assert [(frame.file, frame.line) for frame in hung.fault.frames] == [("f.m", 3)]
        assert (value_of(worker, "f", 0), worker.generation) == (1, 1)


CALLER = {
    "f": "function y = f(n)\ny = 0;\nfor i = 1:n, [a, b] = g(i, [1 2]); y += a * b; end\nend",
    "g": "function [a, b] = g(i, v)\na = i; b = sum(v);\nend",
}


def test_stand_ins_last_for_one_batch(sandbox):
    with started(sandbox, CALLER, [("f", 1), ("g", 2)]) as worker:
        stand_ins = {"g": lambda i, v: (10 * i, v[0, 1])}
        replies = run(worker, Call("f", (1,)), Call("f", (2,)), stand_ins=stand_ins)
        assert [reply.value for reply in replies] == [20, 60]
        assert (value_of(worker, "f", 2), value_of(worker, "g", 1, 2)) == (9, (1, 2))


def test_watching_keeps_both_ends_of_a_run(sandbox):
    with started(sandbox, CALLER, [("f", 1), ("g", 2)]) as worker:
        watched, plain = run(worker, Call("f", (250,), watch=("f", "g")), Call("f", (1,)))
    assert (watched.counts, plain.counts) == ({"f": 0, "g": 250}, {})
    assert [call.args[0] for call in watched.watched] == [*range(1, 101), *range(151, 251)]
    assert watched.watched[-1].value == (250, 3)


def test_helpers_named_like_built_ins_serve_the_student_alone(sandbox):
    names = ["numel", "size", "fwrite", "feval", "builtin", "strcmp", "sum", "nargout"]
    names += ["grader_send", "grader_intercept", "ones", "error"]
    files = {name: f"function y = {name}(varargin)\ny = 7;" for name in names}
    files |= {"mean": "error('a script');", "old/max": "function y = max(x)\ny = 7;"}
    with started(
        sandbox, {**files, **function("h = figure(); y = [sum(x), mean(x), max(x), h];")}
    ) as worker:
        assert value_of(worker, "f", [1, 3]).tolist() == [[7, 2, 3, 1]]


def test_an_octave_that_does_not_start_is_the_graders_fault(sandbox, tmp_path, monkeypatch):
    broken = tmp_path / "bin" / "octave-cli"
    broken.parent.mkdir()
    broken.write_bytes(Path("/bin/false").read_bytes())
    broken.chmod(0o755)
    monkeypatch.setenv("PATH", str(broken.parent))
    opener = PortableSandbox if isinstance(sandbox, PortableSandbox) else open_sandbox
    with closing(opener()) as fresh, pytest.raises(GraderError, match="did not start"):
        reply_to(fresh, "y = 1;")


def test_damaged_messages_are_refused_and_nothing_else_is_raised():
    rng = np.random.default_rng(0)
    message = np.frombuffer(codec.encode(["text", np.ones((2, 3)), {"a": [True, None]}]))
    refused = 0
    for _ in range(2000):
        damaged = message.copy()
        damaged[rng.integers(len(message), size=2)] = rng.choice(
            [-1, 0, 0.5, 1, 2, 3, 4, 5, 6, 1e9, 1e300, np.nan, np.inf], 2
        )
        try:
            codec.pop(bytearray(damaged.tobytes()))
        except Malformed:
            refused += 1
    assert refused > 1000
