"""Attention from its parts, and one step of training."""

import math

import torch
import torch.nn.functional as F
from torch import nn


def softmax(scores):
    """The softmax along the last axis, without any built-in softmax.

    It must not overflow on scores in the hundreds, and a score of -inf gets no weight.
    """
    powers = torch.exp(scores - scores.amax(dim=-1, keepdim=True))
    return powers / powers.sum(dim=-1, keepdim=True)


def attention(q, k, v, mask=None):
    """Scaled dot-product attention, with your `softmax` and without any built-in attention.

    q: (..., n, d). k: (..., m, d). v: (..., m, e). The result is (..., n, e).
    mask: (n, m), True where a query may attend to a key. Each row has a True.
    """
    scores = q @ k.transpose(-2, -1) / math.sqrt(q.shape[-1])
    if mask is not None:
        scores = scores.masked_fill(~mask, -math.inf)
    return softmax(scores) @ v


class SelfAttention(nn.Module):
    """Causal self-attention with several heads, built on your `attention`."""

    def __init__(self, width, heads):
        """Make four linear layers of this width, with biases: query, key, value and output."""
        super().__init__()
        # BEGIN SOLUTION
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        self.value = nn.Linear(width, width)
        self.output = nn.Linear(width, width)
        # END SOLUTION

    def forward(self, x):
        """Map (batch, time, width) to the same shape. No position attends to a later one.

        The first head takes the first `width // heads` features of each projection, and so on.
        """
        batch, time, width = x.shape
        q, k, v = (
            layer(x).reshape(batch, time, self.heads, -1).transpose(1, 2)
            for layer in (self.query, self.key, self.value)
        )
        earlier = torch.ones(time, time, dtype=torch.bool, device=x.device).tril()
        mixed = attention(q, k, v, earlier)
        return self.output(mixed.transpose(1, 2).reshape(batch, time, width))


def train_step(model, optimiser, tokens):
    """Take one step towards predicting each next token, and return the loss before it.

    tokens: (batch, time) integers. `model` maps such a tensor to (batch, time, vocabulary) logits.
    The loss is the mean cross-entropy over every token that has a next one, as a float.
    """
    logits = model(tokens[:, :-1])
    loss = F.cross_entropy(logits.transpose(1, 2), tokens[:, 1:])
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    return loss.item()
