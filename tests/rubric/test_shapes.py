import subprocess
import sys
from itertools import islice

import numpy as np
import pytest

from grader import arrays, recipe
from grader.errors import AssignmentError


def drawn(made, count=30):
    return [case.args for case in islice(made.cases("seed", lambda: None), count)]


def test_the_first_case_is_small_with_no_two_axes_alike():
    X, w, v, image = drawn(arrays(X="n d", w="d+1 1", v="k 2*d", image="c 3", k=range(4, 9)))[0]
    n, d = X.shape
    assert (w.shape, v.shape, image.shape[1]) == ((d + 1, 1), (4, 2 * d), 3)
    lengths = [n, d, d + 1, 4, 2 * d, len(image), 3]
    assert len(set(lengths)) == len(lengths)
    assert drawn(arrays(X="n d"))[0][0].shape == (3, 2)


def test_sizes_choices_constants_and_the_handout():
    made = arrays(X="n d", rate=[0.5, 0.1], axis=0, k="= d", n=range(3, 6), handout={"n": 50})
    cases = drawn(made)
    assert {len(X) for X, *_ in cases} == {3, 4, 5, 50}
    assert {(rate, axis) for _, rate, axis, _ in cases} == {(0.5, 0), (0.1, 0)}
    assert all(k == X.shape[1] for X, *_, k in cases)
    assert made.build(np.random.default_rng(0), 7, 2, 0.5)[0].shape == (7, 2)


def test_each_kind_of_number():
    made = arrays(
        y="n: below k", t="n 1: 0/1", s="positive", p="n: fractions", P="n k: probabilities",
        keep="n k: mask", X="n k 9", n=range(9, 12),
    )  # fmt: skip
    for y, t, s, p, P, keep, X in drawn(made):
        assert (y.dtype.kind, set(y), set(t.flat)) == ("i", set(range(P.shape[1])), {0, 1})
        assert type(s) is float
        assert min(s, p.min(), 1 - p.max(), P.min()) > 0
        assert np.allclose(P.sum(axis=1), 1)
        assert (keep.any(axis=1) & ~keep.all(axis=1)).all()
        assert len(np.unique(X)) == X.size


def test_where_keeps_only_suitable_cases():
    assert all(x.sum() > 1 for (x,) in drawn(arrays(x="n", where=lambda x: x.sum() > 1)))


def test_names_differ_between_recipes_and_not_between_processes():
    written = "arrays(X='n d', f=len, g=lambda x: x, rate=[0.1])"
    script = f"from grader import arrays; print({written}.name)"
    elsewhere = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert elsewhere.stdout.decode().strip() == eval(written).name
    others = [arrays(X="n d"), arrays(X="d n"), arrays(X="n d", n=9), arrays(X="n d", tensors=True)]
    assert len({each.name for each in others}) == len(others)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"X": "n, d"}, "is not a shape"),
        ({"X": "d + 1"}, "is not a shape"),
        ({"y": "n: labels"}, "After the colon"),
        ({"mode": "train"}, r"write `\['train'\]`"),
        ({"X": "n", "n": [2.5]}, "whole numbers"),
        ({"X": "n", "rate": []}, "needs a list of values"),
        ({"X": "n", "handout": {"d": 3}}, "has no parameter d"),
    ],
)
def test_bad_shapes_are_refused(arguments, complaint):
    with pytest.raises(AssignmentError, match=complaint):
        arrays(**arguments)


def test_tensors_and_pytorchs_own_random_numbers():
    torch = pytest.importorskip("torch")
    X, y, keep = drawn(arrays(X="n d", y="n: below 3", keep="n: mask", tensors=True))[0]
    assert (X.dtype, y.dtype, keep.dtype) == (torch.float32, torch.int64, torch.bool)

    @recipe()
    def weights(rng):
        return torch.nn.Linear(2, 1).bias.item() + torch.randn(1).item()

    assert drawn(weights) == drawn(weights)
    assert len(set(drawn(weights))) == 30
