import numpy as np
from nn import state


def affine_forward(x, w, b):
    out = np.zeros((x.shape[0], w.shape[1]))
    for i in range(x.shape[0]):
        out[i] = x[i].flatten().dot(w) + b
    return out, (x, w, b)


def affine_backward(dout, cache):
    x, w, b = cache
    dx, dw, db = np.zeros_like(x), np.zeros_like(w), np.zeros_like(b)
    for i in range(x.shape[0]):
        dx[i] = w.dot(dout[i]).reshape(x.shape[1:])
        dw += np.outer(x[i].flatten(), dout[i])
        db += dout[i]
    return dx, dw, db


def batchnorm_forward(x, gamma, beta, running, training):
    if not training:
        return gamma * (x - running["mean"]) / np.sqrt(running["var"] + state.EPS) + beta, None
    n = x.shape[0]
    mu = np.sum(x, axis=0) / n
    centred = x - mu
    var = np.sum(centred**2, axis=0) / n
    inverse = 1 / np.sqrt(var + state.EPS)
    for key, value in (("mean", mu), ("var", var)):
        running[key] *= state.MOMENTUM
        running[key] += (1 - state.MOMENTUM) * value
    cache = {"centred": centred, "inverse": inverse, "gamma": gamma}
    return gamma * centred * inverse + beta, cache


def batchnorm_backward(dout, cache):
    centred, inverse = cache["centred"], cache["inverse"]
    n = dout.shape[0]
    dstandard = dout * cache["gamma"]
    dvar = -0.5 * inverse**3 * np.sum(dstandard * centred, axis=0)
    dcentred = dstandard * inverse + 2 * centred * dvar / n
    dx = dcentred - np.sum(dcentred, axis=0) / n
    return dx, np.sum(dout * centred * inverse, axis=0), np.sum(dout, axis=0)
