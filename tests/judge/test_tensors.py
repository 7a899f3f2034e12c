"""PyTorch's tensors and modules, and JAX's arrays, from the rubric's line to the mark."""

import pytest

from grader.report.text import render_item_text
from tests.support.courses import grade_work, write_course

pytestmark = pytest.mark.usefixtures("torch")

TOP = "import torch\nfrom torch import nn\n"
RUBRIC = """
    import torch
    cubes = recipe()(lambda rng: torch.randn(2, 3, 4, requires_grad=True))
    hw.question("1", "Q").matches("f", cubes, points=1, cases=4, returns={})
"""
NETWORK = """
def swish(x):
    return x * torch.sigmoid(x)

class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Linear(3, 4), nn.Linear(4, 1)

    def forward(self, x):
        return self.second(swish(self.first(x)))

def loss(out, y):
    return ((out - y) ** 2).mean()

def train_step(model, optimiser, x, y):
    optimiser.zero_grad()
    loss(model(x), y).backward()
    optimiser.step()
"""
NETWORK_RUBRIC = """
    import torch
    part, batch = hw.question("1", "Q"), arrays(x="n 3", y="n 1", tensors=True)
    part.matches("swish", arrays(x="n", tensors=True), points=1, cases=3)
    part.matches("loss", arrays(out="n", y="n", tensors=True), points=1, cases=3)

    @part.compares("Net.forward", batch, points=1, cases=3)
    def outputs(code, x, y):
        "With given weights."
        model = code.Net()
        model.load_state_dict({k: torch.randn_like(v) for k, v in model.state_dict().items()})
        return model(x)

    @part.compares("train_step", batch, points=1, cases=3)
    @driver
    def two_steps(code, x, y):
        "Two steps."
        model = torch.nn.Linear(3, 1)
        optimiser = torch.optim.SGD(model.parameters(), 0.1)
        for _ in range(2):
            code.train_step(model, optimiser, x, y)
        return model.state_dict()
"""


def items(folder, form, right, *given):
    works = [f"{TOP}def f(x):\n    return {each}" for each in (right, *given)]
    course = write_course(folder, works[0], RUBRIC.format(form))
    return [grade_work(course, each).items[0] for each in works[1:]]


def test_a_tensor_is_compared_with_its_shape_dtype_and_graph(tmp_path):
    verdicts = {
        "x.exp() / x.exp().sum(-1, keepdim=True)": "passed",
        "x.double().softmax(2)": "passed",
        "x.softmax(1)": "failed",
        "x.softmax(-1)[None]": "failed",
        "x.softmax(-1).detach().numpy()": "failed",
        "x.softmax(-1).detach()": "pending",
    }
    found = items(tmp_path, "anything", "x.softmax(-1)", *verdicts)
    assert [item.status for item in found] == list(verdicts.values())


def test_a_form_can_demand_a_gradient_and_a_dtype(tmp_path):
    form = "tensor(requires_grad=True, dtype=torch.float32)"
    found = items(tmp_path, form, "2 * x", "x + x", "2 * x.detach()", "2 * x.double()")
    assert [item.status for item in found] == ["passed", "failed", "failed"]


def test_a_difference_is_shown_at_its_full_index(tmp_path):
    wrong = "x + (torch.arange(24) == 22).reshape(2, 3, 4)"
    [item] = items(tmp_path, "anything", "x + 0", wrong)
    assert "first at [1, 2, 2]" in render_item_text(item)


def test_a_gradient_that_a_call_leaves_on_its_argument_is_read(tmp_path):
    rubric = """
        import torch
        computed = recipe()(lambda rng: 2 * torch.randn(3, requires_grad=True))

        @hw.question("1", "Q").compares("f", computed, points=1, cases=3)
        def leaves(code, x):
            "It leaves a gradient."
            return code.f.run(x).args[0].grad
    """
    solution = TOP + "def f(x):\n    (x**2).sum().backward()"
    course = write_course(tmp_path, solution, rubric)
    works = [solution, solution.replace("**2", "**3"), solution.replace(".backward()", "")]
    assert [grade_work(course, work).score for work in works] == [1, 0, 0]


@pytest.mark.parametrize(
    ("changes", "points"),
    [
        ({}, [1, 1, 1, 1]),
        ({"x * torch": "x + torch"}, [0, 1, 1, 1]),
        ({"** 2": "** 4"}, [1, 0, 1, 1]),
        ({"** 2": "** 4", "    optimiser.step()\n": ""}, [1, 0, 1, 0]),
        ({"    optimiser.zero_grad()\n": ""}, [1, 1, 1, 0]),
    ],
)
def test_a_mistake_costs_once_though_gradients_flow_through_it(tmp_path, changes, points):
    course, work = write_course(tmp_path, TOP + NETWORK, NETWORK_RUBRIC), TOP + NETWORK
    for old, new in changes.items():
        work = work.replace(old, new)
    result = grade_work(course, work)
    assert [item.score for item in result.items] == points
    assert "pending" not in [item.status for item in result.items]


def test_a_jax_array_is_a_result_like_any_array(tmp_path, jax):
    rubric = 'hw.question("1", "Q").matches("f", arrays(x="n d"), points=1, cases=2, seconds=30)'
    solution = "import jax.numpy as jnp\ndef f(x):\n    return jnp.tanh(x)"
    course = write_course(tmp_path, solution, rubric)
    works = ["import numpy as np\nf = np.tanh", solution.replace("tanh", "sin")]
    assert [grade_work(course, work).score for work in works] == [1, 0]
