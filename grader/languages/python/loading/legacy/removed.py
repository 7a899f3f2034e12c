"""What the libraries have removed, as data.

A row gives the thing, the release that removed it, and what to write instead, with two spaces
between them. `a.{b,c}` stands for `a.b` and `a.c`, and `*` in the replacement for the thing's
last name. A replacement that starts with `=` is the same object under another name.
"""

# ruff: noqa: E501

from __future__ import annotations

from functools import cache
from typing import NamedTuple

LIBRARIES = {
    "numpy": "NumPy",
    "scipy": "SciPy",
    "pandas": "pandas",
    "sklearn": "scikit-learn",
    "matplotlib": "Matplotlib",
    "seaborn": "seaborn",
}

# A class goes by its library and its name, whichever module it is in.
_NAMES = """
numpy.{int,float,complex,object,str}  1.24  =builtins.*
numpy.unicode  1.24  =builtins.str
numpy.{Inf,Infinity,infty,PINF}  2.0  =numpy.inf
numpy.{NaN,NAN}  2.0  =numpy.nan
numpy.NINF  2.0  -numpy.inf
numpy.float_  2.0  =numpy.float64
numpy.{complex_,cfloat}  2.0  =numpy.complex128
numpy.longfloat  2.0  =numpy.longdouble
numpy.string_  2.0  =numpy.bytes_
numpy.unicode_  2.0  =numpy.str_
numpy.bool8  2.0  =numpy.bool_
numpy.int0  2.0  =numpy.intp
numpy.product  2.0  =numpy.prod
numpy.cumproduct  2.0  =numpy.cumprod
numpy.alltrue  2.0  =numpy.all
numpy.sometrue  2.0  =numpy.any
numpy.round_  2.0  =numpy.round
numpy.mat  2.0  =numpy.asmatrix
numpy.math  2.0  =math
numpy.msort  2.0  numpy.sort(x, axis=0)
numpy.asfarray  2.0  numpy.asarray(x, dtype=float)
numpy.{VisibleDeprecationWarning,ComplexWarning,AxisError,RankWarning}  2.0  =numpy.exceptions.*
numpy.warnings  1.24  =warnings
numpy.in1d  2.4  numpy.isin(numpy.ravel(x), y)
numpy.trapz  2.4  =numpy.trapezoid
numpy.row_stack  2.5  =numpy.vstack
numpy.rank  1.18  =numpy.ndim
numpy.asscalar  1.23  x.item()
numpy.alen  1.23  =builtins.len
numpy.loads  1.22  =pickle.loads
numpy.linalg.linalg  2.4  =numpy.linalg
numpy.ndarray.ptp  2.0  numpy.ptp(x)
numpy.ndarray.itemset  2.0  x[index] = value
numpy.ndarray.newbyteorder  2.0  x.view(x.dtype.newbyteorder())
numpy.ndarray.tostring  2.3  x.tobytes()
scipy.misc.{logsumexp,comb,factorial,factorial2}  1.3  =scipy.special.*
scipy.misc.imread  1.3  matplotlib.pyplot.imread
scipy.misc.{imsave,imshow}  1.3  matplotlib.pyplot.*
scipy.misc.imresize  1.3  PIL.Image.fromarray(x).resize(size)
scipy.misc.imrotate  1.3  scipy.ndimage.rotate
scipy.misc.toimage  1.3  PIL.Image.fromarray
scipy.misc.{face,ascent,electrocardiogram}  1.15  scipy.datasets.*
scipy.misc.derivative  1.15  scipy.differentiate.derivative(f, x).df
scipy.ndimage.imread  1.3  matplotlib.pyplot.imread
scipy.integrate.simps  1.14  =scipy.integrate.simpson
scipy.integrate.trapz  1.14  =scipy.integrate.trapezoid
scipy.integrate.cumtrapz  1.14  =scipy.integrate.cumulative_trapezoid
scipy.integrate.{romberg,quadrature}  1.15  scipy.integrate.quad
scipy.interpolate.spline  1.3  scipy.interpolate.make_interp_spline
scipy.linalg.pinv2  1.9  =scipy.linalg.pinv
scipy.linalg.{tri,tril,triu}  1.13  =numpy.*
scipy.linalg.kron  1.17  =numpy.kron
scipy.signal.{gaussian,hamming,hann,blackman}  1.13  =scipy.signal.windows.*
scipy.stats.itemfreq  1.9  numpy.unique(x, return_counts=True)
scipy.stats.binom_test  1.12  scipy.stats.binomtest(k, n, p).pvalue
scipy.stats.median_absolute_deviation  1.9  scipy.stats.median_abs_deviation(x, scale='normal')
scipy.stats.chisqprob  1.0  scipy.stats.chi2.sf
scipy.{csr_matrix,csc_matrix,coo_matrix,lil_matrix}.A  1.14  x.toarray()
scipy.{array,asarray,zeros,ones,eye,arange,linspace,dot,exp,sum,mean,pi}  1.12  =numpy.*
scipy.{log,log2,log10,sqrt,power}  1.12  =numpy.emath.*
scipy.{rand,randn}  1.12  =numpy.random.*
pandas.{DataFrame,Series}.append  2.0  pandas.concat([x, y])
pandas.{DataFrame,Series}.iteritems  2.0  x.items()
pandas.{DataFrame,Series}.ix  1.0  x.loc[label] or x.iloc[position]
pandas.{DataFrame,Series}.{as_matrix,get_values}  1.0  x.to_numpy()
pandas.{DataFrame,Series}.{get_value,set_value}  1.0  x.at[label]
pandas.{DataFrame,Series}.sort  0.20  x.sort_values()
pandas.Series.order  0.20  x.sort_values()
pandas.{DataFrame,Series}.convert_objects  0.25  x.infer_objects()
pandas.{DataFrame,Series}.mad  2.0  (x - x.mean()).abs().mean()
pandas.{DataFrame,Series}.from_csv  0.25  pandas.read_csv(path, index_col=0)
pandas.{DataFrame,Series}.pad  3.0  x.ffill()
pandas.{DataFrame,Series}.backfill  3.0  x.bfill()
pandas.DataFrame.applymap  3.0  x.map(f)
pandas.Series.ravel  3.0  x.to_numpy()
pandas.Series.reshape  0.23  x.to_numpy().reshape(shape)
pandas.Series.nonzero  1.0  x.to_numpy().nonzero()
pandas.Series.is_monotonic  2.0  x.is_monotonic_increasing
pandas.DatetimeProperties.{week,weekofyear}  2.0  x.dt.isocalendar().week
pandas.DatetimeProperties.weekday_name  1.0  x.dt.day_name()
pandas.np  2.0  =numpy
pandas.datetime  2.0  =datetime.datetime
pandas.value_counts  3.0  pandas.Series(x).value_counts()
pandas.rolling_mean  0.23  x.rolling(window).mean()
pandas.scatter_matrix  0.24  =pandas.plotting.scatter_matrix
pandas.tools  0.24  pandas.plotting
pandas.util.testing  2.0  pandas.testing
sklearn.{cross_validation,grid_search,learning_curve}  0.20  sklearn.model_selection
sklearn.{lda,qda}  0.19  sklearn.discriminant_analysis
sklearn.externals.{joblib,six}  0.23  =*
sklearn.datasets.samples_generator  0.24  =sklearn.datasets
sklearn.datasets.load_boston  1.2  sklearn.datasets.fetch_openml('boston', version=1)
sklearn.datasets.fetch_mldata  0.22  sklearn.datasets.fetch_openml
sklearn.preprocessing.Imputer  0.22  sklearn.impute.SimpleImputer
sklearn.mixture.GMM  0.20  sklearn.mixture.GaussianMixture
sklearn.decomposition.RandomizedPCA  0.20  PCA(svd_solver='randomized')
sklearn.neighbors.DistanceMetric  1.3  =sklearn.metrics.DistanceMetric
sklearn.metrics.plot_confusion_matrix  1.2  ConfusionMatrixDisplay.from_estimator
sklearn.metrics.plot_roc_curve  1.2  RocCurveDisplay.from_estimator
sklearn.metrics.plot_precision_recall_curve  1.2  PrecisionRecallDisplay.from_estimator
sklearn.metrics.jaccard_similarity_score  0.23  sklearn.metrics.jaccard_score
sklearn.{CountVectorizer,DictVectorizer}.get_feature_names  1.2  x.get_feature_names_out()
sklearn.{OneHotEncoder,PolynomialFeatures}.get_feature_names  1.2  x.get_feature_names_out()
sklearn.ColumnTransformer.get_feature_names  1.2  x.get_feature_names_out()
sklearn.GridSearchCV.grid_scores_  0.20  x.cv_results_
sklearn.GaussianNB.sigma_  1.2  x.var_
matplotlib.cm.get_cmap  3.11  =matplotlib.pyplot.get_cmap
matplotlib.cm.register_cmap  3.9  matplotlib.colormaps.register
matplotlib.pyplot.{hold,ishold}  3.0  nothing, since plots are always held
matplotlib.Axes.hold  3.0  nothing, since plots are always held
matplotlib.pyplot.plot_date  3.11  matplotlib.pyplot.plot
matplotlib.Axes.set_axis_bgcolor  2.2  ax.set_facecolor(color)
matplotlib.Axes.set_color_cycle  3.0  ax.set_prop_cycle(color=colors)
matplotlib.Axes3D.{w_xaxis,w_yaxis,w_zaxis}  3.8  ax.xaxis, ax.yaxis or ax.zaxis
matplotlib.FigureCanvasBase.set_window_title  3.6  figure.canvas.manager.set_window_title(title)
matplotlib.FigureCanvasAgg.tostring_rgb  3.10  figure.canvas.buffer_rgba()
matplotlib.mlab.normpdf  3.1  scipy.stats.norm.pdf
matplotlib.mlab.bivariate_normal  3.1  scipy.stats.multivariate_normal
matplotlib.mlab.griddata  3.1  scipy.interpolate.griddata
matplotlib.mlab.find  3.1  =numpy.flatnonzero
matplotlib.mlab.PCA  3.1  sklearn.decomposition.PCA
seaborn.factorplot  0.12  seaborn.catplot(kind='point')
seaborn.tsplot  0.10  seaborn.lineplot
seaborn.lvplot  0.11  =seaborn.boxenplot
time.clock  3.8  =time.process_time
collections.{Iterable,Iterator,Callable,Hashable,Sized,Container}  3.10  =collections.abc.*
collections.{Mapping,MutableMapping,Sequence,MutableSequence,Set,MutableSet}  3.10  =collections.abc.*
fractions.gcd  3.9  =math.gcd
inspect.getargspec  3.11  inspect.getfullargspec
imp  3.12  importlib
distutils  3.12  shutil or packaging
"""

