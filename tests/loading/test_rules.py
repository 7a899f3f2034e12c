"""The handout's rules. In each program the line to report is marked `#!`."""

import pytest

from grader.program import Rule, Wanted
from tests.support.programs import load

FORBIDDEN = ("scipy.optimize", "sklearn")
GIVEN = {"utils.py": "def looping(x): return [v for v in x]\ndef plain(x): return x"}


def check(code, rule, wanted="f g"):
    loader = load(code, wanted, GIVEN, rules=[rule])
    marked = [n for n, line in enumerate(code.split("\n"), 1) if line.endswith("#!")]
    assert [breach.frame.line for breach in loader.outline.breaches] == marked
    return loader.outline


@pytest.mark.parametrize(
    "code",
    [
        "import sklearn\ndef f(): return sklearn.x #!",
        "import scipy.optimize as o\ndef f(): return o.minimize #!",
        "from scipy import optimize as o\ndef f(): return o #!",
        "from scipy.optimize import minimize as m\ndef f(): return m() #!",
        "import scipy\ndef f(): return scipy.optimize.minimize #!",
        "import scipy\ns = scipy\ndef f():\n  t = s\n  return t.optimize #!",
        "import scipy\ndef f(): return getattr(scipy, 'optimize') #!",
        "from scipy import *\ndef f(): return optimize.minimize #!",
        "from scipy.optimize import *\ndef f(): return minimize() #!",
        "from sklearn.svm import *\ndef f(): return SVC() #!",
        "def f():\n  from sklearn import svm\n  return svm #!",
        "def f(): return __import__('sklearn') #!",
        "def f(): return __import__('scipy').optimize #!",
        "from importlib import import_module as im\ndef f(): return im('sklearn.svm') #!",
        "import sys\ndef f(): return sys.modules['sklearn'] #!",
        "import sklearn\ndef h(): return sklearn.x #!\ndef f(): return h()",
        "import sklearn\nM = sklearn.Model() #!\ndef f(): return M",
        "try:\n  import sklearn\nexcept ImportError:\n  pass\ndef f(): return sklearn #!",
        "import sklearn\ndef f(m=sklearn): return m #!",
        "import scipy\ndef f(): return scipy.stats.norm",
        "import sklearn\ndef f(sklearn): return sklearn",
        "import sklearn\ndef f(): return 1\nsklearn.compare(f())",
        "from sklearn import *\nfrom numpy import *\ndef f(x): return dot(len(x), plain(x))",
        "import sklearn\ndef g(): return sklearn #!\ndef f(): return g()",
    ],
)
def test_forbidden_imports(code):
    check(code, Rule("no_imports", ("f", "g"), FORBIDDEN))


def test_an_import_through_another_file():
    files = {"hw.py": "from m import *\ndef f(): return svm", "m.py": "from sklearn import svm"}
    [breach] = load(files, rules=[Rule("no_imports", ("f",), FORBIDDEN)]).outline.breaches
    assert breach.message == "`f` uses `sklearn`, which the handout forbids."


def test_methods_answer_for_what_they_use():
    code = (
        "import sklearn\nclass f:\n  def __init__(s): s.m = sklearn.M() #!\n"
        "  def fit(s): s.m.fit()\n  def loss(s): return 1\n  def compare(s): sklearn.x()"
    )
    outline = check(code, Rule("no_imports", ("f.fit", "f.loss"), FORBIDDEN))
    assert outline.breaches[0].target == "f.fit"
    check("import sklearn\nclass f(sklearn.M): pass #!", Rule("no_imports", ("f",), FORBIDDEN))
    inherited = "import sklearn\nclass f(sklearn.M): pass #!"
    check(inherited, Rule("no_imports", ("f.fit",), FORBIDDEN))


def test_an_unused_import_is_a_note():
    outline = check("import sklearn\ndef f(): return 1", Rule("no_imports", ("f",), FORBIDDEN))
    assert outline.notes[0].startswith("hw.py, line 1 imports `sklearn`")


