"""`module` and `autograd`, on right work in many styles and on wrong work."""

import subprocess
import sys
from contextlib import closing
from pathlib import Path
from textwrap import dedent

import pytest

from grader.errors import AssignmentError
from grader.intake.submission import Submission
from grader.judge import Judge
from tests.support.courses import grade_work, write_course
from tests.support.grading import sandbox

pytestmark = pytest.mark.usefixtures("torch")

HEAD = "import torch\nimport torch.nn.functional as F\nfrom torch import nn\n"
ATTENTION = """
class Attention(nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.q, self.k, self.v, self.o = (nn.Linear(width, width) for _ in range(4))

    def forward(self, x):
        b, t, _ = x.shape
        q, k, v = self.q(x), self.k(x), self.v(x)
        q, k, v = (each.reshape(b, t, self.heads, -1).transpose(1, 2) for each in (q, k, v))
        scores = q @ k.mT / q.shape[-1] ** 0.5
        scores = scores.masked_fill(torch.ones(t, t).tril() == 0, -torch.inf)
        return self.o((scores.softmax(-1) @ v).transpose(1, 2).flatten(2))
"""
OTHERS = """
def mlp(width):
    return nn.Sequential(nn.Linear(width, 5), nn.LayerNorm(5), nn.ReLU(), nn.Linear(5, 2))

class Norm(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.gain = nn.Parameter(torch.ones(width))
        self.shift = nn.Parameter(torch.zeros(width))

    def forward(self, x):
        return self.gain * (x - x.mean(0)) / x.std(0) + self.shift

class Cell(nn.Module):
    def __init__(self, size):
        super().__init__()
        self.cell = nn.LSTMCell(size, size)

    def forward(self, x, state):
        h, c = self.cell(x, state)
        return h, c

class Block(nn.Module):
    def __init__(self, size):
        super().__init__()
        self.first, self.second = Norm(size), Norm(size)
        self.a, self.b, self.c = (nn.Linear(size, size) for _ in range(3))

    def forward(self, x):
        y = self.first(x)
        return self.second(x + self.a(y).sigmoid() * self.b(y).tanh() + self.c(y))

def deep(width):
    return nn.Sequential(*(Block(width) for _ in range(4)))

def pooled(x, keep):
    weights = (x.sum(-1) + (keep - 1) * 1e9).softmax(-1)
    mean = (weights[..., None] * x).sum(1)
    return mean, weights

class Cube(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return x**3

    @staticmethod
    def backward(ctx, upstream):
        return 3 * ctx.saved_tensors[0] ** 2 * upstream
"""
RUBRIC = """
part = hw.question("1", "All")
sequences = arrays(width="= h*d", heads="= h", x="b t h*d", h=[2, 3], d=[2, 4], t=[3, 5])
part.module("Attention", sequences, points=1, cases=4)
rows = arrays(width="= d", x="n d", n=[4, 6], d=[3, 4])
part.module("mlp", rows, points=1, cases=3)
part.module("deep", rows, points=1, cases=2)
part.module("Norm", rows, points=1, cases=3, by_name=True)
@recipe()
def states(rng):
    return 3, rng.normal(size=(2, 3)), (rng.normal(size=(2, 3)), rng.normal(size=(2, 3)))
part.module("Cell", states, points=1, cases=2)
@recipe(n=[2, 3])
def padded(rng, n):
    return rng.normal(size=(n, 4, 3)), np.tile([1.0, 1, 1, 0], (n, 1))
part.autograd("pooled", padded, points=1, cases=3)
part.autograd("Cube", arrays(x="n d"), points=1, cases=3)
"""
MISTAKES = """
from grader import Convention, Mistake
MISTAKES = [
    Mistake("Attention.forward", "unscaled", change={" / q.shape[-1] ** 0.5": ""}, hint="Scale.")
]
CONVENTIONS = [
    Convention("Attention.forward", "no-bias", change={"(width, width)": "(width, width, False)"})
]
"""

