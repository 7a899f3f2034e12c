"""A small library of layers, with their gradients written by hand."""

from .layers import affine_backward, affine_forward, batchnorm_backward, batchnorm_forward
from .optim import Adam

__all__ = ["Adam", "affine_backward", "affine_forward", "batchnorm_backward", "batchnorm_forward"]
