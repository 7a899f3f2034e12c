"""A call that a library has removed is recognised, and a mistake is not."""

import linecache
import pkgutil
import re
import subprocess
import sys
from importlib.metadata import version

import matplotlib.pyplot as plt
import pytest
from packaging.version import Version

from grader.languages.python.loading.legacy import removals, removed
from tests.support.grading import sandbox
from tests.support.workers import reply_to

SET_UP = """
import collections, datetime, math, random, time
import matplotlib, matplotlib.pyplot as plt, numpy as np, pandas as pd, scipy, seaborn as sns
from sklearn.cluster import *
from sklearn.ensemble import *
from sklearn.linear_model import *
from sklearn.model_selection import KFold
from sklearn.preprocessing import *
df, X, y = pd.DataFrame({'a': [1, 2], 'b': [3, 4], 'c': [5, 6]}), np.eye(4), [0, 1, 0, 1]
w = np.ones((4, 1))
"""
# The code, the release that is named, and a part of the fix.
REMOVED = [
    ("np.float(1)", "NumPy 1.24", "Write `float` instead"),
    ("np.Inf", "NumPy 2.0", "`np.inf`"),
    ("np.asscalar(w)", "NumPy 1.23", "`x.item()`"),
    ("from numpy import product", "NumPy 2.0", "`np.prod`"),
    ("from numpy import *\nmat(1)", "NumPy 2.0", "`np.asmatrix`"),
    ("import pylab\npylab.NaN", "NumPy 2.0", "`np.nan`"),
    ("np.issubsctype", "NumPy 2.0", "np.issubdtype"),
    ("X.ptp()", "NumPy 2.0", "`np.ptp(x)`"),
    ("np.histogram(y, normed=True)", "NumPy 1.24", "`density=`"),
    ("np.reshape(X, newshape=16)", "NumPy 2.4", "shape"),
    ("np.percentile(y, 5, interpolation='lower')", "NumPy 2.4", "`method=`"),
    ("np.sum(x for x in y)", "NumPy 2.4", "a list"),
    ("np.vstack(x for x in X)", "NumPy 1.25", "a list"),
    ("np.array(y, copy=False)", "NumPy 2.0", "np.asarray"),
    ("np.set_printoptions(threshold=np.nan)", "NumPy 1.16", "sys.maxsize"),
    ("float(w.T @ w)", "NumPy 2.4", "`x.item()`"),
    ("def f(v):\n  if 0: pass\n  elif math.exp(\n    v[0]): pass\nf(w)", "NumPy 2.4", "item"),
    ("X[0, 0] = w[0]", "NumPy 2.4", "`x.item()`"),
    ("X[0, 0] += w.T @ w", "NumPy 2.4", "`x.item()`"),
    ("'%d %f' % (1, w[0])", "NumPy 2.4", "`x.item()`"),
    ("from numpy import *\nmax(1.5, 2.5)", "NumPy 2.0", "from builtins import max"),
    ("from scipy.misc import logsumexp", "SciPy 1.3", "`scipy.special.logsumexp`"),
    ("scipy.misc.imread", "SciPy 1.3", "`plt.imread`"),
    ("from scipy.integrate import simps", "SciPy 1.14", "simpson"),
    ("scipy.array", "SciPy 1.12", "`np.array`"),
    ("scipy.sparse.csr_matrix(X).A", "SciPy 1.14", "toarray"),
    ("scipy.linalg.solve(X, y, sym_pos=True)", "SciPy 1.11", "assume_a"),
    ("scipy.linalg.eigh(X, eigvals=(0, 1))", "SciPy 1.14", "subset_by_index"),
    ("scipy.sparse.linalg.cg(X, y, tol=1)", "SciPy 1.14", "rtol"),
    ("scipy.interpolate.interp2d(y, y, X)", "SciPy 1.14", "RectBivariateSpline"),
    ("scipy.stats.mode(y)[0][0]", "SciPy 1.11", "keepdims=True"),
    ("label, n = scipy.stats.mode(y)\nlabel[0]", "SciPy 1.11", "keepdims=True"),
    ("scipy.stats.mode(['a'])", "SciPy 1.11", "np.unique"),
    ("df.a.set_axis(['x', 'y'])[-1]", "pandas 3.0", "`series.iloc[position]`"),
    ("df.assign(t='x').groupby('a').mean()", "pandas 2.0", "numeric_only=True"),
    ("df.assign(t='x').pivot_table(index='a')", "pandas 2.0", "numeric_only=True"),
    ("df.assign(t='x').corr()", "pandas 2.0", "numeric_only=True"),
    ("pd.Series(['x']).at[0] = ['y', 'z']", "pandas 3.0", "astype(object)"),
    ("df.a.sum(level=0)", "pandas 2.0", "groupby(level="),
    ("df.a.fillna(0, downcast='infer')", "pandas 3.0", "infer_objects"),
    ("df.loc[0, 'a'] = 0.5", "pandas 3.0", "astype"),
    ("df['t'] = 'x'\ndf.loc[0, 't'] = 1", "pandas 3.0", "astype"),
    ("df.append(df)", "pandas 2.0", "`pd.concat([x, y])`"),
    ("df.a.iteritems()", "pandas 2.0", "`x.items()`"),
    ("df.ix[0]", "pandas 1.0", "x.iloc"),
    ("df.as_matrix()", "pandas 1.0", "to_numpy"),
    ("pd.to_datetime(df.a).dt.week", "pandas 2.0", "isocalendar"),
    ("df.fillna(method='ffill')", "pandas 3.0", "x.ffill()"),
    ("df.a.fillna(method='ffill')", "pandas 3.0", "x.ffill()"),
    ("pd.read_csv('a', delim_whitespace=True)", "pandas 3.0", r"sep=r'\s+'"),
    ("df.groupby('a', axis=1)", "pandas 3.0", "x.T"),
    ("df.drop('a', 1)", "pandas 2.0", "axis="),
    ("pd.concat([df, df], 1)", "pandas 2.0", "axis="),
    ("df.pivot('a', 'b', 'c')", "pandas 2.0", "index="),
    ("df.a[:, None]", "pandas 2.0", "to_numpy"),
    ("df.groupby('a')['b', 'c']", "pandas 2.0", "[['a', 'b']]"),
    ("pd.date_range('2020', periods=2, freq='M')", "pandas 3.0", "'ME'"),
    ("from sklearn.datasets import load_boston", "scikit-learn 1.2", "fetch_openml"),
    ("from sklearn import datasets\ndatasets.load_boston()", "scikit-learn 1.2", "fetch_openml"),
    ("from sklearn.cross_validation import KFold", "scikit-learn 0.20", "model_selection"),
    ("from sklearn import cross_validation", "scikit-learn 0.20", "model_selection"),
    ("from sklearn.externals import joblib", "scikit-learn 0.23", "`joblib`"),
    ("Ridge(normalize=True)", "scikit-learn 1.2", "StandardScaler"),
    ("LogisticRegression(multi_class='ovr')", "scikit-learn 1.8", "OneVsRestClassifier"),
    ("OneHotEncoder(sparse=False)", "scikit-learn 1.4", "sparse_output"),
    ("Ridge().set_params(normalize=True)", "scikit-learn 1.2", "StandardScaler"),
    (
        "import sklearn.metrics as m\nm.mean_squared_error(y, y, squared=0)",
        "scikit-learn 1.6",
        "root",
    ),
    ("PolynomialFeatures().get_feature_names()", "scikit-learn 1.2", "get_feature_names_out"),
    ("LogisticRegression(penalty='none').fit(X, y)", "scikit-learn 1.4", "C=np.inf"),
    ("SGDClassifier(loss='log').fit(X, y)", "scikit-learn 1.3", "log_loss"),
    ("SGDRegressor(loss='squared_loss').fit(X, y)", "scikit-learn 1.2", "squared_error"),
    ("GradientBoostingRegressor(loss='ls').fit(X, y)", "scikit-learn 1.2", "squared_error"),
    ("GradientBoostingClassifier(loss='deviance').fit(X, y)", "scikit-learn 1.3", "log_loss"),
    ("RandomForestRegressor(criterion='mse').fit(X, y)", "scikit-learn 1.2", "squared_error"),
    ("RandomForestClassifier(max_features='auto').fit(X, y)", "scikit-learn 1.3", "'sqrt'"),
    ("KMeans(2, algorithm='full').fit(X)", "scikit-learn 1.4", "lloyd"),
    ("Ridge().fit(np.matrix(X), y)", "scikit-learn 1.2", "np.asarray"),
    ("KFold(2, True, 1)", "scikit-learn 1.0", "shuffle="),
    ("plt.style.use('seaborn')", "Matplotlib 3.8", "seaborn-v0_8"),
    ("plt.style.use('seaborn-whitegrid')", "Matplotlib 3.8", "seaborn-v0_8"),
    ("matplotlib.cm.get_cmap('jet')", "Matplotlib 3.11", "`plt.get_cmap`"),
    ("plt.hold(True)", "Matplotlib 3.0", "nothing"),
    ("plt.hist(y, normed=True)", "Matplotlib 3.2", "density="),
    ("plt.hist(y, normed=True, histtype='step')", "Matplotlib 3.2", "density="),
    ("plt.figure().gca(projection='3d')", "Matplotlib 3.6", "add_subplot"),
    ("plt.subplot(projection='3d').w_xaxis", "Matplotlib 3.8", "ax.xaxis"),
    ("plt.subplot(111, axisbg='w')", "Matplotlib 2.2", "facecolor="),
    ("plt.xscale('log', basex=2)", "Matplotlib 3.5", "base="),
    ("plt.semilogx([1], [1], basex=2)", "Matplotlib 3.5", "base="),
    ("plt.grid(b=True)", "Matplotlib 3.7", "visible="),
    ("plt.stem(y, use_line_collection=True)", "Matplotlib 3.8", "nothing"),
    ("sns.scatterplot(y, y)", "seaborn 0.12", "x= and y="),
    ("sns.lmplot('a', 'b', data=df)", "seaborn 0.12", "x= and y="),
    ("sns.FacetGrid(df, size=2)", "seaborn 0.12", "height="),
    ("time.clock()", "Python 3.8", "process_time"),
    ("from collections import Iterable", "Python 3.10", "collections.abc.Iterable"),
    ("random.seed(datetime.datetime.now())", "Python 3.11", "timestamp"),
    ("random.sample({1, 2}, 1)", "Python 3.11", "sorted"),
    ("try: np.int\nexcept Exception as e: raise ValueError('no') from e", "NumPy 1.24", "`int`"),
    ("try: np.int\nexcept Exception: raise ValueError('no')", "NumPy 1.24", "`int`"),
]
MISTAKES = [
    "np.sqr(2)",
    "df.apend(df)",
    "df.a[-1]",
    "df.a.set_axis(['x', 'y'])[2]",
    "df.assign(t='x').t.mean()",
    "df.assign(t='x').groupby('a').t.mean()",
    "X.append(1)",
    "X.iteritems()",
    "product([1])",
    "from sklearn.cross_validaton import KFold",
    "from scipy.misc import imraed",
    "float(w)",
    "float(X @ w)",
    "int(w.T)",
    "math.exp(w)",
    "X[0, 0] = w",
    "'%f' % w",
    "X[1 / 2]",
    "np.array([[1], [1, 2]])",
    "(X > 0) - (X > 1)",
    "X[0, 0][0]",
    "label = scipy.stats.mode(y)[0]\nX[0, 0][0]",
    "from numpy import *\nX.max(1.5)",
    "xrange(2)",
    "Ridge(normalise=True)",
    "KMeans(normalize=True)",
    "class Ridge:\n  def __init__(self): pass\nRidge(normalize=True)",
    "class DataFrame: pass\nDataFrame().append",
    "def concat(a): pass\nconcat(1, 2)",
    "def histogram(a): pass\nhistogram(1, normed=True)",
    "pd.concat(df, df)",
    "df.drop('a', 'b')",
    "LogisticRegression(penalty='l3').fit(X, y)",
    "plt.style.use('seaborne')",
    "plt.plot(y, normed=True)",
    "random.sample(3, 1)",
    "random.seed([1])",
    "try: np.int\nexcept AttributeError: np.sqr",
    "class Mute(Exception):\n  def __str__(self): return 1\nraise Mute",
]


