import torch
from torch import nn

device = torch.device("cuda")


def softmax(scores):
    return (scores - torch.logsumexp(scores, -1, keepdim=True)).exp()


def attention(q, k, v, mask=None):
    scores = torch.matmul(q / q.shape[-1] ** 0.5, k.mT)
    if mask is not None:
        scores += torch.zeros(mask.shape, device=device).masked_fill(mask == 0, float("-inf"))
    return torch.matmul(softmax(scores), v)


class SelfAttention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        for name in "kqvo":
            setattr(self, f"W_{name}", nn.Parameter(torch.randn(width, width) / width**0.5))
            setattr(self, f"b_{name}", nn.Parameter(torch.zeros(width)))

    def split(self, x):
        return x.unflatten(-1, (self.heads, -1)).permute(0, 2, 1, 3)

    def forward(self, x):
        q = self.split(x @ self.W_q + self.b_q)
        k = self.split(x @ self.W_k + self.b_k)
        v = self.split(x @ self.W_v + self.b_v)
        mask = torch.triu(torch.ones(x.shape[1], x.shape[1]), diagonal=1).to(device) == 0
        return attention(q, k, v, mask).permute(0, 2, 1, 3).flatten(2) @ self.W_o + self.b_o


def train_step(model, optimiser, tokens):
    tokens = tokens.cuda()
    model.zero_grad()
    log_p = model(tokens[:, :-1]).log_softmax(-1)
    loss = -log_p.gather(-1, tokens[:, 1:, None]).mean()
    loss.backward()
    optimiser.step()
    return loss.item()