# The function or class that Python names in its error, and the keyword.
_KEYWORDS = """
numpy.{histogram,histogram2d,histogramdd}.normed  1.24  density=
numpy.reshape.newshape  2.4  shape=
numpy.{percentile,quantile}.interpolation  2.4  method=
scipy.solve.sym_pos  1.11  assume_a='pos'
scipy.eigh.eigvals  1.14  subset_by_index=
scipy.{cg,gmres}.tol  1.14  rtol=
pandas.{NDFrame,DataFrame,Series}.fillna.method  3.0  x.ffill() or x.bfill()
pandas.{read_csv,read_table}.{error_bad_lines,warn_bad_lines}  2.0  on_bad_lines=
pandas.{read_csv,read_table}.squeeze  2.0  .squeeze('columns') after the call
pandas.{read_csv,read_table}.delim_whitespace  3.0  sep=r'\\s+'
pandas.to_datetime.infer_datetime_format  3.0  nothing, since the format is always inferred
pandas.{NDFrame,DataFrame,Series}.{fillna,ffill,bfill}.downcast  3.0  x.infer_objects() after the call
pandas.{sum,mean,median,min,max,std,var,prod,any,all}.level  2.0  x.groupby(level=...) and then the call
pandas.{DataFrame,Series}.count.level  2.0  x.groupby(level=...) and then the call
pandas.DataFrame.groupby.axis  3.0  x.T.groupby(by)
pandas.{NDFrame,DataFrame}.to_csv.line_terminator  2.0  lineterminator=
sklearn.{LinearRegression,Ridge,Lasso,ElasticNet}.normalize  1.2  a StandardScaler before the model
sklearn.{RidgeCV,LassoCV,RidgeClassifier}.normalize  1.2  a StandardScaler before the model
sklearn.{LogisticRegression,LogisticRegressionCV}.multi_class  1.8  nothing for 'multinomial', and OneVsRestClassifier(model) for 'ovr'
sklearn.OneHotEncoder.sparse  1.4  sparse_output=
sklearn.OneHotEncoder.categorical_features  0.22  a ColumnTransformer
sklearn.mean_squared_error.squared  1.6  root_mean_squared_error for the root, and nothing for the square
sklearn.{AdaBoostClassifier,AdaBoostRegressor}.base_estimator  1.4  estimator=
sklearn.{BaggingClassifier,BaggingRegressor}.base_estimator  1.4  estimator=
sklearn.AdaBoostClassifier.algorithm  1.8  nothing, since SAMME is always used
sklearn.AgglomerativeClustering.affinity  1.4  metric=
sklearn.KMeans.{n_jobs,precompute_distances}  1.0  nothing
sklearn.{SGDClassifier,SGDRegressor,Perceptron}.n_iter  0.21  max_iter=
sklearn.TSNE.n_iter  1.7  max_iter=
sklearn.GridSearchCV.iid  0.24  nothing
sklearn.RidgeCV.store_cv_values  1.7  store_cv_results=
matplotlib.{Rectangle,Polygon}.set.normed  3.2  density=
matplotlib.{FigureBase,Figure}.gca.projection  3.6  figure.add_subplot(projection=...)
matplotlib.Axes.set.axisbg  2.2  facecolor=
matplotlib.LogScale.{basex,basey}  3.5  base=
matplotlib.stem.use_line_collection  3.8  nothing
matplotlib.Axes.stem.use_line_collection  3.8  nothing
seaborn.FacetGrid.size  0.12  height=
"""

