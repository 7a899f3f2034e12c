import torch
import torch.nn as nn


def softmax(scores):
    shifted = scores - scores.max(-1, keepdim=True).values.detach()
    return shifted.exp() / shifted.exp().sum(-1).unsqueeze(-1)


def attention(q, k, v, mask=None):
    scores = torch.einsum("...nd,...md->...nm", q, k) * k.size(-1) ** -0.5
    if mask is not None:
        scores = torch.where(mask, scores, torch.tensor(-1e9))
    return torch.einsum("...nm,...me->...ne", softmax(scores), v)


class SelfAttention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.size = width // heads
        self.linears = nn.ModuleList(nn.Linear(width, width) for _ in range(4))
        self.dropout = nn.Dropout(0.1)

    def forward(self, x):
        out, value, key, query = self.linears
        positions = torch.arange(x.size(1))
        mask = positions[:, None] >= positions[None, :]
        parts = zip(*(f(x).split(self.size, -1) for f in (query, key, value)), strict=True)
        return out(self.dropout(torch.cat([attention(*head, mask) for head in parts], -1)))


def train_step(model, optimiser, tokens):
    model.train()
    optimiser.zero_grad(set_to_none=True)
    logits = model(tokens)[:, :-1]
    loss = nn.CrossEntropyLoss()(logits.flatten(0, 1), tokens[:, 1:].flatten())
    loss.backward()
    optimiser.step()
    return float(loss.detach())
