import subprocess
import sys
from contextlib import contextmanager

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib import pyplot as plt
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.pyplot import savefig, show

from grader.figures import drawn as limits

X, Y = np.meshgrid(np.linspace(0, 1, 41), np.linspace(0, 2, 41))
ABOVE = (Y > X + 0.51).astype(int)
RED, BLUE = (1, 0, 0), (0, 0, 1)


@contextmanager
def capture(pictures):
    drawn = limits.Drawn(pictures)
    with drawn.recording():
        yield drawn


def run(code, pictures=False):
    """The figures of some lines of plotting code, whose variable `returned` is its result."""
    names = {**globals(), "show": show, "savefig": savefig, "Patch": Patch}
    with capture(pictures) as drawn:
        exec(code, names)
    return drawn.figures(names.get("returned"))


def only_axes(code):
    (figure,) = run(code)
    (axes,) = figure.axes
    return axes


def heights(figures):
    return [[s.y[0] for axes in figure.axes for s in axes.series] for figure in figures]


@pytest.mark.parametrize(
    "ending",
    [
        "plt.show()",
        "show()",
        "savefig('missing/a.pdf'); show()",
        "plt.savefig('a.png'); plt.close()",
        "plt.savefig('a.png'); plt.savefig('a.pdf'); plt.clf()",
        "plt.show(); plt.savefig('blank.png')",
        "plt.savefig('a.png'); plt.title('late'); plt.show()",
        "plt.close('all')",
        "plt.clf()",
        "plt.cla()",
        "plt.figure()",
        "plt.show(block=False); plt.pause(1000); plt.gcf().clear()",
        "returned = plt.gcf(); plt.show()",
    ],
)
def test_each_figure_comes_once_however_it_ends(ending, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    figures = run(f"for k in (1, 2, 3):\n  plt.plot([k, 0]); {ending}")
    assert heights(figures) == [[1], [2], [3]]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("a = Figure().subplots(); a.plot([1, 0]); returned = a", [[1]]),
        ("f = Figure(); f.subfigures(1, 2)[1].subplots().plot([1, 0]); returned = f", [[1]]),
        ("a, b = plt.figure(), plt.figure(); b.gca().plot([2, 0]); b.savefig('b')\n"
         "a.gca().plot([1, 0])", [[1], [2]]),
        ("plt.plot([1, 0]); savefig('a'); plt.plot([2, 0]); savefig('b')", [[1], [1, 2]]),
        ("plt.plot([1, 0]); savefig('a'); plt.plot([2, 0]); savefig('a')", [[1, 2]]),
        ("plt.ion(); plt.plot([1, 0]); show(); plt.plot([2, 0]); show()", [[1, 2]]),
        ("plt.plot([1, 0]); plt.clf(); plt.plot([1, 0])", [[1], [1]]),
        ("_, (a, b) = plt.subplots(2)\n"
         "for k in (1, 3): a.cla(); b.cla(); a.plot([k, 0]); b.plot([k + 1, 0])", [[1, 2], [3, 4]]),
        ("_, (a, b) = plt.subplots(2)\n"
         "a.cla(); a.plot([1, 0]); b.cla(); b.plot([2, 0])", [[1, 2]]),
        ("plt.subplot(121); plt.plot([1, 0]); plt.subplot(122); plt.plot([2, 0])", [[1, 2]]),
        ("mpl.use('TkAgg'); plt.plot([1, 0]); plt.gcf().show(); show()", [[1]]),
        ("plt.subplots(2); show()", []),
    ],
)  # fmt: skip
def test_which_figures_there_are(code, expected):
    assert heights(run(code)) == expected


def test_a_figure_made_by_an_earlier_call_is_followed():
    axes = Figure().subplots()
    with capture(False) as drawn:
        axes.plot([1, 0])
    assert heights(drawn.figures(None)) == [[1]]


