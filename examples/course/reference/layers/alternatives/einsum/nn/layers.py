import numpy as np

from .state import EPS, MOMENTUM


def affine_forward(x, w, b):
    blocks = w.reshape(*x.shape[1:], -1)
    return np.tensordot(x, blocks, x.ndim - 1) + b, {"x": x, "blocks": blocks}


def affine_backward(dout, cache):
    dx = np.einsum("nm,...m->n...", dout, cache["blocks"])
    dw = np.einsum("n...,nm->...m", cache["x"], dout)
    return dx, dw.reshape(-1, dout.shape[1]), np.einsum("nm->m", dout)


def batchnorm_forward(x, gamma, beta, running, training):
    mean, var = running["mean"], running["var"]
    if training:
        batch = np.average(x, axis=0), np.average(x**2, axis=0) - np.average(x, axis=0) ** 2
        running["mean"], running["var"] = np.average(
            [(mean, var), batch], axis=0, weights=[MOMENTUM, 1 - MOMENTUM]
        )
        mean, var = batch
    z = (x - mean) / np.sqrt(var + EPS)
    return beta + z * gamma, [z, gamma, var]


def batchnorm_backward(dout, cache):
    z, gamma, var = cache
    n = len(z)
    jacobians = np.eye(n)[..., None] - (1 + np.einsum("id,jd->ijd", z, z)) / n
    dx = np.einsum("id,ijd->jd", dout, jacobians) * gamma / np.sqrt(var + EPS)
    return dx, np.einsum("nd,nd->d", dout, z), np.einsum("nd->d", dout)