@pytest.mark.parametrize(
    "expression",
    [
        "__import__('scipy.' + 'optimize')",
        "__import__('scipy', fromlist=['opti' + 'mize'])",
        "importlib.import_module('.opti' + 'mize', 'scipy')",
        "getattr(scipy, 'opti' + 'mize')",
        "exec('import scipy.optimize')",
    ],
)
def test_a_computed_import_is_refused(expression):
    code = f"import importlib, scipy\ndef f(): return {expression}"
    loader = load(code, rules=[Rule("no_imports", ("f",), FORBIDDEN)])
    with pytest.raises(ImportError, match=r"does not allow `scipy\.optimize`"):
        loader.resolve("f")()


def test_a_library_may_use_what_is_forbidden():
    code = "from scipy import stats\ndef f(): return stats.norm.cdf(0)"
    assert load(code, rules=[Rule("no_imports", ("f",), FORBIDDEN)]).resolve("f")() == 0.5


@pytest.mark.parametrize(
    "code",
    [
        "def f(x):\n  for v in x: pass #!",
        "def f(x):\n  while x: pass #!",
        "def f(x): return [v for v in x] #!",
        "def f(x): return sum(v for v in x) #!",
        "def f(x): return list(map(abs, x)) #!",
        "import numpy as n\ndef f(x): return n.vectorize(abs)(x) #!",
        "from numpy import apply_along_axis as a\ndef f(x): return a(abs, 0, x) #!",
        "from numpy import *\ndef f(x): return frompyfunc(abs, 1, 1)(x) #!",
        "import numpy\nh = numpy.vectorize(abs) #!\ndef f(x): return h(x)",
        "import numpy\n@numpy.vectorize #!\ndef f(x): return x",
        "import numpy\ndef f(x): return x\nf = numpy.vectorize(f) #!",
        "def h(x): return {v for v in x} #!\ndef f(x): return h(x)",
        "h = lambda x: [v for v in x] #!\ndef f(x): return h(x)",
        "class H:\n  def m(s, x): return [v for v in x] #!\nh = H()\ndef f(x): return h.m(x)",
        "def plain(x): return [v for v in x] #!\ndef f(x): return plain(x)",
        "from utils import looping\ndef f(x): return looping(x)",
        "def looping(x): return [w for w in x]\ndef f(x): return looping(x)",
        "def g(x): return [v for v in x]\ndef f(x): return g(x)",
        "T = [v for v in range(3)]\ndef f(x): return T",
        "def table(): return [v for v in range(3)]\nT = table()\ndef f(x): return T",
        "def f(map): return map # for each\nfor i in range(3): f(i)",
        "def f(x): return [v for v in x]\ndef f(x): return x",
    ],
)
def test_no_loops(code):
    check(code, Rule("no_loops", ("f",)))


@pytest.mark.parametrize(
    "code",
    [
        "def f(): return g(), plain(1)",
        "def g2(): return 1\ndef f(): return g2(), plain(1)",
        "import utils as u\ndef g(): return 1\nstep = g\ndef f(): return step(), u.plain(1)",
        "from utils import plain as p\ndef h(): return g(), p(1)\ndef f(): return h()",
        "def g(): return 1\ndef f(): return max(g, plain)",
        "def f(): return g() #!",
        "def f(): return 'g(plain())' #!",
        "def f(g): return g(plain(1)) #!",
        "def f(): #!\n  def g(): return 1\n  return g(plain(1))",
        "def h(): return 1 +\ndef f(): return h()",
    ],
)
def test_must_call(code):
    wanted = [Wanted("f", "hw.py"), Wanted("g", "hw.py", ("g2",))]
    check(code, Rule("must_call", ("f",), ("g", "plain")), wanted)


@pytest.mark.parametrize(
    "code",
    [
        "from scipy.optimize import minimize as m\ndef f(): return m()",
        "import scipy\ndef h(): return scipy.optimize.minimize()\ndef f(): return h()",
        "from scipy.optimize import *\ndef f(): return minimize()",
        "def minimize(): return 1\ndef f(): return minimize() #!",
    ],
)
def test_must_call_a_library(code):
    check(code, Rule("must_call", ("f",), ("scipy.optimize.minimize",)))
