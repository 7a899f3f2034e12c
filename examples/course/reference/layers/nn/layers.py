"""Each forward pass returns `(out, cache)`. A cache is whatever its backward pass needs."""

import numpy as np

from .state import EPS, MOMENTUM


def affine_forward(x, w, b):
    """Flatten each example, and apply an affine map to it.

    x: (n, d_1, ..., d_k). w: (d_1 * ... * d_k, m). b: (m,). `out` is (n, m).
    """
    out = x.reshape(len(x), -1) @ w + b
    cache = x, w
    return out, cache


def affine_backward(dout, cache):
    """Return `(dx, dw, db)`, in the shapes of x, w and b, given the gradient of `out`."""
    x, w = cache
    dx = (dout @ w.T).reshape(x.shape)
    dw = x.reshape(len(x), -1).T @ dout
    db = dout.sum(axis=0)
    return dx, dw, db


def batchnorm_forward(x, gamma, beta, running, training):
    """Standardise each column of x, which is (n, d), then scale by gamma and shift by beta.

    Divide by `sqrt(variance + EPS)`, where the variance is over n and not n - 1.

    In training, use the batch's statistics, and move `running["mean"]` and `running["var"]` to
    `MOMENTUM * old + (1 - MOMENTUM) * batch's`. Otherwise use those two, and leave them alone.
    """
    if training:
        mean, var = x.mean(axis=0), x.var(axis=0)
        running["mean"] = MOMENTUM * running["mean"] + (1 - MOMENTUM) * mean
        running["var"] = MOMENTUM * running["var"] + (1 - MOMENTUM) * var
    else:
        mean, var = running["mean"], running["var"]
    std = np.sqrt(var + EPS)
    standard = (x - mean) / std
    out = gamma * standard + beta
    cache = standard, gamma / std
    return out, cache


def batchnorm_backward(dout, cache):
    """Return `(dx, dgamma, dbeta)` for a forward pass that was made in training."""
    standard, scale = cache
    dgamma = (dout * standard).sum(axis=0)
    dbeta = dout.sum(axis=0)
    # Each x also moves the mean and the variance, which take away these two parts of dout.
    dx = scale * (dout - (dbeta + standard * dgamma) / len(dout))
    return dx, dgamma, dbeta