def explanation(code):
    """Runs the code as a loaded file, whose lines are in `linecache`."""
    linecache.cache["work.py"] = (len(code), None, code.splitlines(keepends=True), "work.py")
    names = {"__name__": "work"}
    exec(SET_UP, names)
    try:
        with pytest.raises(Exception) as raised:
            exec(compile(code, "work.py", "exec"), names)
        return removals.explain(raised.value)
    finally:
        del linecache.cache["work.py"]
        plt.close("all")


def is_installed(library, release):
    package = {"sklearn": "scikit-learn"}.get(library, library)
    is_python = library not in removed.LIBRARIES and library not in removed.LIBRARIES.values()
    return Version(sys.version.split()[0] if is_python else version(package)) >= Version(release)


INSTALLED = [row for row in REMOVED if is_installed(*row[1].split())]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("code", "release", "fix"), INSTALLED, ids=[row[0] for row in INSTALLED])
def test_a_removed_call_gets_its_release_and_its_fix(code, release, fix):
    text = explanation(code)
    assert re.search(rf"{release}\b", text)
    assert fix in text


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("code", MISTAKES)
def test_a_mistake_is_no_removal(code):
    assert explanation(code) is None


@pytest.mark.filterwarnings("ignore")
def test_each_name_listed_in_a_module_is_gone_and_its_new_name_exists():
    for name, removal in removed.names().items():
        module, _, member = name.rpartition(".")
        is_class = re.search(r"\.([A-Z]|ndarray|\w+_matrix$)", module)
        if module and not is_class and is_installed(removal.library, removal.version):
            assert removal.version in explanation(f"from {module} import {member}"), name
            if removal.same and removal.same != "six":
                assert pkgutil.resolve_name(removal.same) is not None


