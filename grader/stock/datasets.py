"""Labelled data for classifiers. Each function is for use in a recipe, or to be made one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from grader.errors import AssignmentError
from grader.rubric.recipes import assume
from grader.values.forms import Array

Labels = NDArray[np.integer[Any]]
Examples = tuple[Array, Array]  # the inputs, and a column of targets


def with_bias(x: Array | Sequence[Any]) -> Array:
    """The inputs after a first column of ones. A vector is one input for each example.

    Example:
        features = with_bias(rng.normal(size=(n, d)))
    """
    return np.column_stack([np.ones(len(x)), x])


def one_hot_labels(rng: Generator, n: int, c: int) -> Array:
    """About `n` rows for `c` classes. Every class occurs, and not all equally often.

    Example:
        labels = recipe(n=range(3, 16), c=range(2, 5))(one_hot_labels)
    """
    y = rng.permutation([*range(c), *rng.integers(c, size=max(n - c, 1))])
    assume(np.ptp(np.bincount(y)) > 0)
    return np.asarray(np.eye(c)[y])


def gaussian_model(rng: Generator, n: int, m: int, c: int) -> tuple[Array, Array, Array, Array]:
    """Points in `m` dimensions, one-hot labels, a mean for each class and one covariance.

    The means and the covariance are not the estimates, so no gradient is zero there.

    Example:
        X, Y, mu, Sigma = gaussian_model(rng, n=10, m=2, c=3)
    """
    Y, root = one_hot_labels(rng, n, c), rng.uniform(-1, 1, (m, m))
    return rng.normal(size=(len(Y), m)), Y, rng.normal(size=(c, m)), root @ root.T + np.eye(m)


def points_around_means(rng: Generator, n: int, m: int, c: int) -> tuple[Array, Array, Array]:
    """Points in `m` dimensions, one-hot labels, and the exact mean of each class.

    Each point has a mirror image in its class, so a kit shows no formula for the means.

    Example:
        X, Y, mu = points_around_means(rng, n=10, m=2, c=3)
    """
    Y, mu = one_hot_labels(rng, n, c), rng.normal(size=(c, m))
    offsets, centres = rng.normal(size=(len(Y), m)), mu[Y.argmax(axis=1)]
    assume(np.linalg.cond(offsets) < 5)
    return np.vstack([centres + offsets, centres - offsets]), np.vstack([Y, Y]), mu


def uneven_classes(rng: Generator, counts: Sequence[int]) -> tuple[Array, Labels]:
    """Clouds in the plane that overlap and differ in spread, so priors and determinants matter.

    Example:
        X, y = uneven_classes(rng, counts=(13, 6, 8))
    """
    X = np.vstack([_cloud(rng, size) + rng.normal(size=2) for size in counts])
    return X.round(2), np.repeat(range(len(counts)), counts)


def concentric_classes(rng: Generator, n: int, c: int = 3) -> tuple[Array, Labels]:
    """Clouds in the plane of one size and one mean, on which all ways of pooling agree.

    Example:
        X, y = concentric_classes(rng, n=27)
    """
    clouds = [_cloud(rng, n // c) for _ in range(c)]
    X = np.vstack([points - points.mean(axis=0) for points in clouds])
    return X + rng.normal(size=2), np.repeat(range(c), n // c)


def untied_neighbours(
    rng: Generator, n: int, scales: Sequence[float] = (1, 1)
) -> tuple[Array, Labels, Array]:
    """Points in the plane, their three classes, and queries where no vote of 1, 3 or 5 is tied.

    Two classes mingle and the third is far off, under any distance. Some queries are among the
    points. `scales` stretches the axes.

    Example:
        X, y, queries = untied_neighbours(rng, n=10)
    """
    near = rng.normal(scale=scales, size=(n, 2))
    X = np.vstack([near, rng.normal(np.multiply(scales, 15), size=(5, 2))])
    y = rng.permutation(3)[[*np.arange(n) % 2, *[2] * 5]]
    X = (X + rng.random(X.shape) / 10).round(3)  # so that no two distances are equal
    return X, y, np.vstack([X[:3], X[-1], rng.normal(scale=scales, size=(8, 2))])


def overlapping_classes(rng: Generator, n: int, d: int) -> tuple[Array, Array]:
    """`d` features, of which the first is 1, and a column of 0s and 1s.

    Some rows occur with both labels, so that the logistic loss has a sharp minimum.

    Example:
        x, y = overlapping_classes(rng, n=10, d=3)
    """
    rows = with_bias(np.eye(d)[:, 1:] * 2 - 1 + rng.uniform(0, 0.4, (d, d - 1)))
    extra = with_bias(rng.uniform(-1.2, 1.2, (n - 2, d - 1)))
    y = np.concatenate([np.zeros(d), np.ones(d), rng.random(n - 2) < 0.8])
    assume(2 * y.sum() > len(y))
    return np.vstack([rows, rows, extra]), y.astype(float).reshape(-1, 1)


def weighted_features(
    rng: Generator, n: int, d: int, threshold: float = 0.5
) -> tuple[Array, Array, float]:
    """`d` features, of which the first is 1, a column of weights, and the threshold.

    No probability is close to the threshold, or to a half.

    Example:
        x, W, threshold = weighted_features(rng, n=10, d=3, threshold=0.7)
    """
    x, W = with_bias(rng.normal(size=(n, d - 1))), rng.normal(size=(d, 1))
    ties = [0, np.log(threshold / (1 - threshold))]
    assume(abs(W[0]) > 0.2 and np.abs(x @ W - ties).min() > 0.01)
    return x, W, threshold


def softmax_examples(rng: Generator, n: int, M: int, K: int) -> tuple[Array, Array, Labels]:
    """Flat weights for `K` classes, `M` features of which the first is 1, and labels.

    The logits are of moderate size. The labels are unbalanced, and a class may be absent.

    Example:
        w, x, t = softmax_examples(rng, n=10, M=4, K=3)
    """
    x, t = with_bias(rng.normal(size=(n, M - 1))), _unbalanced(rng, n, K)
    w = rng.normal(scale=0.8 / np.sqrt(M), size=M * K)
    assume(np.ptp(t) > 0)
    return w, x, t


def two_sets(rng: Generator, n: int, M: int, K: int) -> tuple[Array, Array, Array, Array]:
    """The `M` features of a training set and of a smaller test set, then their one-hot labels.

    The first feature is 1. The `K` classes overlap and are unbalanced, and all are trained on.

    Example:
        phi, phi_test, T, T_test = two_sets(rng, n=20, M=3, K=3)
    """
    t = _unbalanced(rng, n + n // 2, K)
    t[:K] = rng.permutation(K)
    centres = rng.normal(size=(K, M - 1))
    phi, T = with_bias(centres[t] + rng.normal(size=(len(t), M - 1))), np.eye(K)[t]
    assume(np.linalg.cond(phi[:n]) < 20)
    return phi[:n], phi[n:], T[:n], T[n:]


def uneven_features(
    n: int, K: int, scales: Array | Sequence[float], shift: float = 0
) -> tuple[Array, Labels]:
    """A 1 and a feature of each scale, and labels. An optimiser needs many steps if they differ.

    The data is always the same, so that the number of steps can be measured once.

    Example:
        phi, t = uneven_features(160, K=2, scales=np.geomspace(3, 0.02, 30))
    """
    rng, t, D = np.random.default_rng(1), np.arange(n) % K, len(scales)
    x = rng.normal(size=(n, D)) + 1.6 * rng.normal(size=(K, D))[t] / np.sqrt(D)
    return with_bias(x * scales + shift), t


def _unbalanced(rng: Generator, n: int, classes: int) -> Labels:
    return np.asarray(rng.integers(classes, size=(2, n)).min(axis=0))


def _cloud(rng: Generator, size: int) -> Array:
    """Points in the plane that are not close to a line."""
    if size < 3:
        raise AssignmentError(f"a class needs 3 points or more to have a covariance, not {size}")
    points = rng.normal(size=(size, 2)) @ rng.uniform(-1.5, 1.5, (2, 2))
    while np.linalg.svd(points - points.mean(axis=0))[1].min() < 0.45 * np.sqrt(size):
        points = rng.normal(size=(size, 2))
    return points
