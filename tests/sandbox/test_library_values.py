"""Frames, tensors, sparse matrices, dates and handles on the wire, honest or forged."""

import datetime
import pickle
import tracemalloc
from contextlib import suppress
from zoneinfo import ZoneInfo

import msgspec
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.judge.explaining.evidence import show
from grader.sandbox import wire
from grader.values.compare import difference, digest
from grader.values.failure import allowing
from grader.values.kind import Opaque, Tolerance
from grader.values.packing import CALLBACK, PICKLED, Header, Malformed, Packer
from tests.sandbox.test_wire import ANSWER, decode, with_tokens

DAYS = pd.date_range("2024-03-30", periods=3, name="day")
COLUMNS = {
    "float": [0.5, np.nan, 2.0],
    "small": np.array([1, 2, 3], np.int8),
    "nullable": pd.array([1, None, 3], "Int64"),
    "flag": pd.array([True, None, False], "boolean"),
    "word": ["a", None, "a"],
    "string": pd.array(["a", None, "b"], "string"),
    "mixed": [1, "a", (2, 3)],
    "grade": pd.Categorical(["b", "a", None], ["b", "a"], ordered=True),
    "day": DAYS,
    "zoned": DAYS.tz_localize("Europe/Paris"),
    "month": DAYS.to_period("M"),
    "wait": pd.to_timedelta([1, None, 3], "h"),
    "band": pd.cut([1, 2, 3], 2),
}
PAIRS = pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("b", 1)], names=["k", "n"])
FRAMES = [
    *(pd.DataFrame({name: column}) for name, column in COLUMNS.items()),
    pd.DataFrame(np.eye(3), PAIRS, PAIRS),
    pd.DataFrame(np.eye(3), DAYS, ["a", "a", 0]),
    pd.DataFrame({"a": []}),
]
OTHERS = [
    pd.Series([1.5, 2, 3], ["x", "y", "z"], name="height"),
    pd.Index(["a", "b"]),
    pd.Timestamp("2024-01-01 12:00", tz="UTC"),
    datetime.datetime(2024, 1, 1, tzinfo=ZoneInfo("Asia/Tokyo")),
    datetime.timedelta(days=1),
    np.array(["2024-01-01"], "M8[D]"),
    np.array([(1, 2.0)], [("a", "i4"), ("b", "f8")]),
    np.array([[1], None], object),
    *(scipy.sparse.coo_array(np.eye(3)).asformat(each) for each in ("csr", "dia", "lil", "dok")),
]


def sent(value):
    return decode(wire.frame(ANSWER, [value, None, None])).value


def tensors(torch):
    trained = torch.nn.Parameter(torch.ones(2))
    trained.sum().backward()
    short = torch.ones(2, dtype=torch.bfloat16)
    return [trained, short, torch.eye(2).to_sparse(), torch.tensor(3), torch.ones(0, 2).bool()]


@pytest.mark.parametrize("frame", FRAMES)
def test_a_frame_arrives_with_its_labels_and_dtypes(frame):
    pd.testing.assert_frame_equal(sent(frame), frame, check_exact=True)


@pytest.mark.parametrize("value", OTHERS)
def test_a_value_arrives_as_what_it_is(value):
    assert (type(sent(value)), repr(sent(value))) == (type(value), repr(value))


def test_a_tensor_arrives_with_its_dtype_and_gradient(torch):
    for tensor in tensors(torch):
        copy = sent(tensor)
        assert (type(copy), repr(copy), repr(copy.grad)) == (
            type(tensor),
            repr(tensor),
            repr(tensor.grad),
        )


tampering = st.lists(
    st.tuples(
        st.integers(0, 200),
        st.none()
        | st.booleans()
        | st.integers(-3, 3)
        | st.sampled_from([2**31, 2**62, -(2**63), 1e300, "", "words", "csr", "torch.int8", "D"])
        | st.integers(0, 200).map(lambda place: [place]),  # another of its own tokens
    ),
    min_size=1,
    max_size=3,
)


def withstands(value, changes, blob_changes):
    """Whatever arrives can be compared, shown and hashed, quickly and without an error."""
    packer = Packer()
    packer.add(value)
    tokens, blob = packer.tokens, packer.blob
    for place, token in changes:
        tokens[place % len(tokens)] = (
            tokens[token[0] % len(tokens)] if type(token) is list else token
        )
    for place, byte in blob_changes if blob else ():
        blob[place % len(blob)] = byte
    with suppress(Malformed):
        forged = decode(with_tokens(*tokens, blob=bytes(blob))).value
        with allowing(frozenset(["non-finite", "empty"])), np.errstate(all="ignore"):
            problem = difference(forged, value, Tolerance())
        assert show("result", forged).name == "result"
        assert len(digest(forged)) == 32
        if problem and problem.name:
            msgspec.json.encode(show(problem.name, problem.actual, problem.differing))


bytes_changed = st.lists(st.tuples(st.integers(0, 200), st.sampled_from([0, 127, 255])), max_size=2)


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=1500)
@given(st.sampled_from(range(len(FRAMES + OTHERS))), tampering | st.just([]), bytes_changed)
def test_a_tampered_value_is_harmless_or_malformed(place, changes, blob_changes):
    withstands((FRAMES + OTHERS)[place], changes, blob_changes)


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=400)
@given(place=st.integers(0, 4), changes=tampering, blob_changes=bytes_changed)
def test_a_tampered_tensor_is_harmless_or_malformed(torch, place, changes, blob_changes):
    withstands(tensors(torch)[place], changes, blob_changes)


def forged(kind, *parts):
    packer = Packer()
    for part in parts:
        packer.add(part)
    return with_tokens(Header(kind, (len(parts),)), *packer.tokens, blob=bytes(packer.blob))


NONE, ONE = np.zeros(0, int), np.zeros(1, int)


@pytest.mark.parametrize(
    "data",
    [
        forged("pandas.Index", [], [None], (0, 2**40, 1)),
        forged("pandas.Index", [("words", np.zeros(5000, "i4"), ["a" * 50_000], "")], [0], None),
        forged("pandas.DataFrame", pd.RangeIndex(1), pd.RangeIndex(900), *[("plain", ONE)] * 900),
        forged("pandas.Series", pd.RangeIndex(1), None, ("zoned", ONE.view("M8[s]"), "../../x")),
        forged("scipy.sparray", "csr", (2**40, 2), NONE, NONE, NONE),
        forged("scipy.sparray", "lil", (10**6, 2), NONE, NONE, NONE),
        forged("scipy.sparray", "csr", (2, 2), ONE, ONE + 5, ONE),
        forged("numpy.ndarray", (2**30, 0), []),
        forged("grader.Opaque", "Model", "a", "b"),
        forged("grader.Opaque", None),
        forged("os.system", "true"),
    ],
    ids=range(11),
)
def test_a_costly_or_senseless_claim_is_refused_before_it_is_built(data):
    tracemalloc.start()
    try:
        with pytest.raises(Malformed):
            decode(data)
        assert tracemalloc.get_traced_memory()[1] < 4 << 20
    finally:
        tracemalloc.stop()


def test_nothing_from_a_worker_is_unpickled_or_called(tmp_path):
    class Marker:
        def __reduce__(self):
            return open, (str(tmp_path / "unpickled"), "w")

    packer = Packer()
    packer.add(pickle.dumps(Marker()))
    for header in Header(PICKLED), Header(CALLBACK, name="1"):
        with pytest.raises(Malformed):
            decode(with_tokens(header, *packer.tokens, blob=bytes(packer.blob)))
    assert sent(Marker()) == Opaque("Marker")
    assert not (tmp_path / "unpickled").exists()
