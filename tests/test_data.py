"""The bundled data has the courses' formats, and teaches what the handouts expect of it."""

from pathlib import Path

import numpy as np
import pytest
from scipy.io import loadmat, whosmat
from scipy.spatial.distance import cdist
from scipy.special import expit

DATA = Path(__file__).parent.parent / "data"


def load(name):
    if name.endswith(".npz"):
        with np.load(DATA / name, allow_pickle=False) as arrays:
            return dict(arrays)
    return {key: value for key, value in loadmat(DATA / name).items() if not key.startswith("__")}


def with_ones(inputs):
    return np.column_stack([np.ones(len(inputs)), inputs])


def labelled(inputs, labels, rows, features, classes=1):
    return {inputs: ((rows, features), "float64"), labels: ((rows, classes), "uint8")}


def toy(rows, classes):
    return labelled("Xtrain", "Ytrain", rows, 2, classes) | labelled(
        "Xtest", "Ytest", rows, 2, classes
    )


def mnist(key, rows):
    return {
        key.format("inputs"): ((rows, 784), "float32"),
        key.format("targets"): ((rows, 1), "float64"),
    }


FORMATS = {
    "cmu10601-hw4/HW4Data.mat": labelled("XTrain", "yTrain", 500, 10)
    | labelled("XTest", "yTest", 200, 10),
    "cs275p-hw3/gamma.mat": labelled("train", "trainLabels", 15216, 10)
    | labelled("test", "testLabels", 3804, 10),
    "cs275p-hw3/partA_two_clouds.mat": toy(20, 2),
    "cs275p-hw3/partB_three_triangle.mat": toy(60, 3),
    "cs275p-hw3/partC_three_linear.mat": toy(60, 3),
    "csc411-a1/mnist_train.npz": mnist("train_{}", 200),
    "csc411-a1/mnist_train_small.npz": mnist("train_{}_small", 10),
    "csc411-a1/mnist_valid.npz": mnist("valid_{}", 50),
    "csc411-a1/mnist_test.npz": mnist("test_{}", 50),
    "sta314-hw3/digits.npz": {
        f"{part}{digit}": ((256, count), "float64")
        for part, count in (("train", 300), ("valid", 100), ("test", 200))
        for digit in (2, 3)
    },
}


@pytest.mark.parametrize("name", FORMATS)
def test_keys_shapes_and_types_are_the_courses(name):
    found = {key: (array.shape, array.dtype.name) for key, array in load(name).items()}
    assert found == FORMATS[name]


@pytest.mark.parametrize("name", [name for name in FORMATS if name.endswith(".mat")])
def test_octave_gets_no_integer_arrays_whose_arithmetic_would_round(name):
    assert {kind for _, _, kind in whosmat(DATA / name)} == {"double", "logical"}


def test_gradient_ascent_converges_to_a_clear_classifier():
    data = load("cmu10601-hw4/HW4Data.mat")
    inputs, labels = with_ones(data["XTrain"]), data["yTrain"].ravel()
    weights, objectives = np.zeros(11), [-np.inf, -500 * np.log(2)]
    while objectives[-1] - objectives[-2] >= 0.001:
        weights += 0.01 * inputs.T @ (labels - expit(inputs @ weights))
        logits = inputs @ weights
        objectives.append(np.sum(labels * logits - np.logaddexp(0, logits)))
    assert len(objectives) - 2 == 89

    probabilities = expit(with_ones(data["XTest"]) @ weights)
    assert np.sum((probabilities > 0.5) != data["yTest"].ravel()) == 10
    assert np.abs(probabilities - 0.5).min() > 0.05
    assert np.abs(weights[1:3]).min() > 4 * np.abs(weights[3:]).max()
    assert set(labels[:10]) == {0, 1}, "the learning curve starts with ten rows"


def test_stars_have_three_classes_with_invertible_covariances():
    stars = np.genfromtxt(DATA / "cs181-hw2/hr.csv", delimiter=",", names=True, dtype="U10,f8,f8")
    assert stars.dtype.names == ("Type", "Magnitude", "Temperature")
    assert list(stars["Type"]) == ["Dwarf"] * 13 + ["Giant"] * 6 + ["Supergiant"] * 8
    for kind in set(stars["Type"]):
        members = stars[stars["Type"] == kind]
        assert abs(np.corrcoef(members["Magnitude"], members["Temperature"])[0, 1]) < 0.99


@pytest.mark.parametrize(
    ("name", "masked"),
    [("partA_two_clouds", False), ("partB_three_triangle", False), ("partC_three_linear", True)],
)
def test_toy_sets_are_separable_and_least_squares_masks_only_the_middle_of_a_line(name, masked):
    data = load(f"cs275p-hw3/{name}.mat")
    truth = data["Ytest"].argmax(axis=1)
    means = [data["Xtrain"][members == 1].mean(axis=0) for members in data["Ytrain"].T]
    assert np.array_equal(cdist(data["Xtest"], means).argmin(axis=1), truth)

    weights = np.linalg.lstsq(with_ones(data["Xtrain"]), data["Ytrain"])[0]
    wrong = (with_ones(data["Xtest"]) @ weights).argmax(axis=1) != truth
    assert wrong[truth == 1].mean() > 0.5 if masked else not wrong.any()


def test_gamma_rays_are_label_one():
    data = load("cs275p-hw3/gamma.mat")
    assert data["trainLabels"].sum() + data["testLabels"].sum() == 12332


def test_no_digit_is_in_two_splits():
    small = np.hstack(list(load("sta314-hw3/digits.npz").values())).T
    large = np.vstack(
        [
            load(f"csc411-a1/mnist_{part}.npz")[f"{part}_inputs"]
            for part in ("train", "valid", "test")
        ]
    )
    for images in (small, large):
        assert len(np.unique(images, axis=0)) == len(images)
        assert images.min() == 0
        assert 0.99 < images.max() <= 1
