"""An assignment whose solution is a package, however much of it a student hands in."""

import pytest

from grader.program import Wanted
from tests.support.programs import load

WANTED = [Wanted("affine", "nn/layers.py"), Wanted("Net", "nn/models/net.py")]
GIVEN = {
    "nn/__init__.py": "SCALE = 2\nfrom .layers import affine\nfrom .models import *",
    "nn/models/__init__.py": "from .net import Net",
    "nn/utils.py": "def bias(): return 1",
    "nn/random.py": "def noise(): return 0",
    "tools/utils.py": "def bias(): return 1000",
}
LAYERS = """
    import random
    from . import SCALE
    from .utils import *
    from .mine import zero
    def affine(x): return SCALE * x + bias() + zero() * random.random()
"""
NET = """
    import nn.random
    import tools.utils
    from nn import layers
    from nn.layers import affine
    from ..utils import bias
    from .. import affine as exported
    class Net:
        def __call__(self, x):
            assert affine is layers.affine is exported is nn.affine and nn.Net is Net
            return affine(x) + bias() + tools.utils.bias() + nn.random.noise()
"""
OWN = {"nn/layers.py": LAYERS, "nn/models/net.py": NET, "nn/mine.py": "def zero(): return 0"}
PACKAGE = {path.removeprefix("nn/"): t for path, t in (GIVEN | OWN).items() if path[:3] == "nn/"}
LAYOUTS = {
    "everything": GIVEN | OWN,
    "only what was written": OWN,
    "inside a folder": {f"hw1/{path}": text for path, text in (GIVEN | OWN).items()},
    "the package's contents": PACKAGE,
    "the package renamed": {f"mine/{path}": text for path, text in PACKAGE.items()},
    "bare files": {path.rpartition("/")[2]: text for path, text in OWN.items()},
    "with an old copy": OWN | {"old/nn/layers.py": "def affine(x): return 0"},
    "with a stray copy": OWN | {"layers.py": "def affine(x): return 0"},
}


@pytest.mark.parametrize("first", ["affine", "Net"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_imports_mean_what_they_do_in_the_handout(layout, first):
    loader = load(LAYOUTS[layout], WANTED, GIVEN)
    loader.resolve(first)
    assert loader.resolve("affine")(3) == 7
    assert loader.resolve("Net")()(3) == 1008
    modules = {name: loader.outline.definitions[name].module for name in ("affine", "Net")}
    assert modules == {"affine": "nn.layers", "Net": "nn.models.net"}


def test_a_students_copy_of_a_given_file_is_the_one_that_is_used():
    loader = load(OWN | {"nn/utils.py": "def bias(): return 5"}, WANTED, GIVEN)
    assert loader.resolve("affine")(3) == 11


def test_a_helper_is_replaced_throughout_the_package():
    loader = load(OWN, WANTED, GIVEN)
    net = loader.resolve("Net")()
    with loader.patch("affine", lambda _: lambda x: 0):
        assert net(3) == 1001


def test_a_package_needs_no_init_file():
    files = {"layers.py": "import nn.utils\ndef affine(x): return x + nn.utils.bias()"}
    assert load(files, WANTED, {"nn/utils.py": GIVEN["nn/utils.py"]}).resolve("affine")(1) == 2
