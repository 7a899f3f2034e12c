"""For each library that students may count on, code that uses it and returns 3."""

USES = {
    "pandas": """
pandas.DataFrame({"a": [1, 2], "t": pandas.Timestamp(0, tz="Asia/Tokyo")}).to_csv("a.csv")
return int(pandas.read_csv("a.csv").a.sum())""",
    "sklearn": """
from sklearn import cluster, datasets, linear_model, model_selection
X, y = datasets.load_iris(return_X_y=True)
model_selection.cross_val_score(linear_model.LogisticRegression(max_iter=500), X, y, n_jobs=2)
return len(set(cluster.KMeans(3).fit(X).labels_))""",
    "seaborn": """
seaborn.set_theme()
axes = seaborn.lineplot(x=[1, 2, 3], y=[4, 5, 7])
axes.figure.savefig("plot.png")
return len(axes.lines[0].get_xdata())""",
    "tqdm": """
from tqdm.auto import trange
return sum(tqdm.tqdm([1, 1])) + sum(trange(2))""",
    "requests": """
return len(requests.Request("POST", "http://localhost", data="abc").prepare().body)""",
    "IPython": """
from IPython.display import HTML, display
display(HTML("<b>a</b>"))
return 3""",
    "nbformat": """
notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1+2")])
return len(nbformat.reads(nbformat.writes(notebook), 4).cells[0].source)""",
    "jupytext": 'return len(jupytext.reads("# %%\\n1+2", "py:percent").cells[0].source)',
}