@pytest.mark.parametrize(
    ("code", "joined"),
    [
        ("plt.plot([1, 2], [3, 4], 'ro')", False),
        ("plt.plot([1, 2], [3, 4], 'o', mfc='none', mec='r')", False),
        ("plt.scatter([1, 2], [3, 4], c='r')", False),
        ("plt.scatter([1, 2], [3, 4], c='r', marker='x')", False),
        ("plt.scatter([1, 2], [3, 4], facecolors='none', edgecolors='r')", False),
        ("plt.bar([1, 2], [3, 4], color='r')", False),
        ("plt.barh([3, 4], [1, 2], color='r')", False),
        ("plt.bar(['1', '2'], [3, 4], color='r', yerr=0.5)", False),
        ("plt.bar([0, 1], [3, 4], 0.3, color='r'); plt.xticks([0.15, 1.15], [1, 2])", False),
        ("plt.plot([1, 2], [3, 4], 'r-o')", True),
        ("plt.plot([1, 2, 3], [3, 4, np.nan], 'r')", True),
        ("plt.loglog([1, 2], [3, 4], 'r')", True),
        ("plt.step([1, 2], [3, 4], 'r')", True),
        ("plt.errorbar([1, 2], [3, 4], 0.5, color='r', capsize=2)", True),
        ("plt.plot(['1', '2.0'], [3, 4], 'r')", True),
        ("plt.plot([3, 4], 'r'); plt.xticks([0, 1], ['1', '2e0'])", True),
        ("plt.plot([1, 2], [3, 4], 'r'); plt.xticks([1, 2], ['a', 'b'])", True),
        ("plt.gca().add_collection(mpl.collections.LineCollection([[(1, 3), (2, 4)]], colors='r'))",
         True),
        ("plt.axline((0, 2), slope=1, color='r'); plt.axis([1, 2, 0, 9])", True),
    ],
)  # fmt: skip
def test_the_same_data_however_it_is_drawn(code, joined):
    (series,) = only_axes(code).series
    assert (series.x, series.y, series.joined, series.colour) == ([1, 2], [3, 4], joined, RED)


def test_reference_lines_are_in_data_coordinates():
    across, up = only_axes("plt.axhline(0.3); plt.axvline(7); plt.axis([5, 9, -1, 1])").series
    assert (across.x, across.y, up.x, up.y) == ([5, 9], [0.3, 0.3], [7, 7], [-1, 1])


@pytest.mark.parametrize("colours", ["c=['r', 'b', 'r']", "c=[1, 0, 1], cmap='bwr'"])
def test_a_scatter_splits_by_colour(colours):
    series = only_axes(f"plt.scatter([1, 2, 3], [4, 5, 6], {colours})").series
    assert [(s.x, s.colour) for s in series] == [([1, 3], RED), ([2], BLUE)]


@pytest.mark.parametrize(
    "code",
    [
        "plt.contour(X, Y, Y - X - 0.51, [0])",
        "plt.contourf(X, Y, ABOVE, [-0.5, 0.5, 1.5]); plt.colorbar()",
        "plt.pcolormesh(X, Y, ABOVE); plt.colorbar()",
        "plt.pcolormesh(X, Y, ABOVE, shading='gouraud')",
        "plt.pcolor(X, Y, ABOVE)",
        "plt.scatter(X, Y, c=ABOVE)",
        "plt.scatter(X.T, Y.T, c=ABOVE.T)",
        "plt.imshow(ABOVE, extent=(0, 1, 0, 2), origin='lower')",
        "plt.imshow(ABOVE[::-1], extent=(0, 1, 0, 2))",
        "plt.imshow(np.eye(3)[ABOVE[::-1]], extent=(0, 1, 0, 2))",
    ],
)
def test_a_boundary_is_one_line_however_it_is_drawn(code):
    (edge,) = only_axes(code).series
    assert edge.joined
    assert np.subtract(edge.y, edge.x) == pytest.approx(0.51, abs=0.05)
    assert np.ptp(edge.x) > 0.95


def test_a_photograph_has_no_edges():
    assert only_axes("plt.imshow(X * Y)").series == []


