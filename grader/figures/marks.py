"""The points and lines in a matplotlib axes, in data coordinates, however they were drawn."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from contourpy import contour_generator
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import (
    Collection,
    LineCollection,
    PathCollection,
    PolyQuadMesh,
    QuadMesh,
)
from matplotlib.colors import to_rgba_array
from matplotlib.container import BarContainer, ErrorbarContainer
from matplotlib.contour import ContourSet
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.path import Path
from matplotlib.transforms import Transform
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Colour = tuple[float, float, float]

MAX_REGIONS = 12  # an image with more values than this is a picture, not a map of classes
MIN_GRID = 20  # points along each side of a scatter that paints regions
MAX_COLOURS = 64  # a scatter with more is shaded, and its colours are rounded
BLACK = (0.0, 0.0, 0.0)


class Shape(NamedTuple):
    artist: Artist
    points: Floats  # (n, 2)
    joined: bool
    colour: Colour
    spread: tuple[bool, bool] = (False, False)  # along x or y, grouped bars stand beside their tick


def marks(axes: Axes) -> Iterator[Shape]:
    if axes.name == "3d":
        return
    axes.get_xlim()  # settles the limits, on which the ends of `axhline` and the like depend
    whiskers: set[Artist] = set()
    bars: dict[Artist, BarContainer] = {}
    for container in axes.containers:
        if isinstance(container, ErrorbarContainer):
            whiskers.update(*container.lines[1:])
        elif isinstance(container, BarContainer) and container.patches:
            bars[container.patches[0]] = container
    for artist in axes.get_children():
        if artist in whiskers or not artist.get_visible():
            continue
        if artist in bars:
            yield from _bars(bars[artist])
        elif isinstance(artist, Line2D):
            yield from _line(axes, artist)
        elif isinstance(artist, PathCollection):
            yield from _scatter(axes, artist)
        elif isinstance(artist, ContourSet) and artist.filled:
            yield from (Shape(artist, edge, True, BLACK) for edge in _band_edges(artist))
        elif isinstance(artist, (ContourSet, LineCollection)):
            yield from _strokes(axes, artist)
        elif isinstance(artist, (AxesImage, QuadMesh, PolyQuadMesh)):
            yield from (Shape(artist, edge, True, BLACK) for edge in _cell_edges(artist))


def colour_of(artist: object) -> Colour | None:
    return _rgb(_colours(artist)[0]) if isinstance(artist, (Line2D, Collection, Patch)) else None


def _colours(artist: Line2D | Collection | Patch) -> Floats:
    """The colours that show, as rows of red, green and blue."""
    choices: list[Any]
    if isinstance(artist, Line2D):
        markers = [artist.get_markerfacecolor(), artist.get_markeredgecolor()]
        choices = [artist.get_color()] if _has_stroke(artist) else markers
    else:
        if isinstance(artist, Collection):
            artist.update_scalarmappable()
        choices = [artist.get_facecolor(), artist.get_edgecolor()]
    shown = (rgba[:, :3] for rgba in map(to_rgba_array, choices) if rgba[:, 3].any())
    return next(shown, np.array([BLACK]))


def _rgb(row: Floats) -> Colour:
    return float(row[0]), float(row[1]), float(row[2])


def _in_data(axes: Axes, transform: Transform, points: Any) -> Floats:
    plain: Floats = np.ma.filled(np.ma.asarray(points, dtype=float), np.nan).reshape(-1, 2)
    if transform == axes.transData:
        return plain
    return np.round((transform - axes.transData).transform(plain), 12)


def _has_stroke(line: Line2D) -> bool:
    return line.get_linestyle() != "None" and line.get_linewidth() > 0


def _line(axes: Axes, line: Line2D) -> Iterator[Shape]:
    points = _in_data(axes, line.get_transform(), line.get_xydata())
    joined = _has_stroke(line) and len(points) > 1
    if joined or str(line.get_marker()).strip().lower() not in ("none", ""):
        yield Shape(line, points, joined, _rgb(_colours(line)[0]))


def _scatter(axes: Axes, dots: PathCollection) -> Iterator[Shape]:
    """Its points; or, where they fill a fine grid to paint regions, the edges between those."""
    points, colours = (
        _in_data(axes, dots.get_offset_transform(), dots.get_offsets()),
        _colours(dots),
    )
    x, y = np.unique(points[:, 0]), np.unique(points[:, 1])
    if min(len(x), len(y)) >= MIN_GRID and len(x) * len(y) == len(points) == len(colours):
        cells = colours[np.lexsort(points.T)].reshape(len(y), len(x), 3)
        yield from (Shape(dots, edge, True, BLACK) for edge in _edges(x, y, cells))
    else:
        yield from _by_colour(dots, points, colours)


def _by_colour(artist: Artist, points: Floats, colours: Floats) -> Iterator[Shape]:
    if len(np.unique(colours, axis=0)) > MAX_COLOURS:
        colours = np.round(colours * 3) / 3
    distinct, first, which = np.unique(colours, axis=0, return_index=True, return_inverse=True)
    which = np.resize(which, len(points))  # matplotlib repeats a short list of colours
    for k in np.argsort(first):
        yield Shape(artist, points[which == k], False, _rgb(distinct[k]))


def _bars(bars: BarContainer) -> Iterator[Shape]:
    upright = bars.orientation != "horizontal"
    boxes = np.array([bar.get_bbox().bounds for bar in bars.patches], dtype=float)
    tops = boxes[:, :2] + boxes[:, 2:] * ((0.5, 1) if upright else (1, 0.5))
    colours = np.concatenate([_colours(bar) for bar in bars.patches])
    for mark in _by_colour(bars.patches[0], tops.round(12), colours):
        yield mark._replace(spread=(upright, not upright))


def _pieces(path: Path) -> list[Floats]:
    """A path's unbroken runs of vertices."""
    vertices = np.asarray(path.vertices, dtype=float)
    if path.codes is None:
        return [vertices]
    return np.split(vertices, np.flatnonzero(np.asarray(path.codes) == Path.MOVETO)[1:])


