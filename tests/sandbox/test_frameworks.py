"""PyTorch and JAX in a confined worker."""

from contextlib import closing

import pytest

from grader.sandbox import open_sandbox
from grader.sandbox.protocol import Call
from tests.support.workers import reply_to, run, started, value_of

pytestmark = pytest.mark.usefixtures("torch")

HEAD = "import torch\nfrom torch import nn\nfrom torch.utils.data import DataLoader\n"
USES = {
    "loader": """
loader = DataLoader(range(3), num_workers=2, pin_memory=True, persistent_workers=True,
                    prefetch_factor=4, timeout=5, shuffle=True)
return min(sum(int(x) for x in loader) for epoch in range(2)) * loader.num_workers // 2""",
    "optimiser": """
model = nn.Sequential(nn.Conv2d(1, 2, 3), nn.BatchNorm2d(2), nn.Flatten(), nn.LSTM(8, 1))
adam = torch.optim.AdamW(model.parameters())
schedule = torch.optim.lr_scheduler.StepLR(adam, 1)
for _ in range(3):
    model(torch.rand(5, 1, 4, 4))[0].backward(torch.ones(5, 1))
    adam.step()
    schedule.step()
return schedule.last_epoch""",
    "checkpoint": """
torch.save({"w": torch.ones(3)}, "checkpoints/best.pt")
return int(torch.load("checkpoints/best.pt", map_location="cuda:0")["w"].sum())""",
    "compile": """
double = torch.compile(mode="max-autotune")(lambda x: 2 * x)
return int(torch.jit.script(torch.compile(nn.ReLU()))(double(torch.tensor(1.5))))""",
    "threads": "torch.set_num_threads(8)\nreturn 2 + torch.get_num_threads()",
    "cuda": """
device = torch.device("cuda")
model = nn.Linear(3, 3, device=device).cuda().to("cuda:0")
x = torch.randn(3, generator=torch.Generator(device), device="cuda").to(device, torch.float32)
with torch.autocast("cuda"):
    y = model(x.cuda() + torch.cuda.FloatTensor([1, 2, 3]))
torch.cuda.synchronize()
torch.cuda.empty_cache()
torch.optim.SGD(model.parameters(), 0.1).step()
return len(y.cpu())""",
    "mps": """
x = torch.ones(3, device="mps")
return len(nn.Linear(3, 3).to("mps")(x + x.new_zeros(3, device=torch.device("mps"))))""",
}


@pytest.mark.parametrize("use", USES)
def test_code_for_another_machine_runs(sandbox, use):
    reply = reply_to(sandbox, HEAD + USES[use])
    assert (reply.fault, reply.value) == (None, 3)


def test_what_only_a_gpu_can_do_is_our_lack(sandbox):
    assert reply_to(sandbox, HEAD + "torch.cuda.get_device_name()").fault.cause == "library"


DRAWS = {
    "at the top": "import torch\nNOISE = torch.rand(5)\ndef f(): return torch.rand(1).item()",
    "in the call": "def f():\n    import torch\n    return torch.rand(1).item()",
    "unforeseen": "def f(): return __import__('tor' + 'ch').rand(1).item()",
    "by another file": """
def f():
    import helper
    return helper.library.rand(1).item()""",
}


@pytest.mark.parametrize("imported", DRAWS)
def test_a_case_has_its_seed_however_torch_is_imported(torch, imported):
    helper = {"helper.py": b"library = __import__('tor' + 'ch')\nlibrary.manual_seed(5)"}
    with closing(open_sandbox()) as fresh, started(fresh, DRAWS[imported], files=helper) as worker:
        drawn = [value_of(worker, "f", seed=seed) for seed in (7, 8, 7)]
    expected = [torch.rand(1, generator=torch.Generator().manual_seed(s)).item() for s in (7, 8, 7)]
    assert drawn == expected


def test_importing_takes_none_of_the_time_or_the_memory():
    source = """
        import sys
        WAS_READY = "torch._dynamo" in sys.modules
        import torch
        def f():
            torch.optim.Adam([torch.zeros(20_000_000, requires_grad=True)]).step()
            return WAS_READY
    """
    with closing(open_sandbox()) as fresh, started(fresh, source) as worker:
        [reply] = run(worker, Call("f"), seconds=0.5)
    assert (reply.fault, reply.value) == (None, True)


def test_an_unforeseen_optimiser_runs_and_later_workers_find_it_ready():
    source = """
        import sys, torch
        WAS_READY = "torch._dynamo" in sys.modules
        def f():
            getattr(torch, "op" + "tim").SGD([torch.zeros(1, device="cuda")]).step()
            return WAS_READY
    """
    with closing(open_sandbox()) as fresh:
        for was_ready in (False, True):
            with started(fresh, source) as worker:
                assert value_of(worker, "f") is was_ready


@pytest.mark.usefixtures("jax")
def test_jax_runs(sandbox):
    body = """
import jax, jax.numpy as jnp
noise = jax.random.normal(jax.random.key(0), (50, 50))
return float(jax.jit(jax.grad(lambda x: 3 * x + (noise @ noise).sum()))(1.0))"""
    reply = reply_to(sandbox, body)
    assert (reply.fault, reply.value) == (None, 3)
