"""A classifier's decision regions beside the reference's, for the report."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from grader.judge.running.proxies import Code
from grader.result import Regions
from grader.values.forms import Array, vector

CELLS = (36, 24)  # across and up: few enough for a `predict` written with loops
MARGIN = 0.08  # around the points, as a share of their range


def show_regions(
    student: Code,
    caption: str,
    predict: Callable[[Array], Any],
    reference_predict: Callable[[Array], Any],
    *,
    points: Array,
    labels: Any,
    class_names: Sequence[str] = (),
    axis_labels: tuple[str, str] = ("x1", "x2"),
) -> None:
    """Show, with the current check's item, what both predict on a grid around the 2-D `points`.

    The classes are 0, 1, 2 and so on, and are called by their numbers unless they have names.

    Example:
        show_regions(student, "kNN", model.predict, staff_model.predict, points=X, labels=y)
    """
    class_names = class_names if len(class_names) else _numbered(labels)
    low = points.min(axis=0) - MARGIN * np.ptp(points, axis=0)
    high = points.max(axis=0) + MARGIN * np.ptp(points, axis=0)
    centres = [
        a + (b - a) * (np.arange(n) + 0.5) / n for a, b, n in zip(low, high, CELLS, strict=True)
    ]
    grid = np.stack(np.meshgrid(*centres), axis=-1).reshape(-1, 2)

    def classes(classify: Callable[[Array], Any]) -> Any:
        found = vector(classify(grid), "predictions", size=len(grid))
        known = np.where(np.isin(found, np.arange(len(class_names))), found, -1)
        return known.astype(int).reshape(CELLS[::-1]).tolist()

    marks = zip(points.tolist(), np.ravel(labels), strict=True)
    student._session.figures.append(
        Regions(
            caption=caption,
            extent=(float(low[0]), float(high[0]), float(low[1]), float(high[1])),
            axis_labels=axis_labels,
            class_names=list(class_names),
            actual=classes(predict),
            expected=classes(reference_predict),
            points=[(x, y, int(label)) for (x, y), label in marks],
        )
    )


def _numbered(labels: Any) -> list[str]:
    return [f"Class {k}" for k in range(int(np.max(labels)) + 1)]
