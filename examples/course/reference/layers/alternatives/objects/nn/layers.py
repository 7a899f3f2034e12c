from dataclasses import dataclass

import numpy as np

from .state import EPS, MOMENTUM


@dataclass
class AffineCache:
    rows: np.ndarray
    weights: np.ndarray
    shape: tuple


def affine_forward(x, w, b):
    rows = x.reshape(-1, w.shape[0])
    return rows.dot(w) + b[None, :], AffineCache(rows, w, x.shape)


def affine_backward(dout, cache):
    dx = dout.dot(cache.weights.T)
    return [dx.reshape(cache.shape), cache.rows.T.dot(dout), np.ones(len(dout)).dot(dout)]


def batchnorm_forward(x, gamma, beta, running, training):
    used = {"mean": np.mean(x, 0), "var": np.std(x, 0) ** 2} if training else dict(running)
    if training:
        running.update({k: v + MOMENTUM * (running[k] - v) for k, v in used.items()})
    z = (x - used["mean"]) * (used["var"] + EPS) ** -0.5

    def backward(dout):
        dz = dout * gamma
        dx = (dz - dz.mean(0) - z * (dz * z).mean(0)) * (used["var"] + EPS) ** -0.5
        return dx, (dout * z).sum(0), dout.sum(0)

    return z * gamma + beta, backward


def batchnorm_backward(dout, cache):
    return cache(dout)