LAYERS = "self.q, self.k, self.v, self.o = (nn.Linear(width, width) for _ in range(4))"
PROJECT = "q, k, v = self.q(x), self.k(x), self.v(x)"
FUSED = {
    LAYERS: "self.o, self.all = nn.Linear(width, width), nn.Linear(width, 3 * width)",
    PROJECT: "k, q, v = self.all(x).chunk(3, -1)",
}
RENAMED = {
    LAYERS: "self.o, self.c, self.b, self.a = (nn.Linear(width, width) for _ in range(4))",
    PROJECT: "q, k, v = self.b(x), self.a(x), self.c(x)",
}
RIGHT = {
    "as it is": {},
    "other names and order": RENAMED,
    "the same names in other roles": {PROJECT: "q, k, v = self.v(x), self.q(x), self.k(x)"},
    "fused": FUSED,
    "fused within each head": FUSED
    | {PROJECT: "q, k, v = self.all(x).view(b, t, self.heads, -1).chunk(3, -1)"},
    "a fused matrix of its own": {
        LAYERS: "self.o = nn.Linear(width, width); self.b = nn.Parameter(torch.zeros(3 * width));"
        "self.w = nn.Parameter(torch.randn(width, 3 * width))",
        PROJECT: "q, k, v = (x @ self.w + self.b).chunk(3, -1)",
    },
    "a layer for each head": {
        LAYERS: "self.o = nn.Linear(width, width); self.each = nn.ModuleList(nn.ModuleDict("
        "{n: nn.Linear(width, width // heads) for n in 'kqv'}) for _ in range(heads))",
        PROJECT: "q, k, v = (torch.cat([head[n](x) for head in self.each], -1) for n in 'qkv')",
    },
    "PyTorch's own": {
        LAYERS: "self.inner = nn.MultiheadAttention(width, heads, batch_first=True)",
        PROJECT: "return self.inner(x, x, x, attn_mask=torch.ones(t, t).tril() == 0)[0]",
    },
    "einsum": {"q @ k.mT": 'torch.einsum("bhid,bhjd->bhij", q, k)'},
    "an unused layer, and dropout": {
        "self.heads = heads": "self.heads, self.spare = heads, nn.Linear(width, width)",
        "scores.softmax(-1)": "F.dropout(scores.softmax(-1), 0.5, self.training)",
    },
    "a convention under other names": RENAMED
    | {LAYERS: RENAMED[LAYERS].replace("width)", "width, bias=False)")},
}
UNSCALED = {" / q.shape[-1] ** 0.5": ""}
WRONG = {
    "no scaling": (UNSCALED, "`output`"),
    "scaled by the width": ({"q.shape[-1] ** 0.5": "x.shape[-1] ** 0.5"}, "`output`"),
    "the wrong axis": ({"softmax(-1)": "softmax(-2)"}, "`output`"),
    "no mask": ({"== 0, -torch.inf": "== 2, -torch.inf"}, "`output`"),
    "a detached path": ({"k.mT": "k.mT.detach()"}, "`gradient for x`"),
    "a detached path in a fused layer": (FUSED | {"k.mT": "k.mT.detach()"}, "`gradient for x`"),
    "a detached result": ({".flatten(2))": ".flatten(2)).detach()"}, "No gradient flows"),
    "a frozen weight": (
        {"self.k(x)": "F.linear(x, self.k.weight.data, self.k.bias)"},
        "`gradient for k.weight`",
    ),
    "one layer for two": ({"self.k(x)": "self.q(x)"}, "`output`"),
    "layers in a plain list": (
        {
            LAYERS: "self.all = [nn.Linear(width, width) for _ in 'qkv']; self.o = nn.Identity()",
            PROJECT: "q, k, v = (layer(x) for layer in self.all)",
        },
        "`number of parameters`",
    ),
    "an extra layer": (
        {LAYERS: f"{LAYERS}; self.n = nn.LayerNorm(width)", "self.v(x)": "self.v(self.n(x))"},
        "`number of parameters`",
    ),
    "dropout that stays on": ({"scores.softmax(-1)": "F.dropout(scores.softmax(-1))"}, "`output`"),
    "no result": ({"return self.o": "self.o"}, "None"),
}


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    """Gives the one item of a target, after some changes to the solution's text."""
    folder = tmp_path_factory.mktemp("course")
    course = write_course(folder, HEAD + ATTENTION + OTHERS, RUBRIC, mistakes=MISTAKES)

    def item(target, changes):
        source = ATTENTION if target == "Attention" else OTHERS
        for old, new in changes.items():
            assert source.count(old) == 1, old
            source = source.replace(old, new)
        work = Submission("test", {"work.py": (HEAD + source).encode()})
        [found] = judge.grade(work, [target]).items
        return found, HEAD + source

    with closing(Judge(course.assignment("tiny"), sandbox())) as judge:
        yield item


