"""Attention from its parts, and one step of training."""


import torch
import torch.nn.functional as F
from torch import nn


def softmax(scores):
    """The softmax along the last axis, without any built-in softmax.

    It must not overflow on scores in the hundreds, and a score of -inf gets no weight.
    """
    raise NotImplementedError("softmax (question 1) is not implemented")


def attention(q, k, v, mask=None):
    """Scaled dot-product attention, with your `softmax` and without any built-in attention.

    q: (..., n, d). k: (..., m, d). v: (..., m, e). The result is (..., n, e).
    mask: (n, m), True where a query may attend to a key. Each row has a True.
    """
    raise NotImplementedError("attention (question 2) is not implemented")


class SelfAttention(nn.Module):
    """Causal self-attention with several heads, built on your `attention`."""

    def __init__(self, width, heads):
        """Make four linear layers of this width, with biases: query, key, value and output."""
        super().__init__()
        raise NotImplementedError("SelfAttention.__init__ is not implemented")

    def forward(self, x):
        """Map (batch, time, width) to the same shape. No position attends to a later one.

        The first head takes the first `width // heads` features of each projection, and so on.
        """
        raise NotImplementedError("SelfAttention.forward (question 3) is not implemented")


def train_step(model, optimiser, tokens):
    """Take one step towards predicting each next token, and return the loss before it.

    tokens: (batch, time) integers. `model` maps such a tensor to (batch, time, vocabulary) logits.
    The loss is the mean cross-entropy over every token that has a next one, as a float.
    """
    raise NotImplementedError("train_step (question 4) is not implemented")