@pytest.mark.parametrize(
    "code",
    [
        "plt.plot([1, 0], label='a'); plt.scatter([2], [2], label='b'); plt.legend()",
        "plt.plot([1, 0], 'k'); plt.plot([2, 0], 'k--'); plt.legend(['a', 'b'])",
        "a, b = plt.plot([[1, 2], [0, 0]]); plt.legend([b, a], ['b', 'a'])",
        "plt.plot([1, 0], label='a'); plt.plot([2, 0], label='b'); plt.figlegend()",
        "plt.errorbar([0, 1], [1, 0], 1, label='a'); plt.bar([2], [2], label='b'); plt.legend()",
        "s = plt.scatter([1, 2], [1, 2], c=[0, 1]); plt.legend(s.legend_elements()[0], 'ab')",
        "plt.scatter([1, 2], [1, 2], c=['r', 'b'])\n"
        "plt.legend(handles=[Patch(color='b', label='b'), Patch(color='r', label='a')])",
        "plt.plot([1, 0], 'r', [2, 0], 'b')\n"
        "plt.plot([], 'r', label='a'); plt.scatter([], [], c='b', label='b'); plt.legend()",
        "plt.plot([1, 0], label='a'); plt.legend(); plt.twinx().plot([2, 0], label='b')\n"
        "plt.legend()",
    ],
)
def test_labels_come_from_the_legend(code):
    axes = only_axes(code)
    assert {s.y[0]: s.label for s in axes.series} == {1: "a", 2: "b"}
    assert sorted(axes.legend) == ["a", "b"]


def test_a_label_without_a_legend_is_not_seen():
    axes = only_axes("plt.plot([1, 0], label='a')")
    assert (axes.legend, axes.series[0].label) == ([], "")


def test_undecodable_text_can_be_sent():
    assert only_axes("plt.plot([1, 0]); plt.xlabel('caf\\udce9')").xlabel == "caf?"


def test_titles_and_axis_labels_may_be_shared():
    (figure,) = run(
        "f, (a, b) = plt.subplots(2, sharex=True); a.plot([1, 0]); b.plot([2, 0])\n"
        "f.suptitle('All'); f.supylabel('loss'); b.set_title('B', loc='left'); b.set_xlabel('k')"
    )
    texts = [(axes.title, axes.xlabel, axes.ylabel) for axes in figure.axes]
    assert texts == [("All", "k", "loss"), ("B", "k", "loss")]


def test_nothing_is_rendered_without_pictures(monkeypatch):
    monkeypatch.setattr(FigureCanvasAgg, "get_renderer", lambda *_: pytest.fail("rendered"))
    (figure,) = run("plt.plot([1, 0]); plt.tight_layout(); savefig('a.png'); show()")
    assert figure.png == b""


def test_pictures_are_small_and_taken_before_clearing():
    first, second = run(
        "plt.figure(figsize=(20, 20)); plt.imshow(np.random.default_rng(0).random((200, 200, 3)))\n"
        "savefig('a.png', dpi=900); plt.clf(); plt.plot([1, 0]); plt.tight_layout()",
        pictures=True,
    )
    assert first.png != second.png
    for figure in first, second:
        assert figure.png.startswith(b"\x89PNG")
        assert len(figure.png) <= limits.MAX_PICTURE_BYTES


def test_a_figure_that_cannot_be_rendered_keeps_its_data():
    figures = run(r"plt.plot([1, 0]); plt.title(r'$\nope$'); savefig('a')", pictures=True)
    assert (heights(figures), figures[0].png) == ([[1]], b"")


def test_of_too_many_figures_the_first_and_last_are_kept(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FIGURES", 4)
    assert heights(run("for k in range(7): plt.plot([k, 0]); show()")) == [[0], [1], [5], [6]]


def test_long_curves_are_thinned_and_keep_their_ends():
    long, short = only_axes("plt.plot(np.arange(400_000)); plt.plot([1, 2, 3])").series
    assert len(long.x) <= limits.MAX_POINTS
    assert (long.x == long.y, long.y[0], long.y[-1], short.y) == (True, 0, 399_999, [1, 2, 3])


def test_nothing_outlives_a_call_even_if_it_raises():
    before = dict(vars(Figure)), dict(vars(plt.Axes)), mpl.rcParams["lines.linewidth"]
    with pytest.raises(ZeroDivisionError):
        run("plt.rc('lines', linewidth=9); plt.plot([1, 0]); 1 / 0")
    assert (dict(vars(Figure)), dict(vars(plt.Axes)), mpl.rcParams["lines.linewidth"]) == before
    assert plt.get_fignums() == []
    assert heights(run("plt.plot([2, 0])")) == [[2]]


def test_importing_does_not_import_matplotlib():
    code = "import sys, grader.languages.python.serve; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
