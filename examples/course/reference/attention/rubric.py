"""Attention in PyTorch, and one step of training."""

import torch
from torch import nn

from grader import Assignment, arrays, driver, recipe

hw = Assignment("Attention")
built_in = ["F.softmax", "F.log_softmax", "F.scaled_dot_product_attention", "nn.MultiheadAttention"]
hw.forbid_calls(built_in, targets=["softmax", "attention", "SelfAttention.forward"])


@recipe(n=range(2, 6), m=range(3, 8))
def extreme_scores(rng, n, m):
    scores = torch.tensor(rng.normal(size=(n, m)) + 300 * rng.choice([-1, 1], (n, 1))).float()
    scores[0, -1] = -torch.inf
    return scores


@recipe(vocabulary=range(3, 9), batch=range(2, 5), time=range(4, 8))
def texts(rng, vocabulary, batch, time):
    return vocabulary, torch.tensor(rng.integers(vocabulary, size=(batch, time)))


part = hw.question("1", "Softmax")
part.autograd("softmax", arrays(scores="b n m"), points=2)
part.matches("softmax", extreme_scores, points=1, title="It copes with extreme scores")

part = hw.question("2", "Scaled dot-product attention")
part.autograd("attention", arrays(q="n d", k="m d", v="m e", d=range(2, 7)), points=3)
masked = arrays(q="b n d", k="b m d", v="b m e", mask="n m: mask")
part.autograd("attention", masked, points=3, name="masked", title="It follows a mask")

part = hw.question("3", "Causal self-attention")
sequences = arrays(width="= h*d", heads="= h", x="b t h*d", h=[2, 3], d=[2, 4], t=range(3, 7))
part.module("SelfAttention", sequences, points=6)

part = hw.question("4", "Training")


@part.compares("train_step", texts, points=5, cases=10)
@driver
def three_steps(code, vocabulary, tokens):
    """The losses of three steps, and the weights after them."""
    model = nn.Sequential(nn.Embedding(vocabulary, 4), nn.Linear(4, vocabulary))
    optimiser = torch.optim.SGD(model.parameters(), lr=0.5, momentum=0.9)
    losses = [code.train_step(model, optimiser, tokens) for _ in range(3)]
    return {"losses": losses, "weights": model.state_dict()}
