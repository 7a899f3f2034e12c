import collections
import decimal
import fractions
import struct
import tracemalloc
from contextlib import suppress

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from grader.sandbox import wire
from grader.sandbox.protocol import Call
from grader.sandbox.replies import checked_reply, places_in
from grader.values.kind import Opaque
from grader.values.packing import Allowance, Malformed, plain

ANSWER = wire.Answer(0, None, "", [], False, {})
CALL = Call("f", watch=("g",), figures="data")
VALID = wire.frame(
    ANSWER,
    [({"a": np.eye(2), 2: [1.5, None]}, np.array(["x"]), len), ([1, 2], [("g", [0, 1])]), None],
)


def decode(data):
    """As the judge does."""
    inbox, allowance = wire.Inbox(), Allowance(1 << 20)
    inbox.feed(data)
    message, values = inbox.pop(wire.FROM_WORKER, allowance) or (None, None)
    if isinstance(message, wire.Answer):
        return checked_reply(CALL, message, values, allowance)
    return None


def framed(structure, blob=b""):
    return struct.pack("<II", len(structure), len(blob)) + structure + blob


def with_tokens(*tokens, blob=b""):
    return framed(msgspec.msgpack.encode((ANSWER, [*tokens, None, None])), blob)


scalars = st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.floats() | st.text()
dtypes = st.sampled_from(["?", "u1", "i4", "i8", "f2", "f4", "f8", "c16"])
values = st.recursive(
    scalars | arrays.arrays(dtypes, arrays.array_shapes(min_dims=0, min_side=0)),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner),
    max_leaves=6,
)
marks = st.tuples(
    st.sampled_from(
        ["list", "tuple", "dict", "ndarray", "set", "grader.Opaque", "int", "complex", "converted"]
    ),
    st.lists(st.integers(0, 3) | st.integers(0, 2**40), max_size=3),
    st.sampled_from(["<f8", "|b1", "|O", "<U9", "|V8", ""]),
    st.integers(0, 40),
)
edits = st.lists(st.tuples(st.integers(0, len(VALID) - 1), st.integers(0, 255)), max_size=4)


def edited(changes):
    data = bytearray(VALID)
    for position, byte in changes:
        data[position] = byte
    return bytes(data)


@given(values)
def test_data_survives_the_trip(value):
    assert repr(decode(wire.frame(ANSWER, [value, None, None])).value) == repr(value)


@settings(max_examples=1000)
@given(
    st.binary()
    | st.binary().map(framed)
    | edits.map(edited)
    | st.lists(scalars | marks, max_size=8).map(lambda ts: with_tokens(*ts, blob=bytes(range(40))))
)
def test_any_bytes_give_a_reply_or_are_malformed(data):
    with suppress(Malformed):
        reply = decode(data)
        assert reply is None or repr(plain(reply.value)) == repr(reply.value)
    assert all(isinstance(line, int) for _, line, _ in places_in(data))


@pytest.mark.parametrize(
    "data",
    [
        struct.pack("<II", 2**32 - 1, 0),
        struct.pack("<II", 1, 2**32 - 1),
        framed(b"\x92" + msgspec.msgpack.encode(ANSWER) + b"\xdd\x0f\xff\xff\xff"),
        framed(b"\x92\x98" + msgspec.msgpack.encode(ANSWER)[1:] + b"\x91" * 100_000),
        with_tokens(("ndarray", [2**30], "<f8", 0)),
        with_tokens(("ndarray", [2**30, 0], "<f8", 0)),
        with_tokens(("ndarray", [5], "<f8", 0)),
        with_tokens(("ndarray", [1], "|O", 0), blob=bytes(8)),
        with_tokens(("list", [2**40])),
        with_tokens(*[("list", [1])] * 5000),
        with_tokens(("dict", [2]), ("list", [0]), 1),
        with_tokens(("ndarray", [5001], "<U5000", 0)),
    ],
    ids=range(12),
)
def test_claimed_sizes_are_refused_before_anything_is_allocated(data):
    tracemalloc.start()
    try:
        with pytest.raises(Malformed):
            decode(data)
        assert tracemalloc.get_traced_memory()[1] < 2 << 20
    finally:
        tracemalloc.stop()


class Table:
    def __array__(self, dtype=None, copy=None):
        return np.array([1, 2])


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda: (np.float32(0.5), np.int8(1), np.True_, np.str_("a")), (0.5, 1, True, "a")),
        (lambda: (np.float64(2), np.longdouble(3)), (2.0, 3.0)),
        (lambda: (fractions.Fraction(1, 2), decimal.Decimal(2)), (0.5, 2.0)),
        (lambda: 10**400, Opaque("int, with more than 300 digits")),
        (lambda: np.matrix([[1.0]]), np.array([[1.0]])),
        (lambda: np.ma.array([1.0, 2.0], mask=[0, 1]), np.array([1, np.nan])),
        (lambda: np.ma.array([1, 2]), np.array([1, 2])),
        (lambda: np.array([1.0], ">f8"), np.array([1.0])),
        (Table, np.array([1, 2])),
        (lambda: (range(2), {3}, map(abs, [-1]), {"k": 4}.values()), ([0, 1], {3}, [1], [4])),
        (lambda: np.array([["ab", "c"]]), np.array([["ab", "c"]])),
        (lambda: collections.namedtuple("Pair", "f df")(1, 2), (1, 2)),
        (lambda: collections.Counter([np.int64(1)]), collections.Counter([1])),
        (lambda: {object(): 1}, {Opaque("object"): 1}),
        (lambda: "a\udc80", "a?"),
        (lambda: (object(), np.ndarray, 1j), (Opaque("object"), Opaque("type"), 1j)),
    ],
)
def test_results_become_plain_data(make, expected):
    assert repr(decode(wire.frame(ANSWER, [make(), None, None])).value) == repr(expected)
