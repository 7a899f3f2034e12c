"""A matplotlib figure as plain data."""

from __future__ import annotations

from msgspec import Struct


class Series(Struct):
    """Points of one colour, from `plot`, `scatter` or the like; or one contour line."""

    x: list[float]
    y: list[float]
    joined: bool  # drawn as a line
    colour: tuple[float, float, float]
    label: str = ""  # its entry in the legend


class Axes(Struct):
    title: str = ""  # its own, or else the figure's
    xlabel: str = ""
    ylabel: str = ""
    legend: list[str] = []
    series: list[Series] = []


class Figure(Struct):
    axes: list[Axes]
    png: bytes = b""
