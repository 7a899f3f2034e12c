"""Decision regions as SVG paths, in a square of side `SIDE` with its origin at the top left."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TypeVar

from msgspec import Struct

from grader.result import Regions

T = TypeVar("T")

SIDE = 240
MAX_CELLS = 160  # along each side
MAX_POINTS = 1000

#: A shape for each class, drawn from its centre, so that classes differ without colour.
MARKERS = (
    "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    "m0-4.5l4.2 7.5h-8.4z",
    "m-3.2-3.2h6.4v6.4h-6.4z",
    "m0-4.5l4.5 4.5l-4.5 4.5l-4.5-4.5z",
    "m0 4.5l4.2-7.5h-8.4z",
    "m-1.5-4h3v2.5h2.5v3h-2.5v2.5h-3v-2.5h-2.5v-3h2.5z",
)


class Panel(Struct):
    """Paths in units of one cell, with the bottom row at y = 0."""

    areas: dict[str, str]  # by style
    borders: str


class Drawing(Struct):
    side: int
    cells_to_square: str  # an SVG transform
    actual: Panel
    expected: Panel
    disagreement: str  # a path, in cells
    share: str  # of the grid on which the two disagree
    points: dict[str, str]  # paths in the square, by style
    key: list[tuple[str, str, str]]  # each class's name, style and marker


def draw_regions(regions: Regions) -> Drawing:
    differs = [
        [ours != theirs for ours, theirs in zip(*rows, strict=False)]
        for rows in zip(regions.actual, regions.expected, strict=False)
    ]
    wrong, cells = sum(map(sum, differs)), sum(map(len, differs))
    differs = _coarse(differs)
    actual = _coarse(regions.actual)
    height, width = len(actual) or 1, max(map(len, actual), default=0) or 1
    classes = len(regions.class_names)
    return Drawing(
        side=SIDE,
        cells_to_square=f"matrix({SIDE / width:.5g} 0 0 {-SIDE / height:.5g} 0 {SIDE})",
        actual=_panel(actual, classes),
        expected=_panel(_coarse(regions.expected), classes),
        disagreement=_areas(differs).get(True, ""),
        share=_share(wrong, cells),
        points=_points(regions),
        key=[(name, _style(k, classes), _marker(k)) for k, name in enumerate(regions.class_names)],
    )


def _share(wrong: int, cells: int) -> str:
    if not wrong:
        return ""
    return "under 0.1%" if wrong * 1000 < cells else f"{wrong / cells:.1%}"


def _style(label: int, classes: int) -> str:
    return f"class-{label % len(MARKERS)}" if 0 <= label < classes else "class-other"


def _marker(label: int) -> str:
    return MARKERS[label % len(MARKERS)]


def _every_few(values: Sequence[T], most: int) -> Sequence[T]:
    return values[:: len(values) // (most + 1) + 1]


def _coarse(grid: list[list[T]]) -> list[list[T]]:
    return [list(_every_few(row, MAX_CELLS)) for row in _every_few(grid, MAX_CELLS)]


def _runs(values: Iterable[T]) -> Iterator[tuple[T, int, int]]:
    """Each stretch of equal values: the value, its start and its length."""
    start = 0
    for value, run in groupby(values):
        length = len(list(run))
        yield value, start, length
        start += length


def _areas(grid: list[list[T]]) -> dict[T, str]:
    paths: dict[T, list[str]] = {}
    for row, y, height in _runs(grid):
        for value, x, width in _runs(row):
            paths.setdefault(value, []).append(f"M{x} {y}h{width}v{height}h-{width}z")
    return {value: "".join(path) for value, path in paths.items()}


def _borders(grid: Sequence[Sequence[int]], stroke: str) -> str:
    """Where each line of cells differs from the one before it."""
    return "".join(
        stroke.format(line=line, start=start, length=length)
        for line in range(1, len(grid))
        for differs, start, length in _runs(map(int.__ne__, grid[line - 1], grid[line]))
        if differs
    )


def _panel(grid: list[list[int]], classes: int) -> Panel:
    areas: dict[str, str] = {}
    for label, path in _areas(grid).items():
        style = _style(label, classes)
        areas[style] = areas.get(style, "") + path
    across = _borders(grid, "M{start} {line}h{length}")
    down = _borders(list(zip(*grid, strict=False)), "M{line} {start}v{length}")
    return Panel(areas, across + down)


def _points(regions: Regions) -> dict[str, str]:
    left, right, bottom, top = regions.extent
    paths: dict[str, str] = {}
    for x, y, label in _every_few(regions.points, MAX_POINTS):
        if left < right and bottom < top and left <= x <= right and bottom <= y <= top:
            across, down = SIDE * (x - left) / (right - left), SIDE * (top - y) / (top - bottom)
            style = _style(label, len(regions.class_names))
            paths[style] = f"{paths.get(style, '')}M{across:.1f} {down:.1f}{_marker(label)}"
    return paths