#: Changes that show only in the text of an error: the library, a pattern for the text, what was
#: removed, the release, and what to write instead.
MESSAGES = r"""
numpy  Calling np.sum\(generator\)  `numpy.sum` of a generator  2.4  a list, or Python's own sum
numpy  arrays to stack must be passed as a "sequence"  Stacking a generator  1.25  a list
numpy  Object arrays cannot be loaded when allow_pickle=False  Loading pickles by default  1.16.3  allow_pickle=True
numpy  Unable to avoid copy while creating an array  `copy=False` for a copy only if needed  2.0  numpy.asarray(x)
numpy  threshold must be (numeric and )?non-NAN  `threshold=nan`  1.16  threshold=sys.maxsize
scipy  `interp2d` has been removed  `interp2d`  1.14  RectBivariateSpline
pandas  DataFrame\.pivot\(\) takes 1 positional argument but 4  Calling `pivot` by position  2.0  index=, columns= and values=
pandas  Multi-dimensional indexing \(e.g. `obj\[:, None\]`\) is no longer  `series[:, None]`  2.0  series.to_numpy()[:, None]
pandas  ^Invalid value '(?s:.*)' for dtype '?(str|u?int|float|bool|datetime64)  Widening a column's dtype by assigning to its cells  3.0  x.astype(object), or another dtype that holds the value, before the assignment
pandas  Cannot subset columns with a tuple  `groupby(by)['a', 'b']`  2.0  groupby(by)[['a', 'b']]
pandas  '[MQY]' is no longer supported for offsets  The frequency 'M', 'Q' or 'Y'  3.0  'ME', 'QE' or 'YE'
sklearn  'penalty' parameter of LogisticRegression .* Got 'none'  `penalty='none'`  1.4  C=numpy.inf
sklearn  'loss' parameter of SGDClassifier .* Got 'log'  `loss='log'`  1.3  loss='log_loss'
sklearn  'loss' parameter of SGD\w+ .* Got 'squared_loss'  `loss='squared_loss'`  1.2  loss='squared_error'
sklearn  'loss' parameter of GradientBoostingRegressor .* Got 'ls'  `loss='ls'`  1.2  loss='squared_error'
sklearn  'loss' parameter of GradientBoostingClassifier .* Got 'deviance'  `loss='deviance'`  1.3  loss='log_loss'
sklearn  'criterion' parameter of \w+Regressor .* Got 'm[sa]e'  The criterion 'mse' or 'mae'  1.2  'squared_error' or 'absolute_error'
sklearn  'max_features' parameter of (RandomForest|DecisionTree|ExtraTrees)\w+ .* Got 'auto'  `max_features='auto'`  1.3  'sqrt' for a classifier and 1.0 for a regressor
sklearn  'algorithm' parameter of KMeans .* Got '(auto|full)'  The algorithm 'auto' or 'full'  1.4  algorithm='lloyd'
sklearn  np.matrix is not supported  Support for `numpy.matrix`  1.2  numpy.asarray(x)
sklearn  ^(Stratified)?KFold.__init__\(\) takes from 1 to 2 positional  Giving `KFold` its options by position  1.0  shuffle= and random_state=
matplotlib  'seaborn(-(bright|colorblind|dark|dark-palette|darkgrid|deep|muted|notebook|paper|pastel|poster|talk|ticks|white|whitegrid))?' (is )?not (a valid package style|found)  The style name 'seaborn'  3.8  'seaborn-v0_8' in its place, as in 'seaborn-v0_8-darkgrid'
matplotlib  keyword grid_b is not recognized  `grid(b=)`  3.7  grid(visible=)
seaborn  ^(scatter|line|bar|box|violin|strip|swarm|point|reg|joint|kde|resid)plot\(\) takes from 0 to 1 positional arguments but 2  Giving x and y by position  0.12  x= and y=
seaborn  ^(lm|cat|rel|scatter|line|bar|box|violin|strip|swarm|point|reg|joint|count)plot\(\) got multiple values for argument 'data'  Giving x and y by position  0.12  x= and y=
"""

