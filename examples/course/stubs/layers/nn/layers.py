"""Each forward pass returns `(out, cache)`. A cache is whatever its backward pass needs."""

import numpy as np

from .state import EPS, MOMENTUM


def affine_forward(x, w, b):
    """Flatten each example, and apply an affine map to it.

    x: (n, d_1, ..., d_k). w: (d_1 * ... * d_k, m). b: (m,). `out` is (n, m).
    """
    raise NotImplementedError("affine_forward (question 1) is not implemented")


def affine_backward(dout, cache):
    """Return `(dx, dw, db)`, in the shapes of x, w and b, given the gradient of `out`."""
    raise NotImplementedError("affine_backward (question 1) is not implemented")


def batchnorm_forward(x, gamma, beta, running, training):
    """Standardise each column of x, which is (n, d), then scale by gamma and shift by beta.

    Divide by `sqrt(variance + EPS)`, where the variance is over n and not n - 1.

    In training, use the batch's statistics, and move `running["mean"]` and `running["var"]` to
    `MOMENTUM * old + (1 - MOMENTUM) * batch's`. Otherwise use those two, and leave them alone.
    """
    raise NotImplementedError("batchnorm_forward (question 2) is not implemented")


def batchnorm_backward(dout, cache):
    """Return `(dx, dgamma, dbeta)` for a forward pass that was made in training."""
    raise NotImplementedError("batchnorm_backward (question 2) is not implemented")