@pytest.mark.parametrize("style", RIGHT)
def test_a_right_module_passes_in_any_style(grade, style):
    item, _ = grade("Attention", RIGHT[style])
    assert (item.status, item.score) == ("passed", 1), item.message


@pytest.mark.parametrize("mistake", WRONG)
def test_a_wrong_module_fails_and_is_told_where(grade, mistake):
    changes, said = WRONG[mistake]
    item, _ = grade("Attention", changes)
    assert item.status in ("failed", "partial"), item.message
    assert said in item.message


def test_a_known_mistake_is_named_under_other_names(grade):
    assert grade("Attention", RENAMED | UNSCALED)[0].mistake == "unscaled"


def test_a_repeated_block_passes_in_another_order(grade):
    changes = {
        "self.first, self.second =": "self.second, self.first =",
        "self.a, self.b,": "self.b, self.a,",
    }
    item, _ = grade("deep", changes | {"nn.Sequential(*(": "nn.Sequential(nn.Identity(), *("})
    assert item.status == "passed", item.message


def test_layers_that_trade_names_in_each_of_many_blocks_pass(tmp_path, torch):
    solution = (
        HEAD
        + """
class Gates(nn.Module):
    def __init__(self, size):
        super().__init__()
        pairs = ({name: nn.Linear(size, size) for name in "ab"} for _ in range(5))
        self.pairs = nn.ModuleList(map(nn.ModuleDict, pairs))

    def forward(self, x):
        return torch.cat([each.a(x) * each.b(x).tanh() for each in self.pairs], -1)
"""
    )
    rubric = 'hw.question("1", "Q").module("Gates", arrays(size=3, x="n 3"), points=1, cases=2)'
    swapped = solution.replace("each.a(x) * each.b(x)", "each.b(x) * each.a(x)")
    assert grade_work(write_course(tmp_path, solution, rubric), swapped).score == 1


def test_other_outputs_from_other_shapes_are_left_to_a_person(grade):
    item, _ = grade("Attention", FUSED | {"softmax(-1)": "softmax(-2)"})
    assert (item.status, item.score) == ("pending", 0)
    assert "other shapes" in item.message


