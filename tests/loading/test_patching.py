"""A patch reaches every use of a function, and leaves no trace."""

import pytest

from tests.support.programs import load


def tenfold(original):
    return lambda *arguments: 10 * original(*arguments)


@pytest.mark.parametrize("used_before", [False, True])
@pytest.mark.parametrize(
    "code",
    [
        "def g(): return 6\ndef f(): return g()",
        "from m import g\ndef f(): return g()",
        "from m import g as other\ndef f(): return other()",
        "from m import *\ndef f(): return g()",
        "import m\ndef f(): return m.g()",
        "from m import g\nother = g\ndef f(): return other()",
        "def f():\n    from m import g\n    return g()",
        "from m import g\ndef f(step=g): return step()",
        "def f(): return g()",
    ],
)
@pytest.mark.parametrize("given", [False, True])
def test_a_function(code, used_before, given):
    helper = {"m.py": "def g(): return 6"}
    loader = load(code, given=helper) if given else load({"hw.py": code, **helper}, "f g")
    if used_before:
        assert loader.resolve("f")() == 6
    with loader.patch("g", tenfold):
        assert loader.resolve("f")() == 60
    assert loader.resolve("f")() == 6


@pytest.mark.parametrize(
    "helper", ["", "def g(): return 1 +", "def g(): pass", "from no_such import g"]
)
def test_an_absent_or_broken_function(helper):
    loader = load(f"{helper}\ndef f(): return g()", "f g")
    originals = []
    with loader.patch("g", lambda original: originals.append(original) or (lambda: 6)):
        assert loader.resolve("f")() == 6
    assert originals[0] is None


def test_patches_nest():
    loader = load("def g(): return 6\ndef f(): return g()", "f g")
    with loader.patch("g", tenfold):
        with loader.patch("g", tenfold):
            assert loader.resolve("f")() == 600
        assert loader.resolve("f")() == loader.resolve("g")() == 60


def test_top_level_code_keeps_the_real_function():
    loader = load("def g(): return 2\nK = g()\ndef f(): return K + g()", "f g")
    with loader.patch("g", tenfold):
        assert loader.resolve("f")() == 22
    assert loader.resolve("f")() == 4


@pytest.mark.parametrize(
    "code",
    [
        "class f:\n    def m(self): return 6",
        "class f:\n    @staticmethod\n    def m(): return 6",
        "class Base:\n    def m(self): return 6\nclass f(Base): pass",
    ],
)
def test_a_method(code):
    loader = load(code)
    model = loader.resolve("f")()
    with loader.patch("f.m", tenfold):
        assert model.m() == 60
    assert model.m() == 6


def test_a_variable():
    loader = load("K = 6\ndef f(): return K")
    with loader.patch("K", lambda _: 60):
        assert loader.resolve("f")() == 60
    assert loader.resolve("f")() == 6
