"""Each stock name has an example for an editor to show, and a line in docs/stock.md."""

import inspect
import re

import pytest

from grader import stock
from grader.rubric.recipes import Recipe
from tests.support.grading import ROOT


def methods_for_authors(cls):
    """The public methods, less those that follow the comment on what the stock checks call."""
    internal = "".join(
        inspect.getsource(base).partition("# For the stock checks.")[2] for base in cls.__mro__[:-1]
    )
    for name, method in inspect.getmembers(cls, inspect.isfunction):
        if not name.startswith("_") and f"def {name}(" not in internal:
            yield f"{cls.__name__}.{name}", method


def public_names():
    found = {name: getattr(stock, name) for name in stock.__all__}
    for module in (stock.binary, stock.datasets):
        found |= {
            name: value
            for name, value in vars(module).items()
            if isinstance(value, Recipe) or inspect.getmodule(value) is module
        }
    for name, value in found.items():
        if not (inspect.ismodule(value) or name.startswith("_")):
            yield name, value.build if isinstance(value, Recipe) else value
        if inspect.isclass(value):
            yield from methods_for_authors(value)


PUBLIC = dict(public_names())
MISTAKES = [
    name
    for name, value in vars(stock.mistakes).items()
    if isinstance(value, stock.mistakes.StockMistake)
]


@pytest.mark.parametrize("name", PUBLIC)
def test_the_docstring_has_an_example(name):
    assert re.search(r"^\s*Example:\n +\S", PUBLIC[name].__doc__ or "", re.M)


def test_the_page_has_every_name():
    quoted = " ".join(re.findall(r"`([^`\n]+)`", (ROOT / "docs/stock.md").read_text()))
    names = {name.rpartition(".")[2] for name in [*PUBLIC, *MISTAKES]}
    assert names - set(re.findall(r"\w+", quoted)) == set()
