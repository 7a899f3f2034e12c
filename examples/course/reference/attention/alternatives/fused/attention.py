import torch
from torch import nn


def softmax(scores):
    powers = (scores - scores.max(dim=-1)[0].unsqueeze(-1)).exp()
    return powers / powers.sum(-1)[..., None]


def attention(q, k, v, mask=None):
    scores = q.matmul(k.swapaxes(-1, -2)) / torch.sqrt(torch.tensor(q.size(-1)))
    if mask is not None:
        scores.masked_fill_(mask.logical_not(), torch.finfo(scores.dtype).min)
    return softmax(scores).matmul(v)


class SelfAttention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.qkv = nn.Linear(width, 3 * width)
        self.proj = nn.Linear(width, width)
        self.register_buffer("causal", torch.tril(torch.ones(64, 64)).bool())

    def forward(self, x):
        B, T, C = x.shape
        q, k, v = self.qkv(x).view(B, T, 3, self.heads, C // self.heads).permute(2, 0, 3, 1, 4)
        y = attention(q, k, v, self.causal[:T, :T])
        return self.proj(y.transpose(1, 2).contiguous().view(B, T, C))


def train_step(model, optimiser, tokens):
    inputs, targets = tokens[:, :-1], tokens[:, 1:]
    logits = model(inputs)
    loss = nn.functional.cross_entropy(logits.reshape(-1, logits.size(-1)), targets.reshape(-1))
    loss.backward()
    optimiser.step()
    optimiser.zero_grad()
    return loss.item()