def _strokes(axes: Axes, lines: Collection) -> Iterator[Shape]:
    lines.update_scalarmappable()
    colours = to_rgba_array(lines.get_edgecolor())
    for k, path in enumerate(lines.get_paths() if len(colours) else []):
        for piece in _pieces(path):
            points = _in_data(axes, lines.get_transform(), piece)
            yield Shape(lines, points, True, _rgb(colours[k % len(colours)]))


def _band_edges(bands: ContourSet) -> Iterator[Floats]:
    """The outlines of filled contours, once each, without the frame around the grid."""
    rings = [ring for path in bands.get_paths() for ring in _pieces(path) if len(ring) > 1]
    if not rings:
        return
    low, high = np.concatenate(rings).min(axis=0), np.concatenate(rings).max(axis=0)
    seen: set[tuple[float, ...]] = set()
    for ring in rings:
        middles = (((ring[:-1] + ring[1:]) / 2 - low) / (high - low)).round(9)
        keys = list(map(tuple, middles.tolist()))
        wanted = ((middles > 0) & (middles < 1)).all(axis=1) & [key not in seen for key in keys]
        seen.update(keys)
        turns = np.flatnonzero(np.diff(wanted, prepend=False, append=False))
        yield from (ring[start : stop + 1] for start, stop in turns.reshape(-1, 2))


def _cell_edges(artist: AxesImage | QuadMesh | PolyQuadMesh) -> Iterator[Floats]:
    cells: Floats = np.ma.filled(np.ma.asarray(artist.get_array(), dtype=float), np.inf)
    if cells.ndim > 1 and min(cells.shape[:2]) > 1:
        yield from _edges(*_cell_centres(artist, *cells.shape[:2]), cells)


def _edges(x: Floats, y: Floats, cells: Floats) -> Iterator[Floats]:
    """The edges between cells of different values or colours, once each."""
    values = cells[..., :3] @ (1.0, np.pi, np.pi**2) if cells.ndim == 3 else cells
    distinct = np.unique(values)
    for value in distinct[:-1] if len(distinct) <= MAX_REGIONS else []:
        inside = np.ma.masked_where(values < value, (values == value).astype(float))
        yield from map(np.asarray, contour_generator(x, y, inside).lines(0.5))


def _cell_centres(
    artist: AxesImage | QuadMesh | PolyQuadMesh, rows: int, columns: int
) -> tuple[Floats, Floats]:
    if isinstance(artist, AxesImage):
        left, right, bottom, top = artist.get_extent()
        first, last = (top, bottom) if artist.origin == "upper" else (bottom, top)
        x = np.linspace(left, right, 2 * columns + 1)[1::2]
        y = np.linspace(first, last, 2 * rows + 1)[1::2]
        return x, y
    grid = np.asarray(artist.get_coordinates(), dtype=float)
    if len(grid) > rows:  # corners; with Gouraud shading they are the centres already
        grid = (grid[:-1, :-1] + grid[1:, 1:]) / 2
    return grid[..., 0], grid[..., 1]