#: As `MESSAGES`. Today these are ordinary mistakes, unless the file may be Python 2.
MESSAGES_OF_2016 = r"""
numpy  numpy boolean subtract  `-` between boolean arrays  1.14  x ^ y
numpy  The numpy boolean negative  `-` before a boolean array  1.13  ~x
numpy  Integers to negative integer powers  Raising integers to negative powers  1.12  a float as the base
numpy  The requested array has an inhomogeneous shape  Making an array from rows of different lengths  1.24  dtype=object
numpy  The truth value of an empty array  The truth value of an empty array  2.2  x.size > 0
numpy  Python integer -?\d+ out of bounds for u?int(8|16)  Widening an array to fit a Python integer  2.0  x.astype(int)
"""

#: As `MESSAGES`, for a file that is surely Python 2.
MESSAGES_OF_PYTHON2 = r"""
builtins  '[<>]=?' not supported between instances  Ordering values of unlike types  3.0  a comparison of like values
builtins  bytes-like object is required, not 'str'|must be str, not bytes|should return strings, not bytes  Mixing text with bytes  3.0  a mode without 'b' for a file of text, and with it for any other
"""

# As `_NAMES`, for an assignment that accepts Python 2.
_PYTHON2_NAMES = """
sys.maxint  3.0  =sys.maxsize
os.getcwdu  3.0  =os.getcwd
itertools.izip  3.0  =builtins.zip
itertools.imap  3.0  =builtins.map
itertools.ifilter  3.0  =builtins.filter
itertools.izip_longest  3.0  =itertools.zip_longest
itertools.ifilterfalse  3.0  =itertools.filterfalse
types.ListType  3.0  =builtins.list
types.TupleType  3.0  =builtins.tuple
types.DictType  3.0  =builtins.dict
types.IntType  3.0  =builtins.int
types.FloatType  3.0  =builtins.float
types.StringType  3.0  =builtins.str
string.{letters,lowercase,uppercase}  3.0  =string.ascii_*
string.{lower,upper,split,strip,lstrip,rstrip,replace,find,count,maketrans}  3.0  =builtins.str.*
string.{ljust,rjust,center,zfill}  3.0  =builtins.str.*
string.atoi  3.0  =builtins.int
string.atof  3.0  =builtins.float
cPickle  3.0  =pickle
{StringIO,cStringIO}  3.0  =io
sets  3.0  set
urllib2  3.0  urllib.request
urllib.{urlopen,urlretrieve}  3.0  =urllib.request.*
builtins.str.decode  3.0  nothing, since text is already Unicode
"""


class Removal(NamedTuple):
    library: str
    version: str
    replacement: str
    #: The dotted name of the same object today, if it still exists.
    same: str | None = None


@cache
def names() -> dict[str, Removal]:
    return _table(_NAMES)


@cache
def python2_names() -> dict[str, Removal]:
    return _table(_PYTHON2_NAMES)


@cache
def keywords() -> dict[str, Removal]:
    return _table(_KEYWORDS)


def rows(table: str) -> list[list[str]]:
    return [row.split("  ") for row in table.strip().splitlines()]


def _table(text: str) -> dict[str, Removal]:
    table = {}
    for pattern, version, written in rows(text):
        for name in _expanded(pattern):
            replacement = written.replace("*", name.rpartition(".")[2])
            same = replacement[1:] if replacement.startswith("=") else None
            shown = same.removeprefix("builtins.") if same else replacement
            table[name] = Removal(name.partition(".")[0], version, shown, same)
    return table


def _expanded(pattern: str) -> list[str]:
    before, brace, rest = pattern.partition("{")
    if not brace:
        return [pattern]
    choices, _, after = rest.partition("}")
    return [before + choice + end for choice in choices.split(",") for end in _expanded(after)]