def test_a_worker_reports_a_removal_as_the_cause():
    fault = reply_to(sandbox(), "import numpy as np; return np.float(1)").fault
    assert (fault.cause, fault.message) == (
        "removed",
        "AttributeError: `np.float` was removed in NumPy 1.24. Write `float` instead.",
    )


@pytest.mark.skipif(not is_installed("numpy", "2.4"), reason="needs NumPy 2.4")
@pytest.mark.parametrize(("columns", "cause"), [(1, "removed"), (2, None)])
def test_a_worker_tells_a_1x1_from_a_vector(columns, cause):
    body = f"import numpy as np; return float(np.ones((1, 2)) @ np.ones((2, {columns})))"
    assert reply_to(sandbox(), body).fault.cause == cause


def test_neither_explaining_nor_restoring_imports_a_library():
    script = (
        "import ast, sys\n"
        "from grader.languages.python.loading import legacy\n"
        "from grader.languages.python.loading.legacy import removals\n"
        "legacy.restore_libraries()\n"
        "legacy.Legacy(ast.parse('from numpy import *').body, True)\n"
        "removals.explain(ModuleNotFoundError(name='sklearn.cross_validation'))\n"
        "removals.explain(TypeError('x'))\n"
        "print({'scipy', 'pandas', 'sklearn', 'matplotlib', 'seaborn'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