@pytest.mark.parametrize(
    ("target", "changes", "status"),
    [
        ("mlp", {"nn.ReLU()": "nn.Identity(), nn.ReLU(inplace=True)"}, "passed"),
        ("mlp", {"nn.Linear(width, 5)": "nn.LazyLinear(5)"}, "passed"),
        ("mlp", {"nn.LayerNorm(5), nn.ReLU()": "nn.ReLU(), nn.LayerNorm(5)"}, "failed"),
        ("mlp", {"nn.Linear(5, 2))": "nn.Linear(5, 2)).forward"}, "failed"),
        (
            "Norm",
            {"return self.gain * (x - x.mean(0))": "x -= x.mean(0); return self.gain * x"},
            "passed",
        ),
        ("Norm", {"self.gain =": "self.scale =", "self.gain *": "self.scale *"}, "failed"),
        ("Norm", {"x.mean(0)": "x.mean(0).detach()"}, "failed"),
        ("Cell", {"return h, c": "return [h, c]"}, "passed"),
        ("Cell", {"self.cell(x, state)": "self.cell(x, (state[0], state[1].detach()))"}, "failed"),
        ("Cell", {"return h, c": "return h"}, "failed"),
        ("pooled", {"(x.sum(-1) + (keep - 1) * 1e9)": "x.sum(-1).where(keep > 0, -1e9)"}, "passed"),
        ("pooled", {"weights[..., None]": "weights.detach()[..., None]"}, "failed"),
        ("pooled", {"return mean,": "return mean[..., None],"}, "failed"),
        ("pooled", {"return mean,": "return mean.detach().numpy(),"}, "failed"),
        ("Cube", {"x**3": "x * x * x"}, "passed"),
        ("Cube", {"** 2 * upstream": "** 2"}, "failed"),
    ],
)
def test_other_kinds_of_target(grade, target, changes, status):
    item, _ = grade(target, changes)
    assert item.status == status, item.message


@pytest.mark.parametrize(
    ("target", "changes", "inputs"),
    [
        ("Attention", RENAMED | UNSCALED, {"width", "heads", "weights", "x"}),
        ("pooled", {"weights[..., None]": "weights.detach()[..., None]"}, {"x", "keep"}),
        ("mlp", {"nn.ReLU()": "nn.Tanh()"}, {"width", "weights", "input_1"}),
    ],
)
def test_the_inputs_are_named_and_the_snippet_repeats_the_result(
    grade, tmp_path, target, changes, inputs
):
    item, source = grade(target, changes)
    assert {each.name.partition("[")[0] for each in item.evidence.inputs} == inputs
    (tmp_path / "work.py").write_text(source)
    printed = subprocess.check_output(
        [sys.executable, "-c", item.evidence.snippet], cwd=tmp_path, text=True
    )
    assert len(item.evidence.snippet.splitlines()) < 20
    printed = printed.split(item.evidence.actual.name)[-1]
    first = printed.partition("tensor(")[2].lstrip("[ ").partition(",")[0]
    assert float(first) == pytest.approx(float(item.evidence.actual.rows[0][0]), abs=1e-3)


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        ('module("Norm", rows, built_from=-1', "`built_from` is the number"),
        ('module("Norm", rows, settings=[1]', "`settings` is a dict"),
        ('module("Norm", rows, wrt="y"', "has no parameter 'y'"),
        ('module("Absent", rows', "Absent"),
        ('autograd("pooled", rows, wrt="y"', "has no parameter 'y'"),
    ],
)
def test_an_author_is_told_of_a_wrong_option(tmp_path, call, complaint):
    rubric = f"""
    rows = arrays(x="n d")
    hw.question("1", "All").{call}, points=1)
    """
    with pytest.raises(AssignmentError, match=complaint):
        write_course(tmp_path, HEAD + OTHERS, dedent(rubric)).assignment("tiny")


def test_the_manuals_check_of_initial_weights_and_dropout(tmp_path, torch):
    manual = (Path(__file__).parents[2] / "docs/models.md").read_text()
    example = manual.partition("## Initial weights and dropout")[2].split("```")[1]
    solution = (
        HEAD
        + """
class Block(nn.Module):
    def __init__(self, width, dropout):
        super().__init__()
        self.layer, self.drop = nn.Linear(width, width), nn.Dropout(dropout)

    def forward(self, x):
        return self.drop(self.layer(x))
"""
    )
    rubric = example.replace("python", 'part = hw.question("1", "Q")', 1)
    course = write_course(tmp_path, solution, rubric)
    changes = [
        ("super().__init__()", "super().__init__(); torch.rand(5)"),
        ("self.drop(self.layer(x))", "self.layer(self.drop(x))"),
        ("Dropout(dropout)", "Dropout(dropout); nn.init.normal_(self.layer.weight)"),
    ]
    assert [grade_work(course, solution.replace(*each)).score for each in changes] == [1, 0, 0]
